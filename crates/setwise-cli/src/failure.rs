//! Why a command could not answer.

use std::fmt;

use setwise_render::printable;

/// A file, what is wrong with it, and what to do. It is safe to print on a terminal.
#[derive(Debug)]
pub struct Failure {
    file: String,
    cause: String,
    advice: Vec<String>,
}

impl Failure {
    pub(crate) fn new(file: &str, cause: impl fmt::Display) -> Self {
        Self { file: file.into(), cause: cause.to_string(), advice: Vec::new() }
    }

    /// Adds lines below the message.
    pub(crate) fn advising(mut self, lines: &str) -> Self {
        self.advice.extend(lines.lines().filter(|line| !line.trim().is_empty()).map(str::to_owned));
        self
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&format!("{}: {}", self.file, self.cause)))?;
        self.advice.iter().try_for_each(|line| write!(f, "\n  {}", printable(line)))
    }
}

impl std::error::Error for Failure {}
