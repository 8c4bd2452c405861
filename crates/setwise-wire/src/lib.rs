//! Reads and writes Terraform's formats: schemas, plans, states, and values in JSON or MessagePack.
//! Internal to setwise: depend on the `setwise` crate instead.
//!
//! Readers turn bytes into arenas and shapes in one pass, and skip what nobody asked for.
//! An error names the place and the cause, and never quotes a value.

mod catalog;
pub mod json;
pub mod msgpack;
pub mod plan;
mod schema;
pub mod state;
mod suggest;

pub use catalog::{Catalog, Mode};
pub use schema::{has_nested_type, is_sdk_resource, mark_outputs};
pub use suggest::{did_you_mean, nearest};
