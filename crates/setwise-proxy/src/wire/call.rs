//! The protobuf field numbers of Validate, Read, Plan and Apply, and the decoding of their messages.
//! Protocols 5 and 6 use the same numbers.

use bytes::Bytes;
use setwise::Step;
use setwise::lifecycle::{Answer, Call, Diagnostic, Encoded, Outcome, Outgoing, Request};

use super::Malformed;
use super::diagnostic::{Severity, diagnostic, errors, first_error};
use super::message::Message;

/// The field of the resource type's name, which is the same in every request.
pub(crate) const TYPE_NAME: u32 = 1;
/// No message has a field with this number.
const NONE: u32 = 0;

/// The field numbers of one call's request and answer.
pub struct Layout {
    pub(crate) call: Call,
    /// The gRPC method's name in protocol 6. Only Validate has another name in protocol 5, and setwise
    /// never starts a Validate itself.
    pub(crate) method: &'static str,
    prior: u32,
    planned: u32,
    config: u32,
    private: u32,
    provider_meta: u32,
    identity: u32,
    state: u32,
    new_private: u32,
    new_identity: u32,
    diagnostics: u32,
    replaces: u32,
    legacy: u32,
    deferred: u32,
}

/// `ReadResource`
pub const READ: Layout = Layout {
    call: Call::Read,
    method: "ReadResource",
    prior: 2,
    planned: NONE,
    config: NONE,
    private: 3,
    provider_meta: 4,
    identity: 6,
    state: 1,
    new_private: 3,
    new_identity: 5,
    diagnostics: 2,
    replaces: NONE,
    legacy: NONE,
    deferred: 4,
};

/// `PlanResourceChange`
pub const PLAN: Layout = Layout {
    call: Call::Plan,
    method: "PlanResourceChange",
    planned: 3,
    config: 4,
    private: 5,
    provider_meta: 6,
    identity: 8,
    new_identity: 7,
    diagnostics: 4,
    replaces: 2,
    legacy: 5,
    deferred: 6,
    ..READ
};

/// `ApplyResourceChange`
pub const APPLY: Layout = Layout {
    call: Call::Apply,
    method: "ApplyResourceChange",
    identity: 7,
    new_private: 2,
    new_identity: 5,
    diagnostics: 3,
    replaces: NONE,
    legacy: 4,
    deferred: NONE,
    ..PLAN
};

/// `ValidateResourceConfig`
pub const VALIDATE: Layout = Layout {
    call: Call::Validate,
    method: "ValidateResourceConfig",
    private: NONE,
    new_private: NONE,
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

/// A decoded request from Terraform.
pub struct DecodedRequest<'a> {
    layout: &'a Layout,
    message: Message,
    values: [Value; 3],
    private: Bytes,
}

/// A decoded answer from the provider.
pub struct DecodedAnswer<'a> {
    layout: &'a Layout,
    message: Message,
    state: Value,
    private: Bytes,
    requires_replace: Vec<Vec<Step>>,
    failed: bool,
}

impl Layout {
    pub(crate) fn of(call: Call) -> &'static Self {
        match call {
            Call::Read => &READ,
            Call::Plan => &PLAN,
            Call::Apply => &APPLY,
            Call::Validate => &VALIDATE,
        }
    }

    /// Reads a request.
    pub fn asked(&self, message: Message) -> Result<DecodedRequest<'_>, Malformed> {
        let [prior, planned, config] =
            [self.prior, self.planned, self.config].map(|at| Value::at(&message, at));
        Ok(DecodedRequest {
            layout: self,
            values: [prior?, planned?, config?],
            private: message.bytes(self.private),
            message,
        })
    }

    /// Reads an answer.
    pub fn answered(&self, message: Message) -> Result<DecodedAnswer<'_>, Malformed> {
        let failed = first_error(&message, self.diagnostics)?.is_some();
        let requires_replace =
            message.messages(self.replaces).map(|path| attribute_path(&path?)).collect::<Result<_, _>>()?;
        let (state, private) = (Value::at(&message, self.state)?, message.bytes(self.new_private));
        Ok(DecodedAnswer { layout: self, state, private, requires_replace, failed, message })
    }

    fn amend(&self, answer: &mut Message, state: Option<&[u8]>, warnings: &[Diagnostic]) {
        state.iter().for_each(|state| Value::replace(answer, self.state, state));
        for warning in warnings {
            answer.push(self.diagnostics, &diagnostic(Severity::Warning, &warning.summary, &warning.detail));
        }
    }

    /// An answer that holds only an error.
    pub(crate) fn refusal(&self, summary: &str, detail: &str) -> Vec<u8> {
        let mut answer = Message::default();
        answer.push(self.diagnostics, &diagnostic(Severity::Error, summary, detail));
        answer.encode()
    }
}

impl DecodedRequest<'_> {
    /// The request in the form that the lifecycle takes.
    pub fn request(&self) -> Request<'_> {
        let mut request = Request::new(self.layout.call);
        [request.prior, request.planned, request.config] = self.values.each_ref().map(Value::encoded);
        request.private = &self.private;
        request
    }

    /// The message to send for `outgoing`. It is this request with the outgoing fields replaced or, if
    /// `outgoing` is a different call, a new request for the same resource.
    pub fn sending(&self, outgoing: &Outgoing) -> Message {
        let (own, layout) = (self.layout, Layout::of(outgoing.call));
        let mut message = if own.call == layout.call {
            self.message.clone()
        } else {
            self.copy_of(&[
                (TYPE_NAME, TYPE_NAME),
                (own.provider_meta, layout.provider_meta),
                (own.identity, layout.identity),
            ])
        };
        let values = [
            (layout.prior, &outgoing.prior),
            (layout.planned, &outgoing.planned),
            (layout.config, &outgoing.config),
        ];
        for (number, value) in values {
            value.iter().for_each(|value| Value::replace(&mut message, number, value));
        }
        outgoing.private.iter().for_each(|private| message.set(layout.private, private));
        message
    }

    /// Makes later requests for the resource carry the identity that this answer gave it.
    pub(crate) fn take_identity(&mut self, answered: &DecodedAnswer<'_>) {
        for identity in answered.message.repeated(answered.layout.new_identity) {
            self.message.set(self.layout.identity, &identity);
        }
    }

    /// Builds the answer for Terraform when none of the provider's can be used. `last` is the provider's
    /// last answer, whose errors are passed on.
    pub(crate) fn own_answer(&self, outcome: &Outcome, last: Option<&DecodedAnswer<'_>>) -> Message {
        let layout = self.layout;
        let mut message =
            self.copy_of(&[(layout.private, layout.new_private), (layout.identity, layout.new_identity)]);
        layout.amend(&mut message, outcome.state.as_deref(), &outcome.warnings);
        if let Some(error) = &outcome.error {
            message.push(layout.diagnostics, &diagnostic(Severity::Error, &error.summary, &error.detail));
            for cause in last.iter().flat_map(|last| errors(&last.message, last.layout.diagnostics)) {
                message.push(layout.diagnostics, &cause);
            }
        }
        message
    }

    /// A message of these fields, each under a new number.
    fn copy_of(&self, fields: &[(u32, u32)]) -> Message {
        let mut message = Message::default();
        for &(from, to) in fields {
            self.message.repeated(from).for_each(|content| message.push(to, &content));
        }
        message
    }
}

impl DecodedAnswer<'_> {
    /// The answer in the form that the lifecycle takes.
    pub fn answer(&self) -> Answer<'_> {
        let mut answer = Answer::new(self.state.encoded());
        answer.failed = self.failed;
        answer.legacy = self.message.integer(self.layout.legacy) != 0;
        (answer.private, answer.requires_replace) = (&self.private, &self.requires_replace);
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
    pub fn amended(
        &self,
        state: Option<&[u8]>,
        clears_requires_replace: bool,
        warnings: &[Diagnostic],
    ) -> Message {
        let mut message = self.message.clone();
        if clears_requires_replace {
            message.remove(self.layout.replaces);
        }
        self.layout.amend(&mut message, state, warnings);
        message
    }
}

/// An `AttributePath`, whose steps are each a name (1), a key (2) or a position (3).
fn attribute_path(path: &Message) -> Result<Vec<Step>, Malformed> {
    let step = |step: Message| {
        Ok(match (step.has(1), step.has(2)) {
            (true, _) => Step::Field(step.text(1)?),
            (_, true) => Step::Key(step.text(2)?),
            _ => Step::Index(usize::try_from(step.integer(3)).unwrap_or(usize::MAX)),
        })
    };
    path.messages(1).map(|message| step(message?)).collect()
}
