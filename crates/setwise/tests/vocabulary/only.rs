//! `only`: a rule for some resources of a type.

use serde_json::{Value as Json, json};
use setwise::{Schema, Value};

use crate::{as_json, attributes, schema, try_schema, value};

fn role() -> Json {
    attributes(json!({
        "id": {"type": "string", "computed": true}, "name": "string", "tier": "number", "note": "string",
        "roles": ["set", "string"], "doc": "string",
    }))
}

fn unknown() -> Json {
    json!({"$unknown": true})
}

/// Whether a change of only the note's letter case is hidden between resources with these attributes.
fn holds(schema: &Schema, mut before: Json, mut after: Json) -> bool {
    (before["note"], after["note"]) = (json!("a"), json!("A"));
    let [before, after] = [before, after].map(|side| value(schema, &side));
    let is_hidden = setwise::equivalent(before.get("note").unwrap(), after.get("note").unwrap()).unwrap();
    let is_noise = setwise::diff(&before, &after).unwrap().noise().any(|flip| flip.attribute() == "note");
    assert!(is_noise || !is_hidden, "a part has rules that the whole lacks");
    assert_eq!(as_json(&setwise::refresh(&before, &after).unwrap())["note"] == "a", is_noise);
    is_noise
}

#[test]
fn it_holds_only_where_no_side_says_otherwise() {
    let with =
        |only: &str| schema(&role(), &format!("{{ only = {only}, path = 'note', compare = 'ignore-case' }}"));
    let named = |name: Json| json!({"name": name});
    let app = with("{ name = 'app' }");
    assert!(holds(&app, named(json!("app")), named(json!("app"))));
    assert!(!holds(&app, named(json!("guest")), named(json!("guest"))));
    assert!(!holds(&app, named(json!("app")), named(json!("guest"))), "renamed");
    assert!(!holds(&app, named(json!("guest")), named(json!("app"))), "renamed to it");
    assert!(!holds(&app, named(json!("app")), named(json!(null))), "no longer named");
    assert!(holds(&app, named(json!("app")), named(unknown())));
    assert!(!holds(&app, named(unknown()), named(unknown())));

    assert!(holds(
        &with("[{ name = 'app' }, { name = 'guest' }]"),
        named(json!("app")),
        named(json!("guest"))
    ));
    assert!(holds(&with("{ id = 'r-1' }"), json!({"id": "r-1"}), json!({})), "a configuration has no id");
    let both = with("{ name = 'app', tier = 2 }");
    let tier = |tier: Json| json!({"name": "app", "tier": tier});
    assert!(holds(&both, tier(json!(2)), tier(json!(2.0))));
    assert!(!holds(&both, tier(json!(3)), tier(json!(3))));
}

#[test]
fn a_name_compares_as_the_type_compares_it() {
    let rules = "{ only = { name = 'App' }, path = 'note', compare = 'ignore-case' }, { path = 'name', compare = 'ignore-case' }";
    assert!(holds(&schema(&role(), rules), json!({"name": "App"}), json!({"name": "app"})));
}

#[test]
fn it_takes_its_turn_among_the_other_rules() {
    let (own, general) = (
        "{ only = { name = 'app' }, path = 'note', compare = 'exact' }",
        "{ path = 'note', compare = 'ignore-case' }",
    );
    let app = || json!({"name": "app"});
    assert!(!holds(&schema(&role(), &format!("{general}, {own}")), app(), app()));
    assert!(holds(&schema(&role(), &format!("{own}, {general}")), app(), app()));
}

#[test]
fn each_of_thousands_of_resources_has_its_own_rule() {
    let rule = |n: usize| format!("{{ only = {{ name = 'r{n}' }}, path = 'roles', ignore = 'owner{n}' }}");
    let schema = schema(&role(), &(0..3000).map(rule).collect::<Vec<_>>().join(","));
    let with = |n: usize, roles: Json| value(&schema, &json!({"name": format!("r{n}"), "roles": roles}));
    for n in [0, 1234, 2999] {
        let remote = with(n, json!(["a", format!("owner{n}"), "owner7"]));
        let state: Value = setwise::refresh(&with(n, json!(["a"])), &remote).unwrap();
        assert_eq!(as_json(&state)["roles"], json!(["a", "owner7"]));
    }
}

#[test]
fn a_rule_that_cannot_apply_is_refused_before_any_resource_needs_it() {
    let cases = [
        (
            "only = { name = 'a' }, path = 'ntoe', local = true",
            "rule[0].path: `ntoe` is not in the schema; did you mean `note`?",
        ),
        ("only = { nmae = 'a' }, path = 'note', local = true", "did you mean `name`?"),
        ("only = { roles = 'a' }, path = 'note', local = true", "rule[0].only.roles: is a set"),
        ("only = { tier = 'a' }, path = 'note', local = true", "rule[0].only.tier: expected a number"),
        ("only = {}, path = 'note', local = true", "it would match every resource"),
        ("only = [], path = 'note', local = true", "names no resource"),
        ("only = 'app', path = 'note', local = true", "expected a table"),
        ("only = { note = 'a' }, path = 'note', mask = ''", "test another attribute"),
        ("only = { name = 'a' }, path = 'roles', independent = true", "cannot hold for only some resources"),
        ("only = { name = 'a' }, path = 'doc.a', local = true", "has parts only if"),
    ];
    for (rule, expected) in cases {
        let error = try_schema(&role(), &format!("{{ {rule} }}")).expect_err(rule).to_string();
        assert!(error.contains(expected), "{rule}: {error}");
    }
    let idle = schema(&role(), "{ only = { name = 'a' }, path = 'roles', ordered = false }");
    assert_eq!(idle.warnings(), ["`ordered` has no effect on `roles`: a set has no order"]);
}
