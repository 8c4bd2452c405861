//! The proxy's part of `setwise learn`: it shows each call to the [`Learner`], and makes the Reads and
//! Plans that the learner asks for.
//!
//! # Guarantees
//!
//! - Terraform gets the very answers that it would get under `setwise run`.
//! - An answer to Apply waits at most [`LONGEST_HOLD`] for the Read that follows it. All else happens in
//!   the background, so the watches of all resources wait side by side.
//! - Whatever goes wrong in a watch ends only that watch.

mod conclude;

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use h2::RecvStream;
use http::request::Parts;
use setwise::lifecycle::{Call, Outgoing};
use setwise_learn::{Applied, Learner, Planned, Query, Reply, ResourceType};
use tokio::sync::{Semaphore, oneshot};
use tokio::time::timeout;

pub(crate) use self::conclude::{conclude, pull_state};
use crate::RulesFile;
use crate::carry::{head_of, message};
use crate::note::{Note, Result};
use crate::plugin::link::{Answer, collect};
use crate::pool::Worker;
use crate::provider::Provider;
use crate::report::locked;
use crate::wire::call::{DecodedAnswer, DecodedRequest, Layout, TYPE_NAME};
use crate::wire::frame::frame;

/// How long the answer to Apply is held back for the first Read. While it is held, no dependent resource
/// can change the object. The wait is short because that answer is also the only record of a create.
const LONGEST_HOLD: Duration = Duration::from_secs(2);
const LONGEST_CALL: Duration = Duration::from_secs(60);
/// As many as Terraform makes at once by default.
const MOST_CALLS: usize = 10;

/// By the provider's address and the type's name. `None` for a type that cannot be compiled.
type Types = HashMap<(String, String), Option<Arc<ResourceType>>>;

/// What one call of Terraform under `setwise learn` shares among its providers.
pub(crate) struct Watcher {
    pub(crate) learner: Learner,
    types: Mutex<Types>,
    calls: Semaphore,
}

impl Watcher {
    pub(crate) fn new(file: &RulesFile, wait: Duration) -> Result<Self> {
        let rules = file.rules.to_json().map_err(|error| Note::new(&file.name, error))?;
        let learner = Learner::new(&rules, wait).map_err(|error| Note::new(&file.name, error))?;
        Ok(Self { learner, types: Mutex::default(), calls: Semaphore::new(MOST_CALLS) })
    }

    /// Carries a call as `run` does, and then shows it to the learner.
    pub(crate) async fn carry(
        self: &Arc<Self>,
        worker: &Arc<Worker>,
        layout: &'static Layout,
        request: http::Request<RecvStream>,
    ) -> std::result::Result<Answer, h2::Error> {
        let (head, mut stream) = request.into_parts();
        let body = collect(&mut stream).await?;
        let answer = worker.connection.mend(layout, &head, body.clone()).await?;
        let observe = || self.observe(worker, layout, head, &body, &answer);
        if let Ok(Some(first_read)) = catch_unwind(AssertUnwindSafe(observe)) {
            _ = timeout(LONGEST_HOLD, first_read).await;
        }
        Ok(answer)
    }

    /// Shows one request and its answer to the learner. After an Apply, it returns a receiver that
    /// completes once the resource has been read.
    fn observe(
        self: &Arc<Self>,
        worker: &Arc<Worker>,
        layout: &'static Layout,
        mut head: Parts,
        body: &Bytes,
        answer: &Answer,
    ) -> Option<oneshot::Receiver<()>> {
        if layout.call == Call::Validate {
            return None;
        }
        let (provider, request) = (&worker.connection.provider, message(body).ok()?);
        let resource = self.resource_type(provider, request.text(TYPE_NAME).ok()?)?;
        let (mut asked, answered) = (layout.asked(request).ok()?, successful(layout, answer)?);
        let (request, reply) = (asked.request(), reply(&answered));
        if layout.call == Call::Read {
            resource.note_read(request.prior.msgpack, &reply.state);
            return None;
        }
        let [prior, planned, config] =
            [request.prior, request.planned, request.config].map(|value| value.msgpack.to_vec());
        let private = request.private.to_vec();
        head.headers.remove("grpc-timeout");
        let (watcher, worker, (sender, first_read)) =
            (Arc::clone(self), Arc::clone(worker), oneshot::channel());
        if layout.call == Call::Plan {
            let planned = Planned { prior, config, private, plan: reply };
            if resource.note_plan(&planned) {
                let line = Line { watcher, worker, head, asked, first_read: Mutex::default() };
                provider.report.background(async move {
                    line.watcher.learner.after_plan(&resource, planned, &line).await
                });
            }
            return None;
        }
        asked.take_identity(&answered);
        let line = Line { watcher, worker, head, asked, first_read: Some(sender).into() };
        let applied = Applied { prior, planned, config, private, result: reply };
        provider
            .report
            .background(async move { line.watcher.learner.after_apply(&resource, applied, &line).await });
        Some(first_read)
    }

    fn resource_type(&self, provider: &Provider, name: String) -> Option<Arc<ResourceType>> {
        let compile = |(address, name): &(String, String)| {
            let not_watched = |error| Note::new(address, format!("{name} is not watched: {error}"));
            let compiled = provider
                .block_json(name)
                .and_then(|block| self.learner.resource_type(name, &block).map_err(not_watched));
            compiled.map(Arc::new).map_err(|note| provider.report.warn(note)).ok()
        };
        locked(&self.types)
            .entry((provider.program.address.clone(), name))
            .or_insert_with_key(compile)
            .clone()
    }
}

/// `None` for an error, or a deferral.
fn successful(layout: &'static Layout, answer: &Answer) -> Option<DecodedAnswer<'static>> {
    let answered = layout.answered(answer.is_ok().then(|| message(&answer.body).ok())??).ok()?;
    (!answered.answer().failed && !answered.answer().deferred).then_some(answered)
}

fn reply(answered: &DecodedAnswer<'_>) -> Reply {
    let answer = answered.answer();
    Reply {
        state: answer.state.msgpack.to_vec(),
        private: answer.private.to_vec(),
        requires_replace: answer.requires_replace.to_vec(),
        legacy: answer.legacy,
    }
}

/// What the learner needs to read and plan one resource: the provider process that handled it, which this
/// keeps running, and the request that gives its type, identity and `provider_meta`.
struct Line {
    watcher: Arc<Watcher>,
    worker: Arc<Worker>,
    head: Parts,
    asked: DecodedRequest<'static>,
    /// Dropped once the first call has been answered.
    first_read: Mutex<Option<oneshot::Sender<()>>>,
}

impl setwise_learn::Provider for Line {
    async fn ask(&self, query: Query<'_>) -> Option<Reply> {
        let (call, fields) = match query {
            Query::Read { state, private } => (Call::Read, [Some(state), None, None, Some(private)]),
            Query::Plan { prior, proposed, config, private } => {
                (Call::Plan, [prior, proposed, config, private].map(Some))
            }
        };
        let mut outgoing = Outgoing::new(call);
        [outgoing.prior, outgoing.planned, outgoing.config, outgoing.private] =
            fields.map(|bytes| bytes.map(<[u8]>::to_vec));
        // The first Read needs no permit. Terraform is waiting for it, so Terraform's parallelism already
        // limits those.
        let first_read = locked(&self.first_read).take();
        let _turn = if first_read.is_none() { self.watcher.calls.acquire().await.ok() } else { None };
        let head = head_of(call, self.asked.request().call, &self.head);
        let sent = self.worker.connection.link.call(&head, frame(&self.asked.sending(&outgoing).encode()));
        let answer = timeout(LONGEST_CALL, sent).await.ok()?.ok()?;
        successful(Layout::of(call), &answer).map(|answered| reply(&answered))
    }

    async fn pause(&self, time: Duration) {
        tokio::time::sleep(time).await;
    }
}
