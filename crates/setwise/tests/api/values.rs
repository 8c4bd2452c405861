//! Schemas of every form, exact values, MessagePack, and what is kept secret.

use serde_json::{Value as Json, json};
use setwise::{ErrorKind, Schema};

use crate::support::{as_json, changes, schema, value};

fn of_type(kind: Json) -> Schema {
    schema(json!({"attributes": {"v": {"type": kind, "optional": true}}}), json!([]))
}

#[test]
fn every_schema_form_is_read_and_compared() {
    let inner = json!({"attributes": {"n": {"type": "number", "optional": true}}});
    let nested_type = |mode: &str| json!({"optional": true, "nested_type": {"nesting_mode": mode, "attributes": inner["attributes"]}});
    let block = |mode: &str| json!({"nesting_mode": mode, "block": inner});
    let schema = schema(
        json!({
            "attributes": {
                "any": {"type": "dynamic"}, "pair": {"type": ["tuple", ["string", "number"]]},
                "one": nested_type("single"), "keyed": nested_type("map"),
            },
            "block_types": {"group": block("group"), "map": block("map"), "single": block("single")},
        }),
        json!([]),
    );
    let with = |n: u32| {
        let inner = json!({"n": n});
        json!({"any": {"a": [inner]}, "pair": ["x", n], "one": inner, "keyed": {"k": inner}, "group": inner, "map": {"k": inner}, "single": inner})
    };
    let (before, after) = (value(&schema, with(1)), value(&schema, with(2)));
    assert_eq!(as_json(&before), with(1));
    let diff = setwise::diff(&before, &after).unwrap();
    let places: Vec<String> =
        diff.changes().map(|change| format!("{} {}", change.path(), change.attribute())).collect();
    let expected = [
        "any.a.n any.a.n",
        "group.n group.n",
        r#"keyed["k"].n keyed.n"#,
        r#"map["k"].n map.n"#,
        "one.n one.n",
        "pair[1] pair",
        "single.n single.n",
    ];
    assert_eq!(places, expected);
}

#[test]
fn a_type_is_chosen_from_a_whole_schema() {
    let named = |name: &str| json!({"version": 0, "block": {"attributes": {name: {"type": "string"}}}});
    let whole = json!({"format_version": "1.0", "provider_schemas": {"example.test/acme/acme": {
        "resource_schemas": {"acme_disk": named("size"), "acme_broken": {"block": {"attributes": {"a": {"type": "text"}}}}},
        "data_source_schemas": {"acme_disk": named("filter")},
    }}})
    .to_string();
    let fields =
        |name: &str| Schema::for_type(&whole, name).map(|schema| schema.read_json("{}").unwrap().to_json());
    assert_eq!(fields("acme_disk").unwrap(), r#"{"size":null}"#, "only the chosen type is compiled");
    assert_eq!(fields("data.acme_disk").unwrap(), r#"{"filter":null}"#);
    assert_eq!(
        fields("acme_dsk").unwrap_err().to_string(),
        "the schema has no type `acme_dsk`; did you mean `acme_disk`?"
    );
    assert_eq!(fields("acme_broken").unwrap_err().path(), "acme_broken.block.attributes.a.type");
}

#[test]
fn numbers_are_exact() {
    let schema = of_type(json!("number"));
    let same = |a: &str, b: &str| {
        let [a, b] = [a, b].map(|number| schema.read_json(format!(r#"{{"v": {number}}}"#)).unwrap());
        setwise::equivalent(&a, &b).unwrap()
    };
    assert!(same("1", "1.0") && same("1e3", "1000"));
    assert!(!same("9007199254740993", "9007199254740992"));
    assert!(!same("0.1", "0.10000000000000000000001"));
}

#[test]
fn a_present_block_and_a_map_entry_are_never_zero() {
    let schema = schema(
        json!({"attributes": {"tags": {"type": ["map", "string"]}}, "block_types": {"count": {"nesting_mode": "list", "block": {}}}}),
        json!([]),
    );
    let (before, after) =
        (value(&schema, json!({"count": []})), value(&schema, json!({"count": [{}], "tags": {"k": ""}})));
    assert_eq!(changes(&before, &after), ["Add count: null -> {}", r#"Update tags["k"]: null -> """#]);
}

#[test]
fn values_of_different_schemas_are_refused() {
    let (a, b) = (value(&of_type(json!("string")), json!({})), value(&of_type(json!("number")), json!({})));
    assert_eq!(setwise::refresh(&a, &b).unwrap_err().kind(), ErrorKind::Value);
}

#[test]
fn wire_bytes_come_back_unchanged() {
    let cases: [(&str, Json, &[u8], &str); 8] = [
        ("a plain unknown", json!("string"), b"\xd4\x00\x00", r#"{"$unknown":true}"#),
        ("a refined one", json!("string"), b"\xc7\x07\x0c\x82\x01\xc2\x02\xa2id", r#"{"$unknown":true}"#),
        ("an integer", json!("number"), b"\xd0\x80", "-128"),
        ("a float", json!("number"), b"\xcb\x3f\xb9\x99\x99\x99\x99\x99\x9a", "0.1"),
        ("a number beyond both", json!("number"), b"\xb418446744073709551617", "18446744073709551617"),
        ("a dynamic set", json!("dynamic"), b"\x92\xc4\x10[\"set\",\"string\"]\x91\xa1a", r#"["a"]"#),
        ("a typed null in a dynamic position", json!("dynamic"), b"\x92\xc4\x06\"bool\"\xc0", "null"),
        (
            "an unknown member",
            json!(["list", "bool"]),
            b"\x92\xc3\xd4\x00\x00",
            r#"[true,{"$unknown":true}]"#,
        ),
    ];
    for (case, kind, bytes, json) in cases {
        let wire = [b"\x81\xa1v", bytes].concat();
        let value = of_type(kind).read_msgpack(&wire).unwrap();
        assert_eq!(value.get("v").unwrap().to_json(), json, "{case}");
        assert_eq!(value.to_msgpack().unwrap(), wire, "{case}");
    }
}

#[test]
fn a_refinement_binds_the_result() {
    let schema = of_type(json!("string"));
    let never_null_with_prefix_id =
        schema.read_msgpack(b"\x81\xa1v\xc7\x07\x0c\x82\x01\xc2\x02\xa2id").unwrap();
    for (applied, is_consistent) in [(json!("id-1"), true), (json!("other"), false), (json!(null), false)] {
        let applied = value(&schema, json!({"v": applied}));
        assert_eq!(
            setwise::check(&never_null_with_prefix_id, &applied).unwrap().is_consistent(),
            is_consistent,
            "{applied}"
        );
    }
}

#[test]
fn reports_and_errors_hold_no_secret_unless_asked() {
    let secret = |kind: Json| json!({"type": kind, "optional": true, "sensitive": true});
    let user = json!({"nesting_mode": "set", "block": {"attributes": {"name": secret(json!("string")), "port": {"type": "number"}}}});
    let schema = schema(
        json!({"attributes": {"env": secret(json!(["map", "string"]))}, "block_types": {"user": user}}),
        json!([]),
    );
    let before = value(
        &schema,
        json!({"env": {"SECRET-key": "SECRET-1"}, "user": [{"name": "SECRET-a", "port": 1}, {"name": "SECRET-b", "port": 2}]}),
    );
    let after = value(
        &schema,
        json!({"env": {"SECRET-key": "SECRET-2"}, "user": [{"name": "SECRET-a", "port": 3}, {"name": "SECRET-c"}]}),
    );
    let (diff, check) = (setwise::diff(&before, &after).unwrap(), setwise::check(&before, &after).unwrap());
    let error = schema.read_json(r#"{"env": {"SECRET-key": 1}}"#).unwrap_err();

    let shown = format!(
        "{} {} {:?} {before} {after:?} {error}",
        diff.to_json(),
        check.to_json(),
        diff.changes().collect::<Vec<_>>()
    );
    assert!(!shown.contains("SECRET"), "{shown}");
    let mut attributes: Vec<String> = diff.changes().map(|change| change.attribute()).collect();
    attributes.sort();
    assert_eq!(attributes, ["env", "user", "user", "user.port"]);
    assert!(diff.show_sensitive().to_json().contains(r#"env[\"SECRET-key\"]"#));
}
