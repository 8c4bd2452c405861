//! Values, owned and borrowed.

use std::fmt;

use setwise_model::{Arena, Kind, View};
use setwise_wire::json::{self, Style};
use setwise_wire::msgpack;

use crate::error::Public;
use crate::{Error, Result, Schema};

/// A value of a [`Schema`]. Null, unknown and zero are distinct, and numbers are exact.
/// `Display` and `Debug` write JSON with secrets masked.
///
/// ```
/// let schema = setwise::Schema::from_json(r#"{"attributes": {"token": {"type": "string", "sensitive": true}}}"#)?;
/// let value = schema.read_json(r#"{"token": "t-1"}"#)?;
/// assert_eq!(value.to_string(), r#"{"token":{"$sensitive":true}}"#);
/// assert_eq!(value.get("token")?.as_str(), Some("t-1"));
/// # Ok::<(), setwise::Error>(())
/// ```
#[derive(Clone)]
pub struct Value {
    pub(crate) schema: Schema,
    pub(crate) arena: Arena,
    pub(crate) withheld: Vec<crate::Withheld>,
}

impl Value {
    /// The whole value, borrowed.
    #[inline]
    pub fn root(&self) -> ValueRef<'_> {
        ValueRef(View::root(&self.arena, &self.schema.shape))
    }

    /// A top-level attribute or block.
    pub fn get(&self, name: &str) -> Result<ValueRef<'_>> {
        self.root().get(name)
    }

    /// As [`ValueRef::to_json`].
    pub fn to_json(&self) -> String {
        self.root().to_json()
    }

    /// The same with one member to a line. `{:#}` writes that with secrets masked.
    pub fn to_json_pretty(&self) -> String {
        json::to_string(self.root().0, Style { reveal: true, indented: true, sorted_sets: false })
    }

    /// As [`ValueRef::to_msgpack`].
    pub fn to_msgpack(&self) -> Result<Vec<u8>> {
        self.root().to_msgpack()
    }

    /// As [`ValueRef::to_serde`].
    #[cfg(feature = "serde")]
    pub fn to_serde<T: serde::de::DeserializeOwned>(&self) -> Result<T> {
        self.root().to_serde()
    }
}

/// A part of a [`Value`]. `Display` and `Debug` write JSON with secrets masked.
///
/// ```
/// let schema = setwise::Schema::from_json(r#"{"attributes": {"ports": {"type": ["list", "number"]}}}"#)?;
/// let value = schema.read_json(r#"{"ports": [80, {"$unknown": true}]}"#)?;
/// let ports: Vec<_> = value.get("ports")?.members().collect();
/// assert_eq!(ports[0].as_i64(), Some(80));
/// assert!(ports[1].is_unknown());
/// # Ok::<(), setwise::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct ValueRef<'a>(pub(crate) View<'a>);

impl<'a> ValueRef<'a> {
    /// A whole resource with the rules whose `only` it satisfies, or any other value as it is.
    pub(crate) fn with_own_rules(self) -> Result<View<'a>> {
        Ok(self.0.with_shape(self.0.shape().for_resource(&[self.0]).public()?))
    }

    /// Whether it is null, or left out.
    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// Whether it is unknown as a whole.
    pub fn is_unknown(self) -> bool {
        self.0.is_unknown()
    }

    /// Whether it, or something that holds it, is sensitive.
    pub fn is_sensitive(self) -> bool {
        self.0.is_sensitive()
    }

    /// The string, if it is one.
    pub fn as_str(self) -> Option<&'a str> {
        (self.0.kind() == Kind::String).then(|| self.0.text())
    }

    /// The bool, if it is one.
    pub fn as_bool(self) -> Option<bool> {
        (self.0.kind() == Kind::Bool).then(|| !self.0.is_null_or_zero())
    }

    /// The number, if it is whole and fits.
    pub fn as_i64(self) -> Option<i64> {
        self.as_decimal()?.parse().ok()
    }

    /// The number as exact decimal text, if it is one. Equal numbers have equal text.
    pub fn as_decimal(self) -> Option<&'a str> {
        matches!(self.0.kind(), Kind::Int | Kind::Decimal).then(|| self.0.text())
    }

    /// An attribute of an object, or an entry of a map. A missing entry is null, and so is an
    /// attribute of a null object; any part of an unknown is unknown. A name that the schema
    /// lacks is an error.
    pub fn get(self, name: &str) -> Result<Self> {
        if let Some(found) = self.with_own_rules()?.get(name) {
            return Ok(Self(found));
        }
        let shape = self.0.shape();
        let slot =
            if shape.zero_kind() == Kind::Map || shape.is_schemaless() { Some(0) } else { shape.slot(name) };
        let Some(slot) = slot else {
            let suggestion =
                setwise_wire::did_you_mean(name, shape.fields().iter().map(|field| &*field.name));
            return Err(Error::value(format!(
                "the schema has {} here, without an attribute `{name}`{suggestion}",
                shape.describe()
            )));
        };
        let missing =
            if self.is_unknown() { setwise_model::Node::UNKNOWN } else { setwise_model::Node::NULL };
        Ok(Self(View::new(self.0.arena(), shape.child(slot), missing).marked(self.is_sensitive())))
    }

    /// The members of a list, set or tuple, in input order; none for anything else.
    #[inline]
    pub fn members(self) -> impl ExactSizeIterator<Item = Self> {
        self.0.children().take(if self.0.is_sequence() { usize::MAX } else { 0 }).map(Self)
    }

    /// The entries of a map or the attributes of an object, by name; none for anything else.
    pub fn entries(self) -> impl Iterator<Item = (&'a str, Self)> {
        // Rules that contradict each other were refused when the value was read.
        self.with_own_rules()
            .unwrap_or(self.0)
            .named()
            .filter(|(_, value)| value.kind() != Kind::Absent)
            .map(|(name, value)| (name, Self(value)))
    }

    /// The value as JSON, secrets included. An unknown is `{"$unknown":true}`.
    pub fn to_json(self) -> String {
        json::to_string(self.0, Style { reveal: true, ..Style::default() })
    }

    /// The value as the MessagePack of a `DynamicValue`, secrets included.
    pub fn to_msgpack(self) -> Result<Vec<u8>> {
        msgpack::write(self.0).public()
    }

    /// The value as a Rust type, by way of its JSON form.
    #[cfg(feature = "serde")]
    pub fn to_serde<T: serde::de::DeserializeOwned>(self) -> Result<T> {
        serde_json::from_str(&self.to_json()).map_err(|error| {
            // serde's message quotes the value that did not fit.
            let cause = if self.0.any(&View::is_sensitive) {
                "it may be a sensitive part".into()
            } else {
                error.to_string()
            };
            Error::value(format!("does not fit {}: {cause}", std::any::type_name::<T>()))
        })
    }
}

impl<'a> From<&'a Value> for ValueRef<'a> {
    fn from(value: &'a Value) -> Self {
        value.root()
    }
}

/// Checks that two values belong to the same attribute of one schema, and returns their views. Whole
/// resources also get the rules whose `only` they satisfy together.
pub(crate) fn alike<'a>(
    a: impl Into<ValueRef<'a>>,
    b: impl Into<ValueRef<'a>>,
) -> Result<(View<'a>, View<'a>)> {
    let (a, b) = (a.into().0, b.into().0);
    if !a.shape().is_same_place(b.shape()) {
        return Err(Error::value("the values must be read with one Schema, and be of the same attribute"));
    }
    let shape = a.shape().for_resource(&[a, b]).public()?;
    Ok(if std::ptr::eq(shape, a.shape()) { (a, b) } else { (a.with_shape(shape), b.with_shape(shape)) })
}

impl fmt::Display for ValueRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&json::to_string(self.0, Style { indented: f.alternate(), ..Style::default() }))
    }
}

impl fmt::Debug for ValueRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.root(), f)
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
