//! Finds, without trying all pairs, which elements are worth comparing.
//!
//! Elements are indexed by each feature, and by *signatures* for when only a combination is
//! rare: all features, all but one column, all that an unknown leaves, and pairs of the rarest.

use smallvec::SmallVec;

use setwise_zero::mix;

use crate::buckets::Buckets;
use crate::leaves::ColumnId;
use crate::profile::{Held, Profile, Profiles, Spread, UNIQUE_STRING};
use crate::{AFTER, BEFORE};

/// A feature or signature that more elements of one side share does not nominate them all.
const MOST_HOLDERS: usize = 16;
/// A shared default weighs less than this, and nothing is lost by passing it over.
const NEGLIGIBLE: u64 = UNIQUE_STRING / 100;
/// No further group is read for an element that has this many candidates.
const MOST_CANDIDATES: usize = 32;
/// Comparing two elements takes time in the size of both, so one that is this many times as large
/// as its candidates keeps only [`MOST_CANDIDATES`] of them.
const LOPSIDED: usize = 16;
/// So many different layouts of unknowns get a signature of their own.
const MOST_PATTERNS: usize = 8;
/// So many of an element's rarest features are combined in pairs.
const COMBINED_FEATURES: usize = 4;

/// Numbers of open elements: earlier, then later.
pub(crate) type Candidate = (u32, u32);

/// The elements in play, by their numbers in [`Profiles`], and what breaks ties among them.
#[derive(Clone, Copy)]
pub(crate) struct Field<'f> {
    pub(crate) playing: &'f [Vec<u32>; 2],
    pub(crate) ranks: &'f [Vec<u64>; 2],
}

#[derive(Debug, Default)]
pub(crate) struct Candidates {
    /// In any order, and perhaps repeated.
    pub(crate) pairs: Vec<Candidate>,
    /// Whether a bound kept out some element that shares a feature.
    pub(crate) incomplete: bool,
}

impl Candidates {
    /// Unless `thorough`, an element that shares a feature with just one other needs no signatures.
    pub(crate) fn find(profiles: &Profiles<'_>, field: Field<'_>, thorough: bool) -> Self {
        let mut found = Self::default();
        found.by_feature(profiles, field);
        if thorough || found.incomplete {
            found.by_signature(profiles, field, thorough);
        }
        found.thin_out_lopsided(profiles, field);
        found
    }

    /// Many small elements that were merged into a large one all nominate it. Those that share
    /// the most weight with it stay.
    fn thin_out_lopsided(&mut self, profiles: &Profiles<'_>, field: Field<'_>) {
        let held = |side: usize, number: u32| profiles.get(side, number as usize).held;
        let is_lopsided = |&mut (a, b): &mut Candidate| {
            let large = held(AFTER, b).len();
            large > MOST_CANDIDATES && large > LOPSIDED * held(BEFORE, a).len()
        };
        let mut lopsided: Vec<Candidate> = self.pairs.extract_if(.., is_lopsided).collect();
        lopsided.sort_by_cached_key(|&(a, b)| {
            let place = |held: &Held| (held.column, held.feature);
            let is_shared = |own: &&Held| held(AFTER, b).binary_search_by_key(&place(own), place).is_ok();
            let shared: u64 = held(BEFORE, a).iter().filter(is_shared).map(|own| u64::from(own.weight)).sum();
            (b, std::cmp::Reverse(shared), field.ranks[BEFORE][a as usize], a)
        });
        lopsided.dedup();
        for suitors in lopsided.chunk_by(|x, y| x.1 == y.1) {
            self.incomplete |= suitors.len() > MOST_CANDIDATES;
            self.pairs.extend(suitors.iter().take(MOST_CANDIDATES));
        }
    }

    fn by_feature(&mut self, profiles: &Profiles<'_>, field: Field<'_>) {
        let holdings = field.playing[AFTER].iter().flat_map(|&number| {
            profiles.get(AFTER, number as usize).held.iter().map(move |held| (held.feature, number))
        });
        let holders = Buckets::new(profiles.features.len(), holdings);
        let mut groups: SmallVec<[(&Held, &[u32]); 16]> = SmallVec::new();
        let mut own: SmallVec<[u32; 64]> = SmallVec::new();
        for &number in &field.playing[BEFORE] {
            groups.clear();
            for held in profiles.get(BEFORE, number as usize).held {
                let group = holders.get(held.feature);
                self.incomplete |= group.len() > MOST_HOLDERS && u64::from(held.weight) > NEGLIGIBLE;
                if (1..=MOST_HOLDERS).contains(&group.len()) {
                    groups.push((held, group));
                }
            }
            // The order matters only if some groups may go unread.
            if groups.iter().map(|(_, group)| group.len()).sum::<usize>() > MOST_CANDIDATES {
                groups.sort_unstable_by_key(|(held, group)| (group.len(), profiles.key(held)));
            }
            own.clear();
            for (_, group) in &groups {
                if own.len() >= MOST_CANDIDATES {
                    self.incomplete = true;
                    break;
                }
                for candidate in *group {
                    if !own.contains(candidate) {
                        own.push(*candidate);
                    }
                }
            }
            // Pairs that are in order already cost little to sort later.
            own.sort_unstable();
            self.pairs.extend(own.iter().map(|&other| (number, other)));
        }
    }

    fn by_signature(&mut self, profiles: &Profiles<'_>, field: Field<'_>, thorough: bool) {
        let patterns = common_patterns(profiles, field);
        let signed = [BEFORE, AFTER].into_iter().flat_map(|side| {
            field.playing[side].iter().map(move |&number| (side, number, profiles.get(side, number as usize)))
        });
        let signed: Vec<_> = signed
            .filter(|(_, _, profile)| {
                thorough || profile.held.iter().all(|held| held.spread == Spread::Other)
            })
            .collect();
        let besides_columns = 1 + patterns.len() + COMBINED_FEATURES * (COMBINED_FEATURES - 1) / 2;
        let most = signed.iter().map(|(_, _, profile)| profile.held.len() + besides_columns).sum();
        let mut index: Vec<(u64, u8, u32)> = Vec::with_capacity(most);
        for (side, number, profile) in signed {
            let mut add = |signature: u64| index.push((signature, side as u8, number));
            let keys = profile.held.iter().filter(|held| !held.is_hint && !profiles.is_masked(held.column));
            remainders(keys.map(|held| (held.column, profiles.key(held))), &mut add);
            patterns.iter().for_each(|pattern| add(known_part(profiles, profile, pattern)));
            rare_combinations(profiles, profile, &mut add);
        }
        index.sort_unstable();
        index.dedup();
        for group in index.chunk_by_mut(|a, b| a.0 == b.0) {
            let (before, after) =
                group.split_at_mut(group.partition_point(|entry| usize::from(entry.1) == BEFORE));
            if before.len().max(after.len()) <= MOST_HOLDERS {
                self.pairs.extend(before.iter().flat_map(|a| after.iter().map(|b| (a.2, b.2))));
            } else if thorough && !before.is_empty() && !after.is_empty() {
                // The signature cannot tell them apart, so each is offered one of the others.
                // Identical elements must stand in the same order in every group.
                before.sort_unstable_by_key(|entry| (field.ranks[BEFORE][entry.2 as usize], entry.2));
                after.sort_unstable_by_key(|entry| (field.ranks[AFTER][entry.2 as usize], entry.2));
                self.pairs.extend(before.iter().zip(after).map(|(a, b)| (a.2, b.2)));
                self.incomplete = true;
            }
        }
    }
}

/// The sum of all keys, and that sum without each column in turn. Keys come sorted by column.
pub(crate) fn remainders(keys: impl Iterator<Item = (ColumnId, u64)> + Clone, mut visit: impl FnMut(u64)) {
    let whole = keys.clone().fold(0_u64, |sum, (_, key)| sum.wrapping_add(key));
    visit(whole);
    let mut keys = keys.peekable();
    while let Some((column, key)) = keys.next() {
        let mut rest = whole.wrapping_sub(key);
        while let Some((_, key)) = keys.next_if(|next| next.0 == column) {
            rest = rest.wrapping_sub(key);
        }
        visit(rest);
    }
}

/// The commonest layouts of wildcards, each with a hash of it.
fn common_patterns<'p>(profiles: &'p Profiles<'_>, field: Field<'_>) -> Vec<(u64, &'p [ColumnId])> {
    let mut layouts: Vec<(u64, &[ColumnId])> = [BEFORE, AFTER]
        .into_iter()
        .flat_map(|side| {
            field.playing[side].iter().map(move |&number| profiles.get(side, number as usize).wildcards)
        })
        .filter(|wildcards| !wildcards.is_empty())
        .map(|wildcards| {
            let hash =
                wildcards.iter().fold(1_u64, |sum, &column| sum.wrapping_add(profiles.columns[column].hash));
            (hash, wildcards)
        })
        .collect();
    layouts.sort_unstable_by_key(|layout| layout.0);
    let mut runs: Vec<_> = layouts.chunk_by(|a, b| a.0 == b.0).collect();
    runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
    runs.into_iter().take(MOST_PATTERNS).map(|run| run[0]).collect()
}

fn known_part(profiles: &Profiles<'_>, profile: Profile<'_>, &(hash, wildcards): &(u64, &[ColumnId])) -> u64 {
    let known = profile.held.iter().filter(|held| !held.is_hint && !profiles.covers(wildcards, held.column));
    known.fold(mix(hash, 0), |sum, held| sum.wrapping_add(profiles.key(held)))
}

/// Pairs of the rarest features that are too common to nominate alone.
fn rare_combinations(profiles: &Profiles<'_>, profile: Profile<'_>, mut visit: impl FnMut(u64)) {
    let common = |held: &Held| {
        let feature = profiles.feature(held);
        (feature.open[BEFORE] > 0 && feature.open[AFTER] as usize > MOST_HOLDERS)
            .then(|| (feature.holders(), profiles.key(held)))
    };
    let mut rarest: SmallVec<[(u32, u64); 16]> = profile.held.iter().filter_map(common).collect();
    rarest.sort_unstable();
    rarest.truncate(COMBINED_FEATURES);
    for (index, first) in rarest.iter().enumerate() {
        rarest[index + 1..].iter().for_each(|second| visit(mix(first.1, second.1)));
    }
}
