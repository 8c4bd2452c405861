//! Looks through a state for sets whose elements SDKv2 would merge.

use setwise_hash::Mode;
use setwise_model::{ErrorKind, View};
use setwise_reconcile::Surveyor;
use setwise_report::{Skipped, StateSurvey, set_codes};
use setwise_rules::Rule;
use setwise_wire::{Catalog, state};

use crate::schemas::Schemas;
use crate::{Failure, Input};

/// Surveys the resources of a state, or only those of one type.
pub fn survey_state(
    text: &str,
    (catalog, rules): (&Catalog<'_>, &[Rule]),
    only_type: Option<&str>,
    mode: Mode,
    reveal: bool,
) -> Result<StateSurvey, Failure> {
    let mut instances = state::scan(text).map_err(|error| Input::State.fails(error))?;
    if let Some(wanted) = only_type {
        catalog.select(Some(wanted)).map_err(|error| Input::Schema.fails(error))?;
        instances.retain(|instance| instance.type_name == wanted.trim_start_matches("data."));
    }
    let types = instances.iter().map(|instance| (&*instance.type_name, instance.mode, &*instance.provider));
    let schemas = Schemas::compile(Some((catalog, Input::Schema)), Some(rules), types)?;
    let mut found = StateSurvey::default();
    found.rule_warnings = schemas.rule_warnings();
    let mut surveyor = Surveyor::new(mode, reveal);
    for instance in &instances {
        let address = &instance.address;
        let mut skip = |reason: String| found.skipped.push(Skipped { address: address.clone(), reason });
        let Some(known) = schemas.get(&instance.type_name, instance.mode, &instance.provider) else {
            skip("its type is not in the schema".into());
            continue;
        };
        let value = match instance.value(&known.shape) {
            Ok(value) => value,
            Err(error) if error.kind() == ErrorKind::Value => {
                skip(format!("it does not fit the schema: {error}"));
                continue;
            }
            Err(error) => return Err(Input::State.fails_at(address, &error)),
        };
        found.resources += 1;
        let shape = known.shape.for_resource(&[View::root(&value, &known.shape)]);
        let shape = shape.map_err(|error| Input::Rules.fails_at(address, &error))?;
        let sets = surveyor.survey(shape, View::root(&value, shape));
        for set in sets.map_err(|error| Input::State.fails_at(address, &error))? {
            match set_codes(set, reveal) {
                Err(error) => skip(error.to_string()),
                Ok(set) => {
                    found.sets += 1;
                    found.colliding.extend((!set.collisions.is_empty()).then(|| (address.clone(), set)));
                }
            }
        }
    }
    Ok(found)
}
