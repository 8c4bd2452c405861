//! Merges rules into a compiled schema, refusing those that cannot apply.
//!
//! `reach` follows each rule's path and applies its settings at the end. `cases` gives separate shapes to
//! the members that a map key or a `where` selects on the way. `seal` then makes the checks that involve
//! several rules. A rule with `only` is kept in `per_resource`, and merged when a resource matches it.

mod cases;
mod catalog;
mod only;
pub(crate) mod patterns;
mod per_resource;
mod reach;
mod seal;
mod warnings;

use std::collections::BTreeMap;

use setwise_model::{Result, Shape, Type, limits};
use setwise_wire::is_sdk_resource;

pub use catalog::check_against;
use reach::{Fitted, Miss, reach};
pub use warnings::warnings;

use crate::{Rule, Setting, in_rule, invalid, path};

/// Decides for which rules a path that is not in the schema is an error. It never is for a rule whose
/// `resource` has a `*`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
    /// The rules are all for this type, so it is an error also for a rule without a `resource`.
    OneType,
    /// The rules are for many types, so it is an error only for a rule that names this type.
    ManyTypes,
}

/// A rule for the type at hand.
#[derive(Clone, Copy)]
struct Loaded<'r> {
    /// Its position in its file.
    index: usize,
    rule: &'r Rule,
    /// Whether it is an error if the type lacks what the rule names.
    must_fit: bool,
}

/// Whether each rule that was tried applied, by its position.
type Outcomes = BTreeMap<usize, bool>;

/// Merges the rules that are for `type_name`, and returns whether each rule applied. A rule with `only`
/// counts as applied if it fits the schema. A rule for a longer path wins over one for a shorter path,
/// and a later rule over an earlier one.
pub fn merge(shape: &mut Shape, rules: &[Rule], type_name: Option<&str>, fit: Fit) -> Result<Vec<bool>> {
    let mut own = Vec::new();
    for (index, rule) in rules.iter().enumerate() {
        if is_for(rule, type_name).map_err(|error| in_rule(error, index))? {
            own.push(Loaded::new(index, rule, fit));
        }
    }
    let mut applied = vec![false; rules.len()];
    merge_type(shape, own, type_name.is_some())?.for_each(|index| applied[index] = true);
    Ok(applied)
}

/// Returns the positions of the rules that applied.
fn merge_type(
    shape: &mut Shape,
    mut rules: Vec<Loaded<'_>>,
    is_named: bool,
) -> Result<impl Iterator<Item = usize> + use<>> {
    // Most rules for many types start at an attribute that this one lacks.
    let is_object = matches!(shape.ty, Type::Object(_));
    rules.retain(|rule| {
        rule.must_fit || !is_object || rule.first_step().is_none_or(|name| shape.slot(name).is_some())
    });
    let mut outcomes = Outcomes::new();
    if !rules.is_empty() {
        let general: Vec<Loaded<'_>> =
            rules.iter().copied().filter(|loaded| loaded.rule.only.is_empty()).collect();
        // A bare block without an `id` may be a part of any resource, and the default is SDKv2.
        let is_whole = is_named || shape.slot("id").is_some();
        shape.flags.plans_strictly =
            !is_sdk_resource(shape) && (is_whole || setwise_wire::has_nested_type(shape));
        let bare = (general.len() < rules.len()).then(|| {
            shape.mark_places();
            shape.clone()
        });
        merge_all(shape, &general, &mut outcomes)?;
        if let Some(bare) = bare {
            per_resource::attach(shape, bare, &rules, &mut outcomes)?;
        }
    }
    Ok(outcomes.into_iter().filter_map(|(index, applied)| applied.then_some(index)))
}

/// Merges every one of `rules`, with or without `only`.
fn merge_all(shape: &mut Shape, rules: &[Loaded<'_>], outcomes: &mut Outcomes) -> Result<()> {
    // `compare` is merged first, because it decides whether a path may continue inside a string.
    let mut settings = Vec::new();
    for loaded in rules {
        let steps =
            path::steps(&loaded.rule.path).map_err(|error| in_rule(error.in_field("path"), loaded.index))?;
        for setting in &loaded.rule.settings {
            settings.push(((steps.len(), !matches!(setting, Setting::Compare(_))), loaded, setting));
        }
    }
    settings.sort_by_key(|setting| setting.0);

    let (mut allowance, mut is_changed) = (limits::CASE_PLACES, false);
    for (_, loaded, setting) in settings {
        if settle(reach(shape, loaded, setting, &mut allowance), loaded, outcomes)?.is_some() {
            outcomes.insert(loaded.index, true);
            is_changed = true;
        }
    }
    if is_changed {
        seal::seal(shape, rules)?;
        shape.summarize();
    }
    Ok(())
}

/// A miss is an error only if the rule is wrong, or must fit this type.
fn settle<T>(attempt: Fitted<T>, loaded: &Loaded<'_>, outcomes: &mut Outcomes) -> Result<Option<T>> {
    let error = match attempt {
        Ok(found) => return Ok(Some(found)),
        Err(Miss::Unfit(_)) if !loaded.must_fit => {
            outcomes.insert(loaded.index, false);
            return Ok(None);
        }
        Err(Miss::Unfit(error) | Miss::Invalid(error)) => error,
    };
    Err(in_rule(error, loaded.index))
}

impl<'r> Loaded<'r> {
    fn new(index: usize, rule: &'r Rule, fit: Fit) -> Self {
        let must_fit =
            rule.resource.as_deref().map_or(fit == Fit::OneType, |resource| !resource.contains('*'));
        Self { index, rule, must_fit }
    }

    /// The top-level attribute that its path starts at. `None` if it has no path, or a malformed one.
    fn first_step(&self) -> Option<&'r str> {
        path::steps(&self.rule.path).ok()?.first().map(|step| step.text)
    }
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
