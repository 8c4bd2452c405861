//! The signal-handling system calls that have no safe wrapper.

#![expect(unsafe_code, reason = "dispositions are set through libc, some between fork and exec")]

use rustix::process::{Signal, getpid, kill_process};
use tokio::process::Command;

pub(super) fn is_ignored(signal: Signal) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only writes to it.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal.as_raw(), std::ptr::null(), &raw mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

pub(super) fn ignore_in_child(command: &mut Command, signals: Vec<Signal>) {
    // SAFETY: `signal` is async-signal-safe, and the closure neither allocates nor takes a lock.
    unsafe {
        command.pre_exec(move || {
            signals.iter().for_each(|signal| _ = libc::signal(signal.as_raw(), libc::SIG_IGN));
            Ok(())
        })
    };
}

/// Ends this process with `signal`. It returns only in a container's first process, which its own signals
/// cannot end.
pub(super) fn die_of(signal: Signal) {
    // SAFETY: the default action runs none of our code.
    unsafe { libc::signal(signal.as_raw(), libc::SIG_DFL) };
    _ = kill_process(getpid(), signal);
}

/// Has the kernel signal the child if this process is killed outright. The child must be started
/// from the thread that lives longest.
#[cfg(any(target_os = "linux", target_os = "freebsd"))]
pub(crate) fn signal_when_orphaned(command: &mut Command, signal: Signal) {
    // SAFETY: the closure makes one system call, and neither allocates nor takes a lock.
    unsafe { command.pre_exec(move || Ok(rustix::process::set_parent_process_death_signal(Some(signal))?)) };
}

/// This system has no such request.
#[cfg(not(any(target_os = "linux", target_os = "freebsd")))]
pub(crate) fn signal_when_orphaned(_: &mut Command, _: Signal) {}
