//! What can go wrong.

use std::fmt;

pub use setwise_model::ErrorKind;

/// A result whose error is setwise's.
pub type Result<T> = std::result::Result<T, Error>;

/// A cause, and the place where it was found. It never quotes a value.
///
/// ```
/// let schema = setwise::Schema::from_json(r#"{"attributes": {"ports": {"type": ["list", "number"]}}}"#)?;
/// let error = schema.read_json(r#"{"ports": [80, "https"]}"#).unwrap_err();
/// assert_eq!(error.kind(), setwise::ErrorKind::Value);
/// assert_eq!(error.to_string(), "ports[1]: expected a number, found a string");
/// # Ok::<(), setwise::Error>(())
/// ```
#[derive(Clone)]
pub struct Error(pub(crate) setwise_model::Error);

impl Error {
    /// What the error is about.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind()
    }

    /// Where in its input it was found, such as `ingress[2].from_port`; empty for the whole.
    pub fn path(&self) -> String {
        self.0.path().to_string()
    }

    /// The cause, without the place.
    pub fn message(&self) -> &str {
        self.0.message()
    }

    pub(crate) fn value(message: impl Into<String>) -> Self {
        Self(setwise_model::Error::new(ErrorKind::Value, message))
    }
}

/// Fails if an input of this many bytes is past the size limit, so that a caller need not read it first.
pub fn check_input_size(bytes: u64) -> Result<()> {
    setwise_model::limits::check_size(bytes).public()
}

/// Keeps the inner error type out of the public API, where a `From` would put it.
pub(crate) trait Public<T> {
    fn public(self) -> Result<T>;
}

impl<T> Public<T> for setwise_model::Result<T> {
    #[inline]
    fn public(self) -> Result<T> {
        self.map_err(Error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} error: {self}", self.kind())
    }
}

impl std::error::Error for Error {}
