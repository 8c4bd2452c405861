//! Abbreviates lists of addresses: `aws_subnet.private[0..5]`, `module.app["a", "b"].aws_vpc.this`.

use std::borrow::Cow;
use std::collections::HashMap;

use setwise_wire::plan::{instance_keys, without_keys};

/// With more keys than this, the instances of a resource are only counted.
const MOST_KEYS: usize = 24;

/// The instances of each resource as one text. Unless `names_all`, a great many are only counted.
pub(crate) fn shortened<'a>(addresses: impl Iterator<Item = &'a str>, names_all: bool) -> Vec<String> {
    let mut known: HashMap<Cow<'_, str>, usize, ahash::RandomState> = HashMap::default();
    let mut families: Vec<Vec<&str>> = Vec::new();
    for address in addresses {
        let family = *known.entry(without_keys(address)).or_insert(families.len());
        match families.get_mut(family) {
            Some(instances) => instances.push(address),
            None => families.push(vec![address]),
        }
    }
    families
        .iter()
        .flat_map(|instances| family(instances, if names_all { usize::MAX } else { MOST_KEYS }))
        .collect()
}

fn family(instances: &[&str], most: usize) -> Vec<String> {
    let first = instances[0];
    let only_varying = instance_keys(first).filter(|_| instances.len() > 1).find_map(|key| {
        let (head, tail) = (&first[..=key.start], first.get(key.end - 1..)?);
        let own = instances
            .iter()
            .map(|address| address.strip_prefix(head)?.strip_suffix(tail).filter(|key| !key.contains(']')));
        Some((head, ranges(&own.collect::<Option<Vec<&str>>>()?), tail))
    });
    match only_varying {
        Some((head, keys, tail)) if keys.len() <= most => vec![format!("{head}{}{tail}", keys.join(", "))],
        None if instances.len() <= most && instances.iter().any(|other| holder(other) != holder(first)) => {
            instances.chunk_by(|a, b| holder(a) == holder(b)).flat_map(|run| family(run, most)).collect()
        }
        _ if instances.len() <= most => instances.iter().map(|&address| address.into()).collect(),
        _ => {
            let mut starred = first.to_owned();
            let keys: Vec<_> = instance_keys(first).collect();
            keys.into_iter().rev().for_each(|key| starred.replace_range(key, "[*]"));
            vec![format!("{starred} ({} instances)", instances.len())]
        }
    }
}

/// The address up to its last key.
fn holder(address: &str) -> &str {
    instance_keys(address).last().map_or(address, |key| &address[..key.start])
}

/// The keys, with three or more numbers in a row as `first..last`.
fn ranges(keys: &[&str]) -> Vec<String> {
    let Ok(mut numbers) = keys.iter().map(|key| key.parse::<u32>()).collect::<Result<Vec<u32>, _>>() else {
        return keys.iter().map(|&key| key.into()).collect();
    };
    numbers.sort_unstable();
    let run = |run: &[u32]| match run {
        [first, _, .., last] => vec![format!("{first}..{last}")],
        few => few.iter().map(u32::to_string).collect(),
    };
    numbers.chunk_by(|a, b| b - a == 1).flat_map(run).collect()
}
