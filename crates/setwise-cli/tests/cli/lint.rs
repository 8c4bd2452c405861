//! `setwise lint`.

use serde_json::{Value as Json, json};

use crate::support::{Sandbox, fixture};

#[test]
fn the_rules_that_it_prints_end_the_findings() {
    let sandbox = Sandbox::with_real_plan("google-phantom-set-element");
    insta::assert_snapshot!("lint", sandbox.exits(1, "lint --schema schema.json"));
    let report: Json =
        serde_json::from_str(&sandbox.exits(1, "lint --schema schema.json --format json")).unwrap();
    let rules: String =
        report["findings"].as_array().unwrap().iter().filter_map(|own| own["rules"].as_str()).collect();
    let mended = sandbox.file("rules.toml", rules).exits(0, "lint --schema schema.json --rules rules.toml");
    assert!(mended.starts_with("No findings"), "{mended}");
}

#[test]
fn only_new_findings_fail_once_the_others_are_accepted() {
    let sandbox = Sandbox::with_real_plan("google-phantom-set-element");
    let list = sandbox.exits(0, "lint --schema schema.json --list");
    let (first, rest) = list.split_once('\n').unwrap();
    let sandbox = sandbox
        .file("all", format!("{list}phantom acme_gone s\nhash-ignores acme_gone s\n"))
        .file("old", rest);
    let output = sandbox.command("lint --schema schema.json --accept all").output().unwrap();
    let warnings = String::from_utf8(output.stderr).unwrap();
    assert!(
        output.status.success()
            && warnings.lines().count() == 1
            && warnings.contains("`phantom acme_gone s` is not found"),
        "{warnings}"
    );
    sandbox.exits(1, "lint --schema schema.json --accept old");
    assert_eq!(sandbox.exits(0, "lint --schema schema.json --accept old --list"), format!("{first}\n"));
}

#[test]
fn bad_input_names_its_file() {
    let sandbox = Sandbox::with_resources(json!({}), json!([]))
        .file("accepted", "phantom\n")
        .file("rules.toml", "[[rule]]\nresource = \"other_type\"\nzero = \"same\"\n[[rule]]\nresource = \"acme_thing\"\npath = \"nothing\"\nlocal = true\n");
    let cases = [
        ("--schema plan.json", "plan.json: "),
        ("--schema schema.json --type acme_thin", "did you mean `acme_thing`"),
        ("--schema schema.json --rules rules.toml", "rules.toml: rule[1]"),
        ("--schema schema.json --accept accepted", "accepted: line 1"),
    ];
    for (flags, wanted) in cases {
        let error = sandbox.exits(2, &format!("lint {flags}"));
        assert!(error.contains(wanted), "{error}");
    }
}

#[test]
fn it_names_each_set_in_which_a_map_gave_the_real_sdk_a_phantom() {
    let recorded = std::fs::read_to_string(fixture("../../setwise/tests/data/phantoms.jsonl")).unwrap();
    let mut with_phantoms = 0;
    for case in recorded.lines().map(|line| serde_json::from_str::<Json>(line).unwrap()) {
        let list =
            Sandbox::new().json("schema.json", &case["schema"]).exits(0, "lint --schema schema.json --list");
        let (is_named, has_map) =
            (list.contains("phantom - s\n"), case["schema"].to_string().contains(r#"["map","#));
        let has_phantom = has_map && case["extra"] != json!([]);
        with_phantoms += usize::from(has_phantom);
        assert!(is_named >= has_phantom && is_named <= has_map, "{}", case["name"]);
    }
    assert!(with_phantoms > 20);
}
