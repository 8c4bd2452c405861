//! Finds the sources of one changed attribute among what its expression reads.

use std::cell::OnceCell;

use setwise_model::View;
use setwise_report::json::without_nulls;
use setwise_report::{Change, Value};

use super::Search;
use super::graph::NodeId;
use super::old_values::OldValues;
use crate::Action;
use crate::relations::Set;
use crate::relations::mentions::mentions;
use crate::relations::references::{Member, Targets};

/// The most edits, among those of the resources that an attribute reads, that are compared with its own.
const MOST_EDITS: usize = 64;

/// The graph's nodes for the unknown attributes of a group of instances.
pub(super) struct Sources {
    /// By the position of a member.
    nodes: Vec<Option<NodeId>>,
    all: NodeId,
    /// Those of new resources, which have no old value to be known by.
    new: NodeId,
    old_values: OnceCell<OldValues>,
}

impl<'c> Search<'_, 'c> {
    pub(super) fn sources_of(&mut self, number: usize, name: &'c str, changes: &[&Change]) -> Vec<NodeId> {
        let instance = &self.changed.instances[number];
        let has_unknown =
            changes.iter().any(|change| change.after.any(&|part| matches!(part, Value::Unknown)))
                || (changes.iter().any(|change| change.sensitive)
                    && instance.unknown_attributes(Some(name)).next().is_some());
        if !has_unknown && !instance.has_references(name) {
            return Vec::new();
        }
        let targets = self.references.of_attribute(number, name);
        let mut found = self.repeated_edits(&targets, changes);
        if has_unknown {
            let old = instance.before().get(name);
            let mut unknowns = self.unknowns(&targets, old);
            if targets.may_read_more {
                unknowns.extend(self.hidden_unknowns(number, old, unknowns.is_empty()));
            }
            found.extend(unknowns);
        }
        found
    }

    /// The nodes of the unknowns that an attribute reads. Of several instances, it reads those whose
    /// old values it held, or else the one with its own key, or else all.
    pub(super) fn unknowns(&mut self, targets: &Targets, old: Option<View<'_>>) -> Vec<NodeId> {
        let groups: Vec<usize> = targets
            .groups
            .iter()
            .copied()
            .filter(|&group| !self.references.group(group).with_unknowns.is_empty())
            .collect();
        let mut held: Vec<Vec<NodeId>> = Vec::new();
        for &group in &groups {
            let has_choice = self.references.group(group).with_unknowns.len() > 1
                || (targets.may_read_less && groups.len() > 1);
            held.push(self.held(group, old.filter(|_| has_choice)));
        }
        let holds_any = held.iter().any(|nodes| !nodes.is_empty());
        let mut found = Vec::new();
        for (number, held) in groups.into_iter().zip(held) {
            let (group, sources) = (self.references.group(number), &self.sources[&number]);
            match group.keyed(targets) {
                _ if held.is_empty() && holds_any && targets.may_read_less => {}
                _ if !held.is_empty() => {
                    found.extend(held.into_iter().chain(targets.key.is_none().then_some(sources.new)))
                }
                Some(keyed) => {
                    found.extend(keyed.iter().take(MOST_EDITS).filter_map(|&at| sources.nodes[at]))
                }
                None if targets.key.is_some() => found.push(self.graph.guess([sources.all])),
                None => found.push(sources.all),
            }
        }
        found
    }

    /// The node that stands for every unknown of a group.
    pub(super) fn all_unknowns(&mut self, group: usize) -> NodeId {
        self.sources(group).all
    }

    /// The unknowns of a group whose old value is in `old`, and is no other member's.
    fn held(&mut self, number: usize, old: Option<View<'_>>) -> Vec<NodeId> {
        self.sources(number);
        let Some(old) = old else { return Vec::new() };
        let old_values = self.sources[&number].old_values.get_or_init(|| self.old_values_of(&[number]));
        old_values.within(old, &Set::from_iter([number]))
    }

    /// The groups must have had their sources made, as [`Self::all_unknowns`] does.
    pub(super) fn old_values_of(&self, numbers: &[usize]) -> OldValues {
        let groups: Vec<_> = numbers.iter().map(|&number| (number, self.references.group(number))).collect();
        let with_nodes =
            groups.iter().map(|(number, group)| (*number, &**group, &*self.sources[number].nodes));
        OldValues::new(self.changed, with_nodes)
    }

    fn sources(&mut self, number: usize) -> &Sources {
        self.sources.entry(number).or_insert_with(|| {
            let group = self.references.group(number);
            let (mut nodes, mut new) = (vec![None; group.members.len()], Vec::new());
            for &at in &group.with_unknowns {
                let Member { instance, attribute, .. } = group.members[at];
                let own = &self.nodes[instance];
                nodes[at] = Some(attribute.map_or(own.computed, |name| own.of(name)));
                new.extend(nodes[at].filter(|_| self.changed.instances[instance].action() == Action::Create));
            }
            let all = self.graph.join(nodes.iter().flatten().copied());
            Sources { nodes, all, new: self.graph.join(new), old_values: OnceCell::new() }
        })
    }

    /// The edits of known values that show again in these changes.
    fn repeated_edits(&self, targets: &Targets, changes: &[&Change]) -> Vec<NodeId> {
        let texts = OnceCell::new();
        let text_of = |side: fn(&Change) -> &Value| {
            let own = changes.iter().map(|change| side(change));
            own.map(|value| value.as_str().map_or_else(|| without_nulls(value), str::to_owned) + " ")
                .collect::<String>()
        };
        let repeats = |edit: &Change| {
            let [before, after] =
                texts.get_or_init(|| [text_of(|change| &change.before), text_of(|change| &change.after)]);
            scalar(&edit.before).zip(scalar(&edit.after)).is_some_and(|(old, new)| {
                mentions(before, old)
                    && mentions(after, new)
                    && !(mentions(before, new) && mentions(after, old))
            })
        };
        let mut found = Vec::new();
        for group in targets.groups.iter().map(|&group| self.references.group(group)) {
            let candidates: Vec<usize> = match group.keyed(targets) {
                Some(keyed) => keyed.iter().copied().take(MOST_EDITS).collect(),
                None => (0..group.members.len().min(MOST_EDITS)).collect(),
            };
            let edits = candidates.into_iter().flat_map(|at| {
                let Member { instance, attribute, .. } = group.members[at];
                let read = self.nodes[instance].attributes.iter();
                let read = read.filter(move |own| attribute.is_none_or(|wanted| wanted == own.name));
                read.flat_map(|own| own.changes.iter().map(|edit| (own.node, *edit)))
            });
            found.extend(edits.take(MOST_EDITS).filter(|(_, edit)| repeats(edit)).map(|(node, _)| node));
        }
        found
    }
}

fn scalar(value: &Value) -> Option<&str> {
    match value {
        Value::Number(digits) => Some(digits),
        Value::Bool(flag) => Some(if *flag { "true" } else { "false" }),
        _ => value.as_str(),
    }
}
