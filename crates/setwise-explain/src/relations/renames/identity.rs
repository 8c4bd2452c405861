//! Which values of an object say which object it is.
//!
//! Two keys with the same algorithm, size and team tag are still two keys. So a value counts only if
//! it is of one of the kinds in [`Kind`], and any other is taken for a setting.

use setwise_model::{self as model, NameHint, View};
use setwise_zero::hash_bytes;

use super::objects::Object;
use crate::relations::mentions::ends_with_word;

/// The last words of types whose objects hold nothing but their arguments.
const ONLY_ARGUMENTS: [&str; 10] = [
    "assignment",
    "association",
    "attachment",
    "binding",
    "member",
    "membership",
    "permission",
    "policy",
    "route",
    "rule",
];
/// Words in the names of attributes that hold a network, mail or file address.
const ADDRESSES: [&str; 9] =
    ["address", "cidr", "domain", "email", "filename", "fqdn", "hostname", "ip", "range"];
/// Words which say that such an address is someone else's, as in `allowed_ip` or `owner_email`.
const OF_OTHERS: [&str; 14] = [
    "admin",
    "alert",
    "allow",
    "allowed",
    "authorized",
    "contact",
    "destination",
    "notification",
    "owner",
    "remote",
    "source",
    "support",
    "target",
    "trusted",
];
/// Attributes that many objects have in common, even if their ids include them.
const SHARED: [&str; 7] = ["labels", "location", "project", "region", "tags", "type", "zone"];

/// Why a value identifies its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// The object's id ends with it, so the API knows the object by it.
    Id,
    /// It is the object's name, or its `Name` tag.
    Name,
    /// It is an address such as a CIDR block, or the prefix of a generated name.
    Address,
    /// It is an argument of an object that has nothing else, such as an association.
    Argument,
}

/// A value that identifies an old object.
#[derive(Clone, Copy)]
pub(super) struct Identifier<'o> {
    pub(super) kind: Kind,
    /// The top-level attribute that holds it.
    pub(super) attribute: &'o str,
    /// The entry or field inside that attribute, such as `Name` in `tags`.
    inner: Option<&'o str>,
    pub(super) value: View<'o>,
}

impl Identifier<'_> {
    /// The value at the same path in another object's likeness.
    pub(super) fn within<'a>(&self, likeness: View<'a>) -> Option<View<'a>> {
        let outer = likeness.get(self.attribute)?;
        self.inner.filter(|_| !outer.is_unknown()).map_or(Some(outer), |name| inside(outer, name))
    }

    /// The place that [`for_each_leaf`](super::likeness::for_each_leaf) gives it in an object of this type.
    pub(super) fn place(&self, type_number: usize) -> u64 {
        let names = [self.attribute].into_iter().chain(self.inner);
        names.fold(type_number as u64, |place, name| hash_bytes(place, name.as_bytes()))
    }

    /// Whether it is a name or id that the API itself uses, as opposed to a `Name` tag.
    pub(super) fn is_true_name(&self) -> bool {
        matches!(self.kind, Kind::Id | Kind::Name) && !matches!(self.attribute, "tags" | "labels")
    }
}

/// An entry of a map, or a field of a single block.
fn inside<'a>(outer: View<'a>, name: &str) -> Option<View<'a>> {
    if outer.is_sequence() && outer.count() == 1 { outer.child(0) } else { outer }.get(name)
}

pub(super) fn identifiers<'o>(object: Object<'o, '_>) -> Vec<Identifier<'o>> {
    let is_text = |value: View<'_>| value.kind() == model::Kind::String;
    let ids = ["id", "arn", "self_link"].map(|name| object.values.get(name).map_or("", View::text));
    let has_only_arguments = has_only_arguments(object.type_name);
    let mut found = Vec::new();
    for (attribute, value) in object.likeness.named() {
        let (text, is_shared) = (value.text(), SHARED.contains(&attribute));
        let is_address = attribute.split('_').any(|word| ADDRESSES.contains(&word))
            && !attribute.split('_').any(|word| OF_OTHERS.contains(&word))
            && text.contains(['.', ':'])
            && !text.ends_with("/0");
        // After a hyphen it is only the last word of a name, as `prod` is in `south-prod`.
        let ends_id = |id: &str| ends_with_word(id, text) && !id[..id.len() - text.len()].ends_with('-');
        let kind = match () {
            () if has_only_arguments && !is_shared && !is_text(value) && value.any(&is_text) => {
                Some(Kind::Argument)
            }
            () if !is_text(value) => None,
            () if ids.iter().any(|id| *id == text || (!is_shared && ends_id(id))) => Some(Kind::Id),
            () if is_name(object.type_name, attribute) => Some(Kind::Name),
            () if is_address || attribute == "name_prefix" => Some(Kind::Address),
            () => (has_only_arguments && !is_shared).then_some(Kind::Argument),
        };
        found.extend(kind.map(|kind| Identifier { kind, attribute, inner: None, value }));
    }
    for (attribute, name) in [("tags", "Name"), ("tags", "name"), ("labels", "name"), ("metadata", "name")] {
        let value =
            object.likeness.get(attribute).and_then(|outer| inside(outer, name)).filter(|&own| is_text(own));
        found.extend(value.map(|value| Identifier { kind: Kind::Name, attribute, inner: Some(name), value }));
    }
    found
}

pub(super) fn has_only_arguments(type_name: &str) -> bool {
    matches!(type_name, "terraform_data" | "null_resource") || ONLY_ARGUMENTS.contains(&last_word(type_name))
}

fn last_word(name: &str) -> &str {
    name.rsplit('_').next().unwrap_or(name)
}

/// `function_name` names an `aws_lambda_function`, but in any other type it names something else.
fn is_name(type_name: &str, attribute: &str) -> bool {
    let after_type = attribute.strip_prefix(last_word(type_name)).map(|rest| rest.trim_start_matches('_'));
    matches!(attribute, "name" | "display_name" | "identifier")
        || matches!(after_type, Some("name" | "identifier"))
}

/// The attributes in which the old object has a name that a person chose, and the new one an unknown.
pub(super) fn lost_names<'o>(old: Object<'o, '_>, new: Object<'o, '_>) -> impl Iterator<Item = &'o str> {
    let prefixes =
        old.likeness.named().filter(|(name, value)| name.ends_with("_prefix") && value.is_scalar());
    let prefixes: Vec<&str> = prefixes.map(|(_, value)| value.text()).chain(["terraform-", "tf-"]).collect();
    let is_lost = move |&(name, value): &(&str, View<'_>)| {
        (is_name(old.type_name, name) || name == last_word(old.type_name))
            && new.likeness.get(name).is_some_and(View::is_unknown)
            && !prefixes.iter().any(|prefix| value.text().starts_with(prefix))
    };
    old.likeness.named().filter(is_lost).map(|(name, _)| name)
}

/// Whether an attribute's name says that it holds an id or a name, or several: `vpc_id`, `subnet_ids`.
pub(super) fn holds_ids(attribute: &str) -> bool {
    attribute == "self_link"
        || NameHint::of(attribute.strip_suffix('s').unwrap_or(attribute)) >= NameHint::Reference
}
