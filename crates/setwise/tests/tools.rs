//! What the author of a tool needs: many types, paths as steps, and values as plans and APIs give them.

use setwise::{Catalog, ErrorKind, Rule, Rules, Schema, Step};

const BLOCK: &str = r#"{"attributes": {
    "any": {"type": "dynamic", "optional": true},
    "id": {"type": "string", "computed": true},
    "rule": {"type": ["set", ["object", {"name": "string", "port": "number"}]], "optional": true},
    "tags": {"type": ["map", "string"], "optional": true}}}"#;

fn schema() -> Schema {
    Schema::from_json(BLOCK).unwrap()
}

#[test]
fn a_catalog_gives_each_type_its_own_rules_and_checks_the_others() {
    let types = format!(r#"{{"acme_a": {{"block": {BLOCK}}}, "acme_b": {{"block": {BLOCK}}}}}"#);
    let json = format!(r#"{{"provider_schemas": {{"acme": {{"resource_schemas": {types}}}}}}}"#);
    let catalog = Catalog::from_json(&json).unwrap();
    let rules = |path: &str| {
        Rules::new().with(Rule::at(path).resource("acme_b").compare(setwise::Spelling::IGNORE_CASE))
    };
    let ignores_case = |name: &str| {
        let schema = catalog.schema(Some(name), &rules("tags")).unwrap();
        let [a, b] = [r#"{"tags": {"k": "a"}}"#, r#"{"tags": {"k": "A"}}"#]
            .map(|json| schema.read_json(json).unwrap());
        setwise::equivalent(&a, &b).unwrap()
    };
    assert_eq!(["acme_a", "acme_b"].map(ignores_case), [false, true]);
    assert_eq!(catalog.schema(Some("acme_a"), &rules("tgas")).unwrap_err().kind(), ErrorKind::Rule);
    assert!(catalog.schema(None, &Rules::new()).unwrap_err().message().contains("has 2 types"));
}

#[test]
fn a_path_is_steps_in_rust_and_in_json() {
    let schema = schema();
    let value = |port: u16| {
        schema.read_json(format!(
            r#"{{"rule": [{{"name": "a.b", "port": {port}}}], "tags": {{"x.y": "{port}"}}}}"#
        ))
    };
    let (before, after) = (value(1).unwrap(), value(2).unwrap());
    let diff = setwise::diff(&before, &after).unwrap();
    let field = |name: &str| Step::Field(name.into());
    let label = Step::Label(vec![("name".into(), r#""a.b""#.into())]);
    let steps: Vec<_> = diff.changes().map(|change| change.steps()).collect();
    assert_eq!(
        steps,
        [vec![field("rule"), label, field("port")], vec![field("tags"), Step::Key("x.y".into())]]
    );
    assert_eq!(diff.changes().map(|change| change.element().is_some()).collect::<Vec<_>>(), [true, false]);
    assert!(diff.to_json().contains(
        r#""steps":[{"name":"rule"},{"where":[{"attribute":"name","value":"a.b"}]},{"name":"port"}]"#
    ));
}

#[test]
fn api_json_may_have_other_keys_but_not_other_types() {
    let schema = schema();
    let value = schema
        .read_api_json(
            r#"{"etag": [1], "rule": [{"name": "e\u0301", "links": {}}], "any": {"$unknown": true}}"#,
        )
        .unwrap();
    assert_eq!(value.get("rule").unwrap().to_json(), r#"[{"name":"é","port":null}]"#);
    assert!(!value.get("any").unwrap().is_unknown());
    assert_eq!(
        schema.read_api_json(r#"{"id": 1}"#).unwrap_err().to_string(),
        "id: expected a string, found a number"
    );
}

#[test]
fn a_plans_masks_must_be_json_and_fit() {
    let schema = schema();
    let value = schema
        .read_plan_json(r#"{"tags": {"a": "1"}}"#, r#"{"tags": {"b": true}}"#, r#"{"tags": {"a": true}}"#)
        .unwrap();
    assert_eq!(value.get("tags").unwrap().to_string(), r#"{"a":{"$sensitive":true},"b":{"$unknown":true}}"#);
    assert!(schema.read_plan_json("{}", r#"{"other": true}"#, "false").is_err());
    assert!(schema.read_plan_json("{}", "false", "{} x").is_err());
}

#[test]
fn a_patch_tells_zeros_of_two_types_and_a_null_entry_from_none() {
    let schema = schema();
    let cases = [
        (r#"{"any": 0}"#, r#"{"any": ""}"#, r#"[{"op":"replace","path":"/any","value":""}]"#),
        (r#"{"any": false}"#, r#"{"any": []}"#, r#"[{"op":"replace","path":"/any","value":[]}]"#),
        (
            r#"{"tags": {"a": "x"}}"#,
            r#"{"tags": {"a": null}}"#,
            r#"[{"op":"replace","path":"/tags/a","value":null}]"#,
        ),
        (
            r#"{"tags": {"a": "x", "b": "y"}}"#,
            r#"{"tags": {"b": "y"}}"#,
            r#"[{"op":"remove","path":"/tags/a"}]"#,
        ),
    ];
    for (prior, planned, expected) in cases {
        let [prior, planned] = [prior, planned].map(|json| schema.read_json(json).unwrap());
        assert_eq!(setwise::patch(&prior, &planned).unwrap().to_json_patch(), expected);
        assert!(!setwise::equivalent(&prior, &planned).unwrap());
    }
}

#[test]
fn an_unknown_that_is_left_in_a_result_is_a_violation() {
    let schema = schema();
    let cases =
        [(r#"{"id": {"$unknown": true}}"#, "id"), (r#"{"rule": [{"port": {"$unknown": true}}]}"#, "rule")];
    for (json, path) in cases {
        let value = schema.read_json(json).unwrap();
        let check = setwise::check(&value, &value).unwrap();
        assert_eq!(check.violations().map(|found| found.path()).collect::<Vec<_>>(), [path]);
    }
}
