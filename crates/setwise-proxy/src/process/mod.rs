//! Runs a command so that it gets each signal exactly once, and ends as it did.
//!
//! Terraform stops gracefully on the first SIGINT or SIGTERM, and abandons a create on the second.
//! A signal to the process group, such as Ctrl-C, reaches the command by itself. One that is sent to
//! setwise alone has to be passed on. A [`Witness`] tells which it was.

mod unsafe_calls;
pub(crate) mod witness;

use std::future::poll_fn;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::task::Poll;

use rustix::process::{Pid, Signal, getpgid, getpgrp, kill_process};
use tokio::process::Command;
use tokio::signal::unix::{self, SignalKind};

pub(crate) use self::unsafe_calls::signal_when_orphaned;
use self::witness::Witness;
use crate::note::{Note, Result};

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// With this exit code.
    Code(u8),
    /// By the signal with this number.
    Signal(i32),
}

impl Exit {
    /// Ends this process by the same signal, since a shell that sees that stops its script.
    /// Otherwise it returns the exit code that a shell would report.
    pub fn imitate(self) -> u8 {
        match self {
            Self::Code(code) => code,
            Self::Signal(number) => {
                // Others would leave a core dump of the wrong program.
                let quiet = [Signal::INT, Signal::TERM, Signal::HUP, Signal::KILL, Signal::PIPE];
                quiet.into_iter().filter(|signal| signal.as_raw() == number).for_each(unsafe_calls::die_of);
                (128 + number) as u8
            }
        }
    }
}

pub(crate) fn not_started(program: &std::ffi::OsStr, error: &io::Error) -> Note {
    Note::new(program.display(), format!("could not be started: {error}"))
}

/// While these are caught, no signal that asks a process to stop ends this one.
pub(crate) struct Signals {
    caught: Vec<(Signal, unix::Signal)>,
    /// Those that this process was started to ignore, as `nohup` does with SIGHUP.
    ignored: Vec<Signal>,
    pub(crate) has_seen_one: bool,
}

impl Signals {
    pub(crate) fn catch() -> Result<Self> {
        let all = [Signal::INT, Signal::TERM, Signal::HUP, Signal::QUIT];
        let ignored: Vec<Signal> =
            all.into_iter().filter(|&signal| unsafe_calls::is_ignored(signal)).collect();
        // Terraform listens for the first two even if it was started to ignore them.
        let caught = all.into_iter().filter(|signal| all[..2].contains(signal) || !ignored.contains(signal));
        let caught = caught.map(|signal| Ok((signal, unix::signal(SignalKind::from_raw(signal.as_raw()))?)));
        let caught = caught.collect::<io::Result<_>>().map_err(|error| Note::new("setwise", error))?;
        Ok(Self { caught, ignored, has_seen_one: false })
    }

    pub(crate) async fn next(&mut self) -> Signal {
        let signal = poll_fn(|context| {
            let ready = |(signal, stream): &mut (Signal, unix::Signal)| {
                stream.poll_recv(context).is_ready().then_some(*signal)
            };
            self.caught.iter_mut().find_map(ready).map_or(Poll::Pending, Poll::Ready)
        })
        .await;
        self.has_seen_one = true;
        signal
    }

    /// Discards a second delivery of `signal`. `timeout`, for example, signals both a process and its
    /// group, but means one signal.
    async fn forget_repeat(&mut self, signal: Signal) {
        for (_, stream) in self.caught.iter_mut().filter(|(caught, _)| *caught == signal) {
            _ = poll_fn(|context| Poll::Ready(stream.poll_recv(context))).await;
        }
    }

    /// Runs the command to its end.
    pub(crate) async fn run(&mut self, command: std::process::Command) -> Result<Exit> {
        let program = command.get_program().to_owned();
        let mut command = Command::from(command);
        signal_when_orphaned(&mut command, Signal::TERM);
        unsafe_calls::ignore_in_child(&mut command, self.ignored.clone());
        let mut witness = Witness::start();
        let mut process = command.spawn().map_err(|error| not_started(&program, &error))?;
        let id = process.id().and_then(|id| Pid::from_raw(id.cast_signed()));
        let status = loop {
            let signal = tokio::select! {
                status = process.wait() => break status,
                signal = self.next() => signal,
            };
            let was_for_the_group = witness.also_got(signal).await;
            self.forget_repeat(signal).await;
            // The command has not been waited for, so the id is still its own. It may have left our group.
            if let Some(id) = id.filter(|&id| !was_for_the_group || getpgid(Some(id)) != Ok(getpgrp())) {
                _ = kill_process(id, signal);
            }
        };
        witness.end().await;
        let status = status.map_err(|error| Note::new(program.display(), error))?;
        Ok(status.signal().map_or(Exit::Code(status.code().unwrap_or_default() as u8), Exit::Signal))
    }
}
