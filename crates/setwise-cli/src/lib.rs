//! The inside of the `setwise` command, for its tests and fuzz targets. It promises nothing:
//! depend on the command line, or on the `setwise` crate.

#![doc(hidden)]

mod args;
mod bytes;
pub mod commands;
pub mod explain;
mod failure;
mod gates;
mod input;
pub mod lint;
mod memory;
mod moved;
mod run;
mod saved_plan;
pub mod suggest;
mod wrong_input;

pub use args::{Cli, Format, PatchForm};
pub use failure::Failure;
pub use input::Source;
pub use memory::LimitedAllocator;
pub use run::{refuse_arguments, stand_in_if_called_so};

use std::io::{self, Write};

use args::Command;
use clap::CommandFactory;
use input::File;

/// A command's result. Nothing is printed until the whole command has succeeded.
#[derive(Debug, Default)]
pub struct Outcome {
    /// For standard output.
    pub output: String,
    /// For standard error, once made printable.
    pub warnings: Vec<String>,
    /// Whether to exit with 1.
    pub found_something: bool,
}

/// How results are shown.
#[derive(Clone, Copy, Debug, Default)]
pub struct OutputStyle {
    /// Text, JSON or Markdown.
    pub format: Format,
    /// Colour text with terminal escapes.
    pub color: bool,
    /// List noise, and every element of a repeated edit.
    pub all: bool,
    /// Show sensitive values.
    pub reveal: bool,
}

impl From<OutputStyle> for setwise_render::OutputStyle {
    fn from(OutputStyle { format, color, all, .. }: OutputStyle) -> Self {
        let format = match format {
            Format::Text => setwise_render::Format::Text,
            Format::Json => setwise_render::Format::Json,
            Format::Markdown => setwise_render::Format::Markdown,
        };
        Self { format, color, all }
    }
}

/// Writes a message that is already printable to standard error.
pub fn complain(level: &str, message: &str) {
    // With standard error gone, the exit code is all that can be said.
    // It is one write, or a program that prefixes each piece, as Terragrunt does, would split the line.
    _ = io::stderr().write_all(format!("{level}: {message}\n").as_bytes());
}

/// Runs a command.
pub fn run(cli: Cli, color: bool) -> Result<Outcome, Failure> {
    let style = |all: bool| OutputStyle {
        format: cli.format,
        color: color && cli.format == Format::Text,
        all,
        reveal: cli.show_sensitive,
    };
    if !matches!(cli.command, Command::Run(_) | Command::Learn(_)) {
        memory::enforce_limit();
    }
    match &cli.command {
        Command::Explain(args) => explain::from_files(args, style(args.all)),
        Command::Lint(args) => lint::from_files(args, style(args.all)),
        Command::Moved(args) => moved::from_files(args, style(false)),
        Command::Suggest(args) => suggest::from_files(args, cli.format),
        Command::Run(args) => run::run(args),
        Command::Learn(args) => run::learn(args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "setwise", &mut script);
            Ok(Outcome { output: String::from_utf8_lossy(&script).into_owned(), ..Outcome::default() })
        }
        Command::Value(command) => {
            let (operation, args, paths) = command.parts();
            input::check_one_stdin(paths.iter().copied().chain([&args.schema]).chain(&args.rules))?;
            let (schema, rules) =
                (File::read(&args.schema)?, args.rules.as_deref().map(File::read).transpose()?);
            let values: Vec<File> = paths.iter().map(|path| File::read(path)).collect::<Result<_, _>>()?;
            let values: Vec<_> = values.iter().map(File::text).collect::<Result<_, _>>()?;
            let request = commands::ValueSources {
                operation,
                schema: schema.text()?,
                type_name: args.type_name.as_deref(),
                rules: rules.as_ref().map(File::text).transpose()?,
                values,
            };
            commands::run(&request, style(command.lists_all()))
        }
    }
}
