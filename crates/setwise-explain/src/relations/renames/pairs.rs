//! One round of pairing the old and the new objects of a batch.

use setwise_match::{Purpose, pair};
use setwise_model::{Arena, Builder, Kind, Result, Shape, View};
use setwise_wire::plan::instance_keys;
use setwise_zero::{Comparer, Lens};

use super::edits::Edits;
use super::likeness::{self, Part};
use super::pointers::Pointers;
use super::{Batch, Origin, Origins, RenameKind};
use crate::Action;
use crate::address::scope;
use crate::relations::changed::{Changed, Instance};
use crate::relations::mentions::for_each_scalar;
use crate::relations::{Map, Set};

/// The attribute under which a hint is compared. No schema has such a name.
pub(super) const HINT: &str = " address";

/// What of an address must stay the same, to tell apart objects whose values do not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Hint {
    None,
    /// As when resources move into a module.
    NameAndKey,
    /// As when a resource with `count` is renamed.
    Keys,
}

impl Hint {
    fn of(self, address: &str) -> String {
        match self {
            Self::None => String::new(),
            Self::NameAndKey => address[scope(address).len()..].into(),
            Self::Keys => instance_keys(address).map(|key| &address[key]).collect(),
        }
    }
}

pub(super) struct Pairer<'p, 'c> {
    changed: &'c Changed<'c>,
    pointers: &'p Pointers<'c>,
    edits: Edits<'c>,
}

impl<'p, 'c> Pairer<'p, 'c> {
    pub(super) fn new(changed: &'c Changed<'c>, pointers: &'p Pointers<'c>) -> Self {
        Self { changed, pointers, edits: Edits::new(changed) }
    }

    /// Pairs what is still open. Returns whether it found a pair.
    pub(super) fn pair(&self, batch: &Batch, hint: Hint, origins: &mut Origins) -> bool {
        let old: Vec<usize> =
            batch.old.iter().copied().filter(|&old| origins.successor[old].is_none()).collect();
        let new: Vec<usize> =
            batch.new.iter().copied().filter(|&new| origins.origin[new].is_none()).collect();
        if old.is_empty() || new.is_empty() || (hint != Hint::None && batch.kind == RenameKind::Shift) {
            return false;
        }
        let Ok(collections) = self.collections(&old, &new, hint, origins) else { return false };
        let sides = collections.each_ref().map(|side| View::root(side, Shape::untyped(false)));
        let mut comparer = Comparer::default();
        let pairing = pair(&mut comparer, Purpose::Diff, sides[0], sides[1]);
        // Twins in a set may be paired in any order. Two resources may not: each has its own data.
        let [is_only_old, is_only_new] = sides.map(|side| has_no_twin(&mut comparer, side));
        let mut has_grown = false;
        for pair in pairing.pairs().filter(|pair| pair.is_clear) {
            let likenesses = [sides[0].child(pair.before), sides[1].child(pair.after)];
            if is_only_old[pair.before]
                && is_only_new[pair.after]
                && let Some(edited) =
                    self.edits.between(&self.changed.instances[old[pair.before]], likenesses)
            {
                origins.join(new[pair.after], Origin { old: old[pair.before], kind: batch.kind, edited });
                has_grown = true;
            }
        }
        has_grown
    }

    /// The likenesses of the old objects and of the new ones, as two sets.
    fn collections(&self, old: &[usize], new: &[usize], hint: Hint, origins: &Origins) -> Result<[Arena; 2]> {
        let instances = &self.changed.instances;
        let pointing: Set<&str> = new.iter().flat_map(|&new| self.pointers.attributes(new)).collect();
        let mut held: Set<(&str, &str)> = Set::default();
        for (name, value) in old.iter().flat_map(|&old| instances[old].before().named()) {
            if pointing.contains(name) {
                for_each_scalar(value, &mut |text| _ = held.insert((name, text)));
            }
        }
        let default_blocks = default_blocks(old.iter().map(|&old| instances[old].before()));
        let planned = |&new: &usize| -> Vec<(&str, Part<'_>)> {
            let instance = &instances[new];
            let part = |(name, value): (&'c str, View<'c>)| {
                let foreseen = self.pointers.foresee(new, name, origins, |text| held.contains(&(name, text)));
                match foreseen.filter(|_| unknowns_in(value) == 1) {
                    Some(foreseen) => (name, Part::Completed(value, foreseen)),
                    None if value.is_unknown() || is_left_over(instance, name, value) => (name, Part::Any),
                    None if value.is_null_or_zero() && default_blocks.get(name) == Some(&true) => {
                        (name, Part::Any)
                    }
                    None => (name, Part::Value(value)),
                }
            };
            instance.after().named().map(part).collect()
        };
        let later: Vec<Vec<(&str, Part<'_>)>> = new.iter().map(planned).collect();
        // What no new object knows says nothing, and would keep equal objects from being equivalent.
        let mut unknown: Map<&str, usize> = Map::default();
        for (name, _) in later.iter().flatten().filter(|(_, part)| matches!(part, Part::Any)) {
            *unknown.entry(name).or_default() += 1;
        }
        let stored = |&old: &usize| {
            instances[old].before().named().map(|(name, value)| (name, Part::Value(value))).collect()
        };
        let collection = |numbers: &[usize], objects: Vec<Vec<(&str, Part<'_>)>>| {
            let (mut out, mut members) = (Builder::default(), Vec::new());
            for (&number, parts) in numbers.iter().zip(objects) {
                let told = parts.into_iter().filter(|(name, _)| unknown.get(name) != Some(&new.len()));
                members.push(likeness::of_object(&mut out, &hint.of(instances[number].address), told)?);
            }
            let set = out.container(Kind::Set, &members)?;
            Ok(out.finish(set))
        };
        Ok([collection(old, old.iter().map(stored).collect())?, collection(new, later)?])
    }
}

fn unknowns_in(value: View<'_>) -> usize {
    usize::from(value.is_unknown()) + value.children().map(unknowns_in).sum::<usize>()
}

/// For each attribute that some object fills, whether none has more there than one block. An API
/// often fills in such a block where none is written, and the plan then shows it as empty.
fn default_blocks<'a>(objects: impl Iterator<Item = View<'a>>) -> Map<&'a str, bool> {
    let mut found: Map<&str, bool> = Map::default();
    for (name, value) in
        objects.flat_map(View::named).filter(|(_, value)| value.is_sequence() && value.count() > 0)
    {
        *found.entry(name).or_insert(true) &= value.count() == 1 && value.child(0).has_names();
    }
    found
}

/// An update keeps what the provider computed for the object that had the address before.
fn is_left_over(instance: &Instance<'_>, name: &str, value: View<'_>) -> bool {
    instance.action() == Action::Update
        && (value.shape().flags.computed || value.shape().is_schemaless())
        && instance.expression(name).is_none()
        && instance.before().get(name).is_some_and(|old| setwise_zero::identical(old, value))
}

fn has_no_twin<'a>(comparer: &mut Comparer<'a>, set: View<'a>) -> Vec<bool> {
    let prints: Vec<u64> = set.children().map(|member| comparer.fingerprint(Lens::MEANING, member)).collect();
    let mut counts: Map<u64, usize> = Map::default();
    prints.iter().for_each(|&print| *counts.entry(print).or_default() += 1);
    prints.iter().map(|print| counts[print] == 1).collect()
}
