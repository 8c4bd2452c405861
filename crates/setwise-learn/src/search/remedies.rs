//! Lists the rules, other than spellings, that might end each kind of difference.

use setwise_model::{Kind, View};
use setwise_rules::{Placeholder, Setting};

use super::differences::{Difference, Position, Step, column, is_vague, keys, path};
use super::literals::{Literal, identifying, is_partly_masked, is_placeholder, literal};
use super::problems::{Comparison, Context};
use crate::draft::{Draft, Question};

/// Ways to end one problem, those that hide least first. Each is one or more rules.
pub(super) type Remedies = Vec<Vec<Draft>>;

pub(super) const UNSET: &str = "is not configured, and the API fills it in";
const UNRETURNED: &str = "is configured, and is answered as null, empty, 0 or false";
const HIDES_DEFAULT: &str = "A change between unset and this one value.";
pub(super) const HIDES_UNSET: &str = "Every change to it while it is not configured.";
const HIDES_ALL: &str = "Every change to it that is made outside Terraform.";

pub(super) fn draft_at(steps: &[Step], setting: Setting, seen: &str, hides: &str) -> Draft {
    Draft::new(path(steps), setting, seen, hides).quoting(keys(steps))
}

fn key_at(steps: &[Step], name: String) -> Draft {
    let seen = "has elements that only one attribute tells apart";
    draft_at(steps, Setting::Key(vec![name]), seen, "Nothing. It says which element is which.")
}

/// Each draft alone, and then with the keys that keep a value with its element.
fn with_and_without_keys(difference: &Difference<'_>, drafts: Vec<Draft>) -> Remedies {
    let key = |&(length, sides): &(usize, [View<'_>; 2])| {
        let differing = difference.steps.get(length).map(|step| &*step.name);
        Some(key_at(&difference.steps[..length], identifying(sides, differing)?))
    };
    let keys: Vec<Draft> =
        difference.collections.iter().filter(|_| !drafts.is_empty()).filter_map(key).collect();
    let mut remedies = Remedies::new();
    for draft in drafts {
        remedies.push(vec![draft.clone()]);
        remedies.extend((!keys.is_empty()).then(|| keys.iter().cloned().chain([draft]).collect()));
    }
    remedies
}

/// How many steps lead to the outermost attribute around the difference that the configuration leaves
/// to the provider.
fn left_to_provider(difference: &Difference<'_>, context: &Context<'_>) -> Option<usize> {
    let names = difference.names();
    (1..=names.len()).find(|&length| {
        let is_left = |value: &View<'_>| value.is_null() && value.shape().flags.computed;
        column(context.config, &names[..length]).iter().any(is_left)
    })
}

/// The remedy when the provider planned a value of its own, and the result has another.
pub(super) fn wrong_forecast(difference: &Difference<'_>, context: &Context<'_>) -> Option<Vec<Draft>> {
    let length =
        (context.comparison == Comparison::Applied).then(|| left_to_provider(difference, context))??;
    let attribute = column(context.config, &difference.names()[..length]).first()?.shape();
    // A dynamic attribute mirrors the whole configured object, and is far more than a forecast.
    if attribute.is_schemaless() {
        return None;
    }
    // Any other planned value is a default that was sent, and so may be a lost write.
    if !attribute.flags.computed_only() && !context.evidence.is_kept_from_prior(difference) {
        return None;
    }
    let seen = "is planned by the provider, and then turns out otherwise";
    let hides = "Nothing. While it is not configured, it is unknown in each create and update.";
    Some(vec![draft_at(&difference.steps[..length], Setting::Unknown(true), seen, hides)])
}

/// The remedies when the provider plans a computed value anew, though nothing else changes.
pub(super) fn planned_anew(difference: &Difference<'_>, context: &Context<'_>) -> Remedies {
    let steps = &difference.steps[..left_to_provider(difference, context).unwrap_or(difference.steps.len())];
    let seen = "is planned anew each time, though nothing changes";
    let computed =
        draft_at(steps, Setting::Computed(true), seen, "An update that would change nothing but it.");
    let stable = draft_at(steps, Setting::Stable(true), seen, "That an update may give it a new value.")
        .asking(Some(Question::Lasting));
    // A provider that plans a known value, such as a checksum, may be saying that the object is not as configured.
    let is_signal = !difference.sides[1].is_unknown() || difference.sides[1].shape().flags.planned_unknown;
    let computed = computed.asking(is_signal.then_some(Question::Signal));
    [vec![vec![computed]], with_and_without_keys(difference, vec![stable])].concat()
}

pub(super) fn reordered(difference: &Difference<'_>, _: &Context<'_>) -> Remedies {
    let (seen, hides) = ("is answered in another order", "A change of only the order.");
    with_and_without_keys(difference, vec![draft_at(&difference.steps, Setting::Ordered(false), seen, hides)])
}

pub(super) fn zero(difference: &Difference<'_>, _: &Context<'_>) -> Remedies {
    let seen = if difference.sides[0].is_null() {
        "is empty, and is answered as null"
    } else {
        "is unset, and is answered as empty"
    };
    let hides = "A change between unset and empty, 0 or false.";
    let draft = draft_at(&difference.steps, Setting::ZeroDistinct(false), seen, hides);
    (!is_vague(&difference.steps)).then(|| vec![draft]).into_iter().collect()
}

/// The remedies when a planned element has no partner, perhaps only because too much of it differs.
pub(super) fn unpaired(difference: &Difference<'_>, _: &Context<'_>) -> Remedies {
    let name = difference.collections.last().and_then(|&(_, sides)| identifying(sides, None));
    name.map(|name| vec![key_at(&difference.steps, name)]).into_iter().collect()
}

/// An `implied` rule that takes the API's value for the server's default.
pub(super) fn implied(difference: &Difference<'_>) -> Option<Draft> {
    let Literal { json, quoted } = literal(&difference.steps.last()?.name, difference.sides[0])?;
    Some(draft_at(&difference.steps, Setting::Implied(json), UNSET, HIDES_DEFAULT).quoting(quoted))
}

/// The remedies when the API has a value for an attribute that is not configured.
pub(super) fn unset(difference: &Difference<'_>, context: &Context<'_>) -> Remedies {
    let steps = &difference.steps;
    if is_vague(steps) {
        return Remedies::new();
    }
    let write = context.evidence.write();
    let is_changing = write.is_some_and(|write| write.changing.contains(&steps[0].name));
    // A value that has had one default already, and now has another, is derived from something else.
    let has_varied = is_changing || difference.sides[0].implied().is_some();
    let implied = implied(difference).filter(|_| !has_varied);
    let computed = write.map(|_| draft_at(steps, Setting::Computed(true), UNSET, HIDES_UNSET));
    let doubt = context.evidence.doubt_about(difference, context.is_legacy);
    implied.into_iter().chain(computed).map(|draft| vec![draft.asking(doubt)]).collect()
}

/// The remedies when the API has something other than the configured value.
pub(super) fn unreturned(difference: &Difference<'_>, context: &Context<'_>) -> Remedies {
    let ([api, planned], steps) = (difference.sides, &difference.steps);
    let write = context.evidence.write();
    let local = |seen: &str| draft_at(steps, Setting::Local(true), seen, HIDES_ALL);
    let mask = |seen: &str| {
        let hides = "A change made outside Terraform, while the API gives this answer.";
        Placeholder::of(api).map(|placeholder| draft_at(steps, Setting::Mask(placeholder), seen, hides))
    };
    let is_plain = |part: View<'_>| part.is_scalar() && !part.is_null_or_zero() && !part.is_sensitive();
    let is_secret = write.is_some()
        && planned.any(&|part| part.is_sensitive() && !part.is_null())
        && !planned.any(&is_plain);
    let drafts = if api.kind() == Kind::String && is_placeholder(api.text()) {
        mask("is answered with a placeholder").into_iter().collect()
    } else if is_vague(steps) && api.is_null_or_zero() && write.is_some() {
        mask(UNRETURNED).into_iter().map(|draft| draft.asking(Some(Question::Unreturned))).collect()
    } else if is_vague(steps) || difference.position == Position::Element {
        Vec::new()
    } else if write.is_some_and(|write| write.follow_prior.contains(&path(steps))) {
        vec![local("is read from the prior state, and not from the API")]
    } else if is_partly_masked(api.text(), planned.text()) {
        vec![local("is answered with a part masked")]
    } else if api.is_null_or_zero() {
        let question = (!is_secret).then_some(Question::Unreturned);
        mask(UNRETURNED).into_iter().chain([local(UNRETURNED)]).map(|draft| draft.asking(question)).collect()
    } else if is_secret {
        let doubt = context.evidence.doubt_about(difference, context.is_legacy).map(|_| Question::Unreturned);
        vec![local("is a secret, and is answered with something else").asking(doubt)]
    } else if write.is_some() && api.is_scalar() && api.kind() != Kind::String {
        let quoted = (api.kind() != Kind::Bool).then(|| api.text().to_owned());
        let masked = mask("is answered with another value").map(|draft| draft.quoting(quoted));
        masked.into_iter().map(|draft| draft.asking(Some(Question::Unreturned))).collect()
    } else if write.is_some() && api.is_scalar() {
        // The last resort, for a text that `same` cannot hold.
        vec![local("is answered with another text").asking(Some(Question::Synonym))]
    } else if write.is_none() && is_a_siblings_flag(difference, context) {
        vec![local("has the value of another element")]
    } else {
        Vec::new()
    };
    with_and_without_keys(difference, drafts)
}

/// No rule may name a key inside a secret, so the last resort is one for the whole document.
pub(super) fn secret_document(difference: &Difference<'_>, context: &Context<'_>) -> Remedies {
    let draft = draft_at(
        &difference.steps,
        Setting::Local(true),
        "is a secret document, and is answered with other content",
        HIDES_ALL,
    );
    let is_offered = context.evidence.write().is_some() && !is_vague(&difference.steps);
    is_offered.then(|| vec![draft.asking(Some(Question::Unreturned))]).into_iter().collect()
}

/// Whether it is a flag that some other element is configured with, as when Read restores it by position.
fn is_a_siblings_flag(difference: &Difference<'_>, context: &Context<'_>) -> bool {
    let api = difference.sides[0];
    api.kind() == Kind::Bool
        && !api.shape().flags.required
        && column(context.config, &difference.names()).iter().any(|other| other.text() == api.text())
}
