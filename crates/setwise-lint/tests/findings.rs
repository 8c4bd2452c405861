//! Each kind, where it applies and where it does not.

use serde_json::{Value as Json, json};
use setwise_lint::Report;
use setwise_wire::Catalog;

fn lint(schema: &Json, rules: Json, wanted: Option<&str>) -> Report {
    let (schema, rules) =
        (schema.to_string(), setwise_rules::from_json(&json!({"rule": rules}).to_string()).unwrap());
    setwise_lint::catalog(&Catalog::scan(&schema).unwrap(), &rules, wanted).unwrap()
}

fn found(report: &Report) -> Vec<String> {
    report.findings.iter().map(|own| format!("{} {}", own.id(), own.attributes.join(","))).collect()
}

/// An attribute of this type with these flags.
fn attribute(ty: Json, flags: &str) -> Json {
    let mut attribute = json!({"type": ty});
    flags.split(' ').for_each(|flag| attribute[flag] = json!(true));
    attribute
}

fn text(flags: &str) -> Json {
    attribute(json!("string"), flags)
}

fn map(flags: &str) -> Json {
    attribute(json!(["map", "string"]), flags)
}

fn nested(name: &str, mode: &str, block: Json) -> Json {
    json!({"block_types": {name: {"nesting_mode": mode, "block": block}}})
}

fn set(attributes: Json) -> Json {
    nested("s", "set", json!({"attributes": attributes}))
}

#[test]
fn each_kind_is_found_only_where_it_applies() {
    let with_map = || json!({"attributes": {"tags": map("optional")}});
    let member = || json!({"name": text("required"), "port": text("required"), "id": text("computed")});
    let stable = json!({"path": "s.id", "stable": true});
    let cases = [
        ("a map in an element", set(json!({"tags": map("optional")})), json!([]), vec!["phantom - s tags"]),
        ("a computed map leaves nothing", set(json!({"tags": map("optional computed")})), json!([]), vec![]),
        ("a list has no phantoms", nested("s", "list", with_map()), json!([]), vec![]),
        (
            "only the outermost set",
            nested("s", "set", nested("c", "set", with_map())),
            json!([]),
            vec!["phantom - s c.tags"],
        ),
        (
            "a set in a list",
            nested("l", "list", nested("s", "set", with_map())),
            json!([]),
            vec!["phantom - l.s tags"],
        ),
        (
            "mended",
            set(json!({"tags": map("optional")})),
            json!([{"path": "s", "drop_phantoms": true}]),
            vec![],
        ),
        (
            "an output is never edited",
            json!({"attributes": {"s": attribute(json!(["set", ["map", "string"]]), "computed")}}),
            json!([]),
            vec![],
        ),
        (
            "a set of maps",
            json!({"attributes": {"s": attribute(json!(["set", ["map", "string"]]), "optional")}}),
            json!([]),
            vec!["phantom - s "],
        ),
        ("an id beside two arguments", set(member()), json!([]), vec!["computed - s id"]),
        (
            "an edit of the only argument is another element",
            set(json!({"name": text("required"), "id": text("computed")})),
            json!([]),
            vec![],
        ),
        ("a stable id", set(member()), json!([stable]), vec![]),
        (
            "a key without the name",
            set(member()),
            json!([stable, {"path": "s", "key": "port"}]),
            vec!["key - s name"],
        ),
        (
            "a key with the name",
            set(member()),
            json!([stable, {"path": "s", "key": ["port", "name"]}]),
            vec![],
        ),
        (
            "a recipe without the port",
            set(member()),
            json!([stable, {"path": "s", "hash": [{"field": "name"}]}]),
            vec!["recipe - s port"],
        ),
        (
            "a secret beside a name",
            set(json!({"name": text("required"), "token": text("optional sensitive")})),
            json!([]),
            vec!["sensitive - s token"],
        ),
        ("nothing but a secret", set(json!({"token": text("optional sensitive")})), json!([]), vec![]),
    ];
    for (what, schema, rules, expected) in cases {
        assert_eq!(found(&lint(&schema, rules, None)), expected, "{what}");
    }
}

fn provider() -> Json {
    let resource = |id: &str| {
        let mut block = set(json!({"tags": map("optional")}));
        block["attributes"] = json!({"id": text(id)});
        json!({"block": block})
    };
    let sdk = || resource("optional computed");
    let resources = json!({"acme_sdk": sdk(), "acme_other": sdk(), "acme_framework": resource("computed")});
    json!({"format_version": "1.0", "provider_schemas": {"acme": {"resource_schemas": resources, "data_source_schemas": {"acme_data": sdk()}}}})
}

#[test]
fn only_resources_of_the_sdk_have_phantoms() {
    let report = lint(&provider(), json!([]), None);
    assert_eq!(found(&report), ["phantom acme_other s tags", "phantom acme_sdk s tags"]);
    assert_eq!(report.resources, 3);
    assert_eq!(found(&lint(&provider(), json!([]), Some("acme_sdk"))), ["phantom acme_sdk s tags"]);
    assert_eq!(lint(&provider(), json!([]), Some("data.acme_data")).resources, 0);
}

#[test]
fn an_accepted_finding_is_left_out_and_a_stale_line_is_named() {
    let mut report = lint(&provider(), json!([]), None);
    let list = "\u{feff}# Known.\r\nphantom  acme_sdk s  # never edited\r\n\r\nphantom acme_gone s\r\n";
    setwise_lint::accept(&mut report, list).unwrap();
    assert_eq!(found(&report), ["phantom acme_other s tags"]);
    assert_eq!((report.accepted, &report.stale[..]), (1, &[(4, "phantom acme_gone s".into())][..]));
    let error = setwise_lint::accept(&mut report, "\nacme_sdk s").unwrap_err();
    assert!(error.to_string().starts_with("line 2: expected a kind"), "{error}");
}
