//! The placeholder of a `mask` rule: what an API returns instead of a value that it does not give back.

use crate::{Builder, Kind, Node, Result, Shape, View};

/// What the API returns in place of an attribute's value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Placeholder {
    /// This text, such as `***`.
    Text(String),
    /// This number, in canonical form.
    Number(String),
    /// This bool.
    Bool(bool),
    /// An empty list, set or map.
    Empty,
    /// Null, or no entry for a key.
    Null,
}

impl Placeholder {
    /// The placeholder that stands for exactly this value, if there is one.
    pub fn of(value: View<'_>) -> Option<Self> {
        match value.kind() {
            Kind::String => Some(Self::Text(value.text().into())),
            Kind::Int | Kind::Decimal => Some(Self::Number(value.text().into())),
            Kind::Bool => Some(Self::Bool(!value.is_null_or_zero())),
            Kind::Null | Kind::Absent => Some(Self::Null),
            Kind::List | Kind::Set | Kind::Map => (value.count() == 0).then_some(Self::Empty),
            Kind::Object | Kind::Unknown => None,
        }
    }

    /// The placeholder as a value of `shape`.
    pub fn to_node(&self, out: &mut Builder, shape: &Shape) -> Result<Node> {
        match self {
            Self::Text(text) => out.string(text),
            Self::Number(number) => out.number(number),
            Self::Bool(value) => Ok(Node::bool(*value)),
            Self::Empty if shape.is_schemaless() => Ok(Node::empty(Kind::List)),
            Self::Empty => Ok(Node::empty(shape.zero_kind())),
            Self::Null => Ok(Node::NULL),
        }
    }
}

impl From<String> for Placeholder {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Placeholder {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl View<'_> {
    /// Whether it is the placeholder that a `mask` rule gives for its place.
    #[inline]
    pub fn is_masked(self) -> bool {
        self.shape().rules().mask.as_ref().is_some_and(|mask| match (mask, self.kind()) {
            (Placeholder::Text(text), Kind::String) => text == self.text(),
            (Placeholder::Number(number), Kind::Int | Kind::Decimal) => number == self.text(),
            (Placeholder::Bool(value), Kind::Bool) => *value != self.is_null_or_zero(),
            (Placeholder::Empty, Kind::List | Kind::Set | Kind::Map) => self.count() == 0,
            (Placeholder::Null, _) => self.is_null(),
            _ => false,
        })
    }
}
