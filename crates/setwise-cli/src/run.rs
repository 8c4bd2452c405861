//! `setwise run`. Standard output and the exit code are the command's.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, CommandFactory};

use crate::{Cli, Failure, complain};

/// The exit code when setwise itself fails. Terraform's 2 means that a plan has changes.
const FAILED: i32 = 125;

#[derive(Debug, Args)]
#[command(after_help = "Example:  setwise run -- tofu apply\n\n\
    Exit codes: the command's own; 125 if setwise fails.")]
pub(crate) struct RunArgs {
    /// Rules, in TOML or JSON [default: setwise.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// Terraform or OpenTofu, with its arguments
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

/// Prints help or a mistake in the arguments, and exits.
pub fn refuse_arguments(error: &clap::Error) -> ! {
    let matches = Cli::command().ignore_errors(true).try_get_matches();
    let is_run = matches.is_ok_and(|matches| matches.subcommand_name() == Some("run"));
    _ = error.print();
    std::process::exit(if is_run && error.use_stderr() { FAILED } else { error.exit_code() })
}

pub(crate) fn run(args: &RunArgs) -> ! {
    let code = command(args).inspect_err(|failure| complain("error", &failure.to_string()));
    std::process::exit(code.map_or(FAILED, i32::from))
}

#[cfg(not(unix))]
fn command(_: &RunArgs) -> Result<u8, Failure> {
    Err(Failure::new("setwise run", "is not built for this platform; it needs Linux, macOS or another Unix"))
}

#[cfg(unix)]
fn command(args: &RunArgs) -> Result<u8, Failure> {
    use setwise_proxy::{Invocation, Need, Note, RulesFile, hand_over};

    const DEFAULT_RULES: &str = "setwise.toml";
    let printable = |note: Note| {
        let (first, more) = note.text.split_once('\n').unwrap_or((&note.text, ""));
        Failure::new(&note.subject, first).advising(more)
    };
    let invocation = Invocation::new(&args.command[0], &args.command[1..]);
    let mut defaults = [invocation.directory().join(DEFAULT_RULES), DEFAULT_RULES.into()].into_iter();
    // A dangling link is a file that cannot be read, not the absence of one.
    let path = args.rules.clone().or_else(|| defaults.find(|path| path.symlink_metadata().is_ok()));
    let Some(path) = path.filter(|_| invocation.need() != Need::Nothing) else {
        return Err(printable(hand_over(&invocation)));
    };
    let file = crate::input::File::read(&path)?;
    let rules = file.text()?.rules()?;
    if invocation.need() == Need::Unknown {
        let cause = "no rule is applied, since the command is not Terraform's plan, apply or the like";
        let advice = "In a script, put `setwise run --` before terraform or tofu itself.";
        complain("warning", &Failure::new(&file.name, cause).advising(advice).to_string());
        return Err(printable(hand_over(&invocation)));
    }
    let finished = setwise_proxy::run(&invocation, RulesFile { name: file.name, rules });
    finished.warnings.into_iter().for_each(|warning| complain("warning", &printable(warning).to_string()));
    finished.summary.into_iter().for_each(|summary| complain("setwise", &printable(summary).to_string()));
    finished.code.map_err(printable)
}
