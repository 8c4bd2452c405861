//! Equivalence, as equality of normal forms.

use serde_json::Value;

use crate::spec::Spec;
use crate::tree::Tree;

/// Equal for two values exactly if they are equivalent.
pub(crate) fn meaning(spec: &Spec, value: &Tree) -> Tree {
    spec.rewritten(value, &mut meaning_of_surface)
}

/// Normalizes a value whose children are normal already.
pub(crate) fn meaning_of_surface(spec: &Spec, value: &mut Tree) {
    match value {
        _ if spec.is_ignored() || (!spec.distinct && spec.is_zero(value)) => *value = Tree::Null,
        Tree::Unknown(_) => *value = Tree::unknown(),
        Tree::Set(members) => members.sort(),
        Tree::List(members) if spec.rule.unordered => members.sort(),
        Tree::Text(text) if spec.compare == Some("ignore-case") => *text = text.to_lowercase(),
        Tree::Text(text) if spec.compare == Some("json") => {
            if let Ok(document) = serde_json::from_str(text) {
                *text = one_spelling(document).to_string();
            }
        }
        _ => {}
    }
}

fn one_spelling(document: Value) -> Value {
    match document {
        Value::Number(number) => number.as_f64().into(),
        Value::Array(members) => members.into_iter().map(one_spelling).collect(),
        Value::Object(mut entries) => {
            entries.sort_keys();
            entries.into_iter().map(|(key, entry)| (key, one_spelling(entry))).collect()
        }
        other => other,
    }
}
