//! What differs between two values.

use std::fmt;

use setwise_reconcile::{Descent, Entry, Trail};
pub use setwise_reconcile::{Noise, Op};
use setwise_report::json;
use setwise_zero::{Comparer, Lens};

use crate::error::Public;
use crate::value::alike;
use crate::{Result, Step, ValueRef};

/// Whether two values differ only in set order, null against zero, computed-only attributes, or ways that
/// a rule declares to be no difference. An unknown is equivalent only to an unknown. It takes near linear
/// time.
///
/// ```
/// let schema = setwise::Schema::from_json(r#"{"attributes": {"ttl": {"type": "number", "optional": true}}}"#)?;
/// let (unset, zero, five) = (schema.read_json("{}")?, schema.read_json(r#"{"ttl": 0}"#)?, schema.read_json(r#"{"ttl": 5}"#)?);
/// assert!(setwise::equivalent(&unset, &zero)?);
/// assert!(!setwise::equivalent(&five, &zero)?);
/// # Ok::<(), setwise::Error>(())
/// ```
pub fn equivalent<'a>(a: impl Into<ValueRef<'a>>, b: impl Into<ValueRef<'a>>) -> Result<bool> {
    let (a, b) = alike(a, b)?;
    Ok(Comparer::default().same(Lens::MEANING, a, b))
}

/// Every difference between two values, with real changes apart from noise. Nothing is hidden:
/// applying both to `before` gives `after`.
///
/// ```
/// let schema = setwise::Schema::from_json(r#"{"attributes": {"note": {"type": "string"}, "ttl": {"type": "number"}}}"#)?;
/// let (before, after) = (schema.read_json(r#"{"note": "", "ttl": 5}"#)?, schema.read_json(r#"{"ttl": 0}"#)?);
/// let diff = setwise::diff(&before, &after)?;
/// assert_eq!(diff.changes().map(|change| change.attribute()).collect::<Vec<_>>(), ["ttl"]);
/// assert_eq!(diff.noise().map(|flip| flip.noise()).collect::<Vec<_>>(), [Some(setwise::Noise::Zero)]);
/// # Ok::<(), setwise::Error>(())
/// ```
pub fn diff<'a>(before: impl Into<ValueRef<'a>>, after: impl Into<ValueRef<'a>>) -> Result<Diff<'a>> {
    let (before, after) = alike(before, after)?;
    let diff = setwise_reconcile::diff(before, after);
    diff.check_size().public()?;
    Ok(Diff { diff, reveal: false })
}

/// The result of [`diff`].
pub struct Diff<'a> {
    pub(crate) diff: setwise_reconcile::Diff<'a>,
    pub(crate) reveal: bool,
}

impl Diff<'_> {
    /// Lets paths and JSON hold sensitive values, and lists a sensitive map entry by entry.
    #[must_use]
    pub fn show_sensitive(self) -> Self {
        Self { reveal: true, ..self }
    }

    fn entries(&self) -> impl Iterator<Item = Change<'_>> {
        self.diff.shown(self.reveal).map(|entry| Change {
            entry,
            trail: &self.diff.trail,
            reveal: self.reveal,
        })
    }

    /// The real changes.
    pub fn changes(&self) -> impl Iterator<Item = Change<'_>> {
        self.entries().filter(|change| change.entry.noise.is_none())
    }

    /// The differences that are not real changes, such as null against zero.
    pub fn noise(&self) -> impl Iterator<Item = Change<'_>> {
        self.entries().filter(|change| change.entry.noise.is_some())
    }

    /// Whether pairing reached a bound on work, so that an edit may show as a removal and an addition.
    pub fn hit_bound(&self) -> bool {
        !self.diff.bounded.is_empty()
    }

    /// What `setwise diff --format json` prints.
    pub fn to_json(&self) -> String {
        json::to_string(&json::Differences::from(&setwise_report::differences(&self.diff, self.reveal)))
    }
}

impl fmt::Debug for Diff<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_json())
    }
}

/// One difference.
#[derive(Clone, Copy)]
pub struct Change<'a> {
    entry: Entry<'a>,
    trail: &'a Trail<'a>,
    reveal: bool,
}

impl<'a> Change<'a> {
    /// What happened.
    pub fn op(&self) -> Op {
        self.entry.op
    }

    /// The kind of noise, or `None` for a real change.
    pub fn noise(&self) -> Option<Noise> {
        self.entry.noise
    }

    /// The path, with the labels of elements: `probe[name="api"].timeout`.
    pub fn path(&self) -> String {
        self.trail.path(self.entry.place, self.reveal).to_string()
    }

    /// The same path, as steps.
    pub fn steps(&self) -> Vec<Step> {
        self.trail.path(self.entry.place, self.reveal).into_steps()
    }

    /// The earlier and the later version of the innermost list or set element that the change is
    /// inside, if it is inside one.
    ///
    /// ```
    /// let schema = setwise::Schema::from_json(r#"{"attributes": {"rule": {
    ///     "type": ["set", ["object", {"name": "string", "port": "number", "from": "string"}]]}}}"#)?;
    /// let before = schema.read_json(r#"{"rule": [{"name": "db", "port": 5432, "from": "10.0.0.0/8"}]}"#)?;
    /// let after = schema.read_json(r#"{"rule": [{"name": "db", "port": 5432, "from": "0.0.0.0/0"}]}"#)?;
    ///
    /// let diff = setwise::diff(&before, &after)?;
    /// let (_, rule) = diff.changes().next().unwrap().element().unwrap();
    /// assert_eq!(rule.get("port")?.as_i64(), Some(5432));
    /// # Ok::<(), setwise::Error>(())
    /// ```
    pub fn element(&self) -> Option<(ValueRef<'a>, ValueRef<'a>)> {
        let descents: Vec<Descent<'a>> = self.trail.descents(self.entry.place).collect();
        descents.split_last()?.1.iter().rev().find_map(|descent| match *descent {
            Descent::Element { sides: [old, new], positions: (Some(from), Some(to)) } => {
                let (old, new) = (old.child(from), new.child(to));
                Some((ValueRef(old.marked(new.is_sensitive())), ValueRef(new.marked(old.is_sensitive()))))
            }
            _ => None,
        })
    }

    /// The path with attribute names only: `probe.timeout`.
    pub fn attribute(&self) -> String {
        self.trail.attribute(self.entry.place, self.reveal)
    }

    /// The earlier value; null for an addition, and for a sensitive map that is not shown.
    pub fn before(&self) -> ValueRef<'a> {
        ValueRef(self.entry.before)
    }

    /// The later value; null for a removal, and for a sensitive map that is not shown.
    pub fn after(&self) -> ValueRef<'a> {
        ValueRef(self.entry.after)
    }

    /// Whether the values are sensitive as a whole.
    pub fn is_sensitive(&self) -> bool {
        self.entry.is_sensitive()
    }
}

impl fmt::Debug for Change<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {}: {} -> {}", self.op(), self.path(), self.before(), self.after())
    }
}
