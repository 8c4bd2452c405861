//! Finds the changes that a resource depends on where no expression shows them. It uses `depends_on`, and
//! the dependencies in the prior state, which also cover locals, `dynamic` blocks and
//! `replace_triggered_by`.

use std::borrow::Cow;
use std::rc::Rc;

use setwise_model::View;
use setwise_wire::Mode;
use setwise_wire::plan::{ConfigPart, Resource, without_keys};

use super::Search;
use super::graph::NodeId;
use super::old_values::OldValues;
use crate::Action;
use crate::address::{modules, scope, top_level};
use crate::relations::changed::Changed;
use crate::relations::references::listed;
use crate::relations::{Map, Set};

/// All addresses but those of `prior` are without keys, as dependencies are.
pub(super) struct Dependencies<'c> {
    prior: Map<&'c str, &'c Resource<'c>>,
    /// The changed instances of each resource.
    instances: Map<Cow<'c, str>, Vec<usize>>,
    /// The changed instances in each module call.
    in_module: Map<Cow<'c, str>, Vec<usize>>,
    /// The attributes of each resource that some change reads; `None` for any.
    relevant: Map<Cow<'c, str>, Vec<Option<&'c str>>>,
    groups: Map<String, usize>,
    changes: Map<String, NodeId>,
    /// For each resource or module call, the node for any change of what its `depends_on` names.
    awaited: Map<String, NodeId>,
    /// A cache of what the last instance may read, since each of its changed attributes asks in turn.
    latest: Option<Rc<Readable>>,
    old_values: Option<OldValues>,
    any_read_unknown: Option<NodeId>,
}

/// The changed resources that one instance depends on.
struct Readable {
    instance: usize,
    groups: Set<usize>,
    /// The one root of their unknowns, if there is only one.
    only_root: NodeId,
}

/// If more attributes of a resource than this are read, all of them count as read.
const MOST_RELEVANT: usize = 8;

impl<'c> Dependencies<'c> {
    fn new(changed: &'c Changed<'c>) -> Self {
        let plan = &changed.scanned().plan;
        let mut this = Self {
            prior: plan.prior.iter().map(|resource| (&*resource.address, resource)).collect(),
            instances: Map::default(),
            in_module: Map::default(),
            relevant: Map::default(),
            groups: Map::default(),
            changes: Map::default(),
            awaited: Map::default(),
            latest: None,
            old_values: None,
            any_read_unknown: None,
        };
        for (number, instance) in changed.instances.iter().enumerate() {
            this.instances.entry(without_keys(instance.address)).or_default().push(number);
            for module in modules(instance.address) {
                this.in_module.entry(without_keys(module)).or_default().push(number);
            }
        }
        for (address, path) in &plan.relevant {
            let names = this.relevant.entry(without_keys(address)).or_default();
            if names.len() == MOST_RELEVANT {
                *names = vec![None];
            } else if !names.contains(&None) && !names.contains(&top_level(path)) {
                names.push(top_level(path));
            }
        }
        this
    }
}

impl<'c> Search<'_, 'c> {
    fn dependencies(&mut self) -> &mut Dependencies<'c> {
        self.dependencies.get_or_insert_with(|| Dependencies::new(self.changed))
    }

    /// The changed resources that the prior state says an instance depends on, however indirectly.
    fn depended_on(&mut self, number: usize) -> Vec<Cow<'c, str>> {
        let address = self.changed.instances[number].address;
        let known = self.dependencies();
        let mut listed = known.prior.get(address).map(|prior| prior.depends_on()).unwrap_or_default();
        listed.retain(|resource| known.instances.contains_key(resource));
        listed
    }

    /// The nodes of the unknowns that an instance reads through a local: those of its dependencies whose
    /// old value is in `old`. If there is none and `may_guess`, the root that they all share, if any.
    pub(super) fn hidden_unknowns(
        &mut self,
        number: usize,
        old: Option<View<'_>>,
        may_guess: bool,
    ) -> Vec<NodeId> {
        let readable = self.readable(number);
        let mut found = match old {
            Some(old) if !readable.groups.is_empty() => self.all_old_values().within(old, &readable.groups),
            _ => Vec::new(),
        };
        if found.is_empty() && may_guess {
            found.push(readable.only_root);
        }
        found
    }

    fn readable(&mut self, instance: usize) -> Rc<Readable> {
        if let Some(latest) = self.dependencies().latest.clone().filter(|latest| latest.instance == instance)
        {
            return latest;
        }
        let resources = self.depended_on(instance);
        let groups: Vec<usize> = resources.iter().map(|resource| self.read_of(resource)).collect();
        let only_root = self.only_root_of(&groups);
        let readable = Rc::new(Readable { instance, groups: groups.into_iter().collect(), only_root });
        Rc::clone(self.dependencies().latest.insert(readable))
    }

    fn only_root_of(&mut self, groups: &[usize]) -> NodeId {
        let all: Vec<NodeId> = groups.iter().map(|&group| self.all_unknowns(group)).collect();
        self.graph.guess(all)
    }

    /// One index for all changed resources, so that a value is not scanned again for each dependency.
    fn all_old_values(&mut self) -> &OldValues {
        let old_values = self.dependencies().old_values.take().unwrap_or_else(|| {
            let groups = self.groups_of_resources(|_| true);
            groups.iter().for_each(|&group| _ = self.all_unknowns(group));
            self.old_values_of(&groups)
        });
        self.dependencies().old_values.insert(old_values)
    }

    /// The group of each changed resource that is read and whose action is wanted, in the order of their
    /// addresses.
    fn groups_of_resources(&mut self, is_wanted: fn(Action) -> bool) -> Vec<usize> {
        let changed = self.changed;
        let Dependencies { instances, relevant, .. } = self.dependencies();
        let wanted = instances.iter().filter(|(resource, all)| {
            (relevant.is_empty() || relevant.contains_key(*resource))
                && is_wanted(changed.instances[all[0]].action())
        });
        let mut resources: Vec<Cow<'c, str>> = wanted.map(|(resource, _)| resource.clone()).collect();
        resources.sort_unstable();
        resources.iter().map(|resource| self.read_of(resource)).collect()
    }

    /// The group of a resource's instances, with the attributes that anything reads.
    fn read_of(&mut self, resource: &str) -> usize {
        let known = self.dependencies.get_or_insert_with(|| Dependencies::new(self.changed));
        if let Some(&group) = known.groups.get(resource) {
            return group;
        }
        // Before 1.2, Terraform does not say what is read.
        let unsaid: &[Option<&str>] = if known.relevant.is_empty() { &[None] } else { &[] };
        let names = known.relevant.get(resource).map_or(unsaid, Vec::as_slice);
        let members = known.instances[resource]
            .iter()
            .flat_map(|&number| names.iter().map(move |&name| (number, name)));
        let group = self.references.group_of(members);
        known.groups.insert(resource.into(), group);
        group
    }

    /// The node for any change of a managed resource, or of one in a module.
    fn any_change_of(&mut self, address: &str) -> NodeId {
        let known = self.dependencies.get_or_insert_with(|| Dependencies::new(self.changed));
        *known.changes.entry(address.into()).or_insert_with(|| {
            let inside = known.instances.get(address).or(known.in_module.get(address)).into_iter().flatten();
            let managed =
                inside.filter(|&&number| self.changed.instances[number].entry.resource.mode == Mode::Managed);
            self.graph.join(managed.map(|&number| self.nodes[number].whole))
        })
    }

    /// Guesses that a change of one of the instance's dependencies triggered its replacement, since a
    /// plan does not show `replace_triggered_by`.
    pub(super) fn link_to_any_dependency(&mut self, number: usize) {
        let changes: Vec<NodeId> =
            self.depended_on(number).iter().map(|resource| self.any_change_of(resource)).collect();
        let trigger = self.graph.guess(changes);
        self.graph.link(self.nodes[number].computed, [trigger]);
    }

    /// Links a deferred data source read to its causes: the unknowns in its arguments or, without any,
    /// each change of what it refers to and of what it or a module around it `depends_on`.
    pub(super) fn link_read(&mut self, number: usize) {
        let instance = &self.changed.instances[number];
        let waits_for_changes =
            instance.findings.reason.as_deref() == Some("read_because_dependency_pending");
        let mut found = Vec::new();
        for (name, _) in instance.expressions().into_iter().flat_map(View::named) {
            if waits_for_changes {
                let named = instance.expression(name).into_iter().flat_map(listed);
                let resources: Vec<String> =
                    named.filter_map(|reference| resource_of(instance.address, reference)).collect();
                found.extend(resources.iter().map(|resource| self.any_change_of(resource)));
            } else if instance.unknown_attributes(Some(name)).next().is_some() {
                let targets = self.references.of_attribute(number, name);
                found.extend(self.unknowns(&targets, None));
            }
        }
        if waits_for_changes {
            let holders = modules(instance.address).chain([instance.address]);
            found.extend(holders.map(|holder| self.awaited_by(&without_keys(holder))));
        }
        if found.is_empty() && !waits_for_changes {
            found.push(self.any_read_unknown());
        }
        self.graph.link(self.nodes[number].computed, found);
    }

    /// The node for any change of what a resource or module call `depends_on`. Its instances share it.
    fn awaited_by(&mut self, holder: &str) -> NodeId {
        if let Some(&node) = self.dependencies().awaited.get(holder) {
            return node;
        }
        let named = self.changed.scanned().plan.configuration.part(holder, ConfigPart::DependsOn);
        let changes: Vec<NodeId> = named
            .into_iter()
            .flat_map(View::children)
            .map(|named| self.any_change_of(&without_keys(&[scope(holder), named.text()].concat())))
            .collect();
        let node = self.graph.join(changes);
        self.dependencies().awaited.insert(holder.into(), node);
        node
    }

    /// The one root, if there is only one, of all the unknowns that anything in the plan reads. The
    /// prior state lacks a deferred read, and so its dependencies.
    fn any_read_unknown(&mut self) -> NodeId {
        if let Some(node) = self.dependencies().any_read_unknown {
            return node;
        }
        let groups = self.groups_of_resources(|action| action != Action::Read);
        let node = self.only_root_of(&groups);
        *self.dependencies().any_read_unknown.insert(node)
    }
}

/// The resource that a reference begins with, if it has two names.
fn resource_of(holder: &str, reference: &str) -> Option<String> {
    let reference = without_keys(reference);
    let mut names = reference.split('.');
    let (kind, name) = (names.next().filter(|&kind| kind != "module")?, names.next()?);
    Some(format!("{}{kind}.{name}", without_keys(scope(holder))))
}
