//! Faults that the laws or the fuzzer found, each with the right answer.

use setwise::{Rules, Schema, Value};

fn schema(attributes: &str, rules: &str) -> Schema {
    let rules = Rules::from_json(format!(r#"{{"rule": [{rules}]}}"#)).unwrap();
    Schema::from_json(format!(r#"{{"attributes": {{{attributes}}}}}"#)).unwrap().with_rules(&rules).unwrap()
}

/// A schema whose attribute `s` is a set of elements with these attributes.
fn set_of(attributes: &str, rules: &str) -> Schema {
    let set = r#""s": {"optional": true, "nested_type": {"nesting_mode": "set", "attributes": {@}}}"#;
    schema(&set.replace('@', attributes), rules)
}

fn read<const N: usize>(schema: &Schema, values: [&str; N]) -> [Value; N] {
    values.map(|json| schema.read_json(json).unwrap())
}

#[test]
fn an_unchanged_configuration_settles_although_its_elements_look_alike() {
    let schema = set_of(
        r#""note": {"type": "string", "optional": true}, "port": {"type": "number", "optional": true, "computed": true}"#,
        "",
    );
    let config = r#"{"s": [{"note": null}, {"note": ""}]}"#;
    for prior in [
        r#"{"s":[{"note":"","port":1},{"note":null,"port":2}]}"#,
        r#"{"s":[{"note":"","port":2},{"note":null,"port":1}]}"#,
    ] {
        let [state, config] = read(&schema, [prior, config]);
        assert_eq!(setwise::propose(&state, &config).unwrap().to_json(), prior);
    }
}

#[test]
fn the_phantom_that_stands_for_several_does_not_depend_on_their_order() {
    let schema = set_of(
        r#""id": {"type": "string", "computed": true}, "tags": {"type": ["map", "string"], "optional": true}"#,
        "",
    );
    let (a, b) = (r#"{"id": "a", "tags": {"k": "1"}}"#, r#"{"id": "b", "tags": {"k": "2"}}"#);
    let [first, second] = [[a, b], [b, a]].map(|[x, y]| {
        let [prior, planned] = read(&schema, [&format!(r#"{{"s": [{x}, {y}]}}"#), r#"{"s": []}"#]);
        let phantoms = setwise::predict_phantoms(&prior, &planned).unwrap();
        phantoms
            .sets()
            .flat_map(|(_, set)| set.members())
            .map(|phantom| phantom.to_json())
            .collect::<Vec<_>>()
    });
    assert_eq!((first.len(), &first), (1, &second));
}

#[test]
fn carrying_stable_values_leaves_an_empty_plan_empty() {
    let schema = schema(
        r#""l": {"optional": true, "nested_type": {"nesting_mode": "list", "attributes": {
            "id": {"type": "string", "optional": true, "computed": true}}}}"#,
        r#"{"path": "l", "ordered": false}, {"path": "l.id", "stable": true}"#,
    );
    let alike = r#"{"l":[{"id":"3"},{"id":"1"},{"id":"2"}]}"#;
    let [prior, config] = read(&schema, [alike, r#"{"l": [{}, {}, {}]}"#]);
    assert_eq!(setwise::carry_stable(&prior, &config, &prior).unwrap().to_json(), alike);
}

#[test]
fn check_counts_elements_as_one_if_only_a_repeat_inside_them_differs() {
    let schema = schema(r#""s": {"type": ["set", ["set", "number"]]}"#, "");
    let is_consistent = |planned, applied| {
        let [planned, applied] = read(&schema, [planned, applied]);
        setwise::check(&planned, &applied).unwrap().is_consistent()
    };
    assert!(is_consistent(r#"{"s": [[1]]}"#, r#"{"s": [[1], [1, 1]]}"#));
    assert!(!is_consistent(r#"{"s": [[1], [1, 1], {"$unknown": true}]}"#, r#"{"s": [[1], [2], [3]]}"#));
}

#[test]
fn check_counts_a_repeated_member_once_against_a_planned_length() {
    let schema = schema(r#""s": {"type": ["set", "number"]}"#, "");
    let applied = schema.read_json(r#"{"s": [1, 1]}"#).unwrap();
    for (refinement, expected) in [(b"\x81\x05\x02", false), (b"\x81\x06\x01", true)] {
        let planned = schema.read_msgpack(&[b"\x81\xa1s\xc7\x03\x0c", &refinement[..]].concat()).unwrap();
        assert_eq!(setwise::check(&planned, &applied).unwrap().is_consistent(), expected);
    }
}

#[test]
fn a_dynamic_attribute_that_changes_type_pairs_alike_in_any_order() {
    let schema = set_of(r#""port": {"type": "dynamic"}, "role_arn": {"type": "dynamic"}"#, "");
    let (texts, number) = (r#"{"port": ["aa", "aa"]}"#, r#"{"port": 1}"#);
    let [first, second] = [[texts, number], [number, texts]].map(|[x, y]| {
        let [before, after] = read(
            &schema,
            [&format!(r#"{{"s": [{x}, {y}]}}"#), r#"{"s": [{"port": ["aa"]}, {"port": ["aa"]}]}"#],
        );
        setwise::diff(&before, &after).unwrap().to_json()
    });
    assert_eq!(first, second);
}

#[test]
fn an_object_without_fields_is_not_hashed_as_if_it_were_null() {
    let schema =
        set_of(r#""mark": {"type": ["object", {}], "optional": true}, "name": {"type": "string"}"#, "");
    let [value] = read(&schema, [r#"{"s": [{"name": "a"}, {"name": "a", "mark": {}}]}"#]);
    let mut hasher = setwise::sdk::Hasher::new(value.get("s").unwrap()).unwrap();
    let mut elements = value.get("s").unwrap().members();
    hasher.code(elements.next().unwrap()).unwrap();
    assert_eq!(hasher.text(), "mark:;name:a;");
    let error = hasher.code(elements.next().unwrap()).unwrap_err();
    assert_eq!(error.to_string(), "mark: the SDK cannot hash an object outside a list or set");
}

#[test]
fn a_label_names_no_value_twice() {
    let schema = schema(r#""s": {"type": ["set", ["object", {"tags": ["set", "string"]}]]}"#, "");
    let elements =
        r#"{"s": [{"tags": ["a", "x", "y"]}, {"tags": ["a", "x", "z"]}, {"tags": ["a", "y", "z"]}]}"#;
    let [before, after] = read(&schema, [elements, r#"{"s": []}"#]);
    let mut paths: Vec<_> =
        setwise::diff(&before, &after).unwrap().changes().map(|change| change.path()).collect();
    paths.sort();
    assert_eq!(
        paths,
        [r#"s[tags="a",tags="x",tags="y"]"#, r#"s[tags="a",tags="x",tags="z"]"#, r#"s[tags="a",tags="y"]"#]
    );
}

#[test]
fn many_identical_elements_pair_alike_in_any_order() {
    let schema =
        schema(r#""s": {"type": ["set", ["object", {"a": "number", "b": "number", "c": "number"}]]}"#, "");
    let earlier = |i: usize| format!(r#"{{"a": 0, "b": {}, "c": {}}}"#, i % 3, i % 4);
    let later = |i: usize| match i % 3 {
        0 => r#"{"a": 0, "b": {"$unknown": true}, "c": 0}"#.to_owned(),
        1 => format!(r#"{{"a": 5, "b": 8, "c": {}}}"#, i % 4),
        _ => format!(r#"{{"a": 0, "b": 9, "c": {}}}"#, i % 4),
    };
    let diff_in = |order: Vec<usize>| {
        let [before, after] = [&earlier as &dyn Fn(usize) -> String, &later].map(|element| {
            let elements: Vec<String> = order.iter().map(|&i| element(i)).collect();
            schema.read_json(format!(r#"{{"s": [{}]}}"#, elements.join(","))).unwrap()
        });
        setwise::diff(&before, &after).unwrap().to_json()
    };
    assert_eq!(diff_in((0..70).collect()), diff_in((0..70).rev().collect()));
}

#[test]
fn elements_that_differ_only_in_a_refinement_or_a_type_pair_alike_in_any_order() {
    let schema = set_of(
        r#""name": {"type": "string"}, "note": {"type": "string"}, "port": {"type": "number"},
           "spec": {"type": "dynamic"}"#,
        "",
    );
    let set = |parts: [&[u8]; 2]| {
        let elements = parts.map(|part| [b"\x83\xa4name\xa3api\xa4port\x01", part].concat());
        let others = b"\x81\xa1s\x94\x81\xa4name\xa3web\x81\xa4name\xa3dns";
        schema.read_msgpack(&[others, &elements.concat()[..]].concat()).unwrap()
    };
    let [applied] = read(
        &schema,
        [r#"{"s": [{"name": "web"}, {"name": "dns"}, {"name": "api", "port": 2, "spec": "x"}]}"#],
    );
    let (unknown, never_null) = (b"\xa4note\xd4\x00\x00", b"\xa4note\xc7\x03\x0c\x81\x01\xc2");
    let (null, null_string) = (b"\xa4spec\xc0", b"\xa4spec\x92\xc4\x08\"string\"\xc0");
    for [x, y] in [[&unknown[..], never_null], [null, null_string]] {
        let [first, second] =
            [[x, y], [y, x]].map(|parts| setwise::check(&set(parts), &applied).unwrap().to_json());
        assert!(first.contains(r#""planned":1,"applied":2"#), "{first}");
        assert_eq!(first, second);
    }
}

#[test]
fn a_new_user_in_a_role_that_one_user_had_gets_no_password() {
    let schema = set_of(
        r#""user": {"type": "string", "required": true}, "role": {"type": "string", "optional": true},
           "password": {"type": "string", "optional": true}"#,
        r#"{"path": "s.password", "local": true}"#,
    );
    let others = r#"{"user": "ann", "role": "admins"}, {"user": "bob", "role": "builders"}"#;
    let [prior, remote] = [r#""export", "password": "old""#, r#""checkout""#]
        .map(|user| format!(r#"{{"s": [{{"role": "guests", "user": {user}}}, {others}]}}"#));
    let [prior, remote] = read(&schema, [&prior, &remote]);
    let state = setwise::refresh(&prior, &remote).unwrap();
    assert_eq!((state.to_json(), state.withheld()[0].collection()), (remote.to_json(), "s"));
}

#[test]
fn the_last_of_two_lookalikes_does_not_keep_the_id_at_its_position() {
    let schema = schema(
        r#""l": {"optional": true, "nested_type": {"nesting_mode": "list", "attributes": {
            "kind": {"type": "string", "optional": true}, "id": {"type": "string", "computed": true}}}}"#,
        r#"{"path": "l.id", "stable": true}"#,
    );
    let twins = r#"{"l": [{"kind": "rsa", "id": "1"}, {"kind": "rsa", "id": "2"}]}"#;
    let [prior, config, by_position] =
        read(&schema, [twins, r#"{"l": [{"kind": "rsa"}]}"#, r#"{"l": [{"kind": "rsa", "id": "1"}]}"#]);
    let plan = setwise::carry_stable(&prior, &config, &by_position).unwrap();
    assert_eq!(plan.to_json(), r#"{"l":[{"id":{"$unknown":true},"kind":"rsa"}]}"#);
    assert_eq!(plan.withheld()[0].collection(), "l");
}

#[test]
fn lookalikes_keep_their_spelling_where_a_masked_value_is_returned_after_all() {
    let schema = set_of(
        r#""token": {"type": "string", "optional": true}"#,
        r#"{"path": "s.token", "mask": "***", "compare": "ignore-case"}"#,
    );
    let tokens = |letters: &str| {
        let elements: Vec<String> =
            letters.chars().map(|letter| format!(r#"{{"token":"{letter}"}}"#)).collect();
        format!(r#"{{"s":[{}]}}"#, elements.join(","))
    };
    let [prior, remote] = read(&schema, [&tokens("abcdef"), &tokens("ABCDEF")]);
    assert_eq!(setwise::refresh(&prior, &remote).unwrap().to_json(), tokens("abcdef"));
}

#[test]
fn lookalikes_pair_alike_in_json_and_in_msgpack() {
    let number = r#"{"type": "number", "optional": true}"#;
    let schema =
        set_of(&format!(r#""d": {{"type": "dynamic", "optional": true}}, "x": {number}, "y": {number}"#), "");
    let indexes = |[before, after]: &[Value; 2]| {
        let pairing = setwise::pair(before.get("s").unwrap(), after.get("s").unwrap()).unwrap();
        pairing.unchanged().map(|pair| pair.indexes()).collect::<Vec<_>>()
    };
    for d in 1..20 {
        let before = format!(r#"{{"s": [{{"d": {d}}}, {{"d": {d}, "x": 0, "y": 0}}]}}"#);
        let after = format!(r#"{{"s": [{{"d": {d}, "x": 0}}, {{"d": {d}, "y": 0}}]}}"#);
        let json = read(&schema, [&before, &after]);
        let msgpack = json.each_ref().map(|value| schema.read_msgpack(&value.to_msgpack().unwrap()).unwrap());
        assert_eq!((indexes(&json).len(), indexes(&json)), (2, indexes(&msgpack)), "{d}");
    }
}

#[test]
fn lookalikes_in_a_list_follow_their_stable_ids() {
    let list = r#""l": {"optional": true, "nested_type": {"nesting_mode": "list", "attributes": {
        "token": {"type": "string", "optional": true}, "id": {"type": "string", "computed": true}}}}"#;
    let local = r#"{"path": "l.token", "local": true}"#;
    let prior = r#"{"l": [{"id": "1", "token": "a"}, {"id": "2", "token": "b"}]}"#;
    let schema = schema(list, &format!(r#"{local}, {{"path": "l.id", "stable": true}}"#));
    let [prior, remote] = read(&schema, [prior, r#"{"l": [{"id": "2"}, {"id": "1"}]}"#]);
    let refreshed = setwise::refresh(&prior, &remote).unwrap();
    assert_eq!(refreshed.to_json(), r#"{"l":[{"id":"2","token":"b"},{"id":"1","token":"a"}]}"#);
}

#[test]
fn a_masked_value_follows_its_id_although_a_lookalike_returns_the_same_value() {
    let schema = set_of(
        r#""token": {"type": "string", "optional": true}, "id": {"type": "string", "computed": true}"#,
        r#"{"path": "s.token", "mask": "***"}"#,
    );
    let tokens = |first: &str, second: &str| {
        format!(r#"{{"s":[{{"id":"1","token":"{first}"}},{{"id":"2","token":"{second}"}}]}}"#)
    };
    let [prior, remote] = read(&schema, [&tokens("a", "b"), &tokens("b", "***")]);
    assert_eq!(setwise::refresh(&prior, &remote).unwrap().to_json(), tokens("b", "b"));
}

#[test]
fn under_computed_lookalikes_that_differ_in_null_against_zero_keep_their_own_values() {
    let attributes = r#""zone": {"type": "bool", "optional": true, "computed": true},
        "ports": {"type": ["set", "number"], "optional": true}, "name": {"type": "string", "optional": true}"#;
    let schema = set_of(attributes, r#"{"path": "s.zone", "computed": true}"#);
    let read = |json: &str| schema.read_json(json).unwrap();
    let config = read(r#"{"s": [{"name": "a"}, {"name": "a", "ports": []}]}"#);
    for (first, second) in [(true, false), (false, true)] {
        let prior = read(&format!(
            r#"{{"s": [{{"name": "a", "zone": {first}}}, {{"name": "a", "zone": {second}, "ports": []}}]}}"#
        ));
        let unchanged = setwise::propose(&prior, &config).unwrap();
        assert_eq!(unchanged.to_json(), prior.to_json());
    }
}

#[test]
fn a_configured_zero_is_not_taken_for_the_unset_value_of_a_lookalike() {
    let schema = set_of(
        r#""port": {"type": "number", "optional": true}, "host": {"type": "string", "optional": true, "computed": true},
           "zone": {"type": "string", "optional": true, "computed": true}"#,
        r#"{"zero": "same"}, {"path": "s.zone", "stable": true}"#,
    );
    for (own, other) in [("null", "0"), ("0", "null"), ("1", "1")] {
        let set = |unset: &str| {
            format!(
                r#"{{"s":[{{"host":{unset},"port":{own},"zone":""}},{{"host":{unset},"port":{other},"zone":{unset}}}]}}"#
            )
        };
        let planned = set(r#"{"$unknown":true}"#);
        let [prior, config, from_provider] = read(&schema, [r#"{"s": []}"#, &set("null"), &planned]);
        assert_eq!(setwise::carry_stable(&prior, &config, &from_provider).unwrap().to_json(), planned);
    }
}
