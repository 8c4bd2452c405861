//! Decides whether a destroyed and a created object that agree are one object, or only alike.
//!
//! Evidence is a value that [identifies](super::identity) the object, a reference to an object that
//! is itself renamed, or an address. How much is needed depends on the two addresses: where one key
//! leaves and another comes, as from `tenant["south"]` to `tenant["west"]`, the evidence must belong to
//! that one instance.

use std::cell::RefCell;

use super::candidates::{Candidates, name_and_key};
use super::identity::{Identifier, Kind, has_only_arguments};
use super::modules::{Modules, module_move};
use super::objects::{Object, Objects};
use crate::address::{keys, names, scope, split_key};
use crate::relations::mentions::mentions;
use crate::relations::references::References;

/// Names that modules give to whatever they hold.
const GENERIC_NAMES: [&str; 4] = ["default", "example", "main", "this"];

/// A paired object that the new object reads, and that the old one held.
pub(super) struct Link<'c> {
    /// Its old and its new address.
    pub(super) addresses: [&'c str; 2],
    /// Whether the expression that reads it uses the key that the new object gains.
    pub(super) uses_key: bool,
}

/// The evidence for a pair.
#[derive(Clone, Copy, Default)]
pub(super) struct Evidence {
    /// Evidence from a shared value. It counts only if no other object agrees with either of the two.
    pub(super) value: Option<Extent>,
    /// Evidence from a reference or from the address.
    pub(super) other: Option<Extent>,
}

/// How far a piece of evidence extends: to one object, or to its whole module.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Extent {
    Object,
    /// Also for the other objects of its module.
    Module,
}

/// How the `for_each` keys of two addresses differ. An index says nothing of an object.
#[derive(PartialEq, Eq)]
struct KeyChange<'a> {
    lost: Vec<&'a str>,
    gained: Vec<&'a str>,
}

impl<'a> KeyChange<'a> {
    fn new([old, new]: [&'a str; 2]) -> Self {
        let only_in = |address: &'a str, other: &str| {
            keys(address).filter(|key| key.starts_with("[\"") && keys(other).all(|own| own != *key)).collect()
        };
        Self { lost: only_in(old, new), gained: only_in(new, old) }
    }
}

pub(super) struct Judge<'j, 'o, 'c> {
    pub(super) objects: &'o Objects<'c>,
    pub(super) candidates: &'j Candidates<'o>,
    pub(super) modules: &'j Modules<'o, 'c>,
    pub(super) references: RefCell<&'j mut References<'c>>,
}

impl<'c> Judge<'_, '_, 'c> {
    /// `shared` are the identifiers of the old object that the new one has too.
    pub(super) fn weigh(
        &self,
        [old, new]: [Object<'_, 'c>; 2],
        shared: &[Identifier<'_>],
        links: &[Link<'c>],
    ) -> Evidence {
        let change = KeyChange::new([old.address, new.address]);
        let modules = module_move(old.address, new.address);
        let is_moved_inward_or_out =
            change.gained.is_empty() && change.lost.is_empty() && keeps_chosen_name(old, new);
        if shared.is_empty() && links.is_empty() && !is_moved_inward_or_out {
            return Evidence::default();
        }
        let disagree = modules.is_some_and(|modules| self.modules.disagree(modules));
        let limit = |extent: Extent| if disagree { Extent::Object } else { extent };

        let by_value = |identifier: &Identifier<'_>| {
            let is_own = || {
                self.is_per_instance(new, identifier, &change) && self.candidates.is_unique(old, identifier)
            };
            match (identifier.kind, change.gained.is_empty(), change.lost.is_empty()) {
                (Kind::Id, ..) if disagree => Some(Extent::Object),
                (Kind::Address, ..) if disagree => None,
                _ if disagree && self.is_constant(new, identifier.attribute) => None,
                (_, true, _) | (Kind::Id, _, true) => Some(Extent::Module),
                (Kind::Name, _, true) if self.candidates.is_unique(old, identifier) => Some(Extent::Module),
                // A new tenant may be given the address range, or the setting, of one that is removed.
                (Kind::Address | Kind::Argument, _, false) if is_own() => Some(Extent::Object),
                _ if is_own() => Some(Extent::Module),
                (Kind::Argument, ..) => {
                    self.is_per_instance(new, identifier, &change).then_some(Extent::Object)
                }
                (kind, ..) => (kind == Kind::Id).then_some(Extent::Object),
            }
        };
        let by_link = |link: &Link<'c>| {
            let [from, to] = link.addresses;
            let has_same_change = KeyChange::new(link.addresses) == change;
            let is_enough = match (change.gained.is_empty(), change.lost.is_empty()) {
                _ if from == to && !has_only_arguments(old.type_name) => false,
                _ if disagree && module_move(from, to) != modules => false,
                (true, _) => true,
                (false, true) => link.uses_key || has_same_change,
                (false, false) => has_same_change,
            };
            is_enough.then_some(Extent::Module)
        };
        let by_address = (is_moved_inward_or_out && !disagree).then_some(Extent::Object);
        Evidence {
            value: shared.iter().filter_map(by_value).max().map(limit),
            other: links.iter().filter_map(by_link).chain(by_address).max().map(limit),
        }
    }

    /// Whether the value depends on the key that is gained, or holds one of the two keys. A plan without
    /// its configuration leaves that to be judged by the other objects.
    fn is_per_instance(
        &self,
        new: Object<'_, 'c>,
        identifier: &Identifier<'_>,
        change: &KeyChange<'_>,
    ) -> bool {
        let holds =
            |key: &&str| identifier.value.any(&|own| mentions(own.text(), key.trim_matches(['[', '"', ']'])));
        if change.lost.iter().chain(&change.gained).any(holds) {
            return true;
        } else if self.objects.changed.instances[new.number].expressions().is_none() {
            return identifier.kind != Kind::Argument
                && !matches!(identifier.attribute, "tags" | "name_prefix");
        }
        let targets = self.references.borrow_mut().of_attribute(new.number, identifier.attribute);
        targets.key.is_some_and(|key| change.gained.contains(&&*key))
    }

    /// Whether the value is written out in the module, and so is the same in every call of it.
    fn is_constant(&self, new: Object<'_, 'c>, attribute: &str) -> bool {
        let written = self.objects.changed.instances[new.number].expression(attribute);
        written.is_some_and(|written| crate::relations::references::listed(written).is_empty())
    }
}

/// Whether a resource keeps a name of its own while it moves into a module or out of one. Two calls
/// of one module have the same names anyway.
fn keeps_chosen_name(old: Object<'_, '_>, new: Object<'_, '_>) -> bool {
    let [from, to] = [old.address, new.address].map(scope);
    let name = names(split_key(old.address).0).last().unwrap_or_default();
    name_and_key(old.address) == name_and_key(new.address)
        && (from.starts_with(to) || to.starts_with(from))
        && !GENERIC_NAMES.contains(&name)
}
