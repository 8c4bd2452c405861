//! Recipes and callbacks in place of the default hash.

use serde_json::{Value as Json, json};
use setwise::sdk::{HashField, Hasher, hash_string};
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
        (json!([{"field": "on", "upper": true}]), "TRUE"),
        (json!([{"field": "cidr6", "replace": "([A-Z]+)0+::", "with": "$1-X", "lower": true}]), "fd-x/8"),
        (json!([{"field": "ports", "replace": "0$", "with": "", "prefix": "|"}]), "|9|8"),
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

fn filers(nesting: &str) -> Json {
    let text = json!({"type": "string", "optional": true});
    let export = json!({"nesting_mode": nesting, "block": {"attributes": {"mode": text, "path": text}}});
    let filer = json!({"attributes": {"name": text}, "block_types": {"export": export}});
    json!({"block_types": {"b": {"nesting_mode": "set", "block": filer}}})
}

#[test]
fn a_nested_recipe_writes_each_block_as_the_sdk_lists_them() {
    let each = json!([{"field": "path", "suffix": ":"}, {"field": "mode", "upper": true}]);
    let outer =
        json!({"path": "b", "hash": [{"field": "name"}, {"field": "export", "prefix": ";", "each": each}]});
    let by_path = json!({"path": "b.export", "hash": [{"field": "path", "suffix": ";"}]});
    let exports = json!([{"path": "d", "mode": "ro"}, null, {"path": "e"}, {"path": "d", "mode": "rw"}]);
    let text = |nesting, rules| {
        text_and_code(&schema(filers(nesting), rules), json!({"name": "f", "export": exports})).0
    };
    assert_eq!(text("list", json!([outer])), "f;d:RO;e:;d:RW");
    assert_eq!(text("set", json!([outer, by_path])), "f;e:;d:RO");

    let path_only =
        json!([{"path": "b", "hash": [{"field": "name"}, {"field": "export", "each": [{"field": "path"}]}]}]);
    assert!(schema(filers("set"), path_only).warnings()[0].contains("leaves out `export.mode`"));
}

#[test]
fn a_recipe_is_written_back_as_it_was_read() {
    let path = HashField::new("path").replace("/+", "/").upper();
    let rules = Rules::new().with(Rule::at("b").hash_fields([HashField::new("export").each([path])]));
    let toml = rules.to_toml().unwrap();
    assert!(
        toml.contains(r#"each = [{ field = "path", replace = "/+", upper = true, with = "/" }]"#),
        "{toml}"
    );
    assert_eq!(Rules::from_toml(&toml).unwrap().to_toml().unwrap(), toml);
}

#[test]
fn a_recipe_that_cannot_be_meant_is_refused() {
    let cases = [
        (json!({"field": "name", "replace": "a"}), "`replace` and `with` go together"),
        (json!({"field": "name", "replace": "(", "with": ""}), "no regular expression"),
        (json!({"field": "name", "lower": true, "upper": true}), "not both"),
        (json!({"field": "name", "each": [{"field": "path"}]}), "needs a list or set of blocks"),
        (json!({"field": "export"}), "give it a recipe with `each`"),
        (json!({"field": "export.path"}), "give it a recipe with `each`"),
        (json!({"field": "export", "each": []}), "names no field"),
        (json!({"field": "export", "lower": true, "each": [{"field": "path"}]}), "takes only"),
    ];
    for (part, message) in cases {
        let rules = Rules::from_json(json!({"rule": [{"path": "b", "hash": [part]}]}).to_string()).unwrap();
        let error = Schema::from_json(filers("set").to_string()).unwrap().with_rules(&rules).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
}
