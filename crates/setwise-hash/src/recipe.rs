//! Custom hash functions, written as the fields that they join.

use std::borrow::Cow;

use setwise_model::{Kind, Members, Recipe, RecipePart, Result, SetHash, Shape, Slots, View};

use crate::program::SetOp;
use crate::text::{Writer, not_an_int, unhashable};
use crate::{float, order_key};

#[derive(Debug)]
pub(crate) struct CompiledRecipe<'s>(Vec<Part<'s>>);

#[derive(Debug)]
struct Part<'s> {
    style: &'s RecipePart,
    /// The field, then its fallback.
    sources: Vec<Source<'s>>,
}

#[derive(Debug)]
struct Source<'s> {
    slots: &'s Slots,
    shape: &'s Shape,
    /// A nested set is listed in the order of its own codes.
    set: Option<SetOp<'s>>,
}

impl<'s> CompiledRecipe<'s> {
    pub(crate) fn new(recipe: &'s Recipe, element: &'s Shape) -> Self {
        let source = |slots: &'s Slots| {
            let shape = element.at(slots);
            Source { slots, shape, set: SetOp::compile(shape) }
        };
        let sources =
            |style: &'s RecipePart| [&style.field].into_iter().chain(&style.fallback).map(source).collect();
        Self(recipe.iter().map(|style| Part { style, sources: sources(style) }).collect())
    }

    /// A nil element writes nothing, so its code is 0.
    pub(crate) fn write(&self, writer: &mut Writer, mut at: usize, element: View<'_>) -> Result<usize> {
        if element.is_null() {
            return Ok(at);
        }
        for part in &self.0 {
            for text in part.texts(writer, at, element)? {
                for piece in [&part.style.prefix, &*text, &part.style.suffix] {
                    at = writer.buffer.put(at, piece.as_bytes());
                }
            }
        }
        Ok(at)
    }
}

impl<'s> Part<'s> {
    /// Each text that gets the prefix and the suffix. The buffer after `at` is scratch space.
    fn texts<'a>(&self, writer: &mut Writer, at: usize, element: View<'a>) -> Result<Vec<Cow<'a, str>>>
    where
        's: 'a,
    {
        let mut found = self.sources.iter().map(|source| (source, source.values(element)));
        let (source, values) = match found.find(|(_, values)| values.iter().any(|v| !v.is_null_or_zero())) {
            Some(filled) => filled,
            None if self.style.skip_empty => return Ok(Vec::new()),
            None => (&self.sources[0], self.sources[0].values(element)),
        };
        let mut texts = Vec::new();
        for value in values {
            for scalar in source.listed(writer, at, value)? {
                texts.extend(self.spell(scalar, writer.mode.direct)?);
            }
        }
        match self.style.members {
            Members::Each => {}
            Members::Sorted => texts.sort_unstable(),
            Members::Bracketed => texts = vec![format!("[{}]", texts.join(" ")).into()],
        }
        Ok(texts)
    }

    fn spell<'a>(&self, scalar: View<'a>, direct: bool) -> Result<Option<Cow<'a, str>>>
    where
        's: 'a,
    {
        let shape = scalar.shape();
        let scalar = if scalar.is_null() { View::empty(shape, shape.zero_kind()) } else { scalar };
        let mut text = match scalar.kind() {
            Kind::Unknown => return Err(unhashable("an unknown value")),
            _ if shape.flags.float => {
                let digits = float::sdk_text(scalar.text(), scalar.node(), !direct)?;
                Cow::Owned(String::from_utf8_lossy(&digits).into_owned())
            }
            Kind::Decimal => return Err(not_an_int()),
            Kind::Bool if self.style.bool_digits => {
                Cow::from(if scalar.is_null_or_zero() { "0" } else { "1" })
            }
            _ => Cow::from(scalar.text()),
        };
        if self.style.lower {
            // Go maps each letter to exactly one.
            text = text.chars().filter_map(|letter| letter.to_lowercase().next()).collect();
        }
        Ok(match self.style.lookup.iter().find(|(from, _)| *from == text) {
            Some((_, to)) => (!to.is_empty()).then_some(Cow::from(to.as_str())),
            None => Some(text),
        })
    }
}

impl Source<'_> {
    fn values<'a>(&self, element: View<'a>) -> Vec<View<'a>> {
        let mut values = Vec::new();
        element.visit_at(self.slots, &mut |value| {
            if value.shape().is_same_place(self.shape) || value.is_unknown() {
                values.push(value);
            }
        });
        values
    }

    /// A scalar alone, or the members of a collection as the SDK lists them.
    fn listed<'a>(&self, writer: &mut Writer, at: usize, value: View<'a>) -> Result<Vec<View<'a>>> {
        if value.is_unknown() || self.shape.member().is_none() {
            return Ok(vec![value]);
        }
        let Some(set) = &self.set else { return Ok(value.children().collect()) };
        let mut members = Vec::new();
        for member in value.children().filter(|member| !member.is_null()) {
            let (code, _) = writer.element(at, set, member.arena(), &member.node())?;
            members.push((order_key(code), member));
        }
        members.sort_by_key(|member| member.0);
        members.dedup_by_key(|member| member.0);
        Ok(members.into_iter().map(|member| member.1).collect())
    }
}

/// A sentence for each recipe in `shape` that leaves out a configurable attribute.
pub fn recipe_warnings(shape: &Shape) -> Vec<String> {
    fn visit<'s>(shape: &'s Shape, path: &mut Vec<&'s str>, warnings: &mut Vec<String>) {
        let missing = unhashed_fields(shape);
        if !missing.is_empty() {
            let (set, names) = (path.join("."), missing.join("`, `"));
            warnings.push(format!(
                "the hash of `{set}` leaves out `{names}`, so the SDK does not see an edit to only that"
            ));
        }
        for field in shape.innermost().fields() {
            path.push(&field.name);
            visit(&field.shape, path, warnings);
            path.pop();
        }
    }
    let mut warnings = Vec::new();
    visit(shape, &mut Vec::new(), &mut warnings);
    warnings
}

fn unhashed_fields(set: &Shape) -> Vec<String> {
    fn collect(object: &Shape, used: &[&[usize]], prefix: &str, missing: &mut Vec<String>) {
        for (slot, field) in object.innermost().fields().iter().enumerate() {
            let below: Vec<&[usize]> = used.iter().filter_map(|slots| slots.strip_prefix(&[slot])).collect();
            if field.shape.flags.computed_only() {
                continue;
            } else if below.is_empty() {
                missing.push(format!("{prefix}{}", field.name));
            } else {
                collect(&field.shape, &below, &format!("{prefix}{}.", field.name), missing);
            }
        }
    }
    let mut missing = Vec::new();
    if let Some(SetHash::Recipe(recipe)) = &set.rules().hash {
        let used = recipe.iter().flat_map(|part| [&part.field].into_iter().chain(&part.fallback));
        collect(set, &used.map(Vec::as_slice).collect::<Vec<_>>(), "", &mut missing);
    }
    missing
}
