//! `setwise hash`, on a value or on a whole state.

use setwise_hash::Mode;
use setwise_model::{ErrorKind, Result, View, push_quoted};
use setwise_reconcile::{Cause, Hashed, SetReport, survey};
use setwise_wire::report::{self, Object, hides_secret};
use setwise_wire::{Catalog, state};

use super::{Request, printable, show_report};
use crate::explain::Schemas;
use crate::render::{Mark, Page, Tone, counted, path_text};
use crate::{Failure, Look, Outcome, Source};

pub(super) fn value(value: View<'_>, mode: Mode, look: Look) -> Result<String> {
    let sets = survey(value, mode, look.reveal)?;
    if let Some(error) = sets.iter().find_map(|set| set.elements.as_ref().err()) {
        return Err(error.clone());
    }
    let as_json = |object: &mut Object<'_>| {
        object.array("sets", &sets, |out, set| {
            Object::write(out, |object| report::set(object, set, look.reveal))
        })
    };
    let as_text = |page: &mut Page| {
        for set in &sets {
            list_set(page, "", set, 0..set.value.count());
        }
        if sets.is_empty() {
            page.flush_left().plain("The value holds no sets.");
        }
    };
    Ok(show_report(look, as_json, as_text))
}

/// Shows these elements in the SDK's order, each with its position in the input.
fn list_set(page: &mut Page, owner: &str, set: &SetReport<'_>, indexes: impl Iterator<Item = usize>) {
    let reveal = page.look.reveal;
    let elements = set.elements.as_deref().unwrap_or_default();
    let size =
        if set.value.is_unknown() { "known after apply".into() } else { counted(elements.len(), "element") };
    page.flush_left()
        .put(Tone::Heading, owner)
        .put(Tone::Heading, &path_text(set.path.steps()))
        .put(Tone::Faint, &format!("  {size}"));
    let coded = |index: usize| match &elements[index] {
        Hashed::Coded(text, code) if reveal || !hides_secret(set.value.child(index)) => Some((text, *code)),
        _ => None,
    };
    let mut indexes: Vec<usize> = indexes.collect();
    indexes.sort_by_key(|&index| coded(index).map_or(u64::MAX, |(_, code)| setwise_hash::order_key(code)));
    for index in indexes {
        page.line(0, Mark::NONE).put(Tone::Faint, &format!("{:>6}", format!("[{index}]")));
        match (coded(index), &elements[index]) {
            (Some((text, code)), _) => {
                let mut line = format!(" {code:>10}  ");
                push_quoted(&mut line, text);
                page.plain(&line)
            }
            (None, Hashed::Dropped) => page.put(Tone::Faint, " (all null, so the SDK drops it)"),
            (None, Hashed::Unknown) => page.put(Tone::Faint, " (holds an unknown, so it has no code yet)"),
            (None, Hashed::Coded(..)) => page.put(Tone::Faint, " (sensitive)"),
        };
    }
    for collision in &set.collisions {
        let positions: Vec<String> = collision.elements.iter().map(|index| format!("[{index}]")).collect();
        let why = if collision.cause == Cause::Crc {
            "their texts have the same CRC-32"
        } else {
            "their texts are identical"
        };
        page.line(0, Mark::WARNING)
            .plain(&format!("{} differ, but the SDK keeps only one: {why}", positions.join(" and ")));
    }
}

/// Reports only the sets whose elements collide, and what could not be examined.
pub(super) fn state(
    request: &Request<'_>,
    catalog: &Catalog<'_>,
    source: &Source<'_>,
    mode: Mode,
    look: Look,
) -> std::result::Result<Outcome, Failure> {
    let mut instances = state::scan(&source.text).map_err(|error| source.failure(error))?;
    if let Some(wanted) = request.type_name {
        catalog.select(Some(wanted)).map_err(|error| request.schema.failure(error))?;
        instances.retain(|instance| instance.type_name == wanted.trim_start_matches("data."));
    }
    let types = instances.iter().map(|instance| (&*instance.type_name, instance.mode, &*instance.provider));
    let schemas = Schemas::compile(Some((&request.schema, catalog)), request.rules.as_ref(), types)?;
    let mut skipped: Vec<(&str, String)> = Vec::new();
    let mut values = Vec::new();
    for instance in &instances {
        let Some(known) = schemas.get(&instance.type_name, instance.mode, &instance.provider) else {
            skipped.push((&instance.address, "its type is not in the schema".into()));
            continue;
        };
        match instance.value(&known.shape) {
            Ok(value) => values.push((&*instance.address, known, value)),
            Err(error) if error.kind() == ErrorKind::Value => {
                skipped.push((&instance.address, format!("it does not fit the schema: {error}")))
            }
            Err(error) => return Err(source.failure(format!("{}: {error}", instance.address))),
        }
    }
    let (mut examined, mut colliding) = (0, Vec::new());
    for (address, known, value) in &values {
        let sets = survey(View::root(value, &known.shape), mode, look.reveal);
        for set in sets.map_err(|error| source.failure(format!("{address}: {error}")))? {
            examined += usize::from(set.elements.is_ok());
            match &set.elements {
                Err(error) => skipped.push((address, error.to_string())),
                Ok(_) if !set.collisions.is_empty() => colliding.push((*address, set)),
                Ok(_) => {}
            }
        }
    }
    let as_json = |object: &mut Object<'_>| {
        object.array("sets", &colliding, |out, (address, set)| {
            Object::write(out, |object| {
                object.text("address", address);
                report::set(object, set, look.reveal);
            });
        });
        object.raw("examined", examined);
        object.array("skipped", &skipped, |out, (address, reason)| {
            Object::write(out, |object| {
                [("address", *address), ("reason", reason)]
                    .into_iter()
                    .for_each(|(key, text)| object.text(key, text))
            });
        });
    };
    let as_text = |page: &mut Page| {
        for (address, set) in &colliding {
            list_set(
                page,
                &format!("{address}."),
                set,
                set.collisions.iter().flat_map(|collision| collision.elements.iter().copied()),
            );
        }
        for (address, reason) in &skipped {
            page.flush_left().put(Tone::Faint, &format!("Skipped in {address}: {reason}"));
        }
        let (sets, resources) = (counted(examined, "set"), counted(values.len(), "resource"));
        page.flush_left()
            .plain(&format!("Examined {sets} in {resources}: {} with colliding elements.", colliding.len()));
    };
    Ok(Outcome {
        output: show_report(look, as_json, as_text),
        warnings: printable(schemas.recipe_warnings()),
        found_something: false,
    })
}
