//! Says what a file is, when it is not what the command needs, and how to get the right one.

use setwise_model::{Error, ErrorKind};
use setwise_wire::json::{check_syntax, top_level_keys};
use setwise_wire::state;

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
                () if has("provider_schemas") => Some(Self::Schema),
                () if has("resource_changes") || has("planned_values") => Some(Self::Plan),
                () if !state::is_state(text) => None,
                () => Some(if has("lineage") { Self::StateFile } else { Self::ShownState }),
            };
        }
        let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
        let is_log_line =
            |line: &str| line.starts_with("::") || line.starts_with("[command]") || line.starts_with("##[");
        if mentions(&["\"format_version\""]) && (!start.starts_with('{') || text.lines().any(is_log_line)) {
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
        Some(Document::ShownState) if error.path().to_string() == "format_version" => source.failure(error),
        Some(found) => source
            .failure(format!("this is {}, not a provider schema", found.description()))
            .advising(GET_A_SCHEMA),
    }
}

pub(crate) fn not_a_value(source: &Source<'_>, error: &Error) -> Failure {
    match Document::recognize(&source.text).filter(|_| error.kind() != ErrorKind::Limit) {
        // A damaged state does not look like one, and its first key is not in the schema.
        None => match check_syntax(&source.text) {
            Err(damage) if error.kind() == ErrorKind::Value => source.failure(damage.message()),
            _ => source.failure(error),
        },
        Some(found) => source
            .failure(format!("this is {}, not one resource's value", found.description()))
            .advising(if found == Document::Plan { "For a plan, run: setwise explain" } else { "" }),
    }
}
