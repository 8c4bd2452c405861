//! Other versions of a value.

use super::value::{MOST_NODES, Maker};
use super::{Dice, Palette};
use crate::spec::{Spec, Type};
use crate::tree::Tree;

/// The value after a few edits, or many.
pub(crate) fn edited(dice: &mut Dice<'_>, spec: &Spec, value: &Tree, palette: Palette) -> Tree {
    let mut copy = value.clone();
    let edits = dice.pick(&[1, 1, 2, 3, 4, 6, 12, 60]);
    let mut maker = Maker { dice, palette, room: MOST_NODES / 2 };
    (0..edits).for_each(|_| edit(&mut maker, spec, &mut copy));
    copy
}

/// Makes one edit, most often to a leaf.
pub(super) fn edit(maker: &mut Maker<'_, '_>, spec: &Spec, value: &mut Tree) {
    let is_fixed = matches!(spec.ty, Type::Object(_) | Type::Tuple(_));
    let choice = maker.dice.below(if is_fixed { 64 } else { 16 });
    match (choice, &mut *value) {
        (15, _) if maker.palette.unknowns => *value = maker.unknown(spec),
        (14, _) => *value = maker.any(spec),
        (9..14, Tree::List(members) | Tree::Set(members)) if !is_fixed && !members.is_empty() => {
            let (from, to) = (maker.dice.below(members.len()), maker.dice.below(members.len()));
            match choice {
                9 | 10 => _ = members.remove(from),
                11 if !spec.at_most_one => members.insert(to, maker.any(spec.member(0))),
                12 if !spec.at_most_one && members[from].size() < maker.room => {
                    maker.room -= members[from].size();
                    members.insert(to, members[from].clone());
                }
                _ => members.swap(from, to),
            }
        }
        (_, Tree::List(members) | Tree::Set(members)) if !members.is_empty() => {
            let index = maker.dice.below(members.len());
            edit(maker, spec.member(index), &mut members[index]);
        }
        (9..12, Tree::Map(entries)) if !is_fixed => {
            _ = entries.insert(maker.key(), maker.any(spec.member(0)))
        }
        (12..14, Tree::Map(entries)) if !is_fixed => _ = entries.pop_first(),
        (_, Tree::Map(entries)) if !entries.is_empty() => {
            // Larger parts get more of the edits.
            let mut left = maker.dice.below(entries.values().map(Tree::size).sum());
            for (name, entry) in entries {
                match left.checked_sub(entry.size()) {
                    Some(rest) => left = rest,
                    None => return edit(maker, spec.named(name), entry),
                }
            }
        }
        _ => *value = maker.any(spec),
    }
}

/// The value with each set in another order.
pub(crate) fn shuffled(dice: &mut Dice<'_>, value: &Tree) -> Tree {
    value.rewritten(&mut |part| {
        if let Tree::Set(members) = part {
            shuffle(dice, members);
        }
    })
}

/// Shuffles the members. The order changes even after the dice have run out of bytes.
fn shuffle(dice: &mut Dice<'_>, members: &mut [Tree]) {
    (1..members.len()).rev().for_each(|last| members.swap(last, dice.below(last + 1)));
}

/// An equivalent value, which differs in whatever equivalence ignores.
pub(crate) fn respelled(dice: &mut Dice<'_>, spec: &Spec, value: &Tree) -> Tree {
    respelled_but(dice, spec, value, &|_| false)
}

/// The same, leaving alone the computed-only attributes that are `kept`.
pub(crate) fn respelled_but(
    dice: &mut Dice<'_>,
    spec: &Spec,
    value: &Tree,
    kept: &dyn Fn(&Spec) -> bool,
) -> Tree {
    let mut maker = Maker { dice, palette: Palette::KNOWN, room: MOST_NODES / 2 };
    spec.rewritten(value, &mut |spec, part| match part {
        _ if maker.dice.one_in(3) => {}
        _ if spec.is_ignored() && !kept(spec) => *part = maker.any(spec),
        Tree::Null if !spec.distinct => *part = spec.zero(),
        _ if !spec.distinct && spec.is_zero(part) => *part = Tree::Null,
        Tree::Set(members) => shuffle(maker.dice, members),
        Tree::List(members) if spec.rule.unordered => shuffle(maker.dice, members),
        Tree::Text(text) if spec.compare == Some("ignore-case") => *text = text.to_uppercase(),
        Tree::Text(text) if spec.compare == Some("json") && text.starts_with("{\"x") => text.insert(1, ' '),
        _ => {}
    })
}

/// The value with some parts unknown.
pub(crate) fn blurred(dice: &mut Dice<'_>, spec: &Spec, value: &Tree, palette: Palette) -> Tree {
    let rarity = dice.pick(&[8, 3, 30]);
    let mut maker = Maker { dice, palette, room: 0 };
    spec.rewritten(value, &mut |spec, part| {
        if maker.dice.one_in(if spec.is_scalar() { rarity } else { 4 * rarity }) {
            *part = maker.unknown(spec);
        }
    })
}
