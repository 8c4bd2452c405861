//! `check` agrees with trying all pairs.

#![no_main]

use setwise_laws::laws::{check, let_panics_unwind};

libfuzzer_sys::fuzz_target!(init: let_panics_unwind(), |bytes: &[u8]| check::agrees_with_all_pairs(bytes));
