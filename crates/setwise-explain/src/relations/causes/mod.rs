//! Finds the *roots* of each change: the resources whose own change brings it about.
//!
//! If a topic is replaced, a subscription that reads its ARN is replaced too, and so is whatever reads
//! that. The topic is the root of them all.
//!
//! A changed attribute has a *source* if it reads a value that another change makes unknown, or repeats
//! an edit of a value that it reads. An attribute without a source was edited by the user, which makes
//! its resource a root. What a provider computes anew has as sources the attributes that force the
//! replacement, or all that an update changes. The sources form a [`graph`], which gives the roots.
//!
//! Where the plan leaves a choice between roots, none is named. Time is near linear in the plan.

mod dependencies;
mod graph;
mod old_values;
mod sources;

use std::sync::Arc;

use setwise_report::{Change, Folded};

use super::changed::{Changed, Instance};
use super::references::References;
use super::{Map, Set};
use crate::address::top_level;
use crate::{Action, Item, Review};
use dependencies::Dependencies;
use graph::{Graph, NodeId};
use sources::Sources;

/// The roots behind the selected resources of one plan.
#[derive(Default)]
pub(super) struct Causes {
    /// The position of each selected resource that others make change, its instance's number, and its roots' numbers.
    effects: Vec<(usize, usize, Arc<[usize]>)>,
    /// By number, each root's address, and its position if it is selected.
    roots: Map<usize, (String, Option<usize>)>,
}

impl Causes {
    /// What recording them adds to a review. Each effect names all of its roots, so it can be far more than the plan.
    pub(super) fn bytes(&self) -> usize {
        let named = self.effects.iter().flat_map(|(_, _, roots)| roots.iter());
        named.map(|root| self.roots[root].0.len() + size_of::<(String, usize)>()).sum()
    }

    pub(super) fn record(self, review: &mut Review) {
        for (position, number, roots) in self.effects {
            for (address, root) in roots.iter().filter(|&&root| root != number).map(|root| &self.roots[root])
            {
                review.resources[position].caused_by.push(address.clone());
                root.iter().for_each(|&root| review.resources[root].effects.push(position));
            }
            review.resources[position].caused_by.sort_unstable();
        }
    }
}

/// The nodes of one instance.
struct Nodes<'c> {
    /// Stands for the attributes that its provider computes anew.
    computed: NodeId,
    /// Stands for any change of the instance.
    whole: NodeId,
    /// The attributes that change, in the order of their names.
    attributes: Vec<Attribute<'c>>,
}

struct Attribute<'c> {
    name: &'c str,
    node: NodeId,
    changes: Vec<&'c Change>,
}

struct Search<'s, 'c> {
    changed: &'c Changed<'c>,
    references: &'s mut References<'c>,
    graph: Graph,
    nodes: Vec<Nodes<'c>>,
    /// By the number of a group.
    sources: Map<usize, Sources>,
    dependencies: Option<Dependencies<'c>>,
}

pub(super) fn find<'c>(changed: &'c Changed<'c>, references: &mut References<'c>) -> Causes {
    let instances = &changed.instances;
    let may_be_caused = |instance: &Instance<'_>| {
        matches!(instance.action(), Action::Update | Action::Read) || instance.action().replaces()
    };
    if instances.len() < 2 || !instances.iter().any(may_be_caused) {
        return Causes::default();
    }
    let mut graph = Graph::default();
    let nodes =
        instances.iter().enumerate().map(|(number, own)| Nodes::new(number, own, &mut graph)).collect();
    let mut search =
        Search { changed, references, graph, nodes, sources: Map::default(), dependencies: None };
    (0..instances.len())
        .filter(|&number| may_be_caused(&instances[number]))
        .for_each(|number| search.link(number));

    let roots = search.graph.roots();
    let mut causes = Causes::default();
    for (number, instance) in instances.iter().enumerate() {
        let own = &roots[search.nodes[number].whole];
        let Some(position) = instance.position.filter(|_| **own != [number]) else { continue };
        for &root in own.iter() {
            let named = || (instances[root].findings.address.clone(), instances[root].position);
            causes.roots.entry(root).or_insert_with(named);
        }
        causes.effects.push((position, number, Arc::clone(own)));
    }
    causes
}

impl<'c> Nodes<'c> {
    fn new(number: usize, instance: &'c Instance<'c>, graph: &mut Graph) -> Self {
        let changes = instance.findings.differences.changes();
        let mut named: Vec<(&str, &Change)> = changes
            .filter(|change| change.folded != Some(Folded::RepeatsTags))
            .filter_map(|change| Some((top_level(&change.path)?, change)))
            .collect();
        named.sort_by_key(|(name, _)| *name);
        let attribute = |own: &[(&'c str, &'c Change)]| Attribute {
            name: own[0].0,
            node: graph.add(Some(number)),
            changes: own.iter().map(|(_, change)| *change).collect(),
        };
        let attributes = named.chunk_by(|a, b| a.0 == b.0).map(attribute).collect();
        Self { computed: graph.add(Some(number)), whole: graph.add(Some(number)), attributes }
    }

    /// The node for the value of an attribute.
    fn of(&self, name: &str) -> NodeId {
        let position = self.attributes.binary_search_by_key(&name, |attribute| attribute.name);
        position.map_or(self.computed, |position| self.attributes[position].node)
    }
}

impl<'c> Search<'_, 'c> {
    fn link(&mut self, number: usize) {
        let instance = &self.changed.instances[number];
        let Nodes { computed, whole, ref attributes } = self.nodes[number];
        let count = attributes.len();
        self.graph.link(whole, [computed]);
        if instance.action() == Action::Read {
            return self.link_read(number);
        }
        let forcing: Set<&str> = instance.forcing().collect();
        let is_triggered = instance.findings.reason.as_deref() == Some("replace_by_triggers");
        if is_triggered {
            self.link_to_any_dependency(number);
        }
        for position in 0..count {
            let Attribute { name, node, ref changes } = self.nodes[number].attributes[position];
            let sources = self.sources_of(number, name, &changes.clone());
            self.graph.link(node, sources);
            self.graph.link(whole, [node]);
            if instance.action() == Action::Update || (forcing.contains(name) && !is_triggered) {
                self.graph.link(computed, [node]);
            }
        }
    }
}

/// Moves each root ahead of the first item that it causes.
pub(super) fn put_roots_first(review: &mut Review) {
    let mut places = vec![0; review.resources.len()];
    for (place, item) in review.items.iter().enumerate() {
        item.members.iter().for_each(|&member| places[member] = place);
    }
    review.items.sort_by_cached_key(|Item { members, .. }| {
        let own = places[members[0]];
        let effects = members.iter().flat_map(|&member| &review.resources[member].effects);
        let first = effects.map(|&effect| places[effect]).fold(own, usize::min);
        (first, first == own)
    });
}
