//! Marks the zeros and unknowns that the configuration sets in a new block, so that they are shown
//! while the provider's own are left out.
//!
//! A reviewer must see `storage_encrypted = false`, but not the thirty other zeros of a database.
//! Where the plan does not show the configuration, as for a `dynamic` block, every `false` and `0` is
//! shown.

use setwise_model::{Shape, Step, View};
use setwise_report::{Attribute, Change, Role, Value};

use crate::expressions::{Expressions, MOST_SEARCHED, is_expression};

/// What a value may have come from.
#[derive(Clone, Copy)]
enum Origin<'a> {
    /// The expressions of a block, by name.
    Body(View<'a>),
    Constant(View<'a>),
    /// An expression of its own, whose value the plan does not give.
    Expression,
    /// Something around it, which the plan does not spell out.
    Unseen,
}

/// Gives `Role::Set` to the zero and unknown attributes of an added value that the configuration sets, so
/// that they are shown.
pub(crate) fn mark(change: &mut Change, written: &Expressions<'_>) {
    let root = written.body.map_or(Origin::Unseen, |body| Origin::Body(View::root(body, Shape::dynamic())));
    let origins = change.path.iter().fold(vec![root], |origins, step| match step {
        Step::Field(name) | Step::Key(name) => inside(written, &origins, name),
        _ => origins,
    });
    mark_value(written, &mut change.after, &origins);
}

fn inside<'a>(written: &Expressions<'_>, origins: &[Origin<'a>], name: &str) -> Vec<Origin<'a>> {
    let mut found = Vec::new();
    let mut add = |part: View<'a>, origin: fn(View<'a>) -> Origin<'a>| match part.count() {
        count if count > MOST_SEARCHED => found.push(Origin::Expression),
        1.. if part.is_sequence() => found.extend(part.children().map(origin)),
        _ => found.push(origin(part)),
    };
    let (mut has_expression, mut is_unseen) = (false, false);
    for origin in origins {
        match *origin {
            Origin::Body(body) => match body.get(name).map(|part| (part, is_expression(part, &[]))) {
                Some((expression, true)) => match written.constant(expression) {
                    Some(value) => add(value, Origin::Constant),
                    None => has_expression = true,
                },
                Some((blocks, false)) => add(blocks, Origin::Body),
                None => {}
            },
            Origin::Constant(value) => {
                value.get(name).into_iter().for_each(|part| add(part, Origin::Constant))
            }
            Origin::Expression | Origin::Unseen => is_unseen = true,
        }
    }
    if found.len() > MOST_SEARCHED {
        return vec![Origin::Unseen];
    }
    found.extend(
        has_expression.then_some(Origin::Expression).into_iter().chain(is_unseen.then_some(Origin::Unseen)),
    );
    found
}

fn mark_value(written: &Expressions<'_>, value: &mut Value, origins: &[Origin<'_>]) {
    match value {
        Value::List(members) | Value::Set(members) => {
            members.iter_mut().for_each(|member| mark_value(written, member, origins))
        }
        Value::Map(entries) => entries
            .iter_mut()
            .for_each(|(key, entry)| mark_value(written, entry, &inside(written, origins, key))),
        Value::Block(attributes) => {
            // A provider may respell what a lone block says.
            let fits = |origin: &Origin<'_>| origins.len() == 1 || may_be(written, *origin, attributes);
            let mut own: Vec<Origin<'_>> = origins.iter().copied().filter(fits).collect();
            own.extend(own.is_empty().then_some(Origin::Unseen));
            for attribute in attributes.iter_mut().filter(|attribute| attribute.value != Value::Null) {
                let origins = inside(written, &own, &attribute.name);
                if matches!(attribute.role, Role::Unset | Role::Pending)
                    && origins.iter().any(|origin| sets(*origin, &attribute.value))
                {
                    attribute.role = Role::Set;
                }
                mark_value(written, &mut attribute.value, &origins);
            }
        }
        _ => {}
    }
}

fn sets(origin: Origin<'_>, value: &Value) -> bool {
    match origin {
        Origin::Body(_) => false,
        Origin::Constant(written) => !written.is_null(),
        Origin::Expression => true,
        Origin::Unseen => matches!(value, Value::Bool(_) | Value::Number(_)),
    }
}

/// Whether the block may come from `origin`: no constant there contradicts its attributes.
fn may_be(written: &Expressions<'_>, origin: Origin<'_>, attributes: &[Attribute]) -> bool {
    let constant = |name: &str| match origin {
        Origin::Body(body) => body.get(name).and_then(|expression| written.constant(expression)),
        Origin::Constant(value) => value.get(name),
        Origin::Expression | Origin::Unseen => None,
    };
    attributes.iter().all(|attribute| match &attribute.value {
        Value::Text(text) | Value::Number(text) => constant(&attribute.name)
            .is_none_or(|constant| !constant.is_scalar() || constant.text().eq_ignore_ascii_case(text)),
        _ => true,
    })
}
