//! Starts provider processes, and sees each one to its end.

use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::process::{ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rustix::process::Signal;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::UnixStream;
use tokio::process::{self, ChildStdout, Command};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::link::Link;
use super::log::Log;
use super::transcript::Transcript;
use crate::context::Context;
use crate::find::Program;
use crate::note::{Note, Result};
use crate::process::signal_when_orphaned;
use crate::report::locked;
use crate::wire::Protocol;
use crate::wire::handshake::read_handshake;
use crate::wire::message::Message;

/// It tells a plugin that it was not started by hand, and is no secret.
const MAGIC_COOKIE: &str = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";
/// These two timeouts are the same as Terraform's.
const TIME_TO_START: Duration = Duration::from_secs(60);
const TIME_TO_END: Duration = Duration::from_secs(2);

/// A running provider. Dropping it ends the process.
pub(crate) struct Process {
    pub(crate) protocol: Protocol,
    pub(crate) link: Link,
    in_use: mpsc::UnboundedSender<Link>,
    gone: oneshot::Receiver<()>,
}

impl Process {
    /// Ends the process, and returns once it has exited.
    pub(crate) async fn end(self) {
        drop(self.in_use);
        _ = self.gone.await;
    }
}

/// All provider processes of a call.
pub(crate) struct Processes {
    /// A directory that is private to this user.
    pub(crate) sockets: PathBuf,
    supervisors: Mutex<JoinSet<Option<Note>>>,
    /// The addresses of providers that the call turned out not to need.
    unneeded: Mutex<Vec<String>>,
}

impl Processes {
    pub(crate) fn new(sockets: &Path) -> Self {
        Self { sockets: sockets.into(), supervisors: Mutex::default(), unneeded: Mutex::default() }
    }

    pub(crate) fn launcher(self: &Arc<Self>, program: Program, context: Context) -> Launcher {
        let log = Log::new(&context, &program.path().file_name().unwrap_or_default().to_string_lossy());
        Launcher { processes: Arc::clone(self), program, context, log }
    }

    pub(crate) fn forget_faults_of(&self, address: &str) {
        locked(&self.unneeded).push(address.into());
    }

    /// Waits until every [`Process`] is dropped and gone. Returns what went wrong.
    pub(crate) async fn ended(&self) -> Vec<Note> {
        let supervisors = std::mem::take(&mut *locked(&self.supervisors));
        let faults = supervisors.join_all().await.into_iter().flatten();
        faults.filter(|fault| !locked(&self.unneeded).contains(&fault.subject)).collect()
    }
}

/// Starts one program in one environment and directory.
#[derive(Clone)]
pub(crate) struct Launcher {
    processes: Arc<Processes>,
    pub(crate) program: Program,
    pub(crate) context: Context,
    log: Log,
}

impl Launcher {
    pub(crate) fn in_context(&self, context: Context) -> Self {
        self.processes.launcher(self.program.clone(), context)
    }

    pub(crate) async fn start(&self) -> Result<Process> {
        let Self { program, log, .. } = self;
        let fault = |cause: String| Note::new(&program.address, cause);
        let mut process = self
            .command()
            .spawn()
            .map_err(|error| fault(format!("{} could not be started: {error}", program.path().display())))?;
        let stdout = process.stdout.take().ok_or_else(|| fault("has no standard output".into()))?;
        let ((in_use, released), (running, gone)) = (mpsc::unbounded_channel(), oneshot::channel());
        let supervisor = supervise(program.address.clone(), process, log.clone(), released);
        locked(&self.processes.supervisors).spawn(async move { (supervisor.await, running.send(())).0 });
        let connected = timeout(TIME_TO_START, self.connect(stdout)).await;
        let (protocol, link) =
            connected.unwrap_or_else(|_| Err("was not ready within a minute".into())).map_err(fault)?;
        _ = in_use.send(link.clone());
        tokio::spawn(log_output(link.clone(), log.clone()));
        Ok(Process { protocol, link, in_use, gone })
    }

    fn command(&self) -> Command {
        let mut command = Command::new(self.program.path());
        command
            .current_dir(&self.context.directory)
            .env_clear()
            .envs(&self.context.environment)
            .env("TF_PLUGIN_MAGIC_COOKIE", MAGIC_COOKIE)
            .env("PLUGIN_PROTOCOL_VERSIONS", "5,6")
            .env("PLUGIN_UNIX_SOCKET_DIR", &self.processes.sockets)
            .env_remove("PLUGIN_CLIENT_CERT")
            .env_remove("PLUGIN_MULTIPLEX_GRPC")
            // As under Terraform: a credential helper may ask for a code.
            .stdin(Stdio::inherit())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true);
        signal_when_orphaned(&mut command, Signal::KILL);
        command
    }

    async fn connect(&self, stdout: ChildStdout) -> std::result::Result<(Protocol, Link), String> {
        let (mut stdout, mut line) = (BufReader::new(stdout), Vec::new());
        stdout.read_until(b'\n', &mut line).await.map_err(|error| error.to_string())?;
        tokio::spawn(async move { tokio::io::copy_buf(&mut stdout, &mut tokio::io::sink()).await });
        let (protocol, path) =
            read_handshake(&String::from_utf8_lossy(&line)).map_err(|error| error.to_string())?;
        let unreachable = |error: &dyn std::error::Error| format!("{}: {error}", path.display());
        let socket = UnixStream::connect(&path).await.map_err(|error| unreachable(&error))?;
        // An old provider listens in the shared temporary directory. Removing the socket's file keeps
        // other connections out, and the provider has no credentials yet.
        if !path.starts_with(&self.processes.sockets) {
            std::fs::remove_file(&path).map_err(|error| unreachable(&error))?;
        }
        Ok((protocol, Link::over(socket).await.map_err(|error| unreachable(&error))?))
    }
}

/// What a provider prints once it is ready comes through this stream, and blocks it if nobody reads.
async fn log_output(link: Link, log: Log) {
    const DATA: u32 = 2;
    let printed = |message| _ = Message::decode(&message).map(|message| log.printed(&message.bytes(DATA)));
    _ = link.subscribe("/plugin.GRPCStdio/StreamStdio", printed).await;
}

/// Reports a provider that did not end as asked.
async fn supervise(
    address: String,
    mut process: process::Child,
    log: Log,
    mut released: mpsc::UnboundedReceiver<Link>,
) -> Option<Note> {
    let (stderr, mut transcript, mut link) = (process.stderr.take()?, Transcript::default(), None);
    let status = {
        let mut draining = pin!(transcript.drain(stderr, &log));
        let mut ending = pin!(async {
            while let Some(connected) = released.recv().await {
                link = Some(connected);
            }
            end(&mut process, link.as_ref()).await
        });
        tokio::select! {
            () = &mut draining => ending.await,
            // A process of the provider's own may hold the pipe open.
            status = &mut ending => (status, timeout(TIME_TO_END, draining).await).0,
        }
    }?;
    let lines =
        if link.is_none() && transcript.crash.is_empty() { transcript.opening } else { transcript.crash };
    let how = match (status.code(), status.signal()) {
        (Some(0), _) if lines.is_empty() => return None,
        (Some(code), _) => format!("ended with exit code {code}"),
        (None, signal) => format!("was killed by signal {}", signal.unwrap_or_default()),
    };
    Some(Note::new(address, [vec![format!("the provider {how}")], lines].concat().join("\n")))
}

/// Asks the process to end, then kills it. Its status is returned only if it was not killed here.
async fn end(process: &mut process::Child, link: Option<&Link>) -> Option<ExitStatus> {
    let asked = async {
        if let Some(link) = link {
            // It may be gone before it answers.
            _ = link.ask("/plugin.GRPCController/Shutdown").await;
        }
        process.wait().await
    };
    let status = timeout(TIME_TO_END, asked).await.ok().and_then(|status| status.ok());
    if status.is_none() {
        _ = process.kill().await;
    }
    status
}
