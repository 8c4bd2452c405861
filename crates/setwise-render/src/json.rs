//! A review as JSON. `docs/json.md` describes each key.

use std::borrow::Cow;

use serde::Serialize;
use setwise_explain::{self as explain, Attention, Item, Review};
use setwise_report::json::{self, Change, Context, Differences, Value, Verbatim, is_false};

use crate::markdown::Sentence;
use crate::value::path_text;
use crate::{overview, write_all};

pub(crate) const FORMAT_VERSION: &str = "1.0";

#[derive(Serialize)]
struct Document<'r> {
    format_version: &'static str,
    resources: Vec<Verbatim<'r>>,
    drift: Vec<Verbatim<'r>>,
    outputs: Vec<Output<'r>>,
    groups: Vec<Group<'r>>,
    renames: Vec<Rename<'r>>,
    breaches: Vec<Breach<'r>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    accepted: Vec<Breach<'r>>,
    order: Vec<usize>,
    summary: Summary,
    errored: bool,
    complete: bool,
    deferred: Vec<&'r str>,
    failed_checks: Vec<&'r str>,
    check_messages: Vec<CheckMessages<'r>>,
    invocations: Vec<&'r str>,
    invocation_arguments: Vec<InvocationArguments<'r>>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Output<'r> {
    name: &'r str,
    #[serde(skip_serializing_if = "Option::is_none")]
    plan: Option<&'r str>,
    actions: &'r [String],
    #[serde(flatten)]
    differences: Differences<'r>,
}

#[derive(Serialize)]
struct Group<'r> {
    addresses: Vec<&'r str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    plans: Option<Vec<&'r str>>,
    changes: Vec<Change<'r>>,
}

#[derive(Serialize)]
struct Rename<'r> {
    from: &'r str,
    to: &'r str,
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    plan: Option<&'r str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    edited: &'r [String],
}

#[derive(Serialize)]
struct Breach<'r> {
    kind: &'static str,
    addresses: &'r [String],
}

#[derive(Serialize)]
struct Summary {
    import: usize,
    add: usize,
    change: usize,
    destroy: usize,
    forget: usize,
    invoke: usize,
}

#[derive(Serialize)]
struct CheckMessages<'r> {
    address: &'r str,
    #[serde(skip_serializing_if = "Option::is_none")]
    plan: Option<&'r str>,
    messages: &'r [String],
}

#[derive(Serialize)]
struct InvocationArguments<'r> {
    address: &'r str,
    #[serde(skip_serializing_if = "Option::is_none")]
    plan: Option<&'r str>,
    arguments: Value<'r>,
}

#[derive(Serialize)]
struct Resource<'r> {
    address: &'r str,
    #[serde(skip_serializing_if = "Option::is_none")]
    plan: Option<&'r str>,
    actions: &'r [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    previous_address: Option<&'r str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    deposed: Option<&'r str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'r str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    importing: Option<&'r str>,
    verdict: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    attention: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bearing: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    replace_paths: Vec<String>,
    #[serde(skip_serializing_if = "is_false")]
    undoes_drift: bool,
    #[serde(skip_serializing_if = "is_false")]
    looks_perpetual: bool,
    schema: bool,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    caused_by: &'r [String],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    widenings: Vec<Widening<'r>>,
    #[serde(skip_serializing_if = "Context::is_empty")]
    context: Context<'r>,
    #[serde(flatten)]
    differences: Differences<'r>,
    warnings: Vec<Warning<'r>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    findings: Vec<Finding<'r>>,
}

/// A finding that has a line in the text. A resource's `actions` say the others.
#[derive(Serialize)]
struct Finding<'r> {
    kind: &'static str,
    attribute: &'r str,
    message: Cow<'r, str>,
    gates: Vec<&'static str>,
}

#[derive(Serialize)]
struct Widening<'r> {
    attribute: &'r str,
    #[serde(skip_serializing_if = "Option::is_none")]
    sid: Option<&'r str>,
    effect: &'static str,
    #[serde(serialize_with = "as_object")]
    parts: &'r [(String, Vec<String>)],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    conditions: &'r [String],
    statement: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<&'r str>,
}

#[derive(Serialize)]
struct Warning<'r> {
    kind: &'static str,
    attribute: &'r str,
    message: &'r str,
}

fn as_object<S: serde::Serializer>(
    entries: &[(String, Vec<String>)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(entries.iter().map(|(name, values)| (name, values)))
}

/// A plan is named only where there are several.
pub(crate) fn plan_name(review: &Review, plan: usize) -> Option<&str> {
    (review.plans.len() > 1).then(|| &*review.plans[plan].name)
}

pub(crate) fn write<'r>(review: &'r Review) -> String {
    let mut ranked: Vec<_> = review.resources.iter().map(|own| (own, None)).collect();
    for item in &review.items {
        item.members.iter().for_each(|&member| ranked[member].1 = Some(item.attention));
    }
    // Resources are most of the document, so they are written on several threads.
    let resources =
        write_all(review, &ranked, |&(own, attention)| json::to_string(&resource(review, own, attention)));
    let drift = write_all(review, &review.drift, |own| json::to_string(&resource(review, own, None)));

    let output = |output: &'r explain::Output| Output {
        name: &output.name,
        plan: plan_name(review, output.plan),
        actions: &output.actions,
        differences: (&output.differences).into(),
    };
    let rename = |rename: &'r explain::Rename| Rename {
        from: &rename.from,
        to: &rename.to,
        kind: rename.kind.name(),
        plan: plan_name(review, rename.plan),
        edited: &rename.edited,
    };
    let breach =
        |breach: &'r explain::Breach| Breach { kind: breach.gate.name(), addresses: &breach.addresses };
    let (mut check_messages, mut invocation_arguments) = (Vec::new(), Vec::new());
    for (index, own) in review.plans.iter().enumerate() {
        let plan = plan_name(review, index);
        check_messages.extend(own.failed_checks.iter().map(|check| CheckMessages {
            address: &check.address,
            plan,
            messages: &check.messages,
        }));
        invocation_arguments.extend(own.invocations.iter().map(|action| InvocationArguments {
            address: &action.address,
            plan,
            arguments: (&action.arguments).into(),
        }));
    }
    let explain::Summary { import, add, change, destroy, forget, invoke, .. } = review.summary;
    let groups = review.items.iter().filter(|item| item.members.len() > 1);
    let document = Document {
        format_version: FORMAT_VERSION,
        resources: resources.iter().map(|text| Verbatim(text)).collect(),
        drift: drift.iter().map(|text| Verbatim(text)).collect(),
        outputs: review.outputs.iter().map(output).collect(),
        groups: groups.map(|item| group(review, item)).collect(),
        renames: review.renames.iter().map(rename).collect(),
        breaches: review.breaches.iter().map(breach).collect(),
        accepted: review.accepted.iter().map(breach).collect(),
        order: review.items.iter().flat_map(|item| &item.members).copied().collect(),
        summary: Summary { import, add, change, destroy, forget, invoke },
        errored: review.plans.iter().any(|plan| plan.errored),
        complete: review.plans.iter().all(|plan| !plan.errored && !plan.incomplete),
        deferred: review.plans.iter().flat_map(|plan| &plan.deferred).map(|own| &*own.address).collect(),
        failed_checks: check_messages.iter().map(|check| check.address).collect(),
        check_messages,
        invocations: invocation_arguments.iter().map(|action| action.address).collect(),
        invocation_arguments,
        notes: overview::notes(review).iter().map(Sentence::text).collect(),
    };
    json::to_string(&document) + "\n"
}

fn group<'r>(review: &'r Review, item: &Item) -> Group<'r> {
    let members = || item.members.iter().map(|&index| &review.resources[index]);
    let changes = members().take(1).flat_map(|first| first.differences.changes());
    Group {
        addresses: members().map(|member| &*member.address).collect(),
        plans: members().map(|member| plan_name(review, member.plan)).collect(),
        changes: changes.map(|change| Change::from(change).without_context()).collect(),
    }
}

fn resource<'r>(
    review: &'r Review,
    resource: &'r explain::Resource,
    attention: Option<Attention>,
) -> Resource<'r> {
    let widening = |widening: &'r explain::Widening| Widening {
        attribute: &widening.attribute,
        sid: widening.sid.as_deref(),
        effect: if widening.lifts_deny { "Deny" } else { "Allow" },
        parts: &widening.parts,
        conditions: &widening.conditions,
        statement: widening.number,
        location: widening.location.as_deref(),
    };
    let warning = |warning: &'r explain::Warning| Warning {
        kind: warning.kind.name(),
        attribute: &warning.attribute,
        message: &warning.message,
    };
    let finding = |finding: explain::Finding<'r>| {
        let (attribute, message) = finding.detail()?;
        let gates = finding.gates().iter().map(|gate| gate.name()).collect();
        Some(Finding { kind: finding.name(), attribute, message, gates })
    };
    Resource {
        address: &resource.address,
        plan: plan_name(review, resource.plan),
        actions: &resource.actions,
        previous_address: resource.previous_address.as_deref(),
        deposed: resource.deposed.as_deref(),
        reason: resource.reason.as_deref(),
        importing: resource.importing.as_deref(),
        verdict: resource.verdict.name(),
        attention: attention.map(Attention::name),
        bearing: resource.bearing.map(explain::Bearing::name),
        replace_paths: resource.replace_paths.iter().map(|path| path_text(path)).collect(),
        undoes_drift: resource.undoes_drift,
        looks_perpetual: resource.looks_perpetual,
        schema: resource.has_schema,
        caused_by: &resource.caused_by,
        widenings: resource.widenings.iter().map(widening).collect(),
        context: Context(&resource.context),
        differences: (&resource.differences).into(),
        warnings: resource.warnings.iter().map(warning).collect(),
        findings: resource.findings().filter_map(finding).collect(),
    }
}
