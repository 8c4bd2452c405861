//! Writes the text of a provider's own hash function, from a *recipe*: the list of fields that the function
//! joins, each with its prefix, suffix and changes of spelling. `docs/hashes.md` has the keys.

use std::borrow::Cow;
use std::sync::Arc;

use setwise_model::limits::RECIPE_DEPTH;
use setwise_model::{Error, ErrorKind, Kind, Members, RecipePart, Result, Shape, Slots, Syntax, View};

use crate::program::{Op, SetOp};
use crate::text::{Writer, not_an_int, unhashable};
use crate::{float, letter_case, order_key};

#[derive(Debug)]
pub(crate) struct CompiledRecipe<'s>(Vec<Part<'s>>);

#[derive(Debug)]
struct Part<'s> {
    style: &'s RecipePart,
    /// The field, then its fallback.
    sources: Vec<Source<'s>>,
    /// The recipe for each block, if the field holds blocks.
    each: Option<CompiledRecipe<'s>>,
}

#[derive(Debug)]
struct Source<'s> {
    slots: &'s Slots,
    shape: &'s Shape,
    /// A nested set is listed in the order of its own codes.
    set: Option<Arc<SetOp<'s>>>,
}

impl<'s> CompiledRecipe<'s> {
    /// `op` is the element's default function, whose nested sets are shared and not compiled again.
    pub(crate) fn new(recipe: &'s [RecipePart], element: &'s Shape, op: Option<&Op<'s>>) -> Self {
        let source = |slots: &'s Slots| {
            let shape = element.at(slots);
            let set = match op.and_then(|op| op.at(slots)) {
                Some(Op::Set(set)) => Some(Arc::clone(set)),
                _ => SetOp::compile(shape).map(Arc::new),
            };
            Source { slots, shape, set }
        };
        let part = |style: &'s RecipePart| {
            let sources = [&style.field].into_iter().chain(&style.fallback).map(source).collect();
            let each = (!style.each.is_empty()).then(|| {
                let block = op.and_then(|op| op.at(&style.field)?.member());
                Self::new(&style.each, element.at(&style.field).child(0), block)
            });
            Part { style, sources, each }
        };
        Self(recipe.iter().map(part).collect())
    }

    /// A nil element writes nothing, so its code is 0.
    pub(crate) fn write(&self, writer: &mut Writer, mut at: usize, element: View<'_>) -> Result<usize> {
        if element.is_null() {
            return Ok(at);
        } else if element.is_unknown() {
            return Err(unhashable("an unknown value"));
        } else if writer.open_recipes == RECIPE_DEPTH {
            return Err(Error::new(
                ErrorKind::Limit,
                format!("hash recipes nest more than {RECIPE_DEPTH} deep"),
            ));
        }
        writer.open_recipes += 1;
        for part in &self.0 {
            for text in part.texts(writer, at, element)? {
                for piece in [&part.style.prefix, &*text, &part.style.suffix] {
                    at = writer.buffer.put(at, piece.as_bytes());
                }
            }
        }
        writer.open_recipes -= 1;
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
            for member in source.listed(writer, at, value)? {
                match &self.each {
                    None => texts.extend(self.spell(member, writer.mode.direct)?),
                    Some(_) if is_nil(member, writer.mode.direct) => {}
                    Some(recipe) => {
                        let end = recipe.write(writer, at, member)?;
                        texts.push(
                            String::from_utf8_lossy(writer.buffer.bytes().get(at..end).unwrap_or_default())
                                .into_owned()
                                .into(),
                        );
                    }
                }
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
        if let Some(replace) = &self.style.replace {
            let too_long =
                || Error::new(ErrorKind::Limit, "a recipe's `replace` matches too often in so long a text");
            text = replace.canonical(&text).ok_or_else(too_long)?.into();
        }
        if self.style.lower || self.style.upper {
            text = text
                .chars()
                .map(if self.style.lower { letter_case::lower } else { letter_case::upper })
                .collect();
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
        let (mut members, direct) = (Vec::new(), writer.mode.direct);
        for member in value.children().filter(|&member| !is_nil(member, direct)) {
            let (code, _) = writer.element(at, set, member.arena(), &member.node())?;
            members.push((order_key(code), member));
        }
        members.sort_by_key(|member| member.0);
        members.dedup_by_key(|member| member.0);
        Ok(members.into_iter().map(|member| member.1).collect())
    }
}

/// Whether the function gets nil for this member. Reading state also makes nil of a block that has
/// only attributes, all of them null.
fn is_nil(member: View<'_>, direct: bool) -> bool {
    let is_unset = |field: View<'_>| field.is_null() && field.shape().flags.syntax != Syntax::Block;
    member.is_null() || (!direct && member.kind() == Kind::Object && member.children().all(is_unset))
}
