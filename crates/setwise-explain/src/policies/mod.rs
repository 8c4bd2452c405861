//! Says where an IAM-style policy comes to allow what it did not.
//!
//! The policies in one attribute are judged together, by themselves: nothing is known of other
//! policies, or of which actions exist. It works on what a change shows, so it never sees a secret.

mod coverage;
mod statement;

use std::fmt;

use setwise_model::{Arena, Shape, Step, View};
use setwise_report::{Change, Differences, Value};
use setwise_spelling::POLICY;

use crate::secrets::Secrets;
use coverage::Judge;
use statement::Statement;

/// A statement through which a policy allows more than it did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Widening {
    /// The resource's attribute that holds the policy.
    pub attribute: String,
    /// The statement's `Sid`.
    pub sid: Option<String>,
    /// Whether a `Deny` stops applying. Otherwise an `Allow` starts to.
    pub lifts_deny: bool,
    /// What is newly allowed or no longer denied, by `Action`, `Resource` and `Principal`, each
    /// maybe with `Not`. Empty if only the `Condition` differs.
    pub parts: Vec<(String, Vec<String>)>,
}

impl fmt::Display for Widening {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let statement = self.sid.as_ref().map_or("a statement".into(), |sid| format!("statement {sid}"));
        let what: Vec<String> =
            self.parts.iter().map(|(name, values)| format!("{name} {}", values.join(", "))).collect();
        match (self.lifts_deny, what.is_empty()) {
            (false, false) => write!(f, "{statement} now allows {}", what.join("; ")),
            (true, false) => write!(f, "{statement} no longer denies {}", what.join("; ")),
            (false, true) => write!(f, "{statement} now allows where its Condition did not"),
            (true, true) => write!(f, "{statement} no longer denies everywhere that its Condition did"),
        }
    }
}

/// Whether a text, if it is JSON, holds statements. A firewall's rules have a `Statement` too, but no `Effect`.
pub(crate) fn is_policy(text: &str) -> bool {
    text.contains("\"Statement\"") && text.contains("\"Effect\"")
}

/// A resource that comes or goes has none.
pub(crate) fn widenings(differences: &Differences, secrets: &Secrets) -> Vec<Widening> {
    let changes: Vec<&Change> = differences.changes().collect();
    let mut found = Vec::new();
    for changes in changes.chunk_by(|a, b| a.path.first() == b.path.first()) {
        let Some(Step::Field(attribute) | Step::Key(attribute)) = changes[0].path.first() else { continue };
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for change in changes {
            collect(&change.before, &mut before);
            collect(&change.after, &mut after);
        }
        let is_unseen = |value: &Value| matches!(value, Value::Unknown | Value::Sensitive);
        if before.len() + after.len() == 0 || changes.iter().any(|change| is_unseen(&change.before)) {
            continue;
        }
        let mut judge = Judge::for_policies_of(before.iter().chain(&after).map(|(size, _)| size).sum());
        let (old, new) = (statements(&before), statements(&after));
        // A `Deny` may live on in a policy that cannot be seen.
        let may_lift = !changes.iter().any(|change| change.after.any(&is_unseen));
        for (statement, parts) in judge.widenings(&old, &new) {
            let shown = |(name, values): (&str, Vec<String>)| {
                (name.to_owned(), values.iter().map(|value| secrets.text(value)).collect())
            };
            found.extend((may_lift || !statement.denies).then(|| Widening {
                attribute: attribute.clone(),
                sid: statement.sid.map(|sid| secrets.text(sid)),
                lifts_deny: statement.denies,
                parts: parts.into_iter().map(shown).collect(),
            }));
        }
    }
    found
}

/// Each policy in a value, with the size of its text.
fn collect(value: &Value, found: &mut Vec<(usize, Arena)>) {
    found.extend(
        value
            .as_str()
            .filter(|text| is_policy(text))
            .and_then(|text| Some((text.len(), (POLICY.parse)(text)?))),
    );
    value
        .members()
        .iter()
        .chain(value.entries().map(|(_, entry)| entry))
        .for_each(|part| collect(part, found));
}

fn statements(policies: &[(usize, Arena)]) -> Vec<Statement<'_>> {
    let mut found = Vec::new();
    policies
        .iter()
        .for_each(|(_, policy)| Statement::collect(View::root(policy, Shape::dynamic()), &mut found));
    found
}
