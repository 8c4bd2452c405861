//! How the value of a key is read from JSON and written back.

use jiter::Peek;
use setwise_model::{Placeholder, Result, number};
use setwise_spelling::{Choice, Name};
use setwise_wire::json::Cursor;

use crate::invalid;
use crate::read::{many, one_of, one_or_many, unknown_key};
use crate::write::{array, no_form, object, one_or_array, quoted};

/// The syntax of a key whose value is a `T`.
pub(super) struct Form<T> {
    /// Reads the key's JSON. Most keys give one value, but `ignore` may give several.
    pub(super) read: fn(&mut Cursor<'_>) -> Result<Vec<T>>,
    /// Takes the last value that a rule has for the key, and the earlier ones, which most keys override.
    pub(super) write: fn(&T, &[&T]) -> Result<String>,
}

pub(super) const FLAG: Form<bool> =
    Form { read: |json| Ok(vec![json.bool()?]), write: |on, _| Ok(on.to_string()) };

pub(super) const ZERO: Form<bool> = Form {
    read: |json| Ok(vec![one_of(json, &[("same", false), ("distinct", true)])?]),
    write: |&distinct, _| Ok(quoted(if distinct { "distinct" } else { "same" })),
};

pub(super) const NAMES: Form<Vec<String>> =
    Form { read: |json| Ok(vec![one_or_many(json, string)?]), write: |names, _| Ok(strings(names)) };

/// Any value, kept as its text so that numbers stay exact.
pub(super) const JSON: Form<String> =
    Form { read: |json| Ok(vec![raw(json)?]), write: |json, _| Ok(json.clone()) };

/// The element descriptions of `ignore`, which accumulate instead of replacing each other.
pub(super) const DESCRIPTIONS: Form<String> = Form {
    read: |json| one_or_many(json, raw),
    write: |last, earlier| Ok(one_or_array(earlier.iter().copied().chain([last]).cloned().collect())),
};

/// The key patterns of `extra`, which accumulate until a `false` clears them.
pub(super) const KEY_PATTERNS: Form<Vec<String>> = Form {
    read: |json| match json.peek()? {
        Peek::True | Peek::False => Ok(vec![json.bool()?.then(|| "*".into()).into_iter().collect()]),
        _ => match one_or_many(json, string)? {
            none if none.is_empty() => Err(invalid("names no key; `true` stands for any")),
            patterns => Ok(vec![patterns]),
        },
    },
    write: |last, earlier| {
        let mut all = Vec::new();
        for patterns in earlier.iter().copied().chain([last]) {
            if patterns.is_empty() { all.clear() } else { all.extend_from_slice(patterns) }
        }
        Ok(if all.iter().all(|pattern| pattern == "*") {
            (!all.is_empty()).to_string()
        } else {
            strings(&all)
        })
    },
};

pub(super) const PLACEHOLDER: Form<Placeholder> = Form {
    read: |json| Ok(vec![placeholder(json)?]),
    write: |placeholder, _| {
        Ok(match placeholder {
            Placeholder::Text(text) => quoted(text),
            Placeholder::Number(number) => number.clone(),
            Placeholder::Bool(value) => value.to_string(),
            Placeholder::Empty => "[]".into(),
            // TOML has no null.
            Placeholder::Null => r#"{"null":true}"#.into(),
        })
    },
};

pub(super) const SPELLINGS: Form<Vec<Choice>> = Form {
    read: |json| Ok(vec![one_or_many(json, read_spelling)?]),
    write: |choices, _| choices.iter().map(write_spelling).collect::<Result<_>>().map(one_or_array),
};

fn string(json: &mut Cursor<'_>) -> Result<String> {
    json.string().map(String::from)
}

fn raw(json: &mut Cursor<'_>) -> Result<String> {
    json.skip().map(|span| span.text().into())
}

fn strings(texts: &[String]) -> String {
    array(texts.iter().map(|text| quoted(text)))
}

fn placeholder(json: &mut Cursor<'_>) -> Result<Placeholder> {
    match json.peek()? {
        Peek::String => string(json).map(Placeholder::Text),
        Peek::True | Peek::False => json.bool().map(Placeholder::Bool),
        Peek::Null | Peek::Array | Peek::Object => match &*raw(json)?.replace(char::is_whitespace, "") {
            "null" | r#"{"null":true}"# => Ok(Placeholder::Null),
            "[]" | "{}" => Ok(Placeholder::Empty),
            _ => Err(invalid("expected a string, a number, a bool, `[]` or `{ null = true }`")),
        },
        _ => number::canonical(json.number()?).map(Placeholder::Number),
    }
}

fn read_spelling(json: &mut Cursor<'_>) -> Result<Choice> {
    if json.peek()? != Peek::Object {
        return one_of(json, Name::ALL).map(Choice::Named);
    }
    let (mut split, mut pattern, mut with, mut same) = (None, None, None, None);
    let group = |json: &mut Cursor<'_>| match json.peek()? {
        Peek::Array => many(json, string),
        _ => Err(json.expected(r#"a list of texts, as in [["utf-8", "UTF8"]]"#)),
    };
    json.record(|json, key| match &**key {
        "split" => string(json).map(|text| split = Some(text)),
        "replace" => string(json).map(|text| pattern = Some(text)),
        "with" => string(json).map(|text| with = Some(text)),
        "same" => many(json, group).map(|groups| same = Some(groups)),
        other => Err(unknown_key(other, &["split", "replace", "with", "same"])),
    })?;
    match (split, pattern, with, same) {
        (Some(separator), None, None, None) => Ok(Choice::Split(separator)),
        (None, Some(pattern), Some(with), None) => Ok(Choice::Replace { pattern, with }),
        (None, None, None, Some(groups)) => Ok(Choice::Same(groups)),
        _ => Err(invalid(
            "expected `split` or `same` alone, or `replace` and `with`; list several spellings in an array",
        )),
    }
}

fn write_spelling(choice: &Choice) -> Result<String> {
    Ok(match choice {
        Choice::Named(name) => quoted(name.word()),
        Choice::Split(separator) => object(vec![("split", quoted(separator))]),
        Choice::Replace { pattern, with } => {
            object(vec![("replace", quoted(pattern)), ("with", quoted(with))])
        }
        Choice::Same(groups) => object(vec![("same", array(groups.iter().map(|group| strings(group))))]),
        Choice::Custom(_) => return Err(no_form()),
    })
}
