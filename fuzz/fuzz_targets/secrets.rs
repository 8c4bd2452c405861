//! No sensitive value reaches a renderer or an error.

#![no_main]

use setwise_laws::laws::{copies, secrets};

setwise_fuzz::fuzz_laws!(
    secrets::never_reach_an_explanation,
    secrets::never_reach_a_command_output,
    secrets::never_reach_the_library_output,
    copies::are_hidden_everywhere,
    copies::a_mark_covers_every_version,
);
