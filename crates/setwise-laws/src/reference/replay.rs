//! Applies a diff to the value that it started from.

use std::collections::BTreeMap;

use setwise_model::Kind;
use setwise_reconcile::{Descent, Diff, Entry, Op};

use crate::tree::Tree;

/// An entry, and the way to it from the value at hand.
type Step<'s, 'a> = (&'s [Descent<'a>], &'s Entry<'a>);

/// `before` with every entry applied. Panics if one misstates what it replaces.
pub(crate) fn replay(before: &Tree, diff: &Diff<'_>) -> Tree {
    let descents: Vec<Vec<Descent<'_>>> =
        diff.entries.iter().map(|entry| diff.trail.descents(entry.place).collect()).collect();
    let steps: Vec<Step<'_, '_>> = descents.iter().map(Vec::as_slice).zip(&diff.entries).collect();
    apply(Some(before.clone()), &steps).unwrap()
}

/// `None` is a member or entry that is not there.
fn apply(mut value: Option<Tree>, steps: &[Step<'_, '_>]) -> Option<Tree> {
    let (own, inner): (Vec<Step<'_, '_>>, Vec<_>) =
        steps.iter().partition(|(descents, _)| descents.is_empty());
    if let Some((descents, _)) = inner.first() {
        let holder = value.expect("an entry lies inside a value that is not there");
        value = Some(match descents[0] {
            Descent::Field(_) | Descent::Key(_) => apply_to_entries(holder, &inner),
            Descent::Index(_) => apply_to_members(holder, false, &inner),
            Descent::Element { sides, .. } => {
                apply_to_members(holder, sides.iter().any(|side| side.kind() == Kind::Set), &inner)
            }
        });
    }
    for (_, entry) in own.into_iter().filter(|(_, entry)| !matches!(entry.op, Op::Move { .. })) {
        let [before, after] =
            [entry.before, entry.after].map(|side| (side.kind() != Kind::Absent).then(|| Tree::of(side)));
        assert_eq!(before.map(|v| v.sorted()), value.map(|v| v.sorted()), "an entry misstates the old value");
        value = after;
    }
    value
}

fn apply_to_entries(holder: Tree, steps: &[Step<'_, '_>]) -> Tree {
    let mut entries = match holder {
        Tree::Map(entries) => entries,
        Tree::Null => BTreeMap::new(),
        other => panic!("an entry names a part of {other:?}"),
    };
    let mut by_name: BTreeMap<&str, Vec<Step<'_, '_>>> = BTreeMap::new();
    for (descents, entry) in steps {
        let (Descent::Field(name) | Descent::Key(name)) = descents[0] else {
            panic!("a map has no positions")
        };
        by_name.entry(name).or_default().push((&descents[1..], entry));
    }
    for (name, steps) in by_name {
        let changed = apply(entries.remove(name), &steps);
        entries.extend(changed.map(|value| (name.into(), value)));
    }
    Tree::Map(entries)
}

/// Added and moved members go to their stated places; the others keep their order around them.
fn apply_to_members(holder: Tree, is_set: bool, steps: &[Step<'_, '_>]) -> Tree {
    assert!(matches!(holder, Tree::Null | Tree::List(_) | Tree::Set(_)), "an entry indexes {holder:?}");
    let mut by_positions: BTreeMap<_, Vec<Step<'_, '_>>> = BTreeMap::new();
    for (descents, entry) in steps {
        let positions = match descents[0] {
            Descent::Element { positions, .. } => positions,
            Descent::Index(index) => (Some(index), Some(index)),
            _ => panic!("a list has no names"),
        };
        by_positions.entry(positions).or_default().push((&descents[1..], entry));
    }
    let mut staying: Vec<Option<Tree>> = holder.members().iter().cloned().map(Some).collect();
    let mut placed = BTreeMap::new();
    for ((from, to), steps) in by_positions {
        let old = from.map(|from| staying[from].take().expect("an element is in two pairs"));
        let new = apply(old, &steps);
        assert_eq!(new.is_some(), to.is_some(), "an element's entries disagree with its place");
        let moved_to = steps.iter().find_map(|(descents, entry)| match entry.op {
            Op::Move { to, .. } if descents.is_empty() => Some(to),
            _ => None,
        });
        match (from, moved_to.or(to)) {
            (Some(from), _) if moved_to.is_none() => staying[from] = new,
            (_, to) => {
                assert!(placed.insert(to.unwrap(), new.unwrap()).is_none(), "two elements share a place")
            }
        }
    }
    let mut members: Vec<Tree> = staying.into_iter().flatten().collect();
    placed.into_iter().for_each(|(to, member)| members.insert(to, member));
    if is_set { Tree::Set(members) } else { Tree::List(members) }
}
