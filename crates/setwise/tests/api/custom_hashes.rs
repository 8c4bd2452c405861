//! Recipes and callbacks in place of the default hash.

use serde_json::{Value as Json, json};
use setwise::sdk::{Hasher, hash_string};
use setwise::{Rule, Rules, Schema};

use crate::support::{blocks, schema, value};

fn block() -> Json {
    let types = json!({"cidr": "string", "cidr6": "string", "on": "bool", "port": "number", "ports": ["list", "string"], "zones": ["set", "string"]});
    blocks("set", types)
}

fn text_and_code(schema: &Schema, element: Json) -> (String, u32) {
    let value = value(schema, json!({"b": [element]}));
    let set = value.get("b").unwrap();
    let mut hasher = Hasher::new(set).unwrap().direct();
    let code = hasher.code(set.members().next().unwrap()).unwrap().unwrap();
    (hasher.text().into(), code)
}

#[test]
fn each_word_of_a_recipe_writes_its_text() {
    let element =
        json!({"cidr6": "FD00::/8", "on": true, "port": 80, "ports": ["90", "80"], "zones": ["d", "e"]});
    let cases = [
        (json!([{"field": "port", "suffix": "-"}, {"field": "on", "prefix": "+"}]), "80-+true"),
        (json!([{"field": "on", "bools": "digits"}]), "1"),
        (json!([{"field": "cidr6", "lower": true}]), "fd00::/8"),
        (json!([{"field": "cidr", "suffix": "-"}]), "-"),
        (json!([{"field": "cidr", "suffix": "-", "skip_empty": true}]), ""),
        (json!([{"field": "cidr", "fallback": "cidr6"}]), "FD00::/8"),
        (json!([{"field": "ports", "suffix": "-"}]), "90-80-"),
        (json!([{"field": "ports", "suffix": "-", "members": "sorted"}]), "80-90-"),
        (json!([{"field": "ports", "suffix": "-", "members": "bracketed"}]), "[90 80]-"),
        (json!([{"field": "zones"}]), "ed"),
        (
            json!([{"field": "port", "lookup": {"80": "http"}}, {"field": "on", "suffix": "-", "lookup": {"true": ""}}]),
            "http",
        ),
    ];
    for (recipe, text) in cases {
        let schema = schema(block(), json!([{"path": "b", "hash": recipe}]));
        assert_eq!(text_and_code(&schema, element.clone()), (text.into(), hash_string(text)), "{recipe}");
        assert_eq!(text_and_code(&schema, Json::Null).1, 0, "a nil element");
    }
}

#[test]
fn an_inner_hash_reorders_and_merges_the_outer_text() {
    let element = json!({"zones": ["a", "b", "B"]});
    let zones = |rules: Rules| {
        let text = text_and_code(
            &Schema::from_json(block().to_string()).unwrap().with_rules(&rules).unwrap(),
            element.clone(),
        )
        .0;
        text.split_once("zones:").unwrap().1.to_owned()
    };
    let ignoring_case = Rules::from_toml("[[rule]]\npath = 'b.zones'\nhash = [{ lower = true }]").unwrap();
    assert_eq!(zones(ignoring_case), "{b;a;};");
    let by_first_byte = Rule::at("b.zones").hash_with(|zone| u32::from(zone.as_str().unwrap().as_bytes()[0]));
    assert_eq!(zones(Rules::new().with(by_first_byte)), "{B;a;b;};");
}

#[test]
fn a_recipe_that_leaves_out_a_configurable_field_is_pointed_out() {
    let recipe = json!([{"field": "cidr", "fallback": "cidr6"}, {"field": "on"}, {"field": "ports"}]);
    let warnings = schema(block(), json!([{"path": "b", "hash": recipe}])).warnings();
    assert_eq!(
        warnings,
        ["the hash of `b` leaves out `port`, `zones`, so the SDK does not see an edit to only that"]
    );
    assert!(schema(block(), json!([])).warnings().is_empty());
}
