//! The operations on whole values. Internal to setwise: depend on the `setwise` crate instead.
//!
//! Each pairs elements with `setwise-match`, compares them with `setwise-zero`, accepts an
//! unknown at any depth, and takes time near linear in the size of its input. The inputs of
//! one call must have been read with one shape.

mod check;
mod compatible;
mod diff;
mod document;
mod exposure;
mod fill;
mod ignore_changes;
mod lasting;
mod origins;
mod partners;
mod patch;
mod phantoms;
mod propose;
mod refresh;
mod settled;
mod survey;
mod trail;
mod unset;
mod valid_plan;
mod violations;
mod withheld;

pub use check::{Check, check};
pub use diff::{Diff, Entry, Noise, Op, diff};
pub use ignore_changes::keep_ignored;
pub use patch::{Edit, edits, patch};
pub use phantoms::{Phantoms, PredictedPhantoms, drop_phantoms, predict_phantoms};
pub use propose::{carry_stable, propose};
pub use refresh::{prefer_remote_zeros, refresh};
pub use survey::{Cause, Collision, Hashed, SetReport, Surveyor, collisions, survey};
pub use trail::{Descent, Place, Trail};
pub use violations::{Violation, Violations};
pub use withheld::{Carried, Withheld};

/// The parts of these operations that `setwise-lifecycle` builds its own walks from.
pub mod walk {
    pub use crate::origins::{Origin, origins};
    pub use crate::partners::{Partner, Partners, counterpart, has_elements};
    pub use crate::phantoms::holds_map;
    pub use crate::refresh::added::{is_extra, matches_ignore};
    pub use crate::refresh::elements::{pair_returned, pair_with_remote};
    pub use crate::settled::{is_settled, is_unset};
    pub use crate::unset::{
        changes_only_api_values, equal_elements, is_left_out, with_api_values, with_unknowns,
    };
    pub use crate::valid_plan::{is_nested, is_valid};
}
