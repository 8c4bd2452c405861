//! Compares an object in the state with a planned one, which has unknowns.
//!
//! Both are first reduced to a *likeness*: their values without zeros and without what only the
//! provider sets, and with each JSON document as its data. Time is linear in their size.

use setwise_model::{Builder, Kind, Node, Result, Shape, View};
use setwise_spelling::POLICY;
use setwise_zero::{Comparer, Lens, canonical_text, hash_bytes, mix};

use crate::relations::{Map, Set};

/// The likeness of an object. The attributes for which `is_any` holds count as unknown.
pub(super) fn of_object(
    out: &mut Builder,
    object: View<'_>,
    is_any: impl Fn(&str, View<'_>) -> bool,
) -> Result<Node> {
    let mut entries = Vec::new();
    for (name, value) in object.named().filter(|(name, _)| !matches!(*name, "tags_all" | "timeouts")) {
        let likeness = if is_any(name, value) { Some(Node::UNKNOWN) } else { of_value(out, value, false)? };
        if let Some(likeness) = likeness {
            entries.extend([out.string(name)?, likeness]);
        }
    }
    out.container(Kind::Map, &entries)
}

/// The likeness of one value. `None` for a null, a zero or a computed-only value.
fn of_value(out: &mut Builder, value: View<'_>, in_document: bool) -> Result<Option<Node>> {
    if value.is_unknown() {
        return Ok(Some(Node::UNKNOWN));
    } else if value.is_null_or_zero() || value.shape().flags.output {
        return Ok(None);
    } else if value.kind() == Kind::String {
        let may_be_document = !in_document && value.text().trim_start().starts_with(['{', '[']);
        return match may_be_document.then(|| (POLICY.parse)(value.text())).flatten() {
            Some(document) => of_value(out, View::root(&document, Shape::dynamic()), true),
            None => out.string(&canonical_text(value)).map(Some),
        };
    } else if value.is_scalar() {
        return out.copy(value).map(Some);
    }
    let mut children = Vec::new();
    for (index, child) in value.children().enumerate() {
        if let Some(likeness) = of_value(out, child, in_document)? {
            children.extend(value.has_names().then(|| out.string(value.name(index))).transpose()?);
            children.push(likeness);
        }
    }
    let kind = match () {
        () if value.has_names() => Kind::Map,
        () if value.is_unordered() => Kind::Set,
        () => Kind::List,
    };
    (!children.is_empty()).then(|| out.container(kind, &children)).transpose()
}

/// Whether a planned likeness may turn out to equal the stored one. `None` stands for a null, a zero or a
/// computed-only value.
///
/// Unknowns change the order of a set, and without a schema any array may be one. So members are
/// not matched one by one. The two must agree in the places that are known in every member, and the
/// old one must have each value that the new one knows elsewhere.
pub(super) fn fits(old: Option<View<'_>>, new: Option<View<'_>>) -> bool {
    let (old, new) = match (old, new) {
        (_, Some(new)) if new.is_unknown() => return true,
        (Some(old), Some(new)) => (old, new),
        (None, Some(new)) => return !new.any(&View::is_scalar),
        (old, None) => return old.is_none(),
    };
    if !new.holds_unknown() {
        return Comparer::default().same(Lens::MEANING, old, new);
    }
    let mut unknowns = Unknowns::default();
    unknowns.add(new);
    let (mut held, mut holds_all) = (Set::default(), true);
    for_each_leaf(old, 0, &mut |leaf| _ = held.insert(leaf));
    for_each_leaf(new, 0, &mut |leaf| holds_all &= held.contains(&leaf));
    holds_all && fingerprint(old, Some(&unknowns)) == fingerprint(new, Some(&unknowns))
}

/// The places at which a value has unknowns. All members of a list or set are one place, named `None`.
#[derive(Default)]
struct Unknowns<'a> {
    is_here: bool,
    below: Map<Option<&'a str>, Self>,
}

fn parts(value: View<'_>) -> impl Iterator<Item = (Option<&str>, View<'_>)> {
    value
        .children()
        .enumerate()
        .map(move |(index, child)| (value.has_names().then(|| value.name(index)), child))
}

impl<'a> Unknowns<'a> {
    fn add(&mut self, value: View<'a>) {
        self.is_here |= value.is_unknown();
        for (name, part) in parts(value).filter(|(_, part)| !part.is_scalar()) {
            self.below.entry(name).or_default().add(part);
        }
    }
}

/// A hash, in any order of members, of all but the `unknowns`. It is 0 if nothing is left.
fn fingerprint<'a>(value: View<'a>, unknowns: Option<&Unknowns<'a>>) -> u64 {
    if value.is_scalar() {
        return hash_bytes(0, value.text().as_bytes());
    }
    let of_part = |(name, part): (Option<&'a str>, View<'a>)| {
        let below = unknowns.and_then(|unknowns| unknowns.below.get(&name));
        let own = if below.is_some_and(|below| below.is_here) { 0 } else { fingerprint(part, below) };
        match name {
            Some(_) if own == 0 => 0,
            Some(name) => hash_bytes(own, name.as_bytes()),
            None => mix(1, own),
        }
    };
    parts(value).map(of_part).fold(0, u64::wrapping_add)
}

/// Calls `visit` with a hash of each scalar together with the names that lead to it.
pub(super) fn for_each_leaf(value: View<'_>, place: u64, visit: &mut impl FnMut(u64)) {
    if value.is_scalar() {
        visit(hash_bytes(place, value.text().as_bytes()));
    }
    for (name, part) in parts(value) {
        for_each_leaf(part, name.map_or(place, |name| hash_bytes(place, name.as_bytes())), visit);
    }
}
