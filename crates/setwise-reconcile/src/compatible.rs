//! Decides whether Terraform accepts an applied value for a planned one, which may hold unknowns.
//!
//! In a set, each planned element needs some compatible applied one, and each applied element some
//! planned one. To avoid trying all pairs, elements are grouped by a fingerprint that leaves out the
//! attributes that are unknown in any of them, and only those of one group are tried against each other.
//!
//! The verdict must be exact. So an input that needs too many tries is an error, not a guess.

use std::cmp::Ordering;

use setwise_match::{Purpose, pair};
use setwise_model::{Bound, Kind, Result, Type, View, limits, number};
use setwise_zero::{Comparer, Lens, hash_bytes, identical, mix, scalar_fingerprint};
use smallvec::SmallVec;

pub(crate) const PLANNED: usize = 0;
pub(crate) const APPLIED: usize = 1;

/// A group with no more combinations than this is simply tried.
const FEW_COMBINATIONS: usize = 16;

/// The addresses, sorted, of the shapes at which some element accepts any value, as an unknown does.
type Mask = SmallVec<[usize; 4]>;

/// Positions in the planned and the applied set.
type Group = [Vec<usize>; 2];

/// Which elements of each set have a compatible one in the other.
pub(crate) type Covered = [Vec<bool>; 2];

pub(crate) struct Compatibility<'a> {
    pub(crate) comparer: Comparer<'a>,
    allowance: usize,
    steps: usize,
}

/// Whether the value is one that Terraform does not check.
fn is_unchecked(value: View<'_>, side: usize) -> bool {
    let shape = value.shape();
    let untyped_null = || {
        value.is_null()
            && matches!(shape.ty, Type::Dynamic)
            && value.dynamic_type().is_none()
            && !shape.flags.in_dynamic
    };
    (shape.is_block_collection() && (value.is_null() || value.is_unknown()))
        || (side == PLANNED && (value.is_unknown() || untyped_null()))
}

/// The verdict, where it does not depend on the values' children.
pub(crate) fn shallow_verdict(planned: View<'_>, applied: View<'_>) -> Option<bool> {
    if is_unchecked(applied, APPLIED) || is_unchecked(planned, PLANNED) {
        Some(planned.shape().is_block_collection() || within_refinement(planned, applied))
    } else if planned.is_null() || applied.is_null() {
        Some(planned.is_null() && applied.is_null())
    } else if planned.kind() != applied.kind() {
        Some(false)
    } else {
        planned.is_scalar().then(|| planned.scalar_bytes() == applied.scalar_bytes())
    }
}

fn within_refinement(planned: View<'_>, applied: View<'_>) -> bool {
    let Some(known) = planned.refinement().filter(|_| !applied.is_unknown()) else { return true };
    let inside = |bound: &Option<Bound>, side: Ordering| {
        bound.as_ref().filter(|_| matches!(applied.kind(), Kind::Int | Kind::Decimal)).is_none_or(|bound| {
            number::compare(applied.text(), &bound.number)
                .is_some_and(|order| order == side || (order.is_eq() && bound.inclusive))
        })
    };
    let is_set = applied.kind() == Kind::Set && (known.min_len.is_some() || known.max_len.is_some());
    let length = if is_set { set_length(applied) } else { applied.count() };
    // Elements that hold unknowns may yet merge.
    let fewest = if is_set && applied.holds_unknown() { 1 } else { length };
    known.null.is_none_or(|null| null == applied.is_null())
        && (applied.is_null()
            || (known.prefix.as_ref().is_none_or(|prefix| applied.text().starts_with(prefix))
                && inside(&known.lower, Ordering::Greater)
                && inside(&known.upper, Ordering::Less)
                && known.min_len.is_none_or(|least| length as u64 >= least)
                && known.max_len.is_none_or(|most| fewest as u64 <= most)))
}

/// A set may shrink as unknowns merge, but never grow.
pub(crate) fn has_grown(planned: View<'_>, applied: View<'_>) -> bool {
    applied.count() > 1 && set_length(applied) > set_length(planned)
}

/// As Terraform counts: known elements that are equal are one, also where only a set inside them
/// repeats a member.
fn set_length(set: View<'_>) -> usize {
    let known = set.children().filter(|element| !element.holds_unknown());
    let mut signatures: Vec<u64> = known.map(|element| signature(element, &Mask::new(), &mut 0)).collect();
    let with_unknowns = set.count() - signatures.len();
    signatures.sort_unstable();
    signatures.dedup();
    with_unknowns + signatures.len()
}

/// A hash that is equal for compatible values, provided that `mask` holds every shape that Terraform
/// leaves unchecked in them.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn signature(value: View<'_>, mask: &Mask, steps: &mut usize) -> u64 {
    *steps += 1;
    match value.kind() {
        _ if mask.binary_search(&address(value)).is_ok() => 0,
        Kind::Null | Kind::Absent => 1,
        _ if value.is_scalar() => scalar_fingerprint(Lens::EXACT, value),
        _ => container_signature(value, mask, steps),
    }
}

fn container_signature(value: View<'_>, mask: &Mask, steps: &mut usize) -> u64 {
    match value.kind() {
        Kind::Object => {
            let mut state = Kind::Object as u64;
            for field in value.fields() {
                state = mix(state, signature(field, mask, steps));
            }
            state
        }
        Kind::Set => {
            let mut members: SmallVec<[u64; 8]> =
                value.children().map(|member| signature(member, mask, steps)).collect();
            members.sort_unstable();
            members.dedup();
            members.into_iter().fold(2, mix)
        }
        Kind::Map => value.named().fold(3, |state, (key, entry)| {
            mix(hash_bytes(state, key.as_bytes()), signature(entry, mask, steps))
        }),
        kind => value.children().fold(kind as u64, |state, child| mix(state, signature(child, mask, steps))),
    }
}

impl<'a> Compatibility<'a> {
    pub(crate) fn new(sides: [View<'a>; 2]) -> Self {
        let nodes: usize = sides.iter().map(|side| side.arena().nodes().len()).sum();
        let allowance =
            limits::CHECK_STEPS.saturating_add(nodes.saturating_mul(limits::CHECK_STEPS_PER_NODE));
        Self { comparer: Comparer::default(), allowance, steps: 0 }
    }

    fn check_work(&self) -> Result<()> {
        if self.steps > self.allowance {
            return Err(limits::exceeded(
                "set matching",
                self.allowance,
                "steps: too many elements cannot be told apart",
            ));
        }
        Ok(())
    }

    fn compatible(&mut self, planned: View<'a>, applied: View<'a>) -> Result<bool> {
        self.steps += 1;
        if let Some(verdict) = shallow_verdict(planned, applied) {
            return Ok(verdict);
        }
        if planned.kind() == Kind::Set {
            return Ok(identical(planned, applied)
                || (!self.cover([planned, applied])?.concat().contains(&false)
                    && !has_grown(planned, applied)));
        }
        if planned.count() != applied.count() {
            return Ok(false);
        }
        for index in 0..planned.count() {
            let same_key = planned.kind() != Kind::Map || planned.name(index) == applied.name(index);
            if !same_key || !self.compatible(planned.child(index), applied.child(index))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(crate) fn cover(&mut self, sets: [View<'a>; 2]) -> Result<Covered> {
        let mut covered = sets.map(|set| vec![false; set.count()]);
        let everyone: Group = sets.map(|set| (0..set.count()).collect());
        if sets.iter().all(|set| set.count() <= 1) {
            self.try_all(sets, &everyone, &mut covered)?;
            return Ok(covered);
        }
        let mut union = Mask::new();
        [PLANNED, APPLIED]
            .into_iter()
            .for_each(|side| sets[side].children().for_each(|e| add_unchecked(e, side, &mut union)));
        let mut crowded = Vec::new();
        self.for_each_group(
            sets,
            [&everyone[PLANNED], &everyone[APPLIED]],
            &union,
            |compatibility, group| {
                if union.is_empty()
                    || group[PLANNED].len().saturating_mul(group[APPLIED].len()) <= FEW_COMBINATIONS
                {
                    compatibility.try_all(sets, group, &mut covered)
                } else {
                    crowded.push(group.clone());
                    Ok(())
                }
            },
        )?;
        if !crowded.is_empty() {
            // Partners are usually compatible, which leaves little to search for.
            let pairing = pair(&mut self.comparer, Purpose::Diff, sets[PLANNED], sets[APPLIED]);
            let count = sets[APPLIED].count();
            for applied in 0..count {
                sets[PLANNED].read_ahead(applied..count, |applied| pairing.before_of(applied));
                if let Some(planned) = pairing.before_of(applied) {
                    self.try_one(sets, [planned, applied], &mut covered)?;
                }
            }
            crowded.iter().try_for_each(|group| self.cover_by_layout(sets, group, &mut covered))?;
        }
        Ok(covered)
    }

    /// Splits a large group by which attributes each element leaves unchecked, and groups again for each
    /// combination of a planned and an applied such layout.
    fn cover_by_layout(&mut self, sets: [View<'a>; 2], group: &Group, covered: &mut Covered) -> Result<()> {
        let layouts = [PLANNED, APPLIED].map(|side| {
            let mut layouts = std::collections::BTreeMap::<Mask, Vec<usize>>::new();
            for &index in &group[side] {
                let mut mask = Mask::new();
                add_unchecked(sets[side].child(index), side, &mut mask);
                layouts.entry(mask).or_default().push(index);
            }
            layouts
        });
        for (planned_mask, planned) in &layouts[PLANNED] {
            for (applied_mask, applied) in &layouts[APPLIED] {
                let open = |side: usize, all: &[usize]| {
                    all.iter().copied().filter(|&i| !covered[side][i]).collect::<Vec<_>>()
                };
                let (open_planned, open_applied) = (open(PLANNED, planned), open(APPLIED, applied));
                self.steps += (planned.len() + applied.len()) / 8;
                self.check_work()?;
                let mut mask: Mask = planned_mask.iter().chain(applied_mask).copied().collect();
                mask.sort_unstable();
                let members = [planned, if open_planned.is_empty() { &open_applied } else { applied }];
                if !members[APPLIED].is_empty() {
                    self.for_each_group(sets, members, &mask, |compatibility, group| {
                        compatibility.try_all(sets, group, covered)
                    })?;
                }
            }
        }
        Ok(())
    }

    /// Calls `visit` on each group of `members` that are equal outside `mask`, if it has some of both sets.
    fn for_each_group(
        &mut self,
        sets: [View<'a>; 2],
        members: [&Vec<usize>; 2],
        mask: &Mask,
        mut visit: impl FnMut(&mut Self, &Group) -> Result<()>,
    ) -> Result<()> {
        let mut signed = Vec::with_capacity(members[PLANNED].len() + members[APPLIED].len());
        for side in [PLANNED, APPLIED] {
            let own = members[side];
            for (step, &index) in own.iter().enumerate() {
                // A whole set is read front to back, which the processor foresees.
                if own.len() < sets[side].count() {
                    sets[side].read_ahead(step..own.len(), |step| Some(own[step]));
                }
                signed.push((
                    signature(sets[side].child(index), mask, &mut self.steps),
                    side as u32,
                    index as u32,
                ));
            }
        }
        self.check_work()?;
        signed.sort_unstable();
        keep_two_sided(&mut signed);
        let mut group = Group::default();
        let mut steps = 0..signed.len();
        for run in signed.chunk_by(|a, b| a.0 == b.0) {
            for step in steps.by_ref().take(run.len()) {
                for side in [PLANNED, APPLIED] {
                    let member_at =
                        |step: usize| (signed[step].1 as usize == side).then_some(signed[step].2 as usize);
                    sets[side].read_ahead(step..signed.len(), member_at);
                }
            }
            group.iter_mut().for_each(Vec::clear);
            run.iter().for_each(|&(_, side, index)| group[side as usize].push(index as usize));
            visit(self, &group)?;
        }
        Ok(())
    }

    fn try_one(
        &mut self,
        sets: [View<'a>; 2],
        [planned, applied]: [usize; 2],
        covered: &mut Covered,
    ) -> Result<bool> {
        self.check_work()?;
        let fits = self.compatible(sets[PLANNED].child(planned), sets[APPLIED].child(applied))?;
        covered[PLANNED][planned] |= fits;
        covered[APPLIED][applied] |= fits;
        Ok(fits)
    }

    fn try_all(&mut self, sets: [View<'a>; 2], group: &Group, covered: &mut Covered) -> Result<()> {
        for &planned in &group[PLANNED] {
            for &applied in &group[APPLIED] {
                if covered[PLANNED][planned] || self.try_one(sets, [planned, applied], covered)? {
                    break;
                }
            }
        }
        // A planned element that is still uncovered has been tried against everything.
        let useful: SmallVec<[usize; 4]> =
            group[PLANNED].iter().copied().filter(|&index| covered[PLANNED][index]).collect();
        for &applied in &group[APPLIED] {
            for &planned in &useful {
                if covered[APPLIED][applied] || self.try_one(sets, [planned, applied], covered)? {
                    break;
                }
            }
        }
        Ok(())
    }
}

/// Drops each run of one signature that has members of only one set, so that they are not read again.
/// `signed` holds signatures, sides and positions, sorted.
fn keep_two_sided(signed: &mut Vec<(u64, u32, u32)>) {
    let (mut start, mut kept) = (0, 0);
    while let Some(run) = signed[start..].chunk_by(|a, b| a.0 == b.0).next() {
        let length = run.len();
        if run[0].1 != run[length - 1].1 {
            signed.copy_within(start..start + length, kept);
            kept += length;
        }
        start += length;
    }
    signed.truncate(kept);
}

fn address(value: View<'_>) -> usize {
    std::ptr::from_ref(value.shape()).addr()
}

fn add_unchecked(value: View<'_>, side: usize, mask: &mut Mask) {
    if !is_unchecked(value, side) {
        value.children().for_each(|child| add_unchecked(child, side, mask));
    } else if let Err(position) = mask.binary_search(&address(value)) {
        mask.insert(position, address(value));
    }
}
