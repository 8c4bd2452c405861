//! A state, in either form.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| setwise_laws::readers::state(bytes));
