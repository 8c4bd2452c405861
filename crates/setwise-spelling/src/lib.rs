//! Canonical forms of text. Internal to setwise: depend on the `setwise` crate instead.
//!
//! A [`Spelling`](setwise_model::Spelling) gives one form to all the ways of writing a value, as
//! `duration` does to `1h` and `60m`. `named.rs` lists them, and [`compile`] joins those of a rule.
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
mod named;
mod number;
mod policy;
mod quantity;
mod replace;
mod same;
mod split;
mod time;
mod yaml;

pub use chain::{Choice, Compiled, compile};
pub use json::JSON;
pub use named::Name;
pub use policy::POLICY;
pub use yaml::YAML;
