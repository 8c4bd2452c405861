//! What becomes of a provider's Read, Plan and Apply.

use setwise::Rules;
use setwise::lifecycle::{Answer, Call, Encoded, Lifecycle, Outcome, Request, targets};
use setwise_wire::msgpack;

use crate::case::Case;
use crate::generate::{self, Dice, Palette};
use crate::reference;
use crate::tree::Tree;

/// The outcomes before and after one call. The values are prior, config, planned and the answer.
fn exchange(dice: &mut Dice<'_>, case: &Case, call: Call, values: [&Tree; 4]) -> [Outcome; 2] {
    let rules = Rules::from_json(&case.rules_json).unwrap();
    let lifecycle = Lifecycle::new(&case.schema_json, "acme_thing", &rules).unwrap();
    let bytes = values.map(|value| {
        case.note(value);
        reference::msgpack(&case.spec, value)
    });
    let mut request = Request::new(call);
    let mut answer = Answer::default();
    [request.prior, request.config, request.planned, answer.state] =
        bytes.each_ref().map(|bytes| Encoded::msgpack(bytes));
    answer.legacy = dice.one_in(2);
    request.private = if answer.legacy { br#"{"_new_extra_shim":{}}"# } else { b"" };
    request.prior_is_stub = call == Call::Read && dice.one_in(4);
    [lifecycle.before(&request), lifecycle.after(&request, &answer)]
}

/// Every call is understood, and changes no top-level attribute that is not on some rule's path.
pub fn touches_only_what_rules_name(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let case = Case::any(dice);
    let prior = generate::value(dice, &case.spec, Palette::KNOWN);
    let [config, planned, answer] = [(); 3].map(|()| {
        let palette = Palette::any(dice);
        let edited = generate::edited(dice, &case.spec, &prior, palette);
        generate::respelled(dice, &case.spec, &edited)
    });
    let call = dice.pick(&[Call::Read, Call::Plan, Call::Apply]);
    let [before, after] = exchange(dice, &case, call, [&prior, &config, &planned, &answer]);
    for warning in before.warnings.iter().chain(&after.warnings) {
        assert!(!warning.summary.contains("not reconciled"), "{call:?}: {warning:?}");
    }

    let rules = Rules::from_json(&case.rules_json).unwrap();
    let is_named = |name: &str| {
        targets(&rules).any(|rule| rule.path.is_empty() || rule.path.split('.').next() == Some(name))
    };
    for (old, new) in [(&config, before.config), (&planned, before.planned), (&answer, after.state)] {
        let read = |bytes: &[u8]| case.tree(&msgpack::read(bytes, &case.shape).unwrap()).sorted();
        let (old, Some(new)) = (read(&reference::msgpack(&case.spec, old)), new.as_deref().map(read)) else {
            continue;
        };
        for (name, _) in case.spec.fields().filter(|(name, _)| !is_named(name)) {
            assert_eq!(new.get(name), old.get(name), "{call:?} changed {name}");
        }
    }
}

/// Where state, plan and answer agree, no rule finds anything to change or to warn of.
pub fn leaves_a_settled_resource_alone(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let case = Case::any(dice);
    let state = generate::value(dice, &case.spec, Palette::KNOWN);
    for call in [Call::Read, Call::Plan, Call::Apply] {
        let outcomes = exchange(dice, &case, call, [&state; 4]);
        assert_eq!(outcomes, <[Outcome; 2]>::default(), "{call:?}");
    }
}
