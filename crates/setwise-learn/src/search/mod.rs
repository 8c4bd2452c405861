//! Searches for the narrowest rules under which a resource has no difference left.
//!
//! Each difference comes with a list of *remedies*, rules that might end it, with those that hide least
//! first. A round tries the next remedy of every difference at once, and keeps those whose difference
//! went away. At the end, each rule is dropped if no difference comes back without it.
//!
//! It takes at most `2 * MOST_ROUNDS + MOST_DRAFTS` trials, however many differences there are.

mod added;
mod candidates;
mod differences;
mod evidence;
mod literals;
mod problems;
mod remedies;
mod spellings;
mod synonyms;

use std::collections::HashSet;

pub(crate) use differences::column;
pub(crate) use evidence::{Evidence, Update, Write};
pub(crate) use problems::{Comparison, Context, Probe, Remainder, Stage};

use crate::draft::Draft;

const MOST_ROUNDS: usize = 16;
/// The most rules for one resource.
const MOST_DRAFTS: usize = 64;

/// A resource on which rules can be tried.
pub(crate) trait Trial: Send {
    /// Whether the draft may be written at all. One that quotes a secret may not.
    fn allows(&self, draft: &Draft) -> bool;

    /// Whether these drafts fit the schema and the rules in force.
    fn accepts(&mut self, drafts: &[Draft]) -> bool;

    /// What still differs under the drafts. `None` if they cannot be tried.
    fn run(&mut self, drafts: &[Draft]) -> impl Future<Output = Option<Remainder>> + Send;
}

/// One remedy for one problem.
struct Attempt {
    problem: String,
    /// It may help only together with a later one, by pairing elements or by opening a document.
    prepares: bool,
    drafts: Vec<Draft>,
}

/// The drafts that helped, and what differs in spite of them. `remainder` is what differs without any.
pub(crate) async fn search(trial: &mut impl Trial, mut remainder: Remainder) -> (Vec<Draft>, Remainder) {
    let (mut kept, mut tried) = (Vec::new(), HashSet::new());
    for _ in 0..MOST_ROUNDS {
        let attempts = next_attempts(trial, &remainder, &mut tried);
        if attempts.is_empty() || attempts.len() > MOST_DRAFTS {
            break;
        }
        let mut attempts = accepted(trial, &kept, attempts);
        let all = joined(&kept, &attempts);
        if attempts.is_empty() || all.len() > MOST_DRAFTS {
            continue;
        }
        let left = trial.run(&all).await;
        let Some(left) = left.filter(|left| remainder.is_inconsistent || !left.is_inconsistent) else {
            continue;
        };
        let count = attempts.len();
        attempts.retain(|attempt| attempt.prepares || !left.problems.contains_key(&attempt.problem));
        let helpful = joined(&kept, &attempts);
        let left = match attempts.len() {
            0 => None,
            helped if helped == count => Some(left),
            _ => trial.run(&helpful).await,
        };
        if let Some(left) = left {
            (kept, remainder) = (helpful, left);
        }
    }
    (kept, remainder)
}

/// The drafts without those that change nothing that Terraform sees. The broadest are left out first.
pub(crate) async fn narrow(
    trial: &mut impl Trial,
    mut drafts: Vec<Draft>,
    remainder: &Remainder,
) -> Vec<Draft> {
    drafts.sort_by_key(|draft| (draft.rank(), draft.path.len()));
    for index in (0..drafts.len()).rev() {
        let draft = drafts.remove(index);
        if !trial.run(&drafts).await.is_some_and(|without| without.is_within(remainder)) {
            drafts.insert(index, draft);
        }
    }
    drafts
}

/// The first untried remedy of each problem of the earliest stage that has one.
fn next_attempts(trial: &impl Trial, remainder: &Remainder, tried: &mut HashSet<String>) -> Vec<Attempt> {
    for stage in Stage::ALL {
        let (mut attempts, mut has_problems) = (Vec::new(), false);
        for (id, problem) in remainder.problems.iter().filter(|(_, problem)| problem.stage == stage) {
            has_problems = true;
            let is_new = |drafts: &&Vec<Draft>| {
                let text: Option<String> = drafts.iter().map(Draft::text).collect();
                text.is_some_and(|text| tried.insert(format!("{id}\n{text}")))
                    && drafts.iter().all(|draft| trial.allows(draft))
            };
            attempts.extend(problem.remedies.iter().find(is_new).map(|drafts| Attempt {
                problem: id.clone(),
                prepares: stage < Stage::Value,
                drafts: drafts.clone(),
            }));
        }
        // While a value differs, the later stages show only what follows from that.
        if !attempts.is_empty() || (has_problems && stage == Stage::Value) {
            return attempts;
        }
    }
    Vec::new()
}

/// The attempts that fit the schema, found by halving.
fn accepted(trial: &mut impl Trial, kept: &[Draft], mut attempts: Vec<Attempt>) -> Vec<Attempt> {
    if trial.accepts(&joined(kept, &attempts)) {
        return attempts;
    } else if attempts.len() == 1 {
        return Vec::new();
    }
    let later = attempts.split_off(attempts.len() / 2);
    [attempts, later].into_iter().flat_map(|half| accepted(trial, kept, half)).collect()
}

/// Each draft once: several remedies may need one `key`.
fn joined(kept: &[Draft], attempts: &[Attempt]) -> Vec<Draft> {
    let mut texts = HashSet::new();
    let all = kept.iter().chain(attempts.iter().flat_map(|attempt| &attempt.drafts));
    all.filter(|draft| texts.insert(draft.text())).cloned().collect()
}
