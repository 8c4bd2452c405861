//! A rule forces no replacement or update, and a plan agrees with its final plan.

use serde_json::{Value as Json, json};
use setwise::lifecycle::Call;

use crate::support::unknown;
use crate::world::{World, plain};

const ALL: &[&str] = &["label", "size", "tags", "hosts", "list", "set"];

#[test]
fn writing_what_the_api_holds_changes_nothing() {
    let [a, b] = ["a", "b"].map(|name| json!({"name": name}));
    // The rule, the state, the API, and what Terraform's own check makes of it outside SDKv2.
    let cases = [
        (json!({"path": "size", "implied": 30}), json!({}), json!({"size": 30}), "update"),
        (json!({"path": "size", "implied": 30}), json!({"size": 30}), json!({}), "update"),
        (json!({"path": "size", "zero": "same"}), json!({}), json!({"size": 0}), "update"),
        (json!({"path": "hosts", "ignore": "self"}), json!({}), json!({"hosts": ["self"]}), "update"),
        (
            json!({"path": "hosts", "ignore": "self"}),
            json!({"hosts": ["a"]}),
            json!({"hosts": ["self", "a"]}),
            "no-op",
        ),
        (json!({"path": "list", "ignore": b}), json!({"list": [a]}), json!({"list": [a, b]}), "update"),
        (
            json!({"path": "tags", "extra": true}),
            json!({"tags": {"a": "1"}}),
            json!({"tags": {"a": "1", "b": "2"}}),
            "no-op",
        ),
        (
            json!({"path": "hosts", "ordered": false}),
            json!({"hosts": ["a", "b"]}),
            json!({"hosts": ["b", "a"]}),
            "no-op",
        ),
        (
            json!({"path": "list", "ordered": false}),
            json!({"list": [a, b]}),
            json!({"list": [b, a]}),
            "no-op",
        ),
        (
            json!({"path": "set.name", "compare": "ignore-case"}),
            json!({"set": [a]}),
            json!({"set": [{"name": "A"}]}),
            "no-op",
        ),
        (json!({"path": "label", "local": true}), json!({"label": "once"}), json!({}), "update"),
    ];
    for (rule, prior, api, outside_sdkv2) in cases {
        for (legacy, action) in [(true, "no-op"), (false, outside_sdkv2)] {
            let world =
                World { rules: json!([rule]), api: api.clone(), forcing: ALL, legacy, ..World::default() };
            assert_eq!(world.refresh(&prior), plain(&prior), "{rule}");
            let plan = world.plan(&prior, &api);
            assert_eq!(
                (world.action(&prior, &plan), plan.outcome.fired(|_| false)),
                (action, vec![0]),
                "{rule}"
            );

            assert_eq!(world.action(&prior, &world.final_plan(&prior, &api)), "update", "{rule}");
            let applied = world.apply(&prior, &api);
            assert!(!applied.calls().contains(&Call::Apply), "{rule}");
            assert_eq!((applied.outcome.answer, applied.state), (None, plain(&api)), "{rule}");
        }
    }
}

#[test]
fn nor_does_it_make_the_provider_refuse_the_plan() {
    let rules = json!([{"path": "size", "implied": 30}]);
    let world = World { rules, immutable: Some("size"), legacy: true, ..World::default() };
    let plan = |size: u32| world.plan(&json!({}), &json!({"size": size}));
    assert_eq!((plan(30).outcome.answer, plan(30).state), (Some(1), json!({})));
    assert_eq!(plan(31).calls(), [Call::Plan]);
}

#[test]
fn a_real_change_still_replaces() {
    let cases = [
        (json!({"path": "size", "implied": 30}), json!({}), json!({"size": 30}), json!({"size": 31})),
        (json!({"path": "hosts", "ignore": "self"}), json!({}), json!({}), json!({"hosts": ["self"]})),
        (
            json!({"path": "tags", "extra": true}),
            json!({}),
            json!({"tags": {"b": "2"}}),
            json!({"tags": {"b": "3"}}),
        ),
        (json!({"path": "label", "local": true}), json!({"label": "a"}), json!({}), json!({"label": "b"})),
        (json!({"path": "label", "local": true}), json!({"label": "a"}), json!({"label": "a"}), json!({})),
    ];
    for (rule, prior, api, config) in cases {
        let world = World { rules: json!([rule]), api, forcing: ALL, ..World::default() };
        let plan = world.plan(&prior, &config);
        assert_eq!((world.action(&prior, &plan), plan.outcome.answer), ("replace", Some(0)), "{rule}");
    }
}

#[test]
fn the_removal_of_a_local_value_is_sent_where_it_can_be_made_in_place() {
    let world =
        World { rules: json!([{"path": "label", "local": true}]), api: json!({}), ..World::default() };
    let applied = world.apply(&json!({"label": "a"}), &json!({}));
    assert_eq!([&applied.update().prior, &applied.update().planned], [&json!({"label": "a"}), &json!({})]);
}

#[test]
fn beside_a_real_edit_the_update_sees_that_edit_alone() {
    let rules = json!([{"path": "size", "implied": 30}, {"path": "list", "ordered": false}]);
    let [a, b] = [("a", "1"), ("b", "2")].map(|(name, id)| json!({"name": name, "id": id}));
    let world = World {
        rules,
        api: json!({"size": 30, "list": [b, a]}),
        forcing: &["size", "list"],
        ..World::default()
    };
    let (prior, config) =
        (json!({"list": [a, b]}), json!({"label": "x", "size": 30, "list": [{"name": "b"}, {"name": "a"}]}));
    assert_eq!(world.action(&prior, &world.plan(&prior, &config)), "update");
    let applied = world.apply(&prior, &config);
    assert_eq!(applied.update().prior, world.api);
    assert_eq!(applied.update().planned, json!({"label": "x", "size": 30, "list": [b, a]}));
}

#[test]
fn a_listed_path_that_does_not_change_is_no_replacement() {
    let rules = json!([{"path": "list", "key": "name"}, {"path": "list.id", "stable": true}]);
    let world = World { rules, forcing: &["label"], ..World::default() };
    let prior = json!({"label": "x", "list": [{"name": "a", "id": "1"}]});
    let plan =
        |label: &str| world.plan(&prior, &json!({"label": label, "list": [{"name": "new"}, {"name": "a"}]}));
    assert_eq!(plan("x").state["list"], json!([{"name": "new", "id": unknown()}, {"name": "a", "id": "1"}]));
    assert_eq!((plan("x").outcome.clears_requires_replace, plan("y").outcome.state), (false, None));
}

/// Whether `known` has every value that `planned` knows.
fn keeps(planned: &Json, known: &Json) -> bool {
    match planned {
        _ if *planned == unknown() => true,
        Json::Object(fields) => fields.iter().all(|(name, field)| keeps(field, &known[name])),
        Json::Array(members) => {
            members.iter().enumerate().all(|(index, member)| keeps(member, &known[index]))
        }
        _ => planned == known,
    }
}

#[test]
fn an_unknown_changes_nothing_else_in_the_final_plan() {
    let case = json!({"path": "list.note", "compare": "ignore-case"});
    let [a, b] = [("a", "1"), ("b", "2")].map(|(name, id)| json!({"name": name, "id": id, "note": "x"}));
    // The rules, the state, and the configuration with "?" for what turns out to be "b".
    let cases = [
        (
            json!([{"path": "tags", "compare": "ignore-case"}]),
            json!({"tags": {"a": "x", "b": "b"}}),
            json!({"tags": {"a": "X", "b": "?"}}),
        ),
        (
            json!([{"path": "hosts", "ordered": false}]),
            json!({"hosts": ["b", "a"]}),
            json!({"hosts": ["a", "?"]}),
        ),
        (
            json!([{"path": "list", "key": "name"}, case]),
            json!({"list": [b]}),
            json!({"list": [{"name": "?", "note": "X"}]}),
        ),
        (
            json!([{"path": "list.note", "where": {"name": "b"}, "compare": "ignore-case"}]),
            json!({"list": [b]}),
            json!({"list": [{"name": "?", "note": "X"}]}),
        ),
        (
            json!([{"path": "set", "key": "name"}, {"path": "set.note", "compare": "ignore-case"}]),
            json!({"set": [{"name": "b", "note": "x"}]}),
            json!({"set": [{"name": "?", "note": "X"}]}),
        ),
        (
            json!([{"path": "list", "key": "name", "ordered": false}]),
            json!({"list": [a, b]}),
            json!({"list": [{"name": "?", "note": "x"}, {"name": "a", "note": "x"}]}),
        ),
        (
            json!([{"path": "list", "key": "name"}, {"path": "list.id", "where": {"note": "b"}, "stable": true}]),
            json!({"list": [a, {"name": "c", "note": "b", "id": "2"}]}),
            json!({"list": [{"name": "c", "note": "?"}]}),
        ),
        (json!([{"path": "size", "implied": 30}]), json!({"label": "b"}), json!({"label": "?", "size": 30})),
    ];
    for (rules, prior, config) in cases {
        let [open, known] = [unknown(), json!("b")].map(|value| {
            serde_json::from_str(&config.to_string().replace(r#""?""#, &value.to_string())).unwrap()
        });
        for legacy in [true, false] {
            let world = World { rules: rules.clone(), api: prior.clone(), legacy, ..World::default() };
            let (first, last) = (world.plan(&prior, &open).state, world.final_plan(&prior, &known).state);
            assert!(first.is_object() && keeps(&first, &last), "{rules}: {first} became {last}");
        }
    }
}

#[test]
fn a_plan_that_could_agree_with_only_one_final_plan_is_refused() {
    let rules = json!([{"path": "list", "key": "name"}, {"path": "list.port", "ignore_changes": true}]);
    let prior = json!({"list": [{"name": "a", "port": 9}]});
    let plan = |legacy, port: u32| {
        let world = World { rules: rules.clone(), legacy, ..World::default() };
        world.plan(&prior, &json!({"list": [{"name": unknown(), "port": port}]}))
    };
    assert!(plan(false, 1).outcome.error.unwrap().detail.contains("prior value in `list.port` depends"));
    assert_eq!(plan(false, 9).state["list"][0]["port"], 9);
    assert_eq!(plan(true, 1).state["list"][0]["port"], unknown());
}

#[test]
fn an_ignored_unknown_that_may_be_null_is_not_promised_its_prior_value() {
    let world = World { rules: json!([{"path": "label", "ignore_changes": true}]), ..World::default() };
    let prior = json!({"label": "old", "size": 1});
    let config = |label: Json, size: u32| json!({"label": label, "size": size});

    assert_eq!(world.plan(&prior, &config(unknown(), 1)).state, prior);
    assert_eq!(world.plan(&prior, &config(unknown(), 2)).state, config(unknown(), 2));
    assert_eq!(world.final_plan(&prior, &config(json!("new"), 2)).state, config(json!("old"), 2));
    assert_eq!(world.final_plan(&prior, &config(Json::Null, 2)).state, json!({"size": 2}));

    let sdkv2 = World { legacy: true, ..world.clone() };
    assert_eq!(sdkv2.plan(&prior, &config(unknown(), 2)).state, config(json!("old"), 2));

    let forcing = World { forcing: &["label"], ..world };
    assert_eq!(forcing.action(&prior, &forcing.plan(&prior, &config(unknown(), 1))), "no-op");
    let refusal = forcing.plan(&prior, &config(unknown(), 2)).outcome.error.unwrap();
    assert!(refusal.detail.contains("prior value in `label` depends"));
}
