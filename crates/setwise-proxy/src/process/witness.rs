//! Tells a signal to the whole process group from one to this process alone.
//!
//! Nothing in a signal says which it was. So a second, idle process of ours stays in the group, with
//! no handler: if the signal ends it too, the group was meant.

use std::io::{self, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Resource, Rlimit, Signal, setrlimit};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, Command};
use tokio::time::{sleep, timeout};

/// The name under which setwise is a witness.
pub(crate) const NAME: &str = "setwise-signal-witness";
/// A service manager signals the processes of a group one at a time.
const TIME_TO_REACH_ALL: Duration = Duration::from_millis(100);
const TIME_TO_ANSWER: Duration = Duration::from_secs(5);

/// The idle process. If it could not be started, every signal is taken to be for setwise alone.
pub(super) struct Witness(Option<Child>);

impl Witness {
    pub(super) fn start() -> Self {
        let started = std::env::current_exe().and_then(|program| {
            let mut command = Command::new(program);
            command
                .arg0(NAME)
                .kill_on_drop(true)
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::null())
                .spawn()
        });
        Self(started.ok())
    }

    pub(super) async fn also_got(&mut self, signal: Signal) -> bool {
        sleep(TIME_TO_REACH_ALL).await;
        // A process with a fatal signal pending runs no more code, however late it is scheduled.
        let ended = async {
            let process = self.0.as_mut()?;
            _ = process.stdin.as_mut()?.write_all(b"?").await;
            process.stdout.as_mut()?.read_u8().await.err()?;
            process.wait().await.ok()
        };
        let Ok(Some(status)) = timeout(TIME_TO_ANSWER, ended).await else { return false };
        *self = Self::start();
        status.signal() == Some(signal.as_raw())
    }

    pub(super) async fn end(self) {
        if let Some(mut process) = self.0 {
            _ = process.kill().await;
        }
    }
}

/// The witness's own program. It echoes each byte until its input ends.
pub(crate) fn echo() {
    // SIGQUIT would otherwise leave a core dump.
    _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    let mut stdout = io::stdout();
    for byte in io::stdin().lock().bytes().map_while(Result::ok) {
        _ = stdout.write_all(&[byte]).and_then(|()| stdout.flush());
    }
}
