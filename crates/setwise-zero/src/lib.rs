//! What counts as the same value. Internal to setwise: depend on the `setwise` crate instead.
//!
//! # Guarantees
//!
//! - Values that are the same through a [`Lens`] have equal fingerprints through it.
//! - Equal fingerprints only make two values candidates. A comparison decides whether they are the same.
//! - Fingerprints are the same on every run and platform, so they can break ties.
//!
//! Both take time linear in the size of the value, plus one sort for each set that is compared.

mod by_rule;
mod compare;
mod fingerprint;
mod lens;
mod prune;

pub use by_rule::canonical_text;
pub use compare::{Comparer, identical};
pub use fingerprint::{hash_bytes, mix, scalar_fingerprint};
pub use lens::{Lens, Outputs};
pub use prune::prune;
pub use setwise_model::fold_case;
