//! The command's own process, and the signals that are meant for it.

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};

use rustix::process::{Pid, Signal, kill_process};
use tokio::process::Command;
use tokio::signal::unix::{self, SignalKind};

use crate::invocation::Invocation;
use crate::note::{Note, Result};

/// Becomes the command, so that nothing differs from running it directly. Returns only on failure.
pub fn hand_over(invocation: &Invocation) -> Note {
    not_started(invocation, &command(invocation).exec())
}

pub(crate) fn command(invocation: &Invocation) -> std::process::Command {
    let mut command = std::process::Command::new(&invocation.program);
    command.args(&invocation.arguments);
    command
}

fn not_started(invocation: &Invocation, error: &io::Error) -> Note {
    Note::new(invocation.program.display(), format!("could not be started: {error}"))
}

/// While these are held, neither signal ends this process.
pub(crate) struct Signals {
    interrupt: unix::Signal,
    terminate: unix::Signal,
}

impl Signals {
    pub(crate) fn catch() -> io::Result<Self> {
        Ok(Self {
            interrupt: unix::signal(SignalKind::interrupt())?,
            terminate: unix::signal(SignalKind::terminate())?,
        })
    }

    /// Waits for either, and returns the code of a process that it ended.
    pub(crate) async fn any(&mut self) -> u8 {
        killed_by(tokio::select! {
            _ = self.interrupt.recv() => Signal::INT.as_raw(),
            _ = self.terminate.recv() => Signal::TERM.as_raw(),
        })
    }

    /// Runs the command to its end, and returns its exit code.
    ///
    /// Ctrl-C reaches the whole process group. Passed on, it would be the command's second
    /// interrupt, which abandons a create that is under way.
    pub(crate) async fn run(&mut self, invocation: &Invocation, mut command: Command) -> Result<u8> {
        signal_when_orphaned(&mut command, Signal::TERM);
        let mut process = command.spawn().map_err(|error| not_started(invocation, &error))?;
        loop {
            tokio::select! {
                status = process.wait() => {
                    let status = status.map_err(|error| Note::new(invocation.program.display(), error))?;
                    return Ok(status.signal().map_or(status.code().unwrap_or_default() as u8, killed_by));
                }
                _ = self.terminate.recv() => {
                    let id = process.id().and_then(|id| Pid::from_raw(id.cast_signed()));
                    _ = id.map(|id| kill_process(id, Signal::TERM));
                }
            }
        }
    }
}

/// As a shell reports it.
fn killed_by(signal: i32) -> u8 {
    (128 + signal) as u8
}

/// Has the kernel signal the child if this process is killed outright. The child must be started
/// from the thread that lives longest.
#[cfg(any(target_os = "linux", target_os = "freebsd"))]
#[expect(unsafe_code, reason = "the request can only be made between fork and exec")]
pub(crate) fn signal_when_orphaned(command: &mut Command, signal: Signal) {
    // SAFETY: the closure makes one system call, and neither allocates nor takes a lock.
    unsafe { command.pre_exec(move || Ok(rustix::process::set_parent_process_death_signal(Some(signal))?)) };
}

/// This system has no such request.
#[cfg(not(any(target_os = "linux", target_os = "freebsd")))]
pub(crate) fn signal_when_orphaned(_: &mut Command, _: Signal) {}
