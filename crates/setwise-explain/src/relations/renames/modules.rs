//! Extends the rename of one object to the other objects of its module.
//!
//! If `module.old.aws_vpc.this` is `module.new.aws_vpc.this`, then `module.old.aws_eip.nat[0]` is
//! `module.new.aws_eip.nat[0]`, although none of its values says so. That does not
//! hold if the two modules *disagree*: somewhere they have objects of different names at the same
//! address, as two tenants' modules do.

use std::cell::RefCell;

use setwise_model::{View, zip_named};

use super::candidates::MOST_CANDIDATES;
use super::edits::retags;
use super::identity::Identifier;
use super::likeness::fits;
use super::objects::{Object, Objects};
use crate::Action;
use crate::address::{modules, names, split_key};
use crate::relations::Map;
use crate::relations::mentions::mentions;

/// A module call or instance in the state, and one in the configuration. The root module is empty.
pub(super) type ModuleMove<'c> = (&'c str, &'c str);

pub(super) struct Modules<'o, 'c> {
    objects: &'o Objects<'c>,
    identifiers: &'o Map<usize, Vec<Identifier<'o>>>,
    /// The destroyed objects, and the created ones, by address.
    at: [Map<&'c str, usize>; 2],
    /// The same, under each module around them.
    inside: [Map<&'c str, Vec<usize>>; 2],
    disagreements: RefCell<Map<ModuleMove<'c>, bool>>,
}

/// The root module, and each module call and instance around an address.
fn around(address: &str) -> impl Iterator<Item = &str> {
    let with_call = |module| {
        let (call, key) = split_key(module);
        (!key.is_empty()).then_some(call).into_iter().chain([module])
    };
    [""].into_iter().chain(modules(address).flat_map(with_call))
}

/// What follows a module in an address: a dot or a key, and the rest.
fn after(module: &str, address: &str) -> String {
    if module.is_empty() { format!(".{address}") } else { address[module.len()..].into() }
}

/// The address with its enclosing module `from` replaced by `to`.
fn relocated(address: &str, (from, to): (&str, &str)) -> String {
    let rest = after(from, address);
    if to.is_empty() { rest.trim_start_matches('.').into() } else { format!("{to}{rest}") }
}

/// The outermost modules inside which two addresses are the same.
pub(super) fn module_move<'c>(old: &'c str, new: &'c str) -> Option<ModuleMove<'c>> {
    let targets: Map<usize, &str> = around(new).map(|to| (rest_length(to, new), to)).collect();
    around(old).find_map(|from| {
        let to = *targets.get(&rest_length(from, old))?;
        (after(from, old) == after(to, new)).then_some((from, to))
    })
}

fn rest_length(module: &str, address: &str) -> usize {
    address.len() - module.len() + usize::from(module.is_empty())
}

impl<'o, 'c> Modules<'o, 'c> {
    pub(super) fn new(objects: &'o Objects<'c>, identifiers: &'o Map<usize, Vec<Identifier<'o>>>) -> Self {
        let mut this = Self {
            objects,
            identifiers,
            at: Default::default(),
            inside: Default::default(),
            disagreements: RefCell::default(),
        };
        let destroyed = objects.all_stored().filter(|old| objects.action(old.number) == Action::Delete);
        let created = objects.all_planned().filter(|new| objects.action(new.number) == Action::Create);
        for (side, object) in destroyed.map(|old| (0, old)).chain(created.map(|new| (1, new))) {
            this.at[side].insert(object.address, object.number);
            around(object.address)
                .for_each(|module| this.inside[side].entry(module).or_default().push(object.number));
        }
        this
    }

    pub(super) fn created_in(&self, module: &str) -> &[usize] {
        self.inside[1].get(module).map_or(&[], Vec::as_slice)
    }

    /// The destroyed objects that would be at this address if the `known` moves were made. They are
    /// listed by their new module.
    pub(super) fn counterparts(&self, address: &str, known: &Map<&'c str, Vec<&'c str>>) -> Vec<usize> {
        let mut found = Vec::new();
        for to in around(address) {
            let sources =
                known.get(to).filter(|sources| sources.len() <= MOST_CANDIDATES).into_iter().flatten();
            found.extend(sources.filter_map(|from| self.at[0].get(&*relocated(address, (to, from)))));
        }
        found
    }

    /// A created object, with the destroyed one that this move would put at its address.
    pub(super) fn counterpart(
        &self,
        new: usize,
        (from, to): ModuleMove<'_>,
    ) -> Option<(Object<'o, 'c>, Object<'o, 'c>)> {
        let new = self.objects.planned(new)?;
        let old = self.at[0].get(&*relocated(new.address, (to, from)))?;
        Some((self.objects.stored(*old)?, new))
    }

    pub(super) fn disagree(&self, modules @ (from, to): ModuleMove<'c>) -> bool {
        *self.disagreements.borrow_mut().entry(modules).or_insert_with(|| {
            let [old, new] = [(0, from), (1, to)]
                .map(|(side, own)| self.inside[side].get(own).map_or(&[][..], Vec::as_slice));
            let other = |number: usize, side: usize, modules| {
                self.at[side]
                    .get(&*relocated(self.objects.changed.instances[number].address, modules))
                    .copied()
            };
            let differ = |old: Option<usize>, new: Option<usize>| {
                let old = old.and_then(|old| self.objects.stored(old));
                old.zip(new.and_then(|new| self.objects.planned(new)))
                    .is_some_and(|(old, new)| self.differ(old, new) || names_its_module(old, new, (from, to)))
            };
            match old.len() < new.len() {
                true => old.iter().any(|&old| differ(Some(old), other(old, 1, (from, to)))),
                false => new.iter().any(|&new| differ(other(new, 0, (to, from)), Some(new))),
            }
        })
    }

    /// Whether something that identifies the old object has another value in the new one.
    fn differ(&self, old: Object<'_, 'c>, new: Object<'_, 'c>) -> bool {
        let planned =
            || self.identifiers[&old.number].iter().filter_map(|own| Some((own, own.within(new.likeness)?)));
        let keeps_name = planned().any(|(own, value)| own.is_true_name() && value.text() == own.value.text());
        let is_document = |own: &Identifier<'_>| {
            old.values.get(own.attribute).is_some_and(|own| own.text().starts_with('{'))
        };
        let is_retagged = |name: &&str| retags(old.likeness.get(name), new.likeness.get(name));
        planned().any(|(own, value)| !is_document(own) && !fits(Some(own.value), Some(value)))
            || (!keeps_name && ["tags", "labels"].iter().any(is_retagged))
    }
}

/// Whether an attribute has the old module's name or key before, and the new one's after.
fn names_its_module(old: Object<'_, '_>, new: Object<'_, '_>, (from, to): ModuleMove<'_>) -> bool {
    let label = |module| match split_key(module) {
        (call, "") => names(call).last().unwrap_or_default(),
        (_, key) => key.trim_matches(['[', '"', ']']),
    };
    let [from, to] = [from, to].map(label);
    let has = |value: Option<View<'_>>, word| {
        value.is_some_and(|value| value.any(&|own| mentions(own.text(), word)))
    };
    zip_named(old.likeness, new.likeness)
        .any(|(_, before, after)| has(before, from) && has(after, to) && !has(before, to))
}
