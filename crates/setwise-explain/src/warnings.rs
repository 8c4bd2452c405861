//! Warns of three faults of SDKv2 providers that a plan does not show: an extra empty set element
//! (`phantom`), two set elements with one hash (`collision`), and a list element that takes a value
//! from the one that had its index (`inherited`).
//!
//! A schema shows neither custom hash functions nor what a provider does with a value, so each is
//! worded as what may happen.

use std::collections::hash_map::Entry as Slot;
use std::collections::{BTreeMap, HashMap, HashSet};

use setwise_hash::{Hasher, Mode};
use setwise_model::{Kind, Result, Shape, View};
use setwise_reconcile::{Cause, Descent, Diff, collisions, predict_phantoms};
use setwise_report::words::{counted, inline};
use setwise_report::{Verbosity, value};
use setwise_zero::{Comparer, Lens};

use crate::expressions::{Expressions, Setting};
use crate::{Warning, WarningKind};

pub(crate) fn phantoms(
    before: View<'_>,
    after: View<'_>,
    reveal: bool,
    found: &mut Vec<Warning>,
) -> Result<()> {
    let forecast = predict_phantoms(before, after)?;
    for set in &forecast.sets {
        let extra = counted(View::root(&set.elements, set.shape).count(), "extra empty element");
        found.push(Warning {
            kind: WarningKind::Phantom,
            attribute: forecast.trail.attribute(set.place, reveal),
            message: format!("a removed or changed element holds a map, so the provider may be handed {extra} and send it to the API"),
        });
    }
    Ok(())
}

/// Hash functions by the address of their set's shape.
pub(crate) type Hashers<'s> = HashMap<usize, Hasher<'s>, ahash::RandomState>;

/// One warning for each attribute, whatever the order of the sets around it. `shape` is `value`'s,
/// with a longer life.
pub(crate) fn colliding<'s>(
    value: View<'_>,
    shape: &'s Shape,
    hashers: &mut Hashers<'s>,
    found: &mut Vec<Warning>,
) -> Result<()> {
    let mut messages = BTreeMap::new();
    find_collisions(value, shape, &mut Vec::new(), hashers, &mut messages)?;
    let warning = |(names, message): (Vec<&str>, String)| Warning {
        kind: WarningKind::Collision,
        attribute: names.join("."),
        message,
    };
    found.extend(messages.into_iter().map(warning));
    Ok(())
}

fn find_collisions<'s>(
    value: View<'_>,
    shape: &'s Shape,
    names: &mut Vec<&'s str>,
    hashers: &mut Hashers<'s>,
    found: &mut BTreeMap<Vec<&'s str>, String>,
) -> Result<()> {
    if value.kind() == Kind::Set && value.count() > 1 {
        let hasher = match hashers.entry(std::ptr::from_ref(shape).addr()) {
            Slot::Occupied(known) => known.into_mut(),
            Slot::Vacant(slot) => slot.insert(Hasher::new(shape, Mode::default())?),
        };
        // A set that the default function cannot hash has another, or holds floats.
        if let Some(collision) = collisions(hasher, value).unwrap_or_default().first() {
            let how = if collision.cause == Cause::Crc {
                "by chance"
            } else {
                "because it writes them as the same text"
            };
            let function =
                if shape.rules().hash.is_some() { "the set's hash" } else { "SDKv2's default hash" };
            let message = format!(
                "{function} gives {} different elements one code {how}, so the provider may see only one",
                collision.elements.len()
            );
            let kept = found.entry(names.clone()).or_default();
            *kept = message.max(std::mem::take(kept));
        }
    }
    for (index, child) in
        value.children().enumerate().filter(|(_, child)| child.count() > 0 && !child.shape().flags.output)
    {
        let name = shape.fields().get(index).map(|field| &*field.name);
        names.extend(name);
        find_collisions(child, shape.child(index), names, hashers, found)?;
        names.truncate(names.len() - usize::from(name.is_some()));
    }
    Ok(())
}

/// The paths to the list elements that have taken another element's index.
pub(crate) fn displaced<'a>(diff: &Diff<'a>) -> Vec<Vec<Descent<'a>>> {
    let is_displaced = |descent: &Descent<'_>| {
        matches!(descent, Descent::Element { sides: [old, new], positions: (from, Some(to)) }
            if new.kind() == Kind::List && *from != Some(*to) && *to < old.count() && new.child(*to).kind() == Kind::Object)
    };
    if !diff
        .trail
        .pairings()
        .any(|([_, new], _)| new.kind() == Kind::List && new.children().any(View::has_names))
    {
        return Vec::new();
    }
    let mut seen: HashSet<(usize, Option<usize>), ahash::RandomState> = HashSet::default();
    let mut found = Vec::new();
    for entry in &diff.entries {
        let Some(outermost) = diff.trail.descents(entry.place).position(|descent| is_displaced(&descent))
        else {
            continue;
        };
        let descents: Vec<Descent<'a>> = diff.trail.descents(entry.place).take(outermost + 1).collect();
        // A changed set element is new to the SDK, so nothing in it stays at an index.
        let in_set = descents
            .iter()
            .any(|descent| matches!(descent, Descent::Element { sides, .. } if sides[1].kind() == Kind::Set));
        if let Some(Descent::Element { sides, positions }) = descents.last().filter(|_| !in_set)
            && seen.insert((sides[1].node().start(), positions.1))
        {
            found.push(descents);
        }
    }
    found
}

/// Looks in one displaced element for values that were the previous occupant's.
pub(crate) fn inherited<'a>(
    mut descents: Vec<Descent<'a>>,
    written: &Expressions<'_>,
    reveal: bool,
    found: &mut Vec<Warning>,
) {
    /// This many of the earlier elements are enough to tell whether a value is just the provider's
    /// default.
    const SAMPLE: usize = 8;
    let Some(&Descent::Element { sides: [old, new], positions: (from, Some(to)) }) = descents.last() else {
        return;
    };
    let element = new.child(to);
    let shown = |view: View<'_>| inline(&value(view, false, Verbosity { secrets: reveal, noise: false }));
    let name = element
        .get("name")
        .filter(|name| name.is_scalar() && (reveal || !name.is_sensitive() && !old.is_sensitive()));
    let who = name.map_or_else(|| format!("element {to}"), shown);
    // What the element would have anyway: its own earlier value, or one that all others share.
    let others: Vec<Option<View<'a>>> = match from {
        Some(from) => vec![Some(old.child(from))],
        None => (0..old.count())
            .filter(|&index| index != to)
            .take(SAMPLE)
            .map(|index| Some(old.child(index)))
            .collect(),
    };
    search(element, old.child(to), &others, &mut descents, &mut |value, descents| {
        if matches!(written.setting(descents), Setting::Unset | Setting::Unseen) {
            let names: Vec<&str> = descents
                .iter()
                .filter_map(|descent| if let Descent::Field(name) = descent { Some(*name) } else { None })
                .collect();
            let value = shown(value);
            let message = format!(
                "{who} does not set this, and may be given {value} from the element that had index {to} before"
            );
            found.push(Warning { kind: WarningKind::Inherited, attribute: names.join("."), message });
        }
    });
}

fn search<'a>(
    value: View<'a>,
    occupant: View<'a>,
    others: &[Option<View<'a>>],
    descents: &mut Vec<Descent<'a>>,
    found: &mut impl FnMut(View<'a>, &[Descent<'a>]),
) {
    let flags = &value.shape().flags;
    let same = |other: View<'a>| Comparer::default().same(Lens::MEANING, value, other);
    if flags.computed {
        let is_own = !others.is_empty() && others.iter().all(|other| other.is_some_and(same));
        if flags.optional && !value.is_null_or_zero() && same(occupant) && !is_own {
            found(value.marked(occupant.any(&View::is_sensitive)), descents);
        }
    } else if matches!(value.kind(), Kind::Object | Kind::List) && !value.shape().is_schemaless() {
        for index in 0..value.count().min(occupant.count()) {
            let below = |other: &Option<View<'a>>| {
                other.filter(|other| index < other.count()).map(|other| other.child(index))
            };
            descents.push(if value.kind() == Kind::Object {
                Descent::Field(value.name(index))
            } else {
                Descent::Index(index)
            });
            search(
                value.child(index),
                occupant.child(index),
                &others.iter().map(below).collect::<Vec<_>>(),
                descents,
                found,
            );
            descents.pop();
        }
    }
}
