//! Writes the remarks in parentheses after a resource's address, such as `replaced: forced by name`.

use setwise_explain::{Action, Attention, Resource, Review};
use setwise_model::push_quoted;

use crate::markdown::Sentence;
use crate::page::{Mark, Tone};
use crate::value::path_text;

pub(crate) fn mark(action: Action) -> Mark {
    let tone = match action {
        Action::Nothing | Action::Read => Tone::Moved,
        Action::Create => Tone::Added,
        Action::Update => Tone::Changed,
        _ if action.destroys() || action.replaces() || action == Action::Forget => Tone::Removed,
        _ => Tone::Alarm,
    };
    Mark(action.symbol(), tone)
}

/// One word, for a table.
pub(crate) fn verb(resource: &Resource) -> &'static str {
    let is_import = resource.action == Action::Nothing && resource.importing.is_some();
    if is_import { "import" } else { resource.action.verb() }
}

/// Which plan something is in, if there are several.
pub(crate) fn in_plan(review: &Review, plan: usize) -> Option<Sentence> {
    (review.plans.len() > 1).then(|| Sentence::of("in ").quote(&review.plans[plan].name))
}

/// What to say after a resource's address, in every format.
pub(crate) fn remarks(review: &Review, resource: &Resource) -> Vec<Sentence> {
    let mut remarks = Vec::from_iter(in_plan(review, resource.plan));
    let deposed =
        |key: &String| Sentence::of("deposed object ").quote(key).words(", left by an earlier replacement");
    remarks.extend(resource.deposed.as_ref().map(deposed));
    remarks.extend(
        resource.previous_address.as_ref().map(|previous| Sentence::of("moved from ").quote(previous)),
    );
    remarks.extend(resource.importing.as_deref().map(|id| import(id, resource.action)));
    remarks.extend(action_and_reason(resource));
    remarks.extend(resource.undoes_drift.then(|| Sentence::of("undoes a change made outside Terraform")));
    remarks.extend(
        resource.looks_perpetual.then(|| {
            Sentence::of("only respells values; if it returns after each apply, try setwise suggest")
        }),
    );
    remarks.extend(crate::relations::remarks(review, resource));
    let widens = resource.findings().any(|finding| finding.rank() == Some(Attention::Widens));
    remarks.extend(widens.then(|| Sentence::of("widens a policy")));
    remarks
}

fn import(id: &str, action: Action) -> Sentence {
    let mut quoted = String::new();
    push_quoted(&mut quoted, id);
    match (action.destroys(), id.is_empty()) {
        (true, true) => Sentence::of("imported and then destroyed"),
        (true, false) => Sentence::of("imported and then destroyed: ").quote(quoted),
        (false, true) => Sentence::of("imported"),
        (false, false) => Sentence::of("imported from ").quote(quoted),
    }
}

fn action_and_reason(resource: &Resource) -> Option<Sentence> {
    let what = match resource.action {
        Action::Delete if resource.bearing.is_some() => Sentence::of("deleted"),
        Action::Delete => Sentence::of("destroyed"),
        Action::Read => Sentence::of("read during apply"),
        Action::Replace => Sentence::of("replaced"),
        Action::CreateBeforeDestroy => Sentence::of("replaced, creating first"),
        Action::Forget => Sentence::of("removed from state, not destroyed"),
        Action::CreateAndForget => Sentence::of("replaced, leaving the old object"),
        Action::Nothing | Action::Create | Action::Update => Sentence::default(),
        _ => Sentence::default().quote(resource.actions.join(", then ")),
    };
    let paths = resource.replace_paths.iter().map(|path| path_text(path));
    let forced = (paths.len() > 0).then(|| Sentence::of("forced by ").quotes(usize::MAX, paths));
    let code = resource
        .reason
        .as_deref()
        .filter(|&code| code != "replace_because_cannot_update" || forced.is_none());
    let why = Sentence::default().list("; ", usize::MAX, code.map(reason).into_iter().chain(forced));
    match (what.is_empty(), why.is_empty()) {
        (true, true) => None,
        (false, false) => Some(what.words(": ").then(why)),
        _ => Some(what.then(why)),
    }
}

fn reason(code: &str) -> Sentence {
    let known = match code {
        "replace_because_tainted" => "it is tainted",
        "replace_because_cannot_update" => "the provider cannot update it in place",
        "replace_by_request" => "requested with -replace",
        "replace_by_triggers" => "triggered by replace_triggered_by",
        "delete_because_no_resource_config" => "not in the configuration",
        "delete_because_no_module" => "its module instance is not in the configuration",
        "delete_because_wrong_repetition" => "its key does not suit the resource's count or for_each",
        "delete_because_count_index" => "its index is beyond count",
        "delete_because_each_key" => "its key is not in for_each",
        "delete_because_no_move_target" => "it was moved to an address that is not in the configuration",
        "delete_because_enabled_false" => "it is not enabled",
        "read_because_config_unknown" => "its configuration holds unknown values",
        "read_because_dependency_pending" => "it depends on something with pending changes",
        "read_because_check_nested" => "it is in a check block",
        other => return Sentence::default().quote(other.replace('_', " ")),
    };
    Sentence::of(known)
}
