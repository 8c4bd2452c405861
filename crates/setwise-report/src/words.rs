//! Writes a value on one line, and a count with its noun, for use inside a sentence.

use setwise_model::{is_identifier, push_quoted};

use crate::{Role, Value, json};

/// What stands for [`Value::Unknown`].
pub const UNKNOWN: &str = "(known after apply)";
/// What stands for [`Value::Sensitive`].
pub const SENSITIVE: &str = "(sensitive)";

/// `1 element`, `2 elements`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Appends a name, in quotes if it needs them.
pub fn push_name(out: &mut String, name: &str) {
    if is_identifier(name) { out.push_str(name) } else { push_quoted(out, name) }
}

/// A value on one line, without the attributes that are unset.
pub fn inline(value: &Value) -> String {
    let mut text = String::with_capacity(48);
    push_inline(&mut text, value);
    text
}

/// Appends what [`inline`] gives.
pub fn push_inline(out: &mut String, value: &Value) {
    match value {
        Value::Null => out.push_str("null"),
        Value::Absent => out.push_str("(none)"),
        Value::Unknown => out.push_str(UNKNOWN),
        Value::Sensitive => out.push_str(SENSITIVE),
        Value::Bool(flag) => out.push_str(if *flag { "true" } else { "false" }),
        Value::Number(text) => out.push_str(text),
        Value::Text(text) => push_quoted(out, text),
        // Quoting a document would escape every quote in it.
        Value::Document(document) => {
            out.extend(["json(", &json::to_string(&json::Value::from(&document.content)), ")"]);
        }
        Value::List(members) | Value::Set(members) => {
            out.push('[');
            for (index, member) in members.iter().enumerate() {
                out.push_str(if index > 0 { ", " } else { "" });
                push_inline(out, member);
            }
            out.push(']');
        }
        Value::Map(_) => push_entries(out, value.entries()),
        Value::Block(attributes) => {
            let set = attributes.iter().filter(|attribute| attribute.role != Role::Unset);
            push_entries(out, set.map(|attribute| (&*attribute.name, &attribute.value)));
        }
    }
}

fn push_entries<'v>(out: &mut String, entries: impl Iterator<Item = (&'v str, &'v Value)>) {
    out.push('{');
    for (index, (name, value)) in entries.enumerate() {
        out.push_str(if index > 0 { ", " } else { "" });
        push_name(out, name);
        out.push('=');
        push_inline(out, value);
    }
    out.push('}');
}
