//! Reproduces what Terraform itself does to values between two calls to a provider.
//!
//! The next plan depends on Terraform's way of matching set elements, in which an element that differs
//! anywhere loses its computed values. setwise's own `propose` does better, and so would hide the very
//! diffs that are looked for here.

use std::collections::{HashMap, VecDeque};

use setwise_model::{Arena, Builder, Kind, Node, Result, Syntax, View};
use setwise_zero::{Comparer, Lens, mix};

use super::is_equal;

/// The most combinations of unset computed attributes that are indexed in one set.
const MOST_INDEXES: usize = 32;

/// The proposed new state: the configuration, with the prior values of what it leaves to the provider.
pub(super) fn proposed_new_state(prior: View<'_>, config: View<'_>) -> Result<Arena> {
    let mut out = Builder::sized_for(config);
    let root = propose(&mut out, Some(prior), config)?;
    Ok(out.finish(root))
}

/// The value as Terraform stores it, in which a list or set of blocks is never null.
pub(super) fn normalized(value: View<'_>) -> Result<Arena> {
    fn fill(out: &mut Builder, value: View<'_>) -> Result<Node> {
        match value.shape() {
            shape if value.is_null() && shape.is_block_collection() => Ok(Node::empty(shape.zero_kind())),
            _ => out.rebuild(value, |out, _, child| fill(out, child)),
        }
    }
    let mut out = Builder::sized_for(value);
    let root = fill(&mut out, value)?;
    Ok(out.finish(root))
}

fn is_left_to_provider(config: View<'_>) -> bool {
    config.is_null() && config.shape().flags.computed
}

fn propose(out: &mut Builder, prior: Option<View<'_>>, config: View<'_>) -> Result<Node> {
    let Some(prior) = prior.filter(|prior| !prior.is_null()) else { return out.copy(config) };
    if is_left_to_provider(config) {
        let was_configured = |part: View<'_>| {
            let flags = &part.shape().flags;
            flags.syntax == Syntax::Attribute && !flags.computed && !part.is_null()
        };
        return out.copy(if config.shape().flags.optional && prior.any(&was_configured) {
            config
        } else {
            prior
        });
    }
    let has_attributes = |field: &setwise_model::Field| field.shape.flags.syntax != Syntax::Member;
    if !config.shape().innermost().fields().iter().any(has_attributes) {
        return out.copy(config);
    }
    let partners = (config.kind() == Kind::Set).then(|| partners_in_set(prior, config));
    out.rebuild(config, |out, index, child| {
        let partner = match &partners {
            Some(partners) => partners[index].map(|at| prior.child(at)),
            None if config.has_names() => prior.get(config.name(index)),
            None => (index < prior.count()).then(|| prior.child(index)),
        };
        propose(out, partner, child)
    })
}

/// Each configured element takes the first unused prior element that fits it.
fn partners_in_set(prior: View<'_>, config: View<'_>) -> Vec<Option<usize>> {
    // By which scalars are compared, the prior elements that have each fingerprint of those.
    let mut indexes: HashMap<Vec<bool>, HashMap<u64, VecDeque<usize>>> = HashMap::new();
    let mut is_used = vec![false; prior.count()];
    let mut partner = |element: View<'_>| {
        let mut counts: Vec<bool> = element.children().map(|field| !is_left_to_provider(field)).collect();
        if indexes.len() >= MOST_INDEXES && !indexes.contains_key(&counts) {
            counts = element.children().map(|field| !field.shape().flags.computed).collect();
        }
        let wanted = fingerprint(element, &counts);
        let index = indexes.entry(counts).or_insert_with_key(|counts| {
            let mut index: HashMap<u64, VecDeque<usize>> = HashMap::new();
            (0..prior.count())
                .for_each(|at| index.entry(fingerprint(prior.child(at), counts)).or_default().push_back(at));
            index
        });
        let candidates = index.get_mut(&wanted)?;
        let found = candidates.iter().position(|&at| !is_used[at] && fits(prior.child(at), element))?;
        candidates.remove(found).inspect(|&at| is_used[at] = true)
    };
    config.children().map(&mut partner).collect()
}

/// A fingerprint of the fields that `counts` selects, without the computed attributes nested in them.
fn fingerprint(element: View<'_>, counts: &[bool]) -> u64 {
    fn of(value: View<'_>) -> u64 {
        if value.kind() == Kind::Set || value.count() == 0 {
            return Comparer::default().fingerprint(Lens::EXACT, value);
        }
        value.children().filter(|child| !child.shape().flags.computed).map(of).fold(0, mix)
    }
    element.children().zip(counts).filter(|(_, counts)| **counts).map(|(field, _)| of(field)).fold(0, mix)
}

/// Whether they differ only in computed attributes that are not configured. A nested set must be equal.
fn fits(prior: View<'_>, config: View<'_>) -> bool {
    if prior.kind() == Kind::Set || config.kind() == Kind::Set {
        is_equal(prior, config)
    } else if is_left_to_provider(config) {
        true
    } else if prior.count() == 0 || prior.count() != config.count() || prior.kind() != config.kind() {
        is_equal(prior, config)
    } else {
        let has_same_name = |index: usize| !prior.has_names() || prior.name(index) == config.name(index);
        (0..prior.count()).all(|index| has_same_name(index) && fits(prior.child(index), config.child(index)))
    }
}
