//! `check` agrees with trying all pairs.

#![no_main]

use setwise_laws::laws::check;

setwise_fuzz::fuzz_laws!(check::agrees_with_all_pairs);
