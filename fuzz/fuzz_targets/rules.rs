//! A rules file, in TOML or JSON.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| setwise_laws::readers::rules(bytes));
