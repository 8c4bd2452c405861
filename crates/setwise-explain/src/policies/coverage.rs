//! Compares two versions of a policy, statement by statement.
//!
//! A statement is *covered* if every combination of its actions, resources and principals is matched
//! by one statement of the other version, under conditions that are no stricter. An `Allow` that is
//! new and not covered widens the policy, and so does a `Deny` that is old and not covered. What
//! cannot be shown to be covered counts as not covered.

use std::collections::HashSet;
use std::net::IpAddr;

use super::statement::{Condition, PARTS, Part, Pattern, Policy, Statement};
use super::widening::Parts;
use super::wildcards::{are_disjoint, includes};

/// The pattern comparisons that are allowed for each byte of the policies.
const WORK_PER_BYTE: usize = 256;
/// Policies larger than any cloud accepts get this many comparisons, plus a smaller number for each byte.
const WORK_OF_LARGE: usize = 1 << 22;
const WORK_PER_BYTE_OF_LARGE: usize = 4;

/// A comparison of long patterns counts once more for each of this many bytes.
const BYTES_PER_COMPARISON: usize = 32;

/// What a statement applies to that the other version's statements do not.
pub(super) struct Uncovered {
    pub(super) parts: Parts,
    /// The operator and key of each condition that its counterpart has, and it does not imply.
    pub(super) conditions: Vec<String>,
}

/// One pattern of a part, or all that a negated part leaves.
#[derive(Clone, Copy)]
enum Atom<'s> {
    Only(&'s Pattern),
    AllBut(&'s [Pattern]),
}

fn atoms(part: &Part) -> Vec<Atom<'_>> {
    if part.is_negated {
        vec![Atom::AllBut(&part.patterns)]
    } else {
        part.patterns.iter().map(Atom::Only).collect()
    }
}

/// The statement's parts, with the atoms that `is_chosen` picks by their part and position.
pub(super) fn shown_parts(statement: &Statement, is_chosen: impl Fn(usize, usize) -> bool) -> Parts {
    let shown = |(index, part): (usize, &Part)| {
        let chosen = part
            .patterns
            .iter()
            .enumerate()
            .filter(|(at, _)| is_chosen(index, if part.is_negated { 0 } else { *at }));
        let texts: Vec<String> = chosen.map(|(_, pattern)| pattern.shown.clone()).collect();
        (!texts.is_empty()).then(|| (PARTS[index][usize::from(part.is_negated)].to_owned(), texts))
    };
    statement.parts.iter().enumerate().filter_map(shown).collect()
}

pub(super) struct Judge {
    work: usize,
}

impl Judge {
    pub(super) fn for_policies_of(bytes: usize) -> Self {
        let of_large = bytes.saturating_mul(WORK_PER_BYTE_OF_LARGE).saturating_add(WORK_OF_LARGE);
        Self { work: (bytes + 1).saturating_mul(WORK_PER_BYTE).min(of_large) }
    }

    /// Whether the work limit was reached, so that some statements were not judged.
    pub(super) fn is_spent(&self) -> bool {
        self.work == 0
    }

    /// Each `Allow` that applies where none did, and each `Deny` that applied where none does, with
    /// its number in its policy.
    pub(super) fn widenings<'s>(
        &mut self,
        old: &'s Policy,
        new: &'s Policy,
    ) -> Vec<(&'s Statement, usize, Uncovered)> {
        let those = |policy: &'s Policy, denies: bool| {
            policy.statements.iter().filter(move |own| own.denies == denies)
        };
        // What a `Deny` forbids is not newly allowed.
        let allowed_or_denied: Vec<&Statement> = those(old, false).chain(those(new, true)).collect();
        let still_denied = those(new, true).collect();
        let mut found = Vec::new();
        for (policy, denies, covers) in [(new, false, allowed_or_denied), (old, true, still_denied)] {
            let unchanged: HashSet<&Statement, ahash::RandomState> = covers.iter().copied().collect();
            for (statement, &number) in policy.statements.iter().zip(&policy.numbers) {
                if statement.denies == denies && !unchanged.contains(statement) && self.spend(covers.len()) {
                    let uncovered = self.uncovered(statement, &covers).filter(|_| !self.is_spent());
                    found.extend(uncovered.map(|uncovered| (statement, number, uncovered)));
                }
            }
        }
        found
    }

    /// `None` if the statement is covered. Else what it has beyond its counterpart, the most similar
    /// of `covers`, or all that is uncovered if it has no counterpart.
    fn uncovered(&mut self, statement: &Statement, covers: &[&Statement]) -> Option<Uncovered> {
        let atoms = statement.parts.each_ref().map(atoms);
        let mut is_new = atoms.each_ref().map(|atoms| vec![false; atoms.len()]);
        let applicable: Vec<&Statement> =
            covers.iter().copied().filter(|cover| self.unmet(cover, statement).next().is_none()).collect();
        if atoms.iter().any(Vec::is_empty) || self.is_covered(&atoms, 0, &applicable, &mut is_new) {
            return None;
        }
        let mut candidates = Vec::new();
        for (position, other) in
            covers.iter().enumerate().filter(|(_, other)| other.denies == statement.denies)
        {
            if self.is_spent() {
                break;
            }
            let mut beyond = is_new.clone();
            for (part, marks) in beyond.iter_mut().enumerate() {
                let atoms = marks.iter_mut().zip(&atoms[part]);
                atoms.for_each(|(is_beyond, &atom)| *is_beyond &= !self.covers(&other.parts[part], atom));
            }
            let differing = beyond.iter().filter(|marks| marks.contains(&true)).count();
            let is_namesake = statement.sid.is_some() && statement.sid == other.sid;
            // Unless they share something in every part, the other's conditions were never this one's.
            let is_unrelated = !is_namesake && beyond.iter().zip(&is_new).any(|(beyond, new)| beyond == new);
            candidates.extend((is_namesake || differing <= 1).then_some((
                !is_namesake,
                differing,
                is_unrelated,
                beyond,
                position,
            )));
        }
        let (shown, conditions) = match candidates.into_iter().min() {
            Some((_, _, false, beyond, position)) => {
                let unmet = self.unmet(covers[position], statement);
                (beyond, unmet.map(|own| format!("{} {}", own.operator, own.key)).collect())
            }
            Some((_, _, true, beyond, _)) => (beyond, Vec::new()),
            None => (is_new, Vec::new()),
        };
        Some(Uncovered { parts: shown_parts(statement, |part, at| shown[part][at]), conditions })
    }

    /// Whether every combination of the atoms from `part` on is covered. Marks those that are in one that is not.
    fn is_covered(
        &mut self,
        atoms: &[Vec<Atom<'_>>; 3],
        part: usize,
        covers: &[&Statement],
        is_new: &mut [Vec<bool>; 3],
    ) -> bool {
        if part == PARTS.len() {
            return !covers.is_empty();
        } else if covers.is_empty() || !self.spend(atoms[part].len()) {
            is_new[part..].iter_mut().for_each(|marks| marks.fill(true));
            return false;
        }
        let mut is_whole = true;
        for (at, &atom) in atoms[part].iter().enumerate() {
            let left: Vec<&Statement> =
                covers.iter().copied().filter(|cover| self.covers(&cover.parts[part], atom)).collect();
            if !self.is_covered(atoms, part + 1, &left, is_new) {
                (is_new[part][at], is_whole) = (true, false);
            }
            if self.work == 0 {
                is_new[part][at..].fill(true);
                return false;
            }
        }
        is_whole
    }

    fn spend(&mut self, work: usize) -> bool {
        self.work = self.work.saturating_sub(work.max(1));
        self.work > 0
    }

    /// Pays for comparing each text of one list with each of the other.
    fn spend_on_pairs<T>(&mut self, lists: [&[T]; 2], text: impl Fn(&T) -> &str) -> bool {
        if self.is_spent() {
            return false;
        }
        let [a, b] = lists.map(<[T]>::len);
        let [bytes_a, bytes_b] = lists.map(|list| list.iter().map(|own| text(own).len()).sum::<usize>());
        let read = bytes_a.saturating_mul(b).saturating_add(bytes_b.saturating_mul(a));
        self.spend(a.saturating_mul(b).max(a).max(b).saturating_add(read / BYTES_PER_COMPARISON))
    }

    fn covers(&mut self, part: &Part, atom: Atom<'_>) -> bool {
        let others = match atom {
            Atom::Only(pattern) => std::slice::from_ref(pattern),
            Atom::AllBut(excluded) => excluded,
        };
        if !self.spend_on_pairs([&part.patterns, others], |pattern| &pattern.text) {
            return false;
        }
        let mut own = part.patterns.iter().map(|pattern| &*pattern.text);
        match atom {
            Atom::Only(pattern) if part.is_negated => {
                own.all(|excluded| are_disjoint(excluded, &pattern.text))
            }
            Atom::Only(pattern) => own.any(|own| includes(own, &pattern.text)),
            Atom::AllBut(excluded) if part.is_negated => {
                own.all(|own| excluded.iter().any(|other| includes(&other.text, own)))
            }
            Atom::AllBut(_) => own.any(|own| own == "*"),
        }
    }

    /// The conditions of `cover` that may fail where those of `statement` hold.
    fn unmet<'s>(
        &mut self,
        cover: &'s Statement,
        statement: &Statement,
    ) -> impl Iterator<Item = &'s Condition> {
        cover.conditions.iter().filter(move |wanted| {
            if self.is_spent() {
                return true;
            }
            let follows = |own: &Condition| {
                self.spend_on_pairs([&own.values, &wanted.values], String::as_str) && implies(own, wanted)
            };
            !statement.conditions.iter().any(follows)
        })
    }
}

fn implies(own: &Condition, wanted: &Condition) -> bool {
    let operator = &*wanted.operator;
    let is_stricter_twin = operator.replace("Like", "Equals") == own.operator && !operator.contains("Not");
    let is_comparable = own.operator == operator
        || operator.strip_suffix("IfExists") == Some(&own.operator)
        || is_stricter_twin;
    let admits = |outer: &str, inner: &str| {
        let numbers = outer.parse::<f64>().ok().zip(inner.parse::<f64>().ok());
        match numbers {
            _ if outer == inner => true,
            Some((outer, inner)) if operator.contains("LessThan") => inner < outer,
            Some((outer, inner)) if operator.contains("GreaterThan") => inner > outer,
            _ if operator.contains("IpAddress") => holds_range(outer, inner) == Some(true),
            _ if operator.contains("Like") || operator.contains("Arn") => includes(outer, inner),
            _ => false,
        }
    };
    let (inner, outer) = if operator.contains("Not") { (wanted, own) } else { (own, wanted) };
    is_comparable
        && own.key.eq_ignore_ascii_case(&wanted.key)
        && inner.values.iter().all(|inner| outer.values.iter().any(|outer| admits(outer, inner)))
}

fn holds_range(outer: &str, inner: &str) -> Option<bool> {
    let parse = |range: &str| {
        let (address, length) =
            range.split_once('/').map_or((range, None), |(address, length)| (address, Some(length)));
        let (bits, width) = match address.parse().ok()? {
            IpAddr::V4(address) => (u128::from(address.to_bits()), 32),
            IpAddr::V6(address) => (address.to_bits(), 128),
        };
        let free = u32::checked_sub(width, length.map_or(Ok(width), str::parse).ok()?)?;
        Some((bits, width, free))
    };
    let (outer, inner) = (parse(outer)?, parse(inner)?);
    Some(
        outer.1 == inner.1
            && inner.2 <= outer.2
            && (outer.0 ^ inner.0).checked_shr(outer.2).unwrap_or(0) == 0,
    )
}
