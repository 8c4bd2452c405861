//! Every constant of the scoring model. `docs/pairing.md` explains it, and the accuracy test of
//! `setwise-laws` shows what a change costs.
//!
//! They were fitted together, on generated edits whose true pairs are known and on real plans. They are
//! integers, so that every platform pairs alike.

/// Evidence, which adds up as the logs of odds do. A pair needs more than 0.
pub(crate) type Points = i64;
/// A share, or a factor.
pub(crate) type Percent = i64;

// How distinct a column is, relative to one of text.

/// Ports and sizes coincide more easily than text does.
pub(crate) const NUMBER: Percent = 50;

// How likely a distinct column is to identify an element, relative to a required attribute.

/// It is called `name` or `key`.
pub(crate) const NAME: Percent = 180;
/// The schema does not require it.
pub(crate) const OPTIONAL: Percent = 50;
/// It ends in `_id` or `_arn`, and so mostly points at something else.
pub(crate) const POINTER: Percent = 80;
/// It is sensitive, `local` or masked: a secret is rotated while its element lasts.
pub(crate) const SECRET: Percent = 30;

// Points for a shared value that no other element has. They fall as more elements have it.

/// In any column.
pub(crate) const AGREES: Points = 300;
/// More in a wholly distinct one.
pub(crate) const AGREES_DISTINCT: Points = 800;
/// More again in the one that identifies.
pub(crate) const AGREES_IDENTITY: Points = 900;

// Against a pair: a column that differs.

/// Any column.
pub(crate) const DIFFERS: Points = 200;
/// More if it is required text.
pub(crate) const DIFFERS_REQUIRED: Points = 500;
/// More in a wholly distinct one.
pub(crate) const DIFFERS_DISTINCT: Points = 250;
/// More again in the one that identifies.
pub(crate) const DIFFERS_IDENTITY: Points = 400;

// Near misses: one text contains the other's rare words.

/// Below this share of the words, the texts are simply different.
pub(crate) const NEAR_FROM: Percent = 70;
/// The weight of a word that every element has, relative to a rare one.
pub(crate) const COMMON_WORD: Percent = 15;

// The pair as a whole.

/// Nothing differs but unknowns.
pub(crate) const NO_DIFFERENCE: Points = 700;
/// Just one column differs, as in most edits.
pub(crate) const ONE_DIFFERENCE: Points = 450;
/// They are at one place in a list; once for counting from each direction.
pub(crate) const IN_PLACE: Points = 100;

// Assigning.

/// The lead over every rival with which the first pass takes a pair: about what the best single value gives.
pub(crate) const CLEAR: Points = 1800;
/// The first pass is repeated if a column differs in more of its likely pairs than this.
pub(crate) const MOSTLY_EDITED: Percent = 50;
/// An assignment gains this for each pair, so that two fair ones beat one good one.
pub(crate) const ANOTHER_PAIR: Points = 1100;

// What makes a pair clear. A strong pair must also be identified: see `identity`.

/// Its lead over "replaced by another".
pub(crate) const STRONG_SCORE: Points = 200;
/// Its lead over every other assignment.
pub(crate) const STRONG_MARGIN: Points = 150;
