//! Rules: what a schema cannot say.

use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use setwise_rules::{self as rules, Hash, Placeholder, Setting};
use setwise_wire::json::as_text;

use crate::error::Public;
use crate::sdk::HashField;
use crate::{Result, Spelling, ValueRef};

/// A list of rules, which every operation follows. Merge it into a schema with [`Schema::with_rules`].
///
/// ```
/// use setwise::{Rule, Rules};
///
/// let from_file = Rules::from_json(r#"{"rule": [{"path": "account", "key": ["login"]}]}"#)?;
/// let rules = from_file.with(Rule::at("account.password").local());
/// # Ok::<(), setwise::Error>(())
/// ```
///
/// [`Schema::with_rules`]: crate::Schema::with_rules
#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub(crate) rules: Vec<rules::Rule>,
}

impl Rules {
    /// No rules.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads a rules file: a `[[rule]]` table for each rule.
    #[cfg(feature = "toml")]
    pub fn from_toml(toml: impl AsRef<[u8]>) -> Result<Self> {
        Ok(Self { rules: as_text(toml.as_ref()).and_then(rules::from_toml).public()? })
    }

    /// Reads the same structure as JSON: `{"rule": [...]}`.
    pub fn from_json(json: impl AsRef<[u8]>) -> Result<Self> {
        Ok(Self { rules: as_text(json.as_ref()).and_then(rules::from_json).public()? })
    }

    /// The rules as JSON that [`Self::from_json`] reads. It fails for a rule that holds a function.
    pub fn to_json(&self) -> Result<String> {
        rules::to_json(&self.rules).public()
    }

    /// The rules as a rules file. It fails for a rule that holds a function or a null.
    #[cfg(feature = "toml")]
    pub fn to_toml(&self) -> Result<String> {
        rules::to_toml(&self.rules).public()
    }

    /// Adds a rule.
    #[must_use]
    pub fn with(mut self, rule: Rule) -> Self {
        self.rules.push(rule.0);
        self
    }
}

/// The structure of a rules file, for a tool that keeps rules in its own configuration. A number
/// passes through serde as a 64-bit one; [`Rules::to_json`] keeps every digit.
#[cfg(feature = "serde")]
impl serde::Serialize for Rules {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        use serde::ser::Error;
        let json = self.to_json().map_err(Error::custom)?;
        serde_json::from_str::<serde_json::Value>(&json).map_err(Error::custom)?.serialize(serializer)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Rules {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        Self::from_json(serde_json::Value::deserialize(deserializer)?.to_string())
            .map_err(serde::de::Error::custom)
    }
}

/// Whether null and zero differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Zero {
    /// They are the same, as SDKv2 has it. The default.
    Same,
    /// They differ.
    Distinct,
}

/// One rule. Each method is a key of the rules file.
///
/// ```
/// use setwise::{Rule, Rules, Schema, Spelling};
///
/// let schema = Schema::from_json(r#"{"attributes": {"region": {"type": "string", "optional": true}}}"#)?
///     .with_rules(&Rules::new().with(Rule::at("region").compare(Spelling::IGNORE_CASE)))?;
/// let [a, b] = [r#"{"region": "EU"}"#, r#"{"region": "eu"}"#].map(|json| schema.read_json(json));
/// assert!(setwise::equivalent(&a?, &b?)?);
/// # Ok::<(), setwise::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Rule(rules::Rule);

impl Rule {
    /// A rule for a path of dotted names, without indexes. It may go on into a map, a dynamic value
    /// or a document. The empty path is the whole resource.
    pub fn at(path: &str) -> Self {
        Self(rules::Rule { path: path.into(), ..rules::Rule::default() })
    }

    fn set(mut self, setting: Setting) -> Self {
        self.0.settings.push(setting);
        self
    }

    /// Limits the rule to the resource types that match; `*` matches any text.
    pub fn resource(mut self, pattern: &str) -> Self {
        self.0.resource = Some(pattern.into());
        self
    }

    /// Limits the rule to the resources whose top-level attributes hold what `json` does, such as
    /// `{"name": "app"}`. Call it once for each resource.
    pub fn only(mut self, json: &str) -> Self {
        self.0.only.push(json.trim().into());
        self
    }

    /// The attributes that identify an element of this collection.
    pub fn key(self, attributes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.set(Setting::Key(attributes.into_iter().map(Into::into).collect()))
    }

    /// The order of this list means nothing.
    pub fn unordered(self) -> Self {
        self.set(Setting::Ordered(false))
    }

    /// Whether null and zero differ, here and below.
    pub fn zero(self, zero: Zero) -> Self {
        self.set(Setting::ZeroDistinct(zero == Zero::Distinct))
    }

    /// When two of these values are the same, for identity too: one [`Spelling`], or several that are
    /// applied in order.
    pub fn compare(self, spellings: impl IntoIterator<Item = Spelling>) -> Self {
        self.set(Setting::Compare(spellings.into_iter().map(|spelling| spelling.0).collect()))
    }

    /// The server adds the keys that fit this pattern, in which `*` matches any text, to this map
    /// or object. Call it once for each pattern.
    pub fn extra(self, pattern: &str) -> Self {
        self.set(Setting::Extra(vec![pattern.into()]))
    }

    /// The server's default is the value that `json` spells, so that value is the same as null.
    pub fn implied(self, json: &str) -> Self {
        self.set(Setting::Implied(json.trim().into()))
    }

    /// If the configuration leaves this attribute unset, it takes the API's value and causes no change.
    pub fn computed(self) -> Self {
        self.set(Setting::Computed(true))
    }

    /// Left unset, this attribute is planned unknown in every create and update.
    pub fn unknown(self) -> Self {
        self.set(Setting::Unknown(true))
    }

    /// A plan keeps the prior value, whatever the configuration says.
    pub fn ignore_changes(self) -> Self {
        self.set(Setting::IgnoreChanges(true))
    }

    /// When setwise wraps an SDKv2 provider, its Update reads this set without phantom elements.
    pub fn drop_phantoms(self) -> Self {
        self.set(Setting::DropPhantoms(true))
    }

    /// The provider treats each element of this set independently, so it may validate and plan them in
    /// batches.
    pub fn independent(self) -> Self {
        self.set(Setting::Independent(true))
    }

    /// The provider's Read does not use this set's prior elements, so they may be left out of its
    /// request.
    pub fn read_ignores_prior(self) -> Self {
        self.set(Setting::ReadIgnoresPrior(true))
    }

    /// `where`: the rule holds only in those elements of the nearest collection around its path that
    /// hold what `json` does, such as `{"name": "BUILD_ID"}`.
    pub fn only_where(mut self, json: &str) -> Self {
        self.0.condition = Some(json.trim().into());
        self
    }

    /// The API never returns this attribute.
    pub fn local(self) -> Self {
        self.set(Setting::Local(true))
    }

    /// The API returns `placeholder` in place of this attribute.
    pub fn mask(self, placeholder: &str) -> Self {
        self.set(Setting::Mask(placeholder.into()))
    }

    /// The API returns this number in place of this attribute.
    pub fn mask_number(self, placeholder: i64) -> Self {
        self.set(Setting::Mask(Placeholder::Number(placeholder.to_string())))
    }

    /// The API returns this bool in place of this attribute.
    pub fn mask_bool(self, placeholder: bool) -> Self {
        self.set(Setting::Mask(Placeholder::Bool(placeholder)))
    }

    /// The API returns an empty list, set or map in place of this attribute.
    pub fn mask_empty(self) -> Self {
        self.set(Setting::Mask(Placeholder::Empty))
    }

    /// The API returns null in place of this attribute, or leaves this key out.
    pub fn mask_null(self) -> Self {
        self.set(Setting::Mask(Placeholder::Null))
    }

    /// The server adds elements that hold what `json` does, such as `{"label": "implicit"}`.
    pub fn ignore(self, json: &str) -> Self {
        self.set(Setting::Ignore(json.trim().into()))
    }

    /// A null in configuration stands for the value that `json` spells.
    pub fn default(self, json: &str) -> Self {
        self.set(Setting::Default(json.into()))
    }

    /// This computed value lasts as long as its element.
    pub fn stable(self) -> Self {
        self.set(Setting::Stable(true))
    }

    /// These numbers are SDKv2's `TypeFloat`.
    pub fn float(self) -> Self {
        self.set(Setting::Float(true))
    }

    /// This set uses the SDK's `HashString`.
    pub fn hash_string(self) -> Self {
        self.set(Setting::Hash(Hash::String))
    }

    /// This set uses the SDK's `HashInt`.
    pub fn hash_int(self) -> Self {
        self.set(Setting::Hash(Hash::Int))
    }

    /// This set's code is the CRC-32 of these fields, joined.
    pub fn hash_fields(self, fields: impl IntoIterator<Item = HashField>) -> Self {
        self.set(Setting::Hash(Hash::Recipe(fields.into_iter().map(|field| field.0).collect())))
    }

    /// This set's code is what `function` returns for the element, whose nulls are not filled.
    pub fn hash_with(
        self,
        function: impl Fn(ValueRef<'_>) -> u32 + Send + Sync + RefUnwindSafe + 'static,
    ) -> Self {
        self.set(Setting::Hash(Hash::Callback(Arc::new(move |element| function(ValueRef(element))))))
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
