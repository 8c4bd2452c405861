//! Finds the objects that a plan would destroy or rewrite only because their address changes.
//!
//! The destroyed resources of a type are one collection and the created ones the other; so are
//! the earlier and later instances of a `count`. They are [paired](pairs) as elements are. What a
//! new resource reads from other new ones is unknown, and fits anything at first. Each round fills
//! in what the pairs so far say, which tells look-alikes apart. In the end a pair is kept only if
//! its [pointers] lead to the objects that the old resource pointed to.

mod blocks;
mod edits;
mod likeness;
mod pairs;
mod pointers;
mod shifts;

use std::collections::BTreeMap;

use setwise_wire::Mode;

use super::changed::Changed;
use super::references::References;
use crate::address::split_key;
use crate::{Action, Review};
use pairs::Hint;
use pointers::Pointers;

/// Look-alikes that are further than this from anything distinctive get no advice.
const MOST_ROUNDS: usize = 12;

/// One object, at two addresses.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rename {
    /// Its plan's position in [`Review::plans`].
    pub plan: usize,
    /// Where the state has it.
    pub from: String,
    /// Where the configuration has it.
    pub to: String,
    /// Why the two differ.
    pub kind: RenameKind,
    /// The attributes that are edited too. A plan does not say whether that would replace it.
    pub edited: Vec<String>,
}

/// Why an object's address changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RenameKind {
    /// A destroyed and a created resource are one object.
    Rename,
    /// A `count` list lost or gained an item, and the instances after it slid.
    Shift,
}

/// A `moved` block. It may cover all instances of a resource, or a whole module.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Move {
    /// Its plan's position in [`Review::plans`].
    pub plan: usize,
    /// Its `from`.
    pub from: String,
    /// Its `to`.
    pub to: String,
    /// The renames that it covers, as positions in [`Review::renames`].
    pub renames: Vec<usize>,
    /// Whether a key in it is a secret and was taken out, so that it cannot be pasted as it is.
    pub hides_a_key: bool,
}

/// Instances that may be each other.
struct Batch {
    kind: RenameKind,
    old: Vec<usize>,
    new: Vec<usize>,
}

/// The pairs so far, by instance.
struct Origins {
    /// Whose old object is this one's new one.
    origin: Vec<Option<Origin>>,
    /// The reverse.
    successor: Vec<Option<usize>>,
}

#[derive(Clone)]
struct Origin {
    old: usize,
    kind: RenameKind,
    edited: Vec<String>,
}

impl Origins {
    fn join(&mut self, new: usize, origin: Origin) {
        self.successor[origin.old] = Some(new);
        self.origin[new] = Some(origin);
    }

    fn part(&mut self, new: usize) {
        self.origin[new].take().into_iter().for_each(|origin| self.successor[origin.old] = None);
    }

    fn old_of(&self, new: usize) -> Option<usize> {
        self.origin[new].as_ref().map(|origin| origin.old)
    }
}

#[derive(Default)]
pub(super) struct Found {
    /// Each with the positions of its two resources, where they are selected.
    renames: Vec<(Rename, [Option<usize>; 2])>,
    moves: Vec<Move>,
}

impl Found {
    pub(super) fn record(self, review: &mut Review) {
        let first = review.renames.len();
        for (rename, [from, to]) in self.renames {
            from.into_iter().for_each(|from| review.resources[from].leaves_by = Some(review.renames.len()));
            to.into_iter().for_each(|to| review.resources[to].arrives_by = Some(review.renames.len()));
            review.renames.push(rename);
        }
        for mut block in self.moves {
            block.renames.iter_mut().for_each(|position| *position += first);
            review.moves.push(block);
        }
    }
}

pub(super) fn find<'c>(changed: &'c Changed<'c>, references: &mut References<'c>) -> Found {
    let instances = &changed.instances;
    let mut batches = shifts::batches(changed);
    let families = batches.len();
    batches.extend(by_type(changed));
    if batches.is_empty() {
        return Found::default();
    }
    let mut origins = Origins { origin: vec![None; instances.len()], successor: vec![None; instances.len()] };
    let pointers = Pointers::new(changed, references, &batches);
    pointers.keep_in_place(&mut origins, &batches[..families]);
    let pairer = pairs::Pairer::new(changed, &pointers);
    for hint in [Hint::None, Hint::NameAndKey, Hint::Keys] {
        for round in 0..MOST_ROUNDS {
            // An address is the last resort, and what it settles may settle others by their values.
            let hint = if round == 0 { hint } else { Hint::None };
            let mut has_grown = false;
            for batch in &batches {
                has_grown |= pairer.pair(batch, hint, &mut origins);
            }
            if !has_grown {
                break;
            }
        }
    }
    batches[..families].iter().for_each(|family| shifts::keep_if_slid(changed, family, &mut origins));
    pointers.drop_unfounded(&mut origins);

    let (mut renames, mut moved) = (Vec::new(), Vec::new());
    for (to, origin) in instances.iter().zip(origins.origin) {
        let Some(Origin { old, kind, edited }) = origin else { continue };
        let from = &instances[old];
        // A block without keys would move every instance, and the resource is still there.
        let is_unwritable = from.findings.reason.as_deref() == Some("delete_because_wrong_repetition")
            && [from, to].iter().all(|instance| split_key(instance.address).1.is_empty());
        if from.address != to.address && from.position.or(to.position).is_some() && !is_unwritable {
            moved.extend((kind == RenameKind::Rename).then_some((renames.len(), from.address, to.address)));
            let [old, new] = [from, to].map(|instance| instance.findings.address.clone());
            renames.push((
                Rename { plan: changed.plan, from: old, to: new, kind, edited },
                [from.position, to.position],
            ));
        }
    }
    Found { renames, moves: blocks::cover(changed, &moved) }
}

fn by_type(changed: &Changed<'_>) -> Vec<Batch> {
    let mut batches: BTreeMap<(&str, &str), Batch> = BTreeMap::new();
    for (number, instance) in changed.instances.iter().enumerate() {
        let resource = instance.entry.resource;
        if resource.mode == Mode::Managed && matches!(instance.action(), Action::Create | Action::Delete) {
            let empty = || Batch { kind: RenameKind::Rename, old: Vec::new(), new: Vec::new() };
            let batch = batches.entry((&resource.type_name, &resource.provider)).or_insert_with(empty);
            if instance.action() == Action::Create { &mut batch.new } else { &mut batch.old }.push(number);
        }
    }
    batches.into_values().filter(|batch| !batch.old.is_empty() && !batch.new.is_empty()).collect()
}
