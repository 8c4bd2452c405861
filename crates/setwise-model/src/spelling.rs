//! The interfaces through which a `compare` rule is applied.
//!
//! A [`Spelling`] maps text to a canonical form: `duration` gives `1h` and `60m` the same one. A
//! [`Notation`] reads a string as a whole value, a *document*, so that rules can name its parts.
//! `setwise-spelling` implements both.

use std::borrow::Cow;
use std::fmt;
use std::panic::RefUnwindSafe;

use crate::{Arena, Kind, Shape, View, number};

/// A way to tell that two texts mean the same: they have one canonical form.
///
/// Equality of forms is transitive and can be hashed, which a function of two values is not.
pub trait Spelling: Send + Sync + RefUnwindSafe {
    /// The form that stands for every spelling of `text`. `None` if the text cannot be read,
    /// and is compared as it is.
    fn canonical(&self, text: &str) -> Option<String>;

    /// Whether its forms are numbers. It then reads numbers as well as strings.
    fn is_numeric(&self) -> bool {
        false
    }
}

impl fmt::Debug for dyn Spelling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Spelling")
    }
}

/// A way to write a whole value as text, such as JSON.
#[derive(Clone, Copy, Debug)]
pub struct Notation {
    /// The value, for a dynamic shape. `None` unless the text has exactly one reading.
    pub parse: fn(&str) -> Option<Arena>,
    /// Text that `parse` reads as this value, the same for equal values. It holds any secrets.
    pub write: fn(View<'_>) -> String,
}

impl Spelling for Notation {
    fn canonical(&self, text: &str) -> Option<String> {
        Some((self.write)(View::root(&(self.parse)(text)?, Shape::dynamic())))
    }
}

/// What the rules say about the value that a string holds.
#[derive(Clone, Debug)]
pub struct Document {
    /// How it is written.
    pub notation: Notation,
    /// A dynamic shape, with the rules whose paths go on into the string.
    pub shape: Shape,
}

/// The value that a string holds.
#[derive(Debug)]
pub struct ParsedDocument<'a> {
    arena: Arena,
    document: &'a Document,
    is_sensitive: bool,
}

impl ParsedDocument<'_> {
    /// The value. It is a secret if the string is.
    pub fn root(&self) -> View<'_> {
        View::root(&self.arena, &self.document.shape).marked(self.is_sensitive)
    }

    /// Another value, in the notation of this one.
    pub fn write(&self, value: View<'_>) -> String {
        (self.document.notation.write)(value)
    }
}

/// A bool, number or string in canonical form. All numbers have the kind [`Kind::Decimal`].
pub type CanonicalScalar<'a> = (Kind, Cow<'a, str>);

impl<'a> View<'a> {
    /// The value in this string, if a rule says that it holds one and it does.
    pub fn document(self) -> Option<ParsedDocument<'a>> {
        let document = self.shape().rules().document.as_ref().filter(|_| self.kind() == Kind::String)?;
        let arena = (document.notation.parse)(&self.spelled().1)?;
        Some(ParsedDocument { arena, document, is_sensitive: self.is_sensitive() })
    }

    /// The scalar in the canonical form of its `compare` rule. Where the schema leaves the type open, a
    /// numeric spelling makes `"500m"` the number 0.5.
    pub fn spelled(self) -> CanonicalScalar<'a> {
        let kind = if self.kind() == Kind::Int { Kind::Decimal } else { self.kind() };
        let Some(spelling) = &self.shape().rules().spelling else { return (kind, self.text().into()) };
        let is_read = kind == Kind::String || (kind == Kind::Decimal && spelling.is_numeric());
        let Some(form) = is_read.then(|| spelling.canonical(self.text())).flatten() else {
            return (kind, self.text().into());
        };
        let is_number = spelling.is_numeric()
            && self.shape().is_schemaless()
            && number::canonical(&form).is_ok_and(|number| number == form);
        (if is_number { Kind::Decimal } else { kind }, form.into())
    }

    /// The canonical form of a scalar under its rules, or `None` if it is null or equivalent to null. A
    /// document, such as JSON in a string, is treated as plain text.
    pub fn scalar_meaning(self) -> Option<CanonicalScalar<'a>> {
        if self.is_null() {
            return None;
        }
        let (shape, spelled) = (self.shape(), self.spelled());
        let is_zero = matches!(
            (spelled.0, &*spelled.1),
            (Kind::String, "") | (Kind::Decimal, "0") | (Kind::Bool, "false")
        );
        let is_implied =
            || self.implied().is_some_and(|implied| implied.is_scalar() && implied.spelled() == spelled);
        let is_nothing = (is_zero && !shape.flags.zero_distinct) || is_implied();
        (!is_nothing).then_some(spelled)
    }

    /// The value that null stands for in this place.
    pub fn implied(self) -> Option<Self> {
        Some(Self::root(self.shape().rules().implied.as_ref()?, self.shape()))
    }
}
