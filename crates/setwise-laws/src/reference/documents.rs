//! Plans, states and schema files, laid out as Terraform writes them.

use serde_json::{Value, json};

use crate::spec::Spec;
use crate::tree::Tree;

const PROVIDER: &str = "example.test/test/test";

/// A schema file whose only type, `t`, has this block.
pub(crate) fn schema_file(block: &str) -> String {
    let types = format!(r#"{{"resource_schemas":{{"t":{{"version":0,"block":{block}}}}}}}"#);
    format!(r#"{{"format_version":"1.0","provider_schemas":{{"{PROVIDER}":{types}}}}}"#)
}

/// The object that holds one resource's or output's actions, values and masks. Unless `marks`, it
/// calls nothing sensitive.
pub(crate) fn change(spec: &Spec, actions: &[&str], [before, after]: [&Tree; 2], marks: bool) -> String {
    let sensitive = |value: &Tree| if marks { sensitive_mask(spec, value) } else { false.into() };
    let forcing = first_paths(after);
    format!(
        r#"{{"actions":{},"before":{},"after":{},"after_unknown":{},"before_sensitive":{},"after_sensitive":{},"replace_paths":{}}}"#,
        json!(actions),
        before.to_json(),
        without_unknowns(after).to_json(),
        unknown_mask(after),
        sensitive(before),
        sensitive(after),
        if actions.len() > 1 { json!(forcing) } else { Value::Null },
    )
}

/// A plan in which this change is a resource's, its drift, and an output's.
pub(crate) fn plan(change: &str, as_output: bool) -> String {
    let resource = format!(
        r#"[{{"address":"t.r","mode":"managed","type":"t","name":"r","provider_name":"{PROVIDER}","change":{change}}}]"#
    );
    let outputs = if as_output { format!(r#"{{"o":{change}}}"#) } else { "{}".into() };
    format!(
        r#"{{"format_version":"1.2","resource_drift":{resource},"resource_changes":{resource},"output_changes":{outputs}}}"#
    )
}

/// A state of one resource, as `terraform show -json` prints it.
pub(crate) fn shown_state(spec: &Spec, value: &Tree) -> String {
    let (values, mask) = (value.to_json(), sensitive_mask(spec, value));
    let resource = format!(
        r#"{{"address":"t.r","mode":"managed","type":"t","provider_name":"{PROVIDER}","values":{values},"sensitive_values":{mask}}}"#
    );
    format!(r#"{{"format_version":"1.0","values":{{"root_module":{{"resources":[{resource}]}}}}}}"#)
}

/// An unknown attribute or entry is left out, and an unknown member is null.
fn without_unknowns(value: &Tree) -> Tree {
    match value {
        Tree::Unknown(_) => Tree::Null,
        Tree::Map(entries) => {
            let known = entries.iter().filter(|(_, entry)| !entry.is_unknown());
            Tree::Map(known.map(|(name, entry)| (name.clone(), without_unknowns(entry))).collect())
        }
        Tree::List(members) | Tree::Set(members) => {
            Tree::List(members.iter().map(without_unknowns).collect())
        }
        leaf => leaf.clone(),
    }
}

fn mask(
    value: &Tree,
    of_member: impl Fn(usize, &Tree) -> Value,
    of_entry: impl Fn(&str, &Tree) -> Value,
) -> Value {
    match value {
        Tree::List(members) | Tree::Set(members) => {
            members.iter().enumerate().map(|(index, member)| of_member(index, member)).collect()
        }
        Tree::Map(entries) => entries
            .iter()
            .map(|(name, entry)| (name, of_entry(name, entry)))
            .filter(|entry| entry.1 != false)
            .collect(),
        _ => false.into(),
    }
}

fn unknown_mask(value: &Tree) -> Value {
    if value.is_unknown() {
        return true.into();
    }
    mask(value, |_, member| unknown_mask(member), |_, entry| unknown_mask(entry))
}

/// Anything sensitive in a set marks all of it.
fn sensitive_mask(spec: &Spec, value: &Tree) -> Value {
    let inside = mask(
        value,
        |index, member| sensitive_mask(spec.member(index), member),
        |name, entry| sensitive_mask(spec.named(name), entry),
    );
    let is_marked_set = matches!(value, Tree::Set(_)) && inside.to_string().contains("true");
    if spec.sensitive || is_marked_set { true.into() } else { inside }
}

/// For each attribute, the path to its first leaf. Such a path stops at a set.
fn first_paths(value: &Tree) -> Vec<Vec<Value>> {
    fn descend(value: &Tree, mut path: Vec<Value>) -> Vec<Value> {
        let (step, child): (Value, _) = match value {
            Tree::List(members) => (0.into(), members.first()),
            Tree::Map(entries) => (json!(entries.keys().next()), entries.values().next()),
            _ => return path,
        };
        let Some(child) = child else { return path };
        path.push(step);
        descend(child, path)
    }
    let Tree::Map(attributes) = value else { return Vec::new() };
    attributes.iter().map(|(name, attribute)| descend(attribute, vec![json!(name)])).collect()
}
