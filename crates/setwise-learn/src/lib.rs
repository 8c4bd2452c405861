//! Finds the rules that end a perpetual diff, from a plan made straight after an apply.
//!
//! # Guarantees
//!
//! - Each rule was replayed through `refresh`, as around a provider, and a change goes with it that
//!   stays without it.
//! - A replay is no proof, since `local` removes any change. So each rule also needs [`Evidence`].
//! - No suggestion holds a secret.

mod differences;
mod print;
mod remedies;
mod search;
mod spellings;

use setwise_explain::Updates;
use setwise_model::Result;
use setwise_rules::Rule;

use search::{Findings, TypeChanges};

/// What a plan's changes come to.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Suggestions {
    /// The rules, by type, and within a type those that hide least first.
    pub rules: Vec<Suggestion>,
    /// The changes that no rule here explains.
    pub real: Vec<RealChange>,
    /// Rules were left out, because the plan holds real changes and so may hold ordinary edits too.
    pub has_doubts: bool,
}

/// One rule.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Suggestion {
    /// The rule, as a table of a rules file.
    pub toml: String,
    /// The resources in which it ends a change.
    pub addresses: Vec<String>,
    /// What it hides from then on, as a sentence.
    pub hides: String,
    /// An ordinary edit would look the same: only the plan's being made straight after an apply says
    /// that it is none.
    pub is_presumed: bool,
}

/// A resource that still changes under the rules.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RealChange {
    /// Its address.
    pub address: String,
    /// The attributes that change; none if it is created or destroyed, or has no schema.
    pub attributes: Vec<String>,
}

/// Why a change is taken to be the API's doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    /// The values say so: one respells the other, or is a placeholder.
    Plain,
    /// It is what APIs do, such as returning nothing, but an edit could look the same. Either the state
    /// held the configured value until this plan's refresh, or the plan has no real change.
    Likely,
    /// An element that nobody configured, which is also what an intruder leaves. It needs both.
    Possible,
}

/// The rules for the changing resources of some plans.
pub fn suggest(Updates { types, others, secrets }: Updates) -> Result<Suggestions> {
    let types: Vec<TypeChanges> = types.into_iter().map(TypeChanges::new).collect();
    let mut real: Vec<RealChange> =
        others.into_iter().map(|address| RealChange { address, attributes: Vec::new() }).collect();
    let search = |is_clean: bool| -> Result<Vec<Findings>> {
        types.iter().map(|changes| changes.search(&secrets, is_clean)).collect()
    };
    let mut findings = search(true)?;
    let hoped: usize = findings.iter().map(|found| found.rules.len()).sum();
    if !real.is_empty() || findings.iter().any(|found| !found.real.is_empty()) {
        findings = search(false)?;
    }
    let mut rules = Vec::new();
    for found in findings {
        rules.extend(found.rules);
        real.extend(found.real);
    }
    real.sort_by(|a, b| a.address.cmp(&b.address));
    Ok(Suggestions { has_doubts: rules.len() < hoped, rules, real })
}

fn rule(path: String, setting: setwise_rules::Setting) -> Rule {
    Rule { path, settings: vec![setting], ..Rule::default() }
}
