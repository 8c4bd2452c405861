//! Every law, on seeded random cases. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` choose others.

use proptest::collection::vec;
use proptest::prelude::any;
use proptest::test_runner::{Config, RngSeed, TestRunner, contextualize_config};
use setwise_laws::laws;

fn holds(law: fn(&[u8])) {
    let config =
        Config { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let result = TestRunner::new(contextualize_config(config)).run(&vec(any::<u8>(), 0..3000), |bytes| {
        law(&bytes);
        Ok(())
    });
    if let Err(proptest::test_runner::TestError::Fail(_, smallest)) = &result {
        eprintln!("\nThe smallest case that fails:");
        law(smallest);
    }
    result.unwrap();
}

macro_rules! laws {
    ($($topic:ident: $($law:ident),+;)+) => {
        $(mod $topic {
            $(#[test]
            fn $law() {
                super::holds(super::laws::$topic::$law);
            })+
        })+
    };
}

laws! {
    amend: keeps_the_file, keeps_any_file;
    carrying: a_value_stays_with_its_element, lookalikes_keep_their_values_or_say_so;
    check: agrees_with_all_pairs;
    copies: are_hidden_everywhere, a_mark_covers_every_version;
    diff: hides_nothing, hides_nothing_without_a_schema, equivalence_is_sound, pairing_is_a_matching;
    documents: have_one_equivalence, refresh_hides_only_what_is_ruled, each_value_has_its_own_rule;
    gates: pass_nothing_of_their_kind, update_stops_every_edit, widening_passes_no_wider_policy;
    hash: equals_the_reference;
    lifecycle: touches_only_what_rules_name, leaves_a_settled_resource_alone, an_update_keeps_what_is_hidden,
        forces_no_replacement, a_plan_and_its_final_plan_agree, a_plan_can_be_applied;
    only: is_the_rule_or_nothing;
    lint: its_advice_ends_its_findings, names_every_set_with_phantoms;
    patch: reproduces_the_plan, pruning_is_idempotent;
    propose: keeps_the_configuration, settles, phantoms_never_survive;
    refresh: keeps_what_did_not_change, never_masks_drift;
    review: every_edit_shows;
    secrets: never_reach_the_library_output, never_reach_a_command_output, never_reach_an_explanation;
    shuffle: changes_nothing, changes_no_text;
    spelling: forms_decide, forms_decide_on_any_text, amounts_are_exact;
    wire: msgpack_round_trips, json_round_trips, plans_round_trip;
}
