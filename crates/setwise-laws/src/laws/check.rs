//! `check` agrees with Terraform's verdict on an applied result.

use setwise_reconcile::check;

use crate::case::Case;
use crate::generate::{self, Dice, Palette};
use crate::reference::is_compatible;

/// `check` finds a violation exactly if trying all pairs does, or the result holds an unknown.
pub fn agrees_with_all_pairs(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let case = Case::any(dice);
    let palette = Palette::any(dice);
    let known = if dice.one_in(4) { palette } else { Palette::KNOWN };
    // A plan is most often its result with some parts unknown, and a result is most often right.
    let mut applied = generate::value(dice, &case.spec, known);
    let planned = generate::blurred(dice, &case.spec, &applied, palette);
    if dice.one_in(2) {
        applied = generate::edited(dice, &case.spec, &applied, known);
    }
    let applied = generate::shuffled(dice, &applied);
    let (a, b) = (case.read(&planned), case.read(&applied));
    let found = check(case.view(&a), case.view(&b)).unwrap();
    assert_eq!(
        found.violations.is_empty(),
        is_compatible(&case.spec, &planned, &applied) && !applied.holds_unknown()
    );
    assert_eq!(found.shown(false).next().is_none(), found.violations.is_empty());
}
