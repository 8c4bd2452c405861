//! The JSON form of each report.

use std::fmt::Write;

use setwise_model::{Step, number, push_quoted};
use setwise_reconcile::{Cause, Noise, Op};

use crate::object::array;
use crate::{
    Attribute, Change, Differences, ElementCode, Folded, Inside, Object, SetCodes, Value, Violation,
};

/// Appends a value.
pub fn value(out: &mut String, value: &Value) {
    write_value(out, value, true);
}

/// A value without the null attributes of its blocks, which a report may or may not have kept.
pub fn without_nulls(value: &Value) -> String {
    let mut out = String::new();
    write_value(&mut out, value, false);
    out
}

fn write_value(out: &mut String, value: &Value, has_nulls: bool) {
    match value {
        Value::Absent | Value::Null => out.push_str("null"),
        Value::Unknown => out.push_str(r#"{"$unknown":true}"#),
        Value::Sensitive => out.push_str(r#"{"$sensitive":true}"#),
        Value::Bool(flag) => out.push_str(if *flag { "true" } else { "false" }),
        Value::Number(text) if number::is_finite(text) => out.push_str(text),
        Value::Number(text) | Value::Text(text) => push_quoted(out, text),
        Value::Document(document) => push_quoted(out, &document.text),
        Value::List(members) | Value::Set(members) => {
            array(out, members, |out, member| write_value(out, member, has_nulls));
        }
        Value::Map(_) => write_entries(out, value.entries(), has_nulls),
        Value::Block(_) => {
            write_entries(
                out,
                value.entries().filter(|entry| has_nulls || *entry.1 != Value::Null),
                has_nulls,
            );
        }
    }
}

fn write_entries<'v>(out: &mut String, entries: impl Iterator<Item = (&'v str, &'v Value)>, has_nulls: bool) {
    out.push('{');
    for (index, (name, value)) in entries.enumerate() {
        out.extend((index > 0).then_some(','));
        push_quoted(out, name);
        out.push(':');
        write_value(out, value, has_nulls);
    }
    out.push('}');
}

/// A path as text.
pub fn path_text(steps: &[Step]) -> String {
    let mut text = String::new();
    steps.iter().for_each(|step| step.push_to(&mut text));
    text
}

fn place(object: &mut Object<'_>, steps: &[Step], attribute: &str) {
    object.text("path", &path_text(steps));
    object.objects("steps", steps, |object, step| match step {
        Step::Field(name) => object.text("name", name),
        Step::Key(key) => object.text("key", key),
        Step::Index(index) => object.raw("index", index),
        Step::Label(parts) => object.objects("where", parts, |object, (attribute, json)| {
            object.text("attribute", attribute);
            if number::is_finite(json) { object.raw("value", json) } else { object.text("value", json) }
        }),
        Step::Hidden => object.flag("any", true),
    });
    object.text("attribute", attribute);
}

/// Adds `context`, unless it is empty.
pub fn context(object: &mut Object<'_>, attributes: &[Attribute]) {
    if !attributes.is_empty() {
        let entries = attributes.iter().map(|attribute| (&*attribute.name, &attribute.value));
        write_entries(object.key("context"), entries, false);
    }
}

/// Adds `changes` and `noise`, and the paths where the result is less sure.
pub fn differences(object: &mut Object<'_>, differences: &Differences) {
    object.objects("changes", differences.changes(), change);
    object.objects("noise", differences.noise(), change);
    let doubts = [
        ("pairing_bounded", &differences.pairing_bounded),
        ("maybe_reordered", &differences.maybe_reordered),
    ];
    for (key, places) in doubts.into_iter().filter(|(_, places)| !places.is_empty()) {
        object.texts(key, places.iter().map(|(steps, _)| path_text(steps)));
    }
}

/// Adds the keys of one change.
pub fn change(object: &mut Object<'_>, change: &Change) {
    let (before, after) = (("before_unknown", &change.before), ("after_unknown", &change.after));
    let (op, sides) = match change.op {
        Op::Add => ("add", [None, Some(("element", after))]),
        Op::Remove => ("remove", [Some(("element", before)), None]),
        Op::Move { .. } => ("move", [None, None]),
        _ => ("update", [Some(("before", before)), Some(("after", after))]),
    };
    object.text("op", op);
    place(object, &change.path, &change.attribute);
    if let Op::Move { from, to } = change.op {
        object.raw("from", from);
        object.raw("to", to);
    }
    for (key, (unknown_key, side)) in sides.into_iter().flatten() {
        match side {
            Value::Unknown => object.flag(unknown_key, true),
            Value::Sensitive => {}
            _ => value(object.key(key), side),
        }
    }
    if change.op == Op::Update {
        object.flag("before_absent", change.before == Value::Absent);
        object.flag("after_absent", change.after == Value::Absent);
    }
    object.flag("sensitive", change.sensitive);
    match change.noise {
        Some(Noise::Zero) => object.text("kind", "zero"),
        Some(Noise::Computed) => object.text("kind", "computed"),
        Some(_) => object.text("kind", "spelling"),
        None => {}
    }
    object.flag("forces_replacement", change.forces_replacement);
    match change.folded {
        Some(Folded::RepeatsTags) => object.text("folded", "repeats_tags"),
        Some(Folded::Rewritten) => object.text("folded", "rewritten"),
        None => {}
    }
    context(object, &change.context);
    if let Some(Inside::Document(inner)) = change.inside.as_deref() {
        Object::write(object.key("inside"), |object| differences(object, inner));
    }
}

/// Adds `violations`.
pub fn violations(object: &mut Object<'_>, violations: &[Violation]) {
    object.objects("violations", violations, |object, violation| {
        place(object, &violation.path, &violation.attribute);
        if violation.planned != Value::Sensitive {
            value(object.key("planned"), &violation.planned);
            value(object.key("applied"), &violation.applied);
        }
        object.flag("sensitive", violation.sensitive);
    });
}

/// Adds the keys of one set: `path`, `elements`, `order` and `collisions`.
pub fn set(object: &mut Object<'_>, set: &SetCodes) {
    object.text("path", &path_text(&set.path));
    object.objects("elements", &set.elements, |object, element| {
        if let ElementCode::Coded(text, code) = element {
            object.text("text", text);
            object.raw("code", code);
        } else {
            object.raw("text", "null");
            object.raw("code", "null");
            object.flag("sensitive", *element == ElementCode::Sensitive);
            object.flag("unknown", *element == ElementCode::Unknown);
        }
    });
    match &set.order {
        Some(codes) => object.array("order", codes, |out, code| _ = write!(out, "{code}")),
        None => object.raw("order", "null"),
    }
    object.objects("collisions", &set.collisions, |object, collision| {
        match collision.code {
            Some(code) => object.raw("code", code),
            None => object.raw("code", "null"),
        }
        object.text("cause", if collision.cause == Cause::Crc { "crc" } else { "text" });
        object.array("elements", &collision.elements, |out, index| _ = write!(out, "{index}"));
    });
    object.flag("unknown", set.is_unknown);
}
