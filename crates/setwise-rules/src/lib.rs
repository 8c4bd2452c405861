//! Reads, writes and merges rules, which say what a schema cannot. Internal to setwise: depend on the
//! `setwise` crate instead.
//!
//! A [`Rule`] says where it holds (`resource`, `only`, `path` and `where`) and has a [`Setting`] for each of
//! its other keys, which `keys` defines. [`merge`] is the only way that a rule reaches a shape.

mod keys;
mod merge;
mod path;
mod read;
#[cfg(feature = "toml")]
mod toml;
mod write;

use setwise_model::{Error, ErrorKind, Step};
pub use setwise_model::{Placeholder, matches_pattern};
pub use setwise_spelling::{Choice, Name};

#[cfg(feature = "toml")]
pub use self::toml::{from_toml, to_toml};
pub use keys::{Hash, Part, Setting};
pub use merge::{Fit, check_against, merge, warnings};
pub use path::key_step;
pub use read::from_json;
pub use write::to_json;

/// One rule, with its names not yet resolved. Values are JSON text, which keeps numbers exact.
#[derive(Clone, Default)]
pub struct Rule {
    /// The resource types that it is for; `*` matches any text.
    pub resource: Option<String>,
    /// `only`: the top-level values of the resources that it is for, as objects of which one must match.
    /// Empty if it is for all.
    pub only: Vec<String>,
    /// Dotted names; empty for the whole resource.
    pub path: String,
    /// `where`: the attributes of the elements in which it holds.
    pub condition: Option<String>,
    /// Its other keys, with their values.
    pub settings: Vec<Setting>,
}

/// Leaves out the values, which may be secrets.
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

impl Rule {
    /// Whether the rule is for this resource type.
    pub fn is_for(&self, type_name: &str) -> bool {
        self.resource.as_deref().is_none_or(|pattern| matches_pattern(pattern, type_name))
    }
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Rule, message)
}

/// Prefixes the error's path with `rule[index]`.
fn in_rule(error: Error, index: usize) -> Error {
    error.of_kind(ErrorKind::Rule).within(Step::Index(index)).in_field("rule")
}
