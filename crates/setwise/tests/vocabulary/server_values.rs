//! Values that the server withholds or adds: masks of every type, computed-only attributes, and many rules.

use serde_json::{Value as Json, json};

use crate::{as_json, attributes, schema, try_schema, value};

fn refreshed(kind: Json, rules: &str, prior: Json, remote: Json) -> Json {
    let schema = schema(&attributes(json!({"v": kind})), rules);
    let [prior, remote] = [prior, remote].map(|side| value(&schema, &json!({"v": side})));
    as_json(&setwise::refresh(&prior, &remote).unwrap())["v"].take()
}

#[test]
fn a_mask_keeps_the_prior_value_against_its_placeholder_alone() {
    let cases = [
        (json!("number"), "0", json!(600), json!(0), json!(5)),
        (json!("number"), "-1.0", json!(600), json!(-1), json!(0)),
        (json!("bool"), "false", json!(true), json!(false), json!(null)),
        (json!("string"), "{ null = true }", json!("a"), json!(null), json!("")),
        (json!(["list", "string"]), "[]", json!(["a"]), json!([]), json!(["b"])),
        (json!(["map", "number"]), "0", json!({"a": 1}), json!({"a": 0}), json!({"a": 2})),
    ];
    for (kind, mask, prior, placeholder, drift) in cases {
        let rule = format!("{{ path = 'v', mask = {mask} }}");
        assert_eq!(refreshed(kind.clone(), &rule, prior.clone(), placeholder), prior, "{mask}");
        assert_eq!(refreshed(kind, &rule, prior, drift.clone()), drift, "{mask}");
    }
    let omitted = |remote| {
        refreshed(
            json!(["map", "string"]),
            "{ path = 'v.a', mask = { null = true } }",
            json!({"a": "1", "b": "2"}),
            remote,
        )
    };
    assert_eq!(omitted(json!({"b": "3"})), json!({"a": "1", "b": "3"}));
    assert_eq!(omitted(json!({"a": "4"})), json!({"a": "4"}));
    let misfit = try_schema(&attributes(json!({"v": "string"})), "{ path = 'v', mask = 0 }").unwrap_err();
    assert_eq!(
        misfit.to_string(),
        "rule[0].mask: applies to a number or a map of numbers, but `v` is a string"
    );
}

#[test]
fn rules_hold_inside_a_computed_only_attribute() {
    let rules = "{ path = 'v.*', compare = 'json' }, { path = 'v.*.labels', extra = ['managed-by'] }";
    let read =
        |prior, remote| refreshed(json!({"type": ["map", "string"], "computed": true}), rules, prior, remote);
    let planned = json!({"a": r#"{"labels": {"app": "x"}}"#});
    let labelled = json!({"a": r#"{"labels":{"app":"x","managed-by":"helm"}}"#});
    assert_eq!(read(planned.clone(), labelled.clone()), planned);
    let drifted = json!({"a": r#"{"labels":{"app":"y"}}"#, "b": "{}"});
    assert_eq!(read(planned, drifted.clone()), drifted);
    assert_eq!(read(json!({"$unknown": true}), labelled.clone()), labelled, "there is no forecast to keep");
}

/// Beyond a few rules, an index finds those for an element.
#[test]
fn many_rules_mean_what_a_few_do() {
    let kind = json!(["list", ["object", {"name": "string", "value": "string"}]]);
    let element = |name: Json, value: &str| json!({"name": name, "value": value});
    for count in [2, 40] {
        let names = (0..count).map(|n| format!("N{n}")).chain([String::new()]);
        let with = |rule: fn(String) -> String| {
            let rules = names.clone().map(rule).collect::<Vec<_>>().join(",");
            format!("{{ path = 'v.name', compare = 'ignore-case' }}, {rules}")
        };
        let all = |value| {
            json!([element(json!("n1"), value), element(json!(null), value), element(json!("x"), value)])
        };

        let ignored = with(|name| format!("{{ path = 'v', ignore = {{ name = '{name}' }} }}"));
        assert_eq!(refreshed(kind.clone(), &ignored, json!([]), all("a")), json!([element(json!("x"), "a")]));

        let folded = with(|name| {
            format!("{{ path = 'v.value', where = {{ name = '{name}' }}, compare = 'ignore-case' }}")
        });
        let state = refreshed(kind.clone(), &folded, all("a"), all("A"));
        assert_eq!([0, 1, 2].map(|index| state[index]["value"].clone()), ["a", "a", "A"]);
    }
}

#[test]
fn a_computed_attribute_keeps_its_own_elements_value_until_it_is_configured() {
    let disk = json!(["object", {"device": "string", "size": "number", "iops": "number"}]);
    let schema = schema(&attributes(json!({"v": ["list", disk]})), "{ path = 'v.iops', computed = true }");
    let disk = |device: &str, size: u32, iops: Json| json!({"device": device, "size": size, "iops": iops});
    let prior = value(&schema, &json!({"v": [disk("a", 50, json!(150)), disk("b", 90, json!(270))]}));
    let planned = |disks: Json| {
        let plan = as_json(&setwise::propose(&prior, &value(&schema, &json!({"v": disks}))).unwrap());
        plan["v"].as_array().unwrap().iter().map(|disk| disk["iops"].clone()).collect::<Json>()
    };
    let unset = |device, size| disk(device, size, json!(null));
    assert_eq!(planned(json!([unset("a", 50), unset("b", 90)])), json!([150, 270]));
    assert_eq!(planned(json!([unset("c", 7), unset("b", 90), unset("a", 50)])), json!([null, 270, 150]));
    assert_eq!(planned(json!([disk("a", 50, json!(1)), unset("b", 90)])), json!([1, 270]));
}

#[test]
fn an_unknown_attribute_is_unknown_only_in_a_change_that_leaves_it_unset() {
    let block =
        attributes(json!({"size": "number", "etag": {"type": "string", "optional": true, "computed": true}}));
    let schema = schema(&block, "{ path = 'etag', stable = true, unknown = true }");
    let prior = value(&schema, &json!({"size": 1, "etag": "e"}));
    let etag =
        |config: Json| as_json(&setwise::propose(&prior, &value(&schema, &config)).unwrap())["etag"].take();
    assert_eq!(etag(json!({"size": 1})), "e");
    assert_eq!(etag(json!({"size": 2})), json!({"$unknown": true}));
    assert_eq!(etag(json!({"size": 2, "etag": "f"})), "f");
}
