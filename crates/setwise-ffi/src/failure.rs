//! Why a call failed, in the form that crosses the boundary.

use std::panic::{AssertUnwindSafe, catch_unwind};

use setwise::ErrorKind;

use crate::json::quoted;

#[derive(Debug)]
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

    pub(crate) fn to_json(&self) -> Vec<u8> {
        let [kind, path, message] = [self.kind, &self.path, &self.message].map(quoted);
        format!(r#"{{"kind":{kind},"path":{path},"message":{message}}}"#).into_bytes()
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
            failure.to_json(),
            br#"{"kind":"internal","path":"","message":"setwise panicked; this is a bug"}"#
        );
    }
}
