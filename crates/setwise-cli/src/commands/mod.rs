//! The commands that work on values of one schema.

mod hash;

use setwise_hash::{Mode, recipe_warnings};
use setwise_model::{Arena, Kind, Shape, View};
use setwise_reconcile as reconcile;
use setwise_rules::{self as rules, Fit};
use setwise_wire::json::{self, Reading, Span, Style};
use setwise_wire::report::{self, Object};
use setwise_wire::state;

use crate::render::{
    Listing, Mark, Page, Tone, counted, inline, list_changes, markdown, path_text, push_printable,
};
use crate::{Failure, Format, Look, Outcome, PatchForm, Source, mistaken};

/// What to do with the values.
#[derive(Clone, Copy, Debug)]
pub enum Operation {
    /// Of before and after.
    Diff,
    /// Of a value or a state.
    Hash(Mode),
    /// Of a value.
    Prune,
    /// Of config and what the SDK read.
    DropPhantoms,
    /// Of prior and remote.
    Refresh,
    /// Of prior and config.
    Propose,
    /// Of prior and planned.
    Patch(PatchForm),
    /// Of planned and applied.
    Check,
}

/// A command and its inputs.
#[derive(Debug)]
pub struct Request<'a> {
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
pub fn run(request: &Request<'_>, look: Look) -> Result<Outcome, Failure> {
    let (Some(first), Some(last)) = (request.values.first(), request.values.last()) else {
        return Err(Failure::new("arguments", "no value was given"));
    };
    let catalog = request.schema.catalog()?;
    if let Operation::Hash(mode) = request.operation
        && state::is_state(&first.text)
    {
        return hash::state(request, &catalog, first, mode, look);
    }
    let (type_name, mut shape) = catalog.select(request.type_name).map_err(|error| {
        let needs_type = request.type_name.is_none() && catalog.types().len() > 1;
        request.schema.failure(error).advising(if needs_type { "Give it with --type." } else { "" })
    })?;
    if let Some(source) = &request.rules {
        let rules = source.rules()?;
        let applied = rules::merge(&mut shape, &rules, type_name.as_deref(), Fit::OneType);
        applied
            .and_then(|applied| rules::check_against(&catalog, &rules, &applied))
            .map_err(|error| source.failure(error))?;
    }
    let reading = if matches!(request.operation, Operation::Hash(Mode { direct: true, .. })) {
        Reading::Direct
    } else {
        Reading::ValueFile
    };
    let read = |source: &Source<'_>| {
        json::read(Span::new(&source.text), &shape, reading)
            .map_err(|error| mistaken::not_a_value(source, &error))
    };
    let values: Vec<Arena> = request.values.iter().map(read).collect::<Result<_, _>>()?;
    let (a, b) = (View::root(&values[0], &shape), View::root(&values[values.len() - 1], &shape));
    let (output, found_something) =
        operate(request.operation, a, b, look).map_err(|error| last.failure(error))?;
    Ok(Outcome { output, warnings: printable(recipe_warnings(&shape)), found_something })
}

pub(crate) fn printable(mut lines: Vec<String>) -> Vec<String> {
    for line in &mut lines {
        let raw = std::mem::take(line);
        push_printable(line, &raw);
    }
    lines
}

/// The output, and whether to exit with 1.
fn operate(
    operation: Operation,
    a: View<'_>,
    b: View<'_>,
    look: Look,
) -> setwise_model::Result<(String, bool)> {
    let value = |arena: Arena| show_value(&arena, a.shape(), look);
    let output = match operation {
        Operation::Diff => {
            let diff = reconcile::diff(a, b);
            diff.check_size()?;
            show_diff(&diff, look)
        }
        Operation::Hash(mode) => hash::value(a, mode, look)?,
        Operation::Prune => value(setwise_zero::prune(a)?),
        Operation::DropPhantoms => value(reconcile::drop_phantoms(a, b)?),
        Operation::Refresh => value(reconcile::refresh(a, b)?.value),
        Operation::Propose => value(reconcile::propose(a, b)?.value),
        Operation::Patch(PatchForm::MergePatch) => value(reconcile::patch(a, b)?),
        Operation::Patch(form) => {
            let patch = reconcile::patch(a, b)?;
            let edits = reconcile::edits(a, View::root(&patch, a.shape()), look.reveal);
            let mut json = String::new();
            match form {
                PatchForm::JsonPatch => json = report::json_patch(&edits, look.reveal),
                _ => report::texts(&mut json, report::update_mask(&edits)),
            }
            show_json(json, look)
        }
        Operation::Check => {
            let check = reconcile::check(a, b)?;
            return Ok((show_check(&check, look), !check.violations.is_empty()));
        }
    };
    Ok((output, false))
}

fn show_value(value: &Arena, shape: &Shape, look: Look) -> String {
    let style = Style { reveal: look.reveal, indented: look.format != Format::Json, sorted_sets: false };
    show_json(json::to_string(View::root(value, shape), style), look)
}

fn show_json(json: String, look: Look) -> String {
    if look.format == Format::Markdown { markdown::fenced("json", &(json + "\n")) } else { json + "\n" }
}

/// One JSON object, or the lines that `as_text` writes.
fn show_report(look: Look, as_json: impl FnOnce(&mut Object<'_>), as_text: impl FnOnce(&mut Page)) -> String {
    if look.format == Format::Json {
        let mut json = String::new();
        Object::write(&mut json, as_json);
        return json + "\n";
    }
    let mut page = Page::new(look);
    as_text(&mut page);
    if look.format == Format::Markdown { markdown::fenced("diff", &page.finish()) } else { page.finish() }
}

fn show_diff(diff: &reconcile::Diff<'_>, look: Look) -> String {
    show_report(
        look,
        |object| report::diff(object, diff, look.reveal),
        |page| {
            if !diff.has_changes() {
                page.flush_left().plain(if diff.entries.is_empty() {
                    "No differences."
                } else {
                    "No changes, only noise:"
                });
            }
            list_changes(
                page,
                0,
                diff,
                &Listing { noise_is_the_cause: !diff.has_changes(), ..Listing::default() },
            );
        },
    )
}

fn show_check(check: &reconcile::Check<'_>, look: Look) -> String {
    let as_text = |page: &mut Page| {
        for violation in check.shown(look.reveal) {
            let path = path_text(check.trail.path(violation.place, look.reveal).steps());
            let [planned, applied] =
                [violation.planned, violation.applied].map(|value| inline(value, look.reveal));
            let sizes = [violation.planned, violation.applied]
                .map(|value| value.is_sequence().then(|| counted(value.count(), "element")));
            let finding = match (violation.planned.kind(), violation.applied.kind(), sizes) {
                _ if (violation.planned.is_sensitive() || violation.applied.is_sensitive())
                    && !look.reveal =>
                {
                    "a sensitive value is not as planned".into()
                }
                (_, Kind::Absent, _) => format!("planned {planned}, which the result lacks"),
                (Kind::Absent, ..) => format!("the result has {applied}, which was not planned"),
                (.., [Some(planned), Some(applied)]) if planned != applied => {
                    format!("planned {planned}, but the result has {applied}")
                }
                _ => format!("planned {planned}, but the result is {applied}"),
            };
            page.line(0, Mark::WARNING)
                .put(Tone::Heading, if path.is_empty() { "(all)" } else { &path })
                .plain("  ")
                .plain(&finding);
        }
        if check.violations.is_empty() {
            page.flush_left().plain("The result is consistent with the plan.");
        }
    };
    show_report(look, |object| report::check(object, check, look.reveal), as_text)
}
