//! Snapshots of each format. After a deliberate change, run with `INSTA_UPDATE=always` and read the diff.

use insta::assert_snapshot;
use serde_json::json;

use crate::support::{Sandbox, attributes, resource, update};

#[test]
fn real_plans_as_text() {
    for entry in std::fs::read_dir(crate::support::fixture("plans")).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            let case = entry.file_name().into_string().unwrap();
            assert_snapshot!(&*case, Sandbox::with_real_plan(&case).explain(""));
        }
    }
}

#[test]
fn a_real_plan_in_every_other_form() {
    let sandbox = Sandbox::with_real_plan("google-phantom-set-element");
    assert_snapshot!("all", sandbox.explain("--all"));
    assert_snapshot!("json", serde_json::to_string_pretty(&sandbox.report("")).unwrap());
    assert_snapshot!("markdown", sandbox.explain("--format markdown"));
    assert_snapshot!("color", sandbox.explain("--color always").replace('\x1b', "␛"));
    assert_snapshot!("without_schema", sandbox.exits(0, "explain plan.json"));
}

#[test]
fn the_picture_in_the_readme_is_real_output() {
    let coloured = Sandbox::with_real_plan("aws-mixed").explain("--color always");
    let palette = anstyle_svg::WIN10_CONSOLE;
    let picture = anstyle_svg::Term::new().palette(palette).min_width_px(960).render_svg(&coloured);
    let path = crate::support::fixture("../../../docs/explain.svg");
    if std::env::var_os("INSTA_UPDATE").is_some_and(|mode| mode == "always") {
        std::fs::write(&path, &picture).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == picture, "docs/explain.svg is out of date");
}

fn every_action() -> Sandbox {
    let (old, new) = (json!({"id": "t-1", "size": 1}), json!({"id": "t-1", "size": 2}));
    let (null, plain) = (json!(null), json!({}));
    let replaced = json!({"after_unknown": {"id": true}, "replace_paths": [["size"]], "^action_reason": "replace_because_cannot_update"});
    let data = json!({"^mode": "data", "^address": "data.acme_thing.read", "^action_reason": "read_because_config_unknown", "after_unknown": {"id": true}});
    let resources = json!([
        resource(
            "created",
            &["create"],
            null.clone(),
            json!({"size": 1, "note": ""}),
            json!({"after_unknown": {"id": true}})
        ),
        resource(
            "destroyed",
            &["delete"],
            old.clone(),
            null.clone(),
            json!({"^action_reason": "delete_because_each_key"})
        ),
        resource("replaced", &["delete", "create"], old.clone(), json!({"size": 2}), replaced),
        resource(
            "tainted",
            &["create", "delete"],
            old.clone(),
            old.clone(),
            json!({"^action_reason": "replace_because_tainted"})
        ),
        resource("tainted", &["delete"], old.clone(), null.clone(), json!({"^deposed": "00a1b2c3"})),
        resource(
            "forced_by_noise",
            &["delete", "create"],
            json!({"note": ""}),
            plain.clone(),
            json!({"replace_paths": [["note"]]})
        ),
        resource("read", &["read"], null.clone(), json!({"size": 3}), data),
        resource("imported", &["no-op"], old.clone(), old.clone(), json!({"importing": {"id": "t-1"}})),
        resource(
            "moved",
            &["no-op"],
            old.clone(),
            old.clone(),
            json!({"^previous_address": "acme_thing.was"})
        ),
        resource("forgotten", &["forget"], old.clone(), null.clone(), plain.clone()),
        resource(
            "noise_only",
            &["update"],
            json!({"id": "t-1", "note": ""}),
            plain.clone(),
            json!({"after_unknown": {"id": true}})
        ),
        resource(
            "newly_secret",
            &["update"],
            old.clone(),
            old.clone(),
            json!({"after_sensitive": {"size": true}})
        ),
        resource("untouched", &["no-op"], old.clone(), old.clone(), plain.clone()),
    ]);
    let sandbox = Sandbox::with_resources(attributes(json!({"size": "number", "note": "string"})), resources);
    let mut plan = sandbox.read_json("plan.json");
    plan["resource_drift"] = json!([
        resource("drifted", &["update"], old.clone(), new, plain.clone()),
        resource("gone", &["delete"], old, null, plain.clone()),
        resource("refreshed", &["update"], plain.clone(), json!({"note": ""}), plain),
    ]);
    plan["output_changes"] = json!({
        "url": {"actions": ["create"], "before": null, "after_unknown": true},
        "zones": {"actions": ["update"], "before": ["a"], "after": ["a", "b"]},
        "token": {"actions": ["update"], "before": {"SECRET-key": "SECRET-1"}, "after": "SECRET-2", "before_sensitive": true, "after_sensitive": true},
        "old": {"actions": ["delete"], "before": 3, "after": null},
        "same": {"actions": ["no-op"], "before": 1, "after": 1},
    });
    plan["deferred_changes"] =
        json!([{"reason": "provider_config_unknown", "resource_change": {"address": "acme_thing.later"}}]);
    plan["checks"] = json!([{"address": {"to_display": "check.health"}, "status": "fail"}, {"address": {"to_display": "check.ok"}, "status": "pass"}]);
    plan["complete"] = json!(false);
    sandbox.json("plan.json", &plan)
}

#[test]
fn everything_that_a_plan_can_hold() {
    let sandbox = every_action();
    assert_snapshot!("every_action", sandbox.explain(""));
    assert_snapshot!("every_action_markdown", sandbox.explain("--format markdown"));
    assert_snapshot!(
        "every_action_json",
        sandbox.explain("--format json").replace("{\"address\"", "\n{\"address\"")
    );
}

#[test]
fn changes_inside_strings() {
    let script = |port: u32| {
        format!("#!/bin/sh\nset -e\ncd /srv\n./migrate\n./serve --port {port}\necho done\nexit 0\n")
    };
    let long = |middle: &str| format!("{}{middle}{}", "a".repeat(200), "z".repeat(200));
    let before = json!({"policy": r#"{"Statement":[{"Sid":"a","Effect":"Allow"},{"Sid":"b","Effect":"Allow"}]}"#, "same": r#"{"a":1,"b":2}"#, "script": script(80), "long": long("old")});
    let after = json!({"policy": r#"{"Statement":[{"Sid":"b","Effect":"Deny"}]}"#, "same": r#"{"b": 2, "a": 1}"#, "script": script(8080), "long": long("new")});
    let block =
        attributes(json!({"policy": "string", "same": "string", "script": "string", "long": "string"}));
    assert_snapshot!(Sandbox::with_resources(block, json!([update(before, after, json!({}))])).explain(""));
}

#[test]
fn markdown_keeps_to_its_limit_keeps_what_destroys_and_says_what_it_cut() {
    let sandbox = Sandbox::with_real_plan("aws-network");
    let whole = sandbox.explain("--format markdown");
    assert!(!whole.contains("Cut to fit"));
    for limit in [1000, 2500, 6000, whole.len() - 100] {
        let cut = sandbox.explain(&format!("--format markdown --max-bytes {limit}"));
        assert!(cut.len() <= limit, "{} bytes for a limit of {limit}", cut.len());
        assert!(cut.contains("| **destroy** | `aws_security_group.retired` |"), "{cut}");
        assert!(cut.contains(&format!("**Cut to fit {limit} bytes:** the details of ")), "{cut}");
        assert_eq!(cut.matches("<details>").count(), cut.matches("</details>").count());
    }
}

#[test]
fn colour_follows_the_flag_and_the_environment() {
    let sandbox = Sandbox::with_real_plan("helm-empty-versus-null");
    let is_coloured = |flags: &str, variables: &[(&str, &str)]| {
        let output = sandbox
            .command(&format!("explain plan.json {flags}"))
            .envs(variables.iter().copied())
            .output()
            .unwrap();
        output.stdout.contains(&0x1b)
    };
    assert!(!is_coloured("", &[]), "a pipe");
    assert!(is_coloured("", &[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured("", &[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
    assert!(is_coloured("--color always", &[("NO_COLOR", "1")]));
    assert!(!is_coloured("--color never", &[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured("--color always --format markdown", &[]));
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(
            Sandbox::new().exits(0, &format!("completions {shell}")).contains("detailed-exitcode"),
            "{shell}"
        );
    }
}
