//! Values survive MessagePack, JSON and a plan's masks.

#![no_main]

use setwise_laws::laws::wire;

setwise_fuzz::fuzz_laws!(wire::msgpack_round_trips, wire::json_round_trips, wire::plans_round_trip);
