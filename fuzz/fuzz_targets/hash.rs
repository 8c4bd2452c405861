//! The tuned hash equals a plain one.

#![no_main]

use setwise_laws::laws::hash;

setwise_fuzz::fuzz_laws!(hash::equals_the_reference);
