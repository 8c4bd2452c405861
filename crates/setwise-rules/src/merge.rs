//! Merges rules into a compiled schema, refusing those that cannot apply.

use setwise_model::{Kind, Pattern, RecipePart, Result, SetHash, Shape, Slots, Type, View};

use crate::{Hash, Part, Rule, Setting, in_rule, invalid};
use setwise_wire::json::{self, Cursor, Reading, Span};
use setwise_wire::{Catalog, did_you_mean, mark_outputs, nearest};

/// Which rules must find their path. One whose `resource` has a `*` never must.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
    /// The rules are for this one type, so those without a `resource` must.
    OneType,
    /// The rules are for many types, so only those that name this one must.
    ManyTypes,
}

/// Applies the rules that are for `type_name`. Returns, for each rule, whether it applied.
/// A rule for a longer path wins over one for a shorter, and a later over an earlier.
pub fn merge(shape: &mut Shape, rules: &[Rule], type_name: Option<&str>, fit: Fit) -> Result<Vec<bool>> {
    let mut order: Vec<usize> = (0..rules.len()).collect();
    order.sort_by_key(|&index| names(&rules[index].path).count());
    let mut applied = vec![false; rules.len()];
    for index in order {
        applied[index] =
            apply_one(shape, index, &rules[index], type_name, fit).map_err(|error| in_rule(error, index))?;
    }
    // Only now is it known what is withheld.
    for (index, rule) in rules.iter().enumerate().filter(|&(index, _)| applied[index]) {
        if rule.settings.iter().any(|setting| matches!(setting, Setting::Key(_))) {
            check_key(shape.at(&resolve(shape, &rule.path)?))
                .map_err(|error| in_rule(error.in_field("key"), index))?;
        }
    }
    Ok(applied)
}

/// What is allowed but risky, or has no effect, in the rules that were merged into `shape`.
pub fn warnings(shape: &Shape) -> Vec<String> {
    setwise_hash::recipe_warnings(shape)
}

/// Checks that each rule that has not `applied` yet could apply to some type of the catalog.
/// A `resource` that resembles no type there is taken to be another provider's.
pub fn check_against(catalog: &Catalog<'_>, rules: &[Rule], applied: &[bool]) -> Result<()> {
    const LIKELY_TYPO: usize = 2;
    let types = if applied.contains(&false) { catalog.types() } else { Vec::new() };
    'rules: for (index, rule) in rules.iter().enumerate().filter(|&(index, _)| !applied[index]) {
        let mut nearest_miss = None;
        for &(name, mode) in types.iter().filter(|(name, _)| rule.is_for(name)) {
            let Some(mut shape) = catalog.compile(name, mode, "")? else { continue };
            let Err(error) = resolve(&shape, &rule.path) else {
                apply_one(&mut shape, index, rule, Some(name), Fit::ManyTypes)
                    .map_err(|error| in_rule(error, index))?;
                continue 'rules;
            };
            let first = names(&rule.path).next().unwrap_or_default();
            let distance = nearest(first, shape.fields().iter().map(|field| &*field.name))
                .map_or(usize::MAX, |found| found.0);
            if nearest_miss.as_ref().is_none_or(|(best, _)| distance < *best) {
                nearest_miss = Some((distance, error));
            }
        }
        if let Some((_, error)) = nearest_miss {
            return Err(in_rule(error.in_field("path"), index));
        }
        let resource = rule.resource.as_deref().unwrap_or_default();
        if let Some((..=LIKELY_TYPO, name)) = nearest(resource, types.iter().map(|entry| entry.0)) {
            let error = invalid(format!("the schema has no type `{resource}`; did you mean `{name}`?"));
            return Err(in_rule(error.in_field("resource"), index));
        }
    }
    Ok(())
}

fn apply_one(root: &mut Shape, index: usize, rule: &Rule, type_name: Option<&str>, fit: Fit) -> Result<bool> {
    if rule.settings.is_empty() {
        return Err(invalid("says nothing; add a key such as `key`, `zero` or `local`"));
    }
    match (rule.resource.as_deref(), type_name) {
        (None | Some("*"), _) => {}
        (Some(_), None) => {
            return Err(invalid("the schema is a bare block, so its resource type must be named")
                .in_field("resource"));
        }
        (Some(_), Some(name)) if !rule.is_for(name) => return Ok(false),
        _ => {}
    }
    let must_fit = rule.resource.as_deref().map_or(fit == Fit::OneType, |resource| !resource.contains('*'));
    let slots = match resolve(root, &rule.path) {
        Ok(slots) => slots,
        Err(error) if must_fit => return Err(error.in_field("path")),
        Err(_) => return Ok(false),
    };
    let target = slots.iter().fold(root, |shape, &slot| shape.innermost_mut().field_mut(slot));
    for setting in &rule.settings {
        set(target, &rule.path, setting).map_err(|error| error.in_field(setting.key()))?;
    }
    target.rules.get_or_insert_default().named_by.push(index);
    Ok(true)
}

fn names(path: &str) -> impl Iterator<Item = &str> {
    path.split('.').filter(move |_| !path.is_empty())
}

fn resolve(mut shape: &Shape, path: &str) -> Result<Slots> {
    let mut slots = Vec::new();
    for name in names(path) {
        let object = shape.innermost();
        let Some(slot) = object.slot(name) else {
            let advice = if name.contains(['[', '*']) || name.parse::<usize>().is_ok() {
                "; a path has names only, no indexes".into()
            } else if object.fields().is_empty() {
                format!("; what holds `{name}` is {}, which has no attributes", object.describe())
            } else {
                did_you_mean(name, object.fields().iter().map(|field| &*field.name))
            };
            return Err(invalid(format!("`{path}` is not in the schema{advice}")));
        };
        slots.push(slot);
        shape = object.child(slot);
    }
    Ok(slots)
}

fn set(target: &mut Shape, path: &str, setting: &Setting) -> Result<()> {
    let (what, inside) = (target.describe(), target.innermost().describe());
    let needs = |holds: bool, wanted: &str| {
        let subject =
            if path.is_empty() { "the rule has no `path`".into() } else { format!("`{path}` is {what}") };
        let content = if what == inside { String::new() } else { format!(" that holds {inside}") };
        if holds { Ok(()) } else { Err(invalid(format!("applies to {wanted}, but {subject}{content}"))) }
    };
    let is_sequence = matches!(target.ty, Type::List(_) | Type::Set(_));
    let has_blocks =
        is_sequence && target.member().is_some_and(|member| matches!(member.ty, Type::Object(_)));
    match setting {
        Setting::Key(key) => {
            needs(
                has_blocks,
                "a list or set of blocks; give the path of the collection and name its attributes in `key`",
            )?;
            if key.is_empty() || key.iter().any(String::is_empty) {
                return Err(invalid("names no attribute"));
            }
            let key: Vec<Slots> = key.iter().map(|name| resolve(target, name)).collect::<Result<_>>()?;
            key.iter().for_each(|slots| {
                count_in_equivalence(target.innermost_mut().field_mut(slots[0]), &slots[1..])
            });
            target.rules.get_or_insert_default().key = key;
        }
        Setting::Ordered(ordered) => {
            needs(matches!(target.ty, Type::List(_)) || (is_sequence && !ordered), "a list")?;
            target.flags.unordered = !ordered;
        }
        Setting::ZeroDistinct(distinct) => target.set_zero_distinct(*distinct),
        Setting::Compare(compare) => {
            needs(matches!(target.innermost().ty, Type::String), "strings")?;
            target.innermost_mut().flags.compare = *compare;
        }
        Setting::Local(local) => {
            needs(!path.is_empty(), "an attribute or block")?;
            target.rules.get_or_insert_default().local = *local;
            target.flags.withheld = *local || target.innermost().rules().mask.is_some();
        }
        Setting::Mask(mask) => {
            let string = if let Type::Map(entry) = &mut target.ty { entry } else { &mut *target };
            needs(
                matches!(string.ty, Type::String),
                "a string or a map of strings (`local` applies to any type)",
            )?;
            string.rules.get_or_insert_default().mask = Some(mask.clone());
            target.flags.withheld = true;
        }
        Setting::Ignore(description) => {
            needs(is_sequence, "a list or set")?;
            let mut pattern = Pattern::new();
            describe(target.child(0), Vec::new(), Span::new(description), &mut pattern)?;
            target.rules.get_or_insert_default().ignore.push(pattern);
        }
        Setting::Default(value) => {
            needs(!path.is_empty(), "an attribute")?;
            target.rules.get_or_insert_default().default = Some(known_value(Span::new(value), target)?);
        }
        Setting::Stable(stable) if *stable && !target.flags.computed => {
            return Err(invalid(format!(
                "applies to a computed attribute, but `{path}` is not one; give the path of the computed value itself"
            )));
        }
        Setting::Stable(stable) => target.flags.stable = *stable,
        Setting::Float(float) => {
            needs(matches!(target.innermost().ty, Type::Number), "numbers")?;
            target.innermost_mut().flags.float = *float;
        }
        Setting::Hash(hash) => {
            needs(matches!(target.ty, Type::Set(_)), "a set")?;
            let member = target.child(0);
            let hash =
                match hash {
                    Hash::String => needs(matches!(member.ty, Type::String), "a set of strings")
                        .map(|()| SetHash::Bare)?,
                    Hash::Int => needs(matches!(member.ty, Type::Number), "a set of numbers")
                        .map(|()| SetHash::Bare)?,
                    Hash::Callback(callback) => SetHash::Callback(callback.clone()),
                    Hash::Recipe(parts) if parts.is_empty() => return Err(invalid("names no field")),
                    Hash::Recipe(parts) => {
                        let part = |(index, part): (usize, &Part)| {
                            recipe_part(member, part).map_err(|error| error.at_index(index))
                        };
                        SetHash::Recipe(parts.iter().enumerate().map(part).collect::<Result<_>>()?)
                    }
                };
            target.rules.get_or_insert_default().hash = Some(hash);
        }
    }
    Ok(())
}

/// What identifies an element counts, even if only the provider sets it.
fn count_in_equivalence(shape: &mut Shape, slots: &[usize]) {
    if std::mem::take(&mut shape.flags.output) {
        shape.for_each_child(mark_outputs);
    }
    match slots.split_first() {
        Some((&slot, rest)) => count_in_equivalence(shape.innermost_mut().field_mut(slot), rest),
        None => shape.for_each_child(|child| count_in_equivalence(child, &[])),
    }
}

fn known_value(json: Span<'_>, shape: &Shape) -> Result<setwise_model::Arena> {
    let value = json::read(json, shape, Reading::ValueFile)?;
    if View::root(&value, shape).holds_unknown() { Err(invalid("cannot hold an unknown")) } else { Ok(value) }
}

/// Adds to `pattern` what `json` says about the part of `element` at `slots`. A table
/// describes a block by some of its attributes.
fn describe(element: &Shape, slots: Slots, json: Span<'_>, pattern: &mut Pattern) -> Result<()> {
    let shape = element.at(&slots);
    if shape.innermost().fields().is_empty() || !json.text().starts_with('{') {
        pattern.push((slots, known_value(json, shape)?));
        return Ok(());
    }
    let earlier = pattern.len();
    Cursor::new(json).record(|json, name| {
        let inner = Some(resolve(shape, name)?)
            .filter(|inner| !inner.is_empty())
            .ok_or_else(|| invalid("names no attribute"))?;
        describe(element, [&slots[..], &inner].concat(), json.skip()?, pattern)
    })?;
    if pattern.len() == earlier {
        Err(invalid("names no attribute, so it would match every element"))
    } else {
        Ok(())
    }
}

fn recipe_part(element: &Shape, part: &Part) -> Result<RecipePart> {
    let field = |path: &str| {
        let slots = resolve(element, path)?;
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

fn check_key(collection: &Shape) -> Result<()> {
    let is_withheld = |slots: &Slots| {
        (1..slots.len()).any(|length| collection.at(&slots[..length]).flags.withheld)
            || collection.at(slots).any(&|shape| shape.flags.withheld)
    };
    if collection.rules().key.iter().any(is_withheld) {
        return Err(invalid(
            "holds a `local` or `mask` attribute, which the API does not return; name one that it does",
        ));
    }
    Ok(())
}
