//! Carries a call to the lifecycle, to the provider, and to the lifecycle again.

mod batches;

use std::panic::{AssertUnwindSafe, catch_unwind};

use bytes::Bytes;
use h2::RecvStream;
use http::request;
use setwise::lifecycle::{self, Outcome, Request};

use crate::Note;
use crate::plugin::link::{Answer, Link, collect};
use crate::provider::{Provider, Resource};
use crate::wire::Malformed;
use crate::wire::call::{APPLY, Asked, Layout, PLAN, READ, TYPE_NAME, VALIDATE, Value};
use crate::wire::frame::{frame, unframe};
use crate::wire::message::Message;

/// A call that is read on its way.
#[derive(Clone, Copy)]
pub(crate) enum Call {
    Mended(&'static Layout),
    Import,
    Move,
}

impl Call {
    pub(crate) fn at(path: &str) -> Option<Self> {
        let method =
            path.strip_prefix("/tfplugin5.Provider/").or(path.strip_prefix("/tfplugin6.Provider/"))?;
        match method {
            "ValidateResourceTypeConfig" | "ValidateResourceConfig" => Some(Self::Mended(&VALIDATE)),
            "ReadResource" => Some(Self::Mended(&READ)),
            "PlanResourceChange" => Some(Self::Mended(&PLAN)),
            "ApplyResourceChange" => Some(Self::Mended(&APPLY)),
            "ImportResourceState" => Some(Self::Import),
            "MoveResourceState" => Some(Self::Move),
            _ => None,
        }
    }
}

/// One call of Terraform's.
struct Exchange<'a> {
    provider: &'a Provider,
    link: &'a Link,
    head: request::Parts,
    body: Bytes,
}

pub(crate) async fn carry(
    provider: &Provider,
    link: &Link,
    call: Call,
    request: http::Request<RecvStream>,
) -> Result<Answer, h2::Error> {
    let (head, mut stream) = request.into_parts();
    let exchange = Exchange { provider, link, head, body: collect(&mut stream).await? };
    match call {
        Call::Mended(layout) => exchange.mend(layout).await,
        Call::Import => exchange.watch(imported).await,
        Call::Move => exchange.watch(moved).await,
    }
}

fn message(body: &Bytes) -> Result<Message, Malformed> {
    Message::decode(&unframe(body)?)
}

/// Each state that an answer holds, with its resource type.
type Stubs = Result<Vec<(String, Value)>, Malformed>;

fn imported(_: &Message, answer: &Message) -> Stubs {
    let stub = |resource: Message| Ok((resource.text(1)?, Value::at(&resource, 2)?));
    answer.messages(1).map(|resource| stub(resource?)).collect()
}

fn moved(request: &Message, answer: &Message) -> Stubs {
    const TARGET_TYPE_NAME: u32 = 5;
    Ok(vec![(request.text(TARGET_TYPE_NAME)?, Value::at(answer, 1)?)])
}

impl Exchange<'_> {
    async fn forward(&self) -> Result<Answer, h2::Error> {
        self.link.call(&self.head, self.body.clone()).await
    }

    async fn send(&self, request: &Message) -> Result<Answer, h2::Error> {
        self.link.call(&self.head, frame(&request.encode())).await
    }

    /// Whatever goes wrong here, the call goes on: an answer to Apply is the only record of a create.
    fn attempt<T>(&self, work: impl FnOnce() -> Result<T, Malformed>) -> Option<T> {
        let cause = match catch_unwind(AssertUnwindSafe(work)) {
            Ok(Ok(done)) => return Some(done),
            Ok(Err(malformed)) => malformed.to_string(),
            Err(_) => "setwise has a fault".into(),
        };
        let (address, path) = (&self.provider.program.address, self.head.uri.path());
        self.provider
            .report
            .warn(Note::new(address, format!("no rule was applied to a call of {path}: {cause}")));
        None
    }

    /// Forwards a call, and remembers the stubs that it returns.
    async fn watch(&self, stubs: fn(&Message, &Message) -> Stubs) -> Result<Answer, h2::Error> {
        let answer = self.forward().await?;
        let remember = || {
            for (type_name, state) in stubs(&message(&self.body)?, &message(&answer.body)?)? {
                if let Some(Ok(resource)) = self.provider.resource(&type_name)
                    && let Some(mark) = resource.lifecycle.mark(state.encoded())
                {
                    resource.keep_stub(mark);
                }
            }
            Ok(())
        };
        answer.is_ok().then(|| self.attempt(remember));
        Ok(answer)
    }

    async fn mend(&self, layout: &Layout) -> Result<Answer, h2::Error> {
        let read = self.attempt(|| {
            let message = message(&self.body)?;
            let resource = self.provider.resource(&message.text(TYPE_NAME)?);
            resource.map(|resource| Ok((resource, layout.asked(message)?))).transpose()
        });
        match read.flatten() {
            Some((Ok(resource), asked)) => self.mend_call_for(resource, layout, &asked).await,
            // An apply always follows a plan. To refuse it too would lose the resource's state.
            Some((Err(error), asked)) if asked.request().call != lifecycle::Call::Apply => {
                Ok(Answer::of(&layout.refusal("The setwise rules cannot be used", &error.to_string())))
            }
            _ => self.forward().await,
        }
    }

    async fn mend_call_for(
        &self,
        resource: &Resource,
        layout: &Layout,
        asked: &Asked<'_>,
    ) -> Result<Answer, h2::Error> {
        let mut request = asked.request();
        request.prior_is_stub = request.call == lifecycle::Call::Read
            && resource.take_stub(|| resource.lifecycle.mark(request.prior));
        let before = self.attempt(|| Ok(self.step(resource, &request, None))).unwrap_or_default();
        let sent = asked.amended(&before);
        let mut answer = match self.in_batches(resource, layout, &sent).await? {
            Some(joined) => joined,
            None if before.changes_nothing() => self.forward().await?,
            None => self.send(&sent).await?,
        };
        let amend = || {
            let answered = layout.answered(message(&answer.body)?)?;
            let after = self.step(resource, &request, Some(&answered.answer()));
            let mut warnings = [before.warnings, after.warnings].concat();
            warnings.dedup();
            let is_amended = after.state.is_some() || !warnings.is_empty();
            Ok(is_amended.then(|| answered.amended(after.state.as_deref(), &warnings)))
        };
        if let Some(amended) = answer.is_ok().then(|| self.attempt(amend)).flatten().flatten() {
            answer.body = frame(&amended.encode());
        }
        Ok(answer)
    }

    /// Asks the lifecycle, before the provider or after it, and notes which rules made a difference.
    fn step(
        &self,
        resource: &Resource,
        request: &Request<'_>,
        answer: Option<&lifecycle::Answer<'_>>,
    ) -> Outcome {
        let (lifecycle, report) = (&resource.lifecycle, &self.provider.report);
        let outcome =
            answer.map_or_else(|| lifecycle.before(request), |answer| lifecycle.after(request, answer));
        if !outcome.changes_nothing() && !report.have_fired(lifecycle.rules()) {
            report.note_fired(&lifecycle.fired(request, answer));
        }
        outcome
    }
}
