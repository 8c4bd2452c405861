//! Rules inside maps, dynamic values and documents, and for some elements only.

use serde_json::{Value as Json, json};

use crate::{as_json, attributes, schema, value};

/// What `refresh` makes of the attribute `v`.
pub fn refreshed(kind: Json, rules: &str, prior: Json, remote: Json) -> Json {
    let schema = schema(&attributes(json!({"v": kind})), rules);
    let [prior, remote] = [prior, remote].map(|side| value(&schema, &json!({"v": side})));
    as_json(&setwise::refresh(&prior, &remote).unwrap())["v"].take()
}

/// The same for a JSON string, given and returned as what it holds.
pub fn refreshed_json(rules: &str, prior: Json, remote: Json) -> Json {
    let rules = format!("{rules}, {{ path = 'v', compare = 'json' }}");
    let text = refreshed(json!("string"), &rules, prior.to_string().into(), remote.to_string().into());
    text.as_str().unwrap().parse().unwrap()
}

fn variables() -> Json {
    json!(["list", ["object", {"name": "string", "value": "string"}]])
}

#[test]
fn where_singles_out_elements() {
    let rules = "{ path = 'v.value', where = { name = 'TOKEN' }, mask = '***' }, { path = 'v.value', where = { name = 'TTL' }, compare = 'duration' }";
    let list = |values: [&str; 4]| -> Json {
        ["TOKEN", "TTL", "STARS", "WAIT"]
            .iter()
            .zip(values)
            .map(|(name, value)| json!({"name": name, "value": value}))
            .collect()
    };
    assert_eq!(
        refreshed(variables(), rules, list(["t", "1h", "s", "1h"]), list(["***", "60m", "***", "60m"])),
        list(["t", "1h", "***", "60m"])
    );
}

#[test]
fn where_tests_the_nearest_array_of_a_document() {
    let rules = "{ path = 'v.env.value', where = { name = 'app' }, local = true }";
    let task = |value: &str| json!([{"name": "app", "env": [{"name": "app", "value": value}, {"name": "x", "value": value}]}]);
    assert_eq!(
        refreshed_json(rules, task("old"), task("new")),
        json!([{"name": "app", "env": [{"name": "app", "value": "old"}, {"name": "x", "value": "new"}]}])
    );
    let rules = "{ path = 'v.limits.cpu', where = { name = 'app' }, compare = 'quantity' }";
    let pods = |cpu: Json| json!([{"name": "app", "limits": {"cpu": cpu}}, {"name": "side", "limits": {"cpu": cpu}}]);
    assert_eq!(
        refreshed(json!("dynamic"), rules, pods(json!(0.5)), pods(json!("500m"))),
        json!([{"name": "app", "limits": {"cpu": 0.5}}, {"name": "side", "limits": {"cpu": "500m"}}])
    );
}

#[test]
fn a_key_that_fits_two_patterns_has_both_rules() {
    let rules = "{ path = 'v.db_*', compare = 'ignore-case' }, { path = 'v.*_secret', mask = '***' }";
    let map = |a: &str, b: &str| json!({"db_secret": a, "db_other_secret": b, "db_name": a, "my_secret": b});
    assert_eq!(refreshed(json!(["map", "string"]), rules, map("a", "b"), map("A", "***")), map("a", "b"));
}

#[test]
fn a_drifted_document_keeps_its_masked_values_and_loses_the_servers_keys() {
    let rules = "{ path = 'v', mask = '***', extra = 'etag' }";
    assert_eq!(
        refreshed_json(
            rules,
            json!({"auth": {"key": "k"}, "size": 1}),
            json!({"auth": {"key": "***"}, "size": 2, "etag": "e"})
        ),
        json!({"auth": {"key": "k"}, "size": 2})
    );
    let rules = "{ path = 'v', compare = 'yaml' }, { path = 'v.key', local = true }";
    assert_eq!(
        refreshed(json!("string"), rules, json!("key: k\nsize: 1\nopen: no\n"), json!("size: 2\nopen: no\n")),
        json!("---\nkey: k\nopen: no\nsize: 2\n")
    );
}

#[test]
fn a_masked_value_in_a_document_stays_with_its_element() {
    let rules = "{ path = 'v', mask = '***', ordered = false, key = 'name' }";
    let user = |name: &str, password: &str| json!({"name": name, "password": password});
    assert_eq!(
        refreshed_json(
            rules,
            json!([user("ann", "a"), user("bob", "b")]),
            json!([user("cy", "***"), user("bob", "***")])
        ),
        json!([user("bob", "b"), user("cy", "***")])
    );
    let unkeyed = json!([user("ann", "a"), user("bob", "b")]);
    assert_eq!(
        refreshed_json(
            "{ path = 'v', mask = '***' }",
            unkeyed.clone(),
            json!([user("ann", "***"), user("bob", "***")])
        ),
        unkeyed
    );
}

#[test]
fn many_extra_keys_do_not_hide_which_element_is_which() {
    let rules = "{ path = 'v', extra = true, ordered = false }";
    let stored = |n: u32| json!({"n": n, "id": n + 10, "etag": n + 20, "at": n + 30, "by": n + 40});
    assert_eq!(
        refreshed_json(rules, json!([{"n": 1}, {"n": 2}]), json!([stored(2), stored(1), stored(3)])),
        json!([{"n": 1}, {"n": 2}, stored(3)])
    );
}

#[test]
fn an_object_that_holds_only_the_servers_keys_stays_absent() {
    let rules = "{ path = 'v.meta.notes', extra = 'sys/*' }";
    assert_eq!(
        refreshed(
            json!("dynamic"),
            rules,
            json!({"a": 1}),
            json!({"a": 1, "meta": {"notes": {"sys/x": "1"}}})
        ),
        json!({"a": 1})
    );
    let by_hand = json!({"a": 1, "meta": {"notes": {}}});
    assert_eq!(refreshed(json!("dynamic"), rules, json!({"a": 1}), by_hand.clone()), by_hand);
}

#[test]
fn a_local_key_returns_though_the_api_leaves_out_what_held_it() {
    let prior = json!({"auth": {"key": "k"}, "size": 1});
    assert_eq!(
        refreshed_json("{ path = 'v.auth.key', local = true }", prior.clone(), json!({"size": 1})),
        prior
    );
    assert_eq!(
        refreshed(
            json!(["map", "string"]),
            "{ path = 'v.key', local = true }",
            json!({"key": "k"}),
            json!(null)
        ),
        json!({"key": "k"})
    );
}

#[test]
fn a_document_may_hold_another() {
    let rules = "{ path = 'v.inner', compare = 'json' }, { path = 'v.inner.ttl', compare = 'duration' }";
    let prior = json!({"inner": r#"{"ttl": "1h"}"#});
    assert_eq!(refreshed_json(rules, prior.clone(), json!({"inner": r#"{"ttl":"60m"}"#})), prior);
}

#[test]
fn an_inherited_zero_stops_at_a_document() {
    let drifted = json!({"a": 1, "b": false});
    assert_eq!(refreshed_json("{ zero = 'same' }", json!({"a": 1}), drifted.clone()), drifted);
}

#[test]
fn zero_is_distinct_from_an_implied_value_whatever_else_is_said() {
    let rules = "{ path = 'v', implied = true }, { path = 'v', zero = 'same' }";
    assert_eq!(refreshed(json!("bool"), rules, json!(null), json!(false)), json!(false));
}

#[test]
fn an_implied_key_is_noise_and_an_extra_one_a_change() {
    let schema = schema(
        &attributes(json!({"v": ["map", "string"]})),
        "{ path = 'v.tier', implied = 'basic' }, { path = 'v', extra = true }",
    );
    let [a, b] = [json!({"v": {"a": "1"}}), json!({"v": {"a": "1", "tier": "basic", "x": "2"}})]
        .map(|json| value(&schema, &json));
    let diff = setwise::diff(&a, &b).unwrap();
    assert_eq!(diff.changes().map(|change| change.attribute()).collect::<Vec<_>>(), ["v.x"]);
    assert_eq!(diff.noise().map(|change| change.attribute()).collect::<Vec<_>>(), ["v.tier"]);
}

#[test]
fn elements_that_a_where_singles_out_hash_and_pair_like_the_rest() {
    let block = attributes(json!({"v": ["set", ["object", {"name": "string", "value": "string"}]]}));
    let json = json!({"v": [{"name": "A", "value": "1"}, {"name": "B", "value": "2"}]});
    let codes = |rules: &str| {
        let value = value(&schema(&block, rules), &json);
        let mut hasher = setwise::sdk::Hasher::new(value.get("v").unwrap()).unwrap();
        value.get("v").unwrap().members().map(|member| hasher.code(member).unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(codes("{ path = 'v.value', where = { name = 'A' }, compare = 'number' }"), codes(""));
}
