//! Spellings, and rules inside documents and dynamic values.

#![no_main]

use setwise_laws::laws::{documents, spelling};

setwise_fuzz::fuzz_laws!(
    documents::have_one_equivalence,
    documents::refresh_hides_only_what_is_ruled,
    documents::each_value_has_its_own_rule,
    spelling::forms_decide,
    spelling::amounts_are_exact
);
