//! A graph in which each change points to its sources, and which gives the roots that each leads back to.
//!
//! Time is linear in the number of edges, since a node keeps at most [`MOST_ROOTS`] roots.

use std::sync::Arc;

/// The most roots that are kept for one change. Without a bound, a chain of changes would take quadratic
/// memory.
const MOST_ROOTS: usize = 100;

pub(super) type NodeId = usize;

#[derive(Default)]
pub(super) struct Graph {
    nodes: Vec<Node>,
}

struct Node {
    /// The instance that is the root if no source gives one.
    owner: Option<usize>,
    sources: Vec<NodeId>,
    /// Only one of the sources need be real, so they count only if they have one root between them.
    is_guess: bool,
}

impl Graph {
    pub(super) fn add(&mut self, owner: Option<usize>) -> NodeId {
        self.nodes.push(Node { owner, sources: Vec::new(), is_guess: false });
        self.nodes.len() - 1
    }

    /// Adds a node that is caused by all of `sources`.
    pub(super) fn join(&mut self, sources: impl IntoIterator<Item = NodeId>) -> NodeId {
        let node = self.add(None);
        self.link(node, sources);
        node
    }

    /// Adds a node that is caused by one of `sources`, though it is not known which.
    pub(super) fn guess(&mut self, sources: impl IntoIterator<Item = NodeId>) -> NodeId {
        let node = self.join(sources);
        self.nodes[node].is_guess = true;
        node
    }

    pub(super) fn link(&mut self, node: NodeId, sources: impl IntoIterator<Item = NodeId>) {
        self.nodes[node].sources.extend(sources);
    }

    /// For each node, its roots, ascending. A source that closes a cycle gives none.
    pub(super) fn roots(&self) -> Vec<Arc<[usize]>> {
        let mut roots: Vec<Arc<[usize]>> = vec![Arc::default(); self.nodes.len()];
        let mut is_entered = vec![false; self.nodes.len()];
        // A chain may be far longer than the call stack is deep.
        let mut stack: Vec<(NodeId, bool)> = (0..self.nodes.len()).rev().map(|node| (node, false)).collect();
        while let Some((node, has_sources)) = stack.pop() {
            if has_sources {
                roots[node] = self.nodes[node].roots(&roots);
            } else if !std::mem::replace(&mut is_entered[node], true) {
                stack.push((node, true));
                stack.extend(self.nodes[node].sources.iter().map(|&source| (source, false)));
            }
        }
        roots
    }
}

impl Node {
    fn roots(&self, known: &[Arc<[usize]>]) -> Arc<[usize]> {
        // Most nodes only pass on the roots of one source. Sharing that list saves a copy for each.
        let mut lists = self.sources.iter().map(|&source| &known[source]).filter(|list| !list.is_empty());
        if let Some(first) = lists.next().filter(|_| !self.is_guess)
            && lists.all(|list| Arc::ptr_eq(list, first))
        {
            return Arc::clone(first);
        }
        let mut roots: Vec<usize> =
            self.sources.iter().flat_map(|&source| &*known[source]).copied().collect();
        roots.sort_unstable();
        roots.dedup();
        roots.truncate(if self.is_guess && roots.len() > 1 { 0 } else { MOST_ROOTS });
        if roots.is_empty() { self.owner.as_slice().into() } else { roots.into() }
    }
}
