//! Whether a policy becomes wider.

use serde_json::{Value as Json, json};

use crate::support::Sandbox;
use crate::wired::{UNKNOWN, Wired, assert_said, report};

fn policy(statements: &Json) -> Json {
    json!({"policy": json!({"Version": "2012-10-17", "Statement": statements}).to_string()})
}

fn edit(before: &Json, after: &Json) -> Sandbox {
    Wired::default().change("policy.p", "update", policy(before), policy(after)).sandbox()
}

fn widenings(sandbox: &Sandbox) -> Json {
    report(sandbox, "")["resources"][0]["widenings"].clone()
}

fn statement(effect: &str, parts: &Json) -> Json {
    let mut statement = json!({"Effect": effect, "Action": "s3:GetObject", "Resource": "arn:b/*"});
    for (name, value) in parts.as_object().unwrap() {
        statement.as_object_mut().unwrap().remove(name.trim_start_matches("Not"));
        statement[name] = value.clone();
    }
    statement
}

#[test]
fn an_allow_widens_as_it_grows_and_a_deny_as_it_shrinks() {
    let when = |operator: &str, values: Json| json!({"Condition": {operator: {"aws:key": values}}});
    // The smaller, the larger, and what the larger has more.
    let cases = [
        (json!({}), json!({"Action": "s3:*"}), json!({"Action": ["s3:*"]})),
        (json!({}), json!({"Action": ["s3:PutObject", "S3:getobject"]}), json!({"Action": ["s3:PutObject"]})),
        (json!({}), json!({"Action": "s3:G?t*"}), json!({"Action": ["s3:G?t*"]})),
        (json!({}), json!({"Resource": "*"}), json!({"Resource": ["*"]})),
        (json!({}), json!({"NotAction": "iam:*"}), json!({"NotAction": ["iam:*"]})),
        (
            json!({"NotAction": ["iam:*", "kms:*"]}),
            json!({"NotAction": "iam:*"}),
            json!({"NotAction": ["iam:*"]}),
        ),
        (json!({"Principal": {"AWS": "arn:ci"}}), json!({"Principal": "*"}), json!({"Principal": ["*"]})),
        (
            json!({"Principal": {"AWS": "a"}}),
            json!({"Principal": {"AWS": "a", "Service": "a"}}),
            json!({"Principal": ["Service a"]}),
        ),
        (when("Bool", json!("true")), json!({}), json!({})),
        (when("StringLike", json!("repo:a/b:*")), when("StringLike", json!("repo:a/*")), json!({})),
        (when("StringNotEquals", json!(["a", "b"])), when("StringNotEquals", json!("a")), json!({})),
        (when("IpAddress", json!("10.1.0.0/16")), when("IpAddress", json!("10.0.0.0/8")), json!({})),
        (when("NumericLessThan", json!(60)), when("NumericLessThan", json!(3600)), json!({})),
    ];
    for (small, large, parts) in cases {
        for effect in ["Allow", "Deny"] {
            let [small, large] = [&small, &large].map(|parts| statement(effect, parts));
            let (tight, loose) = if effect == "Allow" { (&small, &large) } else { (&large, &small) };
            let mut wanted =
                json!([{"attribute": "policy", "effect": effect, "parts": parts, "statement": 1}]);
            if let Some((operator, _)) = small["Condition"].as_object().and_then(|all| all.iter().next()) {
                wanted[0]["conditions"] = json!([format!("{operator} aws:key")]);
            }
            assert_eq!(widenings(&edit(tight, loose)), wanted, "{tight} to {loose}");
            assert_eq!(widenings(&edit(loose, tight)), Json::Null, "{loose} to {tight}");
        }
    }
}

#[test]
fn statements_are_judged_together() {
    let allow =
        |action: Json, resource: Json| statement("Allow", &json!({"Action": action, "Resource": resource}));
    let apart = json!([allow(json!("a:Get"), json!("x")), allow(json!("a:Put"), json!("y"))]);
    let crossed = allow(json!(["a:Get", "a:Put"]), json!(["x", "y"]));
    assert!(widenings(&edit(&apart, &crossed)).is_array(), "a:Put is new on x");
    assert!(widenings(&edit(&crossed, &apart)).is_null());
    let split = json!([allow(json!("a:Get"), json!(["x", "y"])), allow(json!("a:Put"), json!(["x", "y"]))]);
    assert!(widenings(&edit(&split, &crossed)).is_null());

    let [allowed, denied] = ["Allow", "Deny"].map(|effect| statement(effect, &json!({})));
    assert!(widenings(&edit(&allowed, &denied)).is_null());
    assert_eq!(widenings(&edit(&denied, &allowed)).as_array().unwrap().len(), 2);
    assert!(widenings(&edit(&denied, &json!([denied, allowed]))).is_null(), "the Deny wins");
}

#[test]
fn order_and_a_list_of_one_are_noise() {
    let [a, b] =
        [json!({"Action": ["a:A", "a:B"]}), json!({"Action": "b:A"})].map(|parts| statement("Allow", &parts));
    let [c, d] = [json!({"Action": ["a:B", "a:A"]}), json!({"Action": ["b:A"]})]
        .map(|parts| statement("Allow", &parts));
    let sandbox = edit(&json!([a, b]), &json!([d, c]));
    assert_eq!(report(&sandbox, "")["resources"][0]["changes"], json!([]));
    sandbox.exits(0, "explain plan.json --fail-on update,widening");
}

#[test]
fn a_widening_comes_first_in_every_format_and_has_a_gate() {
    let [old, new] = ["s3:GetObject", "s3:*"]
        .map(|action| policy(&statement("Allow", &json!({"Sid": "Up", "Action": action}))));
    let plan = Wired::default().change("a.a", "update", json!({"size": 1}), json!({"size": 2}));
    let sandbox =
        plan.change("role.r", "update", json!({"inline": [old]}), json!({"inline": [new]})).sandbox();
    assert_eq!(report(&sandbox, "")["order"], json!([1, 0]));
    assert_said(&sandbox, "", &["wider inline: statement Up now allows Action s3:*"]);
    sandbox.exits(1, "explain plan.json --fail-on widening");
    sandbox.exits(0, "explain plan.json --fail-on warning");
}

#[test]
fn without_a_gate_no_new_unknown_or_secret_policy_is_called_wider() {
    let [small, large, denied] = [("Allow", "a:Get"), ("Allow", "*"), ("Deny", "*")]
        .map(|(effect, action)| policy(&statement(effect, &json!({"Action": action}))));
    let secret = Wired::default()
        .change("p.p", "update", small, large.clone())
        .with(&["change", "after_sensitive"], json!({"policy": true}));
    let unknown = Wired::default().change("p.p", "update", denied, json!({"policy": UNKNOWN}));
    for plan in [secret, unknown, Wired::default().create("p.p", large)] {
        assert_eq!(widenings(&plan.sandbox()), Json::Null);
    }
}

#[test]
fn a_warning_names_its_statement_and_every_way_in_which_it_is_wider() {
    let mfa = json!({"Bool": {"aws:Mfa": "true"}});
    let old = ["s3:Delete", "kms:Decrypt"]
        .map(|action| statement("Allow", &json!({"Action": action, "Condition": mfa})));
    let new = [json!(["s3:Delete", "s3:Get"]), json!("kms:Decrypt")]
        .map(|action| statement("Allow", &json!({"Action": action})));
    let findings = &report(&edit(&json!(old), &json!(new)), "")["resources"][0]["findings"];
    let lost = "has lost or loosened its Condition on Bool aws:Mfa";
    assert_eq!(
        findings[0]["message"],
        format!(
            "statement 1 (Action s3:Delete, s3:Get; Resource arn:b/*) now allows Action s3:Get, and {lost}"
        )
    );
    assert_eq!(findings[1]["message"], format!("statement 2 (Action kms:Decrypt; Resource arn:b/*) {lost}"));
}

#[test]
fn a_narrowed_value_stands_beside_its_old_one() {
    let statements = |resource: &dyn Fn(&str) -> String| {
        let own =
            |name| statement("Allow", &json!({"Action": format!("{name}:Use"), "Resource": resource(name)}));
        json!(["a", "b", "c"].map(own))
    };
    let lines = |resource: &dyn Fn(&str) -> String| {
        let printed = edit(&statements(&|_| "*".into()), &statements(resource)).exits(0, "explain plan.json");
        printed
            .lines()
            .filter(|line| line.contains(".Resource"))
            .map(|line| line.trim()[..1].to_owned())
            .collect::<String>()
    };
    assert_eq!(lines(&|name| format!("arn:{name}")), "-+-+-+");
    assert!(["-+", "-+-+-+"].contains(&&*lines(&|_| "arn:one".into())));
}
