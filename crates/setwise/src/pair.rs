//! Pairs each element of a list or set with its earlier version.

use std::fmt;

use setwise_match::Purpose;
pub use setwise_match::{Stage, Strength};
use setwise_model::{Has, Kind, View};
use setwise_zero::Comparer;

use crate::value::alike;
use crate::{Error, Result, ValueRef};

/// Pairs the elements of two lists or sets, which is how a provider chooses its API calls.
/// A null collection has no elements.
///
/// ```
/// let schema = setwise::Schema::from_json(r#"{"attributes": {"user": {
///     "type": ["set", ["object", {"name": "string", "role": "string"}]]}}}"#)?;
/// let prior = schema.read_json(r#"{"user": [{"name": "a", "role": "reader"}, {"name": "b", "role": "reader"}]}"#)?;
/// let planned = schema.read_json(r#"{"user": [{"name": "c", "role": "reader"}, {"name": "a", "role": "admin"}]}"#)?;
///
/// let pairing = setwise::pair(prior.get("user")?, planned.get("user")?)?;
/// assert_eq!(pairing.changed().map(|pair| pair.indexes()).collect::<Vec<_>>(), [(0, 1)]);
/// assert_eq!(pairing.added().map(|(index, _)| index).collect::<Vec<_>>(), [0]);
/// assert_eq!(pairing.removed().map(|(index, _)| index).collect::<Vec<_>>(), [1]);
/// # Ok::<(), setwise::Error>(())
/// ```
pub fn pair<'a>(before: ValueRef<'a>, after: ValueRef<'a>) -> Result<Pairing<'a>> {
    let (before, after) = alike(before, after)?;
    let shape = after.shape();
    let fits = |side: View<'_>| {
        matches!(shape.zero_kind(), Kind::List | Kind::Set)
            || (shape.is_schemaless() && (side.is_sequence() || side.is_null() || side.is_unknown()))
    };
    if !fits(before) || !fits(after) {
        return Err(Error::value(format!(
            "only lists and sets have elements to pair, and this is {}",
            shape.describe()
        )));
    }
    let mut comparer = Comparer::default();
    let pairing = setwise_match::pair(&mut comparer, Purpose::Diff, before, after);
    let unknown = before.is_unknown() || after.is_unknown();
    Ok(Pairing { before, after, pairing, unknown, withholds: shape.has(Has::LOCAL_OR_MASKED) })
}

/// The result of [`pair`].
pub struct Pairing<'a> {
    before: View<'a>,
    after: View<'a>,
    pairing: setwise_match::Pairing,
    unknown: bool,
    /// Whether the elements have `local` or masked attributes.
    withholds: bool,
}

impl<'a> Pairing<'a> {
    /// Whether either collection is unknown as a whole. Then nothing can be said of its
    /// elements, and every list here is empty.
    pub fn is_unknown(&self) -> bool {
        self.unknown
    }

    fn view(&self, mut pair: setwise_match::Pair) -> Pair<'a> {
        let (before, after) = (self.before.child(pair.before), self.after.child(pair.after));
        if self.withholds && Comparer::default().same(Purpose::Refresh.lens(), before, after) {
            pair.stage = Stage::Equivalent;
        }
        Pair { pair, before: ValueRef(before), after: ValueRef(after) }
    }

    /// The pairs whose elements are equivalent.
    pub fn unchanged(&self) -> impl Iterator<Item = Pair<'a>> {
        self.pairing.pairs().filter(|pair| pair.stage == Stage::Equivalent).map(|pair| self.view(pair))
    }

    /// The pairs whose elements differ.
    pub fn changed(&self) -> impl Iterator<Item = Pair<'a>> {
        self.pairing.pairs().filter(|pair| pair.stage != Stage::Equivalent).map(|pair| self.view(pair))
    }

    /// The pairs, changed or not, that have another place among their neighbours in an ordered list.
    pub fn moved(&self) -> impl Iterator<Item = Pair<'a>> {
        let ordered = self.pairing.pairs().filter(|_| !self.after.is_unordered());
        setwise_match::moves(ordered).into_iter().map(|pair| self.view(pair))
    }

    /// The later elements that have no partner, with their positions.
    pub fn added(&self) -> impl Iterator<Item = (usize, ValueRef<'a>)> {
        self.pairing.added().filter(|_| !self.unknown).map(|index| (index, ValueRef(self.after.child(index))))
    }

    /// The earlier elements that have no partner, with their positions.
    pub fn removed(&self) -> impl Iterator<Item = (usize, ValueRef<'a>)> {
        self.pairing
            .removed()
            .filter(|_| !self.unknown)
            .map(|index| (index, ValueRef(self.before.child(index))))
    }

    /// Whether a bound on work was reached, so that an edit may show as a removal and an addition.
    pub fn hit_bound(&self) -> bool {
        self.pairing.hit_bound()
    }
}

impl fmt::Debug for Pairing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pairing.fmt(f)
    }
}

/// An earlier element and the later one that it became.
#[derive(Clone, Copy, Debug)]
pub struct Pair<'a> {
    pair: setwise_match::Pair,
    before: ValueRef<'a>,
    after: ValueRef<'a>,
}

impl<'a> Pair<'a> {
    /// The earlier element.
    pub fn before(&self) -> ValueRef<'a> {
        self.before
    }

    /// The later element.
    pub fn after(&self) -> ValueRef<'a> {
        self.after
    }

    /// Their positions in the input: earlier, then later.
    pub fn indexes(&self) -> (usize, usize) {
        (self.pair.before, self.pair.after)
    }

    /// What made the pair.
    pub fn stage(&self) -> Stage {
        self.pair.stage
    }

    /// How far the pair can be relied on. Copy a value such as a password from one element to the other
    /// only if the strength [`carries`](Strength::carries).
    pub fn strength(&self) -> Strength {
        self.pair.strength
    }
}
