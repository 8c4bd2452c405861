//! Any two texts, under each spelling.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| setwise_laws::laws::spelling::forms_decide_on_any_text(bytes));
