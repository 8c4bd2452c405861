//! Checks the rules that fitted none of the types in use against all the types of a schema file.
//!
//! Each type is compiled at most once, and is offered only the rules that name it or start at one of
//! its attributes. A "did you mean" is worked out only for the one rule that is refused.

use std::collections::{BTreeMap, HashMap, HashSet};

use setwise_model::{Result, Shape};
use setwise_wire::{Catalog, Mode, nearest};

use super::{Fit, Loaded, merge_type};
use crate::{Rule, in_rule, invalid, matches_pattern};

/// A `resource` that is this many edits from a type, or fewer, is taken for a misspelling.
const LIKELY_TYPO: usize = 2;

/// Checks that each rule that has not `applied` yet could apply to some type of the catalog.
/// A `resource` that resembles no type there is taken to be another provider's.
pub fn check_against(catalog: &Catalog<'_>, rules: &[Rule], applied: &[bool]) -> Result<()> {
    if !applied.contains(&false) {
        return Ok(());
    }
    let (types, by_type) = (catalog.types(), ByType::new(rules));
    let mut applied = applied.to_vec();
    // The rules that have yet to apply, by what their types start with and then by `resource`.
    let mut pending = Table::<&str, BTreeMap<&str, usize>>::default();
    for (rule, _) in rules.iter().zip(&applied).filter(|(_, applied)| !**applied) {
        *pending.entry(prefix(resource(rule))).or_default().entry(resource(rule)).or_default() += 1;
    }
    for &(name, mode) in &types {
        let mut wanted = prefixes(name).filter_map(|prefix| pending.get(prefix)).flatten();
        if !wanted.any(|(pattern, &count)| count > 0 && matches_pattern(pattern, name)) {
            continue;
        }
        let Some(mut shape) = catalog.compile(name, mode, "")? else { continue };
        // Rules that have already applied are merged too, since a `compare` may make a string a document
        // that another rule's path enters.
        let offered = by_type.offer(name, &shape);
        for index in merge_type(&mut shape, offered, true)? {
            let pattern = resource(&rules[index]);
            if !std::mem::replace(&mut applied[index], true) {
                pending.entry(prefix(pattern)).or_default().entry(pattern).and_modify(|count| *count -= 1);
            }
        }
    }
    let mut names: Vec<&str> = types.iter().map(|entry| entry.0).collect();
    names.dedup();
    let mut foreign = HashSet::<_, ahash::RandomState>::default();
    for (index, rule) in rules.iter().enumerate().filter(|&(index, _)| !applied[index]) {
        let resource = resource(rule);
        if !foreign.insert(resource) {
            continue;
        } else if resource.contains('*') {
            by_type.refuse(catalog, &types, index)?;
        }
        if is_within_edits(&names, 0, resource.as_bytes(), LIKELY_TYPO)
            && let Some((_, name)) =
                nearest(resource, names.iter().copied()).filter(|_| rule.resource.is_some())
        {
            let error = invalid(format!("the schema has no type `{resource}`; did you mean `{name}`?"));
            return Err(in_rule(error.in_field("resource"), index));
        }
    }
    Ok(())
}

fn resource(rule: &Rule) -> &str {
    rule.resource.as_deref().unwrap_or("*")
}

/// The text before a pattern's first `*`.
fn prefix(pattern: &str) -> &str {
    pattern.split('*').next().unwrap_or(pattern)
}

fn prefixes(name: &str) -> impl Iterator<Item = &str> {
    (0..=name.len()).filter_map(|length| name.get(..length))
}

type Table<K, V> = HashMap<K, V, ahash::RandomState>;

/// The rules, by what a type must have for them to apply.
struct ByType<'r> {
    rules: &'r [Rule],
    by_name: Table<&'r str, Vec<Loaded<'r>>>,
    /// Those for many types, by the prefix of their `resource` and then the first step of their path.
    by_prefix: Table<&'r str, Table<&'r str, Vec<Loaded<'r>>>>,
}

impl<'r> ByType<'r> {
    fn new(rules: &'r [Rule]) -> Self {
        let mut lists = Self { rules, by_name: Table::default(), by_prefix: Table::default() };
        for loaded in rules.iter().enumerate().map(|(index, rule)| Loaded::new(index, rule, Fit::ManyTypes)) {
            let (pattern, step) = (resource(loaded.rule), loaded.first_step().unwrap_or_default());
            match loaded.must_fit {
                true => lists.by_name.entry(pattern).or_default().push(loaded),
                false => {
                    lists.by_prefix.entry(prefix(pattern)).or_default().entry(step).or_default().push(loaded)
                }
            }
        }
        lists
    }

    /// The rules that may apply to a type, in order.
    fn offer(&self, name: &str, shape: &Shape) -> Vec<Loaded<'r>> {
        let mut offered = self.by_name.get(name).cloned().unwrap_or_default();
        for by_step in prefixes(name).filter_map(|prefix| self.by_prefix.get(prefix)) {
            let steps = shape.fields().iter().map(|field| &*field.name).chain([""]);
            let listed = steps.filter_map(|step| by_step.get(step)).flatten();
            offered.extend(listed.filter(|loaded| loaded.rule.is_for(name)));
        }
        offered.sort_unstable_by_key(|loaded| loaded.index);
        offered.dedup_by_key(|loaded| loaded.index);
        offered
    }

    /// Returns the error of the rule at `index` on the type that it comes closest to fitting. It succeeds
    /// if the rule is for no type.
    fn refuse(&self, catalog: &Catalog<'_>, types: &[(&str, Mode)], index: usize) -> Result<()> {
        let refused = Loaded { index, rule: &self.rules[index], must_fit: true };
        let first = refused.first_step().unwrap_or_default();
        let mut best: Option<(usize, &str, Shape)> = None;
        let start = prefix(resource(refused.rule));
        let from_start = &types[types.partition_point(|(name, _)| *name < start)..];
        let with_start = from_start.iter().take_while(|(name, _)| name.starts_with(start));
        for &(name, mode) in with_start.filter(|(name, _)| refused.rule.is_for(name)) {
            let Some(shape) = catalog.compile(name, mode, "")? else { continue };
            let names = shape.fields().iter().map(|field| &*field.name);
            let distance = nearest(first, names).map_or(usize::MAX, |found| found.0);
            if best.as_ref().is_none_or(|best| distance < best.0) {
                best = Some((distance, name, shape));
            }
        }
        let Some((_, name, mut shape)) = best else { return Ok(()) };
        let mut offered = self.offer(name, &shape);
        offered.retain(|loaded| loaded.index != index);
        offered.insert(offered.partition_point(|loaded| loaded.index < index), refused);
        merge_type(&mut shape, offered, true).map(drop)
    }
}

/// Whether `rest` is within `edits` of what one of `names` has from the byte at `depth` on. The names
/// are sorted and share the bytes before it, so they are searched as a tree of prefixes.
fn is_within_edits(names: &[&str], depth: usize, rest: &[u8], edits: usize) -> bool {
    fn with_byte<'n, 's>(names: &'n [&'s str], depth: usize, byte: u8) -> &'n [&'s str] {
        let names = &names[names.partition_point(|name| name.as_bytes().get(depth) < Some(&byte))..];
        &names[..names.partition_point(|name| name.as_bytes().get(depth) == Some(&byte))]
    }
    const LONGEST_NAME: usize = 200;
    let Some(first) = names.first().filter(|_| depth + rest.len() <= LONGEST_NAME) else { return false };
    if first.len() == depth && rest.len() <= edits {
        return true;
    }
    if let [byte, after @ ..] = rest
        && is_within_edits(with_byte(names, depth, *byte), depth + 1, after, edits)
    {
        return true;
    }
    let Some(edits) = edits.checked_sub(1) else { return false };
    if let [a, b, after @ ..] = rest
        && is_within_edits(with_byte(with_byte(names, depth, *b), depth + 1, *a), depth + 2, after, edits)
    {
        return true;
    }
    let after = rest.get(1..).unwrap_or_default();
    let mut others = &names[usize::from(first.len() == depth)..];
    while let Some(name) = others.first() {
        let branch = with_byte(others, depth, name.as_bytes()[depth]);
        if [rest, after].iter().any(|rest| is_within_edits(branch, depth + 1, rest, edits)) {
            return true;
        }
        others = &others[branch.len()..];
    }
    is_within_edits(names, depth, after, edits)
}
