//! The `setwise` command: turns an outcome into output and an exit code.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use setwise_cli::{Cli, Outcome, complain};

#[global_allocator]
static ALLOCATOR: setwise_cli::LimitedAllocator = setwise_cli::LimitedAllocator;

const BAD_INPUT: u8 = 2;

fn main() -> ExitCode {
    setwise_cli::stand_in_if_called_so();
    let cli = Cli::try_parse().unwrap_or_else(|error| setwise_cli::refuse_arguments(&error));
    let color =
        cli.color.applies(anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never);
    let printed = setwise_cli::run(cli, color).map_err(|failure| failure.to_string()).and_then(|outcome| {
        outcome.warnings.iter().for_each(|warning| complain("warning", &setwise_render::printable(warning)));
        match print(&outcome, color) {
            // A closed pipe is no error: the reader has seen all that it wants.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(format!("standard output: {error}"))
            }
            _ => Ok(u8::from(outcome.found_something)),
        }
    });
    ExitCode::from(printed.unwrap_or_else(|message| {
        complain("error", &message);
        BAD_INPUT
    }))
}

fn print(outcome: &Outcome, color: bool) -> io::Result<()> {
    let mut stdout: Box<dyn Write> = if color {
        Box::new(anstream::AutoStream::always(io::stdout().lock()))
    } else {
        Box::new(io::stdout().lock())
    };
    stdout.write_all(outcome.output.as_bytes())?;
    stdout.flush()
}
