//! What `explain` makes of a plan.

use std::process::{Command, Stdio};

use serde_json::{Value as Json, json};

use crate::support::{Sandbox, attributes, resource, update};

fn listed(resource: &Json, list: &str, key: &str) -> Vec<String> {
    resource[list].as_array().unwrap().iter().map(|entry| entry[key].as_str().unwrap().to_owned()).collect()
}

fn warnings(report: &Json) -> Vec<String> {
    let of = |resource: &Json| {
        listed(resource, "warnings", "kind").into_iter().zip(listed(resource, "warnings", "attribute"))
    };
    report["resources"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(of)
        .map(|(kind, attribute)| format!("{kind} {attribute}"))
        .collect()
}

#[test]
fn real_plans_get_their_warnings_and_no_others() {
    let cases: [(&str, &[&str]); 4] = [
        (
            "google-phantom-set-element",
            &["phantom hive_metastore_config.auxiliary_versions", "phantom versions"],
        ),
        (
            "k8s-deployment-edits",
            &[
                "inherited spec.template.spec.container.resources.limits",
                "inherited spec.template.spec.container.resources.requests",
            ],
        ),
        ("aws-network", &[]),
        ("gcs-lifecycle-edits", &[]),
    ];
    for (case, expected) in cases {
        assert_eq!(warnings(&Sandbox::with_real_plan(case).report("")), expected, "{case}");
    }
}

#[test]
fn two_elements_with_one_code_are_a_warning() {
    let resources = json!([update(
        json!({"ids": ["grp-2e1eb28b35"]}),
        json!({"ids": ["grp-2e1eb28b35", "grp-b31a265a14"]}),
        json!({})
    )]);
    let report = Sandbox::with_resources(attributes(json!({"ids": ["set", "string"]})), resources).report("");
    assert_eq!(warnings(&report), ["collision ids"]);
    assert_eq!(report["resources"][0]["changes"][0]["element"], "grp-b31a265a14");
}

#[test]
fn collisions_in_nested_sets_are_reported_alike_in_any_order() {
    let block =
        attributes(json!({"groups": ["set", ["object", {"a": ["set", "string"], "b": ["set", "string"]}]]}));
    let ids = ["grp-2e1eb28b35", "grp-b31a265a14"];
    for groups in [json!([{"a": ids}, {"b": ids}]), json!([{"b": ids}, {"a": ids}])] {
        let resources = json!([update(json!({"groups": []}), json!({"groups": groups}), json!({}))]);
        let report = Sandbox::with_resources(block.clone(), resources).report("");
        assert_eq!(warnings(&report), ["collision groups.a", "collision groups.b"]);
    }
}

#[test]
fn an_inherited_value_is_a_warning_whatever_the_list_begins_with() {
    let block = json!({"block_types": {"disk": {"nesting_mode": "list", "block": {"attributes": {
        "name": {"type": "string", "required": true},
        "size": {"type": "number", "optional": true, "computed": true},
    }}}}});
    let disk = |name: &str| json!({"name": name, "size": 5});
    for first in [json!(null), json!({"name": "boot", "size": 1})] {
        let [before, after] = [json!([first, disk("old")]), json!([first, disk("new"), disk("old")])];
        let resources = json!([update(json!({"disk": before}), json!({"disk": after}), json!({}))]);
        let report = Sandbox::with_resources(block.clone(), resources).report("");
        assert_eq!(warnings(&report), ["inherited disk.size"]);
    }
}

#[test]
fn a_computed_unknown_is_a_change_only_if_the_plan_shows_that_the_user_caused_it() {
    let block = json!({"attributes": {"zone": {"type": "string", "optional": true, "computed": true}}});
    let cases = [
        (json!({}), json!({}), "noise"),
        (json!({"zone": {"references": ["acme_thing.other.id", "acme_thing.other"]}}), json!({}), "changes"),
        (json!({"zone": {}}), json!({}), "changes"),
        (json!({}), json!({"replace_paths": [["zone"]]}), "changes"),
    ];
    for (expressions, mut more, list) in cases {
        more["after_unknown"] = json!({"zone": true});
        more["^address"] = json!("module.m[\"a.b\"].acme_thing.it[0]");
        let sandbox =
            Sandbox::with_resources(block.clone(), json!([update(json!({"zone": "a"}), json!({}), more)]));
        let mut plan = sandbox.read_json("plan.json");
        let module = json!({"resources": [{"address": "acme_thing.it", "expressions": expressions}]});
        plan["configuration"] = json!({"root_module": {"module_calls": {"m": {"module": module}}}});
        assert_eq!(
            listed(&sandbox.json("plan.json", &plan).report("")["resources"][0], list, "attribute"),
            ["zone"],
            "{expressions}"
        );
    }
}

#[test]
fn an_unknown_from_a_call_beside_a_known_variable_is_a_change() {
    let more = json!({"after_unknown": {"tags": {"rev": true}, "zone": true}});
    let resources = json!([update(json!({"tags": {"rev": "1"}, "zone": "a"}), json!({"tags": {}}), more)]);
    let mut block = attributes(json!({"tags": ["map", "string"], "zone": "string"}));
    block["attributes"]["zone"]["computed"] = json!(true);
    let sandbox = Sandbox::with_resources(block, resources);
    let mut plan = sandbox.read_json("plan.json");
    // As for "${var.env}-${uuid()}".
    let expressions = json!({"tags": {"references": ["var.env"]}, "zone": {"references": ["var.env"]}});
    plan["configuration"] =
        json!({"root_module": {"resources": [{"address": "acme_thing.it", "expressions": expressions}]}});
    let sandbox = sandbox.json("plan.json", &plan);
    let without_schema = serde_json::from_str(&sandbox.exits(0, "explain plan.json --format json")).unwrap();
    for report in [sandbox.report(""), without_schema] {
        assert_eq!(listed(&report["resources"][0], "changes", "attribute"), ["tags.rev", "zone"]);
    }
}

#[test]
fn a_schema_that_does_not_cover_a_resource_drops_nothing_and_says_so() {
    let newer =
        update(json!({"size": 1, "added_later": "a"}), json!({"size": 1, "added_later": "b"}), json!({}));
    let foreign =
        resource("x", &["update"], json!({"n": 1}), json!({"n": 2}), json!({"^type": "other_thing"}));
    let fitting = resource("ok", &["update"], json!({"size": 1}), json!({"size": 2}), json!({}));
    let report =
        Sandbox::with_resources(attributes(json!({"size": "number"})), json!([newer, foreign, fitting]))
            .report("");
    let found = report["resources"]
        .as_array()
        .unwrap()
        .iter()
        .map(|resource| json!([resource["schema"], listed(resource, "changes", "attribute")]));
    assert_eq!(found.collect::<Json>(), json!([[false, ["added_later"]], [false, ["n"]], [true, ["size"]]]));
    let notes = report["notes"].to_string();
    assert!(
        notes.contains("the schema lacks them: other_thing") && notes.contains("another provider version"),
        "{notes}"
    );
}

#[test]
fn a_schema_of_another_version_is_not_trusted_even_where_the_values_fit() {
    let sandbox = Sandbox::with_real_plan("aws-network");
    let mut schema = sandbox.read_json("schema.json");
    let provider = schema["provider_schemas"].as_object_mut().unwrap().values_mut().next().unwrap();
    provider["resource_schemas"]["aws_security_group"]["version"] = json!(2);
    let report = sandbox.json("schema.json", &schema).report("--address aws_security_group.app");
    assert_eq!(report["resources"][0]["schema"], false);
    assert_eq!(listed(&report["resources"][0], "changes", "attribute"), ["ingress.to_port"]);
    assert!(report["notes"][0].as_str().unwrap().contains("the plan has schema version 1, not 2"));
}

#[test]
fn without_a_schema_order_is_reported_as_far_as_it_is_certain() {
    let explain = |before: Json, after: Json| {
        let sandbox = Sandbox::with_resources(
            json!({}),
            json!([update(json!({"b": before}), json!({"b": after}), json!({}))]),
        );
        sandbox.exits(0, "explain plan.json")
    };
    assert!(explain(json!(["a", "b"]), json!(["b", "a"])).contains("moves from index"));
    let could_be_sets = explain(
        json!([{"a": 1, "name": "x"}, {"a": 2, "name": "y"}]),
        json!([{"a": 2, "name": "y"}, {"a": 3, "name": "x"}]),
    );
    assert!(
        could_be_sets.contains("the order may have changed") && !could_be_sets.contains("moves"),
        "{could_be_sets}"
    );
}

#[test]
fn rules_apply_to_the_types_that_they_fit() {
    let resources = json!([update(json!({"region": "EU", "note": ""}), json!({"region": "eu"}), json!({}))]);
    let rules = "[[rule]]\npath = 'region'\ncompare = 'ignore-case'\n[[rule]]\nresource = 'acme_*'\npath = 'note'\nzero = 'distinct'";
    let sandbox =
        Sandbox::with_resources(attributes(json!({"region": "string", "note": "string"})), resources)
            .file("rules.toml", rules);
    let report = sandbox.report("--rules rules.toml");
    assert_eq!(listed(&report["resources"][0], "changes", "attribute"), ["note"]);
    assert_eq!(listed(&report["resources"][0], "noise", "kind"), ["spelling"]);

    for (rules, message) in [
        (rules.replace("'note'", "'noet'"), "did you mean `note`?"),
        (rules.replace("acme_*", "acme_thng"), "did you mean `acme_thing`?"),
    ] {
        std::fs::write(sandbox.path().join("rules.toml"), rules).unwrap();
        let error = sandbox.exits(2, "explain plan.json --schema schema.json --rules rules.toml");
        assert!(error.starts_with("error: rules.toml: rule[1].") && error.contains(message), "{error}");
    }
}

#[test]
fn an_address_selects_resources_instances_and_modules() {
    let sandbox = Sandbox::with_real_plan("aws-modules-drift");
    let selected = |flags: &str| listed(&sandbox.report(flags), "resources", "address");
    assert_eq!(selected("--address module.shard").len(), 3);
    assert_eq!(
        selected("--address module.shard[1] --address aws_network_acl.dmz"),
        ["aws_network_acl.dmz", "module.shard[1].aws_security_group.this"]
    );
    assert_eq!(
        selected("--address *.drifted"),
        ["aws_db_parameter_group.drifted", "aws_security_group.drifted"]
    );
    assert!(selected("--address module.sha").is_empty());
    assert_eq!(sandbox.report("--address module.sha")["summary"]["change"], 8);
}

#[test]
fn the_detailed_exit_code_tells_changes_and_failure_from_neither() {
    let plan = |more: Json| {
        let mut plan = json!({"format_version": "1.2", "planned_values": {}});
        plan.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        Sandbox::new().json("plan.json", &plan)
    };
    let command = "explain plan.json --detailed-exitcode";
    assert_eq!(plan(json!({})).exits(0, command), "No changes.\n");
    assert!(plan(json!({"errored": true})).exits(1, command).starts_with("Planning failed"));
    plan(json!({"output_changes": {"n": {"actions": ["create"], "after": 1}}})).exits(1, command);
    Sandbox::with_real_plan("aws-network").exits(1, command);
}

/// Past the sizes at which reading, scanning and examining each use a second thread.
fn large_plan() -> Sandbox {
    let sandbox = Sandbox::with_real_plan("aws-network");
    let mut plan = sandbox.read_json("plan.json");
    for section in ["resource_changes", "resource_drift"] {
        plan[section] = plan[section].as_array().unwrap().iter().cycle().take(900).cloned().collect();
    }
    // Decoys, where the other threads look for their starts.
    let [changes, drift] =
        ["resource_changes", "resource_drift"].map(|key| plan.as_object_mut().unwrap().remove(key).unwrap());
    let with = |middle: &str| {
        format!(
            r#"{{"resource_drift":{drift},{middle}"resource_changes":{changes},{}"#,
            &plan.to_string()[1..]
        )
    };
    sandbox
        .file("plan.json", with(""))
        .file("decoy.json", with(r#""other":{"a":1,"resource_changes":[]},"#))
        .file(
            "late.json",
            with("").replacen(r#""prior_state":"#, r#""b":{"a":1,"prior_state":2},"prior_state":"#, 1),
        )
        .file("twice.json", with(r#""errored":false,"#))
}

#[test]
fn a_large_plan_reads_the_same_on_any_number_of_threads() {
    let sandbox = large_plan();
    let explain = |plan: &str, threads: &str| {
        sandbox
            .command(&format!("explain {plan} --schema schema.json"))
            .env("RAYON_NUM_THREADS", threads)
            .unwrap()
            .stdout
    };
    let text = explain("plan.json", "1");
    assert!(text.ends_with(b"Plan: 144 to add, 432 to change, 72 to destroy.\n"));
    assert!(text == explain("plan.json", "4") && text == explain("decoy.json", "2"));
    assert!(text == explain("late.json", "2"));
    assert!(sandbox.exits(2, "explain twice.json").contains("errored: a key is repeated"));
}

#[test]
fn a_large_schema_gives_the_types_of_both_its_halves() {
    let block = attributes(json!({"size": "number"}));
    let padding = "x".repeat(2000);
    let types: Vec<String> = (0..1000)
        .map(|n| format!(r#""t{n}":{{"version":0,"description":"{padding}","block":{block}}}"#))
        .collect();
    let schema = format!(
        r#"{{"provider_schemas":{{"acme":{{"resource_schemas":{{{}}},"data_source_schemas":{{}}}}}},"format_version":"1.0"}}"#,
        types.join(",")
    );
    let resources: Json = [0, 400, 401, 999]
        .map(|n| update(json!({"size": 1}), json!({"size": 2}), json!({"^type": format!("t{n}")})))
        .into_iter()
        .collect();
    assert_eq!(
        Sandbox::with_resources(json!({}), resources).file("schema.json", schema).report("")["notes"],
        json!([])
    );
}

#[test]
fn a_closed_pipe_is_no_error() {
    let sandbox = large_plan();
    let mut command = Command::new(env!("CARGO_BIN_EXE_setwise"));
    let mut child = command
        .current_dir(sandbox.path())
        .args(["explain", "plan.json"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}
