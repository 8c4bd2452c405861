//! Reads rules from JSON.

use jiter::Peek;
use setwise_model::{ErrorKind, Result, limits};
use setwise_wire::did_you_mean;
use setwise_wire::json::{Cursor, Span};

use crate::{Rule, Setting, invalid};

/// The keys that say where a rule holds.
const SCOPE_KEYS: [&str; 4] = ["resource", "only", "path", "where"];

/// The rules of a JSON document.
pub fn from_json(text: &str) -> Result<Vec<Rule>> {
    check_size(text)?;
    read(text)
}

pub(crate) fn check_size(text: &str) -> Result<()> {
    if text.len() > limits::RULES_BYTES {
        return Err(limits::exceeded("rules size", limits::RULES_BYTES, "bytes"));
    }
    Ok(())
}

pub(crate) fn read(text: &str) -> Result<Vec<Rule>> {
    let mut rules = Vec::new();
    let mut json = Cursor::new(Span::new(text));
    let read = json.record(|json, key| match &**key {
        "rule" if json.peek()? == Peek::Object => {
            Err(invalid("expected a list of rules; in TOML, write [[rule]] above each"))
        }
        "rule" => json.list(|json| rule(json).map(|rule| rules.push(rule))),
        "version" if json.number()? == "1" => Ok(()),
        "version" => Err(invalid("this setwise reads version 1 only")),
        other if SCOPE_KEYS.contains(&other) || Setting::NAMES.contains(&other) => {
            Err(invalid("belongs inside a rule; in TOML, write [[rule]] above it"))
        }
        other => Err(unknown_key(other, &["rule", "version"])),
    });
    let as_rule_error = |error: setwise_model::Error| {
        if error.kind() == ErrorKind::Value { error.of_kind(ErrorKind::Rule) } else { error }
    };
    read.and_then(|()| json.finish()).map_err(as_rule_error).map(|()| rules)
}

pub(crate) fn unknown_key(key: &str, known: &[&str]) -> setwise_model::Error {
    invalid(format!("unknown key{}", did_you_mean(key, known.iter().copied())))
}

pub(crate) fn one_of<T: Copy>(json: &mut Cursor<'_>, choices: &[(&str, T)]) -> Result<T> {
    let given = json.str()?;
    choices.iter().find(|choice| choice.0 == given).map(|choice| choice.1).ok_or_else(|| {
        let names: Vec<&str> = choices.iter().map(|choice| choice.0).collect();
        invalid(format!(
            "expected \"{}\"{}",
            names.join("\" or \""),
            did_you_mean(given, names.iter().copied())
        ))
    })
}

/// Each member of an array.
pub(crate) fn many<'a, T>(
    json: &mut Cursor<'a>,
    read: impl Fn(&mut Cursor<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    let mut values = Vec::new();
    json.list(|json| read(json).map(|value| values.push(value)))?;
    Ok(values)
}

/// One value, or each member of an array.
pub(crate) fn one_or_many<'a, T>(
    json: &mut Cursor<'a>,
    read: impl Fn(&mut Cursor<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    if json.peek()? == Peek::Array { many(json, read) } else { Ok(vec![read(json)?]) }
}

fn table(json: &mut Cursor<'_>) -> Result<String> {
    match json.peek()? {
        Peek::Object => Ok(json.skip()?.text().into()),
        _ => Err(json.expected("a table of attributes")),
    }
}

fn rule(json: &mut Cursor<'_>) -> Result<Rule> {
    let mut rule = Rule::default();
    json.record(|json, key| {
        match &**key {
            "resource" => rule.resource = Some(json.string()?.into()),
            "only" => {
                rule.only = one_or_many(json, table)?;
                if rule.only.is_empty() {
                    return Err(invalid("names no resource; remove the rule, or `only`"));
                }
            }
            "path" => rule.path = json.string()?.into(),
            "where" => rule.condition = Some(table(json)?),
            name => {
                let unknown = || Err(unknown_key(name, &[&SCOPE_KEYS, Setting::NAMES].concat()));
                rule.settings.extend(Setting::read(name, json).unwrap_or_else(unknown)?);
            }
        }
        Ok(())
    })?;
    Ok(rule)
}
