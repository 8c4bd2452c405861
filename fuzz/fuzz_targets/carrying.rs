//! A carried value stays with its element.

#![no_main]

use setwise_laws::laws::carrying;

setwise_fuzz::fuzz_laws!(
    carrying::a_value_stays_with_its_element,
    carrying::lookalikes_keep_their_values_or_say_so,
);
