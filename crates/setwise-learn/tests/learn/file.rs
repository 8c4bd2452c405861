//! How rules join a file.

use serde_json::json;
use setwise_learn::{Addition, Fate, amend};
use setwise_rules::from_toml;

use crate::fake::rules_in;

/// A rule for `acme_thing.value` with these further lines.
fn table(lines: &str) -> String {
    format!("[[rule]]\nresource = \"acme_thing\"\npath = \"value\"\n{lines}\n")
}

fn addition(lines: &str) -> Addition {
    let rule = from_toml(&table(lines)).unwrap().remove(0);
    Addition { rule, comments: vec!["Seen.".into()], question: None, pairs: Vec::new() }
}

#[test]
fn a_compare_is_extended_where_it_stands() {
    let file =
        |compare: &str| format!("\u{feff}# Mine.\n{}\n# The end.", table(compare)).replace('\n', "\r\n");
    let amended = amend(&file("  compare = 'ignore-case' # why"), &[addition("compare = 'trim'")]).unwrap();
    assert_eq!(amended.text, file("# Seen.\n  compare = [\"ignore-case\", \"trim\"] # why"));
    assert_eq!(amended.fates, [Fate::Added]);
}

#[test]
fn a_compare_for_many_types_is_left_as_it_is_and_repeated() {
    let file = "[[rule]]\nresource = \"acme_*\"\npath = \"value\"\ncompare = \"json\"\n";
    let text = amend(file, &[addition("compare = 'trim'")]).unwrap().text;
    assert_eq!(text, format!("{file}\n# Seen.\n{}", table(r#"compare = ["trim", "json"]"#)));
}

#[test]
fn a_rule_for_one_resource_keeps_its_spelling_under_a_new_one_for_the_type() {
    let file = table("only = { name = \"a\" }\ncompare = { same = [[\"x\", \"y\"]] }");
    let rules = rules_in(&amend(&file, &[addition("compare = 'trim'")]).unwrap().text);
    assert_eq!(
        rules[2],
        json!({"path": "value", "only": {"name": "a"}, "compare": [{"same": [["x", "y"]]}, "trim"]})
    );
}

#[test]
fn spellings_go_in_an_order_that_works() {
    let trim = Addition { pairs: vec![["1m".into(), "60s;".into()]], ..addition("compare = 'semicolon'") };
    let text = amend(&table("compare = 'duration'"), &[trim]).unwrap().text;
    assert_eq!(rules_in(&text)[0]["compare"], json!(["semicolon", "duration"]));
}

#[test]
fn rules_that_differ_only_in_their_resource_share_a_table() {
    let masked = ["a", "b", "a"].map(|name| addition(&format!("only = {{ name = '{name}' }}\nmask = '***'")));
    let text = amend("", &masked).unwrap().text;
    assert_eq!(
        rules_in(&text),
        json!([{"path": "value", "only": [{"name": "a"}, {"name": "b"}], "mask": "***"}])
    );
    assert_eq!(amend(&text, &masked[1..]).unwrap().fates, [Fate::WasLive; 2]);
}

#[test]
fn a_choice_of_the_users_is_not_overridden_unasked() {
    let amended = amend(&table("zero = 'distinct'"), &[addition("zero = 'same'")]).unwrap();
    assert_eq!(
        (amended.fates, rules_in(&amended.text)),
        (vec![Fate::Asked], json!([{"path": "value", "zero": "distinct"}]))
    );
}

#[test]
fn an_inline_array_of_rules_is_refused() {
    let error = amend("rule = [{ path = 'a', local = true }]", &[addition("zero = 'same'")]).unwrap_err();
    assert_eq!(error.to_string(), "its rules are not `[[rule]]` tables, so none can be added");
}

#[test]
fn a_question_is_not_asked_again_once_the_spellings_around_it_have_changed() {
    let question = [Addition { question: Some("Is it?".into()), ..addition("compare = 'ignore-case'") }];
    let asked = amend("", &question).unwrap().text;
    let extended = amend(&asked, &[addition("compare = 'trim'")]).unwrap().text;
    let again = amend(&extended, &question).unwrap();
    assert_eq!((again.text, again.fates), (extended, vec![Fate::WasAsked]));
}
