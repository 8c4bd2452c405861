//! `propose` keeps each element's own prior value.

use serde_json::{Value as Json, json};

use crate::{as_json, attributes, schema, value};

const BUILD_ID: &str = "{ path = 'env', key = 'name' }, { path = 'env.value', where = { name = 'BUILD_ID' }, ignore_changes = true }";

/// Only SDKv2 has an optional and computed `id`.
fn resource(nesting: &str, is_sdk: bool) -> Json {
    let mut block = attributes(
        json!({"id": {"type": "string", "computed": true, "optional": is_sdk}, "tags": ["map", "string"], "task": "string"}),
    );
    block["block_types"] = json!({"env": {"nesting_mode": nesting, "block": attributes(json!({"name": "string", "value": "string"}))}});
    block
}

fn env(variables: &[(&str, &str)]) -> Json {
    variables.iter().map(|(name, value)| json!({"name": name, "value": value})).collect()
}

/// The planned value of one attribute, and the warnings.
fn planned(block: &Json, rules: &str, name: &str, prior: Json, config: Json) -> (Json, Vec<String>) {
    let schema = schema(block, rules);
    let plan = setwise::propose(
        &value(&schema, &json!({"id": "i", name: prior})),
        &value(&schema, &json!({name: config})),
    )
    .unwrap();
    (as_json(&plan)[name].take(), plan.withheld().iter().map(ToString::to_string).collect())
}

#[test]
fn one_variable_of_many_is_ignored() {
    let (prior, config) =
        (env(&[("BUILD_ID", "41"), ("STAGE", "beta")]), env(&[("BUILD_ID", "0"), ("STAGE", "live")]));
    for (nesting, is_sdk) in [("set", true), ("set", false), ("list", true), ("list", false)] {
        assert_eq!(
            planned(&resource(nesting, is_sdk), BUILD_ID, "env", prior.clone(), config.clone()),
            (env(&[("BUILD_ID", "41"), ("STAGE", "live")]), vec![])
        );
    }
}

#[test]
fn a_moved_list_element_is_skipped_outside_sdkv2() {
    let (prior, config) = (env(&[("BUILD_ID", "41")]), env(&[("STAGE", "live"), ("BUILD_ID", "0")]));
    let plan = |is_sdk| planned(&resource("list", is_sdk), BUILD_ID, "env", prior.clone(), config.clone());
    assert_eq!(plan(true), (env(&[("STAGE", "live"), ("BUILD_ID", "41")]), vec![]));
    let (value, warnings) = plan(false);
    assert_eq!(value, config);
    assert!(
        matches!(&warnings[..], [only] if only.starts_with("`env.value`: `ignore_changes` was skipped")),
        "{warnings:?}"
    );
}

#[test]
fn an_element_whose_key_is_unknown_may_be_any() {
    let rules = "{ path = 'env', key = 'name' }, { path = 'env.value', ignore_changes = true }";
    let unknown = json!({"$unknown": true});
    let config = json!([{"name": unknown, "value": "0"}]);
    let plan = |prior| planned(&resource("set", true), rules, "env", prior, config.clone()).0;
    assert_eq!(plan(env(&[("A", "41")])), json!([{"name": unknown, "value": unknown}]));
    assert_eq!(plan(env(&[])), config);
}

#[test]
fn a_key_of_a_map_is_kept_or_kept_out() {
    let rules = "{ path = 'tags.scan_*', ignore_changes = true }";
    let plan = |is_sdk, prior, config| planned(&resource("set", is_sdk), rules, "tags", prior, config);
    assert_eq!(
        plan(true, json!({"a": "1", "scan_at": "9"}), json!({"a": "2", "scan_by": "x"})).0,
        json!({"a": "2", "scan_at": "9"})
    );
    assert_eq!(plan(true, json!({"scan_at": "9"}), json!(null)).0, json!({"scan_at": "9"}));
    assert_eq!(
        plan(false, json!({"a": "1", "scan_at": "9"}), json!({"a": "1"})),
        (json!({"a": "1", "scan_at": "9"}), vec![])
    );
    let (mixed, warnings) = plan(false, json!({"a": "1", "scan_at": "9"}), json!({"a": "2"}));
    assert_eq!((mixed, warnings.len()), (json!({"a": "2"}), 1));
}

#[test]
fn it_reaches_into_a_document_whose_arrays_have_keys() {
    let ignored = "{ path = 'task', compare = 'json' }, { path = 'task.image', ignore_changes = true }";
    let keyed = format!("{ignored}, {{ path = 'task', key = 'name' }}");
    let task = |images: [&str; 2]| {
        json!(format!(
            "{:#}",
            json!([{"name": "app", "image": images[0]}, {"name": "side", "image": images[1]}])
        ))
    };
    let plan =
        |rules| planned(&resource("set", true), rules, "task", task(["a:2", "s:2"]), task(["a:1", "s:1"]));
    assert_eq!(plan(&keyed), (task(["a:2", "s:2"]), vec![]));
    let (value, warnings) = plan(ignored);
    assert_eq!(value, task(["a:1", "s:1"]));
    assert!(
        matches!(&warnings[..], [only] if only.contains("a `key` that is set and unique in `task`")),
        "{warnings:?}"
    );
}

#[test]
fn a_value_is_planned_unknown_until_its_where_is_decided() {
    let rules = "{ path = 'env', key = 'name' }, { path = 'env.value', where = { kind = 'build' }, ignore_changes = true }";
    let mut block = resource("set", false);
    block["block_types"]["env"]["block"]["attributes"]["kind"] = json!({"type": "string", "optional": true});
    let variable = |kind: &Json, value: &Json| json!([{"name": "a", "kind": kind, "value": value}]);
    let (build, plain, unknown) = (json!("build"), json!("plain"), json!({"$unknown": true}));
    let (old, new) = (json!("41"), json!("0"));
    for (kind, configured, expected) in
        [(&build, &new, &old), (&plain, &new, &new), (&unknown, &new, &unknown), (&unknown, &old, &old)]
    {
        assert_eq!(
            planned(&block, rules, "env", variable(&build, &old), variable(kind, configured)),
            (variable(kind, expected), vec![])
        );
    }
}
