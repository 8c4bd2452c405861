//! Reads a rules file. TOML is turned into JSON first, so the two forms cannot drift apart.

use jiter::Peek;
use setwise_model::{Compare, ErrorKind, Members, Result, limits};

use crate::{Hash, Part, Rule, Setting, invalid};
use setwise_wire::did_you_mean;
use setwise_wire::json::{Cursor, Span};

const RULE_KEYS: [&str; 13] = [
    "resource", "path", "key", "ordered", "zero", "compare", "local", "mask", "ignore", "default", "stable",
    "float", "hash",
];
const PART_KEYS: [&str; 9] =
    ["field", "fallback", "prefix", "suffix", "lower", "bools", "skip_empty", "members", "lookup"];

/// The rules of a JSON document.
pub fn from_json(text: &str) -> Result<Vec<Rule>> {
    check_size(text)?;
    read(text)
}

fn check_size(text: &str) -> Result<()> {
    if text.len() > limits::RULES_BYTES {
        return Err(limits::exceeded("rules size", limits::RULES_BYTES, "bytes"));
    }
    Ok(())
}

fn read(text: &str) -> Result<Vec<Rule>> {
    let mut rules = Vec::new();
    let mut json = Cursor::new(Span::new(text));
    let read = json.record(|json, key| match &**key {
        "rule" if json.peek()? == Peek::Object => {
            Err(invalid("expected a list of rules; in TOML, write [[rule]] above each"))
        }
        "rule" => json.list(|json| rule(json).map(|rule| rules.push(rule))),
        "version" if json.number()? == "1" => Ok(()),
        "version" => Err(invalid("this setwise reads version 1 only")),
        other if RULE_KEYS.contains(&other) => {
            Err(invalid("belongs inside a rule; in TOML, write [[rule]] above it"))
        }
        other => Err(unknown_key(other, &["rule", "version"])),
    });
    let as_rule_error = |error: setwise_model::Error| {
        if error.kind() == ErrorKind::Value { error.of_kind(ErrorKind::Rule) } else { error }
    };
    read.and_then(|()| json.finish()).map_err(as_rule_error).map(|()| rules)
}

/// The rules of a TOML document.
#[cfg(feature = "toml")]
pub fn from_toml(text: &str) -> Result<Vec<Rule>> {
    check_size(text)?;
    // The parser's own rendering quotes the line, which may hold a secret default.
    let syntax = |message: String| setwise_model::Error::new(ErrorKind::Syntax, message);
    let table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
        let offset = error.span().map_or(0, |span| span.start);
        let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        syntax(format!("invalid TOML at line {line}: {}", error.message()))
    })?;
    if !table.values().all(has_json_form) {
        return Err(invalid("a date, `inf` or `nan` has no meaning in a rule; write it as a string"));
    }
    read(&serde_json::to_string(&table).map_err(|error| syntax(error.to_string()))?)
}

#[cfg(feature = "toml")]
fn has_json_form(value: &toml::Value) -> bool {
    match value {
        toml::Value::Datetime(_) => false,
        toml::Value::Float(float) => float.is_finite(),
        toml::Value::Array(members) => members.iter().all(has_json_form),
        toml::Value::Table(entries) => entries.values().all(has_json_form),
        _ => true,
    }
}

fn unknown_key(key: &str, known: &[&str]) -> setwise_model::Error {
    invalid(format!("unknown key{}", did_you_mean(key, known.iter().copied())))
}

fn one_of<T: Copy>(json: &mut Cursor<'_>, choices: &[(&str, T)]) -> Result<T> {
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

/// One value, or each member of an array.
fn one_or_many<'a>(json: &mut Cursor<'a>, mut read: impl FnMut(&mut Cursor<'a>) -> Result<()>) -> Result<()> {
    if json.peek()? == Peek::Array { json.list(read) } else { read(json) }
}

fn rule(json: &mut Cursor<'_>) -> Result<Rule> {
    let mut rule = Rule::default();
    json.record(|json, key| {
        let setting = match &**key {
            "resource" => return json.string().map(|name| rule.resource = Some(name.into())),
            "path" => return json.string().map(|path| rule.path = path.into()),
            "ignore" => {
                return one_or_many(json, |json| {
                    json.skip().map(|span| rule.settings.push(Setting::Ignore(span.text().into())))
                });
            }
            "key" => {
                let mut names = Vec::new();
                one_or_many(json, |json| json.string().map(|name| names.push(name.into())))?;
                Setting::Key(names)
            }
            "ordered" => Setting::Ordered(json.bool()?),
            "zero" => Setting::ZeroDistinct(one_of(json, &[("same", false), ("distinct", true)])?),
            "compare" => Setting::Compare(one_of(
                json,
                &[("ignore-case", Compare::IgnoreCase), ("json", Compare::Json), ("exact", Compare::Exact)],
            )?),
            "local" => Setting::Local(json.bool()?),
            "mask" => Setting::Mask(json.string()?.into()),
            "default" => Setting::Default(json.skip()?.text().into()),
            "stable" => Setting::Stable(json.bool()?),
            "float" => Setting::Float(json.bool()?),
            "hash" => Setting::Hash(hash(json)?),
            other => return Err(unknown_key(other, &RULE_KEYS)),
        };
        rule.settings.push(setting);
        Ok(())
    })?;
    Ok(rule)
}

fn hash(json: &mut Cursor<'_>) -> Result<Hash> {
    match json.peek()? {
        Peek::String => Ok(if one_of(json, &[("HashString", true), ("HashInt", false)])? {
            Hash::String
        } else {
            Hash::Int
        }),
        Peek::Array => {
            let mut parts = Vec::new();
            json.list(|json| part(json).map(|part| parts.push(part)))?;
            Ok(Hash::Recipe(parts))
        }
        _ => Err(json.expected("\"HashString\", \"HashInt\" or a list of fields")),
    }
}

fn part(json: &mut Cursor<'_>) -> Result<Part> {
    let mut part = Part::default();
    json.record(|json, key| {
        let style = &mut part.style;
        match &**key {
            "field" => part.field = json.string()?.into(),
            "fallback" => part.fallback = Some(json.string()?.into()),
            "prefix" => style.prefix = json.string()?.into(),
            "suffix" => style.suffix = json.string()?.into(),
            "lower" => style.lower = json.bool()?,
            "bools" => style.bool_digits = one_of(json, &[("words", false), ("digits", true)])?,
            "skip_empty" => style.skip_empty = json.bool()?,
            "members" => {
                style.members = one_of(
                    json,
                    &[
                        ("each", Members::Each),
                        ("sorted", Members::Sorted),
                        ("bracketed", Members::Bracketed),
                    ],
                )?
            }
            "lookup" => json.record(|json, from| {
                json.string().map(|to| style.lookup.push((from.to_string(), to.into())))
            })?,
            other => return Err(unknown_key(other, &PART_KEYS)),
        }
        Ok(())
    })?;
    Ok(part)
}
