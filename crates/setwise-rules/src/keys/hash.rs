//! The rule key `hash`: reads and writes a set's custom hash function, and resolves its field names
//! against the schema.

use jiter::Peek;
use setwise_model::limits::RECIPE_DEPTH;
use setwise_model::{Error, HashCallback, Kind, Members, RecipePart, Result, SetHash, Shape, Slots, Type};
use setwise_spelling::Choice;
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
    /// A regular expression, whose every match is replaced.
    pub replace: Option<String>,
    /// What replaces it.
    pub with: Option<String>,
    /// The recipe for each block, if the field holds blocks.
    pub each: Option<Vec<Part>>,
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

const PART_KEYS: [&str; 13] = [
    "field",
    "fallback",
    "prefix",
    "suffix",
    "replace",
    "with",
    "lower",
    "upper",
    "bools",
    "skip_empty",
    "members",
    "lookup",
    "each",
];

fn read(json: &mut Cursor<'_>) -> Result<Hash> {
    match json.peek()? {
        Peek::String => Ok(if one_of(json, &[("HashString", true), ("HashInt", false)])? {
            Hash::String
        } else {
            Hash::Int
        }),
        Peek::Array => many(json, |json| read_part(json, 1)).map(Hash::Recipe),
        _ => Err(json.expected("\"HashString\", \"HashInt\" or a list of fields")),
    }
}

fn read_part(json: &mut Cursor<'_>, depth: usize) -> Result<Part> {
    let mut part = Part::default();
    json.record(|json, key| {
        let style = &mut part.style;
        match &**key {
            "field" => part.field = json.string()?.into(),
            "fallback" => part.fallback = Some(json.string()?.into()),
            "prefix" => style.prefix = json.string()?.into(),
            "suffix" => style.suffix = json.string()?.into(),
            "replace" => part.replace = Some(json.string()?.into()),
            "with" => part.with = Some(json.string()?.into()),
            "lower" => style.lower = json.bool()?,
            "upper" => style.upper = json.bool()?,
            "each" if depth == RECIPE_DEPTH => return Err(too_deep()),
            "each" => part.each = Some(many(json, |json| read_part(json, depth + 1))?),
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
        ("replace", part.replace.as_deref().map(quoted)),
        ("with", part.with.as_deref().map(quoted)),
        ("lower", style.lower.then(|| "true".into())),
        ("upper", style.upper.then(|| "true".into())),
        ("bools", style.bool_digits.then(|| quoted("digits"))),
        ("skip_empty", style.skip_empty.then(|| "true".into())),
        ("members", text(members)),
        ("each", part.each.as_ref().map(|parts| array(parts.iter().map(write_part)))),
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
        Hash::Recipe(parts) => recipe(member, parts, 1).map(SetHash::Recipe),
    }
}

fn recipe(element: &Shape, parts: &[Part], depth: usize) -> Result<Vec<RecipePart>> {
    if parts.is_empty() {
        return Err(invalid("names no field"));
    } else if depth > RECIPE_DEPTH {
        return Err(too_deep());
    }
    let part = |(index, part)| recipe_part(element, part, depth).map_err(|error| error.at_index(index));
    parts.iter().enumerate().map(part).collect()
}

fn too_deep() -> Error {
    invalid(format!("recipes nest more than {RECIPE_DEPTH} deep"))
}

fn slots(element: &Shape, path: &str) -> Result<Slots> {
    let mut slots = Slots::new();
    for step in path::steps(path)? {
        slots.push(path::field(element.at(&slots).innermost(), path, step.text)?);
    }
    Ok(slots)
}

fn recipe_part(element: &Shape, part: &Part, depth: usize) -> Result<RecipePart> {
    check_keys(part)?;
    let field = |path: &str| {
        let slots = slots(element, path)?;
        let target = element.at(&slots);
        let written = target.member().filter(|_| target.zero_kind() != Kind::Map).unwrap_or(target);
        let holds_blocks =
            matches!((&target.ty, &written.ty), (Type::List(_) | Type::Set(_), Type::Object(_)));
        if part.each.is_some() != holds_blocks {
            let advice = if holds_blocks {
                "name an attribute of it, or give it a recipe with `each`"
            } else {
                "`each` needs a list or set of blocks"
            };
            return Err(invalid(format!("`{path}` is {}: {advice}", target.describe())));
        } else if !holds_blocks && !matches!(written.ty, Type::String | Type::Number | Type::Bool) {
            let advice = "a recipe writes strings, numbers, bools, and lists or sets of them; name one, or use a callback";
            return Err(invalid(format!("`{path}` is {}: {advice}", target.describe())));
        }
        let mut passed = (0..slots.len()).map(|length| element.at(&slots[..length]));
        if passed.any(|shape| matches!(shape.ty, Type::Set(_) | Type::Map(_)) && !shape.flags.at_most_one) {
            return Err(invalid(format!(
                "`{path}` is inside a set or map of several blocks; name such a set, and give it a recipe with `each`"
            )));
        }
        Ok(slots)
    };
    let slots = field(&part.field)?;
    let each = part.each.as_ref().map(|parts| recipe(element.at(&slots).child(0), parts, depth + 1));
    let replace = part.replace.clone().zip(part.with.clone());
    let replace =
        replace.map(|(pattern, with)| setwise_spelling::compile(&[Choice::Replace { pattern, with }]));
    Ok(RecipePart {
        field: slots,
        fallback: part.fallback.as_deref().map(field).transpose()?,
        replace: replace.transpose()?.and_then(|compiled| compiled.spelling),
        each: each.transpose().map_err(|error| error.in_field("each"))?.unwrap_or_default(),
        ..part.style.clone()
    })
}

/// Refuses keys that contradict each other, or that would do nothing.
fn check_keys(part: &Part) -> Result<()> {
    let style = &part.style;
    let changes_text =
        part.replace.is_some() || style.lower || style.upper || style.bool_digits || !style.lookup.is_empty();
    if part.replace.is_some() != part.with.is_some() {
        Err(invalid("`replace` and `with` go together"))
    } else if style.lower && style.upper {
        Err(invalid("give `lower` or `upper`, not both"))
    } else if part.each.is_some() && (changes_text || part.fallback.is_some()) {
        Err(invalid("beside `each`, a field takes only `prefix`, `suffix`, `members` and `skip_empty`"))
    } else {
        Ok(())
    }
}
