//! A patch reproduces the plan, and pruning twice is pruning once.

#![no_main]

use setwise_laws::laws::{Law, let_panics_unwind, one_of, patch};

const LAWS: &[Law] = &[patch::reproduces_the_plan, patch::pruning_is_idempotent];

libfuzzer_sys::fuzz_target!(init: let_panics_unwind(), |bytes: &[u8]| one_of(LAWS, bytes));
