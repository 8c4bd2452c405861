//! Planned values, and values without phantoms.

use setwise_reconcile::{drop_phantoms, propose};

use crate::case::Case;
use crate::generate::{self, Dice, Palette};
use crate::spec::{Spec, Type};
use crate::tree::Tree;

/// The value with null in each place that `unset` chooses.
fn without(spec: &Spec, value: &Tree, unset: impl Fn(&Spec) -> bool) -> Tree {
    spec.rewritten(value, &mut |spec, part| {
        if unset(spec) {
            *part = Tree::Null;
        }
    })
}

fn proposed(case: &Case, prior: &Tree, config: &Tree) -> Tree {
    let (prior, config) = (case.read(prior), case.read(config));
    case.tree(&propose(case.view(&prior), case.view(&config)).unwrap().value)
}

/// The plan is the configuration, null or zero as written, except for unset computed attributes
/// and write-only ones, which are null.
pub fn keeps_the_configuration(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let case = Case::any(dice);
    let prior =
        without(&case.spec, &generate::value(dice, &case.spec, Palette::KNOWN), |spec| spec.write_only);
    let palette = Palette::any(dice);
    let edited = generate::edited(dice, &case.spec, &prior, palette);
    let config = without(&case.spec, &generate::shuffled(dice, &edited), Spec::computed_only);
    let planned = proposed(&case, &prior, &config);
    assert!(is_valid(&case.spec, &config, &planned), "planned {planned:?}");
}

fn is_valid(spec: &Spec, config: &Tree, planned: &Tree) -> bool {
    match (config, planned) {
        _ if spec.write_only => planned.is_null(),
        (Tree::Null, _) if spec.computed => true,
        (Tree::List(a), Tree::List(b)) => {
            a.len() == b.len() && (0..a.len()).all(|index| is_valid(spec.member(index), &a[index], &b[index]))
        }
        (Tree::Map(a), Tree::Map(b)) => {
            a.keys().eq(b.keys()) && a.keys().all(|name| is_valid(spec.named(name), &a[name], &b[name]))
        }
        (Tree::Set(a), Tree::Set(b)) => {
            a.len() == b.len()
                && a.iter().all(|x| b.iter().any(|y| is_valid(spec.member(0), x, y)))
                && b.iter().all(|y| a.iter().any(|x| is_valid(spec.member(0), x, y)))
        }
        _ => config == planned,
    }
}

/// A configuration that says what state holds, and leaves the rest to the provider, plans no change.
pub fn settles(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let case = Case::any(dice);
    // Applying a plan leaves no write-only value in state, and no default unapplied.
    let prior =
        without(&case.spec, &generate::value(dice, &case.spec, Palette::KNOWN), |spec| spec.write_only);
    if case.spec.any(&|spec| spec.computed && spec.rule.default.is_some()) {
        return;
    }
    let omits_optional = dice.one_in(2);
    let config =
        without(&case.spec, &prior, |spec| spec.computed_only() || (spec.computed && omits_optional));
    assert_eq!(proposed(&case, &prior, &generate::shuffled(dice, &config)).sorted(), prior.sorted());
}

/// Whatever the SDK read, the result has the configured elements and no others.
pub fn phantoms_never_survive(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let spec = generate::sdk_set(dice);
    let case = Case::with_rules(dice, spec);
    let config = generate::value(dice, &case.spec, Palette::KNOWN);
    let read = generate::edited(dice, &case.spec, &config, Palette::KNOWN);
    let (a, b) = (case.read(&config), case.read(&read));
    let result = case.tree(&drop_phantoms(case.view(&a), case.view(&b)).unwrap());

    // Computed values come from what was read, and defaults from the rules.
    let configured = |value: &Tree| {
        let own = without(&case.spec, value, |spec| spec.computed || spec.rule.default.is_some());
        case.spec.rewritten(&own, &mut |spec, part| {
            match part {
                Tree::Set(members) => {
                    members.retain(|member| !member.is_null());
                    members.sort();
                    members.dedup();
                }
                Tree::Map(entries) if matches!(spec.ty, Type::Map(_)) => entries.retain(|_, e| !e.is_null()),
                _ => {}
            }
            fill_children(spec, part);
        })
    };
    assert_eq!(configured(&result), configured(&config));
}

fn fill_children(spec: &Spec, value: &mut Tree) {
    spec.for_each_child(value, |spec, child| {
        if child.is_null() {
            *child = spec.zero();
        }
    });
}
