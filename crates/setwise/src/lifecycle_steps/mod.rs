//! The lifecycle as single steps, which the C interface still calls.

mod batches;
mod calls;
mod fired;
mod message;
mod phantoms;
mod private;
mod warning;

use std::fmt;
use std::sync::{Arc, OnceLock};

use setwise_model::{Shape, View};
use setwise_reconcile::lifecycle::{mark, prefer_remote_zeros};
use setwise_rules::Fit;

pub use batches::Split;
pub use message::{Answer, Call, Encoded, Outcome, Request, Warning};

use crate::error::Public;
use crate::{Result, Rules, Schema, Value};

/// One resource type with its rules. It keeps nothing between calls, and any number of threads may
/// use it at once.
pub struct Lifecycle {
    type_name: String,
    bare: Schema,
    ruled: Schema,
    rules: Rules,
    /// The positions of the rules that hold for this type.
    applied: Vec<usize>,
    /// For each of them, the lifecycle without it.
    rivals: OnceLock<Vec<Option<Self>>>,
}

impl Lifecycle {
    /// Compiles a type as [`Schema::for_type`] does. The rules may be for many types: one that does
    /// not name this type exactly is skipped if the type lacks its path.
    pub fn new(schema_json: impl AsRef<[u8]>, type_name: &str, rules: &Rules) -> Result<Self> {
        Self::around(Schema::for_type(schema_json, type_name)?, type_name, rules)
    }

    fn around(bare: Schema, type_name: &str, rules: &Rules) -> Result<Self> {
        let mut shape = Shape::clone(&bare.shape);
        prefer_remote_zeros(&mut shape);
        let holds =
            setwise_rules::merge(&mut shape, &rules.rules, Some(type_name), Fit::ManyTypes).public()?;
        let mut ruled = bare.clone();
        ruled.shape = Arc::new(shape);
        let applied = (0..holds.len()).filter(|&rule| holds[rule]).collect();
        Ok(Self {
            type_name: type_name.into(),
            bare,
            ruled,
            rules: rules.clone(),
            applied,
            rivals: OnceLock::new(),
        })
    }

    /// What to change in a request before the provider sees it.
    pub fn before(&self, request: &Request<'_>) -> Outcome {
        let outcome = match request.call {
            _ if self.applied.is_empty() => return Outcome::default(),
            Call::Validate | Call::Read => return Outcome::default(),
            Call::Plan => self.before_plan(request),
            Call::Apply => {
                self.before_apply(request).and_then(|outcome| self.dropping_phantoms(request, outcome))
            }
        };
        self.or_warning(outcome)
    }

    /// What to change in the provider's answer. `request` is Terraform's, without the changes of
    /// [`Self::before`]. Errors, deferrals, replacements and deletes are left alone.
    pub fn after(&self, request: &Request<'_>, answer: &Answer<'_>) -> Outcome {
        if request.call == Call::Apply && answer.failed {
            return self.or_warning(self.after_failed_apply(request, answer));
        } else if self.applied.is_empty() || answer.failed || answer.deferred || answer.replaces {
            return Outcome::default();
        }
        self.or_warning(match request.call {
            Call::Read => self.after_read(request, answer),
            Call::Validate => return Outcome::default(),
            Call::Plan => self.after_plan(request, answer),
            Call::Apply => self.after_apply(request, answer),
        })
    }

    /// A number that stands for a state, however it is encoded. `None` for null, and for what cannot
    /// be read.
    ///
    /// An import or a move returns a stub, which Terraform reads next, from the same process. Keep
    /// the mark of each. A Read whose prior state has a kept mark uses it up, and sets
    /// [`Request::prior_is_stub`].
    pub fn mark(&self, state: Encoded<'_>) -> Option<u64> {
        let state = self.read(state).ok()??;
        Some(mark(View::root(&state.arena, &self.bare.shape)))
    }

    /// `None` for a value that is missing, null or unknown as a whole.
    fn read(&self, encoded: Encoded<'_>) -> Result<Option<Value>> {
        let value = match encoded {
            _ if encoded.is_missing() => return Ok(None),
            Encoded { msgpack: [], json } => self.ruled.read_json(json)?,
            Encoded { msgpack, .. } => self.ruled.read_msgpack(msgpack)?,
        };
        Ok(Some(value).filter(|value| value.root().0.has_names()))
    }

    fn or_warning(&self, outcome: Result<Outcome>) -> Outcome {
        outcome.unwrap_or_else(|error| Outcome {
            warnings: vec![Warning::not_reconciled(&self.type_name, &error)],
            ..Outcome::default()
        })
    }
}

impl fmt::Debug for Lifecycle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lifecycle").field("type_name", &self.type_name).finish_non_exhaustive()
    }
}
