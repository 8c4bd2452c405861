//! What goes in and out of a [`Lifecycle`](super::Lifecycle).

use std::fmt;

/// A `DynamicValue` of the plugin protocol: MessagePack, or else JSON. With neither, it is missing.
#[derive(Clone, Copy, Default)]
pub struct Encoded<'a> {
    /// The `msgpack` field.
    pub msgpack: &'a [u8],
    /// The `json` field.
    pub json: &'a [u8],
}

impl<'a> Encoded<'a> {
    /// A value in MessagePack.
    pub fn msgpack(bytes: &'a [u8]) -> Self {
        Self { msgpack: bytes, json: &[] }
    }

    /// A value in JSON.
    pub fn json(bytes: &'a [u8]) -> Self {
        Self { msgpack: &[], json: bytes }
    }

    pub(super) fn is_missing(self) -> bool {
        self.msgpack.is_empty() && self.json.is_empty()
    }
}

/// Only the size: the bytes hold secrets.
impl fmt::Debug for Encoded<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Encoded({} bytes)", self.msgpack.len() + self.json.len())
    }
}

/// A call of the plugin protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Call {
    /// `ReadResource`
    Read,
    /// `PlanResourceChange`
    Plan,
    /// `ApplyResourceChange`
    Apply,
    /// `ValidateResourceConfig`, or `ValidateResourceTypeConfig` in protocol 5. It is only ever split.
    Validate,
}

/// A request, as Terraform sent it. Fill in the fields that the call has.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Request<'a> {
    /// Which call it is.
    pub call: Call,
    /// `current_state` in Read, and else `prior_state`.
    pub prior: Encoded<'a>,
    /// `config`.
    pub config: Encoded<'a>,
    /// `proposed_new_state` in Plan, and `planned_state` in Apply.
    pub planned: Encoded<'a>,
    /// `prior_private` in Plan, and `planned_private` in Apply.
    pub private: &'a [u8],
    /// In Read, whether an import or a move has just returned `prior`. See [`Lifecycle::mark`].
    ///
    /// [`Lifecycle::mark`]: super::Lifecycle::mark
    pub prior_is_stub: bool,
}

impl Request<'_> {
    /// A request with every field missing.
    pub fn new(call: Call) -> Self {
        let missing = Encoded::default();
        Self { call, prior: missing, config: missing, planned: missing, private: &[], prior_is_stub: false }
    }
}

impl fmt::Debug for Request<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request").field("call", &self.call).finish_non_exhaustive()
    }
}

/// The provider's response.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Answer<'a> {
    /// `planned_state` in Plan, and else `new_state`.
    pub state: Encoded<'a>,
    /// `legacy_type_system`, which SDKv2 sets.
    pub legacy: bool,
    /// Whether `requires_replace` has any path.
    pub replaces: bool,
    /// Whether any diagnostic is an error.
    pub failed: bool,
    /// Whether `deferred` is set.
    pub deferred: bool,
}

impl<'a> Answer<'a> {
    /// An answer with no flag set.
    pub fn new(state: Encoded<'a>) -> Self {
        Self { state, ..Self::default() }
    }
}

/// The fields to replace in a request or an answer. One that is `None` keeps its bytes. Values are
/// MessagePack.
#[derive(Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// For [`Request::prior`].
    pub prior: Option<Vec<u8>>,
    /// For [`Request::config`].
    pub config: Option<Vec<u8>>,
    /// For [`Request::planned`].
    pub planned: Option<Vec<u8>>,
    /// For [`Request::private`].
    pub private: Option<Vec<u8>>,
    /// For [`Answer::state`].
    pub state: Option<Vec<u8>>,
    /// Diagnostics to add to the answer.
    pub warnings: Vec<Warning>,
}

impl Outcome {
    /// Whether every field keeps its bytes. There may still be warnings.
    pub fn changes_nothing(&self) -> bool {
        self.private.is_none() && self.values().iter().all(Option::is_none)
    }

    pub(super) fn values(&self) -> [Option<&[u8]>; 4] {
        [&self.prior, &self.config, &self.planned, &self.state].map(Option::as_deref)
    }
}

impl fmt::Debug for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Outcome")
            .field("changes_nothing", &self.changes_nothing())
            .field("warnings", &self.warnings)
            .finish_non_exhaustive()
    }
}

/// A diagnostic. It holds names from the schema and nothing from a value, since a provider is not
/// told which values the configuration marks sensitive.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warning {
    /// Its heading.
    pub summary: String,
    /// Its text.
    pub detail: String,
}
