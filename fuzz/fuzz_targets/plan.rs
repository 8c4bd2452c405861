//! A plan, explained in every format.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| setwise_laws::readers::plan(bytes));
