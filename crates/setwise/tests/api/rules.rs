//! The three ways to write rules, and the errors for those that cannot apply.

use serde_json::json;
use setwise::{ErrorKind, Rule, Rules, Schema, Spelling, Zero};

use crate::support::{as_json, blocks, value};

fn unruled() -> Schema {
    let computed = |kind: &str| json!({"type": kind, "optional": true, "computed": true});
    let types = json!({"id": computed("string"), "name": "string", "note": "string", "password": "string", "pin": "string", "ttl": computed("number")});
    Schema::for_type(blocks("list", types).to_string(), "acme_pool").unwrap()
}

/// A rules file as version 1 wrote it. Every later release must read it the same way.
const VERSION_1: &str = r#"
version = 1

[[rule]]
resource = "acme_*"
path = "b"
key = ["name"]
ordered = false
ignore = { name = "implicit" }

[[rule]]
path = "b.name"
compare = "ignore-case"

[[rule]]
path = "b.note"
zero = "distinct"

[[rule]]
path = "b.password"
local = true

[[rule]]
path = "b.pin"
mask = "***"

[[rule]]
path = "b.ttl"
default = 30
float = true

[[rule]]
path = "b.id"
stable = true

[[rule]]
resource = "other_pool"
path = "anything"
local = true
"#;

#[test]
fn toml_json_and_the_builder_say_the_same() {
    let json = json!({"rule": [
        {"resource": "acme_*", "path": "b", "key": ["name"], "ordered": false, "ignore": {"name": "implicit"}},
        {"path": "b.name", "compare": "ignore-case"},
        {"path": "b.note", "zero": "distinct"},
        {"path": "b.password", "local": true},
        {"path": "b.pin", "mask": "***"},
        {"path": "b.ttl", "default": 30, "float": true},
        {"path": "b.id", "stable": true},
    ]});
    let built = Rules::new()
        .with(Rule::at("b").resource("acme_*").key(["name"]).unordered().ignore(r#"{"name": "implicit"}"#))
        .with(Rule::at("b.name").compare(Spelling::IGNORE_CASE))
        .with(Rule::at("b.note").zero(Zero::Distinct))
        .with(Rule::at("b.password").local())
        .with(Rule::at("b.pin").mask("***"))
        .with(Rule::at("b.ttl").default("30").float())
        .with(Rule::at("b.id").stable());
    for rules in [Rules::from_toml(VERSION_1).unwrap(), Rules::from_json(json.to_string()).unwrap(), built] {
        let schema = unruled().with_rules(&rules).unwrap();
        let prior = value(
            &schema,
            json!({"b": [{"id": "1", "name": "A", "password": "p", "pin": "7"}, {"id": "2", "name": "B"}]}),
        );
        let remote = value(
            &schema,
            json!({"b": [{"name": "implicit"}, {"id": "2", "name": "b", "note": ""}, {"id": "1", "name": "a", "pin": "***"}]}),
        );
        let refreshed = setwise::prune(&setwise::refresh(&prior, &remote).unwrap()).unwrap();
        assert_eq!(
            as_json(&refreshed),
            json!({"b": [{"id": "1", "name": "A", "password": "p", "pin": "7"}, {"id": "2", "name": "B", "note": ""}]})
        );
        let planned = setwise::propose(&prior, &value(&schema, json!({"b": [{"name": "b"}]}))).unwrap();
        assert_eq!(
            as_json(&setwise::prune(&planned).unwrap()),
            json!({"b": [{"id": "2", "name": "b", "ttl": 30}]})
        );
    }
}

#[test]
fn a_rule_that_cannot_apply_names_its_place_and_a_way_out() {
    let cases = [
        ("path = 'b'\nordred = false", "rule[1].ordred: unknown key; did you mean `ordered`?"),
        (
            "path = 'b.pasword'\nlocal = true",
            "rule[1].path: `b.pasword` is not in the schema; did you mean `password`?",
        ),
        ("path = 'b[0].name'\nlocal = true", "a path has names only, no indexes"),
        ("path = 'b.name'\nkey = ['x']", "rule[1].key: applies to a list or set of blocks"),
        ("path = 'b'\nkey = ['nmae']", "rule[1].key: `nmae` is not in the schema; did you mean `name`?"),
        ("path = 'b'\nkey = ['pin']", "rule[1].key: holds a `local` or `mask` attribute"),
        ("path = 'b.ttl'\ndefault = 'soon'", "rule[1].default: expected a number, found a string"),
        ("path = 'b.ttl'\ncompare = 'json'", "rule[1].compare: applies to strings, but `b.ttl` is a number"),
        ("path = 'b.name'\ncompare = 'ignorecase'", "did you mean `ignore-case`?"),
        ("path = 'b.name'\nstable = true", "rule[1].stable: applies to a computed attribute"),
        ("path = 'b'\nhash = 'HashString'", "rule[1].hash: applies to a set, but `b` is a list"),
        ("path = 'b'\nignore = {}", "it would match every element"),
        ("path = 'b'", "rule[1]: says nothing"),
    ];
    for (rule, expected) in cases {
        let toml = format!("[[rule]]\npath = 'b.pin'\nlocal = true\n\n[[rule]]\n{rule}\n");
        let error = Rules::from_toml(toml).and_then(|rules| unruled().with_rules(&rules)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Rule, "{error}");
        assert!(error.to_string().contains(expected), "{error}");
    }
}

#[test]
fn a_longer_path_wins_whatever_the_order() {
    let rules =
        Rules::new().with(Rule::at("b.note").zero(Zero::Same)).with(Rule::at("").zero(Zero::Distinct));
    let schema = unruled().with_rules(&rules).unwrap();
    let pruned = setwise::prune(&value(&schema, json!({"b": [{"name": "", "note": ""}]}))).unwrap();
    assert_eq!(as_json(&pruned), json!({"b": [{"name": ""}]}));
}

#[test]
fn a_later_format_version_is_refused() {
    assert_eq!(
        Rules::from_toml("version = 2").unwrap_err().to_string(),
        "version: this setwise reads version 1 only"
    );
}
