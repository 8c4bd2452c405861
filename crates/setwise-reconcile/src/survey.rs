//! Hashes every set in a value as SDKv2 does, and finds the different elements that it would merge.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use setwise_hash::{Hasher, Mode, order_key};
use setwise_model::{Builder, Error, Kind, Path, Result, Shape, Step, Type, View, limits};
use setwise_zero::{Comparer, Lens};

use crate::fill::zero_filled;

/// Why different elements share a code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// Their texts differ, but have the same CRC-32.
    Crc,
    /// Their texts are identical: nothing in a text is escaped, and some attributes are left out.
    Text,
}

impl Cause {
    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Crc => "crc",
            Self::Text => "text",
        }
    }
}

/// Different elements that the SDK takes for one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Collision {
    /// The code that they share.
    pub code: u32,
    /// Why they share it.
    pub cause: Cause,
    /// The first position of each different element.
    pub elements: Vec<usize>,
}

/// The result of hashing one element as SDKv2 does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hashed {
    /// Its text and code.
    Coded(String, u32),
    /// The SDK drops it while reading state.
    Dropped,
    /// It holds an unknown, so it has no code yet.
    Unknown,
}

/// One set.
#[derive(Debug)]
pub struct SetReport<'a> {
    /// Where it is; an element is given by its position in the input.
    pub path: Path,
    /// The set.
    pub value: View<'a>,
    /// Its elements in input order, or why the SDK could not hash them.
    pub elements: Result<Vec<Hashed>>,
    /// Its codes in the SDK's order.
    pub order: Vec<u32>,
    /// The elements that merge.
    pub collisions: Vec<Collision>,
}

/// Reports on each set in `value`, outer ones first. Unless `reveal`, a sensitive map's keys
/// stay out of the paths.
pub fn survey(value: View<'_>, mode: Mode, reveal: bool) -> Result<Vec<SetReport<'_>>> {
    Surveyor::new(mode, reveal).survey(value.shape(), value)
}

/// Surveys many values. It compiles each set's hash function once, which takes time in the size of the schema.
#[derive(Debug)]
pub struct Surveyor<'s> {
    mode: Mode,
    reveal: bool,
    hashers: Hashers<'s>,
}

/// By the address of the set's shape.
type Hashers<'s> = HashMap<usize, Hasher<'s>, ahash::RandomState>;

impl<'s> Surveyor<'s> {
    /// The arguments are those of [`survey`].
    pub fn new(mode: Mode, reveal: bool) -> Self {
        Self { mode, reveal, hashers: Hashers::default() }
    }

    /// As [`survey`], for a value of this `shape`.
    pub fn survey<'a>(&mut self, shape: &'s Shape, value: View<'a>) -> Result<Vec<SetReport<'a>>> {
        limits::check_path_size(path_bytes(value, 0))?;
        let mut survey =
            Survey { surveyor: self, hashers: Hashers::default(), steps: Vec::new(), reports: Vec::new() };
        survey.visit(Some(shape), value);
        Ok(survey.reports)
    }
}

/// The size of the paths of the sets in a value, each of which begins with `above` bytes.
fn path_bytes(value: View<'_>, above: usize) -> usize {
    let below = value.children().enumerate().filter(|(_, child)| !child.is_scalar()).map(|(index, child)| {
        path_bytes(
            child,
            above + limits::STEP_BYTES + if value.has_names() { value.name(index).len() } else { 0 },
        )
    });
    let is_reported = matches!(value.shape().ty, Type::Set(_)) && !value.is_null();
    below.fold(if is_reported { above } else { 0 }, usize::saturating_add)
}

struct Survey<'r, 's, 'a> {
    surveyor: &'r mut Surveyor<'s>,
    /// For the sets whose shape only this value gives, as inside a dynamic value.
    hashers: Hashers<'a>,
    steps: Vec<Step>,
    reports: Vec<SetReport<'a>>,
}

impl<'s, 'a> Survey<'_, 's, 'a> {
    /// `declared` is the schema's shape for this place.
    fn visit(&mut self, declared: Option<&'s Shape>, value: View<'a>) {
        let declared = declared.filter(|&shape| std::ptr::eq(shape, value.shape()));
        if matches!(value.shape().ty, Type::Set(_)) && !value.is_null() {
            let mut report = SetReport {
                path: self.steps.clone().into(),
                value,
                elements: Ok(Vec::new()),
                order: Vec::new(),
                collisions: Vec::new(),
            };
            let locate = |error: Error, steps: &[Step]| {
                steps.iter().rev().fold(error, |error, step| error.within(step.clone()))
            };
            let mode = self.surveyor.mode;
            let elements = match declared {
                Some(shape) => examine(&mut self.surveyor.hashers, shape, mode, &mut report),
                None => examine(&mut self.hashers, value.shape(), mode, &mut report),
            };
            report.elements = elements.map_err(|error| locate(error, &self.steps));
            self.reports.push(report);
        }
        for (index, child) in value.children().enumerate().filter(|(_, child)| !child.is_scalar()) {
            self.steps.push(match value.kind() {
                Kind::Object => Step::Field(value.name(index).into()),
                Kind::Map if value.is_sensitive() && !self.surveyor.reveal => Step::Hidden,
                Kind::Map => Step::Key(value.name(index).into()),
                _ => Step::Index(index),
            });
            let inner = |shape: &'s Shape| shape.member().or_else(|| Some(&shape.fields().get(index)?.shape));
            self.visit(declared.and_then(inner), child);
            self.steps.pop();
        }
    }
}

fn examine<'s>(
    hashers: &mut Hashers<'s>,
    shape: &'s Shape,
    mode: Mode,
    report: &mut SetReport<'_>,
) -> Result<Vec<Hashed>> {
    let set = report.value;
    let hasher = match hashers.entry(std::ptr::from_ref(shape).addr()) {
        Entry::Occupied(known) => known.into_mut(),
        Entry::Vacant(slot) => slot.insert(Hasher::new(shape, mode)?),
    };
    let mut elements = Vec::with_capacity(set.count());
    for (index, element) in set.children().enumerate() {
        elements.push(match hasher.code(element) {
            Ok(Some(code)) => {
                report.order.push(code);
                Hashed::Coded(hasher.text().into(), code)
            }
            Ok(None) => Hashed::Dropped,
            Err(_) if element.holds_unknown() => Hashed::Unknown,
            Err(error) => return Err(error.at_index(index)),
        });
    }
    let coded = report.order.len();
    report.order.sort_unstable_by_key(|&code| order_key(code));
    report.order.dedup();
    if report.order.len() < coded {
        report.collisions = collisions(hasher, set)?;
    }
    Ok(elements)
}

/// The different elements of `set` that share a code, in code order. Elements that differ only
/// in what the SDK cannot see, such as null against zero in state, are not different. Those
/// that hold unknowns are passed over.
pub fn collisions(hasher: &mut Hasher<'_>, set: View<'_>) -> Result<Vec<Collision>> {
    let mut coded = Vec::with_capacity(set.count());
    for (index, element) in set.children().enumerate() {
        match hasher.code_without_text(element) {
            Ok(code) => coded.extend(code.map(|code| (order_key(code), index, code))),
            Err(_) if element.holds_unknown() => {}
            Err(error) => return Err(error.at_index(index)),
        }
    }
    coded.sort_unstable();
    let mut found = Vec::new();
    for run in coded.chunk_by(|a, b| a.0 == b.0).filter(|run| run.len() > 1) {
        let mut distinct = Vec::with_capacity(run.len());
        let mut first_text = None;
        let mut cause = Cause::Text;
        for &(_, index, _) in run {
            let element = set.child(index);
            let seen = if hasher.mode().direct { Builder::detach(element)? } else { zero_filled(element)? };
            distinct.push((
                Comparer::default().fingerprint(Lens::EXACT, View::root(&seen, element.shape())),
                index,
            ));
            hasher.code(element)?;
            if first_text.get_or_insert_with(|| hasher.text().to_owned()) != hasher.text() {
                cause = Cause::Crc;
            }
        }
        distinct.sort_unstable();
        distinct.dedup_by_key(|entry| entry.0);
        let mut elements: Vec<usize> = distinct.into_iter().map(|entry| entry.1).collect();
        elements.sort_unstable();
        if elements.len() > 1 {
            found.push(Collision { code: run[0].2, cause, elements });
        }
    }
    Ok(found)
}
