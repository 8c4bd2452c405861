//! How unlike the other changes of a plan each change is.
//!
//! A change is surprising by its kind, if few resources have an edit of that attribute, and by
//! its value, if it departs from what the others agree on. A value is taken word by word, and only
//! the surprise beyond the average for that word counts: where each resource has a value of its
//! own, none stands out, but `0.0.0.0/0` does among three hundred `10.x.0.0/24`.
//!
//! Surprise is a logarithm, in whole numbers so that every platform ranks alike.

use std::collections::HashMap;

use setwise_model::number;
use setwise_reconcile::Op;
use setwise_report::{Change, Differences, Inside, Line, Role, Value};
use setwise_zero::{hash_bytes, mix};

use crate::{Action, Resource, map_all};

/// The units of surprise in one bit.
pub(crate) const BIT: u32 = 4;
/// The most words of a value that are examined.
const MOST_WORDS: usize = 8;
/// A create among edits is unlike them all, but puts nothing that exists at risk, so its surprise is
/// reduced by this much.
const CREATE_DISCOUNT: u32 = 2 * BIT;
/// A plan is routine if its median change is this much less rare than one of a kind.
const ROUTINE: u32 = 3 * BIT;
/// In such a plan a change is unusual if it is at most this much less rare, as when two share it.
const NEARLY_UNIQUE: u32 = BIT + BIT / 2;
/// No change is marked unusual unless the plan has this many changes for each one that would be.
const ROUTINE_PER_UNUSUAL: u64 = 8;

/// One trait of a change, as hashes: the kind of edit (`~ ingress.cidr_blocks`), a question about it
/// (its first word), and the answer (`10`).
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Feature {
    kind: u64,
    question: u64,
    answer: u64,
}

pub(crate) struct Rarity {
    /// By group.
    scores: Vec<u32>,
    /// The least score that is unusual, if the plan is routine enough to tell.
    threshold: Option<u32>,
}

fn log(count: u64) -> u32 {
    u128::from(count.max(1)).saturating_pow(BIT).ilog2()
}

impl Rarity {
    pub(crate) fn of(resources: &[Resource], groups: &[Vec<usize>]) -> Self {
        let features: Vec<Vec<Feature>> = map_all(groups, |members| features(&resources[members[0]]));
        let weighted =
            || features.iter().zip(groups).map(|(features, members)| (features, members.len() as u64));
        let total: u64 =
            weighted().filter(|(features, _)| !features.is_empty()).map(|(_, weight)| weight).sum();
        // How many resources have each kind, question and answer.
        let mut counts: HashMap<u64, u64, ahash::RandomState> = HashMap::default();
        for (features, weight) in weighted() {
            for of_kind in features.chunk_by(|a, b| a.kind == b.kind) {
                *counts.entry(of_kind[0].kind).or_default() += weight;
            }
            for key in features.iter().flat_map(|feature| [feature.question, feature.answer]) {
                *counts.entry(key).or_default() += weight;
            }
        }
        let surprise =
            |feature: &Feature| log(counts[&feature.question]).saturating_sub(log(counts[&feature.answer]));
        let mut sums: HashMap<u64, u64, ahash::RandomState> = HashMap::default();
        for (features, weight) in weighted() {
            features.iter().for_each(|feature| {
                *sums.entry(feature.question).or_default() += weight * u64::from(surprise(feature))
            });
        }
        let score = |feature: &Feature| {
            let average = (sums[&feature.question] / counts[&feature.question]) as u32;
            let of_kind = log(total).saturating_sub(log(counts[&feature.kind]));
            (of_kind + surprise(feature).saturating_sub(average)).min(log(total))
        };
        let own: Vec<u32> =
            features.iter().map(|features| features.iter().map(score).max().unwrap_or(0)).collect();
        let are_most = |test: &dyn Fn(usize) -> bool| {
            let those = (0..groups.len()).filter(|&group| !features[group].is_empty() && test(group));
            2 * those.map(|group| groups[group].len() as u64).sum::<u64>() > total
        };
        let creates = |group: usize| resources[groups[group][0]].action == Action::Create;
        let discount = if are_most(&creates) { 0 } else { CREATE_DISCOUNT };
        let scores: Vec<u32> = (0..groups.len())
            .map(|group| own[group].saturating_sub(u32::from(creates(group)) * discount))
            .collect();
        let threshold =
            are_most(&|group| own[group] + ROUTINE <= log(total)).then(|| log(total) - NEARLY_UNIQUE);
        let are_few = |least: &u32| {
            scores.iter().filter(|score| *score >= least).count() as u64 <= total / ROUTINE_PER_UNUSUAL
        };
        Self { threshold: threshold.filter(are_few), scores }
    }

    pub(crate) fn score(&self, group: usize) -> u32 {
        self.scores[group]
    }

    pub(crate) fn is_unusual(&self, group: usize) -> bool {
        self.threshold.is_some_and(|least| self.scores[group] >= least)
    }
}

/// Sorted, and each once.
fn features(resource: &Resource) -> Vec<Feature> {
    let mut found = Vec::new();
    let is_whole = resource.differences.listed.first().is_some_and(|change| change.path.is_empty());
    of_differences(
        if is_whole { name(0, &resource.type_name) } else { 0 },
        &resource.differences,
        &mut found,
    );
    found.sort_unstable();
    found.dedup();
    found
}

fn name(holder: u64, text: &str) -> u64 {
    hash_bytes(holder, text.as_bytes())
}

fn ask(kind: u64, question: u64, answer: &str, found: &mut Vec<Feature>) {
    let question = mix(kind, question);
    found.push(Feature { kind, question, answer: name(question, answer) });
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '*').filter(|word| !word.is_empty())
}

fn of_differences(holder: u64, differences: &Differences, found: &mut Vec<Feature>) {
    for change in differences.changes().filter(|change| change.folded.is_none()) {
        let (op, value) = match change.op {
            Op::Add => ("+", &change.after),
            Op::Remove => ("-", &change.before),
            Op::Move { .. } => (">", &change.after),
            _ => ("~", &change.after),
        };
        let kind = name(name(holder, &change.attribute), op);
        ask(kind, 0, direction(change), found);
        match change.inside.as_deref() {
            Some(Inside::Document(inner)) => of_differences(kind, inner, found),
            Some(Inside::Lines(hunks)) => {
                hunks.iter().flat_map(|hunk| &hunk.lines).for_each(|line| of_line(kind, line, found))
            }
            // A removal counts by its kind alone, not by its value.
            _ if change.op == Op::Remove => {}
            _ => of_value(kind, value, found),
        }
    }
}

fn direction(change: &Change) -> &'static str {
    match (&change.before, &change.after) {
        (Value::Number(before), Value::Number(after))
            if number::compare(before, after).is_some_and(|order| order.is_gt()) =>
        {
            "less"
        }
        (_, Value::Absent | Value::Null) => "gone",
        (_, Value::Text(after)) if after.is_empty() => "gone",
        (_, Value::Unknown) => "unknown",
        _ => "",
    }
}

fn of_text(kind: u64, text: &str, found: &mut Vec<Feature>) {
    (1..).zip(words(text).take(MOST_WORDS)).for_each(|(position, word)| ask(kind, position, word, found));
}

/// A line's first word stands for its attribute.
fn of_line(holder: u64, line: &Line, found: &mut Vec<Feature>) {
    let (op, text) = match line {
        Line::Added(text) => ("+", text),
        Line::Removed(text) => ("-", text),
        Line::Kept(_) => return,
    };
    let first = words(text).next().unwrap_or_default();
    of_text(name(name(holder, op), first), if op == "+" { text } else { first }, found);
}

fn of_value(kind: u64, value: &Value, found: &mut Vec<Feature>) {
    match value {
        Value::Text(text) | Value::Number(text) => of_text(kind, text, found),
        Value::Bool(flag) => ask(kind, 1, if *flag { "true" } else { "false" }, found),
        Value::Document(document) => of_value(kind, &document.content, found),
        Value::List(members) | Value::Set(members) => {
            members.iter().for_each(|member| of_value(kind, member, found))
        }
        Value::Map(entries) => {
            entries.iter().for_each(|(key, entry)| of_value(name(kind, key), entry, found))
        }
        Value::Block(attributes) => {
            for attribute in attributes.iter().filter(|attribute| attribute.role == Role::Set) {
                of_value(name(kind, &attribute.name), &attribute.value, found);
            }
        }
        _ => {}
    }
}
