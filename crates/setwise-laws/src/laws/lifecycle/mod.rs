//! Laws for what the lifecycle does to a provider's Read, Plan and Apply.

mod host;

use host::{Asked, Host, Reply, Run};
use setwise::Step;
use setwise::lifecycle::Call;

use crate::generate::{self, Dice, Palette};
use crate::reference::{is_compatible, meaning};
use crate::spec::Spec;
use crate::tree::Tree;

/// Whatever the provider answers, the exchange ends soon, writes at most once, returns the answer to
/// that write, and changes no top-level attribute that is not on some rule's path.
pub fn touches_only_what_rules_name(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let host = Host::any(dice);
    let spec = &host.case.spec;
    let prior = generate::value(dice, spec, Palette::KNOWN);
    let version = |dice: &mut Dice<'_>| {
        let palette = Palette::any(dice);
        let edited = generate::edited(dice, spec, &prior, palette);
        generate::respelled(dice, spec, &edited)
    };
    let call = dice.pick(&[Call::Plan, Call::Apply, Call::Read]);
    let asked = Asked {
        call,
        values: [if dice.one_in(6) { Tree::Null } else { prior.clone() }, version(dice), version(dice)],
    };
    let Run { calls, outcome, state } = host.run(&asked, dice.one_in(2), |_| Reply {
        state: if dice.one_in(16) { Tree::Null } else { version(dice) },
        requires_replace: spec
            .fields()
            .filter(|_| dice.one_in(4))
            .map(|(name, _)| vec![Step::Field(name.into())])
            .collect(),
        failed: dice.one_in(5),
    });

    assert!(calls.len() <= 5, "{} calls", calls.len());
    let writes: Vec<usize> = (0..calls.len()).filter(|&index| calls[index].0.call == Call::Apply).collect();
    assert!(writes.is_empty() || (call == Call::Apply && outcome.answer.as_slice() == writes), "{writes:?}");
    assert!(outcome.error.is_none() || (outcome.answer.is_none() && outcome.state.is_none()), "{outcome:?}");
    assert!(
        outcome.warnings.iter().all(|warning| !warning.summary.contains("not reconciled")),
        "{outcome:?}"
    );
    assert!(outcome.fired(|_| false).iter().all(|rule| host.lifecycle.rules().contains(rule)));

    let Some((sent, reply)) = outcome.answer.map(|answer| &calls[answer]) else { return };
    assert_eq!(sent.call, call);
    for (old, new) in asked.values.iter().zip(&sent.values).chain([(&reply.state, &state)]) {
        let [old, new] = [old, new].map(|value| host.received(value));
        for (name, _) in spec.fields().filter(|(name, _)| !host.names(name)) {
            assert_eq!(new.get(name), old.get(name), "{call:?} changed {name}");
        }
    }
}

/// Where state, plan and answer agree, no rule finds anything to change or to warn of.
pub fn leaves_a_settled_resource_alone(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let host = Host::any(dice);
    let state = generate::value(dice, &host.case.spec, Palette::KNOWN);
    for call in [Call::Read, Call::Plan, Call::Apply] {
        let asked = Asked { call, values: [(); 3].map(|()| state.clone()) };
        let Run { calls, outcome, .. } = host.run(&asked, true, |_| state.clone().into());
        assert_eq!((calls.len(), &calls[0].0.values), (1, &asked.values), "{call:?}");
        assert_eq!(outcome.fired(|_| false), [0; 0], "{call:?}");
        assert_eq!((outcome.answer, outcome.state, outcome.warnings), (Some(0), None, vec![]), "{call:?}");
    }
}

/// An API that is sent an edit of one attribute is sent all that it held in the others.
pub fn an_update_keeps_what_is_hidden(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let host = Host::any(dice);
    let spec = &host.case.spec;
    let written = host.state(dice);
    let remote = host.remote(dice, &written);
    let prior = host.refreshed(&written, &remote);
    let fields: Vec<_> = spec.fields().collect();
    let (Tree::Map(mut planned), false) = (prior.clone(), fields.is_empty()) else { return };
    let (edited, field) = dice.pick(&fields);
    planned.insert(edited.into(), generate::value(dice, field, Palette::KNOWN));
    let planned = Tree::Map(planned);
    let asked = Asked { call: Call::Apply, values: [prior.clone(), planned.clone(), planned.clone()] };
    let run = host.run(&asked, false, |asked| host.sound_provider(&remote, &[], asked));

    let write = run.calls.iter().find(|(sent, _)| sent.call == Call::Apply);
    let Some((write, _)) = write.filter(|_| host.received(&prior) != host.received(&planned)) else { return };
    let is_returned =
        |field: &Spec| !field.any(&|part| part.rule.local || part.rule.mask || part.computed_only());
    for &(name, field) in fields.iter().filter(|(name, field)| *name != edited && is_returned(field)) {
        let [sent, held] =
            [&write.values[2], &remote].map(|value| meaning(field, host.received(value).get(name)));
        let is_default = host.implied.iter().any(|implied| implied.0 == name) && remote.get(name).is_null();
        assert!(sent == held || is_default, "{name}: the API held {held:?}, and was sent {sent:?}");
    }
}

/// Writing out all that the API holds replaces nothing, as it does not with the bare provider.
pub fn forces_no_replacement(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let host = Host::any(dice);
    let spec = &host.case.spec;
    let written = host.state(dice);
    let remote = host.remote(dice, &written);
    let (prior, config) = (host.refreshed(&written, &remote), host.without(&remote, Spec::computed_only));
    if !matches!(remote, Tree::Map(_)) || host.bare_plan(&remote, &config).sorted() != host.received(&remote)
    {
        return;
    }
    let forcing: Vec<&str> =
        spec.fields().filter(|(_, field)| !field.any(&|part| part.computed)).map(|field| field.0).collect();
    let asked =
        Asked { call: Call::Plan, values: [prior.clone(), config.clone(), host.bare_plan(&prior, &config)] };
    let Run { outcome, state, .. } =
        host.run(&asked, dice.one_in(2), |asked| host.sound_provider(&remote, &forcing, asked));
    let (prior, state) = (host.received(&prior), state.sorted());
    for name in forcing.iter().filter(|_| !outcome.clears_requires_replace && outcome.error.is_none()) {
        assert_eq!(state.get(name), prior.get(name), "{name} forces a replacement");
    }
}

/// A value that is known in a plan is the same in its final plan, wherever that holds without rules.
pub fn a_plan_and_its_final_plan_agree(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let host = Host::any(dice);
    let spec = &host.case.spec;
    let prior = host.state(dice);
    let edited =
        if dice.one_in(2) { host.remote(dice, &prior) } else { generate::respelled(dice, spec, &prior) };
    let known = host.without(&edited, Spec::computed_only);
    let unknown = generate::blurred(dice, spec, &known, Palette::UNKNOWNS);
    let unknown = host.without(&unknown, Spec::computed_only);
    if [&prior, &known, &unknown].iter().any(|value| !matches!(value, Tree::Map(_))) {
        return;
    }
    let [bare_first, bare_last] = [&unknown, &known].map(|config| host.bare_plan(&prior, config));
    if !is_compatible(spec, &bare_first, &bare_last) {
        return;
    }
    let plan = |config: &Tree, proposed: Tree, is_first| {
        let asked = Asked { call: Call::Plan, values: [prior.clone(), config.clone(), proposed] };
        host.run(&asked, is_first, |asked| host.sound_provider(&prior, &[], asked))
    };
    let (first, last) = (plan(&unknown, bare_first, true), plan(&known, bare_last, false));
    // Terraform never asks for the final plan of an empty one.
    let is_followed = first.outcome.error.is_none() && first.state.sorted() != host.received(&prior);
    if is_followed && last.outcome.error.is_none() {
        assert!(is_compatible(spec, &first.state, &last.state), "{:?}\n{:?}", first.state, last.state);
    }
}

/// With a provider that has no faults, what was planned can be applied, and the result keeps the plan.
pub fn a_plan_can_be_applied(bytes: &[u8]) {
    let dice = &mut Dice::new(bytes);
    let host = Host::any(dice);
    let written = host.state(dice);
    let remote = host.remote(dice, &written);
    let prior = if dice.one_in(3) { Tree::Null } else { host.refreshed(&written, &remote) };
    let config = host.without(&host.remote(dice, &written), Spec::computed_only);
    if !matches!((&remote, &config), (Tree::Map(_), Tree::Map(_))) {
        return;
    }
    let run = |call, planned| {
        let asked = Asked { call, values: [prior.clone(), config.clone(), planned] };
        host.run(&asked, false, |asked| host.sound_provider(&remote, &[], asked))
    };
    let plan = run(Call::Plan, host.bare_plan(&prior, &config));
    if plan.outcome.error.is_some() || plan.state.sorted() == host.received(&prior) {
        return;
    }
    let applied = run(Call::Apply, plan.state.clone());
    assert_eq!(applied.outcome.error, None);
    assert!(!applied.state.is_null());
    // The provider leaves the unknowns as they are, and null is one value that each may take.
    let result = applied.state.rewritten(&mut |part| {
        if part.is_unknown() {
            *part = Tree::Null;
        }
    });
    let is_kept = host.legacy || is_compatible(&host.case.spec, &plan.state, &result);
    assert!(is_kept, "{:?}\n{result:?}", plan.state);
}
