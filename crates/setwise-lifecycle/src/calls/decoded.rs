//! Requests and answers with their values decoded.

use std::sync::Arc;

use setwise_model::{Error, Result, Shape, Step};

use crate::values::{Value, are_equal};
use crate::{Answer, Call, Request};

/// Terraform's request.
pub(crate) struct Input {
    pub(crate) question: Question,
    /// Why its values cannot be decoded, or its rules cannot be merged.
    pub(crate) fault: Option<Error>,
    /// In Read: an import or a move has just returned the prior state.
    pub(crate) follows_import: bool,
    pub(crate) is_first_plan: bool,
    /// The host gave no prior state, not even a null one.
    pub(crate) lacks_prior: bool,
}

/// A request to the provider. A value that is missing or null is `None`.
#[derive(Clone)]
pub(crate) struct Question {
    pub(crate) call: Call,
    pub(crate) prior: Option<Value>,
    pub(crate) config: Option<Value>,
    /// In Plan, the proposed new state.
    pub(crate) planned: Option<Value>,
    pub(crate) private: Arc<[u8]>,
}

impl Question {
    pub(crate) fn new(call: Call) -> Self {
        Self { call, prior: None, config: None, planned: None, private: Arc::default() }
    }

    pub(crate) fn decode(request: &Request<'_>, shape: &Shape) -> Result<Self> {
        Ok(Self {
            call: request.call,
            prior: request.prior.decode(shape)?,
            config: request.config.decode(shape)?,
            planned: request.planned.decode(shape)?,
            private: request.private.into(),
        })
    }

    pub(crate) fn equals(&self, other: &Self, shape: &Shape) -> bool {
        (self.call, &self.private) == (other.call, &other.private)
            && are_equal(shape, &self.prior, &other.prior)
            && are_equal(shape, &self.config, &other.config)
            && are_equal(shape, &self.planned, &other.planned)
    }
}

/// An [`Answer`] of the provider's.
pub(crate) struct Reply {
    /// Its position among the answers that the host holds.
    pub(crate) index: usize,
    pub(crate) state: Result<Option<Value>>,
    /// The state was joined from batches, so no answer of the host's holds it.
    pub(crate) is_joined: bool,
    pub(crate) private: Arc<[u8]>,
    pub(crate) requires_replace: Vec<Vec<Step>>,
    pub(crate) legacy: bool,
    pub(crate) failed: bool,
    pub(crate) deferred: bool,
    pub(crate) same_as_last: bool,
}

impl Reply {
    pub(crate) fn decode(answer: &Answer<'_>, index: usize, shape: &Shape) -> Self {
        Self {
            index,
            state: answer.state.decode(shape),
            is_joined: false,
            private: answer.private.into(),
            requires_replace: answer.requires_replace.to_vec(),
            legacy: answer.legacy,
            failed: answer.failed,
            deferred: answer.deferred,
            same_as_last: answer.same_as_last,
        }
    }

    /// The state, unless the call failed or was deferred, or the resource is gone.
    pub(crate) fn sound_state(&self) -> Result<Option<Value>> {
        if self.failed || self.deferred { Ok(None) } else { self.state.clone() }
    }
}
