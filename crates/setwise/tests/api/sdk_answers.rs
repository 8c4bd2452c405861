//! Hashing, against answers recorded from the Go SDK.

use serde_json::{Value as Json, json};
use setwise::sdk::{self, Cause, Hasher, Set};
use setwise::{ErrorKind, Schema};

use crate::support::{Case, assert_same, blocks, schema, value};

#[test]
fn elements_read_from_state_get_the_sdks_text_codes_and_order() {
    let cases = Case::all(include_str!("../data/hash.jsonl"));
    assert!(cases.len() > 200);
    for case in cases {
        let name = case.text("name");
        let value = case.schema().read_json(format!(r#"{{"s": {}}}"#, case.text("elements"))).unwrap();
        let set = value.get("s").unwrap();
        let mut hasher = Hasher::new(set).unwrap();
        let (mut texts, mut codes) = (Vec::new(), Vec::new());
        for element in set.members() {
            let code = hasher.code(element).unwrap();
            texts.push(code.map(|_| hasher.text().to_owned()));
            assert_eq!(hasher.code_without_text(element).unwrap(), code, "{name}");
            codes.push(code);
        }
        assert_eq!(json!(texts), case.json("serialized"), "{name}");
        assert_eq!(json!(codes), case.json("codes"), "{name}");

        let listed = hasher.set(set).unwrap();
        assert_eq!(json!(listed.codes().collect::<Vec<_>>()), case.json("order"), "{name}");
        let survivors: Vec<usize> = serde_json::from_str(case.text("survivors")).unwrap();
        let kept = survivors.iter().map(|&index| set.members().nth(index).unwrap().to_json());
        assert!(listed.list().map(|element| element.to_json()).eq(kept), "{name}");

        let by_crc = hasher.collisions(set).unwrap().iter().any(|collision| collision.cause() == Cause::Crc);
        assert_eq!(by_crc, case.text("tags").contains("crc-collision"), "{name}");
    }
}

#[test]
fn direct_calls_get_the_sdks_answers() {
    let cases = Case::all(include_str!("../data/hash-direct.jsonl"));
    assert!(cases.len() > 60);
    for case in cases {
        let name = case.text("name");
        match case.json("op").as_str().unwrap() {
            "hash" => {
                let value = case
                    .schema()
                    .read_json_verbatim(format!(r#"{{"s": [{}]}}"#, case.text("value")))
                    .unwrap();
                let set = value.get("s").unwrap();
                let mut hasher = Hasher::new(set).unwrap().direct();
                let code = hasher.code(set.members().next().unwrap()).unwrap();
                assert_eq!(
                    json!([hasher.text(), code]),
                    json!([case.json("serialized"), case.json("code")]),
                    "{name}"
                );
            }
            "hash_string" => {
                let code = sdk::hash_string(case.json("value").as_str().unwrap());
                assert_eq!(
                    json!([code, sdk::code_on_32_bit(code)]),
                    json!([case.json("code"), case.json("code_32bit")]),
                    "{name}"
                );
            }
            "hash_int" => assert_eq!(
                json!(sdk::hash_int(case.json("value").as_i64().unwrap())),
                case.json("code"),
                "{name}"
            ),
            "set_ops" => check_set_operations(&case),
            other => panic!("unexpected op {other}"),
        }
    }
}

fn check_set_operations(case: &Case) {
    let (name, schema) = (case.text("name"), case.schema());
    let read = |list: &str| schema.read_json_verbatim(format!(r#"{{"s": {list}}}"#)).unwrap();
    let (a, b) = (read(case.text("a")), read(case.text("b")));
    let hasher = Hasher::new(a.get("s").unwrap()).unwrap().direct();
    let (a, b) = (hasher.set(a.get("s").unwrap()).unwrap(), hasher.set(b.get("s").unwrap()).unwrap());
    let check = |key: &str, set: &Set<'_>| {
        assert_eq!(json!(set.codes().collect::<Vec<_>>()), case.json(key)["codes"], "{name} {key}");
        let listed: Vec<String> = set.list().map(|element| element.to_json()).collect();
        assert_same(
            &read(&format!("[{}]", listed.join(","))),
            &read(&case.json(key)["list"].to_string()),
            name,
        );
    };
    check("set_a", &a);
    check("set_b", &b);
    check("union", &a.union(&b).unwrap());
    check("intersection", &a.intersection(&b).unwrap());
    check("difference", &a.difference(&b).unwrap());
    assert_eq!(
        json!([a.equal(&b).unwrap(), a.hash_equal(&b)]),
        json!([case.json("equal"), case.json("hash_equal")]),
        "{name}"
    );
}

fn strings() -> Schema {
    schema(json!({"attributes": {"s": {"type": ["set", "string"]}}}), json!([]))
}

#[test]
fn add_remove_and_contains_go_by_code() {
    let schema = strings();
    // The first two have one CRC-32.
    let (pool, empty) =
        (value(&schema, json!({"s": ["yndcaktb", "wwsqsqfg", "k"]})), value(&schema, json!({})));
    let members: Vec<_> = pool.get("s").unwrap().members().collect();
    let mut set = Hasher::new(pool.get("s").unwrap()).unwrap().set(empty.get("s").unwrap()).unwrap();

    assert_eq!([2, 0, 1].map(|index| set.add(members[index]).unwrap()), [true, true, false]);
    assert_eq!(set.list().map(|member| member.as_str().unwrap()).collect::<Vec<_>>(), ["yndcaktb", "k"]);
    assert!(set.contains(members[1]).unwrap());
    assert!(set.remove(members[1]).unwrap());
    assert!(!set.contains(members[0]).unwrap() && !set.remove(members[0]).unwrap());
}

#[test]
fn a_32_bit_provider_orders_nested_sets_by_its_own_codes() {
    let schema = schema(blocks("set", json!({"t": ["set", "string"]})), json!([]));
    let value = value(&schema, json!({"b": [{"t": ["a", "b", "c", "d", "e"]}]}));
    let set = value.get("b").unwrap();
    let mut hasher = Hasher::new(set).unwrap().on_32_bit();
    let code = hasher.code(set.members().next().unwrap()).unwrap();

    let mut members = ["a;", "b;", "c;", "d;", "e;"];
    members.sort_by_key(|text| sdk::code_on_32_bit(sdk::hash_string(text)).to_string());
    assert_ne!(members.concat(), "a;b;c;e;d;", "the order of a 64-bit provider");
    assert_eq!(hasher.text(), format!("t:{{{}}};", members.concat()));
    assert_eq!(code, Some(sdk::code_on_32_bit(sdk::hash_string(hasher.text()))));
}

#[test]
fn what_makes_the_sdk_panic_is_an_error() {
    let float = json!({"type": "number", "optional": true, "float": true});
    let cases: [(Json, &str, &str); 6] = [
        (json!(["map", "bool"]), r#"{"k": true}"#, "a map of bools"),
        (json!(["map", ["list", "string"]]), r#"{"k": ["a"]}"#, "a map of collections"),
        (json!("number"), "1.5", "`float = true`"),
        (json!("number"), "9223372036854775808", "beyond 64 bits"),
        (float, "1e400", "beyond 64-bit range"),
        (json!("string"), r#"{"$unknown": true}"#, "an unknown"),
    ];
    for (kind, field, cause) in cases {
        let schema = schema(blocks("set", json!({"v": kind})), json!([]));
        let value = schema.read_json(format!(r#"{{"b": [{{"v": {field}}}]}}"#)).unwrap();
        let error = Hasher::new(value.get("b").unwrap()).unwrap().set(value.get("b").unwrap()).unwrap_err();
        assert_eq!((error.kind(), &*error.path()), (ErrorKind::Hash, "[0].v"), "{cause}");
        assert!(error.message().contains(cause), "{error}");
    }
}

#[test]
fn hashing_allocates_nothing_once_its_buffers_have_grown() {
    let float = json!({"type": "number", "optional": true, "float": true});
    let schema = schema(
        blocks("set", json!({"f": float, "m": ["map", "string"], "n": "number", "t": ["set", "string"]})),
        json!([]),
    );
    let elements: Vec<Json> = (0..200)
        .map(|n| json!({"f": f64::from(n) + 0.1, "m": {"k": "v"}, "n": n, "t": ["c", "b", "a"]}))
        .collect();
    let value = value(&schema, json!({"b": elements}));
    let set = value.get("b").unwrap();
    let mut hasher = Hasher::new(set).unwrap();
    let mut hash_all = || {
        for element in set.members() {
            assert_eq!(
                hasher.code(element).unwrap().unwrap(),
                hasher.code_without_text(element).unwrap().unwrap()
            );
        }
    };
    hash_all();
    assert_eq!(allocation_counter::measure(hash_all).count_total, 0);
}
