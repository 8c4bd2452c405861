//! The closing lines of a run: what became of each rule, and which calls of Terraform were intercepted.
//!
//! A rule is reported as idle only if a call really went through its provider, because the user may
//! delete an idle rule.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::session::unit;
use crate::invocation::Invocation;

const NOTHING_APPLIED: &str = "no rule was applied";
const WAYS_PAST: &str =
    "a call by a full path, or through `env -i`, `sudo` or a container, goes past setwise";

/// What became of a rule. If several calls disagree, the earliest variant wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum RuleStatus {
    Fired,
    Idle,
    ForAnotherProvider,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Outcome {
    /// It was `init` or the like.
    NoResources,
    NoRulesFile,
    /// It was refused, interrupted before Terraform started, or killed.
    Stopped,
    /// Terraform ran, and connected to none of the providers that it was offered.
    NotConnected,
    /// `learn` watched it, and there were no rules yet.
    Watched,
    /// Each rule of the file, with the place that it is for.
    Served {
        file: String,
        rules: Vec<(String, RuleStatus)>,
    },
}

/// One call of Terraform.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Record {
    /// Unique, and in the order of time.
    pub(super) id: String,
    title: String,
    directory: String,
    pub(super) outcome: Outcome,
}

impl Record {
    pub(super) fn new(call: &Invocation, outcome: Outcome) -> Self {
        let time = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        let directory = std::env::current_dir().unwrap_or_default().join(call.directory());
        let directory = unit(&directory).to_string_lossy().into();
        Self { id: format!("{time:024}-{}", std::process::id()), title: call.title(), directory, outcome }
    }

    /// A call that needed rules and got none is shown with its directory and the reason.
    fn describe(&self, root: &Path) -> String {
        let reason = match self.outcome {
            Outcome::NoResources | Outcome::Watched | Outcome::Served { .. } => return self.title.clone(),
            Outcome::NoRulesFile => "no rules file",
            Outcome::Stopped => "stopped",
            Outcome::NotConnected => "it asked setwise for no provider",
        };
        match shorten(Path::new(&self.directory), root).as_str() {
            "" => format!("{} ({reason})", self.title),
            directory => format!("{} in {directory} ({reason})", self.title),
        }
    }
}

pub(super) fn shorten(path: &Path, root: &Path) -> String {
    path.strip_prefix(root).unwrap_or(path).display().to_string()
}

/// One line for each rules file. The list of calls is appended to that line if there is only one, and
/// otherwise follows the lines.
pub(super) fn summary(records: &[Record], root: &Path) -> Vec<String> {
    let mut files: BTreeMap<&str, BTreeMap<(usize, &str), RuleStatus>> = BTreeMap::new();
    for record in records {
        let Outcome::Served { file, rules } = &record.outcome else { continue };
        let known = files.entry(file).or_default();
        for (position, (place, status)) in rules.iter().enumerate() {
            let best = known.entry((position, place)).or_insert(*status);
            *best = (*best).min(*status);
        }
    }
    let mut lines: Vec<String> = files
        .iter()
        .map(|(file, rules)| format!("{}: {}", shorten(Path::new(file), root), account_for(rules)))
        .collect();
    let calls = calls(records, root);
    let may_have_missed_one = records.iter().all(|record| matches!(record.outcome, Outcome::NoResources));
    let has_watched = records.iter().any(|record| matches!(record.outcome, Outcome::Watched));
    match &mut lines[..] {
        [] if has_watched => lines.push(calls),
        [] if may_have_missed_one => lines.push(format!("{NOTHING_APPLIED}; {calls}; {WAYS_PAST}")),
        [] => lines.push(format!("{NOTHING_APPLIED}; {calls}")),
        [only] => *only += &format!("; {calls}"),
        _ => lines.push(calls),
    }
    lines
}

fn account_for(rules: &BTreeMap<(usize, &str), RuleStatus>) -> String {
    let mut groups: BTreeMap<RuleStatus, Vec<String>> = BTreeMap::new();
    for ((position, place), status) in rules {
        groups.entry(*status).or_default().push(format!("rule[{position}] {place}"));
    }
    let none = (!groups.contains_key(&RuleStatus::Fired)).then(|| "no rule fired".to_owned());
    let listed = groups.iter().map(|(status, rules)| {
        let heading = match status {
            RuleStatus::Fired => "fired",
            RuleStatus::Idle => "idle",
            RuleStatus::ForAnotherProvider => "for no provider here",
        };
        format!("{heading}: {}", rules.join(", "))
    });
    none.into_iter().chain(listed).collect::<Vec<_>>().join("; ")
}

fn calls(records: &[Record], root: &Path) -> String {
    let mut counted: BTreeMap<String, (usize, usize)> = BTreeMap::new();
    for (position, record) in records.iter().enumerate() {
        counted.entry(record.describe(root)).or_insert((position, 0)).1 += 1;
    }
    let mut counted: Vec<_> = counted.into_iter().collect();
    counted.sort_by_key(|&(_, (first, _))| first);
    let calls: Vec<String> = counted
        .into_iter()
        .map(|(call, (_, count))| if count == 1 { call } else { format!("{call} ({count} times)") })
        .collect();
    format!("calls met: {}", if calls.is_empty() { "none".into() } else { calls.join(", ") })
}

#[cfg(test)]
mod tests {
    use super::RuleStatus::{Fired, ForAnotherProvider, Idle};
    use super::*;

    fn call(title: &str, directory: &str, outcome: Outcome) -> Record {
        Record { id: String::new(), title: title.into(), directory: directory.into(), outcome }
    }

    fn served(file: &str, statuses: [RuleStatus; 3]) -> Record {
        let rules = ["x.a", "x.b", "y"].into_iter().map(String::from).zip(statuses).collect();
        call("tofu plan", "/live", Outcome::Served { file: file.into(), rules })
    }

    #[test]
    fn a_rule_that_fired_in_any_call_has_fired() {
        let records = [
            call("tofu init", "/live", Outcome::NoResources),
            served("/live/setwise.toml", [Idle, ForAnotherProvider, ForAnotherProvider]),
            served("/live/setwise.toml", [Fired, Idle, ForAnotherProvider]),
            call("tofu plan", "/live/b", Outcome::NoRulesFile),
        ];
        assert_eq!(
            summary(&records, Path::new("/live")),
            ["setwise.toml: fired: rule[0] x.a; idle: rule[1] x.b; for no provider here: rule[2] y; \
              calls met: tofu init, tofu plan (2 times), tofu plan in b (no rules file)"]
        );
    }

    #[test]
    fn each_file_has_a_line_of_its_own() {
        let records = [served("/live/a/setwise.toml", [Idle; 3]), served("/rules.toml", [Fired; 3])];
        assert_eq!(
            summary(&records, Path::new("/live")),
            [
                "a/setwise.toml: no rule fired; idle: rule[0] x.a, rule[1] x.b, rule[2] y",
                "/rules.toml: fired: rule[0] x.a, rule[1] x.b, rule[2] y",
                "calls met: tofu plan (2 times)"
            ]
        );
    }

    #[test]
    fn a_first_learn_has_no_rules_to_account_for() {
        let records = [call("tofu apply", "/live", Outcome::Watched)];
        assert_eq!(summary(&records, Path::new("/live")), ["calls met: tofu apply"]);
    }

    #[test]
    fn no_rule_is_idle_unless_a_provider_was_served() {
        let remote = [call("tofu apply", "/live", Outcome::NotConnected)];
        assert_eq!(
            summary(&remote, Path::new("/live")),
            ["no rule was applied; calls met: tofu apply (it asked setwise for no provider)"]
        );
        assert_eq!(
            summary(&[], Path::new("/")),
            [format!("no rule was applied; calls met: none; {WAYS_PAST}")]
        );
    }
}
