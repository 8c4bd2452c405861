//! A statement through which a policy allows more, and the sentence that says so.

use std::fmt;

/// The most values of each part that are named to identify a statement.
const MOST_NAMED: usize = 3;

/// The names of a statement's parts, such as `Action` or `NotResource`, each with values.
pub(super) type Parts = Vec<(String, Vec<String>)>;

/// A statement through which a policy allows more than it did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Widening {
    /// The resource's attribute that holds the policy.
    pub attribute: String,
    /// Where the policy lies in a larger document, such as `Resources.Guest.Properties.PolicyDocument`.
    pub location: Option<String>,
    /// The statement's position in its policy, from 1. For a `Deny` it is that in the old policy.
    pub number: usize,
    /// The statement's `Sid`.
    pub sid: Option<String>,
    /// Whether a `Deny` stops applying. Otherwise an `Allow` starts to.
    pub lifts_deny: bool,
    /// What is newly allowed or no longer denied, by `Action`, `Resource` and `Principal`, each
    /// maybe with `Not`. Empty if only the `Condition` differs.
    pub parts: Vec<(String, Vec<String>)>,
    /// The conditions that an `Allow` has lost or loosened, or that a `Deny` has gained or
    /// tightened, each as its operator and key: `Bool aws:MultiFactorAuthPresent`.
    pub conditions: Vec<String>,
    /// All that the statement applies to, in the form of [`Self::parts`], which tells it from the
    /// others. Empty if it is its policy's only statement.
    pub statement: Vec<(String, Vec<String>)>,
}

fn listed<'p>(parts: impl Iterator<Item = &'p (String, Vec<String>)>, most: usize) -> String {
    let part = |(name, values): &(String, Vec<String>)| match values.split_at(values.len().min(most)) {
        (named, []) => format!("{name} {}", named.join(", ")),
        (named, rest) => format!("{name} {} and {} more", named.join(", "), rest.len()),
    };
    parts.map(part).collect::<Vec<_>>().join("; ")
}

impl fmt::Display for Widening {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(f, "in {location}, ")?;
        }
        let is_news =
            |name: &String| self.parts.iter().any(|part| part.0 == *name) && self.conditions.is_empty();
        match (&self.sid, listed(self.statement.iter().filter(|part| !is_news(&part.0)), MOST_NAMED)) {
            (Some(sid), _) => write!(f, "statement {sid} ")?,
            (None, rest) if rest.is_empty() => write!(f, "statement {} ", self.number)?,
            (None, rest) => write!(f, "statement {} ({rest}) ", self.number)?,
        }
        let (parts, conditions) = (listed(self.parts.iter(), usize::MAX), self.conditions.join(", "));
        let [by_parts, by_conditions, otherwise] = match self.lifts_deny {
            false => ["now allows", "has lost or loosened its Condition on", "now applies more widely"],
            true => ["no longer denies", "has gained or tightened a Condition on", "now applies less widely"],
        };
        match (parts.is_empty(), conditions.is_empty()) {
            (false, false) => write!(f, "{by_parts} {parts}, and {by_conditions} {conditions}"),
            (false, true) => write!(f, "{by_parts} {parts}"),
            (true, false) => write!(f, "{by_conditions} {conditions}"),
            (true, true) => f.write_str(otherwise),
        }
    }
}
