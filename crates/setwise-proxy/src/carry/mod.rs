//! Carries the calls that the lifecycle reads between Terraform and one provider process.
//!
//! A call for a type that no rule names is forwarded as it came. So is one that cannot be decoded,
//! with a note for the user.

mod drive;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bytes::Bytes;
use h2::RecvStream;
use http::request::Parts;
use setwise::lifecycle;

pub(crate) use self::drive::head_of;
use crate::Note;
use crate::plugin::link::{Answer, Link, collect};
use crate::provider::Provider;
use crate::wire::Malformed;
use crate::wire::call::{APPLY, Layout, PLAN, READ, TYPE_NAME, VALIDATE, Value};
use crate::wire::frame::unframe;
use crate::wire::message::Message;

/// A gRPC call that the proxy decodes, instead of only forwarding it.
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

/// One provider process, which Terraform configures once and uses for one plan or one apply.
pub(crate) struct Connection {
    pub(crate) provider: Arc<Provider>,
    pub(crate) link: Link,
    /// Terraform reads only while it plans. See `Request::is_first_plan`.
    has_read: AtomicBool,
}

impl Connection {
    pub(crate) fn new(provider: Arc<Provider>, link: Link) -> Self {
        Self { provider, link, has_read: AtomicBool::new(false) }
    }

    pub(crate) async fn carry(
        &self,
        call: Call,
        request: http::Request<RecvStream>,
    ) -> Result<Answer, h2::Error> {
        let (head, mut stream) = request.into_parts();
        let body = collect(&mut stream).await?;
        match call {
            Call::Mended(layout) => self.mend(layout, &head, body).await,
            Call::Import => self.note_imports(&head, body, imported).await,
            Call::Move => self.note_imports(&head, body, moved).await,
        }
    }

    pub(crate) async fn mend(&self, layout: &Layout, head: &Parts, body: Bytes) -> Result<Answer, h2::Error> {
        match layout.call {
            lifecycle::Call::Read => self.has_read.store(true, Ordering::Relaxed),
            lifecycle::Call::Apply => self.has_read.store(false, Ordering::Relaxed),
            lifecycle::Call::Plan | lifecycle::Call::Validate => {}
        }
        let read = self.attempt(head, || {
            let message = message(&body)?;
            let lifecycle = self.provider.lifecycle(&message.text(TYPE_NAME)?);
            lifecycle.map(|lifecycle| Ok((lifecycle, layout.asked(message)?))).transpose()
        });
        match read.flatten() {
            Some((Ok(lifecycle), asked)) if lifecycle.handles(layout.call) => {
                self.drive(lifecycle, head, &asked, self.has_read.load(Ordering::Relaxed)).await
            }
            // An apply always follows a plan. To refuse it too would lose the resource's state.
            Some((Err(error), _)) if layout.call != lifecycle::Call::Apply => {
                Ok(Answer::of(&layout.refusal("The setwise rules cannot be used", &error.to_string())))
            }
            _ => self.link.call(head, body).await,
        }
    }

    /// Forwards a call, and tells the lifecycles of the states that it returns.
    async fn note_imports(
        &self,
        head: &Parts,
        body: Bytes,
        states: fn(&Message, &Message) -> States,
    ) -> Result<Answer, h2::Error> {
        let answer = self.link.call(head, body.clone()).await?;
        let note = || {
            for (type_name, state) in states(&message(&body)?, &message(&answer.body)?)? {
                if let Some(Ok(lifecycle)) = self.provider.lifecycle(&type_name) {
                    lifecycle.note_import(state.encoded());
                }
            }
            Ok(())
        };
        answer.is_ok().then(|| self.attempt(head, note));
        Ok(answer)
    }

    /// Runs `work`, and turns an error or a panic into a warning. The call must go on, because the answer
    /// to Apply is the only record of a create.
    fn attempt<T>(&self, head: &Parts, work: impl FnOnce() -> Result<T, Malformed>) -> Option<T> {
        let cause = match catch_unwind(AssertUnwindSafe(work)) {
            Ok(Ok(done)) => return Some(done),
            Ok(Err(malformed)) => malformed.to_string(),
            Err(_) => "setwise has a fault".into(),
        };
        let (address, path) = (&self.provider.program.address, head.uri.path());
        self.provider
            .report
            .warn(Note::new(address, format!("no rule was applied to a call of {path}: {cause}")));
        None
    }
}

pub(crate) fn message(body: &Bytes) -> Result<Message, Malformed> {
    Message::decode(&unframe(body)?)
}

/// Each state that an answer holds, with its resource type.
type States = Result<Vec<(String, Value)>, Malformed>;

fn imported(_: &Message, answer: &Message) -> States {
    let state = |resource: Message| Ok((resource.text(1)?, Value::at(&resource, 2)?));
    answer.messages(1).map(|resource| state(resource?)).collect()
}

fn moved(request: &Message, answer: &Message) -> States {
    const TARGET_TYPE_NAME: u32 = 5;
    Ok(vec![(request.text(TARGET_TYPE_NAME)?, Value::at(answer, 1)?)])
}
