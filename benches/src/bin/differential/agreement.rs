//! What the suites share: how two answers are compared.

use anyhow::{Result, bail};
use setwise::sdk::Hasher;
use setwise::{ErrorKind, ValueRef};

/// What kind of agreement or deliberate difference a case shows. Any other difference is an error.
pub type Class = String;

/// Where a value lies that the SDK cannot hold or hash: see `go/misfit.go`.
#[derive(Clone, Copy, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Misfit {
    Hashed,
    Skipped,
}

/// Judges a case in which the SDK panics or loses data. setwise must return an error, unless
/// the cause is no part of the text.
pub fn refusal<T>(panic: Option<&str>, misfit: Option<Misfit>, ours: setwise::Result<T>) -> Result<Class> {
    let class = match (ours, panic) {
        (Err(error), _) if error.kind() != ErrorKind::Hash => return Err(error.into()),
        (Err(_), Some(_)) => "the SDK panics, and setwise returns an error",
        (Err(_), None) => "deliberately different: an error, where the SDK empties a map",
        (Ok(_), _) if misfit == Some(Misfit::Skipped) => {
            "deliberately different: no error for what is not hashed"
        }
        (Ok(_), _) => bail!("setwise answers where the SDK gives {}", panic.unwrap_or("an emptied map")),
    };
    Ok(class.into())
}

/// Fails, showing both sides, unless they are equal.
pub fn agree<T: PartialEq + std::fmt::Debug>(what: &str, ours: T, theirs: T) -> Result<()> {
    if ours != theirs {
        bail!("{what}: setwise has {ours:?}, the peer {theirs:?}");
    }
    Ok(())
}

/// One element's text and code.
#[derive(Debug, PartialEq, serde::Deserialize)]
pub struct Hashed {
    pub text: String,
    pub code: u32,
}

impl Hashed {
    pub fn of(hasher: &mut Hasher<'_>, element: ValueRef<'_>) -> setwise::Result<Option<Self>> {
        let without_text = hasher.code_without_text(element).ok();
        let code = hasher.code(element);
        assert_eq!(without_text.as_ref(), code.as_ref().ok(), "the two ways of hashing differ");
        Ok(code?.map(|code| Self { text: hasher.text().into(), code }))
    }
}
