//! `learn` adds to a rules file, and loses nothing of it.

#![no_main]

use setwise_laws::laws::amend;

setwise_fuzz::fuzz_laws!(amend::keeps_the_file, amend::keeps_any_file);
