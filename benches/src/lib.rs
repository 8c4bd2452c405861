//! What the benchmarks, the table and the differential tests share.

pub mod floor;
pub mod inputs;
pub mod measure;
pub mod operation;
pub mod peer;
