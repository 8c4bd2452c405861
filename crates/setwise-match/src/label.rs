//! Chooses the label by which a path names an element, such as `[name="web"]` in `ingress[name="web"].port`.
//!
//! A label has the fewest attributes, up to four, that tell the element from the others. It prefers
//! a name, and values that the edit did not change. It holds no secret unless asked to.

use std::cmp::Reverse;
use std::collections::HashMap;

use setwise_model::{Kind, NameHint, Step, Type, View, push_quoted};
use setwise_zero::{Lens, canonical_text, fold_case, hash_bytes, mix, scalar_fingerprint};

use crate::leaves::{ColumnId, Columns, Leaf, Role};
use crate::{LONGEST_LABEL, Order, Pairing};

/// The most attributes in one label.
const MOST_PARTS: usize = 4;
/// A value longer than this labels an element only if nothing else does.
const COMFORTABLE_LENGTH: usize = 48;

/// An element, by its position before and after.
pub type Positions = (Option<usize>, Option<usize>);

#[derive(Clone, Copy)]
struct Part<'a> {
    column: ColumnId,
    key: u64,
    /// How many subjects of its class have it. Kept only while its subject wants a label.
    sharing: u32,
    value: View<'a>,
    /// The partner has it too, so it names the element in both versions.
    lasts: bool,
    /// It is an attribute of the element itself, not a member or part of one.
    is_attribute: bool,
    /// It has split its class already, so a label would only repeat it.
    is_used: bool,
}

/// An element to be labelled. The two elements of a pair are one subject.
struct Labelled {
    parts: std::ops::Range<usize>,
    /// Equal for subjects that the parts chosen so far do not tell apart.
    class: u64,
}

/// The path step of each `wanted` element; `None` where the collection's path says enough.
/// Unless `reveal`, no sensitive value is used. Linear in the size of the collections.
pub fn labels(
    sides: [View<'_>; 2],
    pairing: &Pairing,
    wanted: &[Positions],
    reveal: bool,
) -> Vec<Option<Step>> {
    let [before, after] = sides;
    let flags = &after.shape().flags;
    let lone = before.count().max(after.count()) == 1;
    let is_untyped = matches!(after.shape().ty, Type::Untyped);
    let secret = !reveal && (before.is_sensitive() || after.is_sensitive());
    let named = if secret
        || (lone && (flags.at_most_one || is_untyped || !has_name(after.children().chain(before.children()))))
    {
        vec![Vec::new(); wanted.len()]
    } else {
        // A list's position serves, unless an element has a name or a caption.
        let names_only = lone || pairing.order() == Order::Ordered;
        Table::new(sides, pairing, wanted, reveal).choose(names_only)
    };
    let step = |(label, &(from, to)): (Vec<(String, String)>, &Positions)| {
        let element = to.map(|index| after.child(index)).or(from.map(|index| before.child(index)))?;
        let has_parts = element.has_names() || element.is_sequence();
        // A member of an inner array has no name, and alone in brackets it would look like a map key.
        let poses = after.shape().is_schemaless() && label.iter().any(|part| part.0.is_empty());
        match pairing.order() {
            _ if !poses
                && (1..=LONGEST_LABEL)
                    .contains(&label.iter().map(|part| part.0.len() + part.1.len()).sum()) =>
            {
                Some(Step::Label(label))
            }
            _ if lone && has_parts => None,
            Order::Ordered => to.or(from).map(Step::Index),
            _ if !has_parts => None,
            Order::Unsure if !secret => to.or(from).map(Step::Index),
            _ => Some(Step::Hidden),
        }
    };
    named.into_iter().zip(wanted).map(step).collect()
}

/// A lone element needs no label, but its name still helps a reader.
fn has_name<'a>(mut elements: impl Iterator<Item = View<'a>>) -> bool {
    elements
        .any(|element| (0..element.named().len()).any(|index| element.naming(index) >= NameHint::Reference))
}

/// The hash of a leaf's column and value. A name lasts through a change of letter case.
#[inline]
fn part_key(columns: &Columns<'_>, leaf: &Leaf<'_>) -> u64 {
    let column = &columns[leaf.column];
    let value = match column.naming {
        NameHint::Name => {
            hash_bytes(leaf.value.kind() as u64, fold_case(&canonical_text(leaf.value)).as_bytes())
        }
        _ => scalar_fingerprint(Lens::MEANING, leaf.value),
    };
    mix(column.hash, value)
}

struct Table<'a> {
    columns: Columns<'a>,
    parts: Vec<Part<'a>>,
    /// The earlier elements, then the added ones.
    subjects: Vec<Labelled>,
    wanted: Vec<usize>,
}

impl<'a> Table<'a> {
    fn new([before, after]: [View<'a>; 2], pairing: &Pairing, wanted: &[Positions], reveal: bool) -> Self {
        let added: Vec<usize> = pairing.added().collect();
        let subject_of = |&(from, to): &Positions| {
            from.unwrap_or_else(|| before.count() + added.partition_point(|&i| Some(i) < to))
        };
        let mut table = Self {
            columns: Columns::new(pairing.order(), Lens { local_and_masked: false, ..Lens::MEANING }),
            parts: Vec::with_capacity(8 * before.count()),
            subjects: Vec::with_capacity(before.count() + added.len()),
            wanted: wanted.iter().map(subject_of).collect(),
        };
        let mut leaves = Vec::with_capacity(16);
        let mut secret_columns = Vec::new();
        let mut read = |columns: &mut Columns<'a>, element: View<'a>, parts: &mut Vec<Part<'a>>| {
            leaves.clear();
            columns.flatten(element, &mut leaves);
            for leaf in &leaves {
                if leaf.value.is_sensitive() && !reveal {
                    secret_columns.push(leaf.column);
                } else if leaf.role == Role::Value {
                    parts.push(Part {
                        column: leaf.column,
                        key: part_key(columns, leaf),
                        sharing: 0,
                        is_used: false,
                        value: leaf.value,
                        lasts: true,
                        is_attribute: columns.attribute(element, leaf.column).is_some_and(View::is_scalar),
                    });
                }
            }
        };
        for element in before.children().chain(added.iter().map(|&index| after.child(index))) {
            let start = table.parts.len();
            read(&mut table.columns, element, &mut table.parts);
            table.subjects.push(Labelled { parts: start..table.parts.len(), class: 0 });
        }
        let mut later = Vec::new();
        let mut pairs: Vec<(usize, usize)> = wanted.iter().filter_map(|&(from, to)| from.zip(to)).collect();
        pairs.sort_unstable();
        for (step, &(from, to)) in pairs.iter().enumerate() {
            after.read_ahead(step..pairs.len(), |step| Some(pairs[step].1));
            later.clear();
            read(&mut table.columns, after.child(to), &mut later);
            later.sort_unstable_by_key(|part| part.key);
            for part in &mut table.parts[table.subjects[from].parts.clone()] {
                part.lasts = later.binary_search_by_key(&part.key, |part| part.key).is_ok();
            }
        }
        table.drop_columns(&secret_columns);
        table
    }

    /// A column that is secret in one element labels none: the mark may be on one side only.
    fn drop_columns(&mut self, secret: &[ColumnId]) {
        if secret.is_empty() {
            return;
        }
        let mut dropped = vec![false; self.columns.len()];
        secret.iter().for_each(|&column| dropped[column as usize] = true);
        let all = std::mem::take(&mut self.parts);
        for subject in &mut self.subjects {
            let start = self.parts.len();
            let is_open =
                |part: &&Part<'_>| !self.columns.ancestry(part.column).any(|id| dropped[id as usize]);
            self.parts.extend(all[subject.parts.clone()].iter().filter(is_open));
            subject.parts = start..self.parts.len();
        }
    }

    fn parts_of(&self, subject: usize) -> &[Part<'a>] {
        &self.parts[self.subjects[subject].parts.clone()]
    }

    /// Higher is a better label. The last members make the choice independent of input order.
    fn merit(&self, part: &Part<'a>) -> impl Ord + use<'a> {
        let column = &self.columns[part.column];
        let (is_name, is_short) =
            (column.naming == NameHint::Name, part.value.text().len() <= COMFORTABLE_LENGTH);
        let hint = if column.depth == 1 { column.naming } else { NameHint::Plain };
        let kind = (part.value.kind() != Kind::Bool, part.value.kind() == Kind::String);
        (
            is_name,
            part.lasts,
            part.is_attribute,
            hint >= NameHint::Reference,
            is_short,
            hint,
            Reverse(column.depth),
            kind,
            Reverse((column.name, part.value.text(), part.key)),
        )
    }

    /// Each round, an element takes a value that it alone has within its class. Those without
    /// one take the column that narrows them most, which splits the classes for the next round.
    fn choose(mut self, names_only: bool) -> Vec<Vec<(String, String)>> {
        let mut labels = vec![Vec::new(); self.wanted.len()];
        let mut pending: Vec<usize> = (0..self.wanted.len()).collect();
        // In this order, the parts are read front to back.
        pending.sort_unstable_by_key(|&slot| self.wanted[slot]);
        let mut class_sizes = None;
        for _ in 0..MOST_PARTS {
            self.count_sharing(&pending);
            pending.retain(|&slot| {
                let subject = self.wanted[slot];
                let is_name = |part: &Part<'_>| {
                    self.columns[part.column].depth == 1
                        && self.columns[part.column].naming >= NameHint::Caption
                };
                let own = self.parts_of(subject).iter().filter(|part| {
                    part.sharing == 1
                        && !part.is_used
                        && (part.lasts || self.columns[part.column].naming == NameHint::Name || names_only)
                        && (!names_only
                            || (is_name(part)
                                && (part.lasts || self.columns[part.column].naming > NameHint::Caption)))
                });
                let best = own.max_by_key(|part| self.merit(part));
                labels[slot].extend(best.map(|part| self.spell(part)));
                best.is_none() && !names_only
            });
            if pending.is_empty() {
                break;
            }
            let sizes = class_sizes.get_or_insert_with(|| self.class_sizes());
            let mut gains = vec![0_u64; self.columns.len()];
            for subject in pending.iter().map(|&slot| self.wanted[slot]) {
                let size = sizes[&self.subjects[subject].class];
                for part in self.parts_of(subject).iter().filter(|part| part.sharing < size) {
                    gains[part.column as usize] +=
                        (1 + 3 * u64::from(part.lasts)) * u64::from(u32::MAX / part.sharing);
                }
            }
            let useful = (0..).zip(&gains).filter(|entry| *entry.1 > 0);
            let Some((column, _)) = useful
                .max_by_key(|&(id, gain)| (gain, Reverse((self.columns[id].name, self.columns[id].hash))))
            else {
                break;
            };
            let value_in_column = |table: &Self, subject: usize| {
                table
                    .parts_of(subject)
                    .iter()
                    .filter(|part| part.column == column && !part.is_used)
                    .min_by_key(|part| (part.value.text(), part.key))
                    .copied()
            };
            for &slot in &pending {
                labels[slot].extend(value_in_column(&self, self.wanted[slot]).map(|part| self.spell(&part)));
            }
            for subject in 0..self.subjects.len() {
                let key = value_in_column(&self, subject).map_or(0, |part| part.key);
                let Labelled { parts, class } = &mut self.subjects[subject];
                *class = mix(*class, key);
                self.parts[parts.clone()].iter_mut().for_each(|part| part.is_used |= part.key == key);
            }
            *sizes = self.class_sizes();
            pending.retain(|&slot| {
                labels[slot].is_empty() || sizes[&self.subjects[self.wanted[slot]].class] > 1
            });
        }
        labels
    }

    fn class_sizes(&self) -> HashMap<u64, u32, ahash::RandomState> {
        let mut sizes = HashMap::default();
        self.subjects.iter().for_each(|subject| *sizes.entry(subject.class).or_default() += 1);
        sizes
    }

    /// Sets [`Part::sharing`] in the pending subjects.
    fn count_sharing(&mut self, pending: &[usize]) {
        let mut is_pending = vec![false; self.subjects.len()];
        pending.iter().for_each(|&slot| is_pending[self.wanted[slot]] = true);
        // For each key: how many subjects have it, and the last that did, since one may have it twice.
        let mut holders: HashMap<u64, (u32, u32), ahash::RandomState> = HashMap::default();
        holders.reserve(6 * pending.len());
        // Only the keys of pending subjects are counted, so those go first.
        for adds_keys in [true, false] {
            let subjects =
                (1..).zip(&self.subjects).filter(|entry| is_pending[entry.0 as usize - 1] == adds_keys);
            for (number, subject) in subjects {
                for key in self.parts[subject.parts.clone()].iter().map(|part| mix(subject.class, part.key)) {
                    let held =
                        if adds_keys { Some(holders.entry(key).or_default()) } else { holders.get_mut(&key) };
                    if let Some((count, last)) = held {
                        *count += u32::from(std::mem::replace(last, number) != number);
                    }
                }
            }
        }
        for (subject, _) in self.subjects.iter().zip(is_pending).filter(|entry| entry.1) {
            for part in &mut self.parts[subject.parts.clone()] {
                part.sharing = holders[&mix(subject.class, part.key)].0;
            }
        }
    }

    fn spell(&self, part: &Part<'_>) -> (String, String) {
        let mut names: Vec<&str> =
            self.columns.ancestry(part.column).map(|id| self.columns[id].name).collect();
        names.retain(|name| !name.is_empty());
        let (mut name, mut value) = (String::new(), String::new());
        names.into_iter().rev().for_each(|step| Step::Field(step.into()).push_to(&mut name));
        match part.value.kind() {
            Kind::String => push_quoted(&mut value, part.value.text()),
            _ => value.push_str(part.value.text()),
        }
        (name, value)
    }
}
