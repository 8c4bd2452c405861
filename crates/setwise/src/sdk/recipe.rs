//! A custom hash function, as the fields that it joins.

use setwise_model::Members;
use setwise_rules::Part;

/// One field of a custom hash, for [`Rule::hash_fields`]. Each method is a key of the rules file.
///
/// ```
/// use setwise::sdk::{HashField, Hasher};
/// use setwise::{Rule, Rules, Schema};
///
/// let recipe = [HashField::new("port").suffix("-"), HashField::new("protocol").lower().suffix("-")];
/// let schema = Schema::from_json(r#"{"attributes": {"listener": {
///     "type": ["set", ["object", {"port": "number", "protocol": "string"}]]}}}"#)?
///     .with_rules(&Rules::new().with(Rule::at("listener").hash_fields(recipe)))?;
/// let value = schema.read_json(r#"{"listener": [{"port": 80, "protocol": "HTTP"}]}"#)?;
///
/// let mut hasher = Hasher::new(value.get("listener")?)?;
/// hasher.code(value.get("listener")?.members().next().unwrap())?;
/// assert_eq!(hasher.text(), "80-http-");
/// # Ok::<(), setwise::Error>(())
/// ```
///
/// [`Rule::hash_fields`]: crate::Rule::hash_fields
#[derive(Clone, Debug)]
#[must_use]
pub struct HashField(pub(crate) Part);

impl HashField {
    /// An attribute of the element, by dotted names. The empty path is the element itself.
    pub fn new(field: &str) -> Self {
        Self(Part { field: field.into(), ..Part::default() })
    }

    /// The attribute to write when this one is empty.
    pub fn fallback(mut self, field: &str) -> Self {
        self.0.fallback = Some(field.into());
        self
    }

    /// Text before the value, or before each member.
    pub fn prefix(mut self, text: &str) -> Self {
        self.0.style.prefix = text.into();
        self
    }

    /// Text after the value, or after each member.
    pub fn suffix(mut self, text: &str) -> Self {
        self.0.style.suffix = text.into();
        self
    }

    /// Replaces every match of a regular expression, before any change of case. In `with`, `$1` is a group.
    pub fn replace(mut self, pattern: &str, with: &str) -> Self {
        (self.0.replace, self.0.with) = (Some(pattern.into()), Some(with.into()));
        self
    }

    /// Writes each block of a list or set by a recipe of its own, whose fields are the block's.
    pub fn each(mut self, recipe: impl IntoIterator<Item = Self>) -> Self {
        self.0.each = Some(recipe.into_iter().map(|field| field.0).collect());
        self
    }

    /// Upper-cases the value.
    pub fn upper(mut self) -> Self {
        self.0.style.upper = true;
        self
    }

    /// Lower-cases the value.
    pub fn lower(mut self) -> Self {
        self.0.style.lower = true;
        self
    }

    /// Writes bools as `1` and `0`, not `true` and `false`.
    pub fn bools_as_digits(mut self) -> Self {
        self.0.style.bool_digits = true;
        self
    }

    /// Writes nothing, not even the prefix and suffix, for a null or zero value.
    pub fn skip_empty(mut self) -> Self {
        self.0.style.skip_empty = true;
        self
    }

    /// Writes a collection's members sorted by text, not as the SDK lists them.
    pub fn sorted(mut self) -> Self {
        self.0.style.members = Members::Sorted;
        self
    }

    /// Writes a collection in one piece, as `[a b]`.
    pub fn bracketed(mut self) -> Self {
        self.0.style.members = Members::Bracketed;
        self
    }

    /// Writes `to` in place of `from`. An empty `to` writes nothing at all.
    pub fn lookup(mut self, from: &str, to: &str) -> Self {
        self.0.style.lookup.push((from.into(), to.into()));
        self
    }
}
