//! What an operation found, as plain data, and its JSON. Internal to setwise: depend on the
//! `setwise` crate instead.
//!
//! Secrets are taken out here, where a view of an arena becomes a [`Value`]. Whatever reads the
//! result has no way to print one, unless the caller asked to reveal them.

mod changes;
pub mod json;
mod sets;
mod value;
mod violations;
pub mod words;

pub use changes::{
    Change, Differences, Folded, Hunk, Inside, Line, NoiseCount, change, differences, is_hidden,
    without_entries,
};
pub use sets::{Collision, ElementCode, SetCodes, Skipped, StateSurvey, set_codes};
pub use value::{Attribute, Document, Role, Value, Verbosity, value};
pub use violations::{Violation, violations};
