//! Why a call failed, in the form that crosses the boundary.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::Serialize;
use setwise::{ErrorKind, Withheld};

#[derive(Debug, Serialize)]
pub(crate) struct Failure {
    kind: &'static str,
    path: String,
    message: String,
}

impl Failure {
    /// The caller broke the interface's contract.
    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self { kind: "usage", path: String::new(), message: message.into() }
    }

    /// setwise has a bug.
    pub(crate) fn internal(message: impl Into<String>) -> Self {
        Self { kind: "internal", path: String::new(), message: message.into() }
    }

    pub(crate) fn at(self, path: &str) -> Self {
        Self { path: path.to_owned(), ..self }
    }

    /// A result lacks a prior value, and the caller gave no place to be told of that.
    pub(crate) fn withheld(place: &Withheld) -> Self {
        let message = format!("{place}; `setwise_reconcile` gives the result together with what it lacks");
        Self { kind: "withheld", path: place.collection().to_owned(), message }
    }
}

impl From<setwise::Error> for Failure {
    fn from(error: setwise::Error) -> Self {
        let kind = match error.kind() {
            ErrorKind::Syntax => "syntax",
            ErrorKind::Schema => "schema",
            ErrorKind::Rule => "rule",
            ErrorKind::Limit => "limit",
            _ => "value",
        };
        Self { kind, path: error.path(), message: error.message().to_owned() }
    }
}

/// Stops a panic. Its message is dropped, since it could quote a value.
pub(crate) fn without_panic<T>(work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    // A schema is never changed after it is compiled, so a panic cannot leave one broken.
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(Failure::internal("setwise panicked; this is a bug")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error_without_its_message() {
        let failure = without_panic::<()>(|| panic!("SECRET")).unwrap_err();
        assert_eq!(
            crate::json::to_json(&failure),
            br#"{"kind":"internal","path":"","message":"setwise panicked; this is a bug"}"#
        );
    }
}
