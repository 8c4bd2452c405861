//! The differences between two values.

use setwise_model::{Step, View};
use setwise_reconcile::{Diff, Entry, Noise, Op, Place};

use crate::{Attribute, Value, Verbosity, value};

/// The differences between two values.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Differences {
    /// The real changes and the noise that is listed, attribute by attribute.
    pub listed: Vec<Change>,
    /// The noise that is only counted.
    pub counted: NoiseCount,
    /// The path and attribute of each array that was reordered and has no schema. That is a change if it
    /// is a list, and none if it is a set.
    pub maybe_reordered: Vec<(Vec<Step>, String)>,
    /// The path and attribute of each collection where pairing reached its work limit, and may have
    /// missed pairs.
    pub pairing_bounded: Vec<(Vec<Step>, String)>,
}

impl Differences {
    /// The real changes.
    pub fn changes(&self) -> impl Iterator<Item = &Change> + Clone {
        self.listed.iter().filter(|change| change.noise.is_none())
    }

    /// The noise that is listed.
    pub fn noise(&self) -> impl Iterator<Item = &Change> + Clone {
        self.listed.iter().filter(|change| change.noise.is_some())
    }

    /// Whether there is no difference at all.
    pub fn is_empty(&self) -> bool {
        self.listed.is_empty() && self.counted == NoiseCount::default()
    }
}

/// How much noise there is of each kind.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct NoiseCount {
    /// Nulls that became zero, and zeros null.
    pub zero: usize,
    /// Values that are spelled differently.
    pub spelling: usize,
    /// Known values that the provider changed.
    pub computed: usize,
    /// The attributes that become unknown, sorted.
    pub unknown: Vec<String>,
}

/// One difference.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Change {
    /// What happened.
    pub op: Op,
    /// The kind of noise, or `None` for a real change.
    pub noise: Option<Noise>,
    /// The path, with the labels of elements: `probe[name="http"].timeout`. Empty for the whole value.
    pub path: Vec<Step>,
    /// The path with attribute names only: `probe.timeout`.
    pub attribute: String,
    /// The earlier value. Absent for an addition or a move.
    pub before: Value,
    /// The later value. Absent for a removal or a move.
    pub after: Value,
    /// Whether the values are sensitive as a whole.
    pub sensitive: bool,
    /// Whether it makes Terraform replace the resource.
    pub forces_replacement: bool,
    /// Unchanged attributes of the element that it is in, if a reader needs them.
    pub context: Vec<Attribute>,
    /// For two strings, their differences as documents or line by line.
    pub inside: Option<Box<Inside>>,
    /// Why it needs no line of its own, if another change says the same.
    pub folded: Option<Folded>,
}

/// How two strings differ.
#[derive(Clone, Debug)]
pub enum Inside {
    /// As documents.
    Document(Differences),
    /// Line by line.
    Lines(Vec<Hunk>),
}

/// Differing lines, and those around them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hunk {
    /// The number of its first line in the later text, from 1.
    pub first_line: usize,
    /// The lines, without their ends.
    pub lines: Vec<Line>,
}

/// A line of two texts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Line {
    /// Both have it.
    Kept(String),
    /// Only the earlier has it.
    Removed(String),
    /// Only the later has it.
    Added(String),
}

/// Why a change needs no line of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Folded {
    /// It is in `tags_all`, and `tags` has the same change.
    RepeatsTags,
    /// It removes a text whose edited version is added, with [`Change::inside`].
    Rewritten,
}

/// Whether an entry's values are kept from the reader.
pub fn is_hidden(entry: &Entry<'_>, verbosity: Verbosity) -> bool {
    entry.is_sensitive() && !verbosity.secrets
}

/// Converts one entry of `diff`, hiding its secrets unless `verbosity` reveals them.
pub fn change(diff: &Diff<'_>, entry: &Entry<'_>, verbosity: Verbosity) -> Change {
    let side = |view: View<'_>, is_there: bool| match () {
        () if !is_there => Value::Absent,
        () if is_hidden(entry, verbosity) && !view.is_unknown() => Value::Sensitive,
        () => value(view, entry.op != Op::Update, verbosity),
    };
    Change {
        op: entry.op,
        noise: entry.noise,
        path: diff.trail.path(entry.place, verbosity.secrets).into_steps(),
        attribute: diff.trail.attribute(entry.place, verbosity.secrets),
        before: side(entry.before, matches!(entry.op, Op::Update | Op::Remove)),
        after: side(entry.after, matches!(entry.op, Op::Update | Op::Add)),
        sensitive: entry.is_sensitive(),
        forces_replacement: false,
        context: Vec::new(),
        inside: None,
        folded: None,
    }
}

/// Converts only the caveats of `diff`: `maybe_reordered` and `pairing_bounded`. The caller adds the
/// entries.
pub fn without_entries(diff: &Diff<'_>, reveal: bool) -> Differences {
    let name =
        |&place: &Place| (diff.trail.path(place, reveal).into_steps(), diff.trail.attribute(place, reveal));
    Differences {
        maybe_reordered: diff.maybe_reordered.iter().map(name).collect(),
        pairing_bounded: diff.bounded.iter().map(name).collect(),
        ..Differences::default()
    }
}

/// Converts the whole of `diff`, and lists all of its noise.
pub fn differences(diff: &Diff<'_>, reveal: bool) -> Differences {
    let verbosity = Verbosity { secrets: reveal, noise: true };
    let listed = diff.shown(reveal).map(|entry| change(diff, &entry, verbosity)).collect();
    Differences { listed, ..without_entries(diff, reveal) }
}
