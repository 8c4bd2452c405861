//! Rules: what a schema cannot say. Internal to setwise: depend on the `setwise` crate instead.

mod merge;
mod path;
mod read;
#[cfg(feature = "toml")]
mod toml;
mod write;

pub use setwise_model::matches_pattern;
use setwise_model::{Error, ErrorKind, HashCallback, RecipePart, Step};
pub use setwise_spelling::{Choice, Name};

#[cfg(feature = "toml")]
pub use self::toml::{from_toml, to_toml};
pub use merge::{Fit, check_against, merge, warnings};
pub use path::key_step;
pub use read::from_json;
pub use write::to_json;

/// One rule, with its names not yet resolved. Values are JSON text, which keeps numbers exact.
#[derive(Clone, Default)]
pub struct Rule {
    /// The resource types that it is for; `*` matches any text.
    pub resource: Option<String>,
    /// Dotted names; empty for the whole resource.
    pub path: String,
    /// `where`: the attributes of the elements in which it holds.
    pub condition: Option<String>,
    /// What it says.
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
    Compare(Vec<Choice>),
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
    /// `extra`: patterns, of which `true` is `*` and `false` none.
    Extra(Vec<String>),
    /// `implied`
    Implied(String),
    /// `ignore_changes`
    IgnoreChanges(bool),
    /// `drop_phantoms`
    DropPhantoms(bool),
    /// `independent`
    Independent(bool),
    /// `read_ignores_prior`
    ReadIgnoresPrior(bool),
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

/// Without its values, which may be secrets.
impl std::fmt::Debug for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { resource, path, settings, .. } = self;
        f.debug_struct("Rule")
            .field("resource", resource)
            .field("path", path)
            .field("settings", settings)
            .finish()
    }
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
            Self::Extra(_) => "extra",
            Self::Implied(_) => "implied",
            Self::IgnoreChanges(_) => "ignore_changes",
            Self::DropPhantoms(_) => "drop_phantoms",
            Self::Independent(_) => "independent",
            Self::ReadIgnoresPrior(_) => "read_ignores_prior",
        }
    }
}

impl Rule {
    /// Whether the rule is for this resource type.
    pub fn is_for(&self, type_name: &str) -> bool {
        self.resource.as_deref().is_none_or(|pattern| matches_pattern(pattern, type_name))
    }
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Rule, message)
}

/// Places an error in the rule at `index`.
fn in_rule(error: Error, index: usize) -> Error {
    error.of_kind(ErrorKind::Rule).within(Step::Index(index)).in_field("rule")
}
