//! A secret that one part of a plan marks, and another part copies.

use serde_json::{Value as Json, json};
use setwise_cli::OutputStyle;

use crate::command;
use crate::generate::Dice;

/// Every secret holds it, and nothing else does.
const CORE: &str = "765432109876";
/// Where a string can stand in a resource, as JSON pointers.
const PLACES: [&str; 5] = ["/note", "/args/1", "/tags/team", "/header/0/name", "/header/1/value"];

fn schema(secret_note: bool) -> Json {
    let text = json!({"type": "string", "optional": true});
    let block = json!({
        "attributes": {
            "note": {"type": "string", "optional": true, "sensitive": secret_note},
            "args": {"type": ["list", "string"], "optional": true},
            "tags": {"type": ["map", "string"], "optional": true},
        },
        "block_types": {"header": {"nesting_mode": "list", "block": {"attributes": {"name": text, "value": text}}}},
    });
    json!({"version": 0, "block": block})
}

fn value() -> Json {
    let header = json!([{"name": "accept", "value": "text"}, {"name": "from", "value": "me"}]);
    json!({"note": "old", "args": ["--token", "old"], "tags": {"team": "old"}, "header": header})
}

fn with(place: &str, text: &str) -> Json {
    let mut changed = value();
    *changed.pointer_mut(place).unwrap() = text.into();
    changed
}

/// A mask that marks only this place.
fn mask(place: &str) -> Json {
    fn blank(value: &Json) -> Json {
        match value {
            Json::Array(members) => members.iter().map(blank).collect(),
            Json::Object(entries) => entries.iter().map(|(key, entry)| (key.clone(), blank(entry))).collect(),
            _ => false.into(),
        }
    }
    let mut mask = blank(&value());
    *mask.pointer_mut(place).unwrap() = true.into();
    mask
}

fn resource(type_name: &str, action: &str, before: Json, after: Json) -> Json {
    let change = json!({"actions": [action], "before": before, "after": after});
    json!({"address": format!("{type_name}.it"), "type": type_name, "provider_name": "p", "change": change})
}

/// As Terraform's `jsonencode` writes it.
fn encoded(value: &Json) -> String {
    value.to_string().replace('<', "\\u003c").replace('&', "\\u0026").replace('\u{2028}', "\\u2028")
}

/// Marks the secret in one of the ways that a plan can. Returns whether only the schema does.
fn mark(dice: &mut Dice<'_>, plan: &mut Json, secret: &str) -> bool {
    let (how, place) = (dice.below(8), dice.pick(&PLACES));
    let place = if how < 2 { "/note" } else { place };
    let unchanged = resource("source", "no-op", with(place, secret), with(place, secret));
    let mut source =
        if how % 2 == 0 { unchanged } else { resource("source", "update", value(), with(place, secret)) };
    match how {
        0 | 1 => {}
        2 | 3 => source["change"]["after_sensitive"] = mask(place),
        4 => {
            let forms = [json!(secret), json!({"k": secret}), json!([{"login": "a", "password": secret}])];
            let value = secret.parse::<u64>().map_or_else(|_| dice.pick(&forms), Json::from);
            plan["variables"] = json!({"v": {"value": value}});
            plan["configuration"] = json!({"root_module": {"variables": {"v": {"sensitive": true}}}});
        }
        5 => {
            plan["output_changes"]["secret"] =
                json!({"actions": ["no-op"], "after": [{"k": secret}], "after_sensitive": true})
        }
        6 => {
            let read = json!({"address": "data.s.it", "mode": "data", "type": "s", "values": with(place, secret), "sensitive_values": mask(place)});
            plan["prior_state"] =
                json!({"values": {"root_module": {"child_modules": [{"resources": [read]}]}}});
        }
        _ => {
            plan["prior_state"] = json!({"values": {"outputs": {"o": {"sensitive": true, "value": secret}}}})
        }
    }
    if how < 4 {
        plan["resource_changes"].as_array_mut().unwrap().push(source);
    }
    how < 2
}

fn plant_copy(dice: &mut Dice<'_>, plan: &mut Json, secret: &str) {
    let texts = [
        secret.to_owned(),
        format!("db://user:{secret}@host"),
        format!("#!/bin/sh\nexport TOKEN={secret}\nrun\n"),
        encoded(&json!({"token": secret})),
        encoded(&json!({"config": encoded(&json!({"token": secret}))})),
    ];
    let text = dice.pick(&texts);
    let mut sides = [value(), with(dice.pick(&PLACES), &text)];
    sides.rotate_left(dice.below(2));
    let [before, after] = sides;
    let mut copy = resource("copy", "update", value(), with("/note", "new"));
    match dice.below(9) {
        0 => {
            plan["output_changes"]["copy"] = json!({"actions": ["update"], "before": before, "after": after})
        }
        1 => copy["change"]["importing"] = json!({"id": text}),
        2 => copy["change"]["after"]["tags"] = json!({text: "on"}),
        3 => copy["address"] = format!("copy.it[{}]", json!(text)).into(),
        4 => plan["resource_drift"] = json!([resource("copy", "update", before, after)]),
        5 => {
            let instances = json!([{"problems": [{"message": text}]}]);
            plan["checks"] =
                json!([{"address": {"to_display": "check.it"}, "status": "fail", "instances": instances}]);
        }
        6 => {
            plan["action_invocations"] =
                json!([{"address": "action.run.it", "config_values": {"script": text}}])
        }
        _ => copy = resource("copy", "update", before, after),
    }
    plan["resource_changes"].as_array_mut().unwrap().push(copy);
}

/// No format shows the secret, although each would with `--show-sensitive`.
fn assert_hidden(dice: &mut Dice<'_>, plans: &[&Json], needs_schema: bool) {
    let types = json!({"source": schema(needs_schema), "copy": schema(false)});
    let schemas =
        json!({"format_version": "1.0", "provider_schemas": {"p": {"resource_schemas": types}}}).to_string();
    let schemas = (needs_schema || dice.one_in(2)).then_some(&*schemas);
    let text = plans.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n");
    let addresses = dice.pick(&[vec![], vec!["copy.it".to_owned(), "output.copy".to_owned()]]);
    let looks = command::styles(dice.one_in(2));
    let explain =
        |style: OutputStyle| command::explain_part(&text, schemas, None, &addresses, style).unwrap();
    assert!(explain(OutputStyle { reveal: true, ..looks[1] }).contains(CORE), "nothing to hide in {text}");
    for printed in looks.map(explain) {
        assert!(!printed.contains(CORE), "{text}\nprints\n{printed}");
    }
}

fn empty_plan() -> Json {
    json!({"format_version": "1.2", "resource_changes": []})
}

/// A copy is hidden however the secret is marked and spelled, wherever it is copied to, whatever
/// is selected, and also from one plan of a review to another.
pub fn are_hidden_everywhere(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let long = format!("{}{{}}{}", "a".repeat(70), "b".repeat(90));
    let secret = dice
        .pick(&["{}", "p\"{}\\w", "<{}&>", "é{}雪", "-----\n{}\n-----\n", "{}\u{2028}z", &long])
        .replace("{}", CORE);
    let (mut first, mut second) = (empty_plan(), empty_plan());
    let needs_schema = mark(dice, &mut first, &secret);
    if dice.one_in(4) {
        plant_copy(dice, &mut second, &secret);
        assert_hidden(dice, &[&second, &first], needs_schema);
    } else {
        plant_copy(dice, &mut first, &secret);
        assert_hidden(dice, &[&first], needs_schema);
    }
}

/// A mark on one side of a change covers the other side, and the drift that led to it.
pub fn a_mark_covers_every_version(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let place = dice.pick(&PLACES);
    let (mut plan, secret) = (empty_plan(), with(place, CORE));
    let mut change = resource("copy", "update", value(), with(place, "new"));
    match dice.below(4) {
        0 => (change["change"]["after"], change["change"]["before_sensitive"]) = (secret, mask(place)),
        1 => (change["change"]["before"], change["change"]["after_sensitive"]) = (secret, mask(place)),
        2 => {
            plan["resource_drift"] = json!([resource("copy", "update", secret, value())]);
            change["change"]["after_sensitive"] = mask(place);
        }
        _ => {
            // What holds it becomes an unknown secret.
            let holder = place
                .rsplit_once('/')
                .map(|split| split.0)
                .filter(|holder| !holder.is_empty())
                .unwrap_or(place);
            *change["change"]["after"].pointer_mut(holder).unwrap() = Json::Null;
            change["change"]["before"] = secret;
            (change["change"]["after_unknown"], change["change"]["after_sensitive"]) =
                (mask(holder), mask(holder));
        }
    }
    plan["resource_changes"] = json!([change]);
    assert_hidden(dice, &[&plan], false);
}
