//! A recorded case for each operation, and the edges of `refresh`, `propose` and `check`.

use serde_json::{Value as Json, json};

use crate::support::{Case, as_json, assert_same, blocks, schema, value};

#[test]
fn each_recorded_case_gets_its_answer() {
    let cases = Case::all(include_str!("../data/operations.jsonl"));
    assert_eq!(cases.len(), 31);
    for case in cases {
        let (name, schema, want) = (case.text("name"), case.schema(), case.json("want"));
        let inputs: Vec<_> = case
            .json("inputs")
            .as_array()
            .unwrap()
            .iter()
            .map(|input| value(&schema, input.clone()))
            .collect();
        let (a, b) = (&inputs[0], inputs.last().unwrap());
        let is_wanted = |got: setwise::Result<setwise::Value>| {
            assert_same(&got.unwrap(), &value(&schema, want.clone()), name)
        };
        match case.json("op").as_str().unwrap() {
            "refresh" => is_wanted(setwise::refresh(a, b)),
            "propose" => is_wanted(setwise::propose(a, b)),
            "drop-phantoms" => is_wanted(setwise::drop_phantoms(a, b)),
            "prune" => assert_eq!(as_json(&setwise::prune(a).unwrap()), want, "{name}"),
            "patch" => assert_eq!(as_json(setwise::patch(a, b).unwrap().merge_patch()), want, "{name}"),
            "check" => {
                let found: Vec<String> = setwise::check(a, b)
                    .unwrap()
                    .violations()
                    .map(|violation| violation.attribute())
                    .collect();
                assert_eq!(json!(found), want, "{name}");
            }
            "diff" => {
                let report: Json = serde_json::from_str(&setwise::diff(a, b).unwrap().to_json()).unwrap();
                let (got, want) = (report["changes"].as_array().unwrap(), want.as_array().unwrap());
                assert_eq!(got.len(), want.len(), "{name}");
                for (got, want) in got.iter().zip(want) {
                    want.as_object()
                        .unwrap()
                        .iter()
                        .for_each(|(key, value)| assert_eq!(&got[key], value, "{name}"));
                }
            }
            other => panic!("unexpected op {other}"),
        }
    }
}

fn unknown() -> Json {
    json!({"$unknown": true})
}

#[test]
fn refresh_follows_each_rule() {
    let types = json!({"name": "string", "note": "string", "token": "string"});
    let cases = [
        (
            "a mask stands for the prior value, and any other text is drift",
            json!({"path": "b.token", "mask": "***"}),
            json!([{"name": "a", "token": "t1"}, {"name": "b", "token": "t2"}]),
            json!([{"name": "a", "token": "***"}, {"name": "b", "token": "rotated"}]),
            json!([{"name": "a", "token": "t1"}, {"name": "b", "token": "rotated"}]),
        ),
        (
            "letter case is the prior's, and identifies an element",
            json!({"path": "b.name", "compare": "ignore-case"}),
            json!([{"name": "Web", "note": "x"}, {"name": "Api", "note": "y"}]),
            json!([{"name": "API", "note": "z"}, {"name": "WEB", "note": "x"}]),
            json!([{"name": "Api", "note": "z"}, {"name": "Web", "note": "x"}]),
        ),
        (
            "a zero that is distinct is drift",
            json!({"path": "b.note", "zero": "distinct"}),
            json!([{"name": "a"}]),
            json!([{"name": "a", "note": "", "token": ""}]),
            json!([{"name": "a", "note": ""}]),
        ),
        (
            "the server's element stays if the user wrote it",
            json!({"path": "b", "ignore": {"name": "default"}}),
            json!([{"name": "default", "note": "mine"}]),
            json!([{"name": "default", "note": "changed"}]),
            json!([{"name": "default", "note": "changed"}]),
        ),
        (
            "the server's element does not stand in for a deleted one",
            json!({"path": "b", "ignore": {"name": "default"}}),
            json!([{"name": "mine", "note": "deny all"}]),
            json!([{"name": "default", "note": "deny all"}]),
            json!([]),
        ),
        (
            "a local value does not pass to an unrelated element",
            json!({"path": "b.token", "local": true}),
            json!([{"name": "a", "note": "reader", "token": "t1"}, {"name": "b", "note": "reader", "token": "t2"}]),
            json!([{"name": "c", "note": "reader"}, {"name": "b", "note": "reader"}]),
            json!([{"name": "c", "note": "reader"}, {"name": "b", "note": "reader", "token": "t2"}]),
        ),
    ];
    for (case, rule, prior, remote, want) in cases {
        let schema = schema(blocks("list", types.clone()), json!([rule]));
        let [prior, remote, want] =
            [prior, remote, want].map(|elements| value(&schema, json!({"b": elements})));
        assert_same(&setwise::refresh(&prior, &remote).unwrap(), &want, case);
    }
}

#[test]
fn a_local_value_stays_with_an_element_that_only_its_computed_id_tells_apart() {
    let types = json!({"id": {"type": "string", "computed": true}, "password": "string", "role": "string"});
    let (local, key) = (json!({"path": "b.password", "local": true}), json!({"path": "b", "key": ["id"]}));
    let cases = [
        ("set", json!([local]), ["r", "r"]),
        ("list", json!([local, key]), ["r", "r"]),
        ("set", json!([local, key]), ["r", "w"]),
    ];
    for ((nesting, rules, roles), passwords) in
        cases.iter().flat_map(|case| [(case, ["x", "y"]), (case, ["y", "x"])])
    {
        let schema = schema(blocks(nesting, types.clone()), rules.clone());
        let element = |id: usize, role: usize| json!({"id": id.to_string(), "role": roles[role], "password": passwords[id]});
        let prior = value(&schema, json!({"b": [element(0, 0), element(1, 1)]}));
        let remote =
            value(&schema, json!({"b": [{"id": "1", "role": roles[0]}, {"id": "0", "role": roles[1]}]}));
        let want = value(&schema, json!({"b": [element(1, 0), element(0, 1)]}));
        assert_same(&setwise::refresh(&prior, &remote).unwrap(), &want, &format!("{nesting} {rules}"));
    }
}

#[test]
fn a_mask_on_a_map_stands_for_each_entry_that_has_it() {
    let schema = schema(
        json!({"attributes": {"env": {"type": ["map", "string"]}}}),
        json!([{"path": "env", "mask": "***"}]),
    );
    let prior = value(&schema, json!({"env": {"token": "t1", "level": "info"}}));
    let remote = value(&schema, json!({"env": {"token": "***", "level": "debug"}}));
    assert_eq!(
        as_json(&setwise::refresh(&prior, &remote).unwrap()),
        json!({"env": {"token": "t1", "level": "debug"}})
    );
}

#[test]
fn check_names_a_name_whose_case_the_api_changed() {
    let schema = schema(blocks("set", json!({"name": "string"})), json!([]));
    let [planned, applied] = [["Web", "Api"], ["web", "API"]]
        .map(|names| value(&schema, json!({"b": names.map(|name| json!({"name": name}))})));
    let found: Vec<String> =
        setwise::check(&planned, &applied).unwrap().violations().map(|found| found.attribute()).collect();
    assert_eq!(found, ["b.name", "b.name"]);
}

#[test]
fn a_stable_value_is_copied_only_where_the_pairing_cannot_change_at_apply() {
    let block = blocks(
        "list",
        json!({"id": {"type": "string", "computed": true}, "name": "string", "size": "number"}),
    );
    let prior = json!({"b": [{"id": "1", "name": "a", "size": 1}, {"id": "2", "name": "b", "size": 2}]});
    let (stable, key) = (json!({"path": "b.id", "stable": true}), json!({"path": "b", "key": ["name"]}));
    let cases = [
        ("all is known", json!([stable]), json!([{"name": "b", "size": 3}]), json!(["2"])),
        (
            "an unknown, without a key",
            json!([stable]),
            json!([{"name": "b", "size": unknown()}]),
            json!([unknown()]),
        ),
        (
            "an unknown, with a known key",
            json!([stable, key]),
            json!([{"name": "b", "size": unknown()}]),
            json!(["2"]),
        ),
        (
            "an unknown key",
            json!([stable, key]),
            json!([{"name": unknown(), "size": 1}, {"name": "b"}]),
            json!([unknown(), "2"]),
        ),
    ];
    for (case, rules, config, ids) in cases {
        let schema = schema(block.clone(), rules);
        let planned = as_json(
            &setwise::propose(&value(&schema, prior.clone()), &value(&schema, json!({"b": config}))).unwrap(),
        );
        assert_eq!(
            planned["b"].as_array().unwrap().iter().map(|element| element["id"].clone()).collect::<Json>(),
            ids,
            "{case}"
        );
    }
}

#[test]
fn check_gives_terraforms_verdict() {
    let cases = [
        ("null is not zero", "set", json!([{"k": "a"}]), json!([{"k": "a", "v": ""}]), json!(["b.v"])),
        (
            "a set may not grow",
            "set",
            json!([{"k": unknown()}]),
            json!([{"k": "a"}, {"k": "b"}]),
            json!(["b"]),
        ),
        (
            "one applied element may serve two planned",
            "set",
            json!([{"k": unknown()}, {"k": "a"}]),
            json!([{"k": "a"}]),
            json!([]),
        ),
        (
            "a lost element is reported at its set",
            "set",
            json!([{"k": "a"}, {"k": "b"}]),
            json!([{"k": "a"}]),
            json!(["b"]),
        ),
        ("a known value stays known", "list", json!([{"k": "a"}]), json!([{"k": unknown()}]), json!(["b.k"])),
        (
            "a list keeps its order",
            "list",
            json!([{"k": "a"}, {"k": "b"}]),
            json!([{"k": "b"}, {"k": "a"}]),
            json!(["b.k", "b.k"]),
        ),
        (
            "another count of blocks is one error",
            "list",
            json!([{"k": "a"}, {"k": "b"}]),
            json!([{"k": "b"}]),
            json!(["b"]),
        ),
        ("null blocks are not checked", "list", json!([{"k": "a"}]), json!(null), json!([])),
    ];
    for (case, nesting, planned, applied, attributes) in cases {
        let schema = schema(blocks(nesting, json!({"k": "string", "v": "string"})), json!([]));
        let [planned, applied] = [planned, applied].map(|elements| value(&schema, json!({"b": elements})));
        let found: Vec<String> =
            setwise::check(&planned, &applied).unwrap().violations().map(|found| found.attribute()).collect();
        assert_eq!(json!(found), attributes, "{case}");
    }
}
