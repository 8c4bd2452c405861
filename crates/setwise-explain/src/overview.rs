//! Fills in the parts of a review that are not about one resource: outputs, actions, failed checks,
//! the closing count, and notes such as a missing schema.

use std::collections::{BTreeMap, BTreeSet};

use setwise_wire::Mode;
use setwise_wire::plan::{Resource, Section, without_keys};

use crate::examine::{Examined, Examiner};
use crate::inputs::{Entry, Fallback, Inputs, ScannedPlan};
use crate::{
    Conclusion, Deferral, FailedCheck, Failure, Invocation, Note, Patterns, Plan, Review, ReviewConfig, drift,
};

/// The types that were read without a schema.
#[derive(Default)]
pub(crate) struct Fallbacks<'p> {
    missing: BTreeSet<(Mode, &'p str)>,
    /// For each type that does not fit its schema, the first sign of it.
    misfits: BTreeMap<&'p str, String>,
}

impl<'p> Fallbacks<'p> {
    /// Notes the types among the examined entries, and returns the resources, or the first failure.
    pub(crate) fn take_from(
        &mut self,
        entries: &[Entry<'p>],
        examined: Vec<Result<Examined, Failure>>,
    ) -> Result<Vec<crate::Resource>, Failure> {
        let resource = |(examined, entry): (Result<Examined, Failure>, &Entry<'p>)| {
            let (Examined { resource, fallback }, type_name) = (examined?, &*entry.resource.type_name);
            match fallback {
                Some(Fallback::NoSchema) => _ = self.missing.insert((entry.resource.mode, type_name)),
                Some(Fallback::Misfit(sign)) => _ = self.misfits.entry(type_name).or_insert(sign),
                None => {}
            }
            Ok(resource)
        };
        examined.into_iter().zip(entries).map(resource).collect()
    }

    fn into_notes(self, inputs: &Inputs<'_>) -> Vec<Note> {
        let name =
            |(mode, name): &(Mode, &str)| format!("{}{name}", if *mode == Mode::Data { "data." } else { "" });
        let missing = match inputs.plans.iter().any(|scanned| scanned.schemas.has_catalog) {
            true => Note::MissingTypes(self.missing.iter().map(name).collect()),
            false => Note::NoSchema,
        };
        let misfit = |(name, sign): (&str, String)| Note::Misfit {
            type_name: name.into(),
            sign: inputs.secrets.text(&sign),
        };
        (!self.missing.is_empty())
            .then_some(missing)
            .into_iter()
            .chain(self.misfits.into_iter().map(misfit))
            .collect()
    }
}

/// Adds all but the resources, which the review must have already.
pub(crate) fn fill(
    review: &mut Review,
    config: &ReviewConfig<'_>,
    inputs: &Inputs<'_>,
    examiner: &Examiner<'_>,
    fallbacks: Fallbacks<'_>,
) -> Result<(), Failure> {
    for (index, scanned) in inputs.plans.iter().enumerate() {
        review.plans.push(plan(scanned, inputs, examiner)?);
        review.summary.invoke += scanned.plan.invocations.len();
        if index == 0 || config.catalog.is_none() {
            review.rule_warnings.extend(scanned.schemas.rule_warnings());
        }
        for (name, change) in &scanned.plan.outputs {
            if !change.is(&["no-op"]) && config.selects(&format!("output.{name}")) {
                let output = examiner.output(index, name, change);
                review
                    .outputs
                    .push(output.map_err(|error| scanned.input.fails_at(&format!("output {name}"), &error))?);
            }
        }
    }
    review.rule_warnings.sort_unstable();
    review.rule_warnings.dedup();
    let planned = inputs.entries().filter(|entry| entry.section == Section::Changes);
    planned.for_each(|entry| review.summary.count(entry.resource));
    review.notes = fallbacks.into_notes(inputs);
    review.notes.extend((!config.addresses.is_empty()).then_some(Note::Selection));
    review.unmatched = unmatched(&config.addresses, inputs);
    review.conclusion = conclusion(review, inputs);
    Ok(())
}

fn plan(scanned: &ScannedPlan<'_>, inputs: &Inputs<'_>, examiner: &Examiner<'_>) -> Result<Plan, Failure> {
    let (plan, secrets) = (&scanned.plan, &inputs.secrets);
    let deferral =
        |address: &str, reason: &str| Deferral { address: secrets.address(address), reason: reason.into() };
    let check = |address: &str, messages: BTreeSet<String>| FailedCheck {
        address: secrets.address(address),
        messages: messages.into_iter().collect(),
    };
    let invocation = |action: &Resource<'_>| {
        let arguments = examiner.arguments(action);
        let arguments =
            arguments.map_err(|error| scanned.input.fails_at(&without_keys(&action.address), &error))?;
        let trigger = action.trigger().map(|address| secrets.address(&address));
        Ok(Invocation { address: secrets.address(&action.address), trigger, arguments })
    };
    Ok(Plan {
        name: scanned.name.clone(),
        errored: plan.errored,
        incomplete: plan.incomplete || !plan.deferred.is_empty(),
        deferred: plan.deferred.iter().map(|(address, reason)| deferral(address, reason)).collect(),
        failed_checks: plan
            .failed_checks
            .iter()
            .map(|(address, messages)| {
                check(address, messages.iter().map(|message| secrets.text(message)).collect())
            })
            .collect(),
        invocations: plan.invocations.iter().map(invocation).collect::<Result<_, _>>()?,
    })
}

/// The patterns that select nothing in the plans, changed or not.
fn unmatched(patterns: &Patterns<'_>, inputs: &Inputs<'_>) -> Vec<String> {
    let mut is_matched = vec![false; patterns.as_slice().len()];
    let mut try_address = |address: &str| patterns.selecting(address).for_each(|at| is_matched[at] = true);
    for ScannedPlan { plan, .. } in inputs.plans.iter().filter(|_| !patterns.is_empty()) {
        let resources = plan.resources.iter().map(|(_, resource)| resource);
        resources
            .chain(&plan.prior)
            .chain(&plan.invocations)
            .for_each(|resource| try_address(&resource.address));
        plan.deferred.iter().for_each(|(address, _)| try_address(address));
        plan.outputs.iter().for_each(|(name, _)| try_address(&format!("output.{name}")));
    }
    let unmatched = patterns.as_slice().iter().zip(is_matched).filter(|(_, is_matched)| !is_matched);
    unmatched.map(|(pattern, _)| pattern.to_string()).collect()
}

fn conclusion(review: &Review, inputs: &Inputs<'_>) -> Conclusion {
    let is_eventful = |plan: &Plan| plan.errored || !plan.deferred.is_empty() || !plan.invocations.is_empty();
    let records_drift: Vec<bool> = inputs
        .plans
        .iter()
        .map(|scanned| drift::is_refresh_only(scanned) && !scanned.plan.is_inapplicable)
        .collect();
    if !review.resources.is_empty() || review.plans.iter().any(is_eventful) {
        Conclusion::Changes
    } else if review.drift.iter().any(|drift| records_drift[drift.plan]) {
        Conclusion::UpdatesState
    } else if review.outputs.is_empty() {
        Conclusion::NoChanges
    } else {
        Conclusion::Changes
    }
}
