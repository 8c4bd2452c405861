//! The laws. Each takes arbitrary bytes, and panics if it does not hold for the case that they make.

pub mod amend;
pub mod carrying;
pub mod check;
pub mod copies;
pub mod diff;
pub mod documents;
pub mod gates;
pub mod hash;
pub mod lifecycle;
pub mod lint;
pub mod only;
pub mod patch;
pub mod propose;
pub mod refresh;
pub mod review;
pub mod secrets;
pub mod shuffle;
pub mod spelling;
pub mod wire;
