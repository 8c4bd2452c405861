//! A rule does no harm around a provider.

#![no_main]

use setwise_laws::laws::lifecycle;

setwise_fuzz::fuzz_laws!(
    lifecycle::touches_only_what_rules_name,
    lifecycle::leaves_a_settled_resource_alone,
    lifecycle::an_update_keeps_what_is_hidden,
    lifecycle::forces_no_replacement,
    lifecycle::a_plan_and_its_final_plan_agree
);
