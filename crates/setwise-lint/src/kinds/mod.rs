//! The kinds of finding. To add one, write its [`Definition`] and its `check` in a file here, name it in [`Kind`], and
//! show its symptom in `go/example/scenarios/lint_test.go`.

mod computed;
mod key;
mod phantom;
mod recipe;
mod sensitive;

use setwise_model::{Shape, Type};

/// What is wrong with a set, from the most harmful to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// A declared `key` leaves out the attribute that names an element.
    Key,
    /// A declared hash recipe leaves out a configurable attribute.
    Recipe,
    /// An SDKv2 set's elements hold a map, so Update reads an extra empty element.
    Phantom,
    /// One sensitive attribute hides the diff of the whole set.
    Sensitive,
    /// An edited element loses its computed attributes.
    Computed,
}

struct Definition {
    name: &'static str,
    symptom: &'static str,
    fix: &'static str,
}

impl Kind {
    /// Every kind, in order.
    pub const ALL: [Self; 5] = [Self::Key, Self::Recipe, Self::Phantom, Self::Sensitive, Self::Computed];

    fn definition(self) -> &'static Definition {
        match self {
            Self::Key => &key::DEFINITION,
            Self::Recipe => &recipe::DEFINITION,
            Self::Phantom => &phantom::DEFINITION,
            Self::Sensitive => &sensitive::DEFINITION,
            Self::Computed => &computed::DEFINITION,
        }
    }

    // Function pointers would keep the checks in every Go provider, whose linker otherwise drops them.
    pub(crate) fn check(self, collection: &Collection<'_>) -> Option<Trouble> {
        match self {
            Self::Key => key::check(collection),
            Self::Recipe => recipe::check(collection),
            Self::Phantom => phantom::check(collection),
            Self::Sensitive => sensitive::check(collection),
            Self::Computed => computed::check(collection),
        }
    }

    /// Its name in every format.
    pub fn name(self) -> &'static str {
        self.definition().name
    }

    /// What a user will see, for any finding of this kind.
    pub fn symptom(self) -> &'static str {
        self.definition().symptom
    }

    /// The rule or the schema change that prevents it.
    pub fn fix(self) -> &'static str {
        self.definition().fix
    }
}

/// A list, set or map that a configuration can fill.
pub(crate) struct Collection<'s> {
    pub(crate) shape: &'s Shape,
    pub(crate) is_in_set: bool,
    pub(crate) is_sdk: bool,
}

impl<'s> Collection<'s> {
    /// Its element, if it is a set inside no other. An edit anywhere inside makes a new element of
    /// that set, so it is the one to report.
    fn outermost_element(&self) -> Option<&'s Shape> {
        match &self.shape.ty {
            Type::Set(element) if !self.is_in_set => Some(element),
            _ => None,
        }
    }
}

/// What a check found in one collection.
pub(crate) struct Trouble {
    pub(crate) message: String,
    /// The attributes that cause it, from the element.
    pub(crate) attributes: Vec<String>,
    /// The rules that mend it: each a path from the element, or none for the collection, and a line of TOML.
    pub(crate) rules: Vec<(String, String)>,
}

/// A few names for a sentence, and how many more there are.
fn listed(names: &[String]) -> String {
    const MOST: usize = 3;
    let more = names.len().checked_sub(MOST).filter(|more| *more > 0).map(|more| format!(" and {more} more"));
    format!("`{}`{}", names[..names.len().min(MOST)].join("`, `"), more.unwrap_or_default())
}
