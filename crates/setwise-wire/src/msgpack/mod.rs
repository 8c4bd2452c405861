//! Terraform's DynamicValue, in MessagePack.
//!
//! Reading what was written gives the same value, with its refinements and dynamic types.

mod read;
mod tokens;
mod write;

pub use read::read;
pub use write::write;

/// The extension that holds an unknown's refinements, and the most bytes that it may have.
const REFINED: i8 = 12;
const MOST_REFINEMENT_BYTES: usize = 1024;

// The keys of that extension's map.
const NULLNESS: u8 = 1;
const PREFIX: u8 = 2;
const LOWER: u8 = 3;
const UPPER: u8 = 4;
const MIN_LEN: u8 = 5;
const MAX_LEN: u8 = 6;
