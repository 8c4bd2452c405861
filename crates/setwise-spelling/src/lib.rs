//! Canonical forms of text. Internal to setwise: depend on the `setwise` crate instead.
//!
//! Each file is one [`Spelling`](setwise_model::Spelling). [`compile`] joins those of a rule.
//!
//! # Guarantees
//!
//! - A canonical form is its own canonical form. A `replace` whose pattern matches its own result
//!   is the one exception, and the engine applies a spelling only once.
//! - Text that cannot be read, or has two readings, has no form, and so is compared as it is.
//! - Numbers are exact, but for `float32`.
//! - Time and memory are near linear in the length of the text.

mod chain;
mod duration;
mod float32;
mod ip;
mod json;
mod letters;
mod number;
mod policy;
mod quantity;
mod replace;
mod split;
mod time;
mod yaml;

pub use chain::{Choice, Compiled, Name, compile};
pub use json::JSON;
pub use policy::POLICY;
pub use yaml::YAML;
