//! `--fail-on`, `--allow` and `--accept`.

use serde_json::{Value as Json, json};

use crate::support::{Sandbox, attributes, resource, update};
use crate::wired::{UNKNOWN, Wired};

const ALL: &str =
    "explain plan.json --fail-on create,update,replace,destroy,forget,action,drift,warning,widening";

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
        (one("update", json!({"note": ""}), json!({"note": null})), "update", ""),
        (one("update", old.clone(), old.clone()), "update", "update"),
        (one("delete", old.clone(), Json::Null), "destroy", "destroy"),
        (one("create,delete:size", old.clone(), new.clone()), "replace,destroy", "replace,destroy"),
        (one("create,forget", old.clone(), new.clone()), "create,replace,forget", "create,replace,forget"),
        (one("forget", old, Json::Null), "forget", "forget"),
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
        (tags(json!({"a": "1"})), tags(Json::Null), "tags.a", true),
        (json!({"n": null, "tags": {}}), json!({"n": 0, "tags": {"a": "1"}}), "tags.*", false),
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

#[test]
fn null_against_zero_passes_only_with_a_schema() {
    let change = update(json!({"size": null}), json!({"size": 0}), json!({}));
    let sandbox = Sandbox::with_resources(attributes(json!({"size": "number"})), json!([change]));
    assert_eq!(breaches(&sandbox, "--schema schema.json"), "");
    let printed = sandbox.exits(1, ALL);
    assert!(
        printed.contains("no real change") && printed.contains("! unjudged size: without a schema"),
        "{printed}"
    );
    assert!(!sandbox.exits(0, "explain plan.json").contains("unjudged"));
}

#[test]
fn an_action_is_stopped_with_the_resource_that_triggers_it() {
    let action = json!({"address": "action.db_stop.it", "lifecycle_action_trigger": {"triggering_resource_address": "db.main"}});
    let quiet = |plan: Wired, address| plan.change(address, "no-op", json!({}), json!({}));
    let sandbox = ["db.main", "db.other"].into_iter().fold(Wired::default(), quiet).sandbox();
    let sandbox = with(sandbox, json!({"action_invocations": [action]}));
    assert_eq!(breaches(&sandbox, "--allow *"), "update,action");
    assert_eq!(breaches(&sandbox, "--address db.main"), "update,action");
    assert_eq!(breaches(&sandbox, "--address db.other"), "");
    assert_eq!(breaches(&sandbox, "--accept update,action:action.db_stop.it"), "");
}

#[test]
fn an_unknown_in_a_dynamic_block_does_not_pass_as_a_tag_edit() {
    let mut block = attributes(json!({"tags": ["map", "string"], "output": "string"}));
    let mut replica = attributes(json!({"region": "string", "note": "string"}));
    replica["attributes"]["key"] = json!({"type": "string", "optional": true, "computed": true});
    block["block_types"] = json!({"replica": {"nesting_mode": "set", "block": replica}});
    let plan = |old_key: &str, note: &str, reads_unknown: bool| {
        let edited = update(
            json!({"tags": {"a": "1"}, "replica": [{"region": "west", "key": old_key, "note": "a"}]}),
            json!({"tags": {"a": "2"}, "replica": [{"region": "west", "note": note}]}),
            json!({"after_unknown": {"replica": [{"key": true}]}}),
        );
        let source = resource(
            "source",
            &["update"],
            json!({"output": "a"}),
            json!({}),
            json!({"after_unknown": {"output": true}}),
        );
        let read = json!([{"resource": "acme_thing.source", "attribute": [if reads_unknown { "output" } else { "id" }]}]);
        Sandbox::with_resources(block.clone(), json!([edited, source]))
            .with_expressions(json!({}))
            .with_plan_keys(json!({"relevant_attributes": read}))
    };
    let flags = "--schema schema.json --address acme_thing.it --allow tags.* --allow replica.note";
    // The last is an allowed edit of the element, for which the provider computes its key anew.
    let cases = [
        ("k", "b", true, "update"),
        ("", "b", true, "update"),
        ("k", "a", false, "update"),
        ("k", "b", false, ""),
    ];
    for (old_key, note, reads_unknown, wanted) in cases {
        assert_eq!(
            breaches(&plan(old_key, note, reads_unknown), flags),
            wanted,
            "{old_key} {note} {reads_unknown}"
        );
    }
}

#[test]
fn an_acceptance_covers_one_resource_and_the_kinds_that_it_names() {
    let destroy = |plan: Wired, address| plan.destroy(address, json!({"size": 1}));
    let sandbox =
        ["db.a[0]", "db.a[1]", "module.m.db.b"].into_iter().fold(Wired::default(), destroy).sandbox();
    let accept = |flags: &str| breaches(&sandbox, &flags.replace('+', " --accept "));
    assert_eq!(accept("+destroy:db.a+destroy:module.m.db.b"), "");
    assert_eq!(accept("+destroy:db.a[0]+destroy:module.m.db.b"), "destroy");
    assert_eq!(accept("+destroy:db.a+destroy:module.m"), "destroy");
    assert_eq!(accept("+destroy:db.a+update:module.m.db.b"), "destroy");

    let output =
        sandbox.command(&format!("{ALL} --accept destroy:db.a --accept create:db.c")).output().unwrap();
    let [printed, warnings] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(printed.contains("Accepted despite --fail-on destroy: db.a[0, 1]."), "{printed}");
    assert!(printed.contains("--fail-on destroy stops module.m.db.b."), "{printed}");
    assert!(warnings.contains("--accept create:db.c lets nothing pass"), "{warnings}");
    for (wrong, why) in [("db.a", "a colon"), ("destroy:db.*", "no *"), ("errored:plan.json", "no kind")] {
        assert!(sandbox.exits(2, &format!("{ALL} --accept {wrong}")).contains(why), "{wrong}");
    }
}

#[test]
fn an_unknown_in_a_set_that_nothing_explains_does_not_pass_as_a_tag_edit() {
    let mut block = attributes(json!({"tags": ["map", "string"]}));
    let key = json!({"attributes": {"kms": {"type": "string", "optional": true, "computed": true}}});
    block["block_types"] = json!({"replica": {"nesting_mode": "set", "block": key}});
    let change = update(
        json!({"tags": {"a": "1"}, "replica": [{"kms": "a"}, {"kms": "b"}]}),
        json!({"tags": {"a": "2"}, "replica": [{}, {"kms": "b"}]}),
        json!({"after_unknown": {"replica": [{"kms": true}, {}]}}),
    );
    let command = "explain plan.json --schema schema.json --fail-on update --allow tags.*";
    let sandbox = Sandbox::with_resources(block, json!([change]));
    assert!(sandbox.exits(1, command).contains("unjudged replica.kms"));
    // A call such as `uuid()` can make an expression unknown although all that it refers to is known.
    let blocks = json!([{"kms": {"references": ["var.key"]}}, {"kms": {"constant_value": "b"}}]);
    assert!(
        sandbox
            .with_expressions(json!({"replica": blocks}))
            .exits(1, command)
            .contains("unjudged replica.kms")
    );
}
