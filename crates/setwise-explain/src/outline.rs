//! What a review says of the plans as a whole.

use std::collections::{BTreeMap, BTreeSet};

use setwise_wire::Mode;
use setwise_wire::plan::{Resource, Section, without_keys};

use crate::config::selects;
use crate::examine::Examiner;
use crate::inputs::{Fallback, Inputs, Scanned};
use crate::{
    Conclusion, Deferral, FailedCheck, Failure, Invocation, Note, Plan, Review, ReviewConfig, drift,
};

/// The types that were read without a schema.
#[derive(Default)]
pub(crate) struct Fallbacks<'p> {
    missing: BTreeSet<(Mode, &'p str)>,
    /// For each type that does not fit its schema, the first sign of it.
    misfits: BTreeMap<&'p str, String>,
}

impl<'p> Fallbacks<'p> {
    pub(crate) fn add(&mut self, resource: &'p Resource<'p>, fallback: Option<Fallback>) {
        match fallback {
            Some(Fallback::NoSchema) => _ = self.missing.insert((resource.mode, &resource.type_name)),
            Some(Fallback::Misfit(sign)) => _ = self.misfits.entry(&resource.type_name).or_insert(sign),
            None => {}
        }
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
        review.rule_warnings.extend(scanned.schemas.rule_warnings());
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
    let unmatched = config
        .addresses
        .iter()
        .filter(|pattern| !inputs.plans.iter().any(|scanned| has_match(scanned, pattern)));
    review.unmatched = unmatched.map(|pattern| pattern.to_string()).collect();
    review.conclusion = conclusion(review, inputs);
    Ok(())
}

fn plan(scanned: &Scanned<'_>, inputs: &Inputs<'_>, examiner: &Examiner<'_>) -> Result<Plan, Failure> {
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
        Ok(Invocation { address: secrets.address(&action.address), arguments })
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

fn has_match(scanned: &Scanned<'_>, pattern: &str) -> bool {
    let plan = &scanned.plan;
    let resources = scanned
        .plan
        .resources
        .iter()
        .map(|(_, resource)| resource)
        .chain(&plan.prior)
        .chain(&plan.invocations);
    let mut addresses =
        resources.map(|resource| &resource.address).chain(plan.deferred.iter().map(|(address, _)| address));
    addresses.any(|address| selects(pattern, address))
        || plan.outputs.iter().any(|(name, _)| selects(pattern, &format!("output.{name}")))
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
