//! The tuned hash equals a plain one.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| setwise_laws::laws::hash::equals_the_reference(bytes));
