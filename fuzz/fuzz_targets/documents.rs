//! Rules inside documents and dynamic values.

#![no_main]

use setwise_laws::laws::{Law, documents, let_panics_unwind, one_of};

const LAWS: &[Law] = &[
    documents::have_one_equivalence,
    documents::refresh_hides_only_what_is_ruled,
    documents::each_value_has_its_own_rule,
];

libfuzzer_sys::fuzz_target!(init: let_panics_unwind(), |bytes: &[u8]| one_of(LAWS, bytes));
