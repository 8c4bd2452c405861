//! Orders a review's resources and groups: those with a ranked finding, such as a destroy, come
//! first, then the rarest changes, and last those that change nothing.

use std::cmp::Reverse;

use crate::rarity::{BIT, Rarity};
use crate::{Action, Attention, Finding, Item, Resource};

/// The groups, ordered by the attention that they need, then the rarer first, then as planned.
pub(crate) fn items(resources: &[Resource], groups: Vec<Vec<usize>>) -> Vec<Item> {
    let rarity = Rarity::of(resources, &groups);
    let item = |(index, members): (usize, Vec<usize>)| {
        let is_unusual = rarity.is_unusual(index);
        let attention = members.iter().map(|&member| attention(&resources[member], is_unusual)).min();
        // Rarity is rounded to whole bits, since finer differences would only scramble the plan's order.
        (rarity.score(index) / BIT, Item { members, attention: attention.unwrap_or(Attention::Quiet) })
    };
    let mut items: Vec<(u32, Item)> = groups.into_iter().enumerate().map(item).collect();
    items.sort_by_key(|(bits, item)| (item.attention, Reverse(*bits)));
    items.into_iter().map(|(_, item)| item).collect()
}

fn attention(resource: &Resource, is_unusual: bool) -> Attention {
    let as_a_change = if !resource.verdict.is_real() || resource.action == Action::Read {
        Attention::Quiet
    } else if is_unusual {
        Attention::Unusual
    } else {
        Attention::Ordinary
    };
    resource.findings().filter_map(Finding::rank).fold(as_a_change, Attention::min)
}
