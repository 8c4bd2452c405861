//! After an update that failed, the next plan tries again.

use serde_json::{Value as Json, json};
use setwise::lifecycle::Call;

use crate::world::{World, plain};

/// SDKv2 answers a failure with the planned state, and the framework with the prior one.
fn after_failure(rules: &Json, [prior, api, config]: [&Json; 3], legacy: bool) -> (World, Json) {
    let world = World { rules: rules.clone(), api: api.clone(), legacy, ..World::default() };
    let sent = world.apply(prior, config);
    let answer = if legacy { sent.update().planned.clone() } else { sent.update().prior.clone() };
    let stored = World { failing: Some((Call::Apply, answer)), ..world.clone() }.apply(prior, config).state;
    let refreshed = world.refresh(&stored);
    (world, refreshed)
}

#[test]
fn the_edit_is_planned_again() {
    let element = |note: Json| json!({"set": [{"name": "a", "note": note}]});
    let text = |value: Json| json!({"label": value.to_string()});
    let inside = json!([{"path": "label", "compare": "json"}, {"path": "label.secret", "local": true}]);
    // The rules, the state, the API, and the configuration.
    let cases = [
        (
            json!([{"path": "label", "local": true}]),
            json!({"label": "old"}),
            json!({}),
            json!({"label": "new"}),
        ),
        (json!([{"path": "label", "local": true}]), json!({"label": "old"}), json!({}), json!({})),
        (json!([{"path": "size", "local": true}]), json!({"size": 5}), json!({}), json!({"size": 0})),
        (
            json!([{"path": "label", "mask": "***"}]),
            json!({"label": "old"}),
            json!({"label": "***"}),
            json!({"label": "new"}),
        ),
        (json!([{"path": "size", "mask": 0}]), json!({"size": 5}), json!({"size": 0}), json!({"size": 0})),
        (
            json!([{"path": "set.note", "local": true}]),
            element(json!("old")),
            element(json!(null)),
            element(json!("new")),
        ),
        (
            json!([{"path": "set.note", "local": true}]),
            json!({}),
            element(json!(null)),
            element(json!("new")),
        ),
        (json!([{"path": "tags.k", "local": true}]), json!({"tags": {"k": "old"}}), json!({}), json!({})),
        (
            inside.clone(),
            text(json!({"a": 1, "secret": "old"})),
            text(json!({"a": 1})),
            text(json!({"a": 1, "secret": "new"})),
        ),
        (inside, text(json!({"a": 1, "secret": "old"})), text(json!({"a": 1})), text(json!({"a": 1}))),
        (
            json!([{"path": "tags", "extra": true}]),
            json!({"tags": {"k": "v"}}),
            json!({"tags": {"k": "v"}}),
            json!({}),
        ),
        (
            json!([{"path": "hosts", "ignore": "self"}]),
            json!({"hosts": ["self"]}),
            json!({"hosts": ["self"]}),
            json!({}),
        ),
    ];
    for (rules, prior, api, config) in cases {
        for legacy in [true, false] {
            let (world, state) = after_failure(&rules, [&prior, &api, &config], legacy);
            assert_eq!(world.action(&state, &world.plan(&state, &config)), "update", "{rules}: {state}");
            assert_eq!(world.apply(&state, &config).update().planned, plain(&config), "{rules}");
        }
    }
}

#[test]
fn so_is_a_return_to_the_old_value_which_the_api_may_have_lost() {
    let [prior, config] = ["old", "new"].map(|label| json!({"label": label}));
    for (rule, api) in [
        (json!({"path": "label", "local": true}), json!({})),
        (json!({"path": "label", "mask": "***"}), json!({"label": "***"})),
    ] {
        for legacy in [true, false] {
            let (world, state) = after_failure(&json!([rule]), [&prior, &api, &config], legacy);
            assert_eq!(state, api);
            assert_eq!(world.apply(&state, &prior).update().planned, prior);
        }
    }
}

#[test]
fn what_the_update_did_not_touch_stays_as_it_was() {
    let rules = json!([{"path": "set.note", "local": true}, {"path": "tags", "extra": true}, {"path": "size", "implied": 30}]);
    let prior = json!({"set": [{"name": "a", "note": "of a"}, {"name": "b", "note": "of b"}]});
    let api = json!({"set": [{"name": "a"}, {"name": "b"}], "tags": {"sys": "1"}, "size": 30});
    let config = json!({"set": [{"name": "a", "note": "of a"}, {"name": "b", "note": "new"}]});
    for legacy in [true, false] {
        let (_, state) = after_failure(&rules, [&prior, &api, &config], legacy);
        assert_eq!(state, json!({"set": [{"name": "a", "note": "of a"}, {"name": "b"}]}));
    }
}

#[test]
fn a_token_that_the_provider_was_just_given_is_kept() {
    let failing = Some((Call::Apply, json!({"token": "new"})));
    let world = World { rules: json!([{"path": "token", "local": true}]), failing, ..World::default() };
    assert_eq!(world.apply(&json!({"token": "old"}), &json!({"size": 1})).state, json!({"token": "new"}));
}
