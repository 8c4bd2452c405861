//! The commands that work on values of one schema.

use setwise::sdk::Survey;
use setwise::{ErrorKind, Value};
use setwise_render as render;

use crate::{Failure, Format, Outcome, OutputStyle, PatchForm, Source, wrong_input};

/// What to do with the values.
#[derive(Clone, Copy, Debug)]
pub enum Operation {
    /// `diff`: compares the values before and after.
    Diff,
    /// `hash`: hashes the sets of a value or a state.
    Hash {
        /// `--direct`
        direct: bool,
        /// `--32-bit`
        narrow: bool,
    },
    /// `prune`: drops a value's null and zero attributes.
    Prune,
    /// `drop-phantoms`: takes a configuration and what the SDK read.
    DropPhantoms,
    /// `refresh`: takes the prior state and the API's answer.
    Refresh,
    /// `propose`: takes the prior state and a configuration.
    Propose,
    /// `patch`: takes the prior and the planned value.
    Patch(PatchForm),
    /// `check`: takes the planned and the applied value.
    Check,
}

/// A command and its inputs.
#[derive(Debug)]
pub struct ValueSources<'a> {
    /// The command.
    pub operation: Operation,
    /// `--schema`
    pub schema: Source<'a>,
    /// `--type`
    pub type_name: Option<&'a str>,
    /// `--rules`
    pub rules: Option<Source<'a>>,
    /// One or two values.
    pub values: Vec<Source<'a>>,
}

/// Runs a command on values.
pub fn run(request: &ValueSources<'_>, style: OutputStyle) -> Result<Outcome, Failure> {
    let (Some(first), Some(last)) = (request.values.first(), request.values.last()) else {
        return Err(Failure::new("arguments", "no value was given"));
    };
    let catalog = request.schema.catalog()?;
    let rules = request.rules.as_ref().map(Source::rules).transpose()?.unwrap_or_default();
    let rules_source = request.rules.as_ref().unwrap_or(&request.schema);
    let mut survey = Survey::default();
    if let Operation::Hash { direct, narrow } = request.operation {
        (survey.direct, survey.on_32_bit, survey.show_sensitive) = (direct, narrow, style.reveal);
        if wrong_input::is_state(&first.text) {
            let found =
                survey.state(&first.text, &catalog, &rules, request.type_name).map_err(|failure| {
                    let source = match failure.input {
                        setwise::review::Input::Schema => &request.schema,
                        setwise::review::Input::Rules => rules_source,
                        _ => first,
                    };
                    source.failure(failure.error)
                })?;
            let output = render::state_survey(&found, style.into());
            return Ok(Outcome { output, warnings: found.rule_warnings, found_something: false });
        }
    }
    let schema = catalog.schema(request.type_name, &rules).map_err(|error| {
        if error.kind() == ErrorKind::Rule || error.path().starts_with("rule[") {
            return rules_source.failure(error);
        }
        let needs_type = request.type_name.is_none() && catalog.type_names().len() > 1;
        request.schema.failure(error).advising(if needs_type { "Give it with --type." } else { "" })
    })?;
    let read = |source: &Source<'_>| {
        let value = if survey.direct {
            schema.read_json_verbatim(&*source.text)
        } else {
            schema.read_json(&*source.text)
        };
        value.map_err(|error| wrong_input::not_a_value(source, &error))
    };
    let values: Vec<Value> = request.values.iter().map(read).collect::<Result<_, _>>()?;
    let mut outcome = Outcome { warnings: schema.warnings(), ..Outcome::default() };
    let sides = [&values[0], &values[values.len() - 1]];
    outcome.output = operate(request.operation, sides, survey, style, &mut outcome)
        .map_err(|error| last.failure(error))?;
    Ok(outcome)
}

/// Runs the operation and returns its output. Warnings and the exit status go into `outcome`.
fn operate(
    operation: Operation,
    [a, b]: [&Value; 2],
    survey: Survey,
    style: OutputStyle,
    outcome: &mut Outcome,
) -> setwise::Result<String> {
    let mut show = |value: &Value| {
        outcome.warnings.extend(value.withheld().iter().map(ToString::to_string));
        let json = match (style.format, style.reveal) {
            (Format::Json, true) => value.to_json(),
            (Format::Json, false) => value.to_string(),
            (_, true) => value.to_json_pretty(),
            (_, false) => format!("{value:#}"),
        };
        render::json_value(json, style.into())
    };
    Ok(match operation {
        Operation::Diff => {
            let diff = setwise::diff(a, b)?;
            let diff = if style.reveal { diff.show_sensitive() } else { diff };
            match style.format {
                Format::Json => render::json_value(diff.to_json(), style.into()),
                _ => render::differences(&diff.describe(style.all), style.into()),
            }
        }
        Operation::Hash { .. } => render::sets(&survey.value(a)?, style.into()),
        Operation::Prune => show(&setwise::prune(a)?),
        Operation::DropPhantoms => show(&setwise::drop_phantoms(a, b)?),
        Operation::Refresh => show(&setwise::refresh(a, b)?),
        Operation::Propose => show(&setwise::propose(a, b)?),
        Operation::Patch(form) => {
            let patch = setwise::patch(a, b)?;
            let patch = if style.reveal { patch } else { patch.mask_sensitive() };
            match form {
                PatchForm::MergePatch => show(patch.merge_patch()),
                PatchForm::JsonPatch => render::json_value(patch.to_json_patch(), style.into()),
                PatchForm::UpdateMask => render::texts(&patch.update_mask(), style.into()),
            }
        }
        Operation::Check => {
            let check = setwise::check(a, b)?;
            let check = if style.reveal { check.show_sensitive() } else { check };
            outcome.found_something = !check.is_consistent();
            render::violations(&check.describe(), style.into())
        }
    })
}
