//! Writes rules as JSON that reads back as the same rules.

use setwise_model::{Error, Result, push_quoted};
use setwise_wire::json::check_syntax;

use crate::{Rule, Setting, in_rule, invalid};

/// Keys, each with its value as JSON.
pub(crate) type Entries = Vec<(&'static str, String)>;

/// The rules as a JSON document. A rule that holds a function has no such form.
pub fn to_json(rules: &[Rule]) -> Result<String> {
    let rule = |(index, rule)| entries(rule).map(object).map_err(|error| in_rule(error, index));
    let rules = rules.iter().enumerate().map(rule).collect::<Result<Vec<String>>>()?;
    Ok(object(vec![("rule", array(rules))]))
}

pub(crate) fn entries(rule: &Rule) -> Result<Entries> {
    let mut entries = Entries::new();
    entries.extend(rule.resource.as_deref().map(|resource| ("resource", quoted(resource))));
    entries.extend((!rule.only.is_empty()).then(|| ("only", one_or_array(rule.only.clone()))));
    entries.extend((!rule.path.is_empty()).then(|| ("path", quoted(&rule.path))));
    entries.extend(rule.condition.clone().map(|json| ("where", json)));
    entries.extend(Setting::write(&rule.settings)?);
    // Rules that were built in code hold their values as unchecked JSON text.
    entries.iter().try_for_each(|(key, json)| check_syntax(json).map_err(|error| error.in_field(key)))?;
    Ok(entries)
}

pub(crate) fn no_form() -> Error {
    invalid("is a function, which a file cannot hold")
}

pub(crate) fn quoted(text: &str) -> String {
    let mut json = String::new();
    push_quoted(&mut json, text);
    json
}

pub(crate) fn array(members: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", members.into_iter().collect::<Vec<_>>().join(","))
}

/// Writes a single member without brackets, unless it is an array itself, which would be read back as
/// several members.
pub(crate) fn one_or_array(members: Vec<String>) -> String {
    match &members[..] {
        [only] if !only.starts_with('[') => only.clone(),
        _ => array(members),
    }
}

pub(crate) fn object(entries: Vec<(&str, String)>) -> String {
    let entries: Vec<String> =
        entries.iter().map(|(key, value)| format!("{}:{value}", quoted(key))).collect();
    format!("{{{}}}", entries.join(","))
}
