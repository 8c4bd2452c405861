//! The laws. Each takes arbitrary bytes, and panics if it does not hold for the case that they make.

pub mod check;
pub mod diff;
pub mod hash;
pub mod patch;
pub mod propose;
pub mod refresh;
pub mod secrets;
pub mod shuffle;
pub mod wire;
