//! Spellings, documents, server defaults, `where` and `ignore_changes`, through the public API.

mod ignore_changes;
mod inside;
mod only;
mod reach;
mod recorded;
mod refusals;
mod server_values;
mod spellings;
mod writing;

use serde_json::{Value as Json, json};
use setwise::{Rules, Schema, Value};

/// A bare block of optional attributes with these types.
fn attributes(types: Json) -> Json {
    let declared = types.as_object().unwrap().iter().map(|(name, kind)| {
        (name.clone(), if kind.is_object() { kind.clone() } else { json!({"type": kind, "optional": true}) })
    });
    json!({"attributes": declared.collect::<serde_json::Map<_, _>>()})
}

/// The rules are TOML inline tables.
fn try_schema(block: &Json, rules: &str) -> setwise::Result<Schema> {
    Schema::from_json(block.to_string())?.with_rules(&Rules::from_toml(format!("rule = [{rules}]"))?)
}

fn schema(block: &Json, rules: &str) -> Schema {
    try_schema(block, rules).unwrap()
}

fn value(schema: &Schema, json: &Json) -> Value {
    schema.read_json(json.to_string()).unwrap()
}

fn as_json(value: &Value) -> Json {
    serde_json::from_str(&value.to_json()).unwrap()
}
