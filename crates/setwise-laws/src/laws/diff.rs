//! Equivalence, pairing and the diff.

use setwise_match::{Purpose, Stage};
use setwise_model::{Shape, View};
use setwise_reconcile::diff;
use setwise_report::{self as report, json::Differences};
use setwise_wire::json::{self, Reading, Span};
use setwise_zero::{Comparer, Lens};

use crate::case::Case;
use crate::generate::{self, Dice, Palette};
use crate::reference::{meaning, meaning_of_surface, replay};
use crate::tree::Tree;

fn versions(dice: &mut Dice<'_>, case: &Case, palette: Palette) -> [Tree; 2] {
    let before = generate::value(dice, &case.spec, palette);
    let mut after = generate::edited(dice, &case.spec, &before, palette);
    if dice.one_in(2) {
        after = generate::respelled(dice, &case.spec, &after);
    }
    [before, generate::shuffled(dice, &after)]
}

fn exactly(value: &Tree) -> Tree {
    value.unrefined().sorted()
}

/// Applying a diff's changes and noise to `before` gives `after`, and its JSON lists them all.
/// A difference in meaning between known values is never passed off as noise.
pub fn hides_nothing(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let case = Case::any(dice);
    let palette = Palette::any(dice);
    let [before, after] = versions(dice, &case, palette).map(|value| value.unrefined());
    let (a, b) = (case.read(&before), case.read(&after));
    let found = diff(case.view(&a), case.view(&b));
    assert_eq!(exactly(&replay(&before, &found)), exactly(&after));

    let text = report::json::to_string(&Differences::from(&report::differences(&found, true)));
    let printed: serde_json::Value = serde_json::from_str(&text).unwrap();
    let listed: usize = ["changes", "noise"].map(|key| printed[key].as_array().unwrap().len()).iter().sum();
    assert_eq!(listed, found.entries.len());
    assert_eq!(found.shown(false).any(|entry| entry.noise.is_none()), found.has_changes());
    // An estimate that fell short would let a diff past the limit on its paths.
    let exact = found.path_bytes(0);
    assert_eq!(found.path_bytes(exact.saturating_sub(1)), exact);

    if !before.holds_unknown() && !after.holds_unknown() {
        let differs = meaning(&case.spec, &before) != meaning(&case.spec, &after);
        assert_eq!(found.has_changes(), differs, "{text}");
    }
}

/// The same without a schema, where an array may be a set: order is then lost only if the diff
/// says that it may have changed.
pub fn hides_nothing_without_a_schema(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let case = Case::any(dice);
    let shape = Shape::untyped(dice.one_in(2));
    let is_sorted = dice.one_in(2);
    let [a, b] = versions(dice, &case, Palette::UNKNOWNS).map(|value| {
        let value = if is_sorted { value.sorted() } else { value };
        case.note(&value);
        json::read(Span::new(&value.to_json()), shape, Reading::ValueFile).unwrap()
    });
    let (before, after) = (View::root(&a, shape), View::root(&b, shape));
    let found = diff(before, after);
    let comparable = |value: Tree| {
        value.rewritten(&mut |part| match part {
            Tree::List(members) if !found.maybe_reordered.is_empty() => members.sort(),
            _ => {}
        })
    };
    assert_eq!(comparable(replay(&Tree::of(before), &found)), comparable(Tree::of(after)));
}

/// Two values are equivalent exactly if their normal forms are equal. They then have equal
/// fingerprints, and no changes.
pub fn equivalence_is_sound(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let case = Case::any(dice);
    let palette = Palette::any(dice);
    let first = generate::value(dice, &case.spec, palette);
    let base =
        if dice.one_in(3) { generate::edited(dice, &case.spec, &first, palette) } else { first.clone() };
    let second = generate::respelled(dice, &case.spec, &base);
    assert_eq!(meaning(&case.spec, &base), meaning(&case.spec, &second), "the generator changed the meaning");

    let arenas = [case.read(&first), case.read(&second)];
    let [a, b] = [case.view(&arenas[0]), case.view(&arenas[1])];
    let equivalent = meaning(&case.spec, &first) == meaning(&case.spec, &second);
    for (lens, expected) in [(Lens::MEANING, equivalent), (Lens::EXACT, exactly(&first) == exactly(&second))]
    {
        let mut comparer = Comparer::default();
        assert_eq!([comparer.same(lens, a, b), comparer.same(lens, b, a)], [expected; 2], "{lens:?}");
        assert!(!expected || comparer.fingerprint(lens, a) == comparer.fingerprint(lens, b), "{lens:?}");
    }
    assert!(!equivalent || !diff(a, b).has_changes(), "equivalent values have changes");
}

/// Each element is in one pair, or added, or removed. The first stage pairs only equivalent
/// elements, and leaves no two of them unpaired.
pub fn pairing_is_a_matching(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let case = Case::any(dice);
    let palette = Palette::any(dice);
    let versions = versions(dice, &case, palette);
    let arenas = [case.read(&versions[0]), case.read(&versions[1])];
    let [Some(before), Some(after)] = [0, 1].map(|side| case.view(&arenas[side]).get("rule")) else { return };
    let purpose = [Purpose::Diff, Purpose::Refresh, Purpose::Propose][dice.below(3)];
    let pairing = setwise_match::pair(&mut Comparer::default(), purpose, before, after);

    let mut earlier: Vec<usize> = pairing.pairs().map(|pair| pair.before).chain(pairing.removed()).collect();
    let mut later: Vec<usize> = pairing.pairs().map(|pair| pair.after).chain(pairing.added()).collect();
    earlier.sort_unstable();
    later.sort_unstable();
    assert!(earlier.into_iter().eq(0..before.count()) && later.into_iter().eq(0..after.count()));

    let identity = |element: &Tree| {
        case.spec.named("rule").member(0).rewritten(element, &mut |spec, part| {
            if purpose == Purpose::Refresh && (spec.rule.local || spec.rule.mask) {
                *part = Tree::Null
            } else {
                meaning_of_surface(spec, part)
            }
        })
    };
    let [mut earlier, mut later] = versions
        .map(|value| value.get("rule").members().iter().map(|m| Some(identity(m))).collect::<Vec<_>>());
    for pair in pairing.pairs().filter(|pair| pair.stage == Stage::Equivalent) {
        assert_eq!(earlier[pair.before].take(), later[pair.after].take());
    }
    assert_eq!(earlier.iter().flatten().find(|&a| later.iter().flatten().any(|b| a == b)), None);
}
