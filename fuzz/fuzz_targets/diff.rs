//! A diff hides nothing, and equivalence and pairing are sound.

#![no_main]

use setwise_laws::laws::{diff, review};

setwise_fuzz::fuzz_laws!(
    diff::hides_nothing,
    diff::hides_nothing_without_a_schema,
    diff::equivalence_is_sound,
    diff::pairing_is_a_matching,
    review::every_edit_shows,
);
