//! Keeps terraform-plugin-framework from resetting configured values inside a set to their defaults.
//!
//! The framework looks for each proposed element in the configuration by its whole value. Terraform has
//! filled the element's unset attributes from the state, so it is not found, and the framework gives it
//! every default. Its plan does show which unset attributes have a default that differs from the state.
//! So it is asked again with that element the same in both values: as proposed, but null in those places.
//!
//! # Guarantees
//!
//! - Nothing is done unless the set has a `key`, and the plan contradicts one of its configured values.
//! - No configured value is changed, and every planned value is still the provider's.

use std::cmp::Reverse;
use std::collections::HashMap;

use setwise_model::{Arena, Builder, Has, Kind, Node, Result, View};
use setwise_reconcile::walk::{counterpart, is_settled, is_unset};
use setwise_zero::{Comparer, Lens};

use super::is_equal;

/// More elements than this that differ only in computed attributes are left alone.
const MOST_LOOKALIKES: usize = 64;

/// One place in the configuration, the proposed new state and the provider's plan.
#[derive(Clone, Copy)]
struct Sides<'a> {
    config: View<'a>,
    proposed: View<'a>,
    planned: Option<View<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Target {
    Config,
    Proposed,
}

/// The configuration and the proposed new state for a second Plan, in which the framework can find each
/// set element. They are unchanged if no value was reset to its default, and `None` if none can be.
pub(crate) fn findable([config, proposed, planned]: [View<'_>; 3]) -> Result<Option<[Arena; 2]>> {
    if !may_hold_defaults(config) {
        return Ok(None);
    }
    let sides = Sides { config, proposed, planned: Some(planned) };
    let [config, proposed] = [Target::Config, Target::Proposed]
        .map(|target| Builder::build(proposed, |out| outside_sets(out, sides, target)));
    Ok(Some([config?, proposed?]))
}

/// The proposed new state, with each set that the configuration leaves as it is taken from the prior state.
/// Terraform does not recognise an element whose own set holds a default, and so drops its computed values.
pub(crate) fn with_unedited_sets([prior, config, proposed]: [View<'_>; 3]) -> Result<Option<Arena>> {
    fn value(out: &mut Builder, [prior, config, proposed]: [View<'_>; 3]) -> Result<Node> {
        if !may_hold_defaults(proposed) {
            return out.copy(proposed);
        } else if proposed.kind() == Kind::Set {
            return out.copy(if is_settled(&mut Comparer::default(), prior, config) {
                prior
            } else {
                proposed
            });
        }
        out.rebuild(proposed, |out, index, child| {
            match counterpart(prior, proposed, index).zip(counterpart(config, proposed, index)) {
                Some((prior, config)) => value(out, [prior, config, child]),
                None => out.copy(child),
            }
        })
    }
    may_hold_defaults(proposed)
        .then(|| Builder::build(proposed, |out| value(out, [prior, config, proposed])))
        .transpose()
}

/// Whether it is, or may hold, a set with a `key` and with attributes that can have a default.
fn may_hold_defaults(value: View<'_>) -> bool {
    let shape = value.shape();
    shape.has(Has::KEY)
        && shape.has(Has::OPTIONAL_COMPUTED)
        && (value.kind() != Kind::Set || !shape.rules().key.is_empty())
}

impl<'a> Sides<'a> {
    /// The sides of `holder`'s child at `index`, outside sets.
    fn child(self, holder: View<'_>, index: usize) -> Option<Self> {
        let of = |side: View<'a>| counterpart(side, holder, index);
        Some(Self {
            config: of(self.config)?,
            proposed: of(self.proposed)?,
            planned: self.planned.and_then(of),
        })
    }
}

fn outside_sets(out: &mut Builder, sides: Sides<'_>, target: Target) -> Result<Node> {
    let own = if target == Target::Config { sides.config } else { sides.proposed };
    if !may_hold_defaults(own) {
        return out.copy(own);
    } else if own.kind() != Kind::Set {
        return out.rebuild(own, |out, index, child| match sides.child(own, index) {
            Some(inner) => outside_sets(out, inner, target),
            None => out.copy(child),
        });
    }
    let (elements, mut comparer) = (elements(sides, target)?, Comparer::default());
    out.rebuild(own, |out, index, element| match elements[index] {
        Some(inner @ Sides { config, planned: Some(planned), .. })
            if !is_settled(&mut comparer, planned, config) =>
        {
            as_proposed(out, inner)
        }
        _ => out.copy(element),
    })
}

/// The proposed value, with null for each unset attribute that the provider planned otherwise.
fn as_proposed(out: &mut Builder, sides: Sides<'_>) -> Result<Node> {
    let Sides { config, proposed, planned } = sides;
    if is_unset(config) {
        return out.copy(if planned.is_some_and(|planned| is_equal(proposed, planned)) {
            proposed
        } else {
            config
        });
    }
    let in_set = (config.kind() == Kind::Set).then(|| elements(sides, Target::Config)).transpose()?;
    out.rebuild(config, |out, index, child| {
        match in_set.as_ref().map_or_else(|| sides.child(config, index), |elements| elements[index]) {
            Some(inner) => as_proposed(out, inner),
            None => out.copy(child),
        }
    })
}

/// For each element of the target's set, its configured, proposed and planned versions, which agree in
/// all that is not computed.
fn elements(sides: Sides<'_>, target: Target) -> Result<Vec<Option<Sides<'_>>>> {
    let Sides { config, proposed, planned } = sides;
    let mut groups: HashMap<u64, [Vec<usize>; 3], ahash::RandomState> = HashMap::default();
    for (side, set) in [config, proposed].into_iter().chain(planned).enumerate() {
        let (stripped, mut comparer) =
            (Builder::build(set, |out| without_computed(out, set))?, Comparer::default());
        for (index, element) in View::root(&stripped, set.shape()).children().enumerate() {
            groups.entry(comparer.fingerprint(Lens::EXACT, element)).or_default()[side].push(index);
        }
    }
    let mut found = vec![None; config.count().max(proposed.count())];
    let mut comparer = Comparer::default();
    for [mut written, mut open, answered] in
        groups.into_values().filter(|group| group[1].len() <= MOST_LOOKALIKES)
    {
        // An element that sets less fits more of the others, so it chooses last.
        written.sort_by_cached_key(|&index| Reverse(values_in(config.child(index))));
        let is_alone = open.len() == 1 && answered.len() == 1;
        for from in written {
            let fits = |&to: &usize| is_settled(&mut comparer, proposed.child(to), config.child(from));
            let Some(to) = open.iter().position(fits).map(|place| open.remove(place)) else { continue };
            // The framework answers in the order in which it was asked.
            let answer = if is_alone { Some(answered[0]) } else { answered.contains(&to).then_some(to) };
            found[if target == Target::Config { from } else { to }] = Some(Sides {
                config: config.child(from),
                proposed: proposed.child(to),
                planned: planned.zip(answer).map(|(planned, index)| planned.child(index)),
            });
        }
    }
    Ok(found)
}

fn without_computed(out: &mut Builder, value: View<'_>) -> Result<Node> {
    out.rebuild(value, |out, _, child| match child.shape().flags.computed {
        true => Ok(Node::NULL),
        false => without_computed(out, child),
    })
}

fn values_in(value: View<'_>) -> usize {
    usize::from(!value.is_null()) + value.children().map(values_in).sum::<usize>()
}
