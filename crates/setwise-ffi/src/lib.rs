//! The C and WebAssembly boundary of setwise: compile a schema to a handle, run an operation on
//! bytes, get bytes or a structured error, free.
//!
//! # Guarantees
//!
//! - No panic crosses it. Natively a panic becomes an `internal` error. In WebAssembly it is a
//!   trap, and the host must discard the instance.
//! - A null pointer, an unknown constant or a wrong number of inputs is a `usage` error.
//! - No pointer that the caller passes in is kept after the call returns.
//!
//! The doc comments of the public items are also those of `include/setwise.h`.

mod constants;
mod exchange;
#[allow(unsafe_code)]
mod exports;
mod failure;
mod hash;
#[cfg(target_arch = "wasm32")]
#[allow(unsafe_code)]
mod host_memory;
mod json;
mod operations;
mod pairs;
mod rules;

pub use constants::*;
pub use exports::exchange::{
    SetwiseAnswer, SetwiseExchange, SetwiseRequest, SetwiseStep, setwise_exchange_begin,
    setwise_exchange_resume, setwise_step_free,
};
pub use exports::lifecycle::{
    SetwiseLifecycle, setwise_lifecycle_compile, setwise_lifecycle_free, setwise_lifecycle_handles,
    setwise_lifecycle_note_import, setwise_rules,
};
pub use exports::{
    SetwiseBuffer, SetwiseInput, SetwiseSchema, setwise_buffer_free, setwise_compile, setwise_reconcile,
    setwise_run, setwise_schema_free, setwise_version,
};
