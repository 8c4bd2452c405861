//! Where a rule stops: at an element that changed its kind, and at a deleted entry.

use serde_json::{Value as Json, json};

use crate::inside::{refreshed, refreshed_json};
use crate::{as_json, attributes, schema, value};

fn records() -> Json {
    json!(["list", ["object", {"name": "string", "type": "string", "value": "string"}]])
}

fn record(kind: &str, value: Json) -> Json {
    json!([{"name": "a", "type": kind, "value": value}])
}

#[test]
fn where_excuses_nothing_in_an_element_that_it_no_longer_describes() {
    for (setting, earlier, later) in [
        ("local = true", json!("pw"), json!(null)),
        ("compare = 'ignore-case'", json!("Abc"), json!("abc")),
        ("implied = '80'", json!("80"), json!(null)),
    ] {
        let rules = format!(
            "{{ path = 'v', key = 'name' }}, {{ path = 'v.value', where = {{ type = 'x' }}, {setting} }}"
        );
        let (prior, still, other) = (record("x", earlier), record("x", later.clone()), record("y", later));
        assert_eq!(refreshed(records(), &rules, prior.clone(), still), prior, "{setting}");
        assert_eq!(refreshed(records(), &rules, prior.clone(), other.clone()), other, "{setting}");

        let schema = schema(&attributes(json!({"v": records()})), &rules);
        let [prior, other] = [prior, other].map(|side| value(&schema, &json!({"v": side})));
        for (before, after) in [(&prior, &other), (&other, &prior)] {
            assert_eq!(setwise::diff(before, after).unwrap().changes().count(), 2, "{setting}");
        }
    }
}

#[test]
fn a_patch_sends_what_only_the_earlier_kind_of_element_excused() {
    let kind = json!(["map", ["object", {"type": "string", "value": "string"}]]);
    let rules = "{ path = 'v.value', where = { type = 'CNAME' }, compare = 'ignore-case' }";
    let schema = schema(&attributes(json!({"v": kind})), rules);
    let entry = |kind: &str, text: &str| json!({"v": {"a": {"type": kind, "value": text}}});
    let [prior, planned] = [entry("CNAME", "Abc"), entry("TXT", "abc")].map(|side| value(&schema, &side));
    let patch = as_json(setwise::patch(&prior, &planned).unwrap().merge_patch());
    assert_eq!(patch, as_json(&planned));
}

#[test]
fn local_does_not_bring_back_a_deleted_entry() {
    let (prior, remote) = (json!({"a": {"pw": "1"}, "b": {"pw": "2"}}), json!({"a": {}}));
    let rule = "{ path = 'v.*.pw', local = true }";
    let expected = json!({"a": {"pw": "1"}});
    assert_eq!(refreshed(json!(["map", ["map", "string"]]), rule, prior.clone(), remote.clone()), expected);
    assert_eq!(refreshed_json(rule, prior.clone(), remote.clone()), expected);
    assert_eq!(refreshed(json!(["map", ["map", "string"]]), rule, prior.clone(), json!(null)), json!(null));
    // An object that a rule names is part of the structure, which the API leaves out when empty.
    let named = "{ path = 'v.a.pw', local = true }, { path = 'v.b.pw', local = true }";
    assert_eq!(refreshed_json(named, prior.clone(), remote), prior);
}

#[test]
fn rules_describe_the_values_of_a_policy_as_a_policy_does() {
    let read = json!({"Action": "read"});
    let statements = |rule: &str, prior: Json, remote: Json| {
        let rules = format!("{{ path = 'v', compare = 'policy' }}, {{ {rule} }}");
        let [prior, remote] = [prior, remote].map(|list| json!(json!({"Statement": list}).to_string()));
        refreshed(json!("string"), &rules, prior.clone(), remote) == prior
    };
    let implied = "path = 'v.Statement.Resource', implied = '*'";
    assert!(statements(implied, json!([read]), json!([{"Action": "read", "Resource": ["*"]}])));
    assert!(!statements(implied, json!([read]), json!([{"Action": "read", "Resource": ["*", "x"]}])));

    for (description, added, other) in [
        ("Action = 'log'", json!({"Action": ["log"]}), json!({"Action": ["log", "write"]})),
        ("Action = ['a', 'b']", json!({"Action": ["b", "a"]}), json!({"Action": ["a", "c"]})),
        (
            "Principal = { Service = 'logs' }",
            json!({"Principal": {"Service": "logs"}}),
            json!({"Principal": {"Service": "mail"}}),
        ),
    ] {
        let ignore = format!("path = 'v.Statement', ignore = {{ {description} }}");
        assert!(statements(&ignore, json!([read]), json!([read, added])), "{description}");
        assert!(!statements(&ignore, json!([read]), json!([read, other])), "{description}");
    }

    let only = "path = 'v.Statement.Sid', where = { Action = 'read' }, compare = 'ignore-case'";
    let named = |action: &str, name: &str| json!([{"Action": action, "Sid": name}]);
    assert!(statements(only, named("read", "One"), named("read", "one")));
    assert!(!statements(only, named("write", "One"), named("write", "one")));
}
