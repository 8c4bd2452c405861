//! The ways in which two values may be written and still be the same.

use std::panic::RefUnwindSafe;
use std::sync::Arc;

use setwise_rules::{Choice, Name};

/// One spelling of a `compare` rule, for [`Rule::compare`]. Each maps text to a canonical form, and
/// what it cannot read is compared as it is.
///
/// ```
/// use setwise::{Rule, Rules, Schema, Spelling};
///
/// let digits = Spelling::custom(|text| Some(text.replace('-', "")));
/// let schema = Schema::from_json(r#"{"attributes": {"phones": {"type": "string"}}}"#)?
///     .with_rules(&Rules::new().with(Rule::at("phones").compare([Spelling::split(","), digits])))?;
/// let [a, b] = [r#"{"phones": "555-01, 555-02"}"#, r#"{"phones": "55502,55501"}"#].map(|json| schema.read_json(json));
/// assert!(setwise::equivalent(&a?, &b?)?);
/// # Ok::<(), setwise::Error>(())
/// ```
///
/// [`Rule::compare`]: crate::Rule::compare
#[derive(Clone, Debug)]
pub struct Spelling(pub(crate) Choice);

impl Spelling {
    /// Byte for byte, to undo an earlier rule.
    pub const EXACT: Self = Self(Choice::Named(Name::Exact));
    /// Without regard to letter case.
    pub const IGNORE_CASE: Self = Self(Choice::Named(Name::IgnoreCase));
    /// Without outer white space.
    pub const TRIM: Self = Self(Choice::Named(Name::Trim));
    /// Without the semicolons that end a statement.
    pub const SEMICOLON: Self = Self(Choice::Named(Name::Semicolon));
    /// Without one pair of quotes around the whole text.
    pub const UNQUOTE: Self = Self(Choice::Named(Name::Unquote));
    /// As JSON documents.
    pub const JSON: Self = Self(Choice::Named(Name::Json));
    /// As YAML documents.
    pub const YAML: Self = Self(Choice::Named(Name::Yaml));
    /// As IAM-style policies, whose lists have no order and may be one value.
    pub const POLICY: Self = Self(Choice::Named(Name::Policy));
    /// As durations: `1h`, `60m`, `PT1H`.
    pub const DURATION: Self = Self(Choice::Named(Name::Duration));
    /// As durations, in which a number without a unit is seconds: `24h`, `86400`.
    pub const SECONDS: Self = Self(Choice::Named(Name::Seconds));
    /// As RFC 3339 instants.
    pub const TIME: Self = Self(Choice::Named(Name::Time));
    /// As IP addresses and prefixes.
    pub const IP: Self = Self(Choice::Named(Name::Ip));
    /// As exact decimal numbers.
    pub const NUMBER: Self = Self(Choice::Named(Name::Number));
    /// As the nearest 32-bit floats.
    pub const FLOAT32: Self = Self(Choice::Named(Name::Float32));
    /// As Kubernetes quantities: `1Gi`, `500m`.
    pub const QUANTITY: Self = Self(Choice::Named(Name::Quantity));

    /// As a list in any order, with trimmed members. Later spellings apply to each member.
    pub fn split(separator: &str) -> Self {
        Self(Choice::Split(separator.into()))
    }

    /// After every match of a regular expression is replaced. In `with`, `$1` is a group.
    pub fn replace(pattern: &str, with: &str) -> Self {
        Self(Choice::Replace { pattern: pattern.into(), with: with.into() })
    }

    /// The texts in each group are one value, and no others are: `[["utf-8", "UTF8"]]`.
    pub fn same(groups: impl IntoIterator<Item = impl IntoIterator<Item = impl Into<String>>>) -> Self {
        Self(Choice::Same(
            groups.into_iter().map(|group| group.into_iter().map(Into::into).collect()).collect(),
        ))
    }

    /// By the form that `canonical` gives, or as it is where that is `None`. Texts with one form are
    /// the same, so a form must keep all that matters, and be the same on every call.
    pub fn custom(
        canonical: impl Fn(&str) -> Option<String> + Send + Sync + RefUnwindSafe + 'static,
    ) -> Self {
        Self(Choice::Custom(Arc::new(Custom(canonical))))
    }
}

/// One spelling is a list of one, so that [`Rule::compare`](crate::Rule::compare) takes either.
impl IntoIterator for Spelling {
    type Item = Self;
    type IntoIter = std::iter::Once<Self>;

    fn into_iter(self) -> Self::IntoIter {
        std::iter::once(self)
    }
}

struct Custom<F>(F);

impl<F: Fn(&str) -> Option<String> + Send + Sync + RefUnwindSafe> setwise_model::Spelling for Custom<F> {
    fn canonical(&self, text: &str) -> Option<String> {
        (self.0)(text)
    }
}
