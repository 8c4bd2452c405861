//! Rules for only some resources of a type.

use serde_json::{Value as Json, json};
use setwise::{Rules, Schema};

use crate::case::Case;
use crate::generate::{self, Dice, Palette};

/// The result of each operation on two values of the resource that has this name. `None` if the rules
/// contradict each other.
fn results(block: &Json, rules: &[Json], name: &str, values: &[String; 2]) -> Option<Vec<String>> {
    let rules = Rules::from_json(json!({"rule": rules}).to_string()).unwrap();
    let schema = Schema::from_json(block.to_string()).unwrap().with_rules(&rules).ok()?;
    let [a, b] = values.each_ref().map(|json| {
        let comma = if json == "{}" { "" } else { "," };
        schema.read_json(format!(r#"{{"only_name":"{name}"{comma}{}"#, &json[1..])).unwrap()
    });
    let values = [setwise::refresh(&a, &b), setwise::propose(&a, &b), setwise::prune(&a)];
    let mut results = Vec::from(values.map(|value| value.unwrap().to_json()));
    results.extend(setwise::diff(&a, &b).unwrap().changes().map(|change| change.path()));
    results.push(setwise::patch(&a, &b).map_or_else(|error| error.to_string(), |patch| format!("{patch:?}")));
    results.push(setwise::equivalent(&a, &b).unwrap().to_string());
    Some(results)
}

/// For the resource that it names, a rule with `only` acts as it would without `only`. For any other, it
/// has no effect.
pub fn is_the_rule_or_nothing(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let case = Case::any(dice);
    let mut block: Json = serde_json::from_str(&case.schema_json).unwrap();
    block["attributes"]["only_name"] = json!({"type": "string", "required": true});
    let all: Vec<Json> =
        serde_json::from_str::<Json>(&case.rules_json).unwrap()["rule"].as_array().unwrap().clone();
    let mut scoped = all.clone();
    for rule in scoped.iter_mut().filter(|rule| rule.get("hash").or(rule.get("float")).is_none()) {
        if dice.one_in(2) {
            rule["only"] = json!({"only_name": "app"});
        }
    }
    let general: Vec<Json> = scoped.iter().filter(|rule| rule.get("only").is_none()).cloned().collect();

    let before = generate::value(dice, &case.spec, Palette::KNOWN);
    let edited = generate::edited(dice, &case.spec, &before, Palette::KNOWN);
    let values = [before, generate::respelled(dice, &case.spec, &edited)].map(|value| {
        case.note(&value);
        value.to_json()
    });
    if values.iter().all(|json| json.starts_with('{'))
        && let Some(for_another) = results(&block, &general, "guest", &values)
    {
        assert_eq!(results(&block, &scoped, "guest", &values), Some(for_another), "{scoped:?}");
        assert_eq!(
            results(&block, &scoped, "app", &values),
            results(&block, &all, "app", &values),
            "{scoped:?}"
        );
    }
}
