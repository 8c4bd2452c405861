//! MessagePack, byte for byte as Terraform writes it.

use setwise::{ErrorKind, Schema};

const DYNAMIC_BLOCKS: &str = r#"{"block_types": {
    "l": {"nesting_mode": "list", "block": {"attributes": {"v": {"type": "dynamic"}}}},
    "m": {"nesting_mode": "map", "block": {"attributes": {"v": {"type": "dynamic"}}}}}}"#;

fn typed(type_json: &str, value: &[u8]) -> Vec<u8> {
    [&[0x92, 0xc4, type_json.len() as u8], type_json.as_bytes(), value].concat()
}

#[test]
fn blocks_that_hold_a_dynamic_attribute_are_one_dynamic_value() {
    let schema = Schema::from_json(DYNAMIC_BLOCKS).unwrap();
    let list = typed(
        r#"["tuple",[["object",{"v":"number"}],["object",{"v":["set","string"]}]]]"#,
        b"\x92\x81\xa1v\x07\x81\xa1v\x91\xa1a",
    );
    let map = typed(r#"["object",{"k":["object",{"v":"bool"}]}]"#, b"\x81\xa1k\x81\xa1v\xc3");
    let value = schema.read_msgpack(&[b"\x82\xa1l", &*list, b"\xa1m", &*map].concat()).unwrap();
    assert_eq!(value.to_json(), r#"{"l":[{"v":7},{"v":["a"]}],"m":{"k":{"v":true}}}"#);

    let members = [
        b"\x92\x81\xa1v",
        &*typed(r#""number""#, b"\x07"),
        b"\x81\xa1v",
        &*typed(r#"["set","string"]"#, b"\x91\xa1a"),
    ];
    let expected =
        typed(r#"["tuple",[["object",{"v":"dynamic"}],["object",{"v":"dynamic"}]]]"#, &members.concat());
    assert_eq!(value.get("l").unwrap().to_msgpack().unwrap(), expected);
}

#[test]
fn no_such_blocks_are_an_empty_tuple_and_an_empty_object() {
    let value = Schema::from_json(DYNAMIC_BLOCKS).unwrap().read_json(r#"{"l": [], "m": {}}"#).unwrap();
    let (list, map) = (typed(r#"["tuple",[]]"#, b"\x90"), typed(r#"["object",{}]"#, b"\x80"));
    assert_eq!(value.to_msgpack().unwrap(), [b"\x82\xa1l", &*list, b"\xa1m", &*map].concat());
}

#[test]
fn a_refinement_must_suit_its_type_and_a_dynamic_unknown_has_none() {
    let read = |ty: &str| {
        let schema = Schema::from_json(format!(r#"{{"attributes": {{"v": {{"type": "{ty}"}}}}}}"#)).unwrap();
        schema.read_msgpack(b"\x81\xa1v\xd6\x0c\x81\x02\xa1a").and_then(|value| value.to_msgpack())
    };
    assert_eq!(read("string").unwrap(), b"\x81\xa1v\xd6\x0c\x81\x02\xa1a");
    assert_eq!(read("dynamic").unwrap(), b"\x81\xa1v\xd4\0\0");
    let error = read("number").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Syntax);
    assert_eq!(error.to_string(), "v: invalid MessagePack: a refinement does not apply to a number");
}

#[test]
fn the_names_in_a_dynamic_type_are_normalized_like_those_in_its_value() {
    let schema = Schema::from_json(r#"{"attributes": {"v": {"type": "dynamic"}}}"#).unwrap();
    let decomposed = r#"["object",{"e\u0301":["set","bool"]}]"#;
    let value =
        schema.read_msgpack(&[b"\x81\xa1v", &*typed(decomposed, b"\x81\xa3e\xcc\x81\x90")].concat()).unwrap();
    assert_eq!(value.get("v").unwrap().to_msgpack().unwrap(), typed(decomposed, b"\x81\xa2\xc3\xa9\x90"));
}

#[test]
fn check_rejects_a_dynamic_value_whose_type_alone_changed() {
    let (list, one) = (r#"["list","number"]"#, &b"\x91\x01"[..]);
    let (unknown, entry) = (&b"\xd4\0\0"[..], &b"\x81\xa1a\x01"[..]);
    let cases = [
        ("the same type", (list, one), (list, one), true),
        ("the same type, spelled otherwise", (list, one), (r#"[ "list", "number" ]"#, one), true),
        ("a tuple for a list", (list, one), (r#"["tuple",["number"]]"#, one), false),
        (
            "a map for an object",
            (r#"["object",{"a":"number"}]"#, entry),
            (r#"["map","number"]"#, entry),
            false,
        ),
        ("another type of member", (list, b"\x90"), (r#"["list","bool"]"#, b"\x90"), false),
        ("a null of another type", (list, b"\xc0"), (r#""string""#, b"\xc0"), false),
        ("an unknown keeps its type", (list, unknown), (list, one), true),
        ("an unknown changes its type", (r#""string""#, unknown), (list, one), false),
        ("a member had no type yet", (r#"["list","dynamic"]"#, b"\x91\xd4\0\0"), (list, one), true),
    ];
    let plain = r#"{"attributes": {"v": {"type": "dynamic"}}}"#;
    let in_block = format!(r#"{{"block_types": {{"s": {{"nesting_mode": "single", "block": {plain}}}}}}}"#);
    for (schema, way_in) in [(plain, &b"\x81\xa1v"[..]), (&in_block, b"\x81\xa1s\x81\xa1v")] {
        let schema = Schema::from_json(schema).unwrap();
        let read = |(ty, value)| schema.read_msgpack(&[way_in, &typed(ty, value)].concat()).unwrap();
        for (name, planned, applied, expected) in cases {
            assert_eq!(
                setwise::check(&read(planned), &read(applied)).unwrap().is_consistent(),
                expected,
                "{name}"
            );
        }
    }
}
