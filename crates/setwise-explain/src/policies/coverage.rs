//! Whether some statements apply wherever another does.
//!
//! Each combination of an action, a resource and a principal must be covered by one statement,
//! under conditions that are no stricter. What cannot be shown to be covered counts as new, and so
//! does what is left when the work is spent.

use std::collections::HashSet;
use std::net::IpAddr;

use super::statement::{Condition, PARTS, Part, Pattern, Statement};

/// Comparisons of two patterns, for each byte of the policies.
const WORK_PER_BYTE: usize = 256;

/// The names of parts, each with its values.
type Parts = Vec<(&'static str, Vec<String>)>;

/// One pattern of a part, or all that a negated part leaves.
#[derive(Clone, Copy)]
enum Atom<'s> {
    Only(&'s Pattern<'s>),
    AllBut(&'s [Pattern<'s>]),
}

fn atoms<'s>(part: &'s Part<'s>) -> Vec<Atom<'s>> {
    if part.is_negated {
        vec![Atom::AllBut(&part.patterns)]
    } else {
        part.patterns.iter().map(Atom::Only).collect()
    }
}

pub(super) struct Judge {
    work: usize,
}

impl Judge {
    pub(super) fn for_policies_of(bytes: usize) -> Self {
        Self { work: bytes.saturating_mul(WORK_PER_BYTE) }
    }

    /// Each `Allow` that applies where none did, and each `Deny` that applied where none does.
    pub(super) fn widenings<'s>(
        &mut self,
        old: &'s [Statement<'s>],
        new: &'s [Statement<'s>],
    ) -> Vec<(&'s Statement<'s>, Parts)> {
        let those =
            |all: &'s [Statement<'s>], denies: bool| all.iter().filter(move |own| own.denies == denies);
        let mut found = Vec::new();
        // What a `Deny` forbids is not newly allowed.
        let allowed_or_denied = those(old, false).chain(those(new, true)).collect();
        let still_denied: Vec<&Statement<'_>> = those(new, true).collect();
        for (judged, covers) in [(those(new, false), allowed_or_denied), (those(old, true), still_denied)] {
            let unchanged: HashSet<&Statement<'_>, ahash::RandomState> = covers.iter().copied().collect();
            let edited = judged.filter(|statement| !unchanged.contains(statement));
            found.extend(edited.filter_map(|statement| Some((statement, self.news(statement, &covers)?))));
        }
        found
    }

    /// `None` if the statement is covered. Else what it has beyond its counterpart, or all that is
    /// uncovered if it has no counterpart.
    fn news(&mut self, statement: &Statement<'_>, covers: &[&Statement<'_>]) -> Option<Parts> {
        let covers = if self.spend(covers.len()) { covers } else { &[] };
        let atoms = statement.parts.each_ref().map(atoms);
        let mut is_new = atoms.each_ref().map(|atoms| vec![false; atoms.len()]);
        let applicable: Vec<&Statement<'_>> =
            covers.iter().copied().filter(|cover| self.is_no_stricter(cover, statement)).collect();
        if atoms.iter().any(Vec::is_empty) || self.is_covered(&atoms, 0, &applicable, &mut is_new) {
            return None;
        }
        let beyond = |judge: &mut Self, other: &Statement<'_>, part: usize| -> Vec<bool> {
            (0..atoms[part].len())
                .map(|at| is_new[part][at] && !judge.covers(&other.parts[part], atoms[part][at]))
                .collect()
        };
        let likeness = |other: &&Statement<'_>| {
            let news = [0, 1, 2].map(|part| beyond(self, other, part));
            let differing = news.iter().filter(|part| part.contains(&true)).count();
            let is_namesake = statement.sid.is_some() && statement.sid == other.sid;
            (other.denies == statement.denies && (is_namesake || differing <= 1)).then_some((
                !is_namesake,
                differing,
                news,
            ))
        };
        let shown =
            covers.iter().filter_map(likeness).min().map_or_else(|| is_new.clone(), |(_, _, news)| news);
        let named = |part: usize| {
            let chosen = atoms[part].iter().zip(&shown[part]).filter(|(_, is_shown)| **is_shown);
            let patterns = chosen.flat_map(|(atom, _)| match *atom {
                Atom::Only(pattern) => std::slice::from_ref(pattern),
                Atom::AllBut(patterns) => patterns,
            });
            let texts =
                patterns.map(|pattern| [pattern.kind, pattern.written].join(" ").trim_start().to_owned());
            (PARTS[part][usize::from(statement.parts[part].is_negated)], texts.collect::<Vec<String>>())
        };
        Some((0..PARTS.len()).map(named).filter(|(_, texts)| !texts.is_empty()).collect())
    }

    /// Whether every combination of the atoms from `part` on is covered. Marks those that are in one that is not.
    fn is_covered(
        &mut self,
        atoms: &[Vec<Atom<'_>>; 3],
        part: usize,
        covers: &[&Statement<'_>],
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
            let left: Vec<&Statement<'_>> =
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

    fn covers(&mut self, part: &Part<'_>, atom: Atom<'_>) -> bool {
        let mut own = part.patterns.iter().map(|pattern| &*pattern.text);
        match atom {
            Atom::Only(_) if !self.spend(part.patterns.len()) => false,
            Atom::Only(pattern) if part.is_negated => {
                own.all(|excluded| are_disjoint(excluded, &pattern.text))
            }
            Atom::Only(pattern) => own.any(|own| includes(own, &pattern.text)),
            Atom::AllBut(excluded) if !self.spend(part.patterns.len() * excluded.len()) => false,
            Atom::AllBut(excluded) if part.is_negated => {
                own.all(|own| excluded.iter().any(|other| includes(&other.text, own)))
            }
            Atom::AllBut(_) => own.any(|own| own == "*"),
        }
    }

    /// Whether the conditions of `cover` hold wherever those of `statement` do.
    fn is_no_stricter(&mut self, cover: &Statement<'_>, statement: &Statement<'_>) -> bool {
        let mut follows = |own: &Condition<'_>, wanted: &Condition<'_>| {
            self.spend(own.values.len() * wanted.values.len()) && implies(own, wanted)
        };
        cover.conditions.iter().all(|wanted| statement.conditions.iter().any(|own| follows(own, wanted)))
    }
}

fn implies(own: &Condition<'_>, wanted: &Condition<'_>) -> bool {
    let operator = wanted.operator;
    let is_stricter_twin = operator.replace("Like", "Equals") == own.operator && !operator.contains("Not");
    let is_comparable = own.operator == operator
        || operator.strip_suffix("IfExists") == Some(own.operator)
        || is_stricter_twin;
    let admits = |outer: &str, inner: &str| {
        let numbers = outer.parse::<f64>().ok().zip(inner.parse::<f64>().ok());
        match numbers {
            Some((outer, inner)) if operator.contains("LessThan") => inner <= outer,
            Some((outer, inner)) if operator.contains("GreaterThan") => inner >= outer,
            _ if operator.contains("IpAddress") => outer == inner || holds_range(outer, inner) == Some(true),
            _ if operator.contains("Like") || operator.contains("Arn") => includes(outer, inner),
            _ => outer == inner,
        }
    };
    let (inner, outer) = if operator.contains("Not") { (wanted, own) } else { (own, wanted) };
    is_comparable
        && own.key.eq_ignore_ascii_case(wanted.key)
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

/// Whether `outer` matches all that `inner` does. `*` is any text and `?` any character.
fn includes(outer: &str, inner: &str) -> bool {
    if !outer.contains('?') {
        return setwise_model::matches_pattern(outer, inner);
    }
    let fits = |(own, other): (char, char)| own == other || (own == '?' && other != '*');
    let (head, is_open) = outer.strip_suffix('*').map_or((outer, false), |head| (head, true));
    let (length, other_length) = (head.chars().count(), inner.chars().count());
    (length == other_length || (is_open && length < other_length))
        && head.chars().zip(inner.chars()).all(fits)
}

/// Whether no text matches both, as far as their beginnings and ends show.
fn are_disjoint(a: &str, b: &str) -> bool {
    let is_wild = |c: char| c == '*' || c == '?';
    let [heads, tails] = [
        [a, b].map(|pattern| pattern.split(is_wild).next().unwrap_or_default()),
        [a, b].map(|pattern| pattern.rsplit(is_wild).next().unwrap_or_default()),
    ];
    let is_outside = |plain: &str, other: &str| {
        !plain.contains(is_wild) && !other.contains('?') && !includes(other, plain)
    };
    is_outside(a, b)
        || is_outside(b, a)
        || !(heads[0].starts_with(heads[1]) || heads[1].starts_with(heads[0]))
        || !(tails[0].ends_with(tails[1]) || tails[1].ends_with(tails[0]))
}
