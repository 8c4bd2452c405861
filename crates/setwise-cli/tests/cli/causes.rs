//! Which resource's change is behind another's.

use serde_json::{Value as Json, json};

use crate::support::Sandbox;
use crate::wired::{UNKNOWN, Wired, assert_said, report};

fn causes(sandbox: &Sandbox, flags: &str) -> Json {
    let report = report(sandbox, flags);
    let caused =
        report["resources"].as_array().unwrap().iter().filter(|resource| !resource["caused_by"].is_null());
    caused.map(|resource| (resource["address"].as_str().unwrap(), resource["caused_by"].clone())).collect()
}

impl Wired {
    /// Replaced for an edit of its own. Its id was its address.
    fn root(self, address: &str) -> Self {
        let (before, after) = (
            json!({"id": address, "name": "old", "kept": "same"}),
            json!({"id": UNKNOWN, "name": "new", "kept": "same"}),
        );
        self.change(address, "delete,create:name", before, after)
    }

    /// Its `target` becomes unknown.
    fn waits(self, address: &str, old: &str) -> Self {
        self.change(address, "update", json!({"target": old}), json!({"target": UNKNOWN}))
    }

    fn relays(self, address: &str) -> Self {
        self.change(
            address,
            "delete,create:target",
            json!({"id": address, "target": "x"}),
            json!({"id": UNKNOWN, "target": UNKNOWN}),
        )
    }
}

#[test]
fn a_cause_is_found_through_modules_and_replacements_and_comes_first() {
    let output = json!({"id": {"expression": {"references": ["topic.t.id", "topic.t"]}}});
    let relay = json!({"address": "relay.r", "expressions": {"target": {"references": ["var.to"]}}});
    let relayed = json!({"id": {"expression": {"references": ["relay.r.id", "relay.r"]}}});
    let sandbox = Wired::default()
        .waits("alarm.a", "x")
        .refers("alarm.a", "target", &["module.m[0].id", "module.m[0]"])
        .relays("module.m[0].relay.r")
        .module("m", json!({"expressions": {"to": {"references": ["module.z.id", "module.z"]}}, "module": {"resources": [relay], "outputs": relayed}}))
        .root("module.z.topic.t")
        .module("z", json!({"module": {"outputs": output}}))
        .sandbox();
    assert_eq!(
        causes(&sandbox, ""),
        json!({"alarm.a": ["module.z.topic.t"], "module.m[0].relay.r": ["module.z.topic.t"]})
    );
    assert_eq!(report(&sandbox, "")["order"], json!([2, 1, 0]));
    assert_said(&sandbox, "", &["causes 2 other changes", "causes changes to:"]);
    assert_said(&sandbox, "--address alarm.a", &["caused by module.z.topic.t"]);
}

#[test]
fn an_edit_is_caused_only_if_it_repeats_an_edit_of_what_it_reads() {
    let reader = |reference: &str, before: &str, after: &str| {
        let plan = Wired::default().root("topic.t").change(
            "log.l",
            "update",
            json!({"label": before}),
            json!({"label": after}),
        );
        causes(&plan.refers("log.l", "label", &[reference, "topic.t"]).sandbox(), "")
    };
    assert_eq!(reader("topic.t.name", "for-old", "for-new"), json!({"log.l": ["topic.t"]}));
    assert_eq!(reader("topic.t.name", "older", "newer"), json!({}));
    assert_eq!(reader("topic.t.kept", "same-old", "same-new"), json!({}));
    assert_eq!(reader("topic.t.id", "old", "new"), json!({}));
}

#[test]
fn a_resource_replaced_for_its_own_edit_is_the_root_of_what_reads_it() {
    let (before, after) = (
        json!({"id": "1", "name": "a", "target": "x"}),
        json!({"id": UNKNOWN, "name": "b", "target": UNKNOWN}),
    );
    let plan = Wired::default()
        .root("topic.t")
        .change("mid.m", "delete,create:name", before, after)
        .waits("end.e", "1");
    let sandbox =
        plan.refers("mid.m", "target", &["topic.t.id"]).refers("end.e", "target", &["mid.m.id"]).sandbox();
    assert_eq!(causes(&sandbox, ""), json!({"mid.m": ["topic.t"], "end.e": ["mid.m"]}));
}

#[test]
fn of_several_instances_the_one_that_was_read_is_the_cause() {
    let sandbox = Wired::default()
        .root("vm.v[0]")
        .root("vm.v[1]")
        .waits("by_value.a[0]", "arn:vm.v[1]/disk")
        .waits("by_key.a[1]", "digest")
        .waits("all.a", "digest")
        .refers("by_value.a", "target", &["vm.v", "count.index"])
        .refers("by_key.a", "target", &["vm.v", "count.index"])
        .refers("all.a", "target", &["vm.v"])
        .sandbox();
    let wanted =
        json!({"by_value.a[0]": ["vm.v[1]"], "by_key.a[1]": ["vm.v[1]"], "all.a": ["vm.v[0]", "vm.v[1]"]});
    assert_eq!(causes(&sandbox, ""), wanted);
}

#[test]
fn behind_a_local_a_cause_needs_the_old_value_or_to_be_the_only_one() {
    let through_local = |old: &str, dependencies: &[&str]| {
        let plan = Wired::default()
            .root("topic.a")
            .root("topic.b")
            .waits("alarm.x", old)
            .depends("alarm.x", dependencies);
        causes(&plan.refers("alarm.x", "target", &["local.topic"]).sandbox(), "")
    };
    assert_eq!(through_local("topic.b", &["topic.a", "topic.b"]), json!({"alarm.x": ["topic.b"]}));
    assert_eq!(through_local("digest", &["topic.a"]), json!({"alarm.x": ["topic.a"]}));
    assert_eq!(through_local("digest", &["topic.a", "topic.b"]), json!({}));
    assert_eq!(through_local("topic.b", &[]), json!({}));
}

#[test]
fn a_deferred_read_passes_on_what_it_waits_for() {
    let sandbox = Wired::default()
        .change("bucket.b", "update", json!({"size": 1}), json!({"size": 2}))
        .change("data.doc.d", "read", Json::Null, json!({"json": UNKNOWN}))
        .with(&["action_reason"], json!("read_because_dependency_pending"))
        .written(json!({"address": "data.doc.d", "depends_on": ["bucket.b"]}))
        .waits("policy.p", "{}")
        .refers("policy.p", "target", &["data.doc.d.json", "data.doc.d"])
        .sandbox();
    assert_eq!(causes(&sandbox, ""), json!({"data.doc.d": ["bucket.b"], "policy.p": ["bucket.b"]}));
}

#[test]
fn a_long_chain_has_one_root_and_a_cycle_ends() {
    let link = |plan: Wired, n: usize| plan.relays(&format!("link.n{n}"));
    let written = |n: usize| json!({"address": format!("link.n{n}"), "expressions": {"target": {"references": [format!("link.n{}.id", n - 1)]}}});
    let chain = (1..=300).rev().fold(Wired::default(), |plan, n| link(plan, n).written(written(n)));
    assert_eq!(
        causes(&chain.root("link.n0").sandbox(), "--address link.n300"),
        json!({"link.n300": ["link.n0"]})
    );

    let cycle = Wired::default().relays("a.a").relays("b.b").refers("a.a", "target", &["b.b.id"]).refers(
        "b.b",
        "target",
        &["a.a.id"],
    );
    assert_eq!(causes(&cycle.sandbox(), "").as_object().unwrap().len(), 1);
}

#[test]
fn a_value_that_many_resources_share_leads_only_to_the_dependency() {
    let shared = |plan: Wired, n: usize| {
        let sides = (json!({"id": "zone-1", "name": "old"}), json!({"id": UNKNOWN, "name": "new"}));
        plan.change(&format!("record.r{n}"), "delete,create:name", sides.0, sides.1)
    };
    let plan = (0..20).fold(Wired::default(), shared).root("topic.a").waits("alarm.x", "in zone-1");
    let plan =
        plan.depends("alarm.x", &["record.r7", "topic.a"]).refers("alarm.x", "target", &["local.zone"]);
    assert_eq!(causes(&plan.sandbox(), ""), json!({"alarm.x": ["record.r7"]}));
}

#[test]
fn an_output_leads_to_the_module_instance_in_which_its_resource_changes() {
    let output = |resource: &str| json!({"expression": {"references": [format!("{resource}[0].id")]}});
    let plan = Wired::default()
        .root("module.m[0].queue.q[0]")
        .root("module.m[1].topic.t[0]")
        .module("m", json!({"module": {"outputs": {"queue": output("queue.q"), "topic": output("topic.t")}}}))
        .waits("alarm.x", "digest")
        .refers("alarm.x", "target", &["module.m.topic"]);
    assert_eq!(causes(&plan.sandbox(), ""), json!({"alarm.x": ["module.m[1].topic.t[0]"]}));
}

#[test]
fn causes_that_would_outgrow_the_output_limit_are_refused() {
    let padding = "k".repeat(8000);
    let roots = (0..100).fold(Wired::default(), |plan, n| plan.root(&format!("topic.t[\"{padding}{n}\"]")));
    let plan = (0..400).fold(roots, |plan, n| plan.waits(&format!("alarm.x[{n}]"), "digest"));
    let error = plan.refers("alarm.x", "target", &["topic.t"]).sandbox().exits(2, "explain plan.json");
    assert!(error.contains("past the output size limit"), "{error}");
}
