//! The key `hash`: a set's custom hash function, as a file has it and with its names resolved.

use jiter::Peek;
use setwise_model::{HashCallback, Kind, Members, RecipePart, Result, SetHash, Shape, Slots, Type};
use setwise_wire::json::Cursor;

use super::Site;
use super::form::Form;
use crate::read::{many, one_of, unknown_key};
use crate::write::{array, no_form, object, quoted};
use crate::{invalid, path};

/// A custom hash function.
#[derive(Clone)]
pub enum Hash {
    /// The SDK's `HashString`.
    String,
    /// The SDK's `HashInt`.
    Int,
    /// Fields to join.
    Recipe(Vec<Part>),
    /// A function.
    Callback(HashCallback),
}

/// One field of a recipe.
#[derive(Clone, Debug, Default)]
pub struct Part {
    /// Dotted names inside the element; empty for the element itself.
    pub field: String,
    /// The field to write when the first is empty.
    pub fallback: Option<String>,
    /// How it is written.
    pub style: RecipePart,
}

pub(super) const FORM: Form<Hash> = Form {
    read: |json| Ok(vec![read(json)?]),
    write: |hash, _| match hash {
        Hash::String => Ok(quoted("HashString")),
        Hash::Int => Ok(quoted("HashInt")),
        Hash::Recipe(parts) => Ok(array(parts.iter().map(write_part))),
        Hash::Callback(_) => Err(no_form()),
    },
};

const PART_KEYS: [&str; 9] =
    ["field", "fallback", "prefix", "suffix", "lower", "bools", "skip_empty", "members", "lookup"];

fn read(json: &mut Cursor<'_>) -> Result<Hash> {
    match json.peek()? {
        Peek::String => Ok(if one_of(json, &[("HashString", true), ("HashInt", false)])? {
            Hash::String
        } else {
            Hash::Int
        }),
        Peek::Array => many(json, read_part).map(Hash::Recipe),
        _ => Err(json.expected("\"HashString\", \"HashInt\" or a list of fields")),
    }
}

fn read_part(json: &mut Cursor<'_>) -> Result<Part> {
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

fn write_part(part: &Part) -> String {
    let style = &part.style;
    let text = |text: &str| (!text.is_empty()).then(|| quoted(text));
    let members = match style.members {
        Members::Each => "",
        Members::Sorted => "sorted",
        Members::Bracketed => "bracketed",
    };
    // Of two replacements for one text, the first is used.
    let is_first =
        |index: usize| style.lookup[..index].iter().all(|earlier| earlier.0 != style.lookup[index].0);
    let lookup = (0..style.lookup.len()).filter(|&index| is_first(index)).map(|index| &style.lookup[index]);
    let entries = [
        ("field", text(&part.field)),
        ("fallback", part.fallback.as_deref().map(quoted)),
        ("prefix", text(&style.prefix)),
        ("suffix", text(&style.suffix)),
        ("lower", style.lower.then(|| "true".into())),
        ("bools", style.bool_digits.then(|| quoted("digits"))),
        ("skip_empty", style.skip_empty.then(|| "true".into())),
        ("members", text(members)),
        (
            "lookup",
            (!style.lookup.is_empty())
                .then(|| object(lookup.map(|(from, to)| (&**from, quoted(to))).collect())),
        ),
    ];
    object(entries.into_iter().filter_map(|(key, value)| Some((key, value?))).collect())
}

pub(super) fn merge(set: &mut Shape, hash: &Hash, site: Site<'_>) -> Result<()> {
    set.rules_mut().hash = Some(resolve(set, hash, site)?);
    Ok(())
}

fn resolve(set: &Shape, hash: &Hash, site: Site<'_>) -> Result<SetHash> {
    site.needs(matches!(set.ty, Type::Set(_)), "a set", set)?;
    let member = set.child(0);
    match hash {
        Hash::String => {
            site.needs(matches!(member.ty, Type::String), "a set of strings", set).map(|()| SetHash::Bare)
        }
        Hash::Int => {
            site.needs(matches!(member.ty, Type::Number), "a set of numbers", set).map(|()| SetHash::Bare)
        }
        Hash::Callback(callback) => Ok(SetHash::Callback(callback.clone())),
        Hash::Recipe(parts) if parts.is_empty() => Err(invalid("names no field")),
        Hash::Recipe(parts) => {
            let part = |(index, part): (usize, &Part)| {
                recipe_part(member, part).map_err(|error| error.at_index(index))
            };
            Ok(SetHash::Recipe(parts.iter().enumerate().map(part).collect::<Result<_>>()?))
        }
    }
}

fn slots(element: &Shape, path: &str) -> Result<Slots> {
    let mut slots = Slots::new();
    for step in path::steps(path)? {
        slots.push(path::field(element.at(&slots).innermost(), path, step.text)?);
    }
    Ok(slots)
}

fn recipe_part(element: &Shape, part: &Part) -> Result<RecipePart> {
    let field = |path: &str| {
        let slots = slots(element, path)?;
        let target = element.at(&slots);
        let written = target.member().filter(|_| target.zero_kind() != Kind::Map).unwrap_or(target);
        if !matches!(written.ty, Type::String | Type::Number | Type::Bool) {
            let advice = "a recipe writes strings, numbers, bools, and lists or sets of them; name one, or use a callback";
            return Err(invalid(format!("`{path}` is {}: {advice}", target.describe())));
        }
        let mut passed = (0..slots.len()).map(|length| element.at(&slots[..length]));
        if passed.any(|shape| matches!(shape.ty, Type::Set(_) | Type::Map(_)) && !shape.flags.at_most_one) {
            return Err(invalid(format!(
                "`{path}` is inside a set or map of several blocks; use a callback"
            )));
        }
        Ok(slots)
    };
    Ok(RecipePart {
        field: field(&part.field)?,
        fallback: part.fallback.as_deref().map(field).transpose()?,
        ..part.style.clone()
    })
}
