//! Which rule each answer of an API earns, and which answers earn none.

use std::time::Duration;

use serde_json::{Value as Json, json};

use crate::fake::{Fake, WAIT};

/// A rule at `value` that is tied to the resource.
fn tied(key: &str, setting: Json) -> Json {
    json!([{"path": "value", "only": {"name": "app"}, key: setting}])
}

fn general(key: &str, setting: Json) -> Json {
    json!([{"path": "value", key: setting}])
}

#[track_caller]
fn assert_asks(fake: &Fake, rules: Json) {
    let learned = fake.apply();
    assert_eq!((learned.live(), learned.accepted()), (json!([]), rules));
    assert!(learned.file.contains("# Question: ") && learned.message.contains("remove `#? `"));
}

#[test]
fn a_resource_without_differences_costs_one_read_and_one_plan() {
    let fake = Fake::text("a", "a");
    let learned = fake.apply();
    assert_eq!((&*learned.file, &*learned.message), ("", ""));
    assert_eq!(*fake.calls.lock().unwrap(), ["read", "plan"]);
    assert_eq!(*fake.waited.lock().unwrap(), Duration::ZERO);
}

#[test]
fn a_respelling_earns_a_rule_for_the_type() {
    let removing = |pattern: &str| json!({"replace": pattern, "with": ""});
    let cases = [
        ("60s", "1m", json!("duration")),
        ("24h", "86400", json!("seconds")),
        ("0.5", "500m", json!("quantity")),
        ("1.0", "1", json!("number")),
        ("Infinity", "infinity", json!("ignore-case")),
        ("2030-06-01", "2030-06-01 00:00:00+00", removing(r"[T ]00:00:00(\.0+)?(Z|\+00(:?00)?)?$")),
        (
            "2030-01-01T10:00:00Z",
            "2030-01-01 12:00:00+02",
            json!([{"replace": r"(:\d\d[+-]\d\d)$", "with": "${1}:00"}, "time"]),
        ),
        ("a\r\nb c\r\n", "a\nb c", json!(["trim", {"replace": r"\r\n", "with": "\n"}])),
        ("eu", "EU", json!("ignore-case")),
        ("SELECT 1;", "SELECT 1", json!("semicolon")),
        ("\"v=spf1\"", "v=spf1", json!("unquote")),
        ("b,a", "a,b", json!({"split": ","})),
        ("a, b", "a,b", json!({"replace": r"\s*,\s*", "with": ","})),
        ("Example.com", "example.com.", json!(["ignore-case", removing(r"\.$")])),
        (" Audit", "audit", json!(["trim", "ignore-case"])),
        ("b,A", "a,b", json!(["ignore-case", {"split": ","}])),
        ("main", "projects/p/networks/main", removing("^projects/p/networks/")),
        (r#"{"a": 1, "b": 2}"#, r#"{"b":2,"a":1}"#, json!("json")),
        ("a: 1\nb: [x]\n", "b:\n- x\na: 1\n", json!("yaml")),
    ];
    for (configured, answered, spelling) in cases {
        assert_eq!(
            Fake::text(configured, answered).apply().live(),
            general("compare", spelling),
            "{configured}"
        );
    }
    let members = Fake::of(json!(["set", "string"]), json!(["Read", "b"]), json!(["read", "b"]));
    assert_eq!(members.apply().live(), general("compare", json!("ignore-case")));
}

#[test]
fn a_rule_that_hides_a_value_is_tied_to_its_resource() {
    let secret = json!({"type": "string", "optional": true, "sensitive": true});
    let cases = [
        (Fake::text("utf-8", "UTF8"), tied("compare", json!({"same": [["utf-8", "UTF8"]]}))),
        (Fake::text("hunter2", "*****"), tied("mask", json!("*****"))),
        (Fake::text("sk-12345678", "sk-***78"), tied("local", json!(true))),
        (Fake::of(secret.clone(), json!("hunter2"), json!("")), tied("mask", json!(""))),
        (Fake::of(secret, json!("hunter2"), json!("a hash")), tied("local", json!(true))),
        (Fake::of(json!("string"), Json::Null, json!("No-op")), tied("implied", json!("No-op"))),
        (
            Fake::of(json!(["map", "string"]), json!({"a": "1"}), json!({"a": "1", "b": "2"})),
            tied("extra", json!(["b"])),
        ),
        (
            Fake::of(json!(["set", "string"]), json!(["a"]), json!(["a", "owner"])),
            tied("ignore", json!("owner")),
        ),
    ];
    for (fake, rules) in cases {
        assert_eq!(fake.apply().live(), rules);
    }
}

#[test]
fn a_default_that_forces_replacement_replaces_nothing_more() {
    let fake =
        Fake::of(json!("string"), Json::Null, json!("test")).with(|fake| fake.replacing = Some("value"));
    let learned = fake.apply();
    assert_eq!(learned.live(), tied("implied", json!("test")));
    assert!(!learned.message.contains("once more"), "{}", learned.message);
}

#[test]
fn what_may_be_a_lost_write_is_a_question() {
    assert_asks(&Fake::of(json!("bool"), json!(true), json!(false)), tied("mask", json!(false)));
    assert_asks(&Fake::of(json!("number"), json!(0), json!(5)), tied("mask", json!(5)));
    assert_asks(&Fake::text("edge", ""), tied("mask", json!("")));
    assert_asks(&Fake::text("int", "integer"), tied("compare", json!({"same": [["int", "integer"]]})));
    assert_asks(&Fake::of(json!(["list", "string"]), json!(["a"]), json!([])), tied("mask", json!([])));
    let version =
        Fake::new(json!({"version": "string"}), json!({"version": "15.10"}), json!({"version": "15.1"}));
    assert_eq!(version.apply().live(), json!([]));
}

#[test]
fn a_document_that_loses_a_key_gets_no_live_rule_at_all() {
    let learned = Fake::text(r#"{"a": 1, "mfa": true}"#, r#"{"a":1}"#).apply();
    assert_eq!((learned.live(), learned.accepted().as_array().unwrap().len()), (json!([]), 2));
}

#[test]
fn a_lost_element_earns_nothing_and_keeps_other_rules_out() {
    let attributes = json!({"members": ["set", "string"], "ttl": "string"});
    let fake = Fake::new(
        attributes,
        json!({"members": ["a", "b"], "ttl": "60s"}),
        json!({"members": ["a"], "ttl": "1m"}),
    );
    let learned = fake.apply();
    assert_eq!(learned.file, "");
    assert!(learned.message.contains("No rule can help with `members`,"), "{}", learned.message);
}

#[test]
fn a_value_that_read_takes_from_the_prior_state_is_local() {
    let rules = json!(["list", ["object", {"age": "number", "flag": "bool"}]]);
    let fake = Fake::of(rules, json!([{"age": 1, "flag": true}, {"age": 2, "flag": false}]), Json::Null)
        .answering(|asked| {
            let flag = &asked.prior["value"][0]["flag"];
            Some(json!({"value": [{"age": 1, "flag": flag}, {"age": 2, "flag": flag}]}))
        });
    assert_eq!(fake.apply().live(), json!([{"path": "value.flag", "only": {"name": "app"}, "local": true}]));
}

#[test]
fn a_difference_that_ends_in_time_earns_no_rule() {
    let slow = |seconds: u64| {
        Fake::text("EU", "").answering(move |asked| {
            Some(json!({"value": if asked.waited.as_secs() < seconds { "eu" } else { "EU" }}))
        })
    };
    let (quick, never) = (slow(3), slow(100));
    let learned = quick.apply();
    assert!(
        learned.file.is_empty() && learned.message.contains("`value`") && learned.message.contains("slow")
    );
    assert_eq!(*quick.waited.lock().unwrap(), Duration::from_secs(3));
    assert_eq!(never.apply().live(), general("compare", json!("ignore-case")));
    assert_eq!(*never.waited.lock().unwrap(), WAIT);
    let refused = slow(3).with(|fake| fake.is_legacy = false).apply();
    assert!(
        refused.file.is_empty() && refused.message.contains("must be fixed to wait"),
        "{}",
        refused.message
    );
}

#[test]
fn what_someone_changes_during_the_wait_earns_no_live_rule() {
    let attributes = json!({"admins": ["set", "string"], "ttl": "string"});
    let admins = |asked: &crate::fake::Asked| {
        if asked.waited.is_zero() { json!(["a"]) } else { json!(["a", "intruder"]) }
    };
    let fake = Fake::new(attributes, json!({"admins": ["a"], "ttl": "60s"}), Json::Null)
        .answering(move |asked| Some(json!({"admins": admins(asked), "ttl": "1m"})));
    assert_eq!(fake.apply().accepted(), json!([{"path": "ttl", "compare": "duration"}]));
    let beside_the_owner = Fake::of(json!(["set", "string"]), json!([]), Json::Null)
        .answering(move |asked| Some(json!({"value": admins(asked)})));
    assert_eq!(beside_the_owner.apply().live(), json!([]));
}

#[test]
fn after_an_update_only_what_the_refresh_brought_is_the_servers() {
    let after = |stored: Json, refreshed: Json| {
        let attributes = json!({"value": ["set", "string"], "size": "number"});
        Fake::new(attributes, json!({"value": ["a"], "size": 2}), json!({"value": ["a", "b"]}))
            .with(|fake| (fake.stores_answer, fake.earlier) = (false, Some([stored, refreshed])))
    };
    let (ignore, with_b) = (tied("ignore", json!("b")), json!({"value": ["a", "b"]}));
    assert_eq!(after(json!({}), with_b.clone()).apply().live(), ignore);
    // A real edit of the same resource, and of the same set, does not stand in the way.
    let edit = after(json!({"size": 1, "value": []}), json!({"size": 1, "value": ["b"]}));
    assert_eq!(edit.apply().live(), ignore);
    // The user removed `b`, and the provider did not.
    assert_asks(&after(with_b.clone(), with_b), ignore.clone());
    // Someone added `b` between the plan and the apply.
    assert_asks(&after(json!({"size": 1}), json!({"size": 1})), ignore.clone());
    assert_asks(&after(json!({"value": []}), json!({"value": []})), ignore);
}

#[test]
fn what_an_sdk_update_failed_to_remove_is_a_question() {
    let cases = [
        (json!("string"), Json::Null, json!("old"), tied("implied", json!("old"))),
        (
            json!(["map", "string"]),
            json!({"a": "1"}),
            json!({"a": "1", "b": "2"}),
            tied("extra", json!(["b"])),
        ),
        (json!(["list", "string"]), json!(["a"]), json!(["a", "b"]), tied("ignore", json!("b"))),
    ];
    for (kind, configured, held, rule) in cases {
        let created = || Fake::of(kind.clone(), configured.clone(), held.clone());
        assert_eq!(created().apply().live(), rule);
        assert_asks(
            &created().with(|fake| fake.earlier = Some([(); 2].map(|()| json!({"value": held})))),
            rule,
        );
    }
}

#[test]
fn an_inconsistent_result_is_named_inside_a_set_and_beside_a_secret() {
    let attributes = json!({"user": {"type": "string", "required": true}, "role": {"type": "string", "optional": true},
        "password": {"type": "string", "optional": true, "sensitive": true}});
    let logins = json!({"nested_type": {"nesting_mode": "set", "attributes": attributes}, "optional": true});
    let login = |role: &str| json!([{"user": "a", "role": role, "password": "SECRET-horse"}]);
    let learned =
        Fake::of(logins, login("Admin"), login("admin")).with(|fake| fake.is_legacy = false).apply();
    assert_eq!(learned.live(), json!([{"path": "value.role", "compare": "ignore-case"}]));
    assert!(
        learned.message.contains("inconsistent with its plan in `value.role`")
            && learned.message.contains("tainted")
    );
    assert!(!(learned.file + &learned.message).contains("SECRET"));
}

#[test]
fn order_and_null_against_empty_are_about_the_type() {
    let list = json!(["list", "string"]);
    let sorted =
        Fake::of(list.clone(), json!(["b", "a"]), json!(["a", "b"])).with(|fake| fake.is_legacy = false);
    assert_eq!(sorted.apply().live(), general("ordered", json!(false)));
    assert_eq!(
        Fake::of(list, Json::Null, json!([])).framework().apply().live(),
        general("zero", json!("same"))
    );
}

#[test]
fn what_the_configuration_marks_is_never_repeated() {
    let marking = |name: &str| Some(json!([[{"type": "get_attr", "value": name}]]));
    let attributes = json!({"value": "string", "note": "string"});
    let named = Fake::new(attributes.clone(), json!({"name": "SECRET-name"}), json!({"value": "No-op"}));
    let learned = named.with(|fake| fake.marks = marking("name")).apply();
    assert_eq!(learned.live(), json!([{"path": "value", "only": {"id": "id-1"}, "implied": "No-op"}]));
    assert!(!(learned.file + &learned.message).contains("SECRET"));

    let echoed =
        || Fake::new(attributes.clone(), json!({"note": "SECRET-text"}), json!({"value": "is secret-TEXT"}));
    let keyed = Fake::of(json!(["map", "string"]), json!({"SECRET-key": "60s"}), json!({"SECRET-key": "1m"}));
    let cases = [
        Fake::text("SECRET-text", "SECRET_text").with(|fake| fake.marks = marking("value")),
        Fake::text("SECRET-text", "SECRET_text").with(|fake| fake.marks = None),
        echoed().with(|fake| fake.marks = marking("note")),
        keyed.with(|fake| fake.marks = marking("value")),
        Fake::of(json!("string"), Json::Null, json!("SECRET-text")).with(|fake| {
            fake.earlier = Some([(); 2].map(|()| json!({"value": "SECRET-text"})));
            fake.marks = marking("value");
        }),
    ];
    for fake in cases {
        let learned = fake.apply();
        assert!(learned.file.is_empty() && learned.message.contains("`value`"), "{}", learned.message);
        assert!(!learned.message.to_lowercase().contains("secret-"), "{}", learned.message);
    }
}

#[test]
fn a_generated_secret_is_not_written_as_a_default() {
    let learned = Fake::text(r#"{"a":1}"#, r#"{"a":1,"adminPassword":"SECRET"}"#).apply();
    assert!(!learned.file.contains("SECRET") && learned.file.contains(r#"extra = ["adminPassword"]"#));
}

#[test]
fn text_from_the_api_stays_text() {
    let text = "x\"\n[[rule]]\nlocal = true\u{1b}[2J";
    let learned = Fake::of(json!(["map", "string"]), json!({"a": "1"}), json!({"a": "1", text: "2"})).apply();
    assert_eq!(learned.live(), tied("extra", json!([text])));
    assert!(!(learned.file + &learned.message).contains('\u{1b}'));
}

#[test]
fn a_second_run_changes_nothing_and_a_second_spelling_extends_the_first() {
    for (configured, answered) in [("EU", "eu"), ("edge", "")] {
        let file = Fake::text(configured, answered).apply().file;
        assert_eq!(
            Fake::text(configured, answered).with(|fake| fake.file.clone_from(&file)).apply().file,
            file
        );
    }
    let file = Fake::text("EU", "eu").apply().file;
    let learned = Fake::text(" us", "us").with(|fake| fake.file = file).apply();
    assert_eq!(learned.live(), general("compare", json!(["ignore-case", "trim"])));
}

#[test]
fn a_read_that_fails_is_told_and_earns_nothing() {
    let learned = Fake::text("a", "a").answering(|_| None).apply();
    assert!(learned.file.is_empty() && learned.message.contains("could not be watched"));
}

#[test]
fn a_plan_alone_earns_only_a_spelling_that_loses_no_meaning() {
    let planning = |configured: &str, stored: &str| {
        let earlier = [(); 2].map(|()| json!({"value": stored}));
        Fake::text(configured, configured)
            .with(|fake| (fake.earlier, fake.replacing) = (Some(earlier), Some("value")))
    };
    assert_eq!(planning("60s", "1m").only_plan().live(), general("compare", json!("duration")));
    let cased = planning("/health", "/Health").only_plan();
    assert_eq!((cased.live(), cased.accepted()), (json!([]), general("compare", json!("ignore-case"))));
    assert_eq!(planning("15.10", "15.1").only_plan().file, "");
    // Once it is applied and stays, it was an edit.
    assert_eq!(planning("60s", "1m").apply().file, "");
}

#[test]
fn a_wrong_forecast_becomes_unknown() {
    let etag = json!({"type": "string", "computed": true});
    let fake = Fake::of(etag, Json::Null, json!("v2")).with(|fake| fake.is_legacy = false);
    assert_eq!(fake.apply().live(), general("unknown", json!(true)));
}

#[test]
fn a_value_that_is_always_planned_unknown_is_computed() {
    let results = json!({"type": ["list", "string"], "computed": true});
    let fake = Fake::of(results, Json::Null, Json::Null)
        .with(|fake| fake.plans = json!({"value": {"$unknown": true}}));
    assert_eq!(fake.apply().live(), tied("computed", json!(true)));
}

#[test]
fn a_default_that_varies_is_computed() {
    let file = Fake::of(json!("string"), Json::Null, json!("one")).apply().file;
    let learned = Fake::of(json!("string"), Json::Null, json!("two")).with(|fake| fake.file = file).apply();
    assert_eq!(learned.live()[1], tied("computed", json!(true))[0]);
}

#[test]
fn no_key_of_a_secret_document_is_written() {
    let secret = json!({"type": "string", "optional": true, "sensitive": true});
    let answering = |text: &str| Fake::of(secret.clone(), json!(r#"{"SECRET-key": "SECRET"}"#), json!(text));
    assert_asks(&answering(r#"{"other": 1}"#), tied("local", json!(true)));
    let masked = answering(r#"{"SECRET-key": "***"}"#).apply();
    assert_eq!(masked.live()[1], json!({"path": "value.*", "only": {"name": "app"}, "mask": "***"}));
    assert!(!(masked.file + &masked.message).contains("SECRET"));
}

#[test]
fn what_the_provider_planned_itself_may_be_lost_too() {
    let flag = json!({"type": "bool", "optional": true, "computed": true});
    let default = Fake::of(flag, Json::Null, json!(false))
        .with(|fake| (fake.is_legacy, fake.plans) = (false, json!({"value": true})));
    assert_asks(&default, tied("mask", json!(false)));
    let checksum = Fake::of(json!({"type": "string", "computed": true}), Json::Null, json!("old"));
    assert_asks(&checksum.with(|fake| fake.plans = json!({"value": "new"})), tied("computed", json!(true)));
}

#[test]
fn a_long_text_that_the_api_rewrites_is_offered_local() {
    assert_asks(&Fake::text(&"a != 1 ".repeat(40), &"(a <> 1) ".repeat(40)), tied("local", json!(true)));
}
