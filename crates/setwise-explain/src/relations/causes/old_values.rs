//! Finds which changed resources a value was made from, by their old values inside it.
//!
//! If a dashboard's body held `subnet-1`, and the id `subnet-1` becomes unknown, then the dashboard reads that id.
//! A value is scanned once, however many resources it may have been made from.

use setwise_model::{Kind, View};

use super::graph::NodeId;
use crate::relations::changed::Changed;
use crate::relations::mentions::{TextFinder, for_each_scalar};
use crate::relations::references::{Group, Member};
use crate::relations::{Map, Set};

/// The old values of attributes that become unknown, in some groups of instances.
pub(super) struct OldValues {
    finder: TextFinder,
    /// For each text of the finder, the groups in which it identifies an instance, with that instance's node.
    owners: Vec<Map<usize, NodeId>>,
}

impl OldValues {
    /// Each group comes with its number, and with the node of each member that holds an unknown.
    pub(super) fn new<'g>(
        changed: &Changed<'_>,
        groups: impl Iterator<Item = (usize, &'g Group<'g>, &'g [Option<NodeId>])>,
    ) -> Self {
        let mut by_text: Map<&str, Map<usize, NodeId>> = Map::default();
        for (number, group, nodes) in groups {
            for (text, position) in identifying_texts(changed, group) {
                by_text.entry(text).or_default().extend(nodes[position].map(|node| (number, node)));
            }
        }
        let (texts, owners): (Vec<&str>, _) = by_text.into_iter().unzip();
        Self { finder: TextFinder::new(&texts), owners }
    }

    /// The nodes, in the wanted groups, of the old values that `value` holds.
    pub(super) fn within(&self, value: View<'_>, wanted: &Set<usize>) -> Vec<NodeId> {
        let mut texts = self.finder.within(value);
        texts.sort_unstable();
        texts.dedup();
        let mut found = Vec::new();
        for owners in texts.into_iter().map(|text| &self.owners[text]) {
            if owners.len() < wanted.len() {
                found
                    .extend(owners.iter().filter(|(group, _)| wanted.contains(group)).map(|(_, &node)| node));
            } else {
                found.extend(wanted.iter().filter_map(|group| owners.get(group)));
            }
        }
        found.sort_unstable();
        found
    }
}

/// The old texts that only one instance of the group has, each with the position of its member.
fn identifying_texts<'c>(changed: &'c Changed<'_>, group: &Group<'_>) -> Vec<(&'c str, usize)> {
    let mut holders: Map<&str, Option<usize>> = Map::default();
    for &position in &group.with_unknowns {
        let Member { instance: number, attribute, .. } = group.members[position];
        let instance = &changed.instances[number];
        let old = instance.unknown_attributes(attribute).filter_map(|name| instance.before().get(name));
        for value in old.filter(|value| !value.is_null_or_zero() && value.kind() != Kind::Bool) {
            for_each_scalar(value, &mut |text| {
                let holder = holders.entry(text).or_insert(Some(position));
                holder.take_if(|first| group.members[*first].instance != number);
            });
        }
    }
    let sole = holders.into_iter().filter(|(text, _)| TextFinder::may_identify(text));
    sole.filter_map(|(text, holder)| Some((text, holder?))).collect()
}
