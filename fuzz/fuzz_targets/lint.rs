//! The lint misses no phantom, and its advice ends its findings.

#![no_main]

use setwise_laws::laws::lint;

setwise_fuzz::fuzz_laws!(lint::its_advice_ends_its_findings, lint::names_every_set_with_phantoms);
