//! Finds the rules that end a perpetual diff, from a plan made straight after an apply.
//!
//! # Guarantees
//!
//! - Each rule was replayed through `refresh`, as around a provider, and a change goes with it that
//!   stays without it.
//! - A replay is no proof, since `local` removes any change. So each rule also needs [`Evidence`].
//! - No suggestion holds a secret.

mod differences;
mod remedies;
mod search;
mod spellings;

use std::collections::{BTreeMap, HashMap};

use setwise_model::{Arena, Error, ErrorKind};
use setwise_report::Verbosity;
use setwise_rules::Rule;
use setwise_wire::plan::Section;
use setwise_wire::{Mode, state};

pub(crate) use spellings::only_respells;

use crate::inputs::{Entry, Inputs};
use crate::{Action, Failure, Input, Request};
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

/// The rules for the plans of a request. `state` says what was stored before their refresh, where a
/// plan does not. The request's rules and verbosity play no part.
pub fn suggest(request: &Request<'_>, state: Option<&str>) -> Result<Suggestions, Failure> {
    let inputs = Inputs::open(&Request { rules: None, verbosity: Verbosity::default(), ..request.clone() })?;
    if inputs.plans.iter().any(|plan| !plan.schemas.has_catalog) {
        return Err(
            Input::Rules.fails(Error::new(ErrorKind::Schema, "a rule can be tried only with the schema"))
        );
    }
    let (types, mut real) = sort_by_type(&inputs, request, state)?;
    let search = |is_clean: bool| -> Result<Vec<Findings>, Failure> {
        let found = |changes: &TypeChanges<'_>| {
            changes.search(&inputs.secrets, is_clean).map_err(|error| Input::Plan(0).fails(error))
        };
        types.values().map(found).collect()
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

type Sorted<'i> = (BTreeMap<&'i str, TypeChanges<'i>>, Vec<RealChange>);

/// Sorts the changing resources by type, but for those whose change no rule could explain.
fn sort_by_type<'i>(
    inputs: &'i Inputs<'i>,
    request: &Request<'_>,
    state: Option<&str>,
) -> Result<Sorted<'i>, Failure> {
    let instances =
        state.map(state::scan).transpose().map_err(|error| Input::State.fails(error))?.unwrap_or_default();
    let instances: HashMap<&str, &state::Instance<'_>> =
        instances.iter().map(|found| (&*found.address, found)).collect();
    let drifted = inputs.entries().filter(|entry| entry.section == Section::Drift);
    let drifted: HashMap<(usize, &str), Entry<'_>> =
        drifted.map(|entry| ((entry.plan, &*entry.resource.address), entry)).collect();

    let (mut types, mut real) = (BTreeMap::new(), Vec::new());
    for entry in inputs.entries().filter(|entry| entry.section == Section::Changes) {
        let resource = entry.resource;
        let action = Action::of(&resource.change);
        if resource.mode == Mode::Data || action == Action::Nothing || !request.selects(&resource.address) {
            continue;
        }
        let address = inputs.secrets.address(&resource.address);
        let read = inputs.read(entry).map_err(|error| inputs.failure(entry, &error))?;
        let is_edit = read.sides().iter().all(|side| side.has_names());
        let (Ok(known), true) = (read.schema, is_edit) else {
            real.push(RealChange { address, attributes: Vec::new() });
            continue;
        };
        let stored: Option<Arena> = match drifted.get(&(entry.plan, &*resource.address)) {
            Some(&drift) => {
                let read = inputs.read(drift).map_err(|error| inputs.failure(drift, &error))?;
                read.schema.is_ok().then_some(read.values.before)
            }
            None => (instances.get(&*resource.address).map(|instance| instance.value(&known.shape)))
                .transpose()
                .map_err(|error| Input::State.fails_at(&address, &error))?,
        };
        let changes: &mut TypeChanges<'_> =
            types.entry(&*resource.type_name).or_insert_with(|| TypeChanges::new(&resource.type_name, known));
        if std::ptr::eq(changes.known, known) {
            changes.add(address, read.values, stored.as_ref());
        } else {
            // A rule names a type and not its provider, so it could not tell the two apart.
            real.push(RealChange { address, attributes: Vec::new() });
        }
    }
    Ok((types, real))
}

fn rule(path: String, setting: setwise_rules::Setting) -> Rule {
    Rule { path, settings: vec![setting], ..Rule::default() }
}
