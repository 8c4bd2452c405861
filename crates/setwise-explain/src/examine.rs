//! Turns one resource or output of a plan into its entry in the review.
//!
//! It reads the values before and after, diffs them, describes the differences, and adds the verdict,
//! the warnings and the findings on policies. No other resource's result is needed, so resources are
//! examined on any thread.

use std::sync::{Mutex, PoisonError};

use setwise_model::{Kind, Result, Shape, Step, View};
use setwise_reconcile::{self as reconcile, Descent, Diff, diff};
use setwise_report::json::path_text;
use setwise_report::{Differences, Value, value};
use setwise_wire::Mode;
use setwise_wire::plan::{self, Change, Section};
use setwise_zero::{Comparer, Lens};

use crate::action::moved_from;
use crate::authorship::{Authorship, forces_replacement};
use crate::budget::Budget;
use crate::describe::{Describer, Listing};
use crate::expressions::Setting;
use crate::gate::unproven_noise;
use crate::inputs::{Entry, Fallback, Inputs};
use crate::policies::{Judgement, Subject};
use crate::verdict::{diff_of_resource, excuse_null_entries, verdict};
use crate::warnings::{self, Hashers};
use crate::{
    Action, Failure, Gate, Output, Resource, ReviewConfig, Warning, context, explicit_values, strings,
};

/// Each entry is tried against each path that forces a replacement. Past this many tries, only
/// the resource names those paths.
const MOST_FORCING_CHECKS: usize = 1 << 20;

pub(crate) struct Examined {
    pub(crate) resource: Resource,
    pub(crate) fallback: Option<Fallback>,
}

/// Examines the resources and outputs of one review, on any thread.
pub(crate) struct Examiner<'e> {
    inputs: &'e Inputs<'e>,
    /// For each plan.
    authorship: &'e [Authorship<'e>],
    config: &'e ReviewConfig<'e>,
    budget: &'e Budget,
    describer: Describer<'e>,
    /// The hashers that no thread is using. They are reused because compiling one takes time in
    /// proportion to its schema.
    spare_hashers: Mutex<Vec<Hashers<'e>>>,
}

impl<'e> Examiner<'e> {
    pub(crate) fn new(
        inputs: &'e Inputs<'e>,
        authorship: &'e [Authorship<'e>],
        config: &'e ReviewConfig<'e>,
        budget: &'e Budget,
    ) -> Self {
        let verbosity = config.verbosity;
        let describer = Describer { verbosity, secrets: &inputs.secrets, depth: 0, excuses_respelling: true };
        Self { inputs, authorship, config, budget, describer, spare_hashers: Mutex::default() }
    }

    pub(crate) fn resource(&self, entry: Entry<'_>) -> std::result::Result<Examined, Failure> {
        // Fail early if another thread has used up the budget.
        self.budget.spend(0).map_err(|error| self.inputs.plans[entry.plan].input.fails(error))?;
        self.compare(entry).map_err(|error| self.inputs.failure(entry, &error))
    }

    fn compare(&self, entry: Entry<'_>) -> Result<Examined> {
        let Entry { plan, section, resource } = entry;
        let (secrets, verbosity) = (&self.inputs.secrets, self.describer.verbosity);
        let read = self.inputs.read(entry)?;
        let (sides, known) = (read.sides(), read.schema.as_ref().ok().copied());
        let action = Action::of(&resource.change);
        // Most drift is noise, which costs less to recognize than to list.
        let is_unlisted_noise = || {
            section == Section::Drift
                && known.is_some()
                && !verbosity.noise
                && Comparer::default().same(Lens::MEANING, sides[0], sides[1])
        };
        let mut diff = if action == Action::Forget || (action == Action::Update && is_unlisted_noise()) {
            Diff::default()
        } else {
            diff_of_resource(sides)
        };
        self.budget.spend_on_paths(&diff, &read.values)?;
        excuse_null_entries(&mut diff, sides[1].shape());
        let (mut warnings, mut maybe_configured) = (Vec::new(), Vec::new());
        if section == Section::Changes {
            maybe_configured = self.authorship[plan].attribute(
                resource,
                known.is_some_and(|known| known.is_sdk),
                &mut diff,
            )?;
            warnings = known
                .map(|known| self.warn(entry, known.is_sdk, read.shape(), sides, &diff))
                .transpose()?
                .unwrap_or_default();
        }
        let differences =
            self.budget.spend_on_differences(&diff, verbosity, || self.describe(entry, &diff))?;
        let is_secret_id = |id: &str| {
            secrets.appear_in(id)
                || (!verbosity.secrets && sides[1].get("id").is_some_and(View::is_sensitive))
        };
        let is_edit = section == Section::Changes && !sides[0].is_null();
        let policies = self.judge_policies(entry, sides, &diff);
        let mut resource = Resource {
            plan,
            address: secrets.address(&resource.address),
            type_name: resource.type_name.to_string(),
            action,
            actions: spelled(&resource.change),
            previous_address: moved_from(resource).map(|address| secrets.address(address)),
            deposed: resource.deposed.as_deref().map(str::to_owned),
            reason: resource.reason.as_deref().map(str::to_owned),
            importing: resource
                .change
                .importing
                .as_deref()
                .map(|id| if is_secret_id(id) { "" } else { id }.into()),
            replace_paths: self.replace_paths(&resource.change, sides),
            has_schema: known.is_some(),
            verdict: verdict(entry, &diff, &differences),
            context: if is_edit { context::of_resource(sides, &differences, verbosity) } else { Vec::new() },
            widenings: policies.widenings,
            unjudged: policies.unjudged.into_iter().collect(),
            differences,
            warnings,
            bearing: None,
            undoes_drift: false,
            looks_perpetual: is_edit && crate::respelling::only_respells(&diff),
            caused_by: Vec::new(),
            effects: Vec::new(),
            leaves_by: None,
            arrives_by: None,
        };
        if section == Section::Changes {
            resource.unjudged.extend(unproven_noise(self.config, &resource, &diff, &maybe_configured));
        }
        drop(diff);
        Ok(Examined { resource, fallback: read.schema.err() })
    }

    fn describe(&self, Entry { plan, section, resource }: Entry<'_>, diff: &Diff<'_>) -> Result<Differences> {
        let tries = resource.change.replace_paths.len().saturating_mul(diff.entries.len());
        let forces = |entry: &reconcile::Entry<'_>| forces_replacement(resource, &diff.trail, entry);
        let listing = Listing {
            lone_noise: section == Section::Changes && resource.change.is(&["update"]),
            forces: (1..=MOST_FORCING_CHECKS).contains(&tries).then_some(&forces),
        };
        let mut differences = self.describer.differences(diff, &listing);
        let holds_block = |value: &Value| value.any(&|part| matches!(part, Value::Block(_)));
        let mut added = differences
            .listed
            .iter_mut()
            .filter(|change| section == Section::Changes && holds_block(&change.after))
            .peekable();
        if added.peek().is_some() {
            let expressions = self.authorship[plan].expressions(resource)?;
            added.for_each(|change| explicit_values::mark(change, &expressions));
        }
        Ok(differences)
    }

    fn judge_policies<'a>(&self, entry: Entry<'_>, sides: [View<'a>; 2], diff: &Diff<'a>) -> Judgement {
        let resource = entry.resource;
        let setting = |descents: &[Descent<'_>]| {
            self.authorship[entry.plan]
                .expressions(resource)
                .map_or(Setting::Unseen, |own| own.setting(descents))
        };
        let subject = Subject {
            type_name: &resource.type_name,
            sides,
            action: Action::of(&resource.change),
            is_gated: entry.section == Section::Changes && self.config.gates.contains(&Gate::Widening),
            reveal: self.config.verbosity.secrets,
            secrets: &self.inputs.secrets,
            setting: &setting,
        };
        // A data source grants nothing.
        if resource.mode == Mode::Managed { subject.judge(diff) } else { Judgement::default() }
    }

    fn warn(
        &self,
        entry: Entry<'_>,
        is_sdk: bool,
        shape: &'e Shape,
        [before, after]: [View<'_>; 2],
        diff: &Diff<'_>,
    ) -> Result<Vec<Warning>> {
        let (reveal, mut found) = (self.describer.verbosity.secrets, Vec::new());
        if entry.resource.change.is(&["update"]) {
            if is_sdk {
                warnings::phantoms(before, after, reveal, &mut found)?;
            }
            let displaced = warnings::displaced(diff);
            if !displaced.is_empty() {
                let written = self.authorship[entry.plan].expressions(entry.resource)?;
                displaced
                    .into_iter()
                    .for_each(|descents| warnings::inherited(descents, &written, reveal, &mut found));
            }
        }
        if is_sdk {
            let spare = || self.spare_hashers.lock().unwrap_or_else(PoisonError::into_inner);
            let mut hashers = spare().pop().unwrap_or_default();
            warnings::colliding(after, shape, &mut hashers, &mut found)?;
            spare().push(hashers);
        }
        Ok(found)
    }

    /// The paths that force a replacement, each cut off where a sensitive map's keys begin.
    fn replace_paths(&self, change: &Change<'_>, sides: [View<'_>; 2]) -> Vec<Vec<Step>> {
        let hides_keys = |holder: &View<'_>| {
            !self.describer.verbosity.secrets && holder.is_sensitive() && holder.kind() != Kind::Object
        };
        let visible = |path: &Vec<Step>| {
            let mut holders = sides.map(Some);
            let is_visible = |step: &&Step| {
                let is_open = !holders.iter().flatten().any(hides_keys);
                holders = holders.map(|holder| match step {
                    Step::Field(name) => holder?.get(name),
                    Step::Index(index) => {
                        holder.filter(|list| *index < list.count()).map(|list| list.child(*index))
                    }
                    _ => None,
                });
                is_open
                    && !matches!(step, Step::Field(name) if holders.iter().all(Option::is_none) && self.inputs.secrets.appear_in(name))
            };
            path.iter().take_while(is_visible).cloned().collect::<Vec<Step>>()
        };
        let mut paths: Vec<Vec<Step>> = change.replace_paths.iter().map(visible).collect();
        paths.sort_by_cached_key(|path| path_text(path));
        paths.dedup();
        paths
    }

    pub(crate) fn output(&self, plan: usize, name: &str, change: &Change<'_>) -> Result<Output> {
        let shape = Shape::untyped(true);
        let mut values = change.values(shape, None)?;
        self.inputs.mark_secrets(change, &mut values, shape)?;
        let (before, after) = (View::root(&values.before, shape), View::root(&values.after, shape));
        let is_sensitive = before.is_sensitive() || after.is_sensitive();
        // An output has no schema to tell names from data, so a sensitive one shows nothing inside it.
        let diff = if is_sensitive && !self.describer.verbosity.secrets {
            Diff::of_secret(shape, after.is_unknown())
        } else {
            diff(before, after)
        };
        self.budget.spend_on_paths(&diff, &values)?;
        let describe = || Ok(self.describer.differences(&diff, &Listing::default()));
        let differences = self.budget.spend_on_differences(&diff, self.config.verbosity, describe)?;
        let action = Action::of(change);
        let whole = match action {
            Action::Create => Some(after),
            Action::Delete => Some(before),
            _ => None,
        };
        let whole = whole.map(|side| self.shown(side.marked(is_sensitive)));
        Ok(Output { plan, name: name.into(), action, actions: spelled(change), differences, whole })
    }

    /// What an action is invoked with.
    pub(crate) fn arguments(&self, action: &plan::Resource<'_>) -> Result<Value> {
        let shape = Shape::untyped(true);
        let mut values = action.change.values(shape, None)?;
        self.inputs.mark_secrets(&action.change, &mut values, shape)?;
        Ok(self.shown(View::root(&values.after, shape)))
    }

    fn shown(&self, view: View<'_>) -> Value {
        let mut shown = value(view, false, self.describer.verbosity);
        strings::open_documents(self.describer, &mut shown);
        shown
    }
}

fn spelled(change: &Change<'_>) -> Vec<String> {
    change.actions.iter().map(|action| action.to_string()).collect()
}
