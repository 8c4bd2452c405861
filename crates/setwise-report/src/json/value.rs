//! Values as JSON.

use serde::{Serialize, Serializer};
use setwise_model::number;

use super::{Verbatim, to_string};
use crate::{self as report, Attribute};

/// A value. An unknown is `{"$unknown": true}`, and a secret `{"$sensitive": true}`.
#[derive(Clone, Copy, Debug)]
pub struct Value<'a> {
    value: &'a report::Value,
    keeps_nulls: bool,
}

impl<'a> From<&'a report::Value> for Value<'a> {
    fn from(value: &'a report::Value) -> Self {
        Self { value, keeps_nulls: true }
    }
}

/// A value's JSON without the null attributes of its blocks, which a report may or may not have kept.
pub fn without_nulls(value: &report::Value) -> String {
    to_string(&Value { value, keeps_nulls: false })
}

impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use report::Value::*;
        let inner = |value| Self { value, ..*self };
        match self.value {
            Absent | Null => serializer.serialize_none(),
            Unknown => Verbatim(r#"{"$unknown":true}"#).serialize(serializer),
            Sensitive => Verbatim(r#"{"$sensitive":true}"#).serialize(serializer),
            Bool(flag) => serializer.serialize_bool(*flag),
            Number(digits) if number::is_finite(digits) => Verbatim(digits).serialize(serializer),
            Number(text) | Text(text) => serializer.serialize_str(text),
            Document(document) => serializer.serialize_str(&document.text),
            List(members) | Set(members) => serializer.collect_seq(members.iter().map(inner)),
            Map(_) | Block(_) => {
                let keeps_nulls = self.keeps_nulls || matches!(self.value, Map(_));
                let kept = self.value.entries().filter(|(_, value)| keeps_nulls || !matches!(value, Null));
                serializer.collect_map(kept.map(|(name, value)| (name, inner(value))))
            }
        }
    }
}

/// Unchanged attributes, as an object.
#[derive(Clone, Copy, Debug, Default)]
pub struct Context<'a>(pub &'a [Attribute]);

impl Context<'_> {
    /// Whether its key is left out.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Serialize for Context<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let entries = self.0.iter().map(|own| (&*own.name, Value { value: &own.value, keeps_nulls: false }));
        serializer.collect_map(entries)
    }
}
