//! Stands between Terraform and a released provider. Internal to setwise: use `setwise run`.
//!
//! It starts the providers that the rules name, has Terraform reattach to sockets of its own, and
//! hands Read, Plan and Apply of the named types to [`setwise::lifecycle`].
//!
//! # Guarantees
//!
//! - It holds no reconciling logic, and forwards every byte that the lifecycle does not replace.
//! - No provider starts before its package has matched the lock file.
//! - No error or note holds a value from a call.
//! - Every process that it starts has ended when it returns.
//!
//! The crate is empty where there are no Unix sockets.

#![cfg(unix)]

mod carry;
mod check;
mod find;
mod invocation;
mod naming;
mod note;
mod plugin;
mod process;
mod provider;
pub mod readers;
mod reattach;
mod report;
mod serve;
mod session;
mod wire;

pub use invocation::{Invocation, Need};
pub use note::Note;
pub use process::hand_over;
pub use session::run;

/// Rules, and what to call their file.
#[derive(Debug)]
pub struct RulesFile {
    /// The file's name.
    pub name: String,
    /// Its content.
    pub rules: setwise::Rules,
}

/// How a run ended.
#[derive(Debug)]
pub struct Finished {
    /// The command's exit code, or why it was not run.
    pub code: Result<u8, Note>,
    /// What went wrong on the way.
    pub warnings: Vec<Note>,
    /// One line on which rules fired, if the command ran.
    pub summary: Option<Note>,
}
