//! `setwise lint`.

use std::path::PathBuf;

use clap::Args;
use setwise::{ErrorKind, lint};

use crate::args::SchemaArgs;
use crate::input::{File, check_one_stdin};
use crate::{Failure, Outcome, OutputStyle, Source};

#[derive(Debug, Args)]
pub(crate) struct LintArgs {
    #[command(flatten)]
    schema: SchemaArgs,
    /// Findings to leave out, one on each line, as --list prints them
    #[arg(long, value_name = "FILE")]
    accept: Option<PathBuf>,
    /// Print only the line that accepts each finding, and exit with 0
    #[arg(long, conflicts_with_all = ["all", "format"])]
    list: bool,
    /// Show every finding, with its rules
    #[arg(long)]
    pub(crate) all: bool,
}

/// The inputs of a lint.
#[derive(Debug)]
pub struct LintSources<'a> {
    /// `--schema`
    pub schema: Source<'a>,
    /// `--type`
    pub type_name: Option<&'a str>,
    /// `--rules`
    pub rules: Option<Source<'a>>,
    /// `--accept`
    pub accepted: Option<Source<'a>>,
    /// `--list`
    pub lists_ids: bool,
}

pub(crate) fn from_files(args: &LintArgs, style: OutputStyle) -> Result<Outcome, Failure> {
    let SchemaArgs { schema, type_name, rules } = &args.schema;
    check_one_stdin([schema].into_iter().chain(rules).chain(&args.accept))?;
    let read = |path: &Option<PathBuf>| path.as_deref().map(File::read).transpose();
    let (schema, rules, accepted) = (File::read(schema)?, read(rules)?, read(&args.accept)?);
    let sources = LintSources {
        schema: schema.text()?,
        type_name: type_name.as_deref(),
        rules: rules.as_ref().map(File::text).transpose()?,
        accepted: accepted.as_ref().map(File::text).transpose()?,
        lists_ids: args.list,
    };
    run(&sources, style)
}

/// Lints a schema.
pub fn run(sources: &LintSources<'_>, style: OutputStyle) -> Result<Outcome, Failure> {
    let catalog = sources.schema.catalog()?;
    let rules = sources.rules.as_ref().map(Source::rules).transpose()?.unwrap_or_default();
    let mut report = lint::of_catalog(&catalog, &rules, sources.type_name).map_err(|error| {
        let is_in_rules = error.kind() == ErrorKind::Rule || error.path().starts_with("rule[");
        sources.rules.as_ref().filter(|_| is_in_rules).unwrap_or(&sources.schema).failure(error)
    })?;
    if report.resources == 0 {
        let cause = match sources.type_name {
            Some(name) => format!("`{name}` is a data source, and only a resource's sets give trouble"),
            None => "has no resource types".into(),
        };
        return Err(sources.schema.failure(cause));
    }
    let mut warnings = Vec::new();
    if let Some(list) = &sources.accepted {
        lint::accept(&mut report, &list.text).map_err(|error| list.failure(error))?;
        // The list may also be for other types, and for the kinds that only the audit in Go finds.
        let was_sought = |entry: &str| {
            let mut words = entry.split(' ');
            words.next().is_some_and(|kind| lint::Kind::ALL.iter().any(|own| own.name() == kind))
                && sources.type_name.is_none_or(|name| words.next() == Some(name))
        };
        let stale = report.stale.iter().filter(|(_, entry)| was_sought(entry));
        warnings.extend(stale.map(|(line, entry)| {
            format!("{}: line {line}: `{entry}` is not found, so it can go", list.name)
        }));
    }
    let output = match sources.lists_ids {
        true => report.findings.iter().map(|finding| finding.id() + "\n").collect(),
        false => setwise_render::lint(&report, style.into()),
    };
    Ok(Outcome { output, warnings, found_something: !sources.lists_ids && !report.findings.is_empty() })
}
