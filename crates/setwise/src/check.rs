//! Why a result is inconsistent with its plan.

use std::fmt;

use setwise_reconcile::Trail;
use setwise_report::json;

use crate::error::Public;
use crate::value::alike;
use crate::{Result, Step, ValueRef};

/// What Terraform would call an inconsistent result, down to the attribute inside a set
/// element. It is always strict about null and zero, as Terraform is.
///
/// ```
/// let schema = setwise::Schema::from_json(r#"{"attributes": {"mount": {
///     "type": ["set", ["object", {"path": "string", "env": "string"}]]}}}"#)?;
/// let planned = schema.read_json(r#"{"mount": [{"path": "/a", "env": ""}, {"path": "/b", "env": {"$unknown": true}}]}"#)?;
/// let applied = schema.read_json(r#"{"mount": [{"path": "/b", "env": "B"}, {"path": "/a", "env": null}]}"#)?;
///
/// let check = setwise::check(&planned, &applied)?;
/// assert_eq!(check.violations().map(|found| found.path()).collect::<Vec<_>>(), [r#"mount[path="/a"].env"#]);
/// # Ok::<(), setwise::Error>(())
/// ```
pub fn check<'a>(planned: impl Into<ValueRef<'a>>, applied: impl Into<ValueRef<'a>>) -> Result<Check<'a>> {
    let (planned, applied) = alike(planned, applied)?;
    Ok(Check { check: setwise_reconcile::check(planned, applied).public()?, reveal: false })
}

/// The result of [`check`].
pub struct Check<'a> {
    pub(crate) check: setwise_reconcile::Check<'a>,
    pub(crate) reveal: bool,
}

impl Check<'_> {
    /// Lets paths and JSON hold sensitive values, and lists a sensitive map entry by entry.
    #[must_use]
    pub fn show_sensitive(self) -> Self {
        Self { reveal: true, ..self }
    }

    /// Whether Terraform accepts the result.
    pub fn is_consistent(&self) -> bool {
        self.check.violations.is_empty()
    }

    /// Each way in which the result breaks the plan. An element with no partner is reported at its set.
    pub fn violations(&self) -> impl Iterator<Item = Violation<'_>> {
        self.check.shown(self.reveal).map(|violation| Violation {
            violation,
            trail: &self.check.trail,
            reveal: self.reveal,
        })
    }

    /// What `setwise check --format json` prints.
    pub fn to_json(&self) -> String {
        json::to_string(&json::Violations::from(&setwise_report::violations(&self.check, self.reveal)[..]))
    }
}

impl fmt::Debug for Check<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_json())
    }
}

/// One way in which a result breaks its plan.
#[derive(Clone, Copy)]
pub struct Violation<'a> {
    violation: setwise_reconcile::Violation<'a>,
    trail: &'a Trail<'a>,
    reveal: bool,
}

impl<'a> Violation<'a> {
    /// The path, with the labels of elements: `mount[path="/a"].env`.
    pub fn path(&self) -> String {
        self.trail.path(self.violation.place, self.reveal).to_string()
    }

    /// The same path, as steps.
    pub fn steps(&self) -> Vec<Step> {
        self.trail.path(self.violation.place, self.reveal).into_steps()
    }

    /// The path with attribute names only: `mount.env`.
    pub fn attribute(&self) -> String {
        self.trail.attribute(self.violation.place, self.reveal)
    }

    /// What the plan promised; null for an element or entry that it lacks.
    pub fn planned(&self) -> ValueRef<'a> {
        ValueRef(self.violation.planned)
    }

    /// What the result holds; null for an element or entry that it lacks.
    pub fn applied(&self) -> ValueRef<'a> {
        ValueRef(self.violation.applied)
    }
}

impl fmt::Debug for Violation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: planned {}, applied {}", self.path(), self.planned(), self.applied())
    }
}
