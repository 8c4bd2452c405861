//! The last step of merging: checks the rules against each other, and computes the flags and indexes that
//! hot loops read.

use setwise_model::{Condition, Requirements, Result, Route, RuleIndex, Shape, Type, View};

use super::Loaded;
use crate::{Rule, Setting, in_rule, invalid};

pub(super) fn seal(shape: &mut Shape, rules: &[Loaded<'_>]) -> Result<()> {
    check(shape, rules)?;
    if let Some(implied) = &shape.rules().implied {
        // Terraform writes an absent block as an empty list.
        shape.flags.zero_distinct =
            !shape.is_block_collection() && !View::root(implied, shape).is_null_or_zero();
    }
    if shape.rules.is_some() {
        let has_entries = shape.flags.has_member_rules && matches!(shape.ty, Type::Map(_) | Type::Dynamic);
        let own = shape.rules();
        shape.flags.compared_by_rule =
            has_entries || own.spelling.is_some() || own.document.is_some() || own.implied.is_some();
    }
    let mut sealed = shape.document_mut().map_or(Ok(()), |document| seal(document, rules));
    let seal_inner = |inner: &mut Shape| sealed = sealed.clone().and_then(|()| seal(inner, rules));
    if shape.is_schemaless() {
        shape.members_mut().for_each(seal_inner);
    } else {
        shape.for_each_child(seal_inner);
    }
    if shape.rules.is_some() {
        index(shape);
    }
    sealed
}

/// Orders and indexes the lists that many rules can make long.
fn index(shape: &mut Shape) {
    fn requirements(conditions: &[Condition]) -> Requirements<'_> {
        let mut required = Requirements::default();
        for condition in conditions {
            match condition {
                Condition::Key { pattern, .. } if pattern.contains('*') => {}
                Condition::Key { pattern, .. } => required.key = Some(pattern),
                Condition::Holds(pattern) => required.values.extend(pattern),
            }
        }
        required
    }
    let (member, own) = (shape.usual_member(), shape.rules());
    let cases: Vec<_> = own.cases.iter().map(|case| requirements(&case.conditions)).collect();
    let ignored: Vec<_> = own
        .ignore
        .iter()
        .map(|pattern| Requirements { key: None, values: pattern.iter().collect() })
        .collect();
    let [cases, ignored] = [cases, ignored].map(|entries| RuleIndex::new(member, &entries).map(Box::new));
    let own = shape.rules_mut();
    (own.case_index, own.ignore_index) = (cases, ignored);
    own.extra.sort_by_cached_key(|pattern| (!pattern.contains('*'), pattern.clone()));
    own.named_by.sort_unstable();
    own.named_by.dedup();
}

fn check(shape: &Shape, rules: &[Loaded<'_>]) -> Result<()> {
    let is_withheld = |element: &Shape, route: &Route| {
        element.along(route).any(|passed| passed.flags.local_or_masked)
            || element.along(route).last().is_some_and(|last| last.any(&|inner| inner.flags.local_or_masked))
    };
    let not_returned = "a `local` or `mask` attribute, which the API does not return; name one that it does";
    if shape.rules().key.iter().any(|route| is_withheld(shape, route)) {
        return refuse(shape, rules, "key", format!("holds {not_returned}"));
    }
    if shape.rules().key.iter().any(|route| shape.along(route).any(|passed| passed.flags.ignores_changes)) {
        let cause = "has no effect on a `key`: an element with another key is another element";
        return refuse(shape, rules, "ignore_changes", cause.into());
    }
    for case in &shape.rules().cases {
        let tests_withheld = |condition: &Condition| match condition {
            Condition::Holds(pattern) => pattern.iter().any(|(route, _)| is_withheld(&case.shape, route)),
            Condition::Key { .. } => false,
        };
        if case.conditions.iter().any(tests_withheld) {
            return refuse(&case.shape, rules, "where", format!("tests {not_returned}"));
        }
    }
    let needs_key = matches!(shape.ty, Type::List(_) | Type::Set(_))
        && !shape.flags.at_most_one
        && !shape.flags.ignores_changes
        && shape.rules().key.is_empty();
    if needs_key && shape.any(&|inner| inner.flags.ignores_changes) {
        let cause = "needs a `key` on each list or set around it, so that an element keeps its own value and not another's";
        return refuse(shape, rules, "ignore_changes", cause.into());
    }
    Ok(())
}

/// The error for the rule with this key that names `shape`, or else something in it.
fn refuse(shape: &Shape, rules: &[Loaded<'_>], key: &str, cause: String) -> Result<()> {
    let has_key = |rule: &Rule| match key {
        "where" => rule.condition.is_some(),
        _ => rule.settings.iter().map(Setting::key).any(|given| given == key),
    };
    let culprit = std::cell::Cell::new(None);
    shape.any(&|inner| {
        culprit.set(inner.rules().named_by.iter().copied().rfind(|&index| {
            rules
                .binary_search_by_key(&index, |loaded| loaded.index)
                .is_ok_and(|found| has_key(rules[found].rule))
        }));
        culprit.get().is_some()
    });
    let error = invalid(cause).in_field(key);
    Err(culprit.get().into_iter().fold(error, in_rule))
}
