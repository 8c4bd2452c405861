//! Turns findings into rules to add, and into what to tell the user.

use std::collections::{BTreeMap, BTreeSet};

use super::findings::{Finding, Findings, Occasion, Place, StoredState, Verdict};
use super::secrets::Marks;
use crate::draft::{Draft, attribute_of, share_questions};
use crate::identity::Identity;
use crate::{Addition, Fate, printable};

/// The most resources that are named above one message.
const MOST_NAMED: usize = 3;

/// The rules and the messages that result from one command. It holds no secret, except in the `pairs` of
/// its additions.
pub struct Lesson {
    /// The rules for [`amend`](crate::amend).
    pub additions: Vec<Addition>,
    entries: Vec<Entry>,
}

/// What to say of one resource.
struct Entry {
    type_name: String,
    /// Such as `name = "app"`.
    label: Option<String>,
    headline: String,
    /// The position of each of its additions, with what was seen there.
    rules: Vec<(usize, String)>,
    remarks: Vec<&'static str>,
    unended: Option<String>,
}

impl Findings {
    /// `states` are the texts of Terraform's state before and after the command, which say what is sensitive.
    /// Without them, nothing is written that repeats a value which is or may have been configured.
    pub fn lesson(self, states: &[String]) -> Lesson {
        let mut marks = Marks::default();
        states.iter().for_each(|state| marks.add_state(state));
        let mut findings = self.resources;
        // They came in the order in which their watches ended.
        findings.sort_by_cached_key(|finding| {
            (finding.type_name.clone(), finding.identities.first().map(|(identity, ..)| identity.to_json()))
        });
        let mut lesson = Lesson { additions: Vec::new(), entries: Vec::new() };
        findings.iter().for_each(|finding| lesson.add(finding, &marks));
        lesson
    }
}

impl Lesson {
    fn add(&mut self, finding: &Finding, marks: &Marks) {
        let type_name = &finding.type_name;
        let identities =
            || finding.identities.iter().filter(|(_, origins, _)| marks.clear(type_name, origins));
        let listed = |places: &[Place]| {
            let shown = places.iter().map(|place| match marks.clear(type_name, &place.origins) {
                true => &*place.path,
                false => attribute_of(&place.path),
            });
            shown
                .collect::<BTreeSet<_>>()
                .iter()
                .map(|path| format!("`{path}`"))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let places = listed(&finding.places);
        let mut entry = Entry {
            type_name: type_name.clone(),
            label: identities().next().map(|(identity, ..)| label(identity)),
            headline: match finding.occasion {
                _ if places.is_empty() => "it could not be watched".into(),
                Occasion::NextPlan => format!("straight after the apply, the next plan changes {places}"),
                Occasion::InconsistentResult { .. } => {
                    format!("the result of the apply is inconsistent with its plan in {places}")
                }
                Occasion::PlanAlone => format!("the plan only respells {places}"),
            },
            rules: Vec::new(),
            remarks: Vec::new(),
            unended: None,
        };
        match &finding.verdict {
            Verdict::Ended(_)
                if !finding.drafts.iter().all(|(_, origins)| marks.clear(type_name, origins)) =>
            {
                entry.remarks.push(if marks.knows(type_name) { HOLDS_SECRET } else { STATE_UNKNOWN });
            }
            Verdict::Ended(stored_state) => {
                let only =
                    identities().find(|(.., can_tie)| *can_tie).map(|(identity, ..)| identity.to_json());
                let occasion = if finding.occasion == Occasion::PlanAlone {
                    "In one plan"
                } else {
                    "Seen after an apply"
                };
                let mut drafts: Vec<Draft> = finding.drafts.iter().map(|(draft, _)| draft.clone()).collect();
                share_questions(&mut drafts, only.is_some());
                for draft in &drafts {
                    entry.rules.push((self.additions.len(), format!("`{}` {}", draft.path, draft.seen)));
                    self.additions.push(draft.addition(type_name, only.as_deref(), occasion));
                }
                entry.remarks.extend(match (finding.occasion, stored_state) {
                    (Occasion::InconsistentResult { is_create: true }, _) => Some(TAINTED),
                    (_, StoredState::Settled) => None,
                    (_, StoredState::IsUpdatedOnce) => Some(UPDATED_ONCE),
                    (_, StoredState::IsReplacedOnce) => Some(REPLACED_ONCE),
                });
            }
            Verdict::Unended(places) => entry.unended = Some(listed(places)),
            Verdict::Passed if finding.occasion == Occasion::NextPlan => entry.remarks.push(PASSED),
            Verdict::Passed => entry.remarks.push(TOO_EARLY),
            Verdict::Unwatched => entry.remarks.push(UNWATCHED),
        }
        self.entries.push(entry);
    }

    /// The message for the user, in lines. `fates` has one entry for each addition, or none if the file could
    /// not be changed. Resources of which the same is to be said share a paragraph.
    pub fn message(&self, file: &str, fates: &[Fate]) -> Vec<String> {
        let mut paragraphs: BTreeMap<(&str, Vec<String>), Vec<Option<&str>>> = BTreeMap::new();
        for entry in &self.entries {
            let mut lines = vec![entry.headline.clone()];
            for (index, seen) in &entry.rules {
                let addition = &self.additions[*index];
                let key = addition.rule.settings[0].key();
                lines.push(match fates.get(*index) {
                    Some(Fate::Added) => format!("{seen}. Added a rule with `{key}`."),
                    Some(Fate::Asked) => format!("{seen}. Added a rule with `{key}`, commented out."),
                    Some(Fate::WasAsked) => format!("{seen}. Its `{key}` rule is still commented out."),
                    Some(Fate::WasLive) => format!("{seen}. The file has its `{key}` rule already."),
                    Some(Fate::Clashes) => {
                        format!("{seen}. That cannot be joined with the `compare` that the file has there.")
                    }
                    None => format!("{seen}. A rule with `{key}` would end it."),
                });
                lines.extend(addition.question.as_ref().map(|question| format!("  {question}")));
            }
            lines.extend(entry.unended.as_ref().map(|places| {
                format!(
                    "No rule can help with {places}, so none was written. If the API means the same by its answer, \
                     write that in the configuration. If not, the write was lost, and the provider must be fixed."
                )
            }));
            lines.extend(entry.remarks.iter().map(|&remark| remark.to_owned()));
            paragraphs.entry((&entry.type_name, lines)).or_default().push(entry.label.as_deref());
        }
        let mut out = Vec::new();
        for ((type_name, lines), labels) in paragraphs {
            out.push(format!("{type_name}{}: {}", named(&labels), lines[0]));
            out.extend(lines[1..].iter().map(|line| format!("  {line}")));
        }
        if fates.contains(&Fate::Added) {
            out.push(format!("{file} has new rules. Read their comments, and use them with `setwise run`."));
        }
        if fates.iter().any(|fate| matches!(fate, Fate::Asked | Fate::WasAsked)) {
            out.push(format!(
                "To accept a commented-out rule in {file}, answer its question and remove `#? ` from its lines."
            ));
        }
        out.iter().map(|line| printable(line)).collect()
    }
}

const HOLDS_SECRET: &str =
    "A rule would end it, but would have to repeat a sensitive value or key, so none was written.";
const STATE_UNKNOWN: &str = "A rule would end it, but would repeat a configured value or key. The state, which says \
                             what is sensitive, could not be read, so none was written.";
const TAINTED: &str = "Terraform has tainted it, so the next apply replaces it, unless you `untaint` it.";
const UPDATED_ONCE: &str =
    "The state holds the API's answer, so with the rules it takes one more apply to settle.";
const REPLACED_ONCE: &str =
    "The state holds the API's answer, so with the rules the next apply replaces it once more.";
const PASSED: &str = "The API was only slow to show the write, so it needs no rule.";
const TOO_EARLY: &str =
    "The API was only slow to show the write. No rule can help: the provider must be fixed to wait for it.";
const UNWATCHED: &str = "The provider did not read it or plan it again, so no rule could be tried.";

fn label(identity: &Identity) -> String {
    identity.0.iter().map(|(name, value)| format!("{name} = \"{value}\"")).collect::<Vec<_>>().join(", ")
}

/// Such as ` (name = "a"; name = "b"; 7 more)`.
fn named(labels: &[Option<&str>]) -> String {
    let shown: Vec<&str> = labels.iter().flatten().copied().take(MOST_NAMED).collect();
    match (shown.join("; "), labels.len() - shown.len()) {
        (_, 1) if shown.is_empty() => String::new(),
        (_, count) if shown.is_empty() => format!(" ({count} resources)"),
        (shown, 0) => format!(" ({shown})"),
        (shown, more) => format!(" ({shown}; {more} more)"),
    }
}
