//! Serves Terraform's connections to one provider.
//!
//! No request names its provider configuration, so each connection gets a process of its own:
//! two aliases that shared one would both use the credentials that came last.

use std::sync::{Arc, Mutex};

use bytes::Bytes;
use h2::RecvStream;
use h2::server::SendResponse;
use http::Request;
use rustix::process::{Pid, test_kill_process};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::task::JoinSet;

use crate::carry::{Call, Connection};
use crate::note::{Note, Result};
use crate::plugin::child::{Child, Children};
use crate::plugin::link::{Answer, WINDOW};
use crate::plugin::relay::{relay, unless_cancelled};
use crate::provider::Provider;
use crate::report::{Report, locked};

/// A provider process that has not served a connection yet.
pub(crate) struct Fresh {
    pub(crate) child: Child,
    /// What it answered when we asked for its schema, which Terraform need not wait for again.
    pub(crate) schema: Option<Answer>,
}

pub(crate) struct Server {
    provider: Arc<Provider>,
    children: Arc<Children>,
    report: Arc<Report>,
    first: Mutex<Option<Fresh>>,
    client: Mutex<Option<Pid>>,
}

impl Server {
    pub(crate) fn new(
        provider: Provider,
        first: Fresh,
        children: Arc<Children>,
        report: Arc<Report>,
    ) -> Self {
        Self {
            provider: Arc::new(provider),
            children,
            report,
            first: Some(first).into(),
            client: None.into(),
        }
    }

    /// Serves until it is dropped, which ends its connections and so their processes.
    pub(crate) async fn listen(self, listener: UnixListener) {
        let (server, mut connections) = (Arc::new(self), JoinSet::new());
        loop {
            let (server, socket) = match listener.accept().await {
                Ok((socket, _)) => (Arc::clone(&server), socket),
                Err(error) => return server.report.warn(server.fault(error)),
            };
            connections.spawn(async move {
                if let Err(error) = server.connection(socket).await {
                    server.report.warn(error);
                }
            });
        }
    }

    fn fault(&self, cause: impl std::fmt::Display) -> Note {
        Note::new(&self.provider.program.address, cause)
    }

    async fn connection(&self, socket: UnixStream) -> Result<()> {
        let mut socket = BufReader::new(socket);
        // Terraform first probes, and hangs up without a byte.
        if !socket.fill_buf().await.is_ok_and(|bytes| !bytes.is_empty()) {
            return Ok(());
        }
        self.admit(socket.get_ref())?;
        let first = locked(&self.first).take();
        let Fresh { child, mut schema } = match first {
            Some(first) => first,
            None => Fresh { child: self.children.start(&self.provider.program).await?, schema: None },
        };
        let mut connection = h2::server::Builder::new()
            .initial_window_size(WINDOW)
            .initial_connection_window_size(4 * WINDOW)
            .handshake(socket)
            .await
            .map_err(|error| self.fault(error))?;
        let carrier = Arc::new(Connection::new(Arc::clone(&self.provider), child.link.clone()));
        // Terraform exits without closing, so an error here is the usual end.
        while let Some(Ok((request, mut respond))) = connection.accept().await {
            match schema.take_if(|_| request.uri().path() == child.protocol.schema_call()) {
                Some(answer) => _ = answer.send(&mut respond),
                None => _ = tokio::spawn(call(Arc::clone(&carrier), request, respond)),
            }
        }
        Ok(())
    }

    /// A Terraform that a provisioner starts inherits our address. Served, it would get a provider
    /// with the outer one's version, directory and credentials.
    fn admit(&self, socket: &UnixStream) -> Result<()> {
        let caller = socket.peer_cred().ok().and_then(|peer| Pid::from_raw(peer.pid()?));
        let mut client = locked(&self.client);
        if client.is_some_and(|client| Some(client) != caller && test_kill_process(client).is_ok()) {
            return Err(
                self.fault("refused a second Terraform inside the first; unset TF_REATTACH_PROVIDERS for it")
            );
        }
        *client = caller;
        Ok(())
    }
}

/// An error means that Terraform has given up the call, so there is nobody to tell.
async fn call(
    carrier: Arc<Connection>,
    request: Request<RecvStream>,
    mut respond: SendResponse<Bytes>,
) -> std::result::Result<(), h2::Error> {
    let Some(call) = Call::at(request.uri().path()) else {
        return relay(&carrier.link, request, respond).await;
    };
    let answer = unless_cancelled(&mut respond, carrier.carry(call, request)).await?;
    answer.unwrap_or_else(|_| Answer::unavailable()).send(&mut respond)
}
