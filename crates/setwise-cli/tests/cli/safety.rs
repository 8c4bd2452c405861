//! Secrets stay out of the output, and text from a plan stays text.

use serde_json::{Value as Json, json};

use crate::support::{Sandbox, attributes, resource, update};

/// Every way to print the plan, with and without its schema.
fn all_outputs(sandbox: &Sandbox) -> String {
    let flags = ["", "--all", "--all --format json", "--all --format markdown"];
    flags
        .map(|flags| sandbox.explain(flags) + &sandbox.exits(0, &format!("explain plan.json {flags}")))
        .concat()
}

#[test]
fn a_real_secret_in_a_set_is_named_but_not_shown() {
    let sandbox = Sandbox::with_real_plan("aws-services");
    assert!(!all_outputs(&sandbox).contains("SECRET"));
    let change = |flags: &str| {
        sandbox.report(&format!("--address aws_mq_broker.events {flags}"))["resources"][0]["changes"].clone()
    };
    assert_eq!(
        change(""),
        json!([{
            "op": "update", "path": "user[*].password", "attribute": "user.password", "sensitive": true,
            "steps": [{"name": "user"}, {"any": true}, {"name": "password"}],
        }])
    );
    assert_eq!(change("--show-sensitive")[0]["after"], "SECRET-mq-app-new-52d8");
}

#[test]
fn nothing_that_a_plan_marks_is_shown() {
    let rule = json!(["list", ["object", {"name": "string", "port": "number"}]]);
    let block = attributes(
        json!({"token": "string", "echo": "string", "data": ["map", "string"], "data_all": ["map", "string"], "rule": rule}),
    );
    let marked = |mask: Json| json!({"before_sensitive": mask, "after_sensitive": mask});
    let cases = [
        (
            "a mark on one side",
            json!({"token": "SECRET1"}),
            json!({"token": "SECRET2"}),
            json!({"after_sensitive": {"token": true}}),
        ),
        (
            "the keys of a map",
            json!({"data": {"SECRET1": "a"}}),
            json!({"data": {"SECRET2": "a"}}),
            marked(json!({"data": true})),
        ),
        (
            "a key that forces replacement",
            json!({"data": {"SECRET1": "a"}}),
            json!({"data": {"SECRET1": "b"}}),
            json!({"after_sensitive": {"data": true}, "replace_paths": [["data", "SECRET1"]]}),
        ),
        (
            "a name that would label its element",
            json!({"rule": [{"name": "SECRET1", "port": 1}, {"name": "b"}]}),
            json!({"rule": [{"name": "SECRET1", "port": 2}, {"name": "b"}]}),
            json!({"after_sensitive": {"rule": [{"name": true}, {}]}}),
        ),
        (
            "a part of an added block",
            json!({}),
            json!({"rule": [{"name": "SECRET1", "port": 1}]}),
            json!({"after_sensitive": {"rule": [{"name": true}]}}),
        ),
        (
            "an unmarked copy",
            json!({"echo": "a"}),
            json!({"token": "SECRET-long", "echo": "Bearer SECRET-long"}),
            marked(json!({"token": true})),
        ),
        (
            "a copy inside JSON, with Go's escapes",
            json!({"echo": "{}"}),
            json!({"token": "SECRET<&\"1", "echo": r#"{"token":"SECRET\u003c\u0026\"1"}"#}),
            marked(json!({"token": true})),
        ),
        (
            "a copy of a map",
            json!({}),
            json!({"data": {"SECRET1": "a"}, "data_all": {"SECRET1": "a"}}),
            marked(json!({"data": true})),
        ),
        (
            "the old value at the place of a new secret",
            json!({"rule": [{"name": "SECRET1", "port": 1}, {"name": "b"}]}),
            json!({"rule": [{"name": "SECRET2", "port": 2}, {"name": "b"}]}),
            json!({"after_sensitive": {"rule": [{"name": true}, {}]}}),
        ),
        (
            "a mask that does not fit",
            json!({}),
            json!({"rule": [{"name": "SECRET1"}]}),
            json!({"after_sensitive": {"rule": {"name": true}}}),
        ),
    ];
    for (case, before, after, more) in cases {
        let sandbox = Sandbox::with_resources(block.clone(), json!([update(before, after, more)]));
        let outputs = all_outputs(&sandbox);
        assert!(!outputs.contains("SECRET"), "{case}: {outputs}");
        assert!(sandbox.explain("--show-sensitive").contains("SECRET"), "{case}");
    }
}

#[test]
fn what_the_schema_marks_stays_hidden_when_the_rest_of_the_schema_does_not_fit() {
    let block = json!({"attributes": {"token": {"type": "string", "optional": true, "sensitive": true}}});
    let sandbox = Sandbox::with_resources(
        block,
        json!([update(
            json!({"token": "SECRET1", "new": 1}),
            json!({"token": "SECRET2", "new": 1}),
            json!({})
        )]),
    );
    let text = sandbox.explain("");
    assert!(text.contains("~ token  (sensitive)") && !text.contains("SECRET"), "{text}");
}

#[test]
fn a_replaced_element_is_hidden_wherever_among_its_successors_members_the_secret_is() {
    for collection in ["list", "set"] {
        for marks in [[true, false], [false, true]] {
            let block = attributes(
                json!({"users": ["list", ["object", {"name": "string", "keys": [collection, "string"]}]]}),
            );
            let users = |name: &str, keys: &[&str]| json!({"users": [{"name": "kept", "keys": []}, {"name": name, "keys": keys}]});
            let mask = json!({"after_sensitive": {"users": [{}, {"keys": marks}]}});
            let change = update(users("old", &["hunter2"]), users("new", &["k1", "k2"]), mask);
            let sandbox = Sandbox::with_resources(block, json!([change]));
            assert!(sandbox.explain("").contains(r#"- users[name="old"]  "#), "{}", sandbox.explain(""));
            assert!(!all_outputs(&sandbox).contains("hunter2"));
        }
    }
}

#[test]
fn a_sensitive_variable_is_hidden_wherever_it_turns_up() {
    let imported = resource(
        "it",
        &["update"],
        json!({"note": "x"}),
        json!({"note": "db://SECRET-variable@host"}),
        json!({"importing": {"id": "SECRET-variable"}}),
    );
    let sandbox = Sandbox::with_resources(attributes(json!({"note": "string"})), json!([imported]));
    let mut plan = sandbox.read_json("plan.json");
    plan["variables"] = json!({"password": {"value": "SECRET-variable"}});
    plan["configuration"] = json!({"root_module": {"variables": {"password": {"sensitive": true}}}});
    assert!(!all_outputs(&sandbox.json("plan.json", &plan)).contains("SECRET"));
}

const HOSTILE: &str = "\u{1b}[2J\r\u{9b}\u{202e}```\n```\n</details><img src=x> | [a](b) @team *x*";

fn hostile_plan() -> Sandbox {
    let before = json!({"tags": {HOSTILE: "a"}, "text": "one\ntwo"});
    let after = json!({"tags": {HOSTILE: HOSTILE}, "text": format!("one\n{HOSTILE}")});
    let address = json!({"^address": format!("acme_thing.it[\"{HOSTILE}\"]"), "^previous_address": HOSTILE, "^action_reason": HOSTILE});
    let foreign = resource("b", &[HOSTILE], json!({}), json!({}), json!({"^type": HOSTILE}));
    Sandbox::with_resources(
        attributes(json!({"tags": ["map", "string"], "text": "string"})),
        json!([update(before, after, address), foreign]),
    )
}

#[test]
fn nothing_in_a_plan_controls_the_terminal() {
    let sandbox = hostile_plan();
    let mut plan = sandbox.read_json("plan.json");
    plan["resource_changes"][0]["change"]["after_unknown"] = json!({"text": [true]});
    let error = Sandbox::new().json("plan.json", &plan).exits(2, "explain plan.json");
    for text in [all_outputs(&sandbox), error] {
        assert!(text.contains("[2J") && !text.contains(['\u{1b}', '\r', '\u{9b}', '\u{202e}']), "{text}");
    }
}

#[test]
fn text_from_a_plan_is_in_code_where_github_would_make_a_link_or_a_mention_of_it() {
    use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
    let bait = "ops@example.com @team www.example.com `|";
    let named =
        json!({"^address": format!("acme_thing.it[\"{bait}\"]"), "^type": bait, "importing": {"id": bait}});
    let instances = json!([{"problems": [{"message": bait}]}]);
    let in_attribute = update(json!({}), json!({bait: 1}), json!({}));
    let sandbox =
        Sandbox::with_resources(json!({}), json!([update(json!({}), json!({bait: 2}), named), in_attribute]))
            .with_plan_keys(json!({
                "checks": [{"address": {"to_display": bait}, "status": "fail", "instances": instances}],
                "deferred_changes": [{"reason": bait, "resource_change": {"address": bait}}],
            }));
    let markdown = sandbox.explain("--format markdown");
    let (mut in_fence, mut spans) = (false, 0);
    for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => in_fence = !in_fence,
            Event::Text(text) => {
                assert!(in_fence || !text.contains(['@', '`']) && !text.contains("www."), "{markdown}")
            }
            Event::Code(text) => spans += usize::from(text.contains(bait)),
            _ => {}
        }
    }
    assert_eq!(spans, 9, "{markdown}");
}

#[test]
fn nothing_in_a_plan_becomes_markdown() {
    use pulldown_cmark::{Event, Options, Parser, Tag};
    let markdown = hostile_plan().explain("--format markdown");
    let (mut html, mut fences, mut cells) = (String::new(), 0, 0);
    for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Html(text) | Event::InlineHtml(text) => html.push_str(&text),
            Event::Start(Tag::CodeBlock(_)) => fences += 1,
            Event::Start(Tag::TableCell) => cells += 1,
            Event::Start(Tag::Link { .. } | Tag::Image { .. } | Tag::Emphasis) => {
                panic!("markup from the plan: {markdown}")
            }
            _ => {}
        }
    }
    assert_eq!((fences, cells, html.matches("</details>").count()), (1, 9, 1), "{markdown}");
    assert!(!html.contains("<img"), "{markdown}");
}
