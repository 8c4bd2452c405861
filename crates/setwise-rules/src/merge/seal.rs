//! What follows from all rules together: checks across them, and the flags that hot loops ask.

use setwise_model::{Condition, Result, Route, Shape, Type, View};

use super::patterns::along;
use crate::{Rule, Setting, in_rule, invalid};

pub(super) fn seal(shape: &mut Shape, rules: &[Rule]) -> Result<()> {
    check(shape, rules)?;
    if let Some(implied) = &shape.rules().implied {
        // Terraform writes an absent block as an empty list.
        shape.flags.zero_distinct =
            !shape.is_block_collection() && !View::root(implied, shape).is_null_or_zero();
    }
    if let Some(own) = &mut shape.rules {
        let has_entries = shape.flags.has_member_rules && matches!(shape.ty, Type::Map(_) | Type::Dynamic);
        shape.flags.compared_by_rule =
            has_entries || own.spelling.is_some() || own.document.is_some() || own.implied.is_some();
        own.document.iter_mut().try_for_each(|document| seal(&mut document.shape, rules))?;
    }
    if shape.is_schemaless() {
        return shape.members_mut().try_for_each(|part| seal(part, rules));
    }
    let mut sealed = Ok(());
    shape.for_each_child(|child| sealed = sealed.clone().and_then(|()| seal(child, rules)));
    sealed
}

fn check(shape: &Shape, rules: &[Rule]) -> Result<()> {
    let is_withheld = |element: &Shape, route: &Route| {
        along(element, route).any(|passed| passed.flags.local_or_masked)
            || along(element, route).last().is_some_and(|last| last.any(&|inner| inner.flags.local_or_masked))
    };
    let not_returned = "a `local` or `mask` attribute, which the API does not return; name one that it does";
    if shape.rules().key.iter().any(|route| is_withheld(shape, route)) {
        return refuse(shape, rules, "key", format!("holds {not_returned}"));
    }
    if shape.rules().key.iter().any(|route| along(shape, route).any(|passed| passed.flags.ignores_changes)) {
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
    if let Type::Set(member) | Type::Map(member) = &shape.ty
        && let Some(key) = outermost_only(member)
    {
        let cause = "applies to a set that is inside no other set or map; name the outermost";
        return refuse(member, rules, key, cause.into());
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

/// A key that is set in `shape` or below it, and that only an outermost set can have.
fn outermost_only(shape: &Shape) -> Option<&'static str> {
    let keys = [
        ("drop_phantoms", shape.any(&|inner| inner.flags.drops_phantoms)),
        ("independent", shape.any(&|inner| inner.flags.independent)),
        ("read_ignores_prior", shape.any(&|inner| inner.flags.read_ignores_prior)),
    ];
    keys.into_iter().find_map(|(key, is_set)| is_set.then_some(key))
}

/// The error for the rule with this key that names `shape`, or else something in it.
fn refuse(shape: &Shape, rules: &[Rule], key: &str, cause: String) -> Result<()> {
    let has_key = |rule: &Rule| match key {
        "where" => rule.condition.is_some(),
        _ => rule.settings.iter().map(Setting::key).any(|given| given == key),
    };
    let culprit = std::cell::Cell::new(None);
    shape.any(&|inner| {
        culprit.set(
            inner.rules().named_by.iter().copied().rfind(|&index| rules.get(index).is_some_and(has_key)),
        );
        culprit.get().is_some()
    });
    let error = invalid(cause).in_field(key);
    Err(culprit.get().into_iter().fold(error, in_rule))
}
