//! A review as JSON.

use setwise_explain::{Attention, Bearing, Plan, Resource, Review, Summary, Verdict};
use setwise_report::{Object, json};

use crate::markdown::Sentence;
use crate::value::path_text;
use crate::{outline, relations, write_all};

pub(crate) fn write(review: &Review) -> String {
    let mut out = String::new();
    Object::write(&mut out, |object| {
        object.text("format_version", "1.0");
        let mut attention = vec![None; review.resources.len()];
        for item in &review.items {
            item.members.iter().for_each(|&member| attention[member] = Some(item.attention));
        }
        for (key, resources, attention) in
            [("resources", &review.resources, &attention[..]), ("drift", &review.drift, &[])]
        {
            let numbered: Vec<(usize, &Resource)> = resources.iter().enumerate().collect();
            let written = write_all(&numbered, |&(index, own)| {
                let mut out = String::new();
                Object::write(&mut out, |object| {
                    resource(object, review, own, attention.get(index).copied().flatten())
                });
                out
            });
            object.array(key, written, |out, text| out.push_str(&text));
        }
        object.objects("outputs", &review.outputs, |object, output| {
            object.text("name", &output.name);
            plan_name(object, review, output.plan);
            object.texts("actions", &output.actions);
            json::differences(object, &output.differences);
        });
        groups(object, review);
        relations::plan_json(object, review);
        let order = review.items.iter().flat_map(|item| &item.members);
        object.array("order", order, |out, index| out.push_str(&index.to_string()));
        Object::write(object.key("summary"), |object| {
            let Summary { import, add, change, destroy, forget, invoke, .. } = review.summary;
            let counts = [
                ("import", import),
                ("add", add),
                ("change", change),
                ("destroy", destroy),
                ("forget", forget),
                ("invoke", invoke),
            ];
            counts.into_iter().for_each(|(key, count)| object.raw(key, count));
        });
        plans(object, review);
        object.texts("notes", outline::notes(review).iter().map(Sentence::text));
    });
    out + "\n"
}

/// Adds `plan`, if there are several.
pub(crate) fn plan_name(object: &mut Object<'_>, review: &Review, plan: usize) {
    if review.plans.len() > 1 {
        object.text("plan", &review.plans[plan].name);
    }
}

fn groups(object: &mut Object<'_>, review: &Review) {
    object.objects("groups", review.items.iter().filter(|item| item.members.len() > 1), |object, group| {
        let members = || group.members.iter().map(|&index| &review.resources[index]);
        object.texts("addresses", members().map(|member| &member.address));
        if review.plans.len() > 1 {
            object.texts("plans", members().map(|member| &review.plans[member.plan].name));
        }
        object.objects(
            "changes",
            members().take(1).flat_map(|first| first.differences.changes()),
            |object, change| {
                // The context is each member's own.
                let mut shared = change.clone();
                shared.context.clear();
                json::change(object, &shared);
            },
        );
    });
}

fn plans(object: &mut Object<'_>, review: &Review) {
    let plans = || review.plans.iter().enumerate();
    object.raw("errored", review.plans.iter().any(|plan| plan.errored));
    object.raw("complete", review.plans.iter().all(|plan: &Plan| !plan.errored && !plan.incomplete));
    object.texts("deferred", plans().flat_map(|(_, plan)| &plan.deferred).map(|change| &change.address));
    let checks =
        || plans().flat_map(|(index, plan)| plan.failed_checks.iter().map(move |check| (index, check)));
    object.texts("failed_checks", checks().map(|(_, check)| &check.address));
    object.objects("check_messages", checks(), |object, (plan, check)| {
        object.text("address", &check.address);
        plan_name(object, review, plan);
        object.texts("messages", &check.messages);
    });
    let actions =
        || plans().flat_map(|(index, plan)| plan.invocations.iter().map(move |action| (index, action)));
    object.texts("invocations", actions().map(|(_, action)| &action.address));
    object.objects("invocation_arguments", actions(), |object, (plan, action)| {
        object.text("address", &action.address);
        plan_name(object, review, plan);
        json::value(object.key("arguments"), &action.arguments);
    });
}

fn resource(object: &mut Object<'_>, review: &Review, resource: &Resource, attention: Option<Attention>) {
    object.text("address", &resource.address);
    plan_name(object, review, resource.plan);
    object.texts("actions", &resource.actions);
    let optional = [
        ("previous_address", resource.previous_address.as_deref()),
        ("deposed", resource.deposed.as_deref()),
        ("reason", resource.reason.as_deref()),
        ("importing", resource.importing.as_deref()),
        ("verdict", Some(verdict_name(resource.verdict))),
        ("attention", attention.map(attention_name)),
        ("bearing", resource.bearing.map(bearing_name)),
    ];
    for (key, text) in optional {
        text.into_iter().for_each(|text| object.text(key, text));
    }
    if !resource.replace_paths.is_empty() {
        object.texts("replace_paths", resource.replace_paths.iter().map(|path| path_text(path)));
    }
    object.flag("undoes_drift", resource.undoes_drift);
    object.flag("looks_perpetual", resource.looks_perpetual);
    object.raw("schema", resource.has_schema);
    relations::resource_json(object, resource);
    json::context(object, &resource.context);
    json::differences(object, &resource.differences);
    object.objects("warnings", &resource.warnings, |object, warning| {
        object.text("kind", warning.kind.name());
        object.text("attribute", &warning.attribute);
        object.text("message", &warning.message);
    });
}

fn verdict_name(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::NullAgainstZero => "null_against_zero",
        Verdict::Noise => "noise",
        Verdict::Marks => "marks",
        Verdict::Unexplained => "unexplained",
        Verdict::Untouched => "untouched",
        _ => "changes",
    }
}

fn attention_name(attention: Attention) -> &'static str {
    match attention {
        Attention::Destroys => "destroys",
        Attention::Warned => "warned",
        Attention::Widens => "widens",
        Attention::Unusual => "unusual",
        Attention::Quiet => "quiet",
        _ => "ordinary",
    }
}

fn bearing_name(bearing: Bearing) -> &'static str {
    match bearing {
        Bearing::Undone => "undone",
        Bearing::Unrelated => "unrelated",
        Bearing::Noise => "noise",
        _ => "relevant",
    }
}
