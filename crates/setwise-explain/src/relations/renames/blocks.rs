//! The fewest `moved` blocks that make the renames, and move nothing else.

use std::cell::LazyCell;

use setwise_wire::Mode;
use setwise_wire::plan::Section;

use super::Move;
use crate::address::{modules, split_key};
use crate::relations::changed::Changed;
use crate::relations::{Map, Set};

/// The module calls, module instances and resource that hold an instance, from the outermost.
fn holders(address: &str) -> impl Iterator<Item = &str> {
    let keyed = |holder| Some(split_key(holder)).filter(|(_, key)| !key.is_empty()).map(|(call, _)| call);
    modules(address).flat_map(move |module| keyed(module).into_iter().chain([module])).chain(keyed(address))
}

/// The holders of two addresses after which both go on alike.
fn alike<'a>(from: &'a str, to: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    holders(from).filter_map(move |old| {
        let new = to.strip_suffix(&from[old.len()..])?;
        holders(to).any(|holder| holder == new).then_some((old, new))
    })
}

/// `renames` are positions, each with its two addresses.
pub(super) fn cover<'a>(changed: &Changed<'a>, renames: &[(usize, &'a str, &'a str)]) -> Vec<Move> {
    let scanned = changed.scanned();
    // How many objects the state has in each holder, and the holders that the configuration fills.
    let census = LazyCell::new(|| {
        let planned = scanned.plan.resources.iter().filter(|(section, _)| *section == Section::Changes);
        let planned = planned.map(|(_, resource)| resource).filter(|resource| resource.mode == Mode::Managed);
        let existing = planned.clone().filter(|resource| !resource.change.is(&["create"]));
        // A plan with `-target` lists only some.
        let prior = scanned.plan.prior.iter().filter(|resource| resource.mode == Mode::Managed);
        let objects: Set<&str> = existing.chain(prior).map(|resource| &*resource.address).collect();
        let mut stored: Map<&str, usize> = Map::default();
        for address in objects {
            holders(address).chain([address]).for_each(|holder| *stored.entry(holder).or_default() += 1);
        }
        let configured = planned.filter(|resource| !resource.change.is(&["delete"]));
        let configured: Set<&str> = configured.flat_map(|resource| holders(&resource.address)).collect();
        (stored, configured)
    });
    let mut covered: Map<(&str, &str), usize> = Map::default();
    for holders in renames.iter().flat_map(|&(_, from, to)| alike(from, to)) {
        *covered.entry(holders).or_default() += 1;
    }
    let moves_whole = |&(old, new): &(&str, &str)| {
        let (stored, configured) = &*census;
        let is_gone =
            !configured.contains(old) && (old.ends_with(']') || !scanned.plan.configuration.declares(old));
        is_gone && stored.get(old) == Some(&covered[&(old, new)]) && !stored.contains_key(new)
    };

    let (mut blocks, mut known): (Vec<Move>, Map<(&str, &str), usize>) = (Vec::new(), Map::default());
    for &(position, from, to) in renames {
        let ends @ (old, new) = alike(from, to).find(moves_whole).unwrap_or((from, to));
        let number = *known.entry(ends).or_insert_with(|| {
            let [from, to] = [old, new].map(|address| changed.inputs.secrets.address(address));
            let hides_a_key = from != old || to != new;
            blocks.push(Move { plan: changed.plan, from, to, renames: Vec::new(), hides_a_key });
            blocks.len() - 1
        });
        blocks[number].renames.push(position);
    }
    blocks
}
