//! Copies marks of sensitivity between the two versions of a value. If a password is marked only
//! after a change, its old value is hidden too, and the reverse.

use std::collections::HashMap;

use setwise_model::{Arena, Builder, Kind, Node, Result, Shape, View};
use setwise_wire::plan::Values;
use setwise_zero::{Comparer, Lens, identical};

/// Gives each side the marks of the other.
pub(crate) fn share(values: &mut Values, shape: &Shape) -> Result<()> {
    let is_marked = |value: &Arena| {
        View::root(value, shape).is_sensitive() || value.nodes().iter().any(|node| node.is_sensitive())
    };
    let [before, after] = [&values.before, &values.after].map(|value| View::root(value, shape));
    if (is_marked(&values.before) || is_marked(&values.after)) && !before.is_null() && !after.is_null() {
        *values = Values { before: inherit(before, after)?, after: inherit(after, before)? };
    }
    Ok(())
}

/// A copy of `value` that is also marked wherever `other` is.
pub(crate) fn inherit(value: View<'_>, other: View<'_>) -> Result<Arena> {
    let mut out = Builder::sized_for(value);
    let root = copy(&mut out, value, Some(other))?;
    Ok(out.finish(root))
}

fn copy(out: &mut Builder, value: View<'_>, other: Option<View<'_>>) -> Result<Node> {
    let Some(other) = other.filter(|other| other.any(&View::is_sensitive)) else { return out.copy(value) };
    if other.is_sensitive() {
        Ok(out.copy(value)?.marked(true))
    } else if value.has_names() && other.has_names() {
        out.rebuild(value, |out, index, child| copy(out, child, other.get(value.name(index))))
    } else if value.is_sequence() && other.is_sequence() {
        let partners = partners(value, other);
        out.rebuild(value, |out, index, child| copy(out, child, partners[index].map(|at| other.child(at))))
    } else {
        // The other version has a different structure, so the secret could be anywhere in this one.
        Ok(out.copy(value)?.marked(!value.is_null_or_zero() && !value.is_unknown()))
    }
}

/// For each member, the position of an equal member in `other`. In a list, a member without one takes the
/// member at its own position, if that has no equal either. The diff hides secrets across the pairs that
/// it infers.
fn partners<'a>(value: View<'a>, other: View<'a>) -> Vec<Option<usize>> {
    let stays = |index: usize| {
        index < value.count().min(other.count()) && identical(value.child(index), other.child(index))
    };
    let mut comparer = Comparer::default();
    let mut free: HashMap<u64, Vec<usize>, ahash::RandomState> = HashMap::default();
    for index in (0..other.count()).rev().filter(|&index| !stays(index)) {
        free.entry(comparer.fingerprint(Lens::EXACT, other.child(index))).or_default().push(index);
    }
    let mut equal =
        |index: usize| free.get_mut(&comparer.fingerprint(Lens::EXACT, value.child(index)))?.pop();
    let mut partners: Vec<Option<usize>> =
        (0..value.count()).map(|index| if stays(index) { Some(index) } else { equal(index) }).collect();
    if value.kind() == Kind::List {
        for index in free.into_values().flatten().filter(|&index| index < value.count()) {
            partners[index].get_or_insert(index);
        }
    }
    partners
}
