//! Finds the pairs, in rounds.
//!
//! In each round some new objects are compared with their candidates, and two objects are paired if
//! each is the other's only best choice. A pair may settle what other objects read, or show that a
//! module is renamed. Only the objects that this concerns take part in the next round.

use std::cell::RefCell;
use std::cmp::{Ordering, Reverse};

use super::RenameKind;
use super::candidates::{Candidates, MOST_CANDIDATES};
use super::compare::{Comparison, Context, Doubts, Progress, Rank};
use super::edits::Edits;
use super::evidence::{Extent, Judge};
use super::identity::identifiers;
use super::modules::{ModuleMove, Modules, module_move};
use super::objects::{Object, Objects, forcing};
use super::old_texts::OldTexts;
use super::reads::{Event, Read};
use super::{shifts, whole_modules};
use crate::Action;
use crate::relations::references::References;
use crate::relations::{Map, Set};

/// After this many rounds, an object waits until no other has anything to do. After four times as many,
/// it is given up.
const EAGER_ROUNDS: u8 = 8;
/// After this many searches that each ended with a new doubt, the next one assumes every doubt.
const MOST_SEARCHES: usize = 3;

/// An old object is compared with at most this many new ones that are far smaller than it.
const MOST_SMALLER: usize = 64;

/// The old object that a new one is paired with.
#[derive(Clone)]
pub(super) struct Pair {
    pub(super) old: usize,
    pub(super) kind: RenameKind,
    pub(super) edited: Vec<String>,
}

/// The pair of each instance's new object.
///
/// Three things show only at the end: that a list was reordered and did not shift, that a local may
/// lead to an object that is really new, and that a module which looked renamed as a whole reads
/// something else than before. The search is then made again with that doubt.
pub(super) fn pairs<'c>(objects: &Objects<'c>, references: &mut References<'c>) -> Vec<Option<Pair>> {
    let changed = objects.changed;
    let mut reads: Vec<Vec<Read<'c>>> = changed.instances.iter().map(|_| Vec::new()).collect();
    let mut reading = Set::default();
    for new in objects.all_planned() {
        let names = changed.instances[new.number].unknown_attributes(None);
        reads[new.number] =
            names.filter_map(|name| Read::new(changed, references, new.number, name)).collect();
        reading.extend(reads[new.number].iter().map(|read| (new.type_number, read.attribute)));
    }
    let identifiers: Map<_, _> = objects.all_stored().map(|old| (old.number, identifiers(old))).collect();
    let (candidates, modules) = (Candidates::new(objects, &identifiers), Modules::new(objects, &identifiers));
    let context = Context {
        judge: Judge {
            objects,
            candidates: &candidates,
            modules: &modules,
            references: RefCell::new(references),
        },
        identifiers: &identifiers,
        texts: OldTexts::new(objects, &reading),
        edits: Edits::new(objects),
        reads,
    };

    let mut doubts = Doubts::default();
    let mut whole = whole_modules::renamed(objects, &modules, &context.edits);
    for searches in 1.. {
        let (pairs, guessed) = Search::new(&context, &doubts, &whole).run();
        let assumed = whole.len();
        whole.retain(|(_, to)| modules.created_in(to).iter().all(|&new| pairs[new].is_some()));
        let is_new = |new: &Object<'_, '_>| {
            objects.action(new.number) == Action::Create && pairs[new.number].is_none()
        };
        let growing: Set<usize> = objects.all_planned().filter(is_new).map(|new| new.type_number).collect();
        let lists = 0..objects.lists.len();
        let reordered: Vec<usize> = lists
            .clone()
            .filter(|&list| shifts::is_no_shift(changed, &objects.lists[list], &pairs))
            .collect();
        if reordered.is_empty() && guessed.is_disjoint(&growing) && whole.len() == assumed {
            return pairs;
        }
        doubts.growing.extend(growing);
        doubts.reordered.extend(reordered);
        if searches == MOST_SEARCHES {
            doubts.growing.extend(objects.all_planned().map(|new| new.type_number));
            doubts.reordered.extend(lists);
            whole.clear();
        }
    }
    unreachable!("a search that doubts everything finds no new doubt")
}

struct Search<'s, 'j, 'o, 'c> {
    context: &'s Context<'j, 'o, 'c>,
    progress: Progress<'s, 'c>,
    /// The old objects that are paired, or given up.
    closed: Set<usize>,
    /// For each old object, the best rank that a new one has had with it, and that new one unless several had.
    best_claim: Map<usize, (Rank, Option<usize>)>,
    /// For each old object, the fewest edits with which a new one agrees, and that new one unless several do.
    closest: Map<usize, (Reverse<usize>, Option<usize>)>,
    waiting: Map<Event, Vec<usize>>,
    /// For each new module that some old one is known to move to, its objects that may still be paired.
    open_in: Map<&'c str, Vec<usize>>,
    rounds: Vec<u8>,
    /// For each old object, with how many far smaller ones it has been compared.
    smaller: Map<usize, usize>,
    /// The types of the objects that a local was taken to lead to.
    guessed: Set<usize>,
}

/// Keeps the greatest score, and who had it if only one did.
fn note<S: Ord + Copy>(scores: &mut Map<usize, (S, Option<usize>)>, old: usize, score: S, new: usize) {
    let best = scores.entry(old).or_insert((score, Some(new)));
    match score.cmp(&best.0) {
        Ordering::Greater => *best = (score, Some(new)),
        Ordering::Equal if best.1 != Some(new) => best.1 = None,
        _ => {}
    }
}

impl<'s, 'j, 'o, 'c> Search<'s, 'j, 'o, 'c> {
    fn new(context: &'s Context<'j, 'o, 'c>, doubts: &'s Doubts, renamed: &[ModuleMove<'c>]) -> Self {
        let count = context.reads.len();
        let mut progress = Progress::new(count, doubts);
        renamed.iter().for_each(|&modules| _ = progress.add_module_move(modules));
        Self {
            context,
            progress,
            closed: Set::default(),
            best_claim: Map::default(),
            closest: Map::default(),
            waiting: Map::default(),
            open_in: Map::default(),
            rounds: vec![0; count],
            smaller: Map::default(),
            guessed: Set::default(),
        }
    }

    fn run(mut self) -> (Vec<Option<Pair>>, Set<usize>) {
        let mut next: Vec<usize> = self.context.judge.objects.all_planned().map(|new| new.number).collect();
        for &new in &next {
            for source in self.context.reads[new].iter().flat_map(Read::likely_sources) {
                self.waiting.entry(Event::Paired(source.instance)).or_default().push(new);
            }
        }
        let mut later = Vec::new();
        while !next.is_empty() || !later.is_empty() {
            let mut now = std::mem::take(if next.is_empty() { &mut later } else { &mut next });
            now.sort_unstable();
            now.dedup();
            now.retain(|&new| self.progress.pairs[new].is_none() && self.rounds[new] < 4 * EAGER_ROUNDS);
            for new in self.round(&now) {
                if self.rounds[new] < EAGER_ROUNDS { &mut next } else { &mut later }.push(new);
            }
        }
        (self.progress.pairs, self.guessed)
    }

    /// Returns the new objects that the pairs of this round concern.
    fn round(&mut self, numbers: &[usize]) -> Vec<usize> {
        let objects = self.context.judge.objects;
        let compared: Vec<_> = numbers
            .iter()
            .filter_map(|&number| objects.planned(number))
            .map(|new| (new, self.compare_all(new)))
            .collect();
        let mut choices = Vec::new();
        for (new, (comparisons, has_all)) in compared {
            let mut ranked = Vec::new();
            for own in comparisons.iter().filter(|own| !self.closed.contains(&own.old)) {
                let is_rival = |other: &Comparison<'_>| other.old != own.old && other.is_rival_of(own);
                let is_alone = has_all
                    && !comparisons.iter().any(is_rival)
                    && self.closest.get(&own.old).is_some_and(|closest| closest.1 == Some(new.number));
                if let Some((rank, extent)) = own.rank(is_alone) {
                    note(&mut self.best_claim, own.old, rank, new.number);
                    // A guess matters even if it only keeps another pair from being made.
                    self.guessed.extend(&own.guessed_types);
                    ranked.push((rank, extent, own));
                }
            }
            ranked.sort_by_key(|(rank, ..)| Reverse(*rank));
            if let [(rank, extent, best), ref rest @ ..] = ranked[..]
                && rest.first().is_none_or(|second| second.0 < rank)
            {
                choices.push((new, rank, extent, best.clone()));
            }
        }
        let (mut concerned, mut renamed_modules) = (Vec::new(), Vec::new());
        for (new, rank, extent, choice) in choices {
            let (Some(old), Some(kind)) = (objects.stored(choice.old), choice.kind) else { continue };
            if self.best_claim[&old.number] != (rank, Some(new.number)) {
                continue;
            }
            self.closed.insert(old.number);
            let edited = choice.edited.iter().map(|&name| name.into()).collect();
            self.progress.pairs[new.number] = Some(Pair { old: old.number, kind, edited });
            let kept = self.progress.kept.add(&self.context.texts, old, new);
            for event in kept.into_iter().map(Event::Kept).chain([Event::Paired(new.number)]) {
                concerned.extend(self.waiting.remove(&event).into_iter().flatten());
            }
            if let Some(modules) = module_move(old.address, new.address).filter(|_| extent == Extent::Module)
            {
                renamed_modules.extend(self.progress.add_module_move(modules).then_some(modules.1));
            }
        }
        renamed_modules.sort_unstable();
        renamed_modules.dedup();
        for module in renamed_modules {
            let open = self
                .open_in
                .entry(module)
                .or_insert_with(|| self.context.judge.modules.created_in(module).into());
            open.retain(|&new| self.progress.pairs[new].is_none() && self.rounds[new] < EAGER_ROUNDS);
            concerned.extend(&*open);
        }
        concerned
    }

    /// Whether the work limit allows this comparison, which costs as much as the larger object. An old
    /// object that misses a comparison may have had a better partner, so it pairs with none.
    fn can_afford(&mut self, old: Object<'_, '_>, new: Object<'_, '_>) -> bool {
        if old.size <= 1024 + 16 * new.size {
            return true;
        }
        let compared = self.smaller.entry(old.number).or_default();
        *compared += 1;
        self.closed.extend((*compared > MOST_SMALLER).then_some(old.number));
        *compared <= MOST_SMALLER
    }

    /// The old objects that agree with a new one, and whether there can be no others.
    fn compare_all(&mut self, new: Object<'o, 'c>) -> (Vec<Comparison<'o>>, bool) {
        let Context { judge, texts, reads, .. } = self.context;
        let objects = judge.objects;
        self.rounds[new.number] += 1;
        let mut awaited = Vec::new();
        let is_in_list = self.progress.list_of(objects, new.number).is_some();
        let (comparisons, has_all) = if objects.action(new.number) == Action::Create || is_in_list {
            let by_source = reads[new.number].iter().flat_map(|read| {
                let samples = read.likely_sources().filter_map(|source| self.progress.kept.sample(source));
                samples.filter_map(|text| texts.holders(new.type_number, read.attribute, text))
            });
            let mut lists = judge.candidates.by_value(new);
            lists.extend(
                by_source.min_by_key(|holders| holders.len()).filter(|own| own.len() <= MOST_CANDIDATES),
            );
            let mut has_all = !lists.is_empty();
            let mut numbers = judge.modules.counterparts(new.address, &self.progress.module_sources);
            numbers.extend(
                lists.into_iter().chain(judge.candidates.by_address(new)).flatten().chain([&new.number]),
            );
            numbers.sort_unstable();
            numbers.dedup();
            let mut comparisons = Vec::new();
            for old in numbers
                .into_iter()
                .filter_map(|old| objects.stored(old))
                .filter(|old| old.type_number == new.type_number)
            {
                if self.can_afford(old, new) {
                    comparisons.extend(self.context.compare(&self.progress, [old, new], &mut awaited));
                } else {
                    has_all = false;
                }
            }
            (comparisons, has_all)
        } else {
            let forcing = forcing(&objects.changed.instances[new.number]);
            (Vec::from_iter(self.context.compare_in_place(&self.progress, new, &forcing, &mut awaited)), true)
        };
        for event in awaited {
            let waiting = self.waiting.entry(event).or_default();
            waiting.extend((waiting.last() != Some(&new.number)).then_some(new.number));
        }
        for own in comparisons.iter().filter(|own: &&Comparison<'_>| own.kind.is_some()) {
            note(&mut self.closest, own.old, Reverse(own.edited.len()), new.number);
        }
        (comparisons, has_all)
    }
}
