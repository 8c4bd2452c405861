//! Parses the values in a rule, such as those of `default`, `ignore` and `where`, against the schema.

use setwise_model::{Arena, Condition, Pattern, Result, Route, Shape, Type, View};
use setwise_wire::json::{self, Cursor, Reading, Span};

use crate::{invalid, path};

pub(crate) fn known_value(json: Span<'_>, shape: &Shape) -> Result<Arena> {
    let value = json::read(json, shape, Reading::ValueFile)?;
    if View::root(&value, shape).holds_unknown() { Err(invalid("cannot hold an unknown")) } else { Ok(value) }
}

/// What `json` says about an element. A table describes a block by some of its attributes.
pub(crate) fn describe(element: &Shape, json: &str) -> Result<Pattern> {
    let mut pattern = Pattern::new();
    add(element, Route::new(), Span::new(json), &mut pattern)?;
    Ok(pattern)
}

fn add(shape: &Shape, route: Route, json: Span<'_>, pattern: &mut Pattern) -> Result<()> {
    let has_attributes = shape.is_schemaless() || !shape.innermost().fields().is_empty();
    if !has_attributes || !json.text().starts_with('{') {
        pattern.push((route, known_value(json, shape)?));
        return Ok(());
    }
    setwise_model::limits::deeper(route.len())?;
    let earlier = pattern.len();
    Cursor::new(json).record(|json, name| {
        let (inner, shape) = path::route(shape, name)?;
        if inner.is_empty() {
            return Err(invalid("names no attribute"));
        }
        add(shape, [&route[..], &inner].concat(), json.skip()?, pattern)
    })?;
    if pattern.len() == earlier {
        Err(invalid("names no attribute, so it would match every element"))
    } else {
        Ok(())
    }
}

/// A rule's `where`, for the elements of a collection.
pub(super) fn condition(element: &Shape, json: &str) -> Result<Condition> {
    let has_entries = matches!(element.ty, Type::Map(_));
    if !has_entries && !element.is_schemaless() && element.fields().is_empty() {
        return Err(invalid(format!(
            "tests attributes, but the nearest elements are each {}",
            element.describe()
        )));
    }
    let mut pattern = Pattern::new();
    Cursor::new(Span::new(json)).record(|json, name| {
        let (route, shape) = path::route(element, name)?;
        add(shape, route, json.skip()?, &mut pattern)
    })?;
    for (route, value) in &pattern {
        let value = View::root(value, Shape::dynamic());
        if route.is_empty() || !(value.is_scalar() || value.is_null()) {
            return Err(invalid("tests strings, numbers and bools only"));
        } else if element.along(route).any(|shape| shape.flags.computed_only()) {
            return Err(invalid(
                "tests an attribute that only the provider sets, so no configuration would match",
            ));
        }
    }
    if pattern.is_empty() {
        return Err(invalid("names no attribute, so it would match every element"));
    }
    Ok(Condition::Holds(pattern))
}
