//! Shuffling a set changes nothing.

#![no_main]

use setwise_laws::laws::shuffle;

setwise_fuzz::fuzz_laws!(shuffle::changes_nothing, shuffle::changes_no_text);
