//! Explains an input of the wrong kind, such as a state where a plan is needed, and says how to get
//! the right one.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use setwise::{Error, ErrorKind};

use crate::{Failure, Source};

const GET_A_PLAN: &str = "Run: terraform plan -out=tfplan && terraform show -json tfplan | setwise explain";
const GET_A_SCHEMA: &str = "Run: terraform providers schema -json > schema.json";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Document {
    Plan,
    StateFile,
    ShownState,
    Schema,
    PlanLog,
    PlanText,
    WrappedJson,
    PrefixedJson,
}

/// The keys of the JSON object that is all of `text`, if it is one.
pub(crate) fn top_level_keys(text: &str) -> Option<Vec<String>> {
    serde_json::from_str::<BTreeMap<String, IgnoredAny>>(text).ok().map(|object| object.into_keys().collect())
}

/// Whether a JSON document is a state, in either form, as opposed to a value or a plan.
pub(crate) fn is_state(text: &str) -> bool {
    let keys = top_level_keys(text).unwrap_or_default();
    let has = |name: &str| keys.iter().any(|key| key == name);
    let only_version = keys.iter().all(|key| key == "format_version" || key == "terraform_version");
    (has("lineage") && has("serial")) || (has("format_version") && (has("values") || only_version))
}

impl Document {
    fn recognize(text: &str) -> Option<Self> {
        let start = text.trim_start();
        let first_line = start.lines().next().unwrap_or_default();
        let keys = top_level_keys(text)
            .or_else(|| top_level_keys(first_line).filter(|keys| keys.iter().any(|key| key == "@level")));
        if let Some(keys) = keys {
            let has = |name: &str| keys.iter().any(|key| key == name);
            return match () {
                () if has("@level") => Some(Self::PlanLog),
                () if has("resource_changes") || has("planned_values") => Some(Self::Plan),
                () if has("provider_schemas") => Some(Self::Schema),
                () if !is_state(text) => None,
                () => Some(if has("lineage") { Self::StateFile } else { Self::ShownState }),
            };
        }
        let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
        let is_log_line =
            |line: &str| line.starts_with("::") || line.starts_with("[command]") || line.starts_with("##[");
        let has_prefix = |line: &str| {
            line.split_once("] ").is_some_and(|(head, rest)| {
                head.contains('[') && !head.contains('{') && rest.contains("{\"format_version\"")
            })
        };
        if text.lines().any(has_prefix) {
            Some(Self::PrefixedJson)
        } else if mentions(&["\"format_version\""])
            && (!start.starts_with('{') || text.lines().any(is_log_line))
        {
            Some(Self::WrappedJson)
        } else if start.starts_with('{') {
            None
        } else if mentions(&["\"@level\""]) {
            Some(Self::PlanLog)
        } else {
            let phrases = [
                "will perform the following actions",
                " to add, ",
                "No changes.",
                "Changes to Outputs:",
                "Refreshing state...",
            ];
            mentions(&phrases).then_some(Self::PlanText)
        }
    }

    fn description(self) -> &'static str {
        match self {
            Self::Plan => "a plan",
            Self::StateFile => "a state file",
            Self::ShownState => "a state, as `terraform show -json` prints it when it is given no plan file",
            Self::Schema => "a provider schema",
            Self::PlanLog => "the log of `terraform plan -json`",
            Self::PlanText => "the text of a plan",
            Self::PrefixedJson => "JSON after a `[module]` prefix, as Terragrunt writes one",
            Self::WrappedJson => "JSON wrapped in other lines, as from a CI wrapper",
        }
    }
}

const UNWRAP: &str = "Keep only what `terraform show -json tfplan` itself prints. \
    With the setup-terraform action, set `terraform_wrapper: false` (`tofu_wrapper` for setup-opentofu).";

pub(crate) fn not_a_plan(source: &Source<'_>, error: &Error) -> Failure {
    match Document::recognize(&source.text).filter(|_| error.kind() != ErrorKind::Limit) {
        None if source.text.trim().is_empty() => source.failure(error).advising(GET_A_PLAN),
        None | Some(Document::Plan) => source.failure(error),
        Some(Document::WrappedJson) => {
            source.failure(format!("this is {}", Document::WrappedJson.description())).advising(UNWRAP)
        }
        Some(Document::PrefixedJson) => source
            .failure(format!("this is {}", Document::PrefixedJson.description()))
            .advising("Keep only the JSON, one plan to a line. With Terragrunt, pass --tf-forward-stdout."),
        Some(found) => {
            let failure = source
                .failure(format!("this is {}, not a plan in JSON", found.description()))
                .advising(GET_A_PLAN);
            failure.advising(if found == Document::Schema { "Give this file with --schema." } else { "" })
        }
    }
}

pub(crate) fn not_a_schema(source: &Source<'_>, error: &Error) -> Failure {
    match Document::recognize(&source.text).filter(|_| error.kind() != ErrorKind::Limit) {
        None | Some(Document::Schema) => source.failure(error),
        Some(Document::ShownState) if error.path() == "format_version" => source.failure(error),
        Some(found) => source
            .failure(format!("this is {}, not a provider schema", found.description()))
            .advising(GET_A_SCHEMA),
    }
}

pub(crate) fn not_a_value(source: &Source<'_>, error: &Error) -> Failure {
    match Document::recognize(&source.text).filter(|_| error.kind() != ErrorKind::Limit) {
        None => source.failure(error),
        Some(found) => source
            .failure(format!("this is {}, not one resource's value", found.description()))
            .advising(if found == Document::Plan { "For a plan, run: setwise explain" } else { "" }),
    }
}
