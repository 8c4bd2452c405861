//! The provider, as the logic of a call sees it: ask a question, and await the reply.
//!
//! Questions go to the host, in batches where the rules allow. Each is logged with its reply, so
//! that `fired` can replay the call under fewer rules without the provider.

use std::future::poll_fn;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Poll;

use setwise_model::{Error, ErrorKind, Result, View};
use setwise_wire::msgpack;

use crate::calls::{Input, Question, Reply};
use crate::lifecycle::Compiled;
use crate::values::Value;
use crate::{Call, Outgoing, batches};

const MSGPACK_NIL: u8 = 0xc0;

/// Where the waiting future leaves its call for the host, and finds the answer.
#[derive(Clone, Default)]
pub(crate) struct Mailbox(Arc<Mutex<(Option<Outgoing>, Option<Reply>)>>);

impl Mailbox {
    fn slots(&self) -> MutexGuard<'_, (Option<Outgoing>, Option<Reply>)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn take_outgoing(&self) -> Outgoing {
        self.slots().0.take().expect("a call waits only in `Mailbox::send`")
    }

    pub(crate) fn deliver(&self, reply: Reply) {
        self.slots().1 = Some(reply);
    }

    async fn send(&self, outgoing: Outgoing) -> Reply {
        self.slots().0 = Some(outgoing);
        poll_fn(|_| self.slots().1.take().map_or(Poll::Pending, Poll::Ready)).await
    }
}

/// What the provider has been asked in one exchange.
#[derive(Clone, Default)]
pub(crate) struct Log {
    pub(crate) entries: Vec<(Question, Arc<Reply>)>,
    /// The positions of the rules by which a question was answered in batches.
    pub(crate) batching_rules: Vec<usize>,
}

pub(crate) struct Provider<'a> {
    pub(crate) rules: &'a Compiled,
    pub(crate) input: &'a Input,
    /// `None` in a replay, where the log has every reply that there will be.
    mailbox: Option<Mailbox>,
    log: Log,
}

impl<'a> Provider<'a> {
    pub(crate) fn live(rules: &'a Compiled, input: &'a Input, mailbox: Mailbox) -> Self {
        Self { rules, input, mailbox: Some(mailbox), log: Log::default() }
    }

    pub(crate) fn replaying(rules: &'a Compiled, input: &'a Input, log: Log) -> Self {
        Self { rules, input, mailbox: None, log }
    }

    pub(crate) fn into_log(self) -> Log {
        self.log
    }

    /// A question that was asked before gets the same reply, without another call.
    pub(crate) async fn ask(&mut self, question: Question) -> Result<Arc<Reply>> {
        let asked = self.log.entries.iter().find(|(asked, _)| asked.equals(&question, &self.rules.bare));
        if let Some((_, reply)) = asked {
            return Ok(Arc::clone(reply));
        }
        let reply = Arc::new(match batches::ask(self, &question).await {
            Some((joined, rules)) => {
                self.log.batching_rules.extend(rules);
                joined
            }
            None => self.send(&question).await?,
        });
        self.log.entries.push((question, Arc::clone(&reply)));
        Ok(reply)
    }

    /// The reply to Apply, if that has been called.
    pub(crate) fn applied(&self) -> Option<Arc<Reply>> {
        let is_apply = |entry: &&(Question, _)| entry.0.call == Call::Apply && self.mailbox.is_some();
        self.log.entries.iter().find(is_apply).map(|(_, reply)| Arc::clone(reply))
    }

    /// One call, neither split nor logged.
    pub(crate) async fn send(&self, question: &Question) -> Result<Reply> {
        let Some(mailbox) = &self.mailbox else {
            return Err(Error::new(ErrorKind::Value, "the provider was never asked this"));
        };
        Ok(mailbox.send(self.encode(question)?).await)
    }

    /// Encodes only the fields that the host cannot take from Terraform's own request.
    fn encode(&self, question: &Question) -> Result<Outgoing> {
        let original = Some(&self.input.question).filter(|original| original.call == question.call);
        let encode = |side: fn(&Question) -> &Option<Value>| {
            let original = original.and_then(|original| side(original).as_ref());
            let new =
                side(question).as_ref().filter(|new| !original.is_some_and(|old| Arc::ptr_eq(old, new)));
            new.map(|new| msgpack::write(View::root(new, &self.rules.bare))).transpose()
        };
        let keeps_private = original.is_some_and(|original| original.private == question.private);
        Ok(Outgoing {
            call: question.call,
            // The Plan that a create repeats needs a null prior state: SDKv2 panics if there is none.
            prior: encode(|question| &question.prior)?
                .or_else(|| (original.is_none() && question.prior.is_none()).then(|| vec![MSGPACK_NIL])),
            config: encode(|question| &question.config)?,
            planned: encode(|question| &question.planned)?,
            private: (!keeps_private).then(|| question.private.to_vec()),
        })
    }
}
