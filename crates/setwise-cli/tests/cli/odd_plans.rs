//! Plans from other programs, other versions and other modes than `terraform plan`.

use serde_json::{Value as Json, json};

use crate::support::{Sandbox, attributes, resource, update};

fn sized(before: u8, after: u8) -> Json {
    update(json!({"size": before}), json!({"size": after}), json!({}))
}

fn sandbox(keys: Json) -> Sandbox {
    Sandbox::with_resources(attributes(json!({"size": "number", "tags": ["map", "string"]})), json!([]))
        .with_plan_keys(keys)
}

#[test]
fn an_ephemeral_resource_is_no_change_and_lends_no_schema_version() {
    let opened = resource("it", &["open"], json!(null), json!(null), json!({"^mode": "ephemeral"}));
    assert_eq!(
        sandbox(json!({"resource_changes": [opened]})).explain("--detailed-exitcode"),
        "No changes.\n"
    );

    let twin = json!({"address": "ephemeral.acme_thing.it", "mode": "ephemeral", "type": "acme_thing", "schema_version": 0});
    let sandbox = sandbox(
        json!({"resource_changes": [sized(1, 2)], "configuration": {"root_module": {"resources": [twin]}}}),
    );
    let mut schema = sandbox.read_json("schema.json");
    schema["provider_schemas"]["acme"]["resource_schemas"]["acme_thing"]["version"] = json!(1);
    assert_eq!(sandbox.json("schema.json", &schema).report("")["resources"][0]["schema"], true);
}

#[test]
fn drift_is_the_news_of_a_refresh_only_plan_alone() {
    let command = "explain plan.json --schema schema.json --detailed-exitcode";
    let text = sandbox(json!({"resource_drift": [sized(1, 2)]})).exits(1, command);
    assert!(
        text.contains("~ size  1 -> 2") && text.contains("applying updates the state of 1 resource"),
        "{text}"
    );

    let unchanged = resource("it", &["no-op"], json!({"size": 2}), json!({"size": 2}), json!({}));
    let text =
        sandbox(json!({"resource_drift": [sized(1, 2)], "resource_changes": [unchanged]})).exits(0, command);
    assert!(text.ends_with("No changes.\n"), "{text}");

    let moved =
        resource("it", &["no-op"], json!({}), json!({}), json!({"^previous_address": "acme_thing.was"}));
    let text = sandbox(json!({"resource_drift": [moved], "applyable": false})).exits(0, command);
    assert!(
        text.contains("> acme_thing.it  (moved from acme_thing.was)") && !text.contains("noise"),
        "{text}"
    );
}

#[test]
fn a_template_in_a_json_configuration_is_no_constant() {
    let block = json!({"attributes": {"ttl": {"type": "number", "optional": true, "computed": true}}});
    let expressions = [
        (json!({"constant_value": "${acme_thing.other.ttl}", "references": ["acme_thing.other"]}), "changes"),
        (json!({"constant_value": "${length(uuid())}"}), "changes"),
        (json!({"constant_value": 60}), "noise"),
    ];
    for (expression, list) in expressions {
        let change = update(json!({"ttl": 60}), json!({}), json!({"after_unknown": {"ttl": true}}));
        let sandbox = Sandbox::with_resources(block.clone(), json!([change]))
            .with_expressions(json!({"ttl": expression}));
        assert_eq!(sandbox.report("")["resources"][0][list][0]["attribute"], "ttl", "{expression}");
    }
}

#[test]
fn a_computed_id_beside_a_limited_block_is_sdkv2s() {
    for (limit, list) in
        [(json!({"min_items": 1}), "noise"), (json!({"max_items": 5}), "noise"), (json!({}), "changes")]
    {
        let mut block = attributes(json!({"note": "string"}));
        block["attributes"]["id"] = json!({"type": "string", "computed": true});
        block["block_types"]["rule"] = limit;
        block["block_types"]["rule"]["nesting_mode"] = json!("list");
        let schema = json!({"format_version": "1.0", "provider_schemas": {"acme": {"resource_schemas": {"acme_thing": {"block": block}}}}});
        let sandbox =
            sandbox(json!({"resource_changes": [update(json!({"note": ""}), json!({}), json!({}))]}));
        assert_eq!(
            sandbox.json("schema.json", &schema).report("")["resources"][0][list][0]["attribute"],
            "note"
        );
    }
}

#[test]
fn actions_are_counted_and_show_their_arguments() {
    let arguments = json!({"name": "drop-all", "token": "SECRET"});
    let action = json!({"address": "action.acme_run.it", "config_values": arguments, "config_sensitive": {"token": true}});
    let sandbox = sandbox(json!({"action_invocations": [action]}));
    assert_eq!(
        sandbox.explain(""),
        "! action.acme_run.it  (invoked)  {name=\"drop-all\", token=(sensitive)}\n\n\
        Plan: 0 to add, 0 to change, 0 to destroy. Actions: 1 to invoke.\n"
    );
    assert_eq!(sandbox.report("")["invocation_arguments"][0]["arguments"]["name"], "drop-all");
}

#[test]
fn drift_without_an_address_gets_one() {
    let mut drift = sized(1, 2);
    drift.as_object_mut().unwrap().remove("address");
    (drift["name"], drift["module_address"]) = (json!("shard"), json!("module.mail"));
    let report = sandbox(json!({"resource_drift": [drift, drift]})).report("");
    assert_eq!(report["drift"].as_array().unwrap().len(), 2);
    assert_eq!(report["drift"][1]["address"], "module.mail.acme_thing.shard");
}

#[test]
fn a_redacted_plan_is_read_with_the_schema_inside_it() {
    let block = json!({"attributes": {"token": {"type": "string", "optional": true, "sensitive": true}}});
    let change = update(json!({"token": "SECRET1"}), json!({"token": "SECRET2"}), json!({}));
    let schemas = json!({"acme": {"resource_schemas": {"acme_thing": {"block": block}}}});
    let plan =
        json!({"plan_format_version": "1.2", "resource_changes": [change], "provider_schemas": schemas});
    assert_eq!(
        Sandbox::new().json("plan.json", &plan).exits(0, "explain plan.json"),
        "~ acme_thing.it\n    ~ token  (sensitive)\n\nPlan: 0 to add, 1 to change, 0 to destroy.\n"
    );
}

#[test]
fn a_null_map_entry_is_noise_unless_null_and_zero_differ() {
    let change = update(json!({"tags": {"a": "1"}}), json!({"tags": {"a": "1", "b": null}}), json!({}));
    let sandbox =
        sandbox(json!({"resource_changes": [change]})).file("rules.toml", "[[rule]]\nzero = 'distinct'");
    let without_schema: Json =
        serde_json::from_str(&sandbox.exits(0, "explain plan.json --format json")).unwrap();
    for report in [sandbox.report(""), without_schema] {
        assert_eq!(
            (&report["resources"][0]["changes"], &report["resources"][0]["noise"][0]["kind"]),
            (&json!([]), &json!("zero"))
        );
    }
    let strict = &sandbox.report("--rules rules.toml")["resources"][0]["changes"][0];
    assert_eq!((&strict["before_absent"], &strict["after_absent"]), (&json!(true), &Json::Null));
}

#[test]
fn what_cannot_be_read_is_refused_with_its_cause() {
    let empty = sandbox(json!({"resource_changes": [resource("it", &[], json!({}), json!({}), json!({}))]}));
    let error = empty.exits(2, "explain plan.json");
    assert!(
        error.contains(r#"`actions` is empty for acme_thing.it; what does not change has ["no-op"]"#),
        "{error}"
    );

    let prefixed =
        Sandbox::new().file("plan.json", r#"[live/app] {"format_version":"1.2","planned_values":{}}"#);
    let error = prefixed.exits(2, "explain plan.json");
    assert!(error.contains("`[module]` prefix") && error.contains("Terragrunt"), "{error}");
}

#[test]
fn several_plans_make_one_review() {
    let plan = |changes: Json| json!({"format_version": "1.2", "resource_changes": changes});
    let destroyed = resource("old", &["delete"], json!({"size": 1}), json!(null), json!({}));
    let (first, second) = (plan(json!([sized(1, 2)])), plan(json!([sized(1, 2), destroyed])));
    let sandbox = sandbox(json!({}))
        .json("a", &first)
        .json("b", &second)
        .file("both", format!("{first}\r\n\r\n{second}\r\n"));
    let text = sandbox.exits(0, "explain a b --schema schema.json");
    assert_eq!(
        text,
        "- acme_thing.old  (in b; destroyed)\n      size=1\n\
        ~ 2 resources with the same change\n      acme_thing.it  (in a)\n      acme_thing.it  (in b)\n    ~ size  1 -> 2\n\n\
        Plan: 0 to add, 2 to change, 1 to destroy.\n"
    );
    assert_eq!(
        sandbox.exits(0, "explain both --schema schema.json"),
        text.replace("(in a", "(in both:1").replace("(in b)", "(in both:3)").replace("(in b;", "(in both:3;")
    );

    let broken = sandbox.file("both", format!("{first}\n{{}}\n")).file("c", "[]");
    assert!(broken.exits(2, "explain both").starts_with("error: both: the plan on line 2: not a plan"));
    assert!(broken.exits(2, "explain a c").starts_with("error: c: "));
}

#[cfg(unix)]
#[test]
fn a_saved_plan_goes_to_the_program_that_can_read_it() {
    use std::os::unix::fs::PermissionsExt;
    let reader = |name: &str| {
        let plan = json!({"format_version": "1.2", "resource_changes": [resource(name, &["create"], json!(null), json!({}), json!({}))]});
        format!(
            "#!/bin/sh\nif [ \"$1\" = show ]; then echo '{plan}'; else echo 'no backend' >&2; exit 1; fi\n"
        )
    };
    let sandbox = sandbox(json!({}))
        .file("terraform", reader("terraform"))
        .file("tofu", reader("tofu"))
        .json("remote", &json!({"remote_plan_format": 1, "run_id": "run-1", "hostname": "example.test"}))
        .file("encrypted", r#"{"meta":{},"encrypted_data":"AA=="}"#);
    for program in ["terraform", "tofu"] {
        std::fs::set_permissions(sandbox.path().join(program), PermissionsExt::from_mode(0o755)).unwrap();
    }
    let run = |arguments: &str| sandbox.command(arguments).env("PATH", sandbox.path()).output().unwrap();
    assert!(run("explain remote --schema schema.json").stdout.starts_with(b"+ acme_thing.terraform"));
    assert!(run("explain encrypted --schema schema.json").stdout.starts_with(b"+ acme_thing.tofu"));
    let error = String::from_utf8(run("explain remote").stderr).unwrap();
    assert!(
        ["no backend", "--schema", "show -json tfplan | setwise explain"]
            .iter()
            .all(|part| error.contains(part)),
        "{error}"
    );
}
