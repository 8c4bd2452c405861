//! `setwise suggest`: rules for perpetual diffs, and none for edits.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};
use setwise::{Rules, Schema};

use crate::support::{Sandbox, attributes, update};

const SUGGEST: &str = "suggest plan.json --schema schema.json";

fn rules_in(output: &str) -> Json {
    serde_json::from_str::<Json>(&Rules::from_toml(output).unwrap().to_json().unwrap()).unwrap()["rule"]
        .take()
}

/// The output of a user who answers every question with yes.
fn accepted(output: &str) -> String {
    output.replace("\n#? ", "\n")
}

/// A plan that would turn the API's value into the configured one. If `has_drift`, the state held the
/// configured one until its refresh; SDKv2 stores the API's at once.
fn perpetual(block: &Json, configured: &Json, api: &Json, has_drift: bool) -> Sandbox {
    let sandbox =
        Sandbox::with_resources(block.clone(), json!([update(api.clone(), configured.clone(), json!({}))]));
    let mut plan = sandbox.read_json("plan.json");
    if has_drift {
        plan["resource_drift"] = json!([update(configured.clone(), api.clone(), json!({}))]);
    }
    sandbox.json("plan.json", &plan)
}

/// The attributes in which the state differs from `configured` once `api` has been read.
fn still_changing(block: &Json, rules: &Rules, configured: &Json, api: &Json) -> BTreeSet<String> {
    let bare = Schema::for_type(block.to_string(), "acme_thing").unwrap();
    let ruled = bare.with_rules(rules).unwrap();
    let [prior, remote] = [configured, api].map(|value| ruled.read_json(value.to_string()).unwrap());
    let [stored, wanted] = [setwise::refresh(&prior, &remote).unwrap(), prior]
        .map(|value| bare.read_json(value.to_json()).unwrap());
    setwise::diff(&stored, &wanted).unwrap().changes().map(|change| change.attribute()).collect()
}

/// How many of the reported symptoms get rules that end them and let the report's guards through.
fn cured(has_drift: bool) -> (usize, usize) {
    let mut cases: Vec<Json> = include_str!("../../../setwise/tests/data/rules.jsonl")
        .lines()
        .map(|line| line.parse().unwrap())
        .collect();
    cases.retain(|case| case["op"] != "propose");
    for case in &mut cases {
        if case["inputs"][0]["id"].is_object() {
            case["inputs"][0]["id"] = case["inputs"][1]["id"].clone();
        }
    }
    let changing = |case: &Json, rules: &Rules| {
        still_changing(&case["schema"], rules, &case["inputs"][0], &case["inputs"][1])
    };
    let real =
        |case: &Json| changing(case, &Rules::from_json(json!({"rule": case["rules"]}).to_string()).unwrap());
    let is_prior = |case: &Json| {
        let schema = Schema::from_json(case["schema"].to_string()).unwrap();
        let [want, prior] =
            [&case["want"], &case["inputs"][0]].map(|value| schema.read_json(value.to_string()).unwrap());
        setwise::diff(&want, &prior).unwrap().to_json() == r#"{"changes":[],"noise":[]}"#
    };
    let (symptoms, guards): (Vec<&Json>, Vec<&Json>) = cases
        .iter()
        .partition(|case| case["want"] == json!([]) || (case["op"] == "refresh" && is_prior(case)));
    let symptoms: Vec<&Json> =
        symptoms.into_iter().filter(|case| !changing(case, &Rules::new()).is_empty()).collect();
    let is_cured = |case: &Json| {
        let output =
            perpetual(&case["schema"], &case["inputs"][0], &case["inputs"][1], has_drift).exits(0, SUGGEST);
        let rules = Rules::from_toml(accepted(&output)).unwrap();
        let mut own = guards
            .iter()
            .filter(|guard| guard["schema"] == case["schema"] && guard["rules"] == case["rules"]);
        let is_cured = changing(case, &rules).is_empty()
            && own.all(|guard| real(guard).is_subset(&changing(guard, &rules)));
        println!("{} {}\n{output}", if is_cured { "cured" } else { "NOT CURED" }, case["name"]);
        is_cured
    };
    (symptoms.iter().filter(|case| is_cured(case)).count(), symptoms.len())
}

#[test]
fn most_reported_symptoms_get_rules_that_end_them_and_no_more() {
    for has_drift in [true, false] {
        let (cured, all) = cured(has_drift);
        println!("{cured} of {all}");
        assert!(all >= 40 && cured * 5 >= all * 4, "{cured} of {all}");
    }
}

#[test]
fn the_storage_buckets_flag_is_offered_with_a_question() {
    let output = Sandbox::with_real_plan("gcs-no-age-perpetual-diff").exits(0, SUGGEST);
    assert_eq!(rules_in(&output), json!([]));
    let rule = &rules_in(&accepted(&output))[0];
    assert_eq!((&rule["path"], &rule["local"]), (&json!("lifecycle_rule.condition.no_age"), &json!(true)));
    assert!(rule["only"]["name"].is_string() && output.contains("setwise learn"), "{output}");
}

#[test]
fn an_element_that_may_be_an_intruders_gets_no_rule_even_in_a_comment() {
    let sandbox = Sandbox::with_real_plan("aws-modules-drift");
    let output = sandbox.exits(0, &format!("{SUGGEST} --address aws_security_group.drifted"));
    assert!(
        !output.contains("[[rule]]") && output.contains("aws_security_group.drifted: ingress"),
        "{output}"
    );
}

#[test]
fn two_numbers_are_two_values() {
    let block = attributes(json!({"text": "string"}));
    for (configured, api) in
        [("15.10", "15.1"), ("111122224444", "111122223333"), ("012345", "12345"), ("1e3", "1000")]
    {
        let sandbox = perpetual(&block, &json!({"text": configured}), &json!({"text": api}), true);
        assert!(!sandbox.exits(0, SUGGEST).contains("[[rule]]"), "{configured}");
        assert!(!sandbox.explain("").contains("respells"), "{configured}");
    }
}

#[test]
fn ordinary_edits_and_real_drift_yield_no_rule() {
    let cases = [
        "aws-modules-drift",
        "aws-network",
        "aws-services",
        "azure-app-gateway-edits",
        "azure-nsg-drift",
        "gce-dynamic-unknown-set",
        "gcs-lifecycle-edits",
        "google-phantom-set-element",
        "helm-empty-versus-null",
        "k8s-deployment-edits",
    ];
    for case in cases {
        let output = Sandbox::with_real_plan(case).exits(0, SUGGEST);
        assert_eq!(rules_in(&output), json!([]), "{case}");
        assert!(output.contains("# No rule explains these"), "{case}");
    }
}

#[test]
fn only_a_spelling_that_loses_no_meaning_is_live() {
    let block = attributes(json!({"ttl": "string", "size": "number", "zone": "string"}));
    let output = |api: Json| {
        perpetual(&block, &json!({"ttl": "1h", "size": 1, "zone": "eu"}), &api, true).exits(0, SUGGEST)
    };
    let duration = json!({"resource": "acme_thing", "path": "ttl", "compare": "duration"});
    let respelled = output(json!({"ttl": "60m", "size": 1, "zone": "EU"}));
    assert_eq!(rules_in(&respelled), json!([duration]));
    let case = json!({"resource": "acme_thing", "path": "zone", "compare": "ignore-case"});
    assert_eq!(rules_in(&accepted(&respelled)), json!([duration, case]));
    // Beside a real change, the other spelling is as likely to be one.
    let resized = output(json!({"ttl": "60m", "size": 2, "zone": "EU"}));
    assert_eq!(rules_in(&accepted(&resized)), json!([duration]));
    assert!(resized.contains("#   acme_thing.it: size, zone\n"), "{resized}");
}

#[test]
fn nothing_is_offered_where_the_state_shows_an_edit() {
    let block = attributes(json!({"zone": "string"}));
    let sandbox = perpetual(&block, &json!({"zone": "eu"}), &json!({"zone": "EU"}), false);
    let state = json!({"version": 4, "resources": [{"mode": "managed", "type": "acme_thing", "name": "it",
        "provider": "provider[\"acme\"]", "instances": [{"attributes": {"zone": "EU"}}]}]});
    // An `id` that cannot be configured is the framework's. SDKv2's state would hold the API's answer.
    let mut schema = sandbox.read_json("schema.json");
    let block = &mut schema["provider_schemas"]["acme"]["resource_schemas"]["acme_thing"]["block"];
    block["attributes"]["id"]["optional"] = json!(false);
    let sandbox = sandbox.json("schema.json", &schema).json("state.json", &state);
    assert!(sandbox.exits(0, SUGGEST).contains("#? [[rule]]"));
    assert!(!sandbox.exits(0, &format!("{SUGGEST} --state state.json")).contains("[[rule]]"));
}

#[test]
fn a_document_with_a_real_change_gets_no_rule() {
    let [configured, api] =
        [r#"{"ttl": "1h", "size": 1}"#, r#"{"size":2,"ttl":"60m"}"#].map(|text| json!({"body": text}));
    let output = perpetual(&attributes(json!({"body": "string"})), &configured, &api, true).exits(0, SUGGEST);
    assert_eq!(rules_in(&output), json!([]));
}

#[test]
fn elements_that_differ_too_much_to_pair_still_get_their_rules() {
    let element =
        json!(["object", {"slot": "number", "user": "string", "host": "string", "password": "string"}]);
    let block = attributes(json!({"login": ["set", element]}));
    let logins = |login: fn(u32) -> Json| json!({"login": [login(1), login(2), login(3)]});
    let configured = logins(
        |n| json!({"slot": n, "user": format!("u{n}"), "host": format!("h{n}"), "password": format!("p{n}")}),
    );
    let api = logins(|n| json!({"slot": n, "user": "***", "host": "***", "password": "***"}));
    let rules =
        Rules::from_toml(accepted(&perpetual(&block, &configured, &api, true).exits(0, SUGGEST))).unwrap();
    assert_eq!(still_changing(&block, &rules, &configured, &api), BTreeSet::new(), "{rules:?}");
}

#[test]
fn no_secret_reaches_a_rule_or_a_comment() {
    let block = attributes(
        json!({"token": "string", "env": ["map", "string"], "link": "string", "body": "string", "keys": ["set", "string"], "copy": "string"}),
    );
    let api = json!({"token": "SECRET-default", "env": {"SECRET-key": "60m", "SECRET-added": "x"}, "link": "https://SECRET-host/a/b",
        "body": r#"{"SECRET-name": "***"}"#, "keys": ["SECRET-member"], "copy": "is SECRET-default"});
    let configured = json!({"env": {"SECRET-key": "1h"}, "link": "b", "body": r#"{"SECRET-name": "SECRET-value"}"#, "keys": []});
    let marks = json!({"token": true, "env": true, "link": true, "body": true, "keys": true});
    let marks = json!({"before_sensitive": marks, "after_sensitive": marks});
    let sandbox =
        Sandbox::with_resources(block, json!([update(api.clone(), configured.clone(), marks.clone())]));
    let mut plan = sandbox.read_json("plan.json");
    plan["resource_drift"] = json!([update(configured, api, marks)]);
    let output = sandbox.json("plan.json", &plan).exits(0, SUGGEST);
    assert!(!output.contains("SECRET") && !output.contains("secret-"), "{output}");
}

#[test]
fn an_address_cannot_write_a_rule() {
    let resources = json!([update(
        json!({"size": 1}),
        json!({"size": 2}),
        json!({"^address": "a.b\n[[rule]]\nlocal = true"})
    )]);
    let output = Sandbox::with_resources(attributes(json!({"size": "number"})), resources).exits(0, SUGGEST);
    assert_eq!(rules_in(&output), json!([]));
}

#[test]
fn it_needs_a_schema_and_explain_points_to_it() {
    let sandbox =
        perpetual(&attributes(json!({"ttl": "string"})), &json!({"ttl": "1h"}), &json!({"ttl": "60m"}), true);
    assert!(
        sandbox.exits(2, "suggest plan.json").contains("plan.json: a rule can be tried only with the schema")
    );
    assert!(sandbox.explain("").contains("try setwise suggest"));
    let edit =
        perpetual(&attributes(json!({"ttl": "string"})), &json!({"ttl": "1h"}), &json!({"ttl": "61m"}), true);
    assert!(!edit.explain("").contains("suggest"));
}
