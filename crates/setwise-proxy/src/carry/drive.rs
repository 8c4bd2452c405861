//! The loop that moves one call's bytes between the lifecycle and the provider.

use http::request::Parts;
use setwise::lifecycle::{self, Call, Lifecycle, Next, Outcome};

use super::{Connection, message};
use crate::plugin::link::Answer;
use crate::wire::call::{DecodedAnswer, DecodedRequest, Layout};
use crate::wire::frame::frame;

/// One answer of the provider's.
struct Received {
    call: Call,
    answer: Answer,
    /// `None` if the call itself failed, or its message is malformed.
    decoded: Option<DecodedAnswer<'static>>,
}

impl Connection {
    /// Runs one request through the lifecycle, and returns the answer for Terraform. `head` is the
    /// request's HTTP head.
    pub(crate) async fn drive(
        &self,
        lifecycle: &Lifecycle,
        head: &Parts,
        asked: &DecodedRequest<'_>,
        is_first_plan: bool,
    ) -> Result<Answer, h2::Error> {
        let mut request = asked.request();
        request.is_first_plan = is_first_plan;
        let mut received: Vec<Received> = Vec::new();
        let mut next = self.attempt(head, || Ok(lifecycle.begin(&request)));
        while let Some(Next::Send(exchange)) = next.take_if(|next| matches!(next, Next::Send(_))) {
            let call = exchange.outgoing().call;
            let sent = frame(&asked.sending(exchange.outgoing()).encode());
            let answer = self.link.call(&head_of(call, request.call, head), sent).await?;
            let decode = || self.attempt(head, || Layout::of(call).answered(message(&answer.body)?));
            let decoded = answer.is_ok().then(decode).flatten();
            let last = received.last().and_then(|last| last.decoded.as_ref());
            next = self.attempt(head, || Ok(exchange.resume(&for_lifecycle(decoded.as_ref(), last))));
            received.push(Received { call, answer, decoded });
        }
        if let Some(Next::Done(outcome)) = next {
            let report = &self.provider.report;
            let fired = self.attempt(head, || Ok(outcome.fired(|rule| report.have_fired(&[rule]))));
            report.note_fired(&fired.unwrap_or_default());
            return Ok(answer_for_terraform(asked, &outcome, received));
        }
        // The lifecycle has panicked. An Apply must not be made twice.
        match received.into_iter().find(|received| received.call == Call::Apply) {
            Some(applied) => Ok(applied.answer),
            None => {
                self.link
                    .call(head, frame(&asked.sending(&lifecycle::Outgoing::new(request.call)).encode()))
                    .await
            }
        }
    }
}

/// The HTTP head for sending `call`: that of Terraform's request, with the gRPC method changed if `call`
/// is not the one `asked`.
pub(crate) fn head_of(call: Call, asked: Call, head: &Parts) -> Parts {
    let mut head = head.clone();
    if call != asked {
        let uri = head.uri.to_string();
        let service = uri.rsplit_once('/').map_or("", |(service, _)| service);
        head.uri =
            format!("{service}/{}", Layout::of(call).method).parse().expect("only a method's name changes");
    }
    head
}

fn for_lifecycle<'a>(
    decoded: Option<&'a DecodedAnswer<'_>>,
    last: Option<&DecodedAnswer<'_>>,
) -> lifecycle::Answer<'a> {
    let mut answer = decoded.map(DecodedAnswer::answer).unwrap_or_default();
    answer.failed |= decoded.is_none();
    answer.same_as_last = decoded.zip(last).is_some_and(|(decoded, last)| decoded.agrees_with(last));
    answer
}

fn answer_for_terraform(
    asked: &DecodedRequest<'_>,
    outcome: &Outcome,
    mut received: Vec<Received>,
) -> Answer {
    let Some(index) = outcome.answer else {
        let last = received.last().and_then(|last| last.decoded.as_ref());
        return Answer::of(&asked.own_answer(outcome, last).encode());
    };
    let Received { mut answer, decoded, .. } = received.swap_remove(index);
    if let Some(decoded) = decoded {
        let amended =
            decoded.amended(outcome.state.as_deref(), outcome.clears_requires_replace, &outcome.warnings);
        answer.body = frame(&amended.encode());
    }
    answer
}
