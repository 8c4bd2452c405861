//! What a provider's Read, Plan and Apply become under the rules.
//!
//! # Guarantees
//!
//! Outside what a rule asks for:
//!
//! - A value changes only at a rule's path.
//! - A plan that changes nothing is left as it is.
//! - A value that the provider has just been given is kept.
//!
//! What a rule means is decided by `refresh`, `carry_stable` and the one equivalence. This module
//! decides only when they run, and on which values.

mod apply;
mod batches;
mod config;
mod drop_phantoms;
mod lost;
mod partners;
mod plan;
mod read;
mod shadow;

use setwise_model::{Arena, Builder, Node, Result, Shape, View};
use setwise_zero::{Comparer, Lens, Outputs};

pub use apply::state_after_apply;
pub use batches::{Batches, Sides, Unread, unread};
pub use config::{config_to_send, proposal_to_send};
pub use drop_phantoms::{PriorToSend, prior_to_send, state_after_failure};
pub use lost::lost_edits;
pub use plan::planned_state;
pub use read::state_after_read;
pub use shadow::shadowed_keys;

/// Equivalence, but with computed-only attributes.
const CONTENT: Lens = Lens { outputs: Outputs::All, ..Lens::MEANING };

/// Readies a shape for rules that hold around a provider. Call it before they are merged.
pub fn prefer_remote_zeros(shape: &mut Shape) {
    shape.flags.remote_zero_wins = true;
    shape.for_each_child(prefer_remote_zeros);
}

/// Whether Terraform sees no difference.
pub fn is_equal<'a>(a: View<'a>, b: View<'a>) -> bool {
    Comparer::default().same(Lens::EXACT, a, b)
}

/// A fingerprint that does not see null against zero, which Terraform may have changed on the way.
pub fn mark(state: View<'_>) -> u64 {
    Comparer::default().fingerprint(CONTENT, state)
}

fn build(like: View<'_>, root: impl FnOnce(&mut Builder) -> Result<Node>) -> Result<Arena> {
    let mut out = Builder::sized_for(like);
    let root = root(&mut out)?;
    Ok(out.finish(root))
}
