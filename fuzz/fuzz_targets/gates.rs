//! A gate passes nothing of its kind.

#![no_main]

use setwise_laws::laws::gates;

setwise_fuzz::fuzz_laws!(
    gates::pass_nothing_of_their_kind,
    gates::update_stops_every_edit,
    gates::widening_passes_no_wider_policy
);
