//! A message for the user.

use std::fmt;

pub(crate) type Result<T> = std::result::Result<T, Note>;

/// An error, a warning or a summary. It never quotes a value.
#[derive(Debug, PartialEq, Eq)]
pub struct Note {
    /// The file, program or provider that it is about.
    pub subject: String,
    /// What there is to say. Any lines after the first are a provider's own.
    pub text: String,
}

impl Note {
    pub(crate) fn new(subject: impl fmt::Display, text: impl fmt::Display) -> Self {
        Self { subject: subject.to_string(), text: text.to_string() }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.subject, self.text)
    }
}
