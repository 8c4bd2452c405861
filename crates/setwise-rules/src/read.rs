//! Reads rules from JSON.

use jiter::Peek;
use setwise_model::{ErrorKind, Members, Result, limits};

use crate::{Hash, Part, Rule, Setting, invalid};
use setwise_spelling::{Choice, Name};
use setwise_wire::did_you_mean;
use setwise_wire::json::{Cursor, Span};

/// In the order in which they are written.
pub(crate) const RULE_KEYS: [&str; 20] = [
    "resource",
    "path",
    "where",
    "key",
    "ordered",
    "zero",
    "compare",
    "local",
    "mask",
    "ignore",
    "extra",
    "implied",
    "ignore_changes",
    "default",
    "stable",
    "float",
    "hash",
    "drop_phantoms",
    "independent",
    "read_ignores_prior",
];
const PART_KEYS: [&str; 9] =
    ["field", "fallback", "prefix", "suffix", "lower", "bools", "skip_empty", "members", "lookup"];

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
            "where" if json.peek()? != Peek::Object => return Err(json.expected("a table of attributes")),
            "where" => return json.skip().map(|span| rule.condition = Some(span.text().into())),
            "ignore" => {
                return one_or_many(json, |json| {
                    json.skip().map(|span| rule.settings.push(Setting::Ignore(span.text().into())))
                });
            }
            "key" => Setting::Key(strings(json)?),
            "ordered" => Setting::Ordered(json.bool()?),
            "zero" => Setting::ZeroDistinct(one_of(json, &[("same", false), ("distinct", true)])?),
            "compare" => {
                let mut choices = Vec::new();
                one_or_many(json, |json| spelling(json).map(|choice| choices.push(choice)))?;
                Setting::Compare(choices)
            }
            "extra" => Setting::Extra(extra(json)?),
            "implied" => Setting::Implied(json.skip()?.text().into()),
            "ignore_changes" => Setting::IgnoreChanges(json.bool()?),
            "drop_phantoms" => Setting::DropPhantoms(json.bool()?),
            "independent" => Setting::Independent(json.bool()?),
            "read_ignores_prior" => Setting::ReadIgnoresPrior(json.bool()?),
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

fn spelling(json: &mut Cursor<'_>) -> Result<Choice> {
    if json.peek()? != Peek::Object {
        return one_of(json, &Name::ALL).map(Choice::Named);
    }
    const KEYS: [&str; 3] = ["split", "replace", "with"];
    let mut given: [Option<String>; 3] = Default::default();
    json.record(|json, key| {
        let slot = KEYS.iter().position(|known| known == key).ok_or_else(|| unknown_key(key, &KEYS))?;
        json.string().map(|text| given[slot] = Some(text.into()))
    })?;
    match given {
        [Some(separator), None, None] => Ok(Choice::Split(separator)),
        [None, Some(pattern), Some(with)] => Ok(Choice::Replace { pattern, with }),
        _ => Err(invalid(
            "expected `split` alone, or `replace` and `with`; list several spellings in an array",
        )),
    }
}

fn extra(json: &mut Cursor<'_>) -> Result<Vec<String>> {
    if matches!(json.peek()?, Peek::True | Peek::False) {
        return Ok(json.bool()?.then(|| "*".into()).into_iter().collect());
    }
    let patterns = strings(json)?;
    if patterns.is_empty() { Err(invalid("names no key; `true` stands for any")) } else { Ok(patterns) }
}

fn strings(json: &mut Cursor<'_>) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    one_or_many(json, |json| json.string().map(|text| texts.push(text.into())))?;
    Ok(texts)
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
