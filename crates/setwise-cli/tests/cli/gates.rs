//! `--fail-on` and `--allow`.

use serde_json::{Value as Json, json};

use crate::support::Sandbox;
use crate::wired::{UNKNOWN, Wired};

const ALL: &str = "explain plan.json --fail-on create,update,replace,destroy,drift,warning,widening";

fn breaches(sandbox: &Sandbox, flags: &str) -> String {
    let output = sandbox.command(&format!("{ALL} --format json {flags}")).output().unwrap();
    let report: Json = serde_json::from_slice(&output.stdout).unwrap();
    let kinds: Vec<&str> = report["breaches"]
        .as_array()
        .unwrap()
        .iter()
        .map(|breach| breach["kind"].as_str().unwrap())
        .collect();
    assert_eq!(output.status.code(), Some(i32::from(!kinds.is_empty())));
    kinds.join(",")
}

fn one(actions: &str, before: Json, after: Json) -> Sandbox {
    Wired::default().change("db.main", actions, before, after).sandbox()
}

/// With keys set at the top of the plan.
fn with(sandbox: Sandbox, more: Json) -> Sandbox {
    let mut plan = sandbox.read_json("plan.json");
    plan.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    sandbox.json("plan.json", &plan)
}

#[test]
fn each_action_breaches_its_own_gates() {
    let [old, new] = [1, 2].map(|size| json!({"size": size}));
    let cases = [
        (one("create", Json::Null, new.clone()), "create", "create"),
        (one("update", old.clone(), new.clone()), "update", ""),
        (one("update", json!({"note": ""}), json!({"note": null})), "", ""),
        (one("update", old.clone(), old.clone()), "update", "update"),
        (one("delete", old.clone(), Json::Null), "destroy", "destroy"),
        (one("create,delete:size", old.clone(), new.clone()), "replace,destroy", "replace,destroy"),
        (one("forget", old, Json::Null), "", ""),
        (one("read", Json::Null, new), "", ""),
    ];
    for (index, (sandbox, plainly, with_all_allowed)) in cases.iter().enumerate() {
        assert_eq!(
            (&*breaches(sandbox, ""), &*breaches(sandbox, "--allow *")),
            (*plainly, *with_all_allowed),
            "case {index}"
        );
    }
}

#[test]
fn a_pattern_allows_what_it_names_and_no_more() {
    let tags = |tags: Json| json!({"tags": tags, "tags_all": tags});
    let cases = [
        (tags(json!({"a": "1"})), tags(json!({"a": "2"})), "tags.*", true),
        (tags(json!({"a": "1"})), tags(json!({"a": "2"})), "tags", true),
        (tags(Json::Null), tags(json!({"a": "2"})), "tags.a", true),
        (tags(Json::Null), tags(json!({"a": "2", "b": "2"})), "tags.a", false),
        (tags(json!({"a.b": "1"})), tags(json!({"a.b": "2"})), "tags.a", false),
        (tags(json!({"a": "1"})), tags(json!(UNKNOWN)), "tags.*", true),
        (json!({"tags_x": 1}), json!({"tags_x": 2}), "tags.*", false),
        (
            json!({"rule": [{"name": "a", "port": 1}]}),
            json!({"rule": [{"name": "a", "port": 2}]}),
            "rule.port",
            true,
        ),
        (json!({"rule": []}), json!({"rule": [{"port": 2}]}), "rule.port", false),
    ];
    for (before, after, pattern, is_allowed) in cases {
        let found = breaches(&one("update", before, after.clone()), &format!("--allow {pattern}"));
        assert_eq!(found.is_empty(), is_allowed, "{pattern} for {after}");
    }
}

#[test]
fn drift_a_failed_check_and_a_failed_plan_are_stopped() {
    let drifted = |actions: &str, after: Json| {
        let sandbox = one(actions, json!({"size": 1, "note": null}), after);
        let changes = sandbox.read_json("plan.json")["resource_changes"].clone();
        with(sandbox, json!({"resource_changes": [], "resource_drift": changes}))
    };
    assert_eq!(breaches(&drifted("update", json!({"size": 2})), ""), "drift");
    assert_eq!(breaches(&drifted("update", json!({"size": 2})), "--allow size"), "");
    assert_eq!(breaches(&drifted("update", json!({"size": 1, "note": ""})), ""), "");
    assert_eq!(breaches(&drifted("delete", Json::Null), "--allow *"), "drift");

    let quiet = || one("no-op", json!({}), json!({}));
    let check = json!({"checks": [{"address": {"to_display": "check.up"}, "status": "fail"}]});
    assert_eq!(breaches(&with(quiet(), check), ""), "warning");
    assert_eq!(breaches(&with(quiet(), json!({"errored": true})), ""), "errored");
}

#[test]
fn a_gate_obeys_addresses_and_refuses_a_mistyped_one() {
    let sandbox = Wired::default()
        .destroy("db.old", json!({"size": 1}))
        .change("db.same", "no-op", json!({}), json!({}))
        .sandbox();
    assert_eq!(breaches(&sandbox, "--address db.same"), "");
    for format in ["text", "markdown"] {
        let printed = sandbox.exits(1, &format!("{ALL} --format {format}")).replace('`', "");
        assert!(printed.contains("--fail-on destroy stops db.old"), "{printed}");
    }
    assert!(sandbox.exits(2, &format!("{ALL} --address db.same --address db.odl")).contains("db.odl"));
    assert!(sandbox.exits(2, "explain plan.json --fail-on destory").contains("destory"));
    assert!(sandbox.exits(2, "explain plan.json --allow tags").contains("--fail-on"));
    sandbox.exits(1, "explain plan.json --fail-on create --detailed-exitcode");
}
