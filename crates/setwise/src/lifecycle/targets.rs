//! The resource type and path of each rule, for code that reports on rules by their position.

use crate::Rules;

/// The place that a rule names. It holds none of the rule's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Target<'a> {
    /// Its `resource`, or `*` if it has none.
    pub resource: &'a str,
    /// Its `path`.
    pub path: &'a str,
}

impl Target<'_> {
    /// Whether `resource` fits this type.
    pub fn is_for(&self, type_name: &str) -> bool {
        setwise_rules::matches_pattern(self.resource, type_name)
    }
}

/// The target of each rule, in their order.
pub fn targets(rules: &Rules) -> impl Iterator<Item = Target<'_>> {
    rules
        .rules
        .iter()
        .map(|rule| Target { resource: rule.resource.as_deref().unwrap_or("*"), path: &rule.path })
}
