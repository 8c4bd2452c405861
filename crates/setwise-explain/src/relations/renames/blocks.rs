//! Writes renames as the fewest `moved` blocks that Terraform accepts, and that move nothing else.
//!
//! A block in which neither address ends in a key moves a whole resource or module call. Terraform
//! refuses it if its source is still declared or another such block has the same target, and skips
//! it if the state already has the target. A block with a key moves one instance.

use std::borrow::Cow;

use setwise_wire::Mode;

use super::{Move, implied};
use crate::address::{containers, scope, split_key};
use crate::relations::changed::{Changed, Instance};
use crate::relations::{Map, Set};

/// A rename's position in the review, its destroyed instance, and its new address.
pub(super) type Renamed<'a, 'c> = (usize, &'a Instance<'c>, &'a str);

/// The containers of two addresses inside which both are the same, from the outermost.
fn common_containers<'a>(from: &'a str, to: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let targets: Set<usize> = containers(to).map(str::len).collect();
    containers(from).filter_map(move |old| {
        let new = to.strip_suffix(&from[old.len()..])?;
        targets.contains(&new.len()).then_some((old, new))
    })
}

/// What the state, the configuration and the renames have in each container.
struct Census<'a, 'c> {
    changed: &'a Changed<'c>,
    /// How many objects the state has in each container, or at an address.
    stored: Map<&'a str, usize>,
    /// The containers and addresses at which the configuration has objects.
    configured: Set<&'a str>,
    /// How many renames go into each container.
    arriving: Map<&'a str, usize>,
    /// How many go from one container to the same address in another.
    covered: Map<(&'a str, &'a str), usize>,
}

impl<'a, 'c> Census<'a, 'c> {
    fn new(changed: &'a Changed<'c>, renames: &[Renamed<'a, 'c>]) -> Self {
        let (stored, configured, arriving, covered) = Default::default();
        let mut this = Self { changed, stored, configured, arriving, covered };
        let existing = changed.listed().filter(|resource| !resource.change.is(&["create"]));
        // A plan with `-target` lists only some.
        let prior = changed.scanned().plan.prior.iter().filter(|resource| resource.mode == Mode::Managed);
        for address in existing.chain(prior).map(|resource| &*resource.address).collect::<Set<&str>>() {
            containers(address).chain([address]).for_each(|own| *this.stored.entry(own).or_default() += 1);
        }
        for resource in changed.listed().filter(|resource| !resource.change.is(&["delete"])) {
            this.configured.extend(containers(&resource.address).chain([&*resource.address]));
        }
        for &(_, from, to) in renames {
            containers(to).for_each(|own| *this.arriving.entry(own).or_default() += 1);
            common_containers(from.address, to).for_each(|own| *this.covered.entry(own).or_default() += 1);
        }
        this
    }

    /// Whether one block can move all that is in the container `old`, and nothing else, to `new`.
    fn moves_whole(&self, (old, new): (&str, &str), from: &Instance<'_>) -> bool {
        let (covered, arriving) = (self.covered[&(old, new)], self.arriving[new]);
        // Terraform moves a module before it moves single objects into it.
        let is_plain_module = new.starts_with("module.")
            && scope(new).is_empty()
            && !from.address[old.len()..].starts_with('[');
        let is_main_source =
            covered == arriving || (is_plain_module && !new.ends_with(']') && 2 * covered > arriving);
        is_main_source
            && self.stored.get(old) == Some(&covered)
            && !self.stored.contains_key(new)
            && !self.configured.contains(old)
            && !self.is_declared(old, from)
    }

    /// Whether the configuration still has this container of a destroyed instance, or its resource.
    fn is_declared(&self, old: &str, from: &Instance<'_>) -> bool {
        let declares = self.changed.scanned().plan.configuration.declares(old);
        let is_resource = old == split_key(from.address).0;
        match from.findings.reason.as_deref() {
            _ if old.ends_with(']') => false,
            Some("delete_because_no_module") if is_resource => false,
            Some("delete_because_wrong_repetition") if is_resource => true,
            _ => declares,
        }
    }

    /// A resource without a key sometimes cannot move in one block. This is an unused instance address
    /// for it to move through in two. `None` if one block will do.
    fn detour(&self, from: &Instance<'_>, to: &str) -> Option<String> {
        let has_keys = from.address.ends_with(']') || to.ends_with(']');
        let is_alone = self.stored.get(from.address) == Some(&1) && !self.stored.contains_key(to);
        if has_keys || (is_alone && !self.is_declared(from.address, from)) {
            return None;
        }
        let mut addresses = (1..).map(|number| format!("{to}[\"moving-{number}\"]"));
        addresses.find(|address| !self.stored.contains_key(&**address))
    }
}

pub(super) fn cover<'a, 'c>(changed: &'a Changed<'c>, renames: &[Renamed<'a, 'c>]) -> Vec<Move> {
    if renames.is_empty() {
        return Vec::new();
    }
    let census = Census::new(changed, renames);
    // The blocks that lead through these addresses. One without the other would lose the object.
    let chain = |addresses: &[Cow<'_, str>], is_implied: bool| {
        let shown: Vec<String> = addresses.iter().map(|own| changed.inputs.secrets.address(own)).collect();
        let hides_a_key = shown != addresses;
        let block = |ends: &[String]| Move {
            plan: changed.plan,
            from: ends[0].clone(),
            to: ends[1].clone(),
            renames: Vec::new(),
            hides_a_key,
            is_implied,
        };
        shown.windows(2).map(block).collect::<Vec<Move>>()
    };
    let (mut blocks, mut positions): (Vec<Move>, Map<(&str, &str), usize>) = Default::default();
    for &(position, from, to) in renames {
        let whole = common_containers(from.address, to).find(|&ends| census.moves_whole(ends, from));
        let ends @ (old, new) = whole.unwrap_or((from.address, to));
        let block = *positions.entry(ends).or_insert_with(|| {
            let detour = whole.is_none().then(|| census.detour(from, to)).flatten().map(Cow::from);
            let addresses: Vec<Cow<'_, str>> =
                [Some(old.into()), detour, Some(new.into())].into_iter().flatten().collect();
            let first = blocks.len();
            blocks.extend(chain(&addresses, false));
            first
        });
        blocks[block].renames.push(position);
    }
    for (from, to) in implied::switched_off_by(changed, positions.keys().flat_map(|&(old, new)| [old, new])) {
        blocks.extend(chain(&[from.into(), to.into()], true));
    }
    blocks
}
