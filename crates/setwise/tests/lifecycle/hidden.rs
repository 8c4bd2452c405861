//! What a rule hides, an update leaves in place.

use serde_json::{Value as Json, json};
use setwise::lifecycle::Call;

use crate::world::{World, plain};

fn named(names: &[&str]) -> Json {
    names.iter().map(|name| json!({"name": name})).collect()
}

fn document(value: Json) -> Json {
    json!({"label": value.to_string()})
}

#[test]
fn an_update_is_handed_what_the_api_holds() {
    let ignore = |path: &str| json!([{"path": path, "ignore": [{"name": "first"}, {"name": "last"}]}]);
    let extra = json!([{"path": "tags", "extra": ["sys-*"]}]);
    let implied = json!([{"path": "set.port", "implied": 80}]);
    let inside = json!([
        {"path": "label", "compare": "json"},
        {"path": "label.meta", "extra": true},
        {"path": "label.hosts", "ignore": "self"},
        {"path": "label.port", "implied": 80},
    ]);
    // The rules, the state, the API, the configuration, and what the update must be sent.
    let cases = [
        (
            "an element of a set",
            ignore("set"),
            [&["a"][..], &["a", "first"], &["b"], &["b", "first"]].map(|names| json!({"set": named(names)})),
        ),
        (
            "the ends of a list",
            ignore("list"),
            [&["a"][..], &["first", "a", "last"], &["b", "a", "c"], &["first", "b", "a", "c", "last"]]
                .map(|names| json!({"list": named(names)})),
        ),
        (
            "an element that the user had, and removes",
            ignore("set"),
            [&["first"][..], &["first", "last"], &[], &["last"]].map(|names| json!({"set": named(names)})),
        ),
        (
            "an element that the user now writes",
            ignore("set"),
            [&[][..], &["first", "last"], &["a", "first"], &["a", "first", "last"]]
                .map(|names| json!({"set": named(names)})),
        ),
        (
            "a key of a map that is removed",
            extra.clone(),
            [json!({"a": "1"}), json!({"a": "1", "sys-id": "7"}), json!(null), json!({"sys-id": "7"})]
                .map(|tags| json!({"tags": tags})),
        ),
        (
            "a key that the user now sets",
            extra,
            [
                json!(null),
                json!({"sys-a": "1", "sys-b": "2"}),
                json!({"sys-a": "9"}),
                json!({"sys-a": "9", "sys-b": "2"}),
            ]
            .map(|tags| json!({"tags": tags})),
        ),
        (
            "a default in an edited element",
            implied,
            [
                json!({"name": "a"}),
                json!({"name": "a", "port": 80}),
                json!({"name": "a", "note": "x"}),
                json!({"name": "a", "note": "x", "port": 80}),
            ]
            .map(|element| json!({"set": [element]})),
        ),
        (
            "all three in a document",
            inside,
            [
                json!({"a": 1, "hosts": ["x"]}),
                json!({"a": 1, "hosts": ["x", "self"], "meta": {"uid": "u"}, "port": 80}),
                json!({"a": 2, "hosts": ["y"]}),
                json!({"a": 2, "hosts": ["y", "self"], "meta": {"uid": "u"}, "port": 80}),
            ]
            .map(document),
        ),
    ];
    for (case, rules, [prior, api, config, wanted]) in cases {
        let world = World { rules, api: api.clone(), ..World::default() };
        assert_eq!(world.refresh(&prior), plain(&prior), "{case}: the rule hides it");
        let applied = world.apply(&prior, &config);
        let update = applied.update();
        assert_eq!(
            [&update.prior, &update.planned, &update.config],
            [&plain(&api), &plain(&wanted), &plain(&wanted)],
            "{case}"
        );
        assert_eq!((&applied.state, &applied.outcome.warnings[..]), (&plain(&config), &[][..]), "{case}");
    }
}

#[test]
fn drift_that_no_rule_hides_is_not_kept() {
    let rules = json!([{"path": "hosts", "ignore": "self"}, {"path": "size", "implied": 30}]);
    let world = World { rules, api: json!({"hosts": ["a", "stray"], "size": 31}), ..World::default() };
    let applied = world.apply(&json!({"hosts": ["a"]}), &json!({"hosts": ["a"], "label": "x"}));
    assert_eq!(applied.update().planned, json!({"hosts": ["a"], "label": "x"}));
    assert_eq!(applied.outcome.fired(|_| false), [0; 0]);
}

#[test]
fn only_a_rule_that_hides_costs_a_read() {
    let calls = |rules| {
        World { rules, api: json!({}), ..World::default() }.apply(&json!({}), &json!({"size": 1})).calls()
    };
    assert_eq!(
        calls(json!([{"path": "label", "compare": "trim"}, {"path": "hosts", "local": true}])),
        [Call::Apply]
    );
    assert_eq!(calls(json!([{"path": "tags", "extra": true}])), [Call::Read, Call::Apply]);
}

#[test]
fn an_update_is_refused_if_the_read_fails() {
    let world = World {
        rules: json!([{"path": "tags", "extra": true}]),
        failing: Some((Call::Read, json!({}))),
        ..World::default()
    };
    let applied = world.apply(&json!({}), &json!({"size": 1}));
    assert_eq!((applied.calls(), &applied.state), (vec![Call::Read], &Json::Null));
    assert_eq!(applied.outcome.error.unwrap().summary, "The resource could not be read");
}

#[test]
fn a_hidden_value_goes_to_no_element_that_may_be_another() {
    let rules = |key: Json| {
        let mut rules =
            json!([{"path": "label", "compare": "json"}, {"path": "label.groups", "ignore": "admin"}]);
        rules.as_array_mut().unwrap().extend(key.as_array().cloned().unwrap_or_default());
        rules
    };
    let accounts = |second: &str, groups: Json| {
        document(json!([
            {"groups": ["dev"], "home": "/a", "login": "ann", "shell": "sh"},
            {"groups": groups, "home": "/b", "login": second, "shell": "zsh"},
        ]))
    };
    let (prior, config) = (accounts("bob", json!(["ops"])), accounts("eve", json!(["ops"])));
    let world = World {
        rules: rules(json!(null)),
        api: accounts("bob", json!(["ops", "admin"])),
        ..World::default()
    };
    assert_eq!(world.action(&prior, &world.plan(&prior, &config)), "error");
    let applied = world.apply(&prior, &config);
    assert_eq!(applied.calls(), [Call::Read]);
    assert!(applied.outcome.error.unwrap().detail.contains("values in `label` that a rule keeps"));

    let keyed = World { rules: rules(json!([{"path": "label", "key": "login"}])), ..world };
    assert_eq!(keyed.apply(&prior, &config).update().planned, config);
}

/// Accounts that differ only in their groups, all of which the server may add too.
fn accounts_in(groups: &[&[&str]]) -> Json {
    let account = |groups| json!({"groups": groups, "home": "/", "login": "guest", "shell": "sh"});
    document(groups.iter().map(account).collect())
}

fn world_of_accounts(groups: &[&[&str]]) -> World {
    let rules = json!([
        {"path": "label", "compare": "json", "ordered": false},
        {"path": "label.groups", "ignore": ["admin", "audit", "dev", "ops"]},
    ]);
    World { rules, api: accounts_in(groups), ..World::default() }
}

fn with_size(mut value: Json) -> Json {
    value["size"] = json!(1);
    value
}

#[test]
fn what_the_user_wrote_tells_elements_apart_though_ignore_describes_it() {
    let prior = accounts_in(&[&["admin"], &["dev"]]);
    let (admin, dev): (&[&str], &[&str]) = (&["admin"], &["dev", "audit"]);
    for api in [[admin, dev], [dev, admin]] {
        let applied = world_of_accounts(&api).apply(&prior, &with_size(prior.clone()));
        assert_eq!(applied.update().planned, with_size(accounts_in(&[admin, dev])), "{api:?}");
    }
}

#[test]
fn an_update_is_refused_if_elements_with_hidden_values_cannot_be_told_apart() {
    let prior = accounts_in(&[&["admin"], &["dev"]]);
    let applied = world_of_accounts(&[&["ops"], &["audit"]]).apply(&prior, &with_size(prior.clone()));
    assert_eq!(applied.calls(), [Call::Read]);
    assert_eq!(applied.outcome.error.unwrap().summary, "The update would delete values that a rule hides");
}

#[test]
fn an_element_that_is_too_edited_to_pair_is_not_taken_for_removed() {
    let rules = json!([{"path": "label", "compare": "json", "ordered": false}, {"path": "label.meta", "extra": true}]);
    let element =
        |kind: &str, size: u32| json!({"a": size, "b": size + 1, "c": size + 2, "d": size + 3, "kind": kind});
    let prior = json!([element("cat", 10), element("eel", 20)]);
    let mut api = prior.clone();
    api[0]["meta"] = json!({"uid": "u"});
    let world = World { rules, api: document(api), ..World::default() };
    let apply = |first: &str| {
        let config = json!([element(first, 30), element(first, 40), element("ant", 50)]);
        world.apply(&document(prior.clone()), &document(config)).calls()
    };
    assert_eq!(apply("cat"), [Call::Read]);
    assert_eq!(apply("dog"), [Call::Read, Call::Apply]);
}

#[test]
fn a_placeholder_is_never_sent_as_a_value() {
    let rules = json!([{"path": "set", "ignore": {"name": "sys"}}, {"path": "set.note", "mask": "***"}]);
    let world =
        World { rules, api: json!({"set": [{"name": "sys", "note": "***", "id": "1"}]}), ..World::default() };
    let applied = world.apply(&json!({}), &json!({"size": 1}));
    assert_eq!(applied.update().planned, json!({"size": 1, "set": [{"name": "sys", "id": "1"}]}));
    assert_eq!(applied.update().config, json!({"size": 1, "set": [{"name": "sys"}]}));
    assert_eq!(applied.outcome.warnings[0].summary, "A masked value was left out of the update");
}

#[test]
fn sdkv2_gets_a_table_of_overrides_that_fits_the_update() {
    let rules = json!([{"path": "label", "compare": "json", "extra": true}]);
    let world = World { rules, api: document(json!({"a": 1, "uid": "u"})), legacy: true, ..World::default() };
    let [prior, config] = [1, 2].map(|a| document(json!({"a": a})));
    assert_eq!(world.apply(&prior, &config).calls(), [Call::Read, Call::Apply]);

    let applied = World { overrides: r#""label":"{\"a\":2}""#, ..world }.apply(&prior, &config);
    assert_eq!(applied.calls(), [Call::Read, Call::Plan, Call::Apply]);
    assert_eq!(applied.sent[1].config, document(json!({"a": 2, "uid": "u"})));
    assert_eq!(applied.update().private, "planned anew");
}

#[test]
fn sdkv2_reads_no_id_of_the_servers_element_for_a_new_one() {
    let rules = json!([{"path": "list", "ignore": {"name": "sys"}}]);
    let world =
        World { rules, api: json!({"list": [{"name": "sys", "id": "1"}]}), legacy: true, ..World::default() };
    let applied = world.apply(&json!({}), &json!({"list": [{"name": "a"}]}));
    assert!(applied.update().private.contains(r#""list.0.id":"""#), "{}", applied.update().private);
}
