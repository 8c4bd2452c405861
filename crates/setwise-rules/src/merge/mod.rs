//! Merges rules into a compiled schema, refusing those that cannot apply.
//!
//! `reach` follows a path, `cases` singles out members on the way, `settings` changes the place
//! at its end, and `seal` checks what only all rules together decide.

mod cases;
mod catalog;
mod patterns;
mod reach;
mod recipe;
mod seal;
mod settings;
mod warnings;

use setwise_model::{Result, Shape, limits};
use setwise_wire::is_sdk_resource;

pub use catalog::check_against;
use reach::{Miss, reach};
pub use warnings::warnings;

use crate::{Rule, Setting, in_rule, invalid, path};

/// Which rules must find their path. One whose `resource` has a `*` never must.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
    /// The rules are for this one type, so those without a `resource` must.
    OneType,
    /// The rules are for many types, so only those that name this one must.
    ManyTypes,
}

/// Merges the rules that are for `type_name`. Returns, for each rule, whether it applied.
/// A rule for a longer path wins over one for a shorter, and a later over an earlier.
pub fn merge(shape: &mut Shape, rules: &[Rule], type_name: Option<&str>, fit: Fit) -> Result<Vec<bool>> {
    let misses = merge_what_fits(shape, rules, type_name, fit)?;
    Ok(misses.iter().map(|outcome| matches!(outcome, Outcome::Applied)).collect())
}

#[derive(Clone)]
enum Outcome {
    Applied,
    ForOtherTypes,
    /// It need not fit this type, and does not.
    Missed(setwise_model::Error),
}

fn merge_what_fits(
    shape: &mut Shape,
    rules: &[Rule],
    type_name: Option<&str>,
    fit: Fit,
) -> Result<Vec<Outcome>> {
    // `compare` goes first, since it decides whether a path's string has an inside.
    let mut turns = Vec::new();
    for (index, rule) in rules.iter().enumerate() {
        if is_for(rule, type_name).map_err(|error| in_rule(error, index))? {
            let steps = path::steps(&rule.path).map_err(|error| in_rule(error.in_field("path"), index))?;
            for setting in &rule.settings {
                turns.push(((steps.len(), !matches!(setting, Setting::Compare(_))), index, setting));
            }
        }
    }
    turns.sort_by_key(|turn| turn.0);

    let mut outcomes = vec![Outcome::ForOtherTypes; rules.len()];
    let mut allowance = limits::CASE_PLACES;
    for (_, index, setting) in turns {
        let rule = &rules[index];
        let must_fit =
            rule.resource.as_deref().map_or(fit == Fit::OneType, |resource| !resource.contains('*'));
        outcomes[index] = match reach(shape, rule, index, setting, &mut allowance) {
            Ok(()) => Outcome::Applied,
            Err(Miss::Unfit(error)) if !must_fit => Outcome::Missed(error),
            Err(Miss::Unfit(error) | Miss::Invalid(error)) => return Err(in_rule(error, index)),
        };
    }
    if outcomes.iter().any(|outcome| matches!(outcome, Outcome::Applied)) {
        seal::seal(shape, rules)?;
        // A bare block without an `id` may be a part of any resource, and the default is SDKv2.
        let is_whole = type_name.is_some() || shape.slot("id").is_some();
        shape.flags.plans_strictly =
            !is_sdk_resource(shape) && (is_whole || setwise_wire::has_nested_type(shape));
    }
    Ok(outcomes)
}

fn is_for(rule: &Rule, type_name: Option<&str>) -> Result<bool> {
    if rule.settings.is_empty() {
        return Err(invalid("says nothing; add a key such as `key`, `zero` or `local`"));
    }
    match (rule.resource.as_deref(), type_name) {
        (None | Some("*"), _) => Ok(true),
        (Some(_), Some(name)) => Ok(rule.is_for(name)),
        (Some(_), None) => {
            Err(invalid("the schema is a bare block, so its resource type must be named")
                .in_field("resource"))
        }
    }
}
