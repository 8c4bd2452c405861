//! Patches and pruning.

use serde_json::Value;
use setwise::{Rules, Schema};
use setwise_reconcile::patch;
use setwise_wire::json::{self, Reading, Span, Style};
use setwise_zero::prune;

use crate::case::Case;
use crate::generate::{self, Dice, Palette};
use crate::reference::{self, meaning_of_surface};
use crate::spec::{Spec, Type};
use crate::tree::Tree;

fn revealed() -> Style {
    Style { reveal: true, ..Style::default() }
}

/// Applying `patch(a, b)` to `a` gives a value equivalent to `b`, null map entries aside, which a
/// merge patch cannot express. The RFC 6902 form differs only in those. No unknown is ever sent.
pub fn reproduces_the_plan(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let case = Case::any(dice);
    let prior = generate::value(dice, &case.spec, Palette::KNOWN);
    let palette = if dice.one_in(4) { Palette::UNKNOWNS } else { Palette::KNOWN };
    let mut planned = generate::edited(dice, &case.spec, &prior, palette);
    if dice.one_in(2) {
        planned = generate::respelled(dice, &case.spec, &planned);
    }
    let (a, b) = (case.read(&prior), case.read(&planned));
    let sent = patch(case.view(&a), case.view(&b)).unwrap();
    assert!(!case.view(&sent).holds_unknown());

    let parse = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    let merge_patch = parse(&json::to_string(case.view(&sent), revealed()));
    let mut merged = parse(&prior.to_json());
    let mut patched = merged.clone();
    json_patch::merge(&mut merged, &merge_patch);
    let schema = Schema::from_json(&case.schema_json)
        .unwrap()
        .with_rules(&Rules::from_json(&case.rules_json).unwrap())
        .unwrap();
    let [earlier, later] =
        [&prior, &planned].map(|value| schema.read_msgpack(&reference::msgpack(&case.spec, value)).unwrap());
    let operations = setwise::patch(&earlier, &later).unwrap().to_json_patch();
    let applied =
        json_patch::patch(&mut patched, &serde_json::from_str::<json_patch::Patch>(&operations).unwrap());
    assert!(applied.is_ok(), "{operations}: {applied:?}");
    let merged_json = serde_json::to_string(&merged).unwrap();
    [&mut merged, &mut patched].into_iter().for_each(drop_null_keys);
    assert_eq!(merged, patched, "{operations}");

    if !planned.holds_unknown() {
        let result = json::read(Span::new(&merged_json), &case.shape, Reading::ValueFile).unwrap();
        let [result, planned] = [case.tree(&result), planned].map(|mut value| {
            case.spec.rewrite(&mut value, &mut drop_null_entries);
            into_meaning(&case.spec, value)
        });
        assert_eq!(result, planned, "{merge_patch}");
    }
}

/// As [`reference::meaning`], without a copy.
fn into_meaning(spec: &Spec, mut value: Tree) -> Tree {
    spec.rewrite(&mut value, &mut meaning_of_surface);
    value
}

fn drop_null_keys(value: &mut Value) {
    if let Value::Object(entries) = value {
        entries.retain(|_, entry| !entry.is_null());
        entries.values_mut().for_each(drop_null_keys);
    }
}

fn drop_null_entries(spec: &Spec, value: &mut Tree) {
    if let (Type::Map(_) | Type::Dynamic, Tree::Map(entries)) = (&spec.ty, value) {
        entries.retain(|_, entry| !entry.is_null());
    }
}

/// Pruning keeps the meaning and every required attribute, leaves no other attribute that says
/// nothing, and changes nothing the second time.
pub fn pruning_is_idempotent(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let case = Case::any(dice);
    let palette = Palette::any(dice);
    let value = generate::value(dice, &case.spec, palette);
    let once = prune(case.view(&case.read(&value))).unwrap();
    let twice = prune(case.view(&once)).unwrap();
    let pruned = json::to_string(case.view(&once), revealed());
    assert_eq!(json::to_string(case.view(&twice), revealed()), pruned);

    let expected = case.spec.rewritten(&value, &mut |spec, part| {
        if let (Type::Object(_), Tree::Map(fields)) = (&spec.ty, part) {
            fields.retain(|name, value| {
                let field = spec.named(name);
                field.required || !(value.is_null() || (field.is_zero(value) && !field.distinct))
            });
        }
    });
    let parse = |text: String| serde_json::from_str::<Value>(&text).unwrap();
    assert_eq!(parse(pruned), parse(expected.to_json()));
    assert_eq!(into_meaning(&case.spec, case.tree(&once)), into_meaning(&case.spec, value));
}
