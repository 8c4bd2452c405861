//! `check` agrees with trying all pairs.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| setwise_laws::laws::check::agrees_with_all_pairs(bytes));
