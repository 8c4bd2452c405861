//! Runs the commands on text in memory, and checks what every output must satisfy.

use serde_json::value::RawValue;
use setwise_cli::commands::{self, Operation};
use setwise_cli::{Failure, Format, Outcome, OutputStyle, PatchForm, Source, explain};

pub(crate) const MARKDOWN_LIMIT: usize = 4000;

pub(crate) const HASH: Operation = Operation::Hash { direct: false, narrow: false };
pub(crate) const OPERATIONS: [Operation; 10] = [
    Operation::Diff,
    Operation::Check,
    HASH,
    Operation::Prune,
    Operation::DropPhantoms,
    Operation::Refresh,
    Operation::Propose,
    Operation::Patch(PatchForm::MergePatch),
    Operation::Patch(PatchForm::JsonPatch),
    Operation::Patch(PatchForm::UpdateMask),
];

/// Each format, with secrets masked.
pub(crate) fn styles(all: bool) -> [OutputStyle; 3] {
    [Format::Text, Format::Json, Format::Markdown].map(|format| OutputStyle {
        format,
        all,
        ..OutputStyle::default()
    })
}

/// All that a command prints, or its error.
pub(crate) type Printed = Result<String, String>;

fn source<'a>(name: &'a str, text: &'a str) -> Source<'a> {
    Source { name, text: text.into() }
}

pub(crate) fn explain(plan: &str, schema: Option<&str>, rules: Option<&str>, style: OutputStyle) -> Printed {
    explain_part(plan, schema, rules, &[], style)
}

pub(crate) fn explain_part(
    plan: &str,
    schema: Option<&str>,
    rules: Option<&str>,
    addresses: &[String],
    style: OutputStyle,
) -> Printed {
    let request = explain::PlanSources {
        plans: vec![source("plan.json", plan)],
        schema: schema.map(|text| source("schema.json", text)),
        rules: rules.map(|text| source("rules.json", text)),
        addresses,
        markdown_limit: MARKDOWN_LIMIT,
    };
    let printed = checked(explain::run(&request, style), style);
    let size = printed.as_ref().map_or(0, String::len);
    assert!(style.format != Format::Markdown || size <= MARKDOWN_LIMIT, "{size} bytes of Markdown");
    printed
}

pub(crate) fn run(
    operation: Operation,
    schema: &str,
    rules: Option<&str>,
    values: &[&str],
    style: OutputStyle,
) -> Printed {
    let request = commands::ValueSources {
        operation,
        schema: source("schema.json", schema),
        type_name: None,
        rules: rules.map(|text| source("rules.json", text)),
        values: values.iter().map(|text| source("value.json", text)).collect(),
    };
    checked(commands::run(&request, style), style)
}

/// JSON is one valid document, an error begins with its file, and nothing can act on a terminal.
fn checked(result: Result<Outcome, Failure>, style: OutputStyle) -> Printed {
    let assert_harmless = |text: &str| {
        let is_harmful = |c: char| (c.is_control() && c != '\n') || ('\u{202a}'..='\u{202e}').contains(&c);
        assert!(!text.contains(is_harmful), "{text:?} could act on a terminal");
    };
    match result {
        Ok(outcome) => {
            let output = outcome.output;
            assert_harmless(&output);
            assert!(style.format != Format::Json || is_json(&output), "not JSON: {output}");
            Ok(output)
        }
        Err(failure) => {
            let message = failure.to_string();
            assert_harmless(&message);
            let names_file = |file: &&str| message.starts_with(&format!("{file}.json: "));
            assert!(["plan", "schema", "rules", "value"].iter().any(names_file), "{message}");
            Err(message)
        }
    }
}

/// Whether serde_json accepts the text. It checks only syntax, so any depth and any number passes.
pub(crate) fn is_json(text: &str) -> bool {
    serde_json::from_str::<&RawValue>(text).is_ok()
}
