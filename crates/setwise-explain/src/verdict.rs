//! Decides whether a resource really changes, from the diff of its values before and after.

use setwise_model::{Kind, Shape, Type, View};
use setwise_reconcile::{self as reconcile, Descent, Diff, Noise, Op, Place, diff};
use setwise_report::Differences;
use setwise_wire::plan::Section;

use crate::inputs::Entry;
use crate::{Action, Verdict};

/// Diffs a resource. One that is created or destroyed gives a single entry, even if without a schema it
/// looks like a map.
pub(crate) fn diff_of_resource([before, after]: [View<'_>; 2]) -> Diff<'_> {
    let mut whole = Diff::default();
    let op = match (before.is_null(), after.is_null()) {
        (true, false) if after.has_names() => Op::Add,
        (false, true) if before.has_names() => Op::Remove,
        _ => return diff(before, after),
    };
    whole.entries.push(reconcile::Entry { place: Place::ROOT, op, noise: None, before, after });
    whole
}

/// Marks as noise a map entry that changes between null and absent, where null and zero are the same.
pub(crate) fn excuse_null_entries(diff: &mut Diff<'_>, root: &Shape) {
    let is_null_entry = |entry: &&mut reconcile::Entry<'_>| {
        entry.op == Op::Update && entry.noise.is_none() && entry.before.is_null() && entry.after.is_null()
    };
    for entry in diff.entries.iter_mut().filter(is_null_entry) {
        let mut descents: Vec<Descent<'_>> = diff.trail.descents(entry.place).collect();
        descents.pop();
        let map = descents.iter().fold(root, |shape, descent| match descent {
            Descent::Field(name) => shape.child(shape.slot(name).unwrap_or(0)),
            Descent::Index(index) => shape.child(*index),
            _ => shape.child(0),
        });
        if !map.flags.zero_distinct && matches!(map.ty, Type::Map(_) | Type::Untyped) {
            entry.noise = Some(Noise::Zero);
        }
    }
}

pub(crate) fn verdict(entry: Entry<'_>, diff: &Diff<'_>, differences: &Differences) -> Verdict {
    let says_nothing =
        |value: View<'_>| value.is_null_or_zero() && value.kind() != Kind::Absent && !value.is_sensitive();
    let is_flip = |entry: &reconcile::Entry<'_>| {
        entry.op == Op::Update && says_nothing(entry.before) && says_nothing(entry.after)
    };
    let has_changes = differences.changes().next().is_some();
    match Action::of(&entry.resource.change) {
        Action::Update if entry.section == Section::Drift && !has_changes => Verdict::Noise,
        Action::Update if entry.section == Section::Drift => Verdict::Changes,
        Action::Update if has_changes => {
            match diff.entries.iter().all(|entry| entry.noise.is_some() || is_flip(entry)) {
                true => Verdict::NullAgainstZero,
                false => Verdict::Changes,
            }
        }
        Action::Update if diff.entries.iter().any(|entry| !entry.after.is_unknown()) => Verdict::Noise,
        Action::Update if entry.resource.change.marks_differ() => Verdict::Marks,
        Action::Update => Verdict::Unexplained,
        Action::Nothing if !has_changes => Verdict::Untouched,
        _ => Verdict::Changes,
    }
}
