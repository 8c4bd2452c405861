//! A carried value stays with its element.

#![no_main]

use setwise_laws::laws::{Law, carrying, let_panics_unwind, one_of};

const LAWS: &[Law] =
    &[carrying::a_value_stays_with_its_element, carrying::lookalikes_keep_their_values_or_say_so];

libfuzzer_sys::fuzz_target!(init: let_panics_unwind(), |bytes: &[u8]| one_of(LAWS, bytes));
