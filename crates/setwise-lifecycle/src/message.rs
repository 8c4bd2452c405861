//! The parts of the plugin protocol's messages that the lifecycle reads and writes.
//!
//! Their `Debug` output shows no value, since values hold secrets.

use std::fmt;
use std::sync::Arc;

use setwise_model::{Result, Shape, Step, View};
use setwise_wire::json::{self, Reading, Span};
use setwise_wire::msgpack;

use crate::values::Value;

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

    pub(crate) fn is_missing(self) -> bool {
        self.msgpack.is_empty() && self.json.is_empty()
    }

    /// `None` for a value that is missing, null or unknown as a whole.
    pub(crate) fn decode(self, shape: &Shape) -> Result<Option<Value>> {
        let value = match self {
            _ if self.is_missing() => return Ok(None),
            Self { msgpack: [], json } => {
                json::read(Span::new(json::as_text(json)?), shape, Reading::ValueFile)?
            }
            Self { msgpack, .. } => msgpack::read(msgpack, shape)?,
        };
        Ok(View::root(&value, shape).has_names().then(|| Arc::new(value)))
    }
}

impl fmt::Debug for Encoded<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Encoded({} bytes)", self.msgpack.len() + self.json.len())
    }
}

/// A call of the plugin protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Call {
    /// `ReadResource`
    Read,
    /// `PlanResourceChange`
    Plan,
    /// `ApplyResourceChange`
    Apply,
    /// `ValidateResourceConfig`, or `ValidateResourceTypeConfig` in protocol 5.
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
    /// `private` in Read, `prior_private` in Plan, and `planned_private` in Apply.
    pub private: &'a [u8],
    /// In Plan, whether this is surely not the final plan that Terraform makes while it applies.
    ///
    /// Terraform reads nothing while it applies. So set this if it has called `ReadResource`, for
    /// any type, since it last called `ConfigureProvider` or `ApplyResourceChange`. `false` is
    /// always safe: some plans that could be empty are then updates of the state alone.
    pub is_first_plan: bool,
}

impl Request<'_> {
    /// A request with every field missing.
    pub fn new(call: Call) -> Self {
        let missing = Encoded::default();
        Self { call, prior: missing, config: missing, planned: missing, private: &[], is_first_plan: false }
    }
}

impl fmt::Debug for Request<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request").field("call", &self.call).finish_non_exhaustive()
    }
}

/// What to send to the provider. Values are MessagePack.
///
/// If `call` is that of Terraform's request, send that request with the fields that are `Some`
/// replaced. Otherwise make a new request of these fields, and of the type name, the
/// `provider_meta` and the resource identity in Terraform's.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outgoing {
    /// The call to make.
    pub call: Call,
    /// For [`Request::prior`].
    pub prior: Option<Vec<u8>>,
    /// For [`Request::config`].
    pub config: Option<Vec<u8>>,
    /// For [`Request::planned`].
    pub planned: Option<Vec<u8>>,
    /// For [`Request::private`].
    pub private: Option<Vec<u8>>,
}

impl Outgoing {
    /// This call, with no field replaced.
    pub fn new(call: Call) -> Self {
        Self { call, prior: None, config: None, planned: None, private: None }
    }
}

impl fmt::Debug for Outgoing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Outgoing").field("call", &self.call).finish_non_exhaustive()
    }
}

/// The provider's answer to an [`Outgoing`] call.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct Answer<'a> {
    /// `planned_state` in Plan, and else `new_state`.
    pub state: Encoded<'a>,
    /// `planned_private` in Plan, and else `private`.
    pub private: &'a [u8],
    /// `requires_replace`. A step is a `Field`, a `Key` or an `Index`.
    pub requires_replace: &'a [Vec<Step>],
    /// `legacy_type_system`, which SDKv2 sets.
    pub legacy: bool,
    /// Whether any diagnostic is an error, or the call itself failed.
    pub failed: bool,
    /// Whether `deferred` is set.
    pub deferred: bool,
    /// Whether it equals the previous answer of this exchange in all but the state. Batches are
    /// joined only if it does.
    pub same_as_last: bool,
}

impl<'a> Answer<'a> {
    /// A successful answer that holds only this state.
    pub fn new(state: Encoded<'a>) -> Self {
        Self { state, ..Self::default() }
    }
}

impl fmt::Debug for Answer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Answer").field("failed", &self.failed).finish_non_exhaustive()
    }
}
