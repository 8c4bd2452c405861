//! A `DynamicValue` in MessagePack.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| setwise_laws::readers::message_pack(bytes));
