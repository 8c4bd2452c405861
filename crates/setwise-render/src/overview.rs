//! Writes the sentences that close a review, in text and Markdown alike: notes, unlisted drift,
//! alarms such as a failed check, and the count.

use setwise_explain::{Action, Bearing, Conclusion, Note, Resource, Review, Summary};
use setwise_report::words::counted;

use crate::OutputStyle;
use crate::addresses::shortened;
use crate::markdown::Sentence;
use crate::remarks::in_plan;

/// The most things that a sentence names. The rest are counted.
const MOST_NAMED: usize = 6;

pub(crate) fn conclusion(review: &Review) -> String {
    let Summary { import, add, change, destroy, forget, invoke, .. } = review.summary;
    let optional = |count: usize, text: String| if count > 0 { text } else { String::new() };
    match (review.conclusion, review.summary == Summary::default()) {
        (Conclusion::NoChanges, true) if !review.notes.contains(&Note::Selection) => "No changes.".into(),
        (Conclusion::UpdatesState, true) => {
            let count = review.drift.iter().filter(|drift| drift.bearing != Some(Bearing::Noise)).count();
            let what = if count == 0 {
                "with noise alone".into()
            } else {
                format!("of {}", counted(count, "resource"))
            };
            format!("Refresh only: applying updates the state {what}, and changes no object.")
        }
        _ => format!(
            "Plan: {}{add} to add, {change} to change, {destroy} to destroy{}.{}",
            optional(import, format!("{import} to import, ")),
            optional(forget, format!(", {forget} to forget")),
            optional(invoke, format!(" Actions: {invoke} to invoke.")),
        ),
    }
}

/// What a reviewer must not miss about each plan.
pub(crate) fn alarms(review: &Review) -> Vec<Sentence> {
    let mut all = Vec::new();
    for (index, plan) in review.plans.iter().enumerate() {
        let mut alarms = Vec::new();
        if plan.errored {
            alarms.push(Sentence::of(
                "Planning failed: this is only what was planned before the error, and it cannot be applied",
            ));
        } else if plan.incomplete {
            alarms.push(Sentence::of(
                "This plan is incomplete: another plan and apply will be needed after it",
            ));
        }
        if !plan.deferred.is_empty() {
            let deferred = plan.deferred.iter().map(|change| {
                Sentence::default()
                    .quote(&change.address)
                    .words(" (")
                    .quote(change.reason.replace('_', " "))
                    .words(")")
            });
            alarms.push(Sentence::of("Deferred to a later plan: ").list(", ", MOST_NAMED, deferred));
        }
        let mut ended: Vec<Sentence> = alarms.into_iter().map(|alarm| alarm.words(".")).collect();
        for check in &plan.failed_checks {
            let fails = Sentence::default().quote(&check.address);
            let messages = check.messages.iter().map(|message| {
                Sentence::default().quote(message.split_whitespace().collect::<Vec<_>>().join(" "))
            });
            ended.push(if check.messages.is_empty() {
                fails.words(" fails.")
            } else {
                fails.words(" fails: ").list(" ", MOST_NAMED, messages)
            });
        }
        let place = |alarm: Sentence| match in_plan(review, index) {
            Some(plan) => alarm.words(" (").then(plan).words(")"),
            None => alarm,
        };
        all.extend(ended.into_iter().map(place));
    }
    all.extend(crate::relations::alarms(review));
    all.extend(crate::findings::gates(review));
    all
}

/// How the review was made, where that limits it.
pub(crate) fn notes(review: &Review) -> Vec<Sentence> {
    let sentence = |note: &Note| match note {
        Note::NoSchema => Sentence::of(
            "No schema: --schema would tell sets from lists and computed values from edits, and add warnings.",
        ),
        Note::MissingTypes(names) => Sentence::of("Read without a schema, because the schema lacks them: ")
            .quotes(MOST_NAMED, names)
            .words("."),
        Note::Misfit { type_name, sign } => Sentence::of("Read ")
            .quote(type_name)
            .words(" without its schema, which may be from another provider version (")
            .quote(sign)
            .words(")."),
        Note::Selection => Sentence::of(format!(
            "--address selects {}; the count is for the whole plan.",
            counted(review.resources.len(), "changed resource")
        )),
    };
    review.notes.iter().map(sentence).collect()
}

/// The drift that gets lines of its own, the relevant first.
pub(crate) fn listed_drift(review: &Review, style: OutputStyle) -> Vec<&Resource> {
    let is_listed = |drift: &&Resource| {
        drift.bearing == Some(Bearing::Relevant)
            || (style.all && (drift.verdict.is_real() || !drift.differences.is_empty()))
    };
    let mut listed: Vec<&Resource> = review.drift.iter().filter(is_listed).collect();
    listed.sort_by_key(|drift| (drift.bearing != Some(Bearing::Relevant), drift.action != Action::Delete));
    listed
}

/// Sentences on the rest of the drift. What the plan undoes is said beside the planned change.
pub(crate) fn other_drift(review: &Review, style: OutputStyle) -> Vec<Sentence> {
    if style.all {
        return Vec::new();
    }
    let those = |bearing: Bearing| review.drift.iter().filter(move |drift| drift.bearing == Some(bearing));
    let mut sentences = Vec::new();
    for (is_deleted, what) in [
        (true, "Deleted outside Terraform, and not in the plan: "),
        (false, "Drift that the plan does not depend on: "),
    ] {
        let unrelated =
            || those(Bearing::Unrelated).filter(move |drift| (drift.action == Action::Delete) == is_deleted);
        let names = shortened(unrelated().map(|drift| &*drift.address), false);
        if !names.is_empty() {
            sentences.push(Sentence::of(what).quotes(MOST_NAMED, names).words("; --all shows it."));
        }
    }
    let noisy = those(Bearing::Noise).count();
    sentences.extend((noisy > 0).then(|| {
        Sentence::of(format!("Refresh found only noise in {}; --all lists it.", counted(noisy, "resource")))
    }));
    sentences
}
