//! Singles out the members of a collection that satisfy a condition.
//!
//! Conditions overlap: a key may fit two patterns. Each new condition therefore splits every case
//! that it can hold together with, so that the first case to admit a member has all of its rules.

use std::cell::Cell;

use setwise_model::{Arena, Case, Condition, Result, Shape, View, limits, matches_pattern};

/// The shapes of exactly those members of `holder` that satisfy `wanted`. `allowance` is the number
/// of places that may still be copied.
pub(super) fn narrow<'s>(
    holder: &'s mut Shape,
    wanted: &Condition,
    allowance: &mut usize,
) -> Result<Vec<&'s mut Shape>> {
    if matches!(wanted, Condition::Key { pattern, refuses_array: false } if &**pattern == "*")
        && !holder.is_schemaless()
    {
        holder.flags.has_member_rules = true;
        return Ok(holder.members_mut().collect());
    }
    let mut split = |shape: &mut Shape, conditions: &[Condition]| {
        let places = Cell::new(0);
        shape.any(&|_| places.replace(places.get() + 1) > *allowance);
        *allowance = (allowance.checked_sub(places.get()))
            .ok_or_else(|| limits::exceeded("rule overlap", limits::CASE_PLACES, "places"))?;
        shape.mark_places();
        Ok(Case { conditions: [conditions, std::slice::from_ref(wanted)].concat(), shape: shape.clone() })
    };
    let (mut narrowed, mut others, mut is_covered) = (Vec::new(), Vec::new(), false);
    for mut case in std::mem::take(&mut holder.rules_mut().cases) {
        // Once a case takes every member that satisfies `wanted`, the later cases get none.
        let is_reached = !is_covered && !case.conditions.iter().any(|held| exclude(held, wanted));
        is_covered |= case.conditions.iter().all(|held| implies(wanted, held));
        if is_reached && case.conditions.iter().any(|held| implies(held, wanted)) {
            narrowed.push(case);
            continue;
        } else if is_reached {
            narrowed.push(split(&mut case.shape, &case.conditions)?);
        }
        others.push(case);
    }
    if let Some(usual) = holder.members_mut().next().filter(|_| !is_covered) {
        narrowed.push(split(usual, &[])?);
    }
    let count = narrowed.len();
    if count + others.len() > limits::CASES {
        return Err(limits::exceeded("rule overlap", limits::CASES, "kinds of member"));
    }
    narrowed.append(&mut others);
    holder.flags.has_member_rules = true;
    holder.rules_mut().cases = narrowed;
    Ok(holder.rules_mut().cases[..count].iter_mut().map(|case| &mut case.shape).collect())
}

/// Whether every member that satisfies `a` is sure to satisfy `b`.
fn implies(a: &Condition, b: &Condition) -> bool {
    match (a, b) {
        // A star in `x` can be matched only by a star of `y`, which then takes whatever it stands for.
        (
            Condition::Key { pattern: x, refuses_array: p },
            Condition::Key { pattern: y, refuses_array: q },
        ) => matches_pattern(y, x) && p >= q,
        (Condition::Holds(x), Condition::Holds(y)) => {
            y.iter().all(|y| x.iter().any(|x| x.0 == y.0 && is_same_scalar(&x.1, &y.1)))
        }
        _ => false,
    }
}

/// Whether no member satisfies both.
fn exclude(a: &Condition, b: &Condition) -> bool {
    match (a, b) {
        (Condition::Key { pattern: x, .. }, Condition::Key { pattern: y, .. }) => match (ends(x), ends(y)) {
            (None, _) => !matches_pattern(y, x),
            (_, None) => !matches_pattern(x, y),
            (Some(x), Some(y)) => {
                !(x.0.starts_with(y.0) || y.0.starts_with(x.0)) || !(x.1.ends_with(y.1) || y.1.ends_with(x.1))
            }
        },
        (Condition::Holds(x), Condition::Holds(y)) => {
            x.iter().any(|x| y.iter().any(|y| x.0 == y.0 && !is_same_scalar(&x.1, &y.1)))
        }
        _ => false,
    }
}

/// The text before a pattern's first star and after its last.
fn ends(pattern: &str) -> Option<(&str, &str)> {
    Some((pattern.split_once('*')?.0, pattern.rsplit_once('*')?.1))
}

fn is_same_scalar(a: &Arena, b: &Arena) -> bool {
    let [a, b] = [a, b].map(|arena| View::root(arena, Shape::dynamic()));
    a.kind() == b.kind() && a.text() == b.text()
}
