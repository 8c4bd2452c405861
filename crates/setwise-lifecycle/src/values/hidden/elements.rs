//! The hidden elements of a list or set, and what is hidden inside its other elements.

use std::collections::HashSet;

use setwise_match::{Pairing, Purpose, pair};
use setwise_model::{Builder, Kind, Node, Result, View};
use setwise_reconcile::walk::{matches_ignore, pair_returned};
use setwise_zero::identical;

use super::returned::{Returned, Trust, is_sure};
use super::{Doubt, Sides, Walk};
use crate::values::typed_like;

/// Where one remote element is in the other two values.
#[derive(Clone, Copy, Default)]
struct Found {
    prior: Option<usize>,
    planned: Option<usize>,
    /// Its pairs with the prior element and with the planned one are both reliable.
    is_sure: bool,
    is_hidden: bool,
}

impl<'a> Walk<'a> {
    pub(super) fn elements(&mut self, out: &mut Builder, sides: Sides<'a>) -> Result<Node> {
        let (own, remote, before) = (self.own(sides), sides.remote, self.notes.restored);
        let found = self.find(sides)?;
        let is_for_prior = self.is_for_prior();
        let position = |found: &Found| if is_for_prior { found.prior } else { found.planned };
        // A set inside a document is text to Terraform, which shows an edit of it in place.
        let is_set = remote.kind() == Kind::Set && !remote.shape().is_schemaless();
        let doubt = sides.doubt.max(if is_set { Doubt::InSet } else { Doubt::InList });

        let mut kept = vec![None; own.count()];
        for (found, element) in found.iter().zip(remote.children()) {
            if let (Some(prior), Some(planned), Some(position)) =
                (found.prior, found.planned, position(found))
            {
                let (prior, planned) = (sides.prior.child(prior), sides.planned.child(planned));
                let doubt = if found.is_sure { sides.doubt } else { doubt };
                kept[position] = Some(self.value(out, Sides { prior, planned, remote: element, doubt })?);
            }
        }
        if doubt == Doubt::InList && remote.shape().rules().key.is_empty() {
            for (prior, remote) in maybe_edited(sides, &found) {
                // Only to learn whether it holds anything hidden.
                self.value(out, Sides { prior, planned: prior, remote, doubt })?;
            }
        }
        // The elements of the result, each with its position in the target, or the position that it is
        // inserted before.
        let mut placed = Vec::new();
        let mut room = room_in(own);
        let positions =
            insertion_points(&found.iter().map(position).collect::<Vec<_>>(), own.count(), remote);
        for (index, found) in found.iter().enumerate().filter(|(_, found)| found.is_hidden) {
            if self.takes(found.planned.is_some(), sides.doubt) && room > 0 {
                let element = self.hidden(out, remote.child(index))?;
                placed.extend((element.kind() != Kind::Absent).then_some((positions[index], element)));
                room -= 1;
            }
        }
        if self.notes.restored == before {
            return out.copy(own);
        }
        for (index, node) in kept.into_iter().enumerate() {
            placed.push((index, node.map_or_else(|| out.copy(own.child(index)), Ok)?));
        }
        placed.sort_by_key(|&(position, _)| position);
        let nodes: Vec<Node> = placed.into_iter().map(|(_, node)| node).collect();
        let collection = out.container(remote.kind(), &nodes)?;
        typed_like(out, collection, own)
    }

    /// One entry for each remote element.
    fn find(&mut self, Sides { prior, planned, remote, doubt }: Sides<'a>) -> Result<Vec<Found>> {
        let comparer = &mut self.comparer;
        let [prior, planned] = [prior, planned].map(|side| side.with_shape(remote.shape()));
        let Returned { pairing: read, is_hidden, trust } = Returned::new(prior, remote)?;
        if trust == Trust::None && doubt != Doubt::InSet {
            self.notes.at_risk = Some(self.notes.path.join("."));
        }
        // For each prior element, its position in the plan and whether that is sure.
        let mut edits: Vec<Option<(usize, bool)>> =
            (0..prior.count()).map(|index| Some((index, true))).collect();
        if !identical(prior, planned) {
            edits.fill(None);
            let pairing = pair(comparer, Purpose::Propose, prior, planned);
            pairing.pairs().for_each(|pair| edits[pair.before] = Some((pair.after, is_sure(pair))));
        }
        let mut found: Vec<Found> =
            is_hidden.iter().map(|&is_hidden| Found { is_hidden, ..Found::default() }).collect();
        for pair in read.pairs().filter(|pair| !is_hidden[pair.after]) {
            let edit = edits[pair.before];
            found[pair.after] = Found {
                prior: Some(pair.before),
                planned: edit.map(|(after, _)| after),
                is_sure: (trust == Trust::All || is_sure(pair)) && edit.is_some_and(|(_, is_sure)| is_sure),
                is_hidden: false,
            };
        }
        if is_hidden.contains(&true) && !identical(prior, planned) {
            let mut is_new = vec![true; planned.count()];
            edits.iter().flatten().filter(|edit| edit.1).for_each(|edit| is_new[edit.0] = false);
            let written: Pairing = pair_returned(comparer, planned, remote, |index| !is_hidden[index])?;
            for pair in written.pairs().filter(|&pair| is_sure(pair) && is_new[pair.before]) {
                if matches_ignore(comparer, remote.shape(), planned.child(pair.before), false) {
                    found[pair.after].planned = Some(pair.before);
                }
            }
        }
        Ok(found)
    }
}

/// The prior and remote versions of each element that pairing takes for removed, though it shares a
/// string with a planned element that has no sure partner. That may be the same element, much edited.
fn maybe_edited<'a>(sides: Sides<'a>, found: &[Found]) -> Vec<(View<'a>, View<'a>)> {
    let strings = |element: View<'a>| {
        let strings =
            element.named().filter(|(_, value)| value.kind() == Kind::String && !value.is_null_or_zero());
        strings.map(|(name, value)| (name, value.text()))
    };
    let mut is_open = vec![true; sides.planned.count()];
    found
        .iter()
        .filter(|found| found.is_sure)
        .filter_map(|found| found.planned)
        .for_each(|at| is_open[at] = false);
    let open = sides.planned.children().zip(is_open).filter(|&(_, is_open)| is_open);
    let planned: HashSet<_, ahash::RandomState> = open.flat_map(|(element, _)| strings(element)).collect();
    let removed = found.iter().zip(sides.remote.children()).filter(|(found, _)| found.planned.is_none());
    let removed = removed.filter_map(|(found, remote)| Some((sides.prior.child(found.prior?), remote)));
    removed.filter(|&(prior, _)| strings(prior).any(|string| planned.contains(&string))).collect()
}

/// How many more elements the schema allows. Where it allows one block, the user's block displaces the
/// server's.
fn room_in(collection: View<'_>) -> usize {
    let flags = &collection.shape().flags;
    let most = if flags.at_most_one { 1 } else { flags.max_items as usize };
    if most == 0 { usize::MAX } else { most.saturating_sub(collection.count()) }
}

/// For each remote element, the position before which it would be inserted: at the front if it was
/// there, and else before the next element that stays. So a rule that the server puts last stays last.
fn insertion_points(positions: &[Option<usize>], count: usize, remote: View<'_>) -> Vec<usize> {
    let mut points = vec![count; positions.len()];
    if let Some(first) = positions.iter().position(Option::is_some).filter(|_| !remote.is_unordered()) {
        let mut next = count;
        for index in (first..positions.len()).rev() {
            next = positions[index].unwrap_or(next);
            points[index] = next;
        }
        points[..first].fill(0);
    }
    points
}
