//! Runs one of Terraform's calls through a [`Lifecycle`], against the provider or against what it
//! answered before.

use std::collections::HashMap;

use setwise_lifecycle::{Answer, Call, Encoded, Lifecycle, Next, Outgoing, Request};
use setwise_zero::hash_bytes;

use super::{Applied, Provider, Query, Reply};

/// The fields of a request. Those that a call lacks are empty.
#[derive(Clone, Copy, Default)]
pub(super) struct Fields<'a> {
    pub(super) prior: &'a [u8],
    pub(super) planned: &'a [u8],
    pub(super) config: &'a [u8],
    pub(super) private: &'a [u8],
}

/// Who answers the calls that a lifecycle makes.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    /// The provider answers.
    Provider,
    /// This answers each Read, and the provider each Plan.
    LastRead(&'a Reply),
    /// Nothing is sent: the Apply that was observed is replayed.
    Replay(&'a Applied),
}

/// The provider, with the plans that it has made for one resource.
pub(super) struct Calls<'p, P> {
    pub(super) provider: &'p P,
    /// The provider's plans, cached by a hash of the request, since many trials make the same request.
    plans: HashMap<[u64; 4], Option<Reply>>,
    /// The provider's own answer to the last Read, before any rule.
    pub(super) last_read: Option<Reply>,
}

impl<'p, P: Provider> Calls<'p, P> {
    pub(super) fn new(provider: &'p P) -> Self {
        Self { provider, plans: HashMap::new(), last_read: None }
    }

    /// The answer that Terraform would get. `None` if it would get an error.
    pub(super) async fn make(
        &mut self,
        lifecycle: &Lifecycle,
        call: Call,
        fields: Fields<'_>,
        source: Source<'_>,
    ) -> Option<Reply> {
        let mut request = Request::new(call);
        [request.prior, request.planned, request.config] =
            [fields.prior, fields.planned, fields.config].map(Encoded::msgpack);
        request.private = fields.private;
        request.is_first_plan = !matches!(source, Source::Replay(_));
        let (mut next, mut replies) = (lifecycle.begin(&request), Vec::<Reply>::new());
        let outcome = loop {
            let exchange = match next {
                Next::Send(exchange) => exchange,
                Next::Done(outcome) => break outcome,
            };
            let outgoing = exchange.outgoing().clone();
            let reply = self.answer(&outgoing, fields, source).await?;
            let mut answer = Answer::new(Encoded::msgpack(&reply.state));
            (answer.private, answer.legacy) = (&reply.private, reply.legacy);
            answer.requires_replace = &reply.requires_replace;
            answer.same_as_last = replies.last().is_some_and(|last| {
                last.private == reply.private && last.requires_replace == reply.requires_replace
            });
            next = exchange.resume(&answer);
            replies.push(reply);
        };
        if outcome.error.is_some() {
            return None;
        }
        let own = || Reply { private: fields.private.to_vec(), ..Reply::default() };
        let mut reply = outcome.answer.map_or_else(own, |index| replies.swap_remove(index));
        reply.state = outcome.state.unwrap_or(reply.state);
        reply.requires_replace.retain(|_| !outcome.clears_requires_replace);
        Some(reply)
    }

    async fn answer(&mut self, outgoing: &Outgoing, asked: Fields<'_>, source: Source<'_>) -> Option<Reply> {
        let prior = outgoing.prior.as_deref().unwrap_or(asked.prior);
        let proposed = outgoing.planned.as_deref().unwrap_or(asked.planned);
        let config = outgoing.config.as_deref().unwrap_or(asked.config);
        let private = outgoing.private.as_deref().unwrap_or(asked.private);
        match (outgoing.call, source) {
            (Call::Apply, Source::Replay(write)) => Some(write.result.clone()),
            (Call::Apply | Call::Validate, _) => None,
            (Call::Read, Source::Replay(write)) => {
                Some(Reply { state: write.prior.clone(), ..Reply::default() })
            }
            (Call::Plan, Source::Replay(write)) => Some(Reply {
                state: write.planned.clone(),
                private: write.private.clone(),
                ..write.result.clone()
            }),
            (Call::Read, Source::LastRead(reply)) => Some(reply.clone()),
            (Call::Read, Source::Provider) => {
                self.last_read = self.provider.ask(Query::Read { state: prior, private }).await;
                self.last_read.clone()
            }
            (Call::Plan, _) => {
                let key = [prior, proposed, config, private].map(|bytes| hash_bytes(0, bytes));
                if let Some(known) = self.plans.get(&key) {
                    return known.clone();
                }
                let reply = self.provider.ask(Query::Plan { prior, proposed, config, private }).await;
                self.plans.insert(key, reply.clone());
                reply
            }
        }
    }
}
