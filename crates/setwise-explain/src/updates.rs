//! The updates and replacements of some plans, as values, for the search behind `setwise suggest`.
//!
//! Every secret in them is marked, and every address is safe to print.

use std::collections::{BTreeMap, HashMap};

use setwise_model::{Arena, Error, ErrorKind, Shape};
use setwise_report::Verbosity;
use setwise_wire::plan::{Section, Values};
use setwise_wire::{Mode, state};

use crate::inputs::{Entry, Inputs};
use crate::schemas::CompiledType;
use crate::{Action, Failure, Input, ReviewConfig, Secrets};

/// The changing resources of some plans.
pub struct Updates {
    /// Those that have a schema and a value on both sides, by type in the order of their names.
    pub types: Vec<UpdatedType>,
    /// The addresses of the others, such as those that are created or destroyed.
    pub others: Vec<String>,
    /// The secrets of all of the plans.
    pub secrets: Secrets,
}

/// The changing resources of one type.
pub struct UpdatedType {
    /// The type's name.
    pub name: String,
    /// Its schema, without rules.
    pub shape: Shape,
    /// Whether SDKv2 implements it.
    pub is_sdk: bool,
    /// Its resources, in the plan's order.
    pub resources: Vec<Update>,
}

/// One changing resource.
pub struct Update {
    /// Its address.
    pub address: String,
    /// What the API gave is `before`, and what is planned is `after`.
    pub values: Values,
    /// What the state held before the plan's refresh, if that is known.
    pub stored: Option<Arena>,
}

/// Reads the changing resources that a config selects. `state` says what was stored before their
/// refresh, where a plan does not. The config's rules and verbosity play no part.
pub fn updates(config: &ReviewConfig<'_>, state: Option<&str>) -> Result<Updates, Failure> {
    let inputs =
        Inputs::open(&ReviewConfig { rules: None, verbosity: Verbosity::default(), ..config.clone() })?;
    if inputs.plans.iter().any(|plan| !plan.schemas.has_catalog) {
        let error = Error::new(ErrorKind::Schema, "a rule can be tried only with the schema");
        return Err(Input::Rules.fails(error));
    }
    let (types, others) = sort_by_type(&inputs, config, state)?;
    Ok(Updates { types, others, secrets: inputs.secrets })
}

fn sort_by_type<'i>(
    inputs: &'i Inputs<'i>,
    config: &ReviewConfig<'_>,
    state: Option<&str>,
) -> Result<(Vec<UpdatedType>, Vec<String>), Failure> {
    let instances =
        state.map(state::scan).transpose().map_err(|error| Input::State.fails(error))?.unwrap_or_default();
    let instances: HashMap<&str, &state::Instance<'_>> =
        instances.iter().map(|found| (&*found.address, found)).collect();
    let drifted = inputs.entries().filter(|entry| entry.section == Section::Drift);
    let drifted: HashMap<(usize, &str), Entry<'_>> =
        drifted.map(|entry| ((entry.plan, &*entry.resource.address), entry)).collect();

    let mut types: BTreeMap<&str, (&str, &CompiledType, Vec<Update>)> = BTreeMap::new();
    let mut others = Vec::new();
    for entry in inputs.entries().filter(|entry| entry.section == Section::Changes) {
        let resource = entry.resource;
        let action = Action::of(&resource.change);
        if resource.mode == Mode::Data || action == Action::Nothing || !config.selects(&resource.address) {
            continue;
        }
        let address = inputs.secrets.address(&resource.address);
        let read = inputs.read(entry).map_err(|error| inputs.failure(entry, &error))?;
        let has_both_sides = read.sides().iter().all(|side| side.has_names());
        let (Ok(known), true) = (read.schema, has_both_sides) else {
            others.push(address);
            continue;
        };
        let stored = match drifted.get(&(entry.plan, &*resource.address)) {
            Some(&drift) => {
                let read = inputs.read(drift).map_err(|error| inputs.failure(drift, &error))?;
                read.schema.is_ok().then_some(read.values.before)
            }
            None => (instances.get(&*resource.address).map(|instance| instance.value(&known.shape)))
                .transpose()
                .map_err(|error| Input::State.fails_at(&address, &error))?,
        };
        let (provider, first, resources) =
            types.entry(&resource.type_name).or_insert((&resource.provider, known, Vec::new()));
        // A rule names a type and not its provider, so it could not tell two providers' types apart.
        if *provider == &*resource.provider && std::ptr::eq(*first, known) {
            resources.push(Update { address, values: read.values, stored });
        } else {
            others.push(address);
        }
    }
    let types = types.into_iter().map(|(name, (_, known, resources))| UpdatedType {
        name: name.into(),
        shape: known.shape.clone(),
        is_sdk: known.is_sdk,
        resources,
    });
    Ok((types.collect(), others))
}
