//! Decides which provider process answers a request, and when a process ends.
//!
//! Terraform opens a connection for each provider configuration in each walk of its graph, and never
//! says when it is done with one. A process for each connection would pile up until the command ends.
//!
//! - Connections that are not configured share one *spare* process.
//! - Each `ConfigureProvider` gets a process that was never configured, as it does without a proxy.
//!   No later request names its configuration, so aliases that shared a process would share an account.
//! - An apply configures again what its plan did. The new process then replaces the idle one that got
//!   the same configuration, and answers for both connections. If the plan's configuration held an unknown,
//!   its process is ended when a later connection brings values that it could have become.
//! - Each `run` block of a test begins by validating, which ends all idle processes. If the connection of
//!   an ended process is used after all, as in a parallel test, a process is started and configured for
//!   it again.
//!
//! # Guarantees
//!
//! - A configured connection is answered only by a process that got its very configuration.
//! - A process is not ended during a request, or while it holds an ephemeral resource.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicIsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use bytes::Bytes;
use h2::RecvStream;
use http::{Request, request};
use tokio::sync::{Mutex as AsyncMutex, OwnedMutexGuard};

use crate::carry::Connection;
use crate::invocation::Walks;
use crate::note::{Note, Result};
use crate::plugin::link::{Answer, collect};
use crate::plugin::process::{Launcher, Process};
use crate::provider::Provider;
use crate::report::{Report, locked};
use crate::wire::Protocol;
use crate::wire::diagnostic::first_error;
use crate::wire::frame::unframe;
use crate::wire::message::Message;

/// The processes of one provider, for one Terraform process.
pub(crate) struct Pool {
    pub(crate) provider: Arc<Provider>,
    pub(crate) launcher: Launcher,
    pub(crate) protocol: Protocol,
    pub(crate) walks: Walks,
    schema: Answer,
    /// An older provider only works once it has been asked for its schema.
    needs_schema_call: bool,
    spare: AsyncMutex<Option<Arc<Worker>>>,
    configurations: Mutex<Vec<Arc<Configured>>>,
    /// What the spare answered, by method and request, to the calls that precede each `ConfigureProvider`.
    /// Without these, a new spare would start while the process that is to be replaced still runs.
    preliminaries: Mutex<HashMap<(String, Bytes), Answer>>,
}

/// A provider process, and our connection to it. It runs for as long as anything holds this.
pub(crate) struct Worker {
    pub(crate) connection: Connection,
    process: Process,
}

impl Worker {
    fn new(provider: &Arc<Provider>, process: Process) -> Arc<Self> {
        Arc::new(Self { connection: Connection::new(Arc::clone(provider), process.link.clone()), process })
    }
}

/// What the pool knows of one of Terraform's connections.
pub(crate) struct TerraformConnection {
    opened: Instant,
    configured: Mutex<Option<Arc<Configured>>>,
}

impl TerraformConnection {
    pub(crate) fn new() -> Self {
        Self { opened: Instant::now(), configured: Mutex::default() }
    }
}

/// A `ConfigureProvider` request, and the process that got it.
struct Configured {
    /// The provider block's values. The rest of the request may differ between a plan and its apply.
    config: Bytes,
    request: Mutex<(request::Parts, Bytes)>,
    /// Whoever makes a request holds a clone, which keeps the process running.
    process: Arc<AsyncMutex<Option<Arc<Worker>>>>,
    /// Whether it has had a request since it was configured, and when it had the last of any kind.
    is_used: AtomicBool,
    last_request: Mutex<Instant>,
    /// How many things, such as open ephemeral resources, live only in this process and will be needed
    /// again.
    holds: AtomicIsize,
}

type Slot = OwnedMutexGuard<Option<Arc<Worker>>>;

pub(crate) enum Route {
    To(Arc<Worker>),
    Answered(Answer),
}

impl Configured {
    fn note_request(&self, is_used: bool) {
        self.is_used.store(is_used, Relaxed);
        *locked(&self.last_request) = Instant::now();
    }

    /// Locks the process, if it has no work.
    fn if_idle(&self) -> Option<Slot> {
        let slot = Arc::clone(&self.process).try_lock_owned().ok()?;
        let is_busy = slot.as_ref().is_some_and(|process| Arc::strong_count(process) > 1);
        (!is_busy && self.holds.load(Relaxed) == 0).then_some(slot)
    }
}

async fn vacate(slot: &mut Slot) {
    if let Some(worker) = slot.take().and_then(Arc::into_inner) {
        worker.process.end().await;
    }
}

impl Pool {
    /// Starts the first process, and reads the schema.
    pub(crate) async fn start(launcher: Launcher, walks: Walks, report: Arc<Report>) -> Result<Self> {
        const CAPABILITIES: u32 = 6;
        const SCHEMA_CALL_IS_OPTIONAL: u32 = 2;
        let process = launcher.start().await?;
        let (protocol, schema) = (process.protocol, ask_for_schema(&launcher, &process).await?);
        let provider = Arc::new(Provider::new(launcher.program.clone(), protocol, &schema, report)?);
        let capabilities = message(&schema).and_then(|answer| answer.message(CAPABILITIES).ok());
        Ok(Self {
            spare: Some(Worker::new(&provider, process)).into(),
            provider,
            launcher,
            protocol,
            walks,
            schema,
            needs_schema_call: capabilities.is_none_or(|all| all.integer(SCHEMA_CALL_IS_OPTIONAL) == 0),
            configurations: Mutex::default(),
            preliminaries: Mutex::default(),
        })
    }

    /// The request's body is read only if the request is answered here.
    pub(crate) async fn route(
        &self,
        caller: &TerraformConnection,
        request: &mut Request<RecvStream>,
    ) -> Result<Route> {
        let method = request.uri().path().rsplit('/').next().unwrap_or_default().to_owned();
        let configured = locked(&caller.configured).clone();
        Ok(match (method.as_str(), configured) {
            ("GetSchema" | "GetProviderSchema", _) => Route::Answered(self.schema.clone()),
            ("Configure" | "ConfigureProvider", _) => Route::Answered(self.configure(caller, request).await?),
            ("Stop" | "StopProvider", Some(configured)) => configured
                .process
                .lock()
                .await
                .clone()
                .map_or_else(|| Route::Answered(Answer::of(&[])), Route::To),
            // Other connections may still need the process.
            ("Stop" | "StopProvider" | "Shutdown", _) => Route::Answered(Answer::of(&[])),
            (_, Some(configured)) => Route::To(self.process_for(&configured, &method).await?),
            (
                "GetMetadata"
                | "GetFunctions"
                | "GetResourceIdentitySchemas"
                | "PrepareProviderConfig"
                | "ValidateProviderConfig",
                None,
            ) => Route::Answered(self.preliminary(method, request).await?),
            (_, None) => {
                if self.walks == Walks::Many && method.starts_with("Validate") {
                    self.end_processes_idle_since(caller.opened).await;
                }
                Route::To(self.spare().await?)
            }
        })
    }

    async fn launch(&self) -> Result<Arc<Worker>> {
        let process = self.launcher.start().await?;
        if self.needs_schema_call {
            ask_for_schema(&self.launcher, &process).await?;
        }
        Ok(Worker::new(&self.provider, process))
    }

    async fn spare(&self) -> Result<Arc<Worker>> {
        let mut spare = self.spare.lock().await;
        match &*spare {
            Some(process) => Ok(Arc::clone(process)),
            None => Ok(Arc::clone(spare.insert(self.launch().await?))),
        }
    }

    async fn preliminary(&self, method: String, request: &mut Request<RecvStream>) -> Result<Answer> {
        let Some((head, body)) = read(request).await else { return Ok(Answer::unavailable()) };
        let key = (method, body);
        if let Some(answer) = locked(&self.preliminaries).get(&key) {
            return Ok(answer.clone());
        }
        let spare = self.spare().await?;
        let Ok(answer) = spare.connection.link.call(&head, key.1.clone()).await else {
            return Ok(Answer::unavailable());
        };
        locked(&self.preliminaries).insert(key, answer.clone());
        Ok(answer)
    }

    async fn configure(
        &self,
        caller: &TerraformConnection,
        request: &mut Request<RecvStream>,
    ) -> Result<Answer> {
        const CONFIG: u32 = 2;
        let Some((head, body)) = read(request).await else { return Ok(Answer::unavailable()) };
        let config = decode(&body).map_or_else(|| body.clone(), |request| request.bytes(CONFIG));
        if self.walks == Walks::PlanThenApply
            && let Some(mut slot) = self.idle_forerunner(&config, caller.opened)
        {
            vacate(&mut slot).await;
        }
        let request = (head.clone(), body.clone());
        let (configured, mut slot) = match self.idle_with(&config) {
            Some((configured, slot)) => {
                *locked(&configured.request) = request;
                (configured, slot)
            }
            None => {
                let (process, is_used, holds) = Default::default();
                let configured = Arc::new(Configured {
                    config,
                    request: request.into(),
                    last_request: Instant::now().into(),
                    process,
                    is_used,
                    holds,
                });
                locked(&self.configurations).push(Arc::clone(&configured));
                (Arc::clone(&configured), Arc::clone(&configured.process).lock_owned().await)
            }
        };
        configured.note_request(false);
        *locked(&caller.configured) = Some(Arc::clone(&configured));
        vacate(&mut slot).await;
        self.fill(&mut slot, &head, body).await
    }

    fn idle_with(&self, config: &Bytes) -> Option<(Arc<Configured>, Slot)> {
        let configurations = locked(&self.configurations);
        let may_be_done = |old: &Configured| match self.walks {
            Walks::One => false,
            // One that has had no request yet is another alias in the same walk.
            Walks::PlanThenApply => old.is_used.load(Relaxed),
            Walks::Many => true,
        };
        let mut same = configurations.iter().filter(|old| old.config == *config && may_be_done(old));
        same.find_map(|old| Some((Arc::clone(old), old.if_idle()?)))
    }

    /// A process that has been idle since `time`, and got this configuration with some values unknown.
    fn idle_forerunner(&self, config: &Bytes, time: Instant) -> Option<Slot> {
        let is_forerunner = |old: &&Arc<Configured>| {
            old.is_used.load(Relaxed)
                && *locked(&old.last_request) < time
                && old.config != *config
                && self.provider.could_become(&old.config, config)
        };
        let configurations = locked(&self.configurations);
        configurations
            .iter()
            .filter(is_forerunner)
            .find_map(|old| old.if_idle().filter(|slot| slot.is_some()))
    }

    /// Configures a new process. It is kept unless that fails.
    async fn fill(&self, slot: &mut Slot, head: &request::Parts, body: Bytes) -> Result<Answer> {
        const DIAGNOSTICS: u32 = 1;
        let spare = self.spare.lock().await.take();
        let process = match spare {
            Some(spare) => spare,
            None => self.launch().await?,
        };
        let answer = process.connection.link.call(head, body).await.unwrap_or_else(|_| Answer::unavailable());
        if message(&answer).is_some_and(|message| first_error(&message, DIAGNOSTICS) == Ok(None)) {
            **slot = Some(process);
        }
        Ok(answer)
    }

    async fn process_for(&self, configured: &Configured, method: &str) -> Result<Arc<Worker>> {
        let mut slot = Arc::clone(&configured.process).lock_owned().await;
        if slot.is_none() {
            let (mut head, body) = locked(&configured.request).clone();
            head.headers.remove("grpc-timeout");
            self.fill(&mut slot, &head, body).await?;
        }
        configured.note_request(true);
        match method {
            "OpenEphemeralResource" | "ConfigureStateStore" => _ = configured.holds.fetch_add(1, Relaxed),
            "CloseEphemeralResource" => _ = configured.holds.fetch_sub(1, Relaxed),
            _ => {}
        }
        slot.clone().ok_or_else(|| Note::new(&self.launcher.program.address, "could not be configured again"))
    }

    /// Ends the idle processes that have had no request since `time`. One that was used later belongs to
    /// the current walk, in which a mocked provider is validated but never configured.
    async fn end_processes_idle_since(&self, time: Instant) {
        let if_idle = |old: &Arc<Configured>| old.if_idle().filter(|_| *locked(&old.last_request) < time);
        let idle: Vec<Slot> = locked(&self.configurations).iter().filter_map(if_idle).collect();
        for mut slot in idle {
            vacate(&mut slot).await;
        }
    }
}

async fn ask_for_schema(launcher: &Launcher, process: &Process) -> Result<Answer> {
    let answer = process.link.ask(process.protocol.schema_call()).await;
    answer.map_err(|_| Note::new(&launcher.program.address, "did not return its schema"))
}

/// `None` if Terraform has given up the call.
async fn read(request: &mut Request<RecvStream>) -> Option<(request::Parts, Bytes)> {
    let (mut head, ()) = Request::new(()).into_parts();
    (head.method, head.uri) = (request.method().clone(), request.uri().clone());
    head.headers = request.headers().clone();
    Some((head, collect(request.body_mut()).await.ok()?))
}

fn message(answer: &Answer) -> Option<Message> {
    answer.is_ok().then(|| decode(&answer.body))?
}

fn decode(body: &Bytes) -> Option<Message> {
    unframe(body).and_then(|bytes| Message::decode(&bytes)).ok()
}
