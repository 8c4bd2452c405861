//! Refresh never masks drift, and plans keep their configuration.

#![no_main]

use setwise_laws::laws::{only, propose, refresh};

setwise_fuzz::fuzz_laws!(
    refresh::never_masks_drift,
    refresh::keeps_what_did_not_change,
    propose::keeps_the_configuration,
    propose::settles,
    propose::phantoms_never_survive,
    only::is_the_rule_or_nothing
);
