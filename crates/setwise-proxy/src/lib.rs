//! Stands between Terraform and a released provider. Internal to setwise: use `setwise run`.
//!
//! [`run`] starts a command with a directory first on its `PATH` in which `tofu` and `terraform`
//! are links to setwise. Such a link is a *stand-in*, and each use of one is a *call*. For a call
//! that handles resources, [`stand_in`] starts the providers that the rules name, has the real
//! Terraform reattach to sockets of its own, and hands Read, Plan and Apply of the named types to
//! [`setwise::lifecycle`].
//!
//! # Guarantees
//!
//! - It holds no reconciling logic, and forwards every byte that the lifecycle does not replace.
//! - No provider starts before its package has matched the lock file.
//! - A provider that gets configured has the environment and directory of the Terraform that
//!   connected. If they cannot be read, that Terraform is refused.
//! - No error or note holds a value from a request, or an argument of a call.
//! - Every process that it starts has ended when it returns.
//!
//! The crate is empty where there are no Unix sockets.

#![cfg(unix)]

mod call;
mod carry;
mod check;
mod context;
mod find;
mod invocation;
mod learn;
mod naming;
mod note;
mod plugin;
mod pool;
mod process;
mod provider;
pub mod readers;
mod reattach;
mod report;
mod run;
mod serve;
mod wire;

use std::path::{Path, PathBuf};
use std::time::Duration;

pub use note::Note;
pub use process::Exit;
pub use run::{Ended, Options, run, stand_in};

/// Rules, and the file that they are from.
#[derive(Debug)]
pub struct RulesFile {
    /// What to call the file in a message.
    pub name: String,
    /// Its absolute path. Under `learn` it may not exist yet.
    pub path: PathBuf,
    /// Its content.
    pub rules: setwise::Rules,
}

/// The messages for the user when one call of Terraform has ended.
#[derive(Debug)]
pub struct Finished {
    /// What went wrong on the way.
    pub warnings: Vec<Note>,
    /// What `learn` saw and wrote, in lines. One that goes on from the line before is indented.
    pub learned: Vec<String>,
}

/// What is left to the command line: reading rules, and printing.
pub trait Host {
    /// Why a run could not go on.
    type Error: From<Note>;

    /// Reads a rules file. `name` is what to call it in a message.
    fn read_rules(&self, path: &Path, name: &str) -> Result<setwise::Rules, Self::Error>;

    /// Terraform has ended, and `learn` is still watching some resources.
    fn note_waiting(&self, at_most: Duration);

    /// Receives the messages of one call, once Terraform and its providers have ended.
    fn conclude(&self, finished: Finished);
}
