//! A diff hides nothing, and equivalence and pairing are sound.

#![no_main]

use setwise_laws::laws::{Law, diff, let_panics_unwind, one_of, review};

const LAWS: &[Law] = &[
    diff::hides_nothing,
    diff::hides_nothing_without_a_schema,
    diff::equivalence_is_sound,
    diff::pairing_is_a_matching,
    review::every_edit_shows,
];

libfuzzer_sys::fuzz_target!(init: let_panics_unwind(), |bytes: &[u8]| one_of(LAWS, bytes));
