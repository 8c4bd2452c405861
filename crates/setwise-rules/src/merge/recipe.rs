//! A `hash` rule, with its names resolved.

use setwise_model::{Kind, RecipePart, Result, SetHash, Shape, Slots, Type};

use super::settings::Site;
use crate::{Hash, Part, invalid, path};

pub(super) fn set_hash(set: &Shape, hash: &Hash, site: Site<'_>) -> Result<SetHash> {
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
