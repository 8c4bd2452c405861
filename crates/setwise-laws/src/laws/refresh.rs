//! The state to store after a read.

use setwise_reconcile::refresh;

use crate::case::Case;
use crate::generate::{self, Dice, Palette};
use crate::reference::{meaning, meaning_of_surface};
use crate::spec::Spec;
use crate::tree::Tree;

fn refreshed(case: &Case, prior: &Tree, remote: &Tree) -> Tree {
    let (prior, remote) = (case.read(prior), case.read(remote));
    case.tree(&refresh(case.view(&prior), case.view(&remote)).unwrap().value)
}

/// `refresh(x, x)` is `x`, down to the order of its sets. If remote is only equivalent to prior,
/// the result is prior but for computed-only attributes.
pub fn keeps_what_did_not_change(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let case = Case::any(dice);
    let palette = Palette { typed: false, ..Palette::any(dice) };
    let prior = generate::value(dice, &case.spec, palette);
    assert_eq!(refreshed(&case, &prior, &prior), prior);

    // An `ignore` rule may look at computed-only attributes, which equivalence does not.
    let looks_deeper = |spec: &Spec| {
        spec.rule
            .ignore
            .iter()
            .any(|(name, _)| name.is_some_and(|name| spec.member(0).named(name).is_ignored()))
    };
    if !prior.holds_unknown() && !case.spec.any(&looks_deeper) {
        // An id that another look-alike held says that the two changed places, which shows in the
        // order of a list and in which of them is masked.
        let has_masks = case.spec.any(&|spec| spec.rule.mask);
        let remote = generate::respelled_but(dice, &case.spec, &prior, &|spec| spec.rule.stable || has_masks);
        let configurable = |value: &Tree| {
            let blank = &mut |spec: &Spec, part: &mut Tree| {
                if spec.is_ignored() {
                    *part = Tree::Null;
                }
            };
            case.spec.rewritten(value, blank).sorted()
        };
        assert_eq!(configurable(&refreshed(&case, &prior, &remote)), configurable(&prior));
    }
}

/// The result is equivalent to remote, except for `local` attributes, those that came back masked, and
/// the elements that `ignore` describes. It has remote's computed-only values, in remote's spelling
/// unless a rule names them.
pub fn never_masks_drift(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let case = Case::any(dice);
    let palette = Palette::any(dice);
    let prior = generate::value(dice, &case.spec, palette);
    let drifted = generate::edited(dice, &case.spec, &prior, palette);
    let remote = generate::respelled(dice, &case.spec, &drifted);

    let mut masked: Vec<*const Spec> = Vec::new();
    case.spec.rewritten(&remote, &mut |spec, part| {
        if spec.rule.mask && *part == spec.placeholder() {
            masked.push(spec);
        }
    });
    let [result, remote] = [refreshed(&case, &prior, &remote), remote].map(|mut value| {
        keep_reported(&case.spec, &mut value, &masked, Compared::ByMeaning);
        value
    });
    assert_eq!(result, remote);
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Compared {
    ByMeaning,
    /// In a computed-only attribute.
    Exactly,
    /// In a part of one that a rule names.
    ByRule,
}

/// Reduces a value to the normal form of those parts that must come from the API.
fn keep_reported(spec: &Spec, value: &mut Tree, masked: &[*const Spec], around: Compared) {
    let has_rule = spec.compare.is_some() || spec.rule.unordered || spec.rule.ignore.is_some();
    let compared = match around {
        Compared::ByRule => around,
        Compared::ByMeaning if !spec.is_ignored() => around,
        _ if has_rule => Compared::ByRule,
        _ => Compared::Exactly,
    };
    if spec.rule.local || masked.contains(&std::ptr::from_ref(spec)) {
        return *value = Tree::Null;
    }
    if let (Some(pattern), Tree::List(members) | Tree::Set(members)) = (&spec.rule.ignore, &mut *value) {
        members.retain(|member| !is_described(spec.member(0), member, pattern));
    }
    spec.for_each_child(value, |spec, child| keep_reported(spec, child, masked, compared));
    if spec.rule.ignore.is_some() && spec.is_zero(value) {
        *value = Tree::Null;
    }
    match compared {
        Compared::ByMeaning => meaning_of_surface(spec, value),
        Compared::ByRule => meaning_of_surface(&Spec { computed: false, ..spec.clone() }, value),
        Compared::Exactly => *value = value.sorted(),
    }
}

fn is_described(element: &Spec, member: &Tree, (name, wanted): &(Option<&str>, Tree)) -> bool {
    let (spec, value) = match (name, member) {
        (Some(name), Tree::Map(_)) => (element.named(name), member.get(name)),
        (Some(_), _) => return false,
        (None, _) => (element, member),
    };
    let spec = Spec { computed: false, ..spec.clone() };
    meaning(&spec, value) == meaning(&spec, wanted)
}
