//! The one error type. It names a place and a cause, and never quotes a value.

use std::fmt;

use crate::{Path, Step};

/// A result whose error is setwise's.
pub type Result<T> = std::result::Result<T, Error>;

/// What an error is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The bytes are not in the format that was expected.
    Syntax,
    /// The schema is malformed, or lacks what was asked for.
    Schema,
    /// A rule is malformed or cannot apply.
    Rule,
    /// A value does not fit its schema or the operation.
    Value,
    /// The SDK cannot hash the value.
    Hash,
    /// The input is past a documented limit.
    Limit,
}

/// A cause and the place where it was found. Boxed, so that success does not pay for it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    path: Path,
    message: String,
}

impl fmt::Display for Details {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_root() {
            write!(f, "{}: ", self.path)?;
        }
        f.write_str(&self.message)
    }
}

impl Error {
    /// An error at the root of its input.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, path: Path::default(), message: message.into() }))
    }

    /// What the error is about.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Where it was found.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// The cause, without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Records the enclosing step as the error travels outward.
    #[cold]
    #[must_use]
    pub fn within(mut self, step: Step) -> Self {
        self.0.path.prepend(step);
        self
    }

    /// Records an enclosing attribute.
    #[must_use]
    pub fn in_field(self, name: &str) -> Self {
        self.within(Step::Field(name.into()))
    }

    /// Records an enclosing position.
    #[must_use]
    pub fn at_index(self, index: usize) -> Self {
        self.within(Step::Index(index))
    }

    /// Records an enclosing map key, unless the map may be a secret.
    #[must_use]
    pub fn at_key(self, key: &str, secret: bool) -> Self {
        self.within(if secret { Step::Hidden } else { Step::Key(key.into()) })
    }

    /// The same cause at the same place, as another kind of error. A limit stays a limit.
    #[must_use]
    pub fn of_kind(mut self, kind: ErrorKind) -> Self {
        if self.0.kind != ErrorKind::Limit {
            self.0.kind = kind;
        }
        self
    }
}
