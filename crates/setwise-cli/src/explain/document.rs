//! The whole explanation, and its text and JSON forms.

use std::collections::{BTreeMap, BTreeSet};

use setwise_wire::Mode;
use setwise_wire::plan::{Plan, Resource, Section};
use setwise_wire::report::Object;

use super::action::Tally;
use super::examine::{Examined, Fallback};
use crate::Look;
use crate::render::{Page, Tone, counted};

/// A note names so many things, and counts the rest.
const MOST_NAMED: usize = 6;

pub(super) struct Document<'p> {
    plan: &'p Plan<'p>,
    has_schema: bool,
    pub(super) is_filtered: bool,
    /// Of the whole plan, whatever is shown.
    pub(super) tally: Tally,
    pub(super) resources: Vec<(&'p Resource<'p>, Examined)>,
    pub(super) drift: Vec<(&'p Resource<'p>, Examined)>,
    pub(super) outputs: Vec<String>,
    missing_types: BTreeSet<(Mode, &'p str)>,
    /// For each type that does not fit its schema, the first sign of it.
    misfits: BTreeMap<&'p str, String>,
}

fn some_of<T: AsRef<str>>(names: impl ExactSizeIterator<Item = T>) -> String {
    let rest = names.len().saturating_sub(MOST_NAMED);
    let named: Vec<String> = names.take(MOST_NAMED).map(|name| name.as_ref().to_owned()).collect();
    if rest > 0 { format!("{} and {rest} more", named.join(", ")) } else { named.join(", ") }
}

impl<'p> Document<'p> {
    pub(super) fn new(plan: &'p Plan<'p>, has_schema: bool) -> Self {
        let (resources, drift, outputs, missing_types, misfits) = Default::default();
        Self {
            plan,
            has_schema,
            is_filtered: false,
            tally: Tally::default(),
            resources,
            drift,
            outputs,
            missing_types,
            misfits,
        }
    }

    pub(super) fn add(&mut self, section: Section, resource: &'p Resource<'p>, mut examined: Examined) {
        match examined.fallback.take() {
            Some(Fallback::NoSchema) => _ = self.missing_types.insert((resource.mode, &resource.type_name)),
            Some(Fallback::Misfit(sign)) => _ = self.misfits.entry(&resource.type_name).or_insert(sign),
            None => {}
        }
        if section == Section::Changes { &mut self.resources } else { &mut self.drift }
            .push((resource, examined));
    }

    pub(super) fn changes_anything(&self) -> bool {
        let plan = self.plan;
        plan.errored
            || self.resources.len() + self.outputs.len() + plan.deferred.len() + plan.invocations.len() > 0
    }

    /// What a reviewer must not miss about the plan as a whole.
    pub(super) fn alarms(&self) -> Vec<String> {
        let plan = self.plan;
        let mut alarms = Vec::new();
        if plan.errored {
            alarms.push(
                "Planning failed: this is only what was planned before the error, and it cannot be applied."
                    .into(),
            );
        } else if plan.incomplete || !plan.deferred.is_empty() {
            alarms.push("This plan is incomplete: another plan and apply will be needed after it.".into());
        }
        if !plan.deferred.is_empty() {
            let deferred = plan
                .deferred
                .iter()
                .map(|(address, reason)| format!("{address} ({})", reason.replace('_', " ")));
            alarms.push(format!("Deferred to a later plan: {}.", some_of(deferred)));
        }
        for (what, addresses) in
            [("Checks that fail", &plan.failed_checks), ("Actions that apply will invoke", &plan.invocations)]
        {
            alarms.extend((!addresses.is_empty()).then(|| format!("{what}: {}.", some_of(addresses.iter()))));
        }
        alarms
    }

    /// How the explanation was made, where that limits it.
    pub(super) fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.has_schema && !self.missing_types.is_empty() {
            notes.push(format!(
                "Read without a schema, because the schema lacks them: {}.",
                some_of(
                    self.missing_types.iter().map(|(mode, name)| format!(
                        "{}{name}",
                        if *mode == Mode::Data { "data." } else { "" }
                    ))
                )
            ));
        } else if !self.missing_types.is_empty() {
            notes.push("No schema: --schema would tell sets from lists and computed values from edits, and add warnings.".into());
        }
        for (name, sign) in &self.misfits {
            notes.push(format!(
                "Read {name} without its schema, which may be from another provider version ({sign})."
            ));
        }
        if self.is_filtered {
            let shown = counted(self.resources.len(), "changed resource");
            notes.push(format!("--address selects {shown}; the count is for the whole plan."));
        }
        notes
    }

    /// A sentence about the drift that is not shown.
    pub(super) fn quiet_drift(&self) -> Option<String> {
        let count = self.drift.iter().filter(|(_, examined)| examined.text.is_empty()).count();
        (count > 0)
            .then(|| format!("Refresh found only noise in {}; --all lists it.", counted(count, "resource")))
    }

    pub(super) fn conclusion(&self) -> String {
        if self.tally == Tally::default() && !self.changes_anything() && !self.is_filtered {
            "No changes.".into()
        } else {
            self.tally.sentence()
        }
    }

    pub(super) fn text(&self, look: Look) -> String {
        let lines = |tone: Tone, lines: &[String]| {
            let mut page = Page::new(look);
            lines.iter().for_each(|line| _ = page.flush_left().put(tone, line));
            page.finish()
        };
        let planned = || {
            self.resources
                .iter()
                .map(|(_, examined)| &*examined.text)
                .chain(self.outputs.iter().map(String::as_str))
        };
        let drifted = || self.drift.iter().map(|(_, examined)| &*examined.text);
        let mut text = String::with_capacity(planned().chain(drifted()).map(str::len).sum::<usize>() + 1024);
        if drifted().any(|lines| !lines.is_empty()) {
            text.push_str(&lines(Tone::Heading, &["Changed outside Terraform:".into()]));
            text.extend(drifted());
            if planned().next().is_some() {
                text.push('\n');
                text.push_str(&lines(Tone::Heading, &["Planned:".into()]));
            }
        }
        text.extend(planned());
        text.extend((!text.is_empty()).then_some('\n'));
        text.push_str(&lines(
            Tone::Faint,
            &self.quiet_drift().into_iter().chain(self.notes()).collect::<Vec<_>>(),
        ));
        text.push_str(&lines(Tone::Alarm, &self.alarms()));
        text + &lines(Tone::Heading, &[self.conclusion()])
    }

    pub(super) fn json(&self) -> String {
        let mut json = String::new();
        Object::write(&mut json, |object| {
            object.text("format_version", "1.0");
            for (key, resources) in [("resources", &self.resources), ("drift", &self.drift)] {
                object.array(key, resources, |out, (_, examined)| out.push_str(&examined.text));
            }
            object.array("outputs", &self.outputs, |out, output| out.push_str(output));
            Object::write(object.key("summary"), |object| {
                let Tally { import, add, change, destroy, forget } = self.tally;
                let counts = [
                    ("import", import),
                    ("add", add),
                    ("change", change),
                    ("destroy", destroy),
                    ("forget", forget),
                ];
                counts.into_iter().for_each(|(key, count)| object.raw(key, count));
            });
            object.raw("errored", self.plan.errored);
            object.raw(
                "complete",
                !self.plan.errored && !self.plan.incomplete && self.plan.deferred.is_empty(),
            );
            object.texts("deferred", self.plan.deferred.iter().map(|(address, _)| address));
            object.texts("failed_checks", &self.plan.failed_checks);
            object.texts("invocations", &self.plan.invocations);
            object.texts("notes", self.notes());
        });
        json + "\n"
    }
}
