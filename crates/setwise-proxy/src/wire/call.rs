//! Where the calls that the lifecycle sees keep their fields. Protocols 5 and 6 agree on them.

use bytes::Bytes;
use setwise::lifecycle::{Answer, Call, Encoded, Outcome, Request, Warning};

use super::Malformed;
use super::diagnostic::{Severity, diagnostic, first_error};
use super::message::Message;

/// In each request.
pub(crate) const TYPE_NAME: u32 = 1;
/// No message has a field with this number.
const NONE: u32 = 0;

/// The field numbers of one call's request and answer.
pub struct Layout {
    call: Call,
    prior: u32,
    planned: u32,
    config: u32,
    private: u32,
    state: u32,
    diagnostics: u32,
    replaces: u32,
    legacy: u32,
    deferred: u32,
}

/// `ReadResource`
pub const READ: Layout = Layout {
    call: Call::Read,
    prior: 2,
    planned: NONE,
    config: NONE,
    private: NONE,
    state: 1,
    diagnostics: 2,
    replaces: NONE,
    legacy: NONE,
    deferred: 4,
};

/// `PlanResourceChange`
pub const PLAN: Layout = Layout {
    call: Call::Plan,
    planned: 3,
    config: 4,
    private: 5,
    diagnostics: 4,
    replaces: 2,
    legacy: 5,
    deferred: 6,
    ..READ
};

/// `ApplyResourceChange`
pub const APPLY: Layout =
    Layout { call: Call::Apply, diagnostics: 3, replaces: NONE, legacy: 4, deferred: NONE, ..PLAN };

/// `ValidateResourceConfig`
pub const VALIDATE: Layout = Layout {
    call: Call::Validate,
    prior: NONE,
    config: 2,
    state: NONE,
    diagnostics: 1,
    deferred: NONE,
    ..READ
};

/// A `DynamicValue`.
pub(crate) struct Value {
    msgpack: Bytes,
    json: Bytes,
}

impl Value {
    pub(crate) fn at(holder: &Message, number: u32) -> Result<Self, Malformed> {
        let value = holder.message(number)?;
        Ok(Self { msgpack: value.bytes(1), json: value.bytes(2) })
    }

    pub(crate) fn encoded(&self) -> Encoded<'_> {
        Encoded { msgpack: &self.msgpack, json: &self.json }
    }

    fn replace(holder: &mut Message, number: u32, msgpack: &[u8]) {
        let mut value = holder.message(number).unwrap_or_default();
        value.remove(2);
        value.set(1, msgpack);
        holder.set(number, &value.encode());
    }
}

/// A request, read.
pub struct Asked<'a> {
    layout: &'a Layout,
    message: Message,
    values: [Value; 3],
    private: Bytes,
}

/// An answer, read.
pub struct Answered<'a> {
    layout: &'a Layout,
    message: Message,
    state: Value,
    failed: bool,
}

impl Layout {
    /// Reads a request.
    pub fn asked(&self, message: Message) -> Result<Asked<'_>, Malformed> {
        let [prior, planned, config] =
            [self.prior, self.planned, self.config].map(|at| Value::at(&message, at));
        Ok(Asked {
            layout: self,
            values: [prior?, planned?, config?],
            private: message.bytes(self.private),
            message,
        })
    }

    /// Reads an answer.
    pub fn answered(&self, message: Message) -> Result<Answered<'_>, Malformed> {
        let failed = first_error(&message, self.diagnostics)?.is_some();
        Ok(Answered { layout: self, state: Value::at(&message, self.state)?, failed, message })
    }

    /// An answer that holds only an error.
    pub(crate) fn refusal(&self, summary: &str, detail: &str) -> Vec<u8> {
        let mut answer = Message::default();
        answer.push(self.diagnostics, &diagnostic(Severity::Error, summary, detail));
        answer.encode()
    }
}

impl Asked<'_> {
    /// As the lifecycle takes it.
    pub fn request(&self) -> Request<'_> {
        let mut request = Request::new(self.layout.call);
        [request.prior, request.planned, request.config] = self.values.each_ref().map(Value::encoded);
        request.private = &self.private;
        request
    }

    /// The request with the outcome's fields in place of its own.
    pub fn amended(&self, outcome: &Outcome) -> Message {
        let (mut message, layout) = (self.message.clone(), self.layout);
        let values = [
            (layout.prior, &outcome.prior),
            (layout.planned, &outcome.planned),
            (layout.config, &outcome.config),
        ];
        for (number, value) in values {
            value.iter().for_each(|value| Value::replace(&mut message, number, value));
        }
        outcome.private.iter().for_each(|private| message.set(layout.private, private));
        message
    }
}

impl Answered<'_> {
    /// As the lifecycle takes it.
    pub fn answer(&self) -> Answer<'_> {
        let mut answer = Answer::new(self.state.encoded());
        answer.failed = self.failed;
        answer.legacy = self.message.integer(self.layout.legacy) != 0;
        answer.replaces = self.message.has(self.layout.replaces);
        answer.deferred = self.message.has(self.layout.deferred);
        answer
    }

    /// Whether the two are equal in all but their states.
    pub(crate) fn agrees_with(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|answered| {
            let mut rest = answered.message.clone();
            rest.remove(answered.layout.state);
            rest
        });
        own == others
    }

    /// The answer with another state, if one is given, and with more warnings.
    pub fn amended(&self, state: Option<&[u8]>, warnings: &[Warning]) -> Message {
        let mut message = self.message.clone();
        state.iter().for_each(|state| Value::replace(&mut message, self.layout.state, state));
        for warning in warnings {
            message.push(
                self.layout.diagnostics,
                &diagnostic(Severity::Warning, &warning.summary, &warning.detail),
            );
        }
        message
    }
}
