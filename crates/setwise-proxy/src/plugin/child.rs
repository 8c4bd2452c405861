//! Starts provider processes, and sees each one to its end.

use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::process::{ExitStatus, Stdio};
use std::sync::Mutex;
use std::time::Duration;

use rustix::process::Signal;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::UnixStream;
use tokio::process::{self, ChildStdout, Command};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::link::Link;
use super::transcript::Transcript;
use crate::find::Program;
use crate::note::{Note, Result};
use crate::process::signal_when_orphaned;
use crate::report::locked;
use crate::wire::Protocol;
use crate::wire::handshake::read_handshake;

/// It tells a plugin that it was not started by hand, and is no secret.
const MAGIC_COOKIE: &str = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";
/// These two are Terraform's own.
const TIME_TO_START: Duration = Duration::from_secs(60);
const TIME_TO_END: Duration = Duration::from_secs(2);

/// A running provider. Dropping it ends the process.
pub(crate) struct Child {
    pub(crate) protocol: Protocol,
    pub(crate) link: Link,
    _in_use: mpsc::UnboundedSender<Link>,
}

/// All provider processes of a run.
pub(crate) struct Children {
    /// Private to this user.
    sockets: PathBuf,
    working_directory: PathBuf,
    supervisors: Mutex<JoinSet<Option<Note>>>,
}

impl Children {
    pub(crate) fn new(sockets: &Path, working_directory: &Path) -> Self {
        let working_directory = Path::new(".").join(working_directory);
        Self { sockets: sockets.into(), working_directory, supervisors: Mutex::default() }
    }

    pub(crate) async fn start(&self, program: &Program) -> Result<Child> {
        let fault = |cause: String| Note::new(&program.address, cause);
        let mut process = self
            .command(program)
            .spawn()
            .map_err(|error| fault(format!("{} could not be started: {error}", program.path().display())))?;
        let stdout = process.stdout.take().ok_or_else(|| fault("has no standard output".into()))?;
        let (in_use, released) = mpsc::unbounded_channel();
        locked(&self.supervisors).spawn(supervise(program.address.clone(), process, released));
        let connected = timeout(TIME_TO_START, self.connect(stdout)).await;
        let (protocol, link) =
            connected.unwrap_or_else(|_| Err("was not ready within a minute".into())).map_err(fault)?;
        _ = in_use.send(link.clone());
        Ok(Child { protocol, link, _in_use: in_use })
    }

    fn command(&self, program: &Program) -> Command {
        let mut command = Command::new(program.path());
        command
            .current_dir(&self.working_directory)
            .env("TF_PLUGIN_MAGIC_COOKIE", MAGIC_COOKIE)
            .env("PLUGIN_PROTOCOL_VERSIONS", "5,6")
            .env("PLUGIN_UNIX_SOCKET_DIR", &self.sockets)
            .env_remove("PLUGIN_CLIENT_CERT")
            .env_remove("PLUGIN_MULTIPLEX_GRPC")
            .stdin(Stdio::null())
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
        // An old provider listens in the shared temporary directory. Without a name, its socket
        // takes no other connection, and it has no credentials yet.
        if !path.starts_with(&self.sockets) {
            std::fs::remove_file(&path).map_err(|error| unreachable(&error))?;
        }
        Ok((protocol, Link::over(socket).await.map_err(|error| unreachable(&error))?))
    }

    /// Waits until every [`Child`] is dropped and its process gone. Returns what went wrong.
    pub(crate) async fn ended(&self) -> Vec<Note> {
        let supervisors = std::mem::take(&mut *locked(&self.supervisors));
        supervisors.join_all().await.into_iter().flatten().collect()
    }
}

/// Reports a provider that did not end as asked.
async fn supervise(
    address: String,
    mut process: process::Child,
    mut released: mpsc::UnboundedReceiver<Link>,
) -> Option<Note> {
    let (stderr, mut transcript, mut link) = (process.stderr.take()?, Transcript::default(), None);
    let status = {
        let mut draining = pin!(transcript.drain(stderr));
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
