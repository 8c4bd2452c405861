//! The old and new objects among which renames and shifts are sought.
//!
//! An object's number is that of its instance in [`Changed`]. The objects that the plan leaves alone
//! come after those: they pair with nothing, but show whether a value is shared.

use setwise_model::{Arena, Builder, Node, Shape, View};
use setwise_wire::Mode;
use setwise_wire::plan::Resource;

use super::likeness;
use super::prospects::types_with_a_prospect;
use super::shifts::{self, List};
use crate::Action;
use crate::address::split_key;
use crate::relations::Map;
use crate::relations::changed::{Changed, Instance};

pub(super) struct Objects<'c> {
    pub(super) changed: &'c Changed<'c>,
    pub(super) lists: Vec<List>,
    /// For each instance that may have shifted, its position in `lists`.
    pub(super) list_of: Map<usize, usize>,
    old: Vec<Option<Record<'c>>>,
    new: Vec<Option<Record<'c>>>,
    likenesses: Arena,
    /// For each resource, how many of its instances are destroyed, and how many created.
    sizes: Map<&'c str, [usize; 2]>,
}

struct Record<'c> {
    resource: &'c Resource<'c>,
    type_number: usize,
    values: View<'c>,
    likeness: Node,
    size: usize,
}

/// One side of a resource instance.
#[derive(Clone, Copy)]
pub(super) struct Object<'o, 'c> {
    pub(super) number: usize,
    pub(super) address: &'c str,
    pub(super) type_name: &'c str,
    /// The same for all objects of one type and provider.
    pub(super) type_number: usize,
    pub(super) values: View<'c>,
    pub(super) likeness: View<'o>,
    /// Roughly what it costs to compare: its attributes and members, and their text.
    pub(super) size: usize,
}

fn type_of<'r>(resource: &'r Resource<'_>) -> (&'r str, &'r str) {
    (&resource.type_name, &resource.provider)
}

fn size_of(value: View<'_>) -> usize {
    1 + value.text().len() / 32 + value.children().map(size_of).sum::<usize>()
}

impl<'c> Record<'c> {
    /// `updated` is the instance, if these are the planned values of an update.
    fn new(
        out: &mut Builder,
        resource: &'c Resource<'c>,
        type_number: usize,
        values: View<'c>,
        updated: Option<&Instance<'_>>,
    ) -> Option<Self> {
        let is_any = |name: &str, value: View<'_>| updated.is_some_and(|own| is_left_over(own, name, value));
        let likeness = likeness::of_object(out, values, is_any).ok()?;
        Some(Self { resource, type_number, values, likeness, size: size_of(values) })
    }
}

impl<'c> Objects<'c> {
    /// `None` if the plan can hold no rename or shift, or is too large to compare.
    pub(super) fn new(changed: &'c Changed<'c>) -> Option<Self> {
        let managed = || {
            changed.instances.iter().enumerate().filter(|(_, own)| own.entry.resource.mode == Mode::Managed)
        };
        let mut types: Map<(&str, &str), (usize, [bool; 2])> = Map::default();
        let mut sizes: Map<&str, [usize; 2]> = Map::default();
        for (_, instance) in managed() {
            let next = types.len();
            let (_, has) = types.entry(type_of(instance.entry.resource)).or_insert((next, [false; 2]));
            if let Some(side) =
                [Action::Delete, Action::Create].iter().position(|&own| own == instance.action())
            {
                has[side] = true;
                sizes.entry(split_key(instance.address).0).or_default()[side] += 1;
            }
        }
        let may_be_renamed =
            |resource: &Resource<'_>| types.get(&type_of(resource)).is_some_and(|(_, has)| *has == [true; 2]);
        let lists = shifts::lists(changed);
        if lists.is_empty() && types.values().all(|(_, has)| *has != [true; 2]) {
            return None;
        }
        let mut list_of = Map::default();
        for (position, list) in lists.iter().enumerate() {
            list_of.extend(list.old.iter().chain(&list.new).map(|&number| (number, position)));
        }

        let mut out = Builder::default();
        let type_number = |resource: &Resource<'_>| types[&type_of(resource)].0;
        let [mut old, mut new] = [(); 2].map(|()| Vec::from_iter(changed.instances.iter().map(|_| None)));
        // The updated objects that pair with nothing, and only show whether a value is shared.
        let mut bystanders = Vec::new();
        for (number, instance) in managed() {
            let (resource, action) = (instance.entry.resource, instance.action());
            let has_both_sides = list_of.contains_key(&number) || is_replaced_for_unknowns(instance);
            if !has_both_sides && !may_be_renamed(resource) {
                continue;
            }
            let mut record =
                |values, updated| Record::new(&mut out, resource, type_number(resource), values, updated);
            if action == Action::Update && !has_both_sides {
                bystanders.push((number, instance));
            } else if matches!(action, Action::Delete | Action::Update) || action.replaces() {
                old[number] = Some(record(instance.before(), None)?);
            }
            if action == Action::Create || (has_both_sides && action != Action::Delete) {
                new[number] = Some(record(instance.after(), (action == Action::Update).then_some(instance))?);
            }
        }

        let [destroyed, created] =
            [(&old, Action::Delete), (&new, Action::Create)].map(|(records, action)| {
                let wanted =
                    records.iter().zip(&changed.instances).filter(move |(_, own)| own.action() == action);
                let likeness = |own: &Record<'_>| View::new(out.arena(), Shape::untyped(false), own.likeness);
                wanted.filter_map(move |(record, _)| {
                    record.as_ref().map(|own| (own.type_number, likeness(own)))
                })
            });
        let mut searched = types_with_a_prospect(destroyed, created);
        searched.extend(list_of.keys().map(|&number| type_number(changed.instances[number].entry.resource)));
        if searched.is_empty() {
            return None;
        }
        let is_searched =
            |resource: &Resource<'_>| may_be_renamed(resource) && searched.contains(&type_number(resource));
        let mut record =
            |resource, values| Record::new(&mut out, resource, type_number(resource), values, None);
        for (number, instance) in bystanders.into_iter().filter(|(_, own)| is_searched(own.entry.resource)) {
            old[number] = Some(record(instance.entry.resource, instance.before())?);
        }
        for (resource, values) in changed.unchanged(is_searched) {
            old.push(Some(record(resource, values)?));
        }
        Some(Self { changed, lists, list_of, old, new, likenesses: out.finish(Node::NULL), sizes })
    }

    fn object(&self, records: &[Option<Record<'c>>], number: usize) -> Option<Object<'_, 'c>> {
        let &Record { resource, type_number, values, likeness, size } = records.get(number)?.as_ref()?;
        let likeness = View::new(&self.likenesses, Shape::untyped(false), likeness);
        Some(Object {
            number,
            address: &resource.address,
            type_name: &resource.type_name,
            type_number,
            values,
            likeness,
            size,
        })
    }

    pub(super) fn stored(&self, number: usize) -> Option<Object<'_, 'c>> {
        self.object(&self.old, number)
    }

    pub(super) fn planned(&self, number: usize) -> Option<Object<'_, 'c>> {
        self.object(&self.new, number)
    }

    pub(super) fn all_stored(&self) -> impl Iterator<Item = Object<'_, 'c>> {
        (0..self.old.len()).filter_map(|number| self.stored(number))
    }

    pub(super) fn all_planned(&self) -> impl Iterator<Item = Object<'_, 'c>> {
        (0..self.new.len()).filter_map(|number| self.planned(number))
    }

    pub(super) fn action(&self, number: usize) -> Action {
        self.changed.instances.get(number).map_or(Action::Nothing, Instance::action)
    }

    /// Whether as many instances of the old object's resource are destroyed as the new one's gains.
    pub(super) fn have_equal_counts(&self, old: &str, new: &str) -> bool {
        let size = |address, side: usize| self.sizes.get(split_key(address).0).map(|sizes| sizes[side]);
        size(old, 0) == size(new, 1)
    }
}

/// Whether the instance is replaced only because of unknowns. It is not replaced after all if what it
/// reads turns out to be renamed.
pub(super) fn is_replaced_for_unknowns(instance: &Instance<'_>) -> bool {
    instance.action().replaces()
        && instance.forcing().next().is_some()
        && forcing(instance).iter().all(|name| instance.after().get(name).is_some_and(View::holds_unknown))
}

/// The attributes that force a replacement, each once.
pub(super) fn forcing<'i>(instance: &'i Instance<'_>) -> Vec<&'i str> {
    let mut names: Vec<&str> = instance.forcing().collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// Whether a planned value is only left over from the object that had this address before, as the
/// computed values of an update are.
fn is_left_over(instance: &Instance<'_>, name: &str, value: View<'_>) -> bool {
    (value.shape().flags.computed || value.shape().is_schemaless())
        && instance.expression(name).is_none()
        && instance.before().get(name).is_some_and(|old| setwise_zero::identical(old, value))
}
