//! What comes first in a review, what is said once, and what survives a cut.

use serde_json::{Value as Json, json};

use crate::support::{Sandbox, attributes, resource};

fn sandbox(resources: Vec<Json>) -> Sandbox {
    let map = json!(["map", "string"]);
    let types = json!({"size": "number", "from": "string", "key": "string", "tags": map, "tags_all": map});
    Sandbox::with_resources(attributes(types), resources.into())
}

fn edit(name: &str, before: Json, after: Json) -> Json {
    resource(name, &["update"], before, after, json!({}))
}

fn tagged(name: &str, all: Json) -> Json {
    edit(name, json!({"key": "k"}), json!({"key": "k", "tags": {"team": "web"}, "tags_all": all}))
}

#[test]
fn the_same_change_is_said_once_after_the_one_that_differs() {
    let mut resources: Vec<Json> =
        (0..12).map(|index| tagged(&format!("it[{index}]"), json!({"team": "web"}))).collect();
    resources[7]["change"]["after"]["key"] = Json::Null;
    resources[9]["previous_address"] = json!("acme_thing.was");
    let sandbox = sandbox(resources);
    assert_eq!(
        sandbox.explain("").lines().collect::<Vec<_>>(),
        [
            "~ acme_thing.it[7]  (unlike the other changes)",
            r#"    ~ key  "k" -> null"#,
            r#"    ~ tags["team"]  (none) -> "web""#,
            "~ 11 resources with the same change",
            "      acme_thing.it[0..6, 8, 10, 11]",
            "      acme_thing.it[9]  (moved from acme_thing.was)",
            r#"    ~ tags["team"]  (none) -> "web""#,
            "",
            "Plan: 0 to add, 12 to change, 0 to destroy.",
        ]
    );
    assert_eq!(sandbox.explain("--all").matches("~ tags_all").count(), 12);
    let report = sandbox.report("");
    assert_eq!(report["groups"][0]["addresses"].as_array().unwrap().len(), 11);
    assert_eq!(report["order"][0], 7);
    assert_eq!(report["resources"][0]["changes"][1]["folded"], "repeats_tags");
}

#[test]
fn a_default_tag_is_not_folded() {
    let text = sandbox(vec![tagged("it", json!({"team": "web", "env": "prod"}))]).explain("");
    assert!(text.contains(r#"tags_all["env"]"#) && !text.contains(r#"tags_all["team"]"#), "{text}");
}

#[test]
fn changes_that_may_differ_are_no_group() {
    let secret = |name: &str| {
        resource(
            name,
            &["update"],
            json!({"key": "a"}),
            json!({"key": name}),
            json!({"after_sensitive": {"key": true}}),
        )
    };
    let noise = |name: &str| edit(name, json!({"key": ""}), json!({}));
    let replaced = resource("f", &["delete", "create"], json!({"size": 1}), json!({"size": 2}), json!({}));
    let resources = vec![
        secret("a"),
        secret("b"),
        noise("c"),
        noise("d"),
        edit("e", json!({"size": 1}), json!({"size": 2})),
        replaced,
    ];
    assert_eq!(sandbox(resources).report("")["groups"], json!([]));
}

/// Routine edits with values of their own, and the one that `odd` spoils.
fn upgrade(odd: impl Fn(&mut Json)) -> Vec<Json> {
    let routine = |index: usize| {
        let side = |part: usize, size: usize| json!({"from": format!("10.{part}.{}.0/24", index % 250), "size": size + index});
        edit(&format!("it[{index}]"), side(1, 1000), side(2, 2000))
    };
    let mut resources: Vec<Json> = (0..300).map(routine).collect();
    odd(&mut resources[217]["change"]["after"]);
    resources
}

#[test]
fn the_odd_edit_leads_whether_its_attribute_or_its_value_is_odd() {
    for (attribute, value) in [("key", json!("new")), ("from", json!("0.0.0.0/0")), ("size", json!(1))] {
        let text = sandbox(upgrade(|after| after[attribute] = value.clone())).explain("");
        assert!(
            text.starts_with("~ acme_thing.it[217]  (unlike the other changes)"),
            "{attribute}: {text:.300}"
        );
        assert_eq!(text.matches("unlike").count(), 1);
    }
    assert!(!sandbox(upgrade(|_| {})).explain("").contains("unlike"));
}

#[test]
fn the_odd_one_of_many_new_resources_survives_a_cut() {
    let new = |index: usize| {
        let tags = json!({"team": format!("t{index}")});
        let from = if index == 217 { "0.0.0.0/0".into() } else { format!("10.0.{}.0/24", index % 250) };
        resource(
            &format!("it[{index}]"),
            &["create"],
            json!(null),
            json!({"from": from, "tags": tags, "tags_all": tags}),
            json!({}),
        )
    };
    let comment = sandbox((0..300).map(new).collect()).explain("--format markdown --max-bytes 2000");
    assert!(
        comment.contains("(unlike the other changes)\n      from=\"0.0.0.0/0\", tags={team=\"t217\"}\n"),
        "{comment}"
    );
}

#[test]
fn many_destroys_do_not_crowd_the_odd_edit_out_of_a_comment() {
    let mut resources = upgrade(|after| after["from"] = json!("0.0.0.0/0"));
    resources.extend((0..200).map(|index| {
        resource(&format!("old[{index}]"), &["delete"], json!({"size": index}), json!(null), json!({}))
    }));
    let sandbox = sandbox(resources);
    for limit in [1500, 4000, 20_000] {
        let comment = sandbox.explain(&format!("--format markdown --max-bytes {limit}"));
        assert!(
            comment.len() <= limit && comment.contains("0.0.0.0/0") && comment.contains("| **destroy** |"),
            "{comment}"
        );
        assert_eq!(comment.contains("of them for a destroy"), !comment.contains("old[199]"), "{comment}");
    }
}

#[test]
fn drift_follows_the_plan_and_is_brief_unless_the_plan_depends_on_it() {
    let grown = |name: &str| edit(name, json!({"size": 1}), json!({"size": 2}));
    let planned = vec![edit("undone", json!({"size": 2}), json!({"size": 1}))];
    let relevant = json!([{"resource": "acme_thing.read", "attribute": ["size"]}, {"resource": "acme_thing.other", "attribute": ["id"]}]);
    let drift = ["other", "read", "undone"].map(grown);
    let sandbox =
        sandbox(planned).with_plan_keys(json!({"resource_drift": drift, "relevant_attributes": relevant}));
    assert_eq!(
        sandbox.explain(""),
        "~ acme_thing.undone  (undoes a change made outside Terraform)\n    ~ size  2 -> 1\n\n\
        Changed outside Terraform:\n~ acme_thing.read\n    ~ size  1 -> 2\n\n\
        Drift that the plan does not depend on: acme_thing.other; --all shows it.\n\
        Plan: 0 to add, 1 to change, 0 to destroy.\n"
    );
    assert_eq!(sandbox.explain("--all").matches("1 -> 2").count(), 3);
    let report = sandbox.report("");
    assert_eq!(
        [0, 1, 2].map(|index| &report["drift"][index]["bearing"]),
        ["unrelated", "relevant", "undone"]
    );
}

#[test]
fn a_reference_to_a_whole_resource_makes_the_drift_of_each_instance_relevant_whatever_its_key() {
    let keys = ["[0]", r#"["a"]"#, r#"["a[b"]"#, r#"["a[0]"]"#, r#"["a\"["]"#];
    let drift = keys.map(|key| edit(&format!("read{key}"), json!({"size": 1}), json!({"size": 2})));
    let relevant = json!([{"resource": "acme_thing.read", "attribute": ["size"]}]);
    let report = sandbox(vec![edit("other", json!({"size": 3}), json!({"size": 4}))])
        .with_plan_keys(json!({"resource_drift": drift, "relevant_attributes": relevant}))
        .report("");
    for (index, key) in keys.iter().enumerate() {
        assert_eq!(report["drift"][index]["bearing"], "relevant", "{key}");
    }
}

#[test]
fn an_address_that_matches_nothing_is_named() {
    let unchanged = resource("steady", &["no-op"], json!({}), json!({}), json!({}));
    let output = sandbox(vec![unchanged])
        .command("explain plan.json --address acme_thing.steady --address acme_thing.stedy")
        .unwrap();
    assert_eq!(output.stderr, b"warning: --address acme_thing.stedy matches nothing in the plan\n");
}
