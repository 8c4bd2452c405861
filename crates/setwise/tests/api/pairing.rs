//! What pairing gets right, and the hard cases of `docs/pairing.md`, which it does not.

use serde_json::{Value as Json, json};
use setwise::Stage;

use crate::support::{blocks, changes, schema, value};

#[track_caller]
fn check(nesting: &str, rules: Json, before: Json, after: Json, expected: &[&str]) {
    let computed = json!({"type": "string", "optional": true, "computed": true});
    let types = json!({"id": computed, "name": "string", "host": "string", "port": "number", "role": "string", "tier": "string"});
    let schema = schema(blocks(nesting, types), rules);
    let [before, after] =
        [before, after].map(|elements| setwise::prune(&value(&schema, json!({"b": elements}))).unwrap());
    assert_eq!(changes(&before, &after), expected);
}

#[test]
fn a_unique_name_outweighs_swapped_numbers() {
    check(
        "set",
        json!([]),
        json!([{"name": "a", "port": 1}, {"name": "b", "port": 2}]),
        json!([{"name": "b", "port": 1}, {"name": "a", "port": 2}]),
        &[r#"Update b[name="a"].port: 1 -> 2"#, r#"Update b[name="b"].port: 2 -> 1"#],
    );
}

#[test]
fn a_rename_pairs_on_what_else_is_rare() {
    check(
        "set",
        json!([]),
        json!([{"name": "old", "host": "db.internal", "role": "reader"}, {"name": "x", "host": "web.internal", "role": "reader"}]),
        json!([{"name": "new", "host": "db.internal", "role": "reader"}, {"name": "x", "host": "web.internal", "role": "reader"}]),
        &[r#"Update b[name="old"].name: "old" -> "new""#],
    );
}

#[test]
fn a_rename_pairs_on_a_unique_number_if_nothing_else_differs() {
    let before = json!([{"name": "http", "port": 80}, {"name": "ssh", "port": 22}]);
    let after = json!([{"name": "web", "port": 80}, {"name": "ssh", "port": 22}]);
    check("set", json!([]), before, after, &[r#"Update b[name="http"].name: "http" -> "web""#]);
}

#[test]
fn a_route_is_its_destination_not_its_target() {
    let schema = schema(blocks("set", json!({"cidr": "string", "gateway_id": "string"})), json!([]));
    let before = value(
        &schema,
        json!({"b": [{"cidr": "0.0.0.0/0", "gateway_id": "nat-1"}, {"cidr": "10.1.0.0/16", "gateway_id": "nat-2"}]}),
    );
    let after = value(&schema, json!({"b": [{"cidr": "0.0.0.0/0", "gateway_id": "nat-2"}]}));
    let pairing = setwise::pair(before.get("b").unwrap(), after.get("b").unwrap()).unwrap();
    assert_eq!(pairing.changed().map(|pair| pair.indexes()).collect::<Vec<_>>(), [(0, 0)]);
}

#[test]
fn a_label_is_of_attributes_that_last() {
    let types = json!({"members": ["set", "string"], "name": "string", "role": "string", "target": "string"});
    let schema = schema(blocks("set", types), json!([]));
    let path = |before: Json, edit: (&str, Json)| {
        let mut after = before.clone();
        after[0][edit.0] = edit.1;
        let [before, after] = [before, after].map(|elements| value(&schema, json!({"b": elements})));
        setwise::diff(&before, &after).unwrap().changes().next().unwrap().path()
    };
    let bindings = json!([{"role": "owner", "members": ["ann"]}, {"role": "viewer", "members": ["bot"]}]);
    assert_eq!(path(bindings, ("members", json!(["ann", "everyone"]))), r#"b[role="owner"].members"#);
    let record = |name: &str, role: &str, target: &str| json!({"name": name, "role": role, "target": target});
    let records =
        json!([record("www", "ipv4", "one"), record("www", "ipv6", "two"), record("api", "ipv4", "six")]);
    assert_eq!(path(records, ("target", json!("ten"))), r#"b[name="www",role="ipv4"].target"#);
}

#[test]
fn shared_defaults_do_not_pair_unrelated_elements() {
    check(
        "set",
        json!([]),
        json!([{"host": "one", "role": "reader", "tier": "gold"}, {"host": "two", "role": "reader", "tier": "gold"}]),
        json!([{"host": "six", "role": "reader", "tier": "gold"}, {"host": "two", "role": "reader", "tier": "gold"}]),
        &[
            r#"Remove b[host="one"]: {"host":"one","role":"reader","tier":"gold"} -> null"#,
            r#"Add b[host="six"]: null -> {"host":"six","role":"reader","tier":"gold"}"#,
        ],
    );
}

#[test]
fn a_computed_id_that_stayed_at_its_index_is_not_trusted() {
    check(
        "list",
        json!([]),
        json!([{"id": "i-1", "host": "one"}, {"id": "i-2", "host": "two"}]),
        json!([{"id": "i-1", "host": "two"}]),
        &[r#"Remove b[0]: {"host":"one","id":"i-1"} -> null"#, r#"Update b[0].id: "i-2" -> "i-1""#],
    );
}

#[test]
fn an_unknown_fits_anything() {
    check(
        "set",
        json!([]),
        json!([{"name": "a", "port": 1}, {"name": "b", "port": 2}]),
        json!([{"name": {"$unknown": true}, "port": 2}, {"name": "a", "port": 1}]),
        &[r#"Update b[name="b"].name: "b" -> {"$unknown":true}"#],
    );
}

#[test]
fn duplicate_keys_pair_within_their_group_and_none_is_lost() {
    check(
        "set",
        json!([{"path": "b", "key": ["role"]}]),
        json!([{"role": "r", "host": "one", "port": 1}, {"role": "r", "host": "two", "port": 2}]),
        json!([{"role": "r", "host": "two", "port": 20}, {"role": "r", "host": "one", "port": 10}]),
        &[r#"Update b[host="one"].port: 1 -> 10"#, r#"Update b[host="two"].port: 2 -> 20"#],
    );
}

#[test]
fn competing_candidates_get_the_best_assignment_overall() {
    let schema =
        schema(blocks("set", json!({"p": "string", "q": "string", "r": "string", "s": "string"})), json!([]));
    // The single best pair, 0 with 0, would leave the other two with nothing in common.
    let before = value(&schema, json!({"b": [{"p": "ppp", "q": "qqq", "r": "rrr"}, {"s": "sss"}]}));
    let after = value(&schema, json!({"b": [{"p": "ppp", "q": "qqq", "s": "sss"}, {"r": "rrr"}]}));
    let pairing = setwise::pair(before.get("b").unwrap(), after.get("b").unwrap()).unwrap();
    assert_eq!(pairing.changed().map(|pair| pair.indexes()).collect::<Vec<_>>(), [(1, 0), (0, 1)]);
}

#[test]
fn elements_with_no_unique_attribute_pair_on_a_combination() {
    let schema =
        schema(blocks("set", json!({"row": "string", "column": "string", "weight": "number"})), json!([]));
    let grid = |weight: usize| -> Vec<Json> {
        (0..2500).map(|n| json!({"row": format!("row {}", n / 50), "column": format!("column {}", n % 50), "weight": weight})).collect()
    };
    let (before, after) = (value(&schema, json!({"b": grid(1)})), value(&schema, json!({"b": grid(2)})));
    let pairing = setwise::pair(before.get("b").unwrap(), after.get("b").unwrap()).unwrap();
    assert!(pairing.changed().map(|pair| pair.indexes()).eq((0..2500).map(|n| (n, n))));
    assert!(!pairing.hit_bound());
}

#[test]
fn each_pair_records_its_stage_and_a_list_its_moves() {
    let schema = schema(
        blocks("list", json!({"name": "string", "host": "string"})),
        json!([{"path": "b", "key": ["name"]}]),
    );
    let before = value(
        &schema,
        json!({"b": [{"name": "a"}, {"name": "b", "host": "x"}, {"name": "c", "host": "ccc"}]}),
    );
    let after = value(
        &schema,
        json!({"b": [{"name": {"$unknown": true}, "host": "ccc"}, {"name": "a"}, {"name": "b", "host": "y"}]}),
    );
    let pairing = setwise::pair(before.get("b").unwrap(), after.get("b").unwrap()).unwrap();
    let stages: Vec<_> =
        pairing.unchanged().chain(pairing.changed()).map(|pair| (pair.indexes(), pair.stage())).collect();
    assert_eq!(stages, [((0, 1), Stage::Equivalent), ((2, 0), Stage::Inferred), ((1, 2), Stage::Key)]);
    assert_eq!(pairing.moved().map(|pair| pair.indexes()).collect::<Vec<_>>(), [(2, 0)]);
}

#[test]
fn an_unknown_collection_is_not_a_removal_of_its_elements() {
    let schema = schema(blocks("set", json!({"name": "string"})), json!([]));
    let (before, after) =
        (value(&schema, json!({"b": [{"name": "a"}]})), value(&schema, json!({"b": {"$unknown": true}})));
    let pairing = setwise::pair(before.get("b").unwrap(), after.get("b").unwrap()).unwrap();
    assert!(pairing.is_unknown());
    assert_eq!(pairing.removed().count(), 0);
}

#[test]
fn repeated_members_of_a_list_stay_in_place() {
    let schema = schema(json!({"attributes": {"args": {"type": ["list", "string"]}}}), json!([]));
    let before = value(&schema, json!({"args": ["a", "-v", "b", "-v", "c", "-v", "d"]}));
    let after = value(&schema, json!({"args": ["b", "-v", "c", "-v", "e"]}));
    let expected = [
        r#"Remove args[0]: "a" -> null"#,
        r#"Remove args[1]: "-v" -> null"#,
        r#"Remove args[6]: "d" -> null"#,
        r#"Add args[4]: null -> "e""#,
    ];
    assert_eq!(changes(&before, &after), expected);
}

#[test]
fn hard_case_a_rename_that_leaves_nothing_rare_is_a_removal_and_an_addition() {
    check(
        "set",
        json!([]),
        json!([{"name": "old", "tier": "1"}]),
        json!([{"name": "new", "tier": "1"}]),
        &[
            r#"Remove b[name="old"]: {"name":"old","tier":"1"} -> null"#,
            r#"Add b[name="new"]: null -> {"name":"new","tier":"1"}"#,
        ],
    );
}

#[test]
fn hard_case_a_replacement_that_reuses_a_rare_value_is_an_edit() {
    let before = json!([{"host": "one", "role": "admin"}, {"host": "two", "role": "reader"}]);
    let after = json!([{"host": "six", "role": "admin"}, {"host": "two", "role": "reader"}]);
    check(
        "set",
        json!([]),
        before.clone(),
        after.clone(),
        &[r#"Update b[role="admin"].host: "one" -> "six""#],
    );
    let with_key = [
        r#"Remove b[host="one"]: {"host":"one","role":"admin"} -> null"#,
        r#"Add b[host="six"]: null -> {"host":"six","role":"admin"}"#,
    ];
    check("set", json!([{"path": "b", "key": ["host"]}]), before, after, &with_key);
}

#[test]
fn hard_case_swapped_names_are_edits_of_everything_else() {
    check(
        "set",
        json!([]),
        json!([{"name": "a", "host": "one"}, {"name": "b", "host": "two"}]),
        json!([{"name": "b", "host": "one"}, {"name": "a", "host": "two"}]),
        &[r#"Update b[name="a"].host: "one" -> "two""#, r#"Update b[name="b"].host: "two" -> "one""#],
    );
}

#[test]
fn hard_case_text_outweighs_the_number_that_really_identifies() {
    check(
        "set",
        json!([]),
        json!([{"port": 1, "host": "one"}, {"port": 2, "host": "two"}]),
        json!([{"port": 1, "host": "two"}, {"port": 2, "host": "one"}]),
        &[r#"Update b[host="one"].port: 1 -> 2"#, r#"Update b[host="two"].port: 2 -> 1"#],
    );
}

#[test]
fn elements_that_only_two_values_identify_pair_although_their_rarest_values_are_edited_away() {
    const HOSTS: usize = 40;
    const ZONES: usize = 20;
    let names = ["host", "alias", "note", "owner", "zone", "network"];
    let schema = schema(blocks("set", names.iter().map(|&name| (name, "string")).collect()), json!([]));
    let element = |index: usize, is_edited: bool| {
        let (host, zone) = (index / ZONES, index % ZONES);
        let text = |name: &str| match name {
            "note" | "owner" if is_edited => "edited".into(),
            "zone" | "network" => format!("{name}{zone}"),
            _ => format!("{name}{host}"),
        };
        names.iter().map(|&name| (name, text(name))).collect::<Json>()
    };
    let [before, after] = [false, true].map(|is_edited| {
        value(
            &schema,
            json!({"b": (0..HOSTS * ZONES).map(|index| element(index, is_edited)).collect::<Json>()}),
        )
    });
    let diff = setwise::diff(&before, &after).unwrap();
    assert_eq!(diff.changes().filter(|change| change.op() == setwise::Op::Update).count(), 2 * HOSTS * ZONES);
}

#[test]
fn names_that_differ_only_in_case_keep_their_own_passwords() {
    let types = json!({"name": "string", "role": "string", "password": "string"});
    let schema = schema(blocks("set", types), json!([{"path": "b.password", "local": true}]));
    let users = |users: &[(&str, &str, Option<&str>)]| {
        let users = users.iter().map(|user| json!({"name": user.0, "role": user.1, "password": user.2}));
        value(&schema, json!({"b": users.collect::<Json>()}))
    };
    // Every spelling of the word but one, each against that one.
    for capitals in (0..256).filter(|&capitals| capitals != 1) {
        let spell = |(at, letter): (usize, char)| {
            if capitals >> at & 1 == 1 { letter.to_ascii_uppercase() } else { letter }
        };
        let twin: String = "operator".char_indices().map(spell).collect();
        let owner = ("z", "owner", Some("3"));
        let prior = users(&[("Operator", "reader", Some("1")), (&twin, "writer", Some("2")), owner]);
        for expected in [
            &[("Operator", "writer", Some("1")), (&twin, "reader", Some("2")), owner][..],
            &[("Operator", "writer", Some("1")), owner],
        ] {
            let remote: Vec<_> = expected.iter().map(|&(name, role, _)| (name, role, None)).collect();
            let refreshed = setwise::refresh(&prior, &users(&remote)).unwrap();
            assert_eq!(changes(&users(expected), &refreshed), [""; 0], "{twin}");
        }
    }
}
