//! The tuned hash equals a plain one.

#![no_main]

use setwise_laws::laws::{hash, let_panics_unwind};

libfuzzer_sys::fuzz_target!(init: let_panics_unwind(), |bytes: &[u8]| hash::equals_the_reference(bytes));
