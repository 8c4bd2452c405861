//! Values survive MessagePack, JSON and a plan's masks.

#![no_main]

use setwise_laws::laws::{Law, let_panics_unwind, one_of, wire};

const LAWS: &[Law] = &[wire::msgpack_round_trips, wire::json_round_trips, wire::plans_round_trip];

libfuzzer_sys::fuzz_target!(init: let_panics_unwind(), |bytes: &[u8]| one_of(LAWS, bytes));
