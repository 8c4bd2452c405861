//! A reviewer can read what changes: new values, the context of an edit, and long text.

use serde_json::{Value as Json, json};

use crate::support::{Sandbox, attributes, resource, update};

fn create(after: Json, more: Json) -> Json {
    json!([resource("it", &["create"], json!(null), after, more)])
}

fn edit_of_text(before: &str, after: &str) -> String {
    let change = update(json!({"text": before}), json!({"text": after}), json!({}));
    Sandbox::with_resources(attributes(json!({"text": "string"})), json!([change])).explain("")
}

#[test]
fn a_new_resource_shows_the_zeros_and_unknowns_that_were_written() {
    let mut block = attributes(json!({"encrypted": "bool", "days": "number", "audited": "bool"}));
    block["attributes"]["key"] = json!({"type": "string", "optional": true, "computed": true});
    for name in ["disk", "mirror"] {
        block["block_types"][name] =
            json!({"nesting_mode": "list", "block": attributes(json!({"name": "string", "shared": "bool"}))});
    }
    let disk = |name: &str| json!({"name": name, "shared": false});
    let after = json!({"encrypted": false, "days": 0, "audited": false, "disk": [disk("a"), disk("b")], "mirror": [disk("c")]});
    let written = json!({
        "encrypted": {"constant_value": false}, "days": {"references": ["var.days"]}, "key": {"references": ["acme_key.it"]},
        "disk": [{"name": {"constant_value": "a"}}, {"name": {"constant_value": "b"}, "shared": {"constant_value": false}}],
    });
    let sandbox =
        Sandbox::with_resources(block, create(after, json!({"after_unknown": {"key": true, "id": true}})));
    // The mirror is a `dynamic` block, of which a plan does not show what was written.
    let expected = "+ acme_thing.it\n      days=0, encrypted=false, key=(known after apply), mirror={name=\"c\", shared=false}\n    \
        + disk  name=\"a\"\n    + disk  name=\"b\", shared=false\n      known after apply: id\n";
    let sandbox = sandbox.with_expressions(written);
    for text in [sandbox.explain(""), sandbox.exits(0, "explain plan.json")] {
        assert!(text.starts_with(expected), "{text}");
    }
}

#[test]
fn an_unknown_in_a_dynamic_block_is_a_change() {
    let options = json!({"attributes": {"tokens": {"type": "string", "optional": true, "computed": true}}});
    let mut block = attributes(json!({"size": "number"}));
    block["block_types"]["options"] = json!({"nesting_mode": "list", "block": options});
    let (before, after) =
        (json!({"size": 1, "options": [{"tokens": "required"}]}), json!({"size": 2, "options": [{}]}));
    let change = update(before, after, json!({"after_unknown": {"options": [{"tokens": true}]}}));
    let text = Sandbox::with_resources(block, json!([change])).with_expressions(json!({})).explain("");
    assert!(text.contains(r#"~ options.tokens  "required" -> (known after apply)"#), "{text}");
}

#[test]
fn an_edit_comes_with_what_makes_it_readable() {
    let fields = json!({"name": "string", "port": "number", "from": "string", "password": "string"});
    let mut block = attributes(fields.clone());
    block["attributes"]["rule"] = json!({"type": ["list", ["object", fields]], "optional": true});
    let rule = |from: &str| json!({"name": "db", "port": 5432, "from": from, "password": "SECRET"});
    let other = json!({"name": "metrics", "port": 9187, "from": "10.0.8.0/24"});
    let nested = |from: &str| json!({"rule": [rule(from), other]});
    let changes = [
        update(
            nested("10.0.0.0/8"),
            nested("0.0.0.0/0"),
            json!({"before_sensitive": {"rule": [{"password": true}, {}]}}),
        ),
        update(rule("10.0.0.0/8"), rule("0.0.0.0/0"), json!({"after_sensitive": {"password": true}})),
    ];
    for change in changes {
        let sandbox = Sandbox::with_resources(block.clone(), json!([change]));
        for (format, port) in [("text", "port=5432"), ("markdown", "port=5432"), ("json", r#""port":5432"#)] {
            let printed = sandbox.explain(&format!("--format {format}"));
            assert!(
                printed.contains(port) && !printed.contains("9187") && !printed.contains("SECRET"),
                "{printed}"
            );
        }
    }
}

#[test]
fn a_new_document_or_text_has_lines_of_its_own() {
    let statement = |action: &str| json!({"Effect": "Allow", "Action": action, "Resource": format!("arn:{}", "x".repeat(40))});
    let policy = json!({"Statement": [statement("s3:Get"), statement("iam:PassRole")]}).to_string();
    let after = json!({"policy": policy, "scripts": ["set -e\n./serve\n"], "blob": "QUJD".repeat(200)});
    let block = attributes(json!({"policy": "string", "scripts": ["list", "string"], "blob": "string"}));
    let text = Sandbox::with_resources(block, create(after, json!({}))).explain("");
    assert!(text.lines().all(|line| line.chars().count() <= 160) && !text.contains('\\'), "{text}");
    assert!(
        text.contains(r#"+ Statement[1]  {Action="iam:PassRole""#) && text.contains("| ./serve\n"),
        "{text}"
    );
    assert!(text.replace(['\n', ' ', '↪'], "").contains(&"QUJD".repeat(200)), "{text}");
}

#[test]
fn an_edited_text_in_a_list_is_compared_with_its_own_earlier_version() {
    let values = |tag: u8| format!("image:\n  name: edge\n  pull: never\n  tag: {tag}\n");
    let change = update(
        json!({"values": [values(1)]}),
        json!({"values": ["other: 1\nfile: 2\n", values(2)]}),
        json!({}),
    );
    let sandbox = Sandbox::with_resources(attributes(json!({"values": ["list", "string"]})), json!([change]));
    let text = sandbox.explain("");
    assert!(
        text.contains("-   tag: 1\n") && text.contains("| other: 1\n") && !text.contains("name: edge"),
        "{text}"
    );
    assert_eq!(sandbox.report("")["resources"][0]["changes"].as_array().unwrap().len(), 3);
}

#[test]
fn two_edits_far_apart_print_only_their_surroundings() {
    let text = |ends: &str| format!("{ends}\n{}{ends}", "the same\n".repeat(5000));
    let printed = edit_of_text(&text("old"), &text("new"));
    assert!(printed.lines().count() == 12 && printed.contains("@ line 5001"), "{printed}");
}

#[test]
fn changes_that_look_alike_are_told_apart() {
    let cases = [
        ("a b", "a\u{a0}b", r#""a b" -> "a\u00a0b""#),
        ("admin", "\u{430}dmin", "(U+0061 becomes U+0430)"),
        ("a\n\tb", "a\n\\tb", "- ⇥b\n        + \\tb"),
        ("a\nb\r\n", "a\nb\n", "- b‹U+000D›\n        + b\n"),
        ("a\nb ", "a\nb¶", "- b ¶\n        + b‹U+00B6›"),
    ];
    for (before, after, expected) in cases {
        let text = edit_of_text(before, after);
        assert!(text.contains(expected), "{text}");
    }
}

#[test]
fn every_format_has_the_same_verdict_and_the_same_reasons() {
    let respelled = update(json!({"text": r#"{"a":1}"#}), json!({"text": r#"{"a": 1}"#}), json!({}));
    let more = json!({"importing": {"id": "t-1"}, "^action_reason": "replace_by_request"});
    let imported = resource("adopted", &["delete", "create"], json!({}), json!({}), more);
    let instances = json!([{"problems": [{"message": "Keep logs for 90 days."}]}]);
    let sandbox = Sandbox::with_resources(attributes(json!({"text": "string"})), json!([respelled, imported]))
        .with_plan_keys(json!({"checks": [{"address": {"to_display": "check.logs"}, "status": "fail", "instances": instances}]}));
    for (format, verdicts) in [("text", 1), ("markdown", 2)] {
        let printed = sandbox.explain(&format!("--format {format}"));
        assert_eq!(printed.matches("no real change").count(), verdicts, "{printed}");
        for phrase in ["imported and then destroyed", "requested with -replace", "Keep logs for 90 days."] {
            assert!(printed.contains(phrase), "{printed}");
        }
    }
    let report = sandbox.report("");
    assert_eq!(
        [&report["resources"][0]["verdict"], &report["resources"][1]["verdict"]],
        ["noise", "changes"]
    );
    assert_eq!(report["check_messages"][0]["messages"][0], "Keep logs for 90 days.");
}

#[test]
fn an_emptied_element_does_not_take_the_context_of_the_next() {
    let block = attributes(json!({"routes": ["list", ["map", "string"]]}));
    let routes = |first: Json, to: &str| json!({"routes": [first, {"hop": "2", "via": "edge", "to": to}]});
    let change = update(routes(json!({"hop": "1"}), "east"), routes(json!({}), "west"), json!({}));
    let text = Sandbox::with_resources(block, json!([change])).explain("");
    assert!(text.contains(r#""east" -> "west"  # hop="2", via="edge""#), "{text}");
}
