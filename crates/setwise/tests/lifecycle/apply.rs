use serde_json::{Value as Json, json};
use setwise::lifecycle::Call;

use crate::support::{Case, Changes, expect, unknown};

#[test]
fn sdkv2_reads_no_id_for_an_element_that_took_anothers_position() {
    let apply = |private| Case {
        rules: json!([{"path": "list.id", "stable": true}]),
        prior: json!({"list": [{"name": "a", "id": "1"}]}),
        planned: json!({"list": [{"name": "new", "id": unknown()}, {"name": "a", "id": "1"}, {"name": "last", "id": unknown()}]}),
        private,
        ..Case::default()
    };
    let cases = [
        (r#"{"_new_extra_shim":{},"x":1}"#, Some(r#"{"_new_extra_shim":{"list.0.id":""},"x":1}"#)),
        (r#"{"_new_extra_shim":{"a":"b"}}"#, Some(r#"{"_new_extra_shim":{"list.0.id":"","a":"b"}}"#)),
        (r#"{"of_the_framework":"e30="}"#, None),
        ("", None),
    ];
    for (private, wanted) in cases {
        assert_eq!(apply(private).run(Call::Apply).private.as_deref(), wanted.map(str::as_bytes));
    }
}

#[test]
fn a_computed_local_value_is_the_newest_that_the_provider_was_given() {
    let apply = |planned: Json, answer: Json, legacy| Case {
        rules: json!([{"path": "token", "local": true}]),
        prior: json!({"token": "old"}),
        config: json!({}),
        planned: json!({"token": planned}),
        answer: json!({"token": answer}),
        legacy,
        ..Case::default()
    };
    assert_eq!(apply(json!("old"), json!("new"), true).run(Call::Apply), Changes::default());
    assert_eq!(apply(unknown(), json!("new"), false).run(Call::Apply), Changes::default());
    expect(&apply(json!("old"), json!(""), true).run(Call::Apply).state, json!({"token": "old"}));
    expect(&apply(unknown(), json!(null), false).run(Call::Apply).state, json!({"token": "old"}));
}

#[test]
fn a_computed_local_value_stays_with_its_element_though_sdkv2_plans_by_position() {
    let shifted = json!({"list": [{"name": "b", "id": "of a"}]});
    for answer in [shifted.clone(), json!({"list": [{"name": "b", "id": ""}]})] {
        let apply = Case {
            rules: json!([{"path": "list.id", "local": true}]),
            prior: json!({"list": [{"name": "a", "id": "of a"}, {"name": "b", "id": "of b"}]}),
            config: json!({"list": [{"name": "b"}]}),
            planned: shifted.clone(),
            answer,
            legacy: true,
            ..Case::default()
        };
        expect(&apply.run(Call::Apply).state, json!({"list": [{"name": "b", "id": "of b"}]}));
    }
}

#[test]
fn a_configured_local_value_is_the_planned_one() {
    let planned = json!({"list": [{"name": "a", "zone": "mine"}]});
    let apply = Case {
        rules: json!([{"path": "list.zone", "local": true}]),
        config: planned.clone(),
        planned: planned.clone(),
        answer: json!({"list": [{"name": "a", "zone": "a hash of it"}]}),
        ..Case::default()
    };
    expect(&apply.run(Call::Apply).state, planned);
}

/// The attributes that the warning names.
fn warned(prior: Json, planned: Json, answer: Json, legacy: bool) -> String {
    let rules = json!([{"path": "label", "compare": "ignore-case"}, {"zero": "distinct"}]);
    let apply = Case { rules, prior, config: planned.clone(), planned, answer, legacy, ..Case::default() };
    let warnings = apply.run(Call::Apply).warnings;
    let names = |detail: &str| Some(detail.split_once("planned for: ")?.1.split_once(".\n")?.0.to_owned());
    warnings.iter().map(|warning| names(&warning.detail).unwrap()).collect()
}

#[test]
fn sdkv2_is_warned_of_an_edit_that_came_back_as_it_was() {
    let [a, b] = ["a", "b"].map(|name| json!({"name": name, "port": 1}));
    let cases = [
        ("size", json!({"size": 5}), json!({"size": 0})),
        ("size", json!({"size": 5}), json!({})),
        ("tags", json!({"tags": {"SECRET": "1"}}), json!({"tags": {"SECRET": "2"}})),
        ("tags", json!({"tags": {"SECRET": "1"}}), json!({})),
        ("hosts", json!({"hosts": ["a"]}), json!({"hosts": ["a", "b"]})),
        ("hosts", json!({"hosts": ["a"]}), json!({})),
        ("set.port", json!({"set": [a, b]}), json!({"set": [a, {"name": "b", "port": 0}]})),
        ("set", json!({"set": [a, b]}), json!({"set": [a]})),
        ("list", json!({"list": [a, b]}), json!({"list": [b, a]})),
    ];
    for (wanted, prior, planned) in cases {
        assert_eq!(warned(prior.clone(), planned.clone(), prior, true), wanted, "{planned}");
    }
}

#[test]
fn sdkv2_is_not_warned_of_its_habits() {
    let cases = [
        ("a create", json!(null), json!({"size": 1}), json!({"size": 2})),
        (
            "a new etag",
            json!({"token": "1"}),
            json!({"size": 1, "token": "1"}),
            json!({"size": 1, "token": "2"}),
        ),
        ("a respelling", json!({"hosts": ["a"]}), json!({"hosts": ["a", "b"]}), json!({"hosts": ["a", "B"]})),
        ("a zero for a null", json!({"size": 0}), json!({"label": "x"}), json!({"label": "x", "size": 0})),
    ];
    for (name, prior, planned, answer) in cases {
        assert_eq!(warned(prior, planned, answer, true), "", "{name}");
    }
}

#[test]
fn the_framework_is_told_which_attribute_terraform_will_refuse() {
    let planned = json!({"size": 0, "tags": {"SECRET": "1"}, "set": [{"name": "SECRET", "note": "1"}]});
    let answer = json!({"tags": {"SECRET": "2"}, "set": [{"name": "SECRET", "note": "2"}]});
    assert_eq!(warned(json!(null), planned, answer, false), "set.note, size, tags");
}
