//! Shuffling a set changes nothing.

#![no_main]

use setwise_laws::laws::{Law, let_panics_unwind, one_of, shuffle};

const LAWS: &[Law] = &[shuffle::changes_nothing, shuffle::changes_no_text];

libfuzzer_sys::fuzz_target!(init: let_panics_unwind(), |bytes: &[u8]| one_of(LAWS, bytes));
