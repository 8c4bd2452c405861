//! A compiled schema, and reading values with it.

use std::fmt;
use std::sync::Arc;

use setwise_model::{Arena, Shape};
use setwise_rules::{self as rules, Fit};
use setwise_wire::json::{self, Reading, Span};
use setwise_wire::{Catalog, msgpack};

use crate::error::Public;
use crate::{ErrorKind, Result, Rules, Value};

/// The schema of one resource type or block, compiled once. Cloning is cheap.
///
/// ```
/// let schema = setwise::Schema::from_json(r#"{"attributes": {"name": {"type": "string", "required": true}}}"#)?;
/// let value = schema.read_json(r#"{"name": "web"}"#)?;
/// assert_eq!(schema.read_msgpack(&value.to_msgpack()?)?.to_json(), r#"{"name":"web"}"#);
/// # Ok::<(), setwise::Error>(())
/// ```
#[derive(Clone)]
pub struct Schema {
    pub(crate) shape: Arc<Shape>,
    pub(crate) type_name: Option<Arc<str>>,
}

impl Schema {
    /// Compiles one bare block of Terraform's schema JSON, or the output of
    /// `terraform providers schema -json` if that has only one type.
    pub fn from_json(json: impl AsRef<[u8]>) -> Result<Self> {
        Self::select(json.as_ref(), None)
    }

    /// Compiles one type from the output of `terraform providers schema -json`; put `data.`
    /// before the name of a data source. Given a bare block, it only names the block's type,
    /// which rules with a `resource` need.
    pub fn for_type(json: impl AsRef<[u8]>, type_name: &str) -> Result<Self> {
        Self::select(json.as_ref(), Some(type_name))
    }

    fn select(json: &[u8], wanted: Option<&str>) -> Result<Self> {
        let (type_name, shape) = json::as_text(json)
            .and_then(Catalog::scan)
            .and_then(|catalog| catalog.select(wanted))
            .public()?;
        Ok(Self { shape: Arc::new(shape), type_name: type_name.map(Arc::from) })
    }

    /// A new schema with the rules for its type merged in. A rule that cannot apply is an error.
    pub fn with_rules(&self, rules: &Rules) -> Result<Self> {
        Self::merged(Shape::clone(&self.shape), self.type_name.clone(), rules).map(|(schema, _)| schema)
    }

    /// Merges the rules, and also returns whether each applied.
    pub(crate) fn merged(
        mut shape: Shape,
        type_name: Option<Arc<str>>,
        rules: &Rules,
    ) -> Result<(Self, Vec<bool>)> {
        let applied = rules::merge(&mut shape, &rules.rules, type_name.as_deref(), Fit::OneType).public()?;
        Ok((Self { shape: Arc::new(shape), type_name }, applied))
    }

    /// Warnings about the rules: each key that can have no effect, and each configurable attribute that a
    /// hash recipe leaves out, since the SDK does not see edits to it.
    pub fn warnings(&self) -> Vec<String> {
        setwise_rules::warnings(&self.shape)
    }

    /// Reads a value. A missing attribute is null, and `{"$unknown": true}` is an unknown.
    pub fn read_json(&self, json: impl AsRef<[u8]>) -> Result<Value> {
        self.read(json.as_ref(), Reading::ValueFile)
    }

    /// Reads a value as Go code would hand it to a hash function, for [`Hasher::direct`]: text
    /// is not put in Unicode NFC, keys that the schema lacks are ignored, and a number may be
    /// `"NaN"`.
    ///
    /// [`Hasher::direct`]: crate::sdk::Hasher::direct
    pub fn read_json_verbatim(&self, json: impl AsRef<[u8]>) -> Result<Value> {
        self.read(json.as_ref(), Reading::Direct)
    }

    /// Reads what an API returned: keys that the schema lacks are passed over, at any depth.
    ///
    /// ```
    /// let schema = setwise::Schema::from_json(r#"{"attributes": {"size": {"type": "number"}}}"#)?;
    /// assert_eq!(schema.read_api_json(r#"{"kind": "disk", "size": 1}"#)?.to_json(), r#"{"size":1}"#);
    /// # Ok::<(), setwise::Error>(())
    /// ```
    pub fn read_api_json(&self, json: impl AsRef<[u8]>) -> Result<Value> {
        self.read(json.as_ref(), Reading::Api)
    }

    /// Reads one side of a change in a plan, with its masks: `after` with `after_unknown` and
    /// `after_sensitive`, or `before` with `false` and `before_sensitive`.
    ///
    /// ```
    /// let schema = setwise::Schema::from_json(r#"{"attributes": {"id": {"type": "string"}, "token": {"type": "string"}}}"#)?;
    /// let after = schema.read_plan_json(r#"{"token": "t-1"}"#, r#"{"id": true}"#, r#"{"token": true}"#)?;
    /// assert_eq!(after.to_string(), r#"{"id":{"$unknown":true},"token":{"$sensitive":true}}"#);
    /// # Ok::<(), setwise::Error>(())
    /// ```
    pub fn read_plan_json(
        &self,
        json: impl AsRef<[u8]>,
        unknown: impl AsRef<[u8]>,
        sensitive: impl AsRef<[u8]>,
    ) -> Result<Value> {
        let [json, unknown, sensitive] =
            [json.as_ref(), unknown.as_ref(), sensitive.as_ref()].map(|bytes| json::as_text(bytes).public());
        self.value(setwise_wire::plan::read_masked(json?, [unknown?, sensitive?], &self.shape))
    }

    fn read(&self, json: &[u8], reading: Reading) -> Result<Value> {
        let text = json::as_text(json).public()?;
        // In a damaged file, the syntax error is the cause, even if a value that does not fit comes
        // first.
        let damage = |error: setwise_model::Error| match error.kind() {
            ErrorKind::Value => json::check_syntax(text)
                .err()
                .filter(|found| found.kind() == ErrorKind::Syntax)
                .unwrap_or(error),
            _ => error,
        };
        self.value(json::read(Span::new(text), &self.shape, reading).map_err(damage))
    }

    /// Reads the MessagePack of a `DynamicValue`, as the plugin protocol carries it.
    pub fn read_msgpack(&self, bytes: &[u8]) -> Result<Value> {
        self.value(msgpack::read(bytes, &self.shape))
    }

    /// Reads a Rust value by way of its JSON form.
    ///
    /// ```
    /// #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
    /// struct Volume { size: u64 }
    ///
    /// let schema = setwise::Schema::from_json(r#"{"attributes": {"size": {"type": "number"}}}"#)?;
    /// let value = schema.read_serde(&Volume { size: u64::MAX })?;
    /// assert_eq!(value.to_serde::<Volume>()?, Volume { size: u64::MAX });
    /// # Ok::<(), setwise::Error>(())
    /// ```
    #[cfg(feature = "serde")]
    pub fn read_serde(&self, value: &(impl serde::Serialize + ?Sized)) -> Result<Value> {
        let json =
            serde_json::to_vec(value).map_err(|_| crate::Error::value("the value has no JSON form"))?;
        self.read_json(json)
    }

    pub(crate) fn value(&self, arena: setwise_model::Result<Arena>) -> Result<Value> {
        let value = Value { schema: self.clone(), arena: arena.public()?, withheld: Vec::new() };
        value.root().with_own_rules()?;
        Ok(value)
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Schema").field("type_name", &self.type_name).finish_non_exhaustive()
    }
}
