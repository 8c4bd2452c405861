//! Serves Terraform's connections to one provider.
//!
//! Before it answers anything, the server reads the environment and directory of the process that
//! connected, and gives them to that process's providers. It refuses the connection if they cannot be
//! read.

use std::future::pending;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use h2::RecvStream;
use h2::server::SendResponse;
use http::Request;
use rustix::process::{Pid, geteuid, test_kill_process};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::OnceCell;
use tokio::task::JoinSet;

use crate::carry::Call;
use crate::context::Context;
use crate::find::{self, Package};
use crate::invocation::Walks;
use crate::note::{Note, Result};
use crate::plugin::link::{Answer, WINDOW};
use crate::plugin::process::Launcher;
use crate::plugin::relay::{relay, unless_cancelled};
use crate::pool::{Pool, Route, TerraformConnection};
use crate::reattach;
use crate::report::{Report, locked};
use crate::wire::Protocol;

pub(crate) struct Server {
    package: Package,
    is_opentofu: bool,
    /// These three are those of the pool that was started before Terraform.
    launcher: Launcher,
    protocol: Protocol,
    walks: Walks,
    report: Arc<Report>,
    /// That pool, until a Terraform connects.
    first: Mutex<Option<Pool>>,
    client: Mutex<Option<Arc<Client>>>,
}

/// A Terraform process, and its providers.
struct Client {
    id: Pid,
    context: Context,
    pool: OnceCell<Pool>,
}

impl Server {
    pub(crate) fn new(package: Package, is_opentofu: bool, first: Pool) -> Self {
        Self {
            package,
            is_opentofu,
            launcher: first.launcher.clone(),
            protocol: first.protocol,
            walks: first.walks,
            report: Arc::clone(&first.provider.report),
            first: Some(first).into(),
            client: None.into(),
        }
    }

    /// Serves until it is dropped, which ends its connections and so their processes.
    pub(crate) async fn listen(self, listener: UnixListener) {
        let (server, mut connections) = (Arc::new(self), JoinSet::new());
        loop {
            match listener.accept().await {
                Ok((socket, _)) => connections.spawn(Arc::clone(&server).connection(socket)),
                Err(error) => return server.report.warn(fault(&server.package, error)),
            };
        }
    }

    async fn connection(self: Arc<Self>, socket: UnixStream) {
        let mut socket = BufReader::new(socket);
        // Terraform first probes, and hangs up without a byte.
        if !socket.fill_buf().await.is_ok_and(|bytes| !bytes.is_empty()) {
            return;
        }
        let client = match self.admit(socket.get_ref()) {
            Ok(Some(client)) => client,
            Ok(None) => return,
            Err(reason) => return self.report.refuse(reason),
        };
        self.report.note_connected();
        // gRPC allows 20 s for the handshake, but a provider has a minute to start. So the handshake
        // completes at once, and the requests wait for the provider.
        let mut builder = h2::server::Builder::new();
        builder.initial_window_size(WINDOW).initial_connection_window_size(4 * WINDOW);
        let Ok(mut connection) = builder.handshake(socket).await else { return };
        let caller = Arc::new(TerraformConnection::new());
        // Terraform exits without closing, so an error here is the usual end.
        while let Some(Ok((request, respond))) = connection.accept().await {
            let (server, client, caller) = (Arc::clone(&self), Arc::clone(&client), Arc::clone(&caller));
            // An error means that Terraform has given up the call, so there is nobody to tell.
            tokio::spawn(async move { server.answer(&client, &caller, request, respond).await });
        }
    }

    /// Identifies the Terraform that connected. `None` for a second Terraform while the first still runs:
    /// one that a provisioner starts without a stand-in inherits our address, and would get the provider
    /// version of the outer configuration.
    fn admit(&self, socket: &UnixStream) -> Result<Option<Arc<Client>>> {
        let unsure = |cause: &dyn std::fmt::Display| {
            let text = format!("cannot be given the environment and directory of Terraform: {cause}");
            fault(
                &self.package,
                text + "\nPut whatever changes them before `tofu` or `terraform`, not inside it.",
            )
        };
        let peer = socket.peer_cred().map_err(|error| unsure(&error))?;
        let id = peer.pid().and_then(Pid::from_raw).ok_or_else(|| unsure(&"its process is not known"))?;
        let mut current = locked(&self.client);
        match &*current {
            Some(client) if client.id == id => return Ok(Some(Arc::clone(client))),
            Some(client) if test_kill_process(client.id).is_ok() => {
                let cause = "refused a second Terraform inside the first; call it through PATH, \
                    or unset TF_REATTACH_PROVIDERS for it";
                self.report.warn(fault(&self.package, cause));
                return Ok(None);
            }
            _ => {}
        }
        if peer.uid() != geteuid().as_raw() {
            return Err(unsure(&"it runs as another user"));
        }
        let mut context = Context::of(id).map_err(|error| unsure(&error))?;
        reattach::withdraw(&mut context.environment);
        // The package was checked, and the rules were chosen, before a shim could change these.
        if context.directory != self.launcher.context.directory {
            return Err(unsure(&"it runs in another directory than it was called in"));
        }
        if !find::packages(&context, self.is_opentofu)?.contains(&self.package) {
            return Err(unsure(&"its variables lead to another package of the provider"));
        }
        let first = locked(&self.first).take().filter(|first| first.launcher.context == context);
        let client = Arc::new(Client { id, context, pool: OnceCell::new_with(first) });
        Ok(Some(Arc::clone(current.insert(client))))
    }

    /// Even a provider's schema may depend on its environment, so nothing of the first pool is kept.
    async fn pool_for(&self, context: &Context) -> Result<Pool> {
        let launcher = self.launcher.in_context(context.clone());
        let pool = Pool::start(launcher, self.walks, Arc::clone(&self.report)).await?;
        if pool.protocol != self.protocol {
            return Err(fault(&self.package, "speaks another protocol in Terraform's environment"));
        }
        Ok(pool)
    }

    async fn answer(
        &self,
        client: &Client,
        caller: &TerraformConnection,
        mut request: Request<RecvStream>,
        mut respond: SendResponse<Bytes>,
    ) -> std::result::Result<(), h2::Error> {
        // Terraform keeps go-plugin's two streams open on each connection, and needs nothing from them.
        if request.uri().path().starts_with("/plugin.GRPC") && request.uri().path().contains("Stream") {
            return unless_cancelled(&mut respond, pending()).await;
        }
        let routed = async {
            let pool = client.pool.get_or_try_init(|| self.pool_for(&client.context)).await?;
            pool.route(caller, &mut request).await
        };
        let worker = match unless_cancelled(&mut respond, routed).await? {
            Ok(Route::To(worker)) => worker,
            Ok(Route::Answered(answer)) => return answer.send(&mut respond),
            Err(error) => {
                self.report.warn(error);
                return Answer::unavailable().send(&mut respond);
            }
        };
        let Some(call) = Call::at(request.uri().path()) else {
            return relay(&worker.connection.link, request, respond).await;
        };
        let answer = match (&self.report.watcher, call) {
            (Some(watcher), Call::Mended(layout)) => {
                unless_cancelled(&mut respond, watcher.carry(&worker, layout, request)).await?
            }
            _ => unless_cancelled(&mut respond, worker.connection.carry(call, request)).await?,
        };
        answer.unwrap_or_else(|_| Answer::unavailable()).send(&mut respond)
    }
}

fn fault(package: &Package, cause: impl std::fmt::Display) -> Note {
    Note::new(&package.address, cause)
}
