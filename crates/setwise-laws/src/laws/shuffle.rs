//! The order of a set means nothing.

use setwise_cli::commands::Operation;
use setwise_model::{Arena, View};
use setwise_reconcile::{Carried, check, diff, drop_phantoms, patch, predict_phantoms, propose, refresh};
use setwise_report::{self as report, json::Differences, json::Violations};
use setwise_wire::json::{self, Style};
use setwise_zero::prune;

use crate::case::Case;
use crate::command;
use crate::generate::{self, Dice, Palette};
use crate::reference::documents;
use crate::tree::Tree;

/// Shuffling the sets of the inputs changes no byte of a report, and only the order of the sets
/// in a result that is a value.
pub fn changes_nothing(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let case = Case::any(dice);
    let palette = Palette::any(dice);
    let before = generate::value(dice, &case.spec, palette);
    let mut after = generate::edited(dice, &case.spec, &before, palette);
    if dice.one_in(2) {
        after = generate::respelled(dice, &case.spec, &after);
    }
    let first = results(&case, [&before, &after].map(|value| case.read(value)));
    let second = results(&case, [&before, &after].map(|value| case.read(&generate::shuffled(dice, value))));
    first.iter().zip(&second).for_each(|(a, b)| assert_eq!(a, b));
}

/// Shuffling the sets does not change the text of `diff`, `check` or, given a schema, `explain`.
pub fn changes_no_text(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let [look, ..] = command::styles(dice.one_in(2));
    let case = Case::any(dice);
    let before = generate::value(dice, &case.spec, Palette::KNOWN);
    let after = generate::edited(dice, &case.spec, &before, Palette::UNKNOWNS);
    let (schema, rules) = (documents::schema_file(&case.schema_json), Some(&*case.rules_json));
    let texts = |values: [&Tree; 2]| {
        values.iter().for_each(|value| case.note(value));
        let [a, b] = values.map(Tree::to_json);
        let plan = documents::plan(&documents::change(&case.spec, &["update"], values, true), false);
        [
            command::run(Operation::Diff, &schema, rules, &[&a, &b], look).unwrap(),
            command::run(Operation::Check, &schema, rules, &[&b, &a], look).unwrap(),
            command::explain(&plan, Some(&schema), rules, look).unwrap(),
        ]
    };
    let first = texts([&before, &after]);
    let second = texts([&generate::shuffled(dice, &before), &generate::shuffled(dice, &after)]);
    first.iter().zip(&second).for_each(|(a, b)| assert!(a == b, "{a}\nbecame\n{b}"));
}

fn results(case: &Case, inputs: [Arena; 2]) -> Vec<String> {
    let [a, b] = [case.view(&inputs[0]), case.view(&inputs[1])];
    let mut results = Vec::new();
    let (differences, verdict) = (diff(a, b), check(b, a).unwrap());
    for reveal in [false, true] {
        results.push(report::json::to_string(&Differences::from(&report::differences(&differences, reveal))));
        results.push(report::json::to_string(&Violations::from(&report::violations(&verdict, reveal)[..])));
    }
    let style = Style { reveal: true, sorted_sets: true, ..Style::default() };
    let mut noted = |carried: Carried| {
        results.extend(carried.withheld.iter().map(ToString::to_string));
        carried.value
    };
    let values = [
        ("refresh", refresh(a, b).map(&mut noted)),
        ("propose", propose(a, b).map(&mut noted)),
        ("patch", patch(a, b)),
        ("drop-phantoms", drop_phantoms(b, a)),
        ("prune", prune(a)),
    ];
    for (name, value) in values {
        results.push(format!("{name} {}", json::to_string(case.view(&value.unwrap()), style)));
    }
    let forecast = predict_phantoms(a, b).unwrap();
    let phantoms = forecast.sets.iter().map(|set| {
        let elements = json::to_string(View::root(&set.elements, set.shape), style);
        format!("{} {elements};", forecast.trail.path(set.place, true))
    });
    results.push(format!("phantoms {}", phantoms.collect::<String>()));
    results
}
