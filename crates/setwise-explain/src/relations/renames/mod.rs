//! Finds the objects that a plan would destroy or rewrite only because their address changes.
//!
//! An object in the state is *old*, and one that the plan creates is *new*. The two are a pair if:
//!
//! 1. their values agree, but for harmless [`edits`];
//! 2. what the new one [`reads`] from other new objects is what the old one held;
//! 3. there is [`evidence`] that they are one object, and not merely alike; and
//! 4. neither has another partner that is as good.
//!
//! The [`search`] applies these to a few [`candidates`] for each new object, and [`blocks`] writes the
//! pairs as `moved` blocks.
//!
//! # Guarantees
//!
//! - Each object is in at most one pair.
//! - Of two equally good partners neither is taken, so the order of the plan decides nothing.
//! - A work limit may cause a pair to be missed, but never causes a wrong one.
//!
//! Time is near linear in the size of the objects of the types that are both created and destroyed.

mod blocks;
mod candidates;
mod compare;
mod edits;
mod evidence;
mod identity;
mod implied;
mod likeness;
mod modules;
mod objects;
mod old_texts;
mod prospects;
mod reads;
mod search;
mod shifts;
mod whole_modules;

use super::changed::Changed;
use super::references::References;
use crate::Review;
use objects::Objects;
use search::Pair;

/// One object, at two addresses.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rename {
    /// Its plan's position in [`Review::plans`].
    pub plan: usize,
    /// Where the state has it.
    pub from: String,
    /// Where the configuration has it.
    pub to: String,
    /// Why the two differ.
    pub kind: RenameKind,
    /// The attributes that are edited too. A plan does not say whether that would replace it.
    pub edited: Vec<String>,
}

/// Why an object's address changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RenameKind {
    /// A destroyed and a created resource are one object.
    Rename,
    /// A `count` list lost or gained an item, and the instances after it slid.
    Shift,
}

/// A `moved` block. It may cover all instances of a resource, or a whole module.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Move {
    /// Its plan's position in [`Review::plans`].
    pub plan: usize,
    /// Its `from`.
    pub from: String,
    /// Its `to`.
    pub to: String,
    /// The renames that it covers, as positions in [`Review::renames`].
    pub renames: Vec<usize>,
    /// Whether a key in it is a secret and was taken out, so that it cannot be pasted as it is.
    pub hides_a_key: bool,
    /// Whether Terraform already makes this move by itself, as from `a` to `a[0]`. It stops once any
    /// block mentions the resource, so the move must be written beside the others.
    pub is_implied: bool,
}

#[derive(Default)]
pub(super) struct Found {
    /// Each with the positions of its two resources, where they are selected.
    renames: Vec<(Rename, [Option<usize>; 2])>,
    moves: Vec<Move>,
}

impl Found {
    pub(super) fn record(self, review: &mut Review) {
        let first = review.renames.len();
        for (rename, [from, to]) in self.renames {
            from.into_iter().for_each(|from| review.resources[from].leaves_by = Some(review.renames.len()));
            to.into_iter().for_each(|to| review.resources[to].arrives_by = Some(review.renames.len()));
            review.renames.push(rename);
        }
        for mut block in self.moves {
            block.renames.iter_mut().for_each(|position| *position += first);
            review.moves.push(block);
        }
    }
}

pub(super) fn find<'c>(changed: &'c Changed<'c>, references: &mut References<'c>) -> Found {
    let Some(objects) = Objects::new(changed) else { return Found::default() };
    let (mut renames, mut moved) = (Vec::new(), Vec::new());
    for (to, pair) in changed.instances.iter().zip(search::pairs(&objects, references)) {
        let Some(Pair { old, kind, edited }) = pair else { continue };
        let from = &changed.instances[old];
        if from.address != to.address && from.position.or(to.position).is_some() {
            moved.extend((kind == RenameKind::Rename).then_some((renames.len(), from, to.address)));
            let [old, new] = [from, to].map(|instance| instance.findings.address.clone());
            renames.push((
                Rename { plan: changed.plan, from: old, to: new, kind, edited },
                [from.position, to.position],
            ));
        }
    }
    Found { renames, moves: blocks::cover(changed, &moved) }
}
