//! Rules: what a schema cannot say. Internal to setwise: depend on the `setwise` crate instead.

mod merge;
mod read;

use setwise_model::{Compare, Error, ErrorKind, HashCallback, RecipePart, Step};

pub use merge::{Fit, check_against, merge, warnings};
pub use read::from_json;
#[cfg(feature = "toml")]
pub use read::from_toml;

/// One rule, with its names not yet resolved. Values are JSON.
#[derive(Clone, Debug, Default)]
pub struct Rule {
    /// The resource types that it is for; `*` matches any text.
    pub resource: Option<String>,
    /// Dotted names; empty for the whole resource.
    pub path: String,
    /// What it says, in the order of application.
    pub settings: Vec<Setting>,
}

/// One key of a rule.
#[derive(Clone)]
pub enum Setting {
    /// `key`
    Key(Vec<String>),
    /// `ordered`
    Ordered(bool),
    /// `zero`; true for `"distinct"`.
    ZeroDistinct(bool),
    /// `compare`
    Compare(Compare),
    /// `local`
    Local(bool),
    /// `mask`
    Mask(String),
    /// `ignore`: one description of an element.
    Ignore(String),
    /// `default`
    Default(String),
    /// `stable`
    Stable(bool),
    /// `float`
    Float(bool),
    /// `hash`
    Hash(Hash),
}

/// A custom hash function.
#[derive(Clone)]
pub enum Hash {
    /// The SDK's `HashString`.
    String,
    /// The SDK's `HashInt`.
    Int,
    /// Fields to join.
    Recipe(Vec<Part>),
    /// A function.
    Callback(HashCallback),
}

/// Only the key: a default may be a secret.
impl std::fmt::Debug for Setting {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.key())
    }
}

/// One field of a recipe.
#[derive(Clone, Debug, Default)]
pub struct Part {
    /// Dotted names inside the element; empty for the element itself.
    pub field: String,
    /// The field to write when the first is empty.
    pub fallback: Option<String>,
    /// How it is written.
    pub style: RecipePart,
}

impl Setting {
    /// Its key in a rules file.
    pub fn key(&self) -> &'static str {
        match self {
            Self::Key(_) => "key",
            Self::Ordered(_) => "ordered",
            Self::ZeroDistinct(_) => "zero",
            Self::Compare(_) => "compare",
            Self::Local(_) => "local",
            Self::Mask(_) => "mask",
            Self::Ignore(_) => "ignore",
            Self::Default(_) => "default",
            Self::Stable(_) => "stable",
            Self::Float(_) => "float",
            Self::Hash(_) => "hash",
        }
    }
}

impl Rule {
    /// Whether the rule is for this resource type.
    pub fn is_for(&self, type_name: &str) -> bool {
        self.resource.as_deref().is_none_or(|pattern| matches_pattern(pattern, type_name))
    }
}

/// Whether `text` fits `pattern`, in which `*` matches any text.
pub fn matches_pattern(pattern: &str, text: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = text.strip_prefix(head).and_then(|text| text.strip_suffix(tail));
    inner
        .and_then(|inner| middle.split('*').try_fold(inner, |left, piece| Some(left.split_once(piece)?.1)))
        .is_some()
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Rule, message)
}

/// Places an error in the rule at `index`.
fn in_rule(error: Error, index: usize) -> Error {
    error.of_kind(ErrorKind::Rule).within(Step::Index(index)).in_field("rule")
}
