//! Short ways to make schemas and values, and to read recorded cases.

use std::collections::HashMap;

use serde_json::value::RawValue;
use serde_json::{Value as Json, json};
use setwise::{Rules, Schema, Value};

/// One line of a data file. Its values stay text, so that numbers keep every digit.
pub struct Case(HashMap<String, Box<RawValue>>);

impl Case {
    pub fn all(lines: &str) -> Vec<Self> {
        lines.lines().map(|line| Self(serde_json::from_str(line).unwrap())).collect()
    }

    pub fn text(&self, key: &str) -> &str {
        self.0[key].get()
    }

    pub fn json(&self, key: &str) -> Json {
        self.0.get(key).map_or(Json::Null, |raw| serde_json::from_str(raw.get()).unwrap())
    }

    /// The case's schema, with a rule for each `set_func` and `default` written in it.
    pub fn schema(&self) -> Schema {
        fn collect(block: &Json, prefix: &str, rules: &mut Vec<Json>) {
            for (name, attribute) in block["attributes"].as_object().into_iter().flatten() {
                for (key, rule) in [("set_func", "hash"), ("default", "default")] {
                    rules.extend(
                        attribute
                            .get(key)
                            .map(|value| json!({"path": format!("{prefix}{name}"), rule: value})),
                    );
                }
            }
            for (name, nested) in block["block_types"].as_object().into_iter().flatten() {
                collect(&nested["block"], &format!("{prefix}{name}."), rules);
            }
        }
        let mut rules = self.json("rules").as_array().cloned().unwrap_or_default();
        collect(&self.json("schema"), "", &mut rules);
        schema(self.json("schema"), rules.into())
    }
}

pub fn schema(block: Json, rules: Json) -> Schema {
    let rules = Rules::from_json(json!({"rule": rules}).to_string()).unwrap();
    Schema::from_json(block.to_string()).unwrap().with_rules(&rules).unwrap()
}

/// A schema with one collection of blocks, `b`, whose optional attributes have these types.
pub fn blocks(nesting: &str, types: Json) -> Json {
    let attribute =
        |kind: &Json| if kind.is_object() { kind.clone() } else { json!({"type": kind, "optional": true}) };
    let attributes: serde_json::Map<_, _> =
        types.as_object().unwrap().iter().map(|(name, kind)| (name.clone(), attribute(kind))).collect();
    json!({"block_types": {"b": {"nesting_mode": nesting, "block": {"attributes": attributes}}}})
}

pub fn value(schema: &Schema, json: Json) -> Value {
    schema.read_json(json.to_string()).unwrap()
}

pub fn as_json(value: &Value) -> Json {
    serde_json::from_str(&value.to_json()).unwrap()
}

/// Each change as `Op path: before -> after`.
pub fn changes(before: &Value, after: &Value) -> Vec<String> {
    setwise::diff(before, after).unwrap().changes().map(|change| format!("{change:?}")).collect()
}

/// Asserts exact equality but for the order of sets.
#[track_caller]
pub fn assert_same(got: &Value, want: &Value, case: &str) {
    let diff = setwise::diff(got, want).unwrap().show_sensitive();
    assert_eq!(diff.to_json(), r#"{"changes":[],"noise":[]}"#, "{case}");
}
