//! Runs one of Terraform's calls step by step, without doing any I/O.
//!
//! The *host* (the proxy, the Go wrapper or a C program) gets a [`Next`] at each step. Either it sends a
//! request to the provider and passes the answer to [`Exchange::resume`], or it answers Terraform.
//!
//! The logic in `calls` is written as `async` functions, only so that it reads from top to bottom. There
//! is no runtime. The future is polled until it waits for the provider, and again when the host brings
//! the answer.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use setwise_model::Shape;

use crate::calls::{self, Input, Reply};
use crate::fired::Record;
use crate::lifecycle::Compiled;
use crate::provider::{Mailbox, Provider};
use crate::{Answer, Diagnostic, Outgoing};

/// What the host does next.
#[derive(Debug)]
#[must_use]
pub enum Next {
    /// Send [`Exchange::outgoing`] to the provider, keep its answer, and call [`Exchange::resume`].
    Send(Exchange),
    /// Answer Terraform.
    Done(Outcome),
}

/// One call of Terraform's, waiting for an answer from the provider.
pub struct Exchange {
    outgoing: Outgoing,
    task: Task,
}

struct Task {
    future: Pin<Box<dyn Future<Output = Outcome> + Send>>,
    mailbox: Mailbox,
    bare: Arc<Shape>,
    answers: usize,
}

/// The answer for Terraform.
#[non_exhaustive]
pub struct Outcome {
    /// Which of the provider's answers to return, counted from 0, with the changes below.
    ///
    /// `None` if the host is to make an answer of its own, from the fields below and the private
    /// data and identity of Terraform's request.
    pub answer: Option<usize>,
    /// The state to put in the answer, in MessagePack. With `None`, the field stays as it is.
    pub state: Option<Vec<u8>>,
    /// Whether to empty the answer's `requires_replace`.
    pub clears_requires_replace: bool,
    /// Warnings to add.
    pub warnings: Vec<Diagnostic>,
    /// Why the call is refused. `answer` and `state` are then `None`, and Apply has not been called.
    /// Add the errors of the provider's last answer after this one.
    pub error: Option<Diagnostic>,
    pub(crate) record: Box<Record>,
}

pub(crate) fn start(rules: Arc<Compiled>, input: Input) -> Next {
    let (mailbox, bare) = (Mailbox::default(), Arc::clone(&rules.bare));
    let line = mailbox.clone();
    let future = Box::pin(async move {
        let mut provider = Provider::live(&rules, &input, line);
        let decision = calls::decide(&mut provider).await;
        let log = provider.into_log();
        decision.into_outcome(rules, input, log)
    });
    Task { future, mailbox, bare, answers: 0 }.run()
}

impl Task {
    fn run(mut self) -> Next {
        match poll(self.future.as_mut()) {
            Poll::Ready(outcome) => Next::Done(outcome),
            Poll::Pending => Next::Send(Exchange { outgoing: self.mailbox.take_outgoing(), task: self }),
        }
    }
}

pub(crate) fn poll<F: Future + ?Sized>(future: Pin<&mut F>) -> Poll<F::Output> {
    future.poll(&mut Context::from_waker(Waker::noop()))
}

impl Exchange {
    /// What to send to the provider.
    pub fn outgoing(&self) -> &Outgoing {
        &self.outgoing
    }

    /// Goes on with the provider's answer.
    pub fn resume(self, answer: &Answer<'_>) -> Next {
        let mut task = self.task;
        task.mailbox.deliver(Reply::decode(answer, task.answers, &task.bare));
        task.answers += 1;
        task.run()
    }
}

impl Outcome {
    /// The positions of the rules that made a difference to this call, except those `known` already.
    ///
    /// If the call was changed at all, this replays it without those rules, and then without halves
    /// of them, against the answers that the provider gave.
    pub fn fired(&self, known: impl Fn(usize) -> bool) -> Vec<usize> {
        self.record.fired(&known)
    }
}

impl fmt::Debug for Exchange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Exchange").field("outgoing", &self.outgoing).finish_non_exhaustive()
    }
}

impl fmt::Debug for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Outcome")
            .field("answer", &self.answer)
            .field("warnings", &self.warnings)
            .field("error", &self.error)
            .finish_non_exhaustive()
    }
}
