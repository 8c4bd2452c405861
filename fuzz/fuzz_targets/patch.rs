//! A patch reproduces the plan, and pruning twice is pruning once.

#![no_main]

use setwise_laws::laws::patch;

setwise_fuzz::fuzz_laws!(patch::reproduces_the_plan, patch::pruning_is_idempotent);
