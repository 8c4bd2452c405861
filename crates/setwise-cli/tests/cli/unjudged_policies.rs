//! `--fail-on widening` on policies that are new, gone, nested, secret, unknown or unreadable.

use serde_json::{Value as Json, json};

use crate::support::{self, Sandbox};
use crate::wired::{UNKNOWN, Wired};

fn document(effect: &str, action: Json) -> Json {
    json!({"Version": "2012-10-17", "Statement": [{"Effect": effect, "Action": action, "Resource": "*"}]})
}

fn text(effect: &str, action: &str) -> String {
    document(effect, json!(action)).to_string()
}

fn update(before: Json, after: Json) -> Wired {
    Wired::default().change("t.it", "update", before, after)
}

/// What the review says of the plan's policies, given that the gate stops exactly those of which it says something.
fn said(plan: Wired) -> String {
    let output = plan.sandbox().command("explain plan.json --fail-on widening").output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    let lines: Vec<&str> = printed.lines().filter_map(|line| line.trim().strip_prefix("! ")).collect();
    assert_eq!(output.status.code(), Some(i32::from(!lines.is_empty())), "{printed}");
    assert!(!printed.contains("SECRET"), "{printed}");
    lines.join("\n")
}

#[test]
fn what_is_wider_or_cannot_be_judged_is_stopped_and_named() {
    let (get, all, deny) = (text("Allow", "a:Get"), text("Allow", "*"), text("Deny", "*"));
    let edit = |before: &str, after: &str| update(json!({"p": before}), json!({"p": after}));
    let yaml =
        |action| format!("Doc:\n  Statement:\n  - Effect: Allow\n    Action: {action}\n    Resource: '*'\n");
    let roles = |guest: &str| json!({"Admin": document("Allow", json!("*")), "Guest": document("Allow", json!(guest))});
    let function = |name| document("Allow", json!([{"Ref": name}])).to_string();
    let chosen = |name| {
        json!({"Statement": [{"Fn::If": [name, {"Effect": "Allow"}, {"Effect": "Deny"}]}]}).to_string()
    };
    let replace = |name: &str| {
        Wired::default().change(
            "t.it",
            "delete,create",
            json!({"p": all, name: "a"}),
            json!({"p": all, name: "b"}),
        )
    };
    let secret = |before: &str, after: &str| {
        edit(before, after).with(&["change", "after_sensitive"], json!({"p": true}))
    };
    let native = |action: &str| json!({"manifest": {"spec": document("Allow", json!(action))}});
    let joined = |action: &str| {
        json!({"Fn::Join": ["", [r#"{"Statement": {"Effect": "Allow", "Action": "#, action]]}).to_string()
    };
    let bare = |action| json!({"policy_template": json!({"Effect": "Allow", "Action": action}).to_string()});
    let versioned = |version| json!({"m": {"Version": version, "Statement": {"Effect": "Deny", "Resource": "home/${aws:username}"}}});
    let cases = [
        (edit(&joined("a"), &joined("b")), "unjudged p: the policy cannot be read"),
        (
            Wired::default().create("t.it", json!({"p": get})),
            "wider p: statement 1 now allows Action a:Get; Resource *",
        ),
        (Wired::default().create("t.it", json!({"p": deny})), ""),
        (Wired::default().destroy("t.it", json!({"p": deny})), "wider p: statement 1 no longer denies"),
        (Wired::default().destroy("t.it", json!({"p": all})), ""),
        (edit(&roles("a:Get").to_string(), &roles("*").to_string()), "wider p: in Guest, statement 1"),
        (edit(&roles("*").to_string(), &roles("a:Get").to_string()), ""),
        (edit(&json!({"P": get}).to_string(), &json!({"P": all}).to_string()), "wider p: in P,"),
        (edit(&yaml("a:Get"), &yaml("a:Put")), "wider p: in Doc,"),
        (edit(&yaml("a:*"), &yaml("a:Put")), ""),
        (edit(&function("A"), &function("B")), r#"now allows Action {"Ref":"B"}"#),
        (edit(&all, &function("B")), ""),
        (edit(&get, &all.replace("Statement", r"\u0053tatement")), "wider p"),
        (update(native("a:Get"), native("*")), "wider manifest"),
        (update(native("*"), native("a:Get")), ""),
        (edit(&chosen("A"), &chosen("B")), "unjudged p: the policy cannot be read"),
        (edit(&get, &all[..all.len() - 1]), "unjudged p: the policy cannot be read"),
        (edit(&get, &all.replace('"', "%22")), "unjudged p: the policy cannot be read"),
        (
            update(json!({"policy": "path a {}"}), json!({"policy": "path b {}"})),
            "unjudged policy: the policy cannot be read",
        ),
        (secret(&all, &text("Allow", "SECRET")), "unjudged p: the policy is sensitive"),
        (secret("SECRET-one", "SECRET-two"), ""),
        (edit(&get, UNKNOWN), "unjudged p: the policy is known only after apply"),
        (Wired::default().create("t.it", json!({"policy": UNKNOWN})), "unjudged policy"),
        (Wired::default().create("t.it", json!({"policy": UNKNOWN})).refers("t.it", "name", &["var.a"]), ""),
        (Wired::default().create("t.it", json!({"policy_arn": UNKNOWN})), ""),
        (update(json!({"ssl_policy": "Modern"}), json!({"ssl_policy": UNKNOWN})), ""),
        (replace("role"), "unjudged role: a policy may now apply to something else"),
        (replace("description"), ""),
        (edit(&get, "file://policy.json"), "unjudged p: the policy cannot be read"),
        (edit(&get, r#"{"Statement": [{"Action": "*"}]}"#), "unjudged p: the policy cannot be read"),
        (edit(&get, r#"{"Version": "2012-10-17", "Statement": []}"#), ""),
        (edit(&get, ""), ""),
        (update(json!({"policy": "{}"}), json!({"policy": UNKNOWN})), "unjudged policy"),
        (update(json!({"policy": r#"{"Statement": []}"#}), json!({"policy": UNKNOWN})), "unjudged policy"),
        (update(bare("a:Get"), bare("*")), "unjudged policy_template"),
        (update(versioned("2012-10-17"), versioned("2008-10-17")), "wider m: statement 1 no longer denies"),
        (Wired::default().change("t.it", "create,forget", json!({"p": all}), json!({"p": all})), "wider p"),
        (update(json!({"p": all, "roles": ["a"]}), json!({"p": all, "roles": ["a", "b"]})), "unjudged roles"),
        (update(json!({"p": all, "size": 1}), json!({"p": all, "size": 2})), ""),
    ];
    for (index, (plan, wanted)) in cases.into_iter().enumerate() {
        let said = said(plan);
        assert!(said.contains(wanted) && said.is_empty() == wanted.is_empty(), "case {index}: {said}");
    }
}

#[test]
fn a_computed_policy_that_becomes_unknown_passes_only_if_it_is_not_configured() {
    let block = json!({"attributes": {"policy": {"type": "string", "optional": true, "computed": true}}});
    let change = support::update(
        json!({"policy": text("Deny", "*")}),
        json!({}),
        json!({"after_unknown": {"policy": true}}),
    );
    let (sandbox, command) = (
        Sandbox::with_resources(block, json!([change])),
        "explain plan.json --schema schema.json --fail-on widening",
    );
    assert!(sandbox.exits(1, command).contains("unjudged policy"));
    sandbox.with_expressions(json!({})).exits(0, command);
}

#[test]
fn an_unknown_policy_inside_a_map_or_a_dynamic_value_does_not_pass() {
    let block = support::attributes(json!({"policies": ["map", "string"], "manifest": "dynamic"}));
    let cases = [
        ("policies", "read", 1),
        ("manifest", "Statement", 1),
        ("manifest", "policyDocument", 1),
        ("manifest", "restartPolicy", 0),
    ];
    for (attribute, key, code) in cases {
        let unknown = json!({"after_unknown": {attribute: {key: true}}});
        let change = support::resource("it", &["create"], Json::Null, json!({attribute: {}}), unknown);
        let sandbox = Sandbox::with_resources(block.clone(), json!([change]));
        for schema in ["", "--schema schema.json"] {
            sandbox.exits(code, &format!("explain plan.json {schema} --fail-on widening"));
        }
    }
}

#[test]
fn a_replacement_that_leaves_a_deny_behind_does_not_pass() {
    let block = json!({"attributes": {"policy": {"type": "string", "optional": true, "computed": true}}});
    for (effect, code) in [("Deny", 1), ("Allow", 0)] {
        let (before, unknown) =
            (json!({"policy": text(effect, "*")}), json!({"after_unknown": {"policy": true}}));
        let change = support::resource("it", &["delete", "create"], before, json!({}), unknown);
        Sandbox::with_resources(block.clone(), json!([change]))
            .with_expressions(json!({}))
            .exits(code, "explain plan.json --schema schema.json --fail-on widening");
    }
}

#[test]
fn a_long_pattern_counts_towards_the_bound_on_work_by_its_length() {
    let side = |actions: Json| json!({"p": document("Allow", actions).to_string()});
    let (long, many) = (json!(["a".repeat(200_000), "b*"]), (0..4000).map(|index| format!("b{index}")));
    assert!(
        said(update(side(long), side(many.collect()))).starts_with("unjudged p: the policy is too intricate")
    );
}

#[test]
fn a_policy_that_is_too_intricate_to_compare_does_not_pass() {
    // Each new statement is covered, but only trying it against each old one would show that.
    let side = |resource: &str| {
        let statement =
            |index| json!({"Effect": "Allow", "Action": format!("a:{index}"), "Resource": resource});
        json!({"p": json!({"Statement": Vec::from_iter((0..2000).map(statement))}).to_string()})
    };
    assert!(said(update(side("*"), side("b"))).starts_with("unjudged p: the policy is too intricate"));
}
