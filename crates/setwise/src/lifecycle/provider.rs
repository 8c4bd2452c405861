//! Checks rules against all of a provider's resource types.

use setwise_model::{Error, ErrorKind, Step, push_quoted};
use setwise_wire::json::as_text;
use setwise_wire::{Catalog, did_you_mean};

use super::Lifecycle;
use crate::error::Public;
use crate::{Result, Rules};

/// The resource types, of these, that some rule is for. Only they need a [`Lifecycle`].
pub fn named_types<'a>(rules: &Rules, types: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    types.into_iter().filter(|name| rules.rules.iter().any(|rule| rule.is_for(name))).collect()
}

/// Checks that every rule is for one of these types, as a provider's own rules must be.
pub fn check_names(rules: &Rules, types: &[&str]) -> Result<()> {
    let is_idle = |rule: &setwise_rules::Rule| !types.iter().any(|name| rule.is_for(name));
    let Some(index) = rules.rules.iter().position(is_idle) else { return Ok(()) };
    let resource = rules.rules[index].resource.as_deref().unwrap_or("*");
    let mut message = String::from("the provider has no resource type ");
    push_quoted(&mut message, resource);
    message.push_str(&did_you_mean(resource, types.iter().copied()));
    let error = Error::new(ErrorKind::Rule, message);
    Err(error.in_field("resource").within(Step::Index(index)).in_field("rule")).public()
}

/// Checks the rules against a provider's resource types, each a name and a block of schema JSON.
/// Every rule must be able to apply to the types that it names, and one with a `*` must find its
/// path in at least one. A rule for none of them is taken to be another provider's.
///
/// ```
/// use setwise::{Rule, Rules, lifecycle};
///
/// let block = br#"{"attributes": {"label": {"type": "string", "optional": true}}}"#;
/// let error = lifecycle::check_rules(&Rules::new().with(Rule::at("lable").local()), [("acme_disk", &block[..])]);
/// assert_eq!(error.unwrap_err().to_string(), "rule[0].path: `lable` is not in the schema; did you mean `label`?");
/// ```
pub fn check_rules<'a>(rules: &Rules, types: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Result<()> {
    let mut applied = vec![false; rules.rules.len()];
    let mut entries = Vec::new();
    for (name, block) in types {
        if rules.rules.iter().any(|rule| rule.is_for(name)) {
            Lifecycle::new(block, name, rules)?.rules().iter().for_each(|&rule| applied[rule] = true);
        }
        entries.push((name, block));
    }
    if !applied.contains(&false) {
        return Ok(());
    }
    let mut json = String::from(r#"{"provider_schemas":{"":{"resource_schemas":{"#);
    for (position, (name, block)) in entries.into_iter().enumerate() {
        json.extend((position > 0).then_some(','));
        push_quoted(&mut json, name);
        json.push(':');
        json.push_str(as_text(block).public()?);
    }
    json.push_str("}}}}");
    Catalog::scan(&json)
        .and_then(|catalog| setwise_rules::check_against(&catalog, &rules.rules, &applied))
        .public()
}
