//! The resource instances that one plan changes, with their values read on demand.

use std::cell::OnceCell;

use setwise_model::{Kind, Shape, View};
use setwise_wire::Mode;
use setwise_wire::plan::{self, Section};

use super::Set;
use crate::address::top_level;
use crate::inputs::{Entry, Inputs, ResourceValues, ScannedPlan};
use crate::{Action, Resource};

pub(super) struct Changed<'c> {
    pub(super) inputs: &'c Inputs<'c>,
    pub(super) plan: usize,
    pub(super) instances: Vec<Instance<'c>>,
    unchanged: OnceCell<Vec<(&'c plan::Resource<'c>, ResourceValues<'c>)>>,
}

pub(super) struct Instance<'c> {
    /// As the plan has it, so it may hold a secret.
    pub(super) address: &'c str,
    pub(super) entry: Entry<'c>,
    pub(super) findings: &'c Resource,
    /// Its position in the review, if it was selected.
    pub(super) position: Option<usize>,
    scanned: &'c ScannedPlan<'c>,
    values: OnceCell<Option<Box<ResourceValues<'c>>>>,
}

impl<'c> Changed<'c> {
    /// A deposed object has no address of its own, and nothing refers to it.
    pub(super) fn new(
        inputs: &'c Inputs<'c>,
        plan: usize,
        examined: &[(Entry<'c>, &'c Resource, Option<usize>)],
    ) -> Self {
        let scanned = &inputs.plans[plan];
        let current = examined
            .iter()
            .copied()
            .filter(|(_, findings, _)| findings.deposed.is_none() && findings.action != Action::Nothing);
        let instance = |(entry, findings, position): (Entry<'c>, &'c Resource, Option<usize>)| Instance {
            address: &entry.resource.address,
            entry,
            findings,
            position,
            scanned,
            values: OnceCell::new(),
        };
        Self { inputs, plan, instances: current.map(instance).collect(), unchanged: OnceCell::new() }
    }

    pub(super) fn scanned(&self) -> &'c ScannedPlan<'c> {
        &self.inputs.plans[self.plan]
    }

    /// The managed instances that the plan lists, changed or not.
    pub(super) fn listed(&self) -> impl Iterator<Item = &'c plan::Resource<'c>> + Clone + use<'c> {
        let resources = self.scanned().plan.resources.iter();
        resources
            .filter(|(section, resource)| *section == Section::Changes && resource.mode == Mode::Managed)
            .map(|(_, resource)| resource)
    }

    /// The wanted objects of the state that the plan leaves alone, with their values. They are read
    /// once, so only the first call's choice counts.
    pub(super) fn unchanged(
        &self,
        is_wanted: impl Fn(&plan::Resource<'_>) -> bool,
    ) -> impl Iterator<Item = (&'c plan::Resource<'c>, View<'_>)> {
        let read = || {
            let scanned = self.scanned();
            let listed = self.listed().filter(|resource| is_wanted(resource));
            let addresses: Set<&str> = listed.clone().map(|resource| &*resource.address).collect();
            // A plan with `-target` lists only some.
            let unlisted = scanned.plan.prior.iter().filter(|resource| {
                resource.mode == Mode::Managed
                    && is_wanted(resource)
                    && !addresses.contains(&*resource.address)
            });
            let all = listed.filter(|resource| resource.change.is(&["no-op"])).chain(unlisted);
            all.filter_map(|resource| Some((resource, scanned.read_to_keep(resource).ok()?))).collect()
        };
        self.unchanged.get_or_init(read).iter().map(|(resource, read)| (*resource, read.sides()[0]))
    }
}

impl Instance<'_> {
    pub(super) fn action(&self) -> Action {
        self.findings.action
    }

    /// The copies of secrets in it are not marked: it is for comparing, never for showing.
    pub(super) fn before(&self) -> View<'_> {
        self.side(0)
    }

    pub(super) fn after(&self) -> View<'_> {
        self.side(1)
    }

    fn side(&self, side: usize) -> View<'_> {
        let values =
            self.values.get_or_init(|| self.scanned.read_to_keep(self.entry.resource).ok().map(Box::new));
        values.as_ref().map_or(View::empty(Shape::dynamic(), Kind::Null), |values| values.sides()[side])
    }

    /// The expression of an attribute, or the bodies of a block.
    pub(super) fn expression(&self, name: &str) -> Option<View<'_>> {
        self.expressions()?.get(name)
    }

    pub(super) fn expressions(&self) -> Option<View<'_>> {
        let written = self.scanned.plan.configuration.expressions(self.address).ok()??;
        Some(View::root(written, Shape::dynamic()))
    }

    /// Whether that expression may refer to anything. This is cheaper than reading it.
    pub(super) fn has_references(&self, name: &str) -> bool {
        self.scanned.plan.configuration.has_references(self.address, name)
    }

    /// The attributes whose planned value holds an unknown. With `named`, only that one is looked at.
    pub(super) fn unknown_attributes<'s>(&'s self, named: Option<&'s str>) -> impl Iterator<Item = &'s str> {
        let wanted = self.after().named().filter(move |(name, _)| named.is_none_or(|named| named == *name));
        wanted.filter(|(_, value)| value.holds_unknown()).map(|(name, _)| name)
    }

    /// The attributes that force its replacement.
    pub(super) fn forcing(&self) -> impl Iterator<Item = &str> {
        self.entry.resource.change.replace_paths.iter().filter_map(|path| top_level(path))
    }
}
