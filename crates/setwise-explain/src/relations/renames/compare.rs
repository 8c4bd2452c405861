//! Compares one old object with one new object, and ranks them as a pair.

use std::cmp::Reverse;

use setwise_model::View;

use super::RenameKind;
use super::candidates::name_and_key;
use super::edits::{Edits, KnownBy};
use super::evidence::{Evidence, Extent, Judge, Link};
use super::identity::{Identifier, lost_names};
use super::likeness::fits;
use super::modules::{ModuleMove, module_move};
use super::objects::{Object, Objects};
use super::old_texts::{Kept, OldTexts};
use super::reads::{Checker, Event, Outcome, Read};
use super::search::Pair;
use super::shifts::differ_in_one_index;
use crate::Action;
use crate::address::keys;
use crate::relations::{Map, Set};

/// The inputs of a search, which do not change during it.
pub(super) struct Context<'j, 'o, 'c> {
    pub(super) judge: Judge<'j, 'o, 'c>,
    /// By old object.
    pub(super) identifiers: &'o Map<usize, Vec<Identifier<'o>>>,
    /// By new object.
    pub(super) reads: Vec<Vec<Read<'c>>>,
    pub(super) texts: OldTexts<'c>,
    pub(super) edits: Edits<'c>,
}

/// What an earlier search found out, which makes the next one more cautious.
#[derive(Default)]
pub(super) struct Doubts {
    /// The types of which some object is really new.
    pub(super) growing: Set<usize>,
    /// The lists that did not shift.
    pub(super) reordered: Set<usize>,
}

/// What a search has found so far.
pub(super) struct Progress<'s, 'c> {
    /// By new object.
    pub(super) pairs: Vec<Option<Pair>>,
    pub(super) kept: Kept<'c>,
    module_moves: Set<ModuleMove<'c>>,
    /// The same moves, by their new module.
    pub(super) module_sources: Map<&'c str, Vec<&'c str>>,
    doubts: &'s Doubts,
}

impl<'s, 'c> Progress<'s, 'c> {
    pub(super) fn new(instances: usize, doubts: &'s Doubts) -> Self {
        let (module_moves, module_sources) = Default::default();
        Self { pairs: vec![None; instances], kept: Kept::default(), module_moves, module_sources, doubts }
    }

    /// Records that a module is renamed, and returns whether that was not known yet.
    pub(super) fn add_module_move(&mut self, modules @ (from, to): ModuleMove<'c>) -> bool {
        let is_news = self.module_moves.insert(modules);
        self.module_sources.entry(to).or_default().extend(is_news.then_some(from));
        is_news
    }

    /// The list in which an instance may have shifted.
    pub(super) fn list_of(&self, objects: &Objects<'_>, number: usize) -> Option<usize> {
        objects.list_of.get(&number).copied().filter(|list| !self.doubts.reordered.contains(list))
    }
}

/// An old object whose values agree with a new one's.
#[derive(Clone)]
pub(super) struct Comparison<'o> {
    pub(super) old: usize,
    /// `None` if the old object cannot move there. It then only shows that the values are not unique.
    pub(super) kind: Option<RenameKind>,
    pub(super) edited: Vec<&'o str>,
    /// The types of the objects that a local was taken to lead to.
    pub(super) guessed_types: Vec<usize>,
    is_in_list: bool,
    evidence: Evidence,
    rank: Rank,
}

/// Orders the pairs that have evidence. Greater is better, and earlier fields count first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    has_unique_value: bool,
    is_in_renamed_module: bool,
    edits: Reverse<usize>,
    links: usize,
    keeps_name_and_key: bool,
    /// As when a resource with `count` is renamed whole.
    keeps_keys: bool,
}

impl Comparison<'_> {
    /// Whether this old object agrees at least as well as `other`, so that agreeing values are no
    /// evidence for `other`.
    pub(super) fn is_rival_of(&self, other: &Self) -> bool {
        self.edited.len() <= other.edited.len() && (self.is_in_list || !other.is_in_list)
    }

    /// `None` without evidence. `is_alone` if neither object agrees as well with any other.
    pub(super) fn rank(&self, is_alone: bool) -> Option<(Rank, Extent)> {
        let value = self.evidence.value.filter(|_| is_alone);
        let extent = value.max(self.evidence.other).filter(|_| self.kind.is_some())?;
        Some((Rank { has_unique_value: value.is_some(), ..self.rank }, extent))
    }
}

/// What the reads of a new object show about an old one.
#[derive(Default)]
struct Links<'c> {
    links: Vec<Link<'c>>,
    guessed_types: Vec<usize>,
}

impl<'o, 'c> Context<'_, 'o, 'c> {
    /// `None` if they do not agree. Adds to `awaited` what could change that.
    pub(super) fn compare(
        &self,
        progress: &Progress<'_, 'c>,
        pair @ [old, new]: [Object<'o, 'c>; 2],
        awaited: &mut Vec<Event>,
    ) -> Option<Comparison<'o>> {
        let objects = self.judge.objects;
        let list = progress.list_of(objects, new.number);
        let is_in_list = list.is_some() && list == progress.list_of(objects, old.number);
        let is_itself = old.number == new.number;
        let is_rename = !is_in_list
            && [old, new].map(|own| objects.action(own.number)) == [Action::Delete, Action::Create];
        let is_in_renamed_module = is_rename
            && module_move(old.address, new.address).is_some_and(|own| progress.module_moves.contains(&own));

        let is_shared = |own: &&Identifier<'_>| {
            own.within(new.likeness)
                .is_some_and(|value| value.any(&View::is_scalar) && fits(Some(own.value), Some(value)))
        };
        let shared: Vec<Identifier<'_>> =
            self.identifiers[&old.number].iter().filter(is_shared).copied().collect();
        let known_by = match () {
            () if is_in_renamed_module => KnownBy::Module,
            () if shared.iter().any(Identifier::is_true_name) => KnownBy::Name,
            () => KnownBy::Nothing,
        };
        let edited = self.edits.between(old, new, known_by)?;
        let reads = &self.reads[new.number];
        let is_read = |name: &str| reads.iter().any(|read| read.attribute == name);
        if is_rename && !is_in_renamed_module && !lost_names(old, new).all(is_read) {
            return None;
        }
        let Links { links, guessed_types } =
            self.links(progress, reads.iter(), pair, is_in_renamed_module, awaited)?;

        let (kind, mut evidence) = match () {
            () if is_itself => (
                Some(RenameKind::Rename),
                Evidence { value: Some(Extent::Object), other: Some(Extent::Object) },
            ),
            () if is_rename => (Some(RenameKind::Rename), self.judge.weigh(pair, &shared, &links)),
            () if is_in_list && differ_in_one_index(old.address, new.address) => {
                (Some(RenameKind::Shift), Evidence { value: Some(Extent::Object), other: None })
            }
            () => (None, Evidence::default()),
        };
        evidence.other = evidence.other.max(is_in_renamed_module.then_some(Extent::Object));
        let rank = Rank {
            has_unique_value: false,
            is_in_renamed_module,
            edits: Reverse(edited.len()),
            links: links.len(),
            keeps_name_and_key: name_and_key(old.address) == name_and_key(new.address),
            keeps_keys: new.address.contains('[')
                && keys(old.address).eq(keys(new.address))
                && objects.have_equal_counts(old.address, new.address),
        };
        Some(Comparison { old: old.number, kind, edited, guessed_types, is_in_list, evidence, rank })
    }

    /// Compares a replaced instance with its own old version. If it is replaced only for what it reads,
    /// and all of that is just renamed, it is the same object.
    pub(super) fn compare_in_place(
        &self,
        progress: &Progress<'_, 'c>,
        new: Object<'o, 'c>,
        forcing: &[&str],
        awaited: &mut Vec<Event>,
    ) -> Option<Comparison<'o>> {
        let old = self.judge.objects.stored(new.number)?;
        let reads =
            self.reads[new.number].iter().filter(|read| forcing.binary_search(&read.attribute).is_ok());
        let agree = forcing.iter().all(|name| fits(old.likeness.get(name), new.likeness.get(name)));
        if forcing.is_empty() || reads.clone().count() < forcing.len() || !agree {
            return None;
        }
        Some(Comparison {
            old: old.number,
            kind: Some(RenameKind::Rename),
            edited: Vec::new(),
            guessed_types: self.links(progress, reads, [old, new], false, awaited)?.guessed_types,
            is_in_list: false,
            evidence: Evidence { value: None, other: Some(Extent::Object) },
            rank: Rank::default(),
        })
    }

    /// `None` if the old object held a value other than the one that the new object reads.
    fn links<'r>(
        &self,
        progress: &Progress<'_, 'c>,
        reads: impl Iterator<Item = &'r Read<'c>>,
        pair @ [old, _]: [Object<'o, 'c>; 2],
        allows_unexplained: bool,
        awaited: &mut Vec<Event>,
    ) -> Option<Links<'c>>
    where
        'c: 'r,
    {
        let objects = self.judge.objects;
        let Progress { pairs, kept, doubts, .. } = progress;
        let checker = Checker { objects, texts: &self.texts, kept, pairs, growing: &doubts.growing };
        let mut found = Links::default();
        for read in reads {
            match checker.check(read, pair, awaited) {
                Outcome::Holds { source, is_guess } => {
                    let (from, to) = (objects.stored(pairs[source].as_ref()?.old)?, objects.planned(source)?);
                    let uses_key =
                        read.key.as_deref().is_some_and(|key| keys(old.address).all(|own| own != key));
                    found.links.push(Link { addresses: [from.address, to.address], uses_key });
                    found.guessed_types.extend(is_guess.then_some(to.type_number));
                }
                Outcome::Neutral => {}
                Outcome::Unexplained if allows_unexplained => {}
                Outcome::Unexplained | Outcome::Differs => return None,
            }
        }
        Some(found)
    }
}
