//! Sensitive values.

use std::fmt::Write;

use setwise::{Rules, Schema, Value};
use setwise_cli::commands::Operation;

use crate::case::Case;
use crate::command::{self, HASH, OPERATIONS, Printed};
use crate::generate::{self, Dice, Palette};
use crate::reference::{self, documents};
use crate::spec::{Spec, Type};
use crate::tree::Tree;

/// Nothing else that is generated or printed holds these.
const TEXT_MARK: &str = "qzq";
/// In capitals, since without a schema the keys of an element that are all spelled like attributes
/// are taken for attributes, and named.
const KEY_MARK: &str = "QZQ";
const NUMBER_MARK: &str = "7654321098";

/// The value with a mark in each sensitive string, number and map key.
fn marked(spec: &Spec, value: &Tree) -> Tree {
    fn mark(spec: &Spec, value: &mut Tree, is_secret: bool) {
        let is_secret = is_secret || spec.sensitive;
        spec.for_each_child(value, |spec, child| mark(spec, child, is_secret));
        match value {
            _ if !is_secret || spec.is_zero(value) => {}
            Tree::Text(text) => text.insert_str(0, TEXT_MARK),
            Tree::Number(text) => {
                *text = format!("{NUMBER_MARK}{}", text.bytes().map(usize::from).sum::<usize>())
            }
            Tree::Map(entries) if !matches!(spec.ty, Type::Object(_)) => {
                *entries =
                    entries.iter().map(|(key, entry)| (format!("{KEY_MARK}{key}"), entry.clone())).collect();
            }
            _ => {}
        }
    }
    let mut copy = value.clone();
    mark(spec, &mut copy, false);
    copy
}

#[track_caller]
fn assert_no_secret(text: &str) {
    assert!(
        !text.to_lowercase().contains(TEXT_MARK) && !text.contains(NUMBER_MARK),
        "a secret is in: {text}"
    );
}

/// No report, `Display`, `Debug` or error of the library holds a sensitive string, number or map key.
pub fn never_reach_the_library_output(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let case = Case::any(dice);
    let palette = Palette::any(dice);
    let before = generate::value(dice, &case.spec, palette);
    let after = generate::edited(dice, &case.spec, &before, palette);
    let versions = [before, after].map(|value| marked(&case.spec, &value));
    versions.iter().for_each(|value| case.note(value));

    let rules = Rules::from_json(&case.rules_json).unwrap();
    let schema = Schema::from_json(&case.schema_json).unwrap().with_rules(&rules).unwrap();
    let encoded = versions.each_ref().map(|value| reference::msgpack(&case.spec, value));
    let [a, b] = encoded.each_ref().map(|bytes| schema.read_msgpack(bytes).unwrap());
    assert_no_secret(&everything_said_of(&a, &b));

    let misfit = with_misfit(dice, &case.spec, &versions[1]);
    case.note(&misfit);
    let json = versions[1].to_json();
    let errors = [
        schema.read_json(misfit.to_json()).err(),
        schema.read_json(&json.as_bytes()[..dice.below(json.len())]).err(),
        schema.read_msgpack(&encoded[1][..dice.below(encoded[1].len())]).err(),
        b.to_serde::<std::collections::BTreeMap<String, Option<bool>>>().err(),
    ];
    assert_no_secret(&format!("{errors:?}"));
}

fn assert_prints_no_secret(printed: &Printed) {
    assert_no_secret(printed.as_ref().unwrap_or_else(|error| error));
}

/// No command prints a sensitive value from a value file or a state, in any format.
pub fn never_reach_a_command_output(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let (operation, all, misfits) = (dice.pick(&OPERATIONS), dice.one_in(2), dice.one_in(8));
    let case = Case::any(dice);
    let palette = if dice.one_in(2) { Palette::UNKNOWNS } else { Palette::KNOWN };
    let before = generate::value(dice, &case.spec, palette);
    let after = marked(&case.spec, &generate::edited(dice, &case.spec, &before, palette));
    let before = marked(&case.spec, &before);
    let after = if misfits { with_misfit(dice, &case.spec, &after) } else { after };
    [&before, &after].into_iter().for_each(|value| case.note(value));

    let (schema, rules) = (documents::schema_file(&case.schema_json), Some(&*case.rules_json));
    let values = [&before, &after].map(Tree::to_json);
    let state = documents::shown_state(&case.spec, &before);
    for look in command::styles(all) {
        assert_prints_no_secret(&command::run(operation, &schema, rules, &[&values[0], &values[1]], look));
        if matches!(operation, Operation::Hash { .. }) {
            assert_prints_no_secret(&command::run(HASH, &without_flags(&schema), rules, &[&state], look));
        }
    }
}

fn without_flags(schema: &str) -> String {
    schema.replace(r#""sensitive":true"#, r#""sensitive":false"#)
}

/// `explain` prints no sensitive value, whether the schema or the plan says what is sensitive, and
/// whether or not the schema is there and fits.
pub fn never_reach_an_explanation(bytes: &[u8]) {
    const ACTIONS: [&[&str]; 6] =
        [&["update"], &["update"], &["delete", "create"], &["create"], &["delete"], &["read"]];
    let dice = &mut Dice::new(bytes);
    let (actions, all, setting) = (dice.pick(&ACTIONS), dice.one_in(2), dice.below(5));
    let case = Case::any(dice);
    let before = generate::value(dice, &case.spec, Palette::KNOWN);
    let after = generate::edited(dice, &case.spec, &before, Palette::UNKNOWNS);
    let before = if actions == ["create"] { Tree::Null } else { marked(&case.spec, &before) };
    let after = if actions == ["delete"] { Tree::Null } else { marked(&case.spec, &after) };
    [&before, &after].into_iter().for_each(|value| case.note(value));

    let schema = documents::schema_file(&case.schema_json);
    let (schema, marks) = match setting {
        0 => (Some(schema), true),
        1 => (Some(schema), false),
        2 => (Some(without_flags(&schema)), true),
        3 => (Some(schema.replace(r#""number""#, r#""bool""#)), dice.one_in(2)),
        _ => (None, true),
    };
    let plan = documents::plan(&documents::change(&case.spec, actions, [&before, &after], marks), marks);
    let rules = (setting < 3).then_some(&*case.rules_json);
    for look in command::styles(all) {
        assert_no_secret(&command::explain(&plan, schema.as_deref(), rules, look).unwrap());
    }
}

fn everything_said_of(a: &Value, b: &Value) -> String {
    let mut said = format!("{a} {b:?}");
    let (diff, check) = (setwise::diff(a, b).unwrap(), setwise::check(b, a).unwrap());
    _ = write!(said, "{diff:?} {:?}", diff.changes().chain(diff.noise()).collect::<Vec<_>>());
    _ = write!(said, "{check:?} {:?}", check.violations().collect::<Vec<_>>());
    _ = write!(said, "{:?} {:?}", setwise::patch(a, b), setwise::predict_phantoms(a, b));
    _ = write!(said, "{:?} {:?}", setwise::refresh(a, b), setwise::propose(a, b));
    _ = write!(said, "{:?} {:?}", setwise::drop_phantoms(a, b), setwise::prune(b));
    _ = write!(said, "{:?}", setwise::carry_stable(a, b, b));
    for ((_, earlier), (_, later)) in a.root().entries().zip(b.root().entries()) {
        if let Ok(pairing) = setwise::pair(earlier, later) {
            _ = write!(said, "{:?}", pairing.changed().collect::<Vec<_>>());
        }
        _ = write!(said, "{:?}", setwise::sdk::Hasher::new(later).and_then(|hasher| hasher.set(later)));
    }
    said
}

/// The value with some parts wrapped so that they no longer fit their type.
fn with_misfit(dice: &mut Dice<'_>, spec: &Spec, value: &Tree) -> Tree {
    spec.rewritten(value, &mut |spec, part| {
        if dice.one_in(16) {
            *part = match (part.clone(), &spec.ty) {
                (Tree::Number(text), _) => Tree::Text(text),
                // What is sensitive may hold anything, also in the place of an attribute's name.
                (Tree::Text(text), _) if spec.sensitive => Tree::Map([(text, Tree::Null)].into()),
                (Tree::Map(mut fields), Type::Object(_)) if spec.sensitive => {
                    fields.insert(TEXT_MARK.into(), Tree::Null);
                    Tree::Map(fields)
                }
                (other, _) => Tree::List(vec![other]),
            };
        }
    })
}
