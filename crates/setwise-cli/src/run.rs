//! `setwise run` and `setwise learn`. Standard output and the exit code are the command's.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, CommandFactory};

use crate::{Cli, Failure, complain};

/// The exit code when setwise itself fails. Terraform's 2 means that a plan has changes.
const FAILED: i32 = 125;

#[derive(Debug, Args)]
#[command(after_help = "Examples:  setwise learn -- tofu apply\n           setwise run -- tofu plan\n\n\
    Exit codes: the command's own; 125 if setwise fails.")]
pub(crate) struct RunArgs {
    /// Rules, in TOML or JSON [default: setwise.toml]
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// Terraform or OpenTofu, or any command that calls them, with its arguments
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

#[derive(Debug, Args)]
pub(crate) struct LearnArgs {
    /// For how long to read a resource again while it differs from its plan
    #[arg(long, value_name = "SECONDS", default_value_t = 15, value_parser = clap::value_parser!(u64).range(..=3600))]
    wait: u64,
    #[command(flatten)]
    run: RunArgs,
}

/// Prints help or a mistake in the arguments, and exits.
pub fn refuse_arguments(error: &clap::Error) -> ! {
    let matches = Cli::command().ignore_errors(true).try_get_matches();
    let is_run = matches.is_ok_and(|matches| matches!(matches.subcommand_name(), Some("run" | "learn")));
    _ = error.print();
    std::process::exit(if is_run && error.use_stderr() { FAILED } else { error.exit_code() })
}

/// Inside a run, setwise is started as `tofu` or `terraform`. It then does that work, and exits.
pub fn stand_in_if_called_so() {
    #[cfg(unix)]
    if let Some(ended) = setwise_proxy::stand_in(&unix::Terminal) {
        exit(ended.map(setwise_proxy::Exit::imitate));
    }
}

pub(crate) fn run(args: &RunArgs) -> ! {
    exit(command(args, None))
}

pub(crate) fn learn(args: &LearnArgs) -> ! {
    exit(command(&args.run, Some(Duration::from_secs(args.wait))))
}

fn exit(code: Result<u8, Failure>) -> ! {
    let code = code.inspect_err(|failure| complain("error", &failure.to_string()));
    std::process::exit(code.map_or(FAILED, i32::from))
}

#[cfg(not(unix))]
fn command(_: &RunArgs, _: Option<Duration>) -> Result<u8, Failure> {
    Err(Failure::new("setwise", "cannot run Terraform on this platform; that needs Linux or macOS"))
}

#[cfg(unix)]
fn command(args: &RunArgs, learning: Option<Duration>) -> Result<u8, Failure> {
    let options = setwise_proxy::Options { rules: args.rules.clone(), learning };
    let ended = setwise_proxy::run(options, &args.command[0], &args.command[1..], &unix::Terminal)?;
    ended.summary.iter().for_each(|line| complain("setwise", &setwise_render::printable(line)));
    Ok(ended.exit.imitate())
}

#[cfg(unix)]
mod unix {
    use std::io::{self, Write};
    use std::path::Path;
    use std::time::Duration;

    use setwise_proxy::{Finished, Host, Note};

    use crate::bytes::Bytes;
    use crate::input::File;
    use crate::{Failure, complain};

    pub(super) struct Terminal;

    impl Host for Terminal {
        type Error = Failure;

        fn read_rules(&self, path: &Path, name: &str) -> Result<setwise::Rules, Failure> {
            let bytes = Bytes::of_file(path).map_err(|error| Failure::new(name, error))?;
            File { name: name.into(), bytes }.text()?.rules()
        }

        fn note_waiting(&self, at_most: Duration) {
            let seconds = at_most.as_secs();
            complain(
                "setwise",
                &format!("reading what differs again for up to {seconds} s, in case the API is slow"),
            );
        }

        fn conclude(&self, finished: Finished) {
            for line in finished.learned.iter().map(|line| setwise_render::printable(line)) {
                if line.starts_with(' ') {
                    _ = io::stderr().write_all(format!("{line}\n").as_bytes())
                } else {
                    complain("setwise", &line)
                }
            }
            finished
                .warnings
                .into_iter()
                .for_each(|note| complain("warning", &Failure::from(note).to_string()));
        }
    }

    impl From<Note> for Failure {
        fn from(note: Note) -> Self {
            let (first, more) = note.text.split_once('\n').unwrap_or((&note.text, ""));
            Self::new(&note.subject, first).advising(more)
        }
    }
}
