//! Finds the rules that end a perpetual diff. Internal to setwise: use `setwise learn` or
//! `setwise suggest`.
//!
//! One search serves both commands. A [`Learner`] runs it on what a provider answers straight after an
//! apply, and [`suggest`] runs it on one plan. [`amend`] writes what was found into a rules file.
//!
//! # Guarantees
//!
//! - It does no I/O. A [`Provider`] makes the calls, and can be asked only to read and to plan.
//! - A rule is written *live*, that is, in force, only on the evidence that `docs/learn.md` lists. Any
//!   other is written commented out, with a question for the user.
//! - No rule, comment or message holds a secret, and no comment holds a value at all.
//!
//! A *trial* applies some candidate rules to a resource and sees what still differs. One resource takes a
//! bounded number of trials, each near linear in its size.

mod chain;
mod draft;
mod file;
mod identity;
mod search;
mod suggest;
mod watch;

pub use file::{Addition, Amended, Fate, amend};
pub use suggest::{RealChange, Suggestion, Suggestions, suggest};
pub use watch::{Applied, Findings, Learner, Lesson, Planned, Provider, Query, Reply, ResourceType};

use setwise_model::is_unprintable;

/// The text, with what a terminal would obey, or what would end a comment, written as an escape.
fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unprintable(c) { out.extend(c.escape_default()) } else { out.push(c) }
    }
    out
}
