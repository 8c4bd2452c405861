//! What each format of a review shows.

use serde_json::{Value as Json, json};
use setwise_cli::{Format, OutputStyle};

use crate::case::Case;
use crate::command;
use crate::generate::{self, Dice, Palette};
use crate::reference::documents;
use crate::spec::Spec;
use crate::tree::Tree;

/// Edits of a string that are easy to lose on the way to a screen.
const ADDED: [&str; 7] = ["x", " ", "\n", "\r", "\t", "\u{a0}", "\u{200b}"];

/// Calls `visit` on each bool, number and string that can be configured.
fn for_each_leaf(spec: &Spec, value: &mut Tree, visit: &mut impl FnMut(&mut Tree)) {
    match value {
        _ if spec.computed_only() => {}
        Tree::Bool(_) | Tree::Number(_) | Tree::Text(_) => visit(value),
        _ => spec.for_each_child(value, |spec, child| for_each_leaf(spec, child, visit)),
    }
}

/// The value with one leaf changed, by more than null against zero or the spelling of JSON.
pub(super) fn with_one_edit(dice: &mut Dice<'_>, spec: &Spec, value: &Tree) -> Option<Tree> {
    let (mut edited, mut count) = (value.clone(), 0);
    for_each_leaf(spec, &mut edited, &mut |_| count += 1);
    let (chosen, added, mut index) = (dice.below(count), dice.pick(&ADDED), 0);
    for_each_leaf(spec, &mut edited, &mut |leaf| {
        match leaf {
            _ if index != chosen => {}
            Tree::Bool(flag) => *flag = !*flag,
            Tree::Number(text) => *text = if text == "0" { "7" } else { "0" }.into(),
            Tree::Text(text) if text.trim_start().starts_with(['{', '[']) => text.push('x'),
            Tree::Text(text) => text.push_str(added),
            _ => {}
        }
        index += 1;
    });
    (count > 0).then_some(edited)
}

/// A plan in which `before` becomes `after` in one of the places where a value can stand.
pub(super) fn plan(setting: usize, spec: &Spec, before: &Tree, after: &Tree) -> String {
    let change = |action: &str, before: &Tree| documents::change(spec, &[action], [before, after], false);
    let section = |name: &str, change: String| {
        let resource = format!(r#"{{"address":"t.r","type":"t","change":{change}}}"#);
        format!(r#"{{"format_version":"1.2","{name}":[{resource}]}}"#)
    };
    let as_string = |value: &Tree| json!({"document": value.to_json()});
    match setting {
        0 => section("resource_changes", change("update", before)),
        1 => section("resource_changes", change("create", &Tree::Null)),
        2 => section("resource_drift", change("update", before)),
        3 => format!(r#"{{"format_version":"1.2","output_changes":{{"o":{}}}}}"#, change("update", before)),
        _ => section(
            "resource_changes",
            json!({"actions": ["update"], "before": as_string(before), "after": as_string(after)})
                .to_string(),
        ),
    }
}

/// One edit of a value that can be configured changes what every format prints: in an update, a
/// creation, drift, an output and a JSON string, with a schema or without. The formats agree on
/// whether an update is real.
pub fn every_edit_shows(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let (setting, has_schema) = (dice.below(5), !dice.one_in(3));
    let case = Case::any(dice);
    let before = generate::value(dice, &case.spec, Palette::KNOWN);
    let Some(after) = with_one_edit(dice, &case.spec, &before) else { return };
    [&before, &after].into_iter().for_each(|value| case.note(value));
    let schema = documents::schema_file(&case.schema_json);
    let schema = (has_schema && setting < 3).then_some(&*schema);
    let plans = [&before, &after].map(|after| plan(setting, &case.spec, &before, after));
    for style in command::styles(false) {
        let style = OutputStyle { reveal: true, ..style };
        let [unedited, edited] =
            plans.each_ref().map(|plan| command::explain(plan, schema, None, style).unwrap());
        if [&unedited, &edited].iter().any(|printed| printed.contains("**Cut to fit")) {
            continue;
        }
        assert!(unedited != edited, "the edit does not show in\n{edited}");
        let is_real = |printed: &str| match style.format {
            Format::Json => serde_json::from_str::<Json>(printed)
                .map_or(printed.contains(r#""changes":[{"#), |report| {
                    report["resources"][0]["changes"] != json!([])
                }),
            _ => !["no real change", "no known value changes"].iter().any(|phrase| printed.contains(phrase)),
        };
        assert!(
            !matches!(setting, 0 | 4) || (is_real(&edited) && !is_real(&unedited)),
            "{unedited}\n{edited}"
        );
    }
}
