//! What a stored object and a planned one can be compared by: no zeros, nothing that only the
//! provider sets, and documents as their data.

use setwise_model::{Builder, Kind, Node, Result, Shape, View};
use setwise_spelling::POLICY;
use setwise_zero::{Comparer, Lens, canonical_text};

use super::pairs::HINT;

/// In a larger set, members that hold an unknown are not searched for.
const MOST_SEARCHED: usize = 64;

/// An attribute of an object.
#[derive(Clone, Copy)]
pub(super) enum Part<'a> {
    Value(View<'a>),
    /// A value with one unknown, and what that is foreseen to be.
    Completed(View<'a>, View<'a>),
    Any,
}

/// The attributes come in the order of their names.
pub(super) fn of_object<'a>(
    out: &mut Builder,
    hint: &str,
    attributes: impl Iterator<Item = (&'a str, Part<'a>)>,
) -> Result<Node> {
    let mut entries = Vec::new();
    if !hint.is_empty() {
        entries.extend([out.string(HINT)?, out.string(hint)?]);
    }
    for (name, part) in
        attributes.filter(|(name, _)| *name > HINT && !matches!(*name, "tags_all" | "timeouts"))
    {
        let likeness = match part {
            Part::Value(value) => of_value(out, value, None, false)?,
            Part::Completed(value, foreseen) => of_value(out, value, Some(foreseen), false)?,
            Part::Any => Some(Node::UNKNOWN),
        };
        if let Some(likeness) = likeness {
            entries.extend([out.string(name)?, likeness]);
        }
    }
    out.container(Kind::Map, &entries)
}

/// `None` if it says nothing.
fn of_value(
    out: &mut Builder,
    value: View<'_>,
    foreseen: Option<View<'_>>,
    in_document: bool,
) -> Result<Option<Node>> {
    if value.is_unknown() {
        // It is another object's output, and this one's argument.
        return foreseen.map_or(Ok(Node::UNKNOWN), |foreseen| out.copy(foreseen)).map(Some);
    } else if value.is_null_or_zero() || value.shape().flags.output {
        return Ok(None);
    } else if value.kind() == Kind::String {
        let may_be_document = !in_document && value.text().trim_start().starts_with(['{', '[']);
        return match may_be_document.then(|| (POLICY.parse)(value.text())).flatten() {
            Some(document) => of_value(out, View::root(&document, Shape::dynamic()), None, true),
            None => out.string(&canonical_text(value)).map(Some),
        };
    } else if value.is_scalar() {
        return out.copy(value).map(Some);
    }
    let mut children = Vec::new();
    for (index, child) in value.children().enumerate() {
        if let Some(likeness) = of_value(out, child, foreseen, in_document)? {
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

/// Whether the planned likeness may turn out to be the stored one.
pub(super) fn fits(old: Option<View<'_>>, new: Option<View<'_>>) -> bool {
    let (old, new) = match (old, new) {
        (_, Some(new)) if new.is_unknown() => return true,
        (Some(old), Some(new)) => (old, new),
        (None, Some(new)) => return !new.is_scalar() && new.children().all(|child| fits(None, Some(child))),
        (old, None) => return old.is_none(),
    };
    if !new.holds_unknown() {
        Comparer::default().same(Lens::MEANING, old, new)
    } else if old.has_names() && new.has_names() {
        let is_in_new = |(name, _): (&str, View<'_>)| new.get(name).is_some();
        old.named().all(is_in_new) && new.named().all(|(name, value)| fits(old.get(name), Some(value)))
    } else {
        // Unknowns change the order of a set, and without a schema any array may be one.
        let has_its_like = |member: View<'_>| old.children().any(|other| fits(Some(other), Some(member)));
        old.count() == new.count() && (new.count() > MOST_SEARCHED || new.children().all(has_its_like))
    }
}
