//! What merging each key does to the shape that its rule names.

use setwise_model::{Document, Placeholder, Result, Route, RouteStep, Shape, Type, View, push_quoted};
use setwise_spelling::{Choice, Name};
use setwise_wire::json::Span;
use setwise_wire::mark_outputs;

use super::Site;
use crate::merge::patterns::{describe, known_value};
use crate::{invalid, path};

pub(super) fn flag(flag: &mut bool, &on: &bool) -> Result<()> {
    *flag = on;
    Ok(())
}

pub(super) fn local(target: &mut Shape, &local: &bool, _: Site<'_>) -> Result<()> {
    target.rules_mut().local = local;
    let is_masked = target.rules().mask.is_some() || target.innermost().rules().mask.is_some();
    flag(&mut target.flags.local_or_masked, &(local || is_masked))
}

pub(super) fn default(target: &mut Shape, json: &impl AsRef<str>, site: Site<'_>) -> Result<()> {
    if site.is_entry {
        return Err(invalid("applies to an attribute; for a key that the server fills in, use `implied`"));
    }
    target.rules_mut().default = Some(known_value(Span::new(json.as_ref()), target)?);
    Ok(())
}

pub(super) fn float(target: &mut Shape, &float: &bool, site: Site<'_>) -> Result<()> {
    site.needs(matches!(target.innermost().ty, Type::Number), "numbers", target)?;
    for_each_innermost(target, &mut |number| number.flags.float = float);
    Ok(())
}

/// The shapes inside all layers of collection. A dynamic place may be one, or hold them.
fn for_each_innermost(shape: &mut Shape, visit: &mut dyn FnMut(&mut Shape)) {
    shape.open_dynamic();
    if shape.member().is_some() {
        shape.members_mut().for_each(|member| for_each_innermost(member, visit));
    } else {
        shape.members_mut().for_each(&mut *visit);
        visit(shape);
    }
}

/// A dynamic place, and all that it holds at any depth.
fn for_each_part(shape: &mut Shape, visit: &mut dyn FnMut(&mut Shape)) {
    visit(shape);
    shape.members_mut().for_each(|part| for_each_part(part, visit));
}

pub(super) fn compare(target: &mut Shape, choices: &impl AsRef<[Choice]>, site: Site<'_>) -> Result<()> {
    let choices = choices.as_ref();
    let compiled = setwise_spelling::compile(choices)?;
    let rounds = matches!(choices, [Choice::Named(Name::Float32)]);
    let fits = match target.innermost().ty {
        Type::String | Type::Dynamic => true,
        Type::Number => rounds,
        _ => false,
    };
    site.needs(fits, if rounds { "numbers and strings" } else { "strings" }, target)?;
    for_each_innermost(target, &mut |scalar| {
        let rules = scalar.rules_mut();
        let inside =
            rules.document.take().map_or_else(|| Shape::dynamic().clone(), |document| document.shape);
        rules.spelling.clone_from(&compiled.spelling);
        rules.document = compiled.notation.map(|notation| Document { notation, shape: inside });
    });
    Ok(())
}

pub(super) fn zero(target: &mut Shape, &distinct: &bool, site: Site<'_>) -> Result<()> {
    target.set_zero_distinct(distinct);
    // `set_zero_distinct` always makes null and zero differ in a dynamic value. A rule that names the
    // value itself overrides that.
    target.flags.zero_distinct = distinct;
    let inside =
        &mut |part: &mut Shape| (part.flags.zero_distinct, part.flags.absent_is_null) = (distinct, !distinct);
    if let Some(document) = target.document_mut() {
        document.open_dynamic();
        document.members_mut().for_each(|content| for_each_part(content, inside));
    }
    if site.is_entry && target.is_schemaless() {
        target.open_dynamic();
        for_each_part(target, inside);
    }
    target.flags.absent_is_null = site.is_entry && (!distinct || target.rules().implied.is_some());
    Ok(())
}

pub(super) fn mask(target: &mut Shape, mask: &Placeholder, site: Site<'_>) -> Result<()> {
    let scalar = if let Type::Map(entry) = &target.ty { entry } else { &*target };
    let holds_any = scalar.is_schemaless() || scalar.rules().document.is_some();
    let (fits, wanted) = match mask {
        Placeholder::Text(_) => (
            holds_any || matches!(scalar.ty, Type::String),
            "a string or a map of strings (`local` applies to any type)",
        ),
        Placeholder::Number(_) => {
            (holds_any || matches!(scalar.ty, Type::Number), "a number or a map of numbers")
        }
        Placeholder::Bool(_) => (holds_any || matches!(scalar.ty, Type::Bool), "a bool or a map of bools"),
        Placeholder::Empty => (target.is_schemaless() || target.member().is_some(), "a list, a set or a map"),
        Placeholder::Null => (
            !site.path.is_empty() && !target.is_block_collection(),
            "what can be null (absent blocks are `[]`)",
        ),
    };
    site.needs(fits, wanted, target)?;
    target.flags.local_or_masked = true;
    if matches!(mask, Placeholder::Empty | Placeholder::Null) {
        target.rules_mut().mask = Some(mask.clone());
        return Ok(());
    }
    let mut masked = |place: &mut Shape| {
        place.open_dynamic();
        for_each_part(place, &mut |part| part.rules_mut().mask = Some(mask.clone()));
    };
    target.document_mut().map(&mut masked);
    if matches!(target.ty, Type::Map(_)) {
        target.members_mut().for_each(masked);
    } else {
        masked(target);
    }
    Ok(())
}

pub(super) fn implied(target: &mut Shape, json: &impl AsRef<str>, site: Site<'_>) -> Result<()> {
    let (json, mut text) = (json.as_ref(), String::new());
    match &target.ty {
        Type::List(_) | Type::Set(_) if json.starts_with('{') => text.extend(["[", json, "]"]),
        Type::String if target.rules().document.is_some() && !json.starts_with('"') => {
            push_quoted(&mut text, json)
        }
        _ => text.push_str(json),
    }
    let value = known_value(Span::new(&text), target)?;
    if View::root(&value, target).is_null() {
        return Err(invalid("cannot be null"));
    }
    target.rules_mut().implied = Some(value);
    flag(&mut target.flags.absent_is_null, &site.is_entry)
}

fn is_sequence(shape: &Shape) -> bool {
    shape.is_schemaless() || matches!(shape.ty, Type::List(_) | Type::Set(_))
}

fn is_map_of_lists(shape: &Shape) -> bool {
    matches!(&shape.ty, Type::Map(entry) if entry.member().is_some() || entry.is_schemaless())
}

/// Calls `merge` on each collection that a rule's path means. That is the document inside a string, or
/// the members of `target` if `wraps` says that it only wraps them (as a map of lists does), or else
/// `target` itself.
fn for_each_collection(
    target: &mut Shape,
    wraps: fn(&Shape) -> bool,
    merge: &dyn Fn(&mut Shape) -> Result<()>,
) -> Result<()> {
    if let Some(document) = target.document_mut() {
        for_each_collection(document, wraps, merge)?;
        if !target.is_schemaless() {
            return Ok(());
        }
    }
    target.open_dynamic();
    if wraps(target) {
        return target.members_mut().try_for_each(|member| for_each_collection(member, wraps, merge));
    }
    merge(target)
}

pub(super) fn ordered(target: &mut Shape, &ordered: &bool, site: Site<'_>) -> Result<()> {
    for_each_collection(target, is_map_of_lists, &|list| {
        site.needs(is_sequence(list) && !(ordered && matches!(list.ty, Type::Set(_))), "a list", list)?;
        flag(&mut list.flags.unordered, &!ordered)
    })
}

pub(super) fn ignore(target: &mut Shape, description: &impl AsRef<str>, site: Site<'_>) -> Result<()> {
    for_each_collection(target, is_map_of_lists, &|holder| {
        let is_block = matches!(holder.ty, Type::Object(_)) && !site.path.is_empty();
        site.needs(is_sequence(holder) || is_block, "a list, a set or a single block", holder)?;
        let pattern = describe(element_of(holder), description.as_ref())?;
        holder.rules_mut().ignore.push(pattern);
        Ok(())
    })
}

pub(super) fn extra(target: &mut Shape, patterns: &impl AsRef<[String]>, site: Site<'_>) -> Result<()> {
    let add = |holder: &mut Shape| match patterns.as_ref() {
        [] => holder.rules_mut().extra.clear(),
        patterns => holder.rules_mut().extra.extend(patterns.iter().map(|pattern| pattern.as_str().into())),
    };
    for_each_collection(target, |shape| is_sequence(shape) && !shape.is_schemaless(), &|map| {
        let is_dynamic = map.is_schemaless();
        site.needs(is_dynamic || matches!(map.ty, Type::Map(_)), "a map or a document", map)?;
        map.members_mut().filter(|_| is_dynamic).for_each(add);
        add(map);
        Ok(())
    })
}

pub(super) fn key(target: &mut Shape, names: &impl AsRef<[String]>, site: Site<'_>) -> Result<()> {
    let names = names.as_ref();
    for_each_collection(target, is_map_of_lists, &|collection| {
        let has_attributes =
            matches!(element_of(collection).ty, Type::Object(_) | Type::Map(_) | Type::Dynamic);
        let wanted =
            "a list or set of blocks; give the path of the collection and name its attributes in `key`";
        site.needs(is_sequence(collection) && has_attributes, wanted, collection)?;
        if names.is_empty() || names.iter().any(String::is_empty) {
            return Err(invalid("names no attribute"));
        }
        let route = |name: &String| path::route(collection, name).map(|(route, _)| route);
        let key: Vec<Route> = names.iter().map(route).collect::<Result<_>>()?;
        for route in &key {
            collection.members_mut().for_each(|element| count_in_equivalence(element, route));
        }
        collection.rules_mut().key = key;
        Ok(())
    })
}

/// Makes a key's attribute count in comparisons, even if only the provider sets it.
fn count_in_equivalence(shape: &mut Shape, route: &[RouteStep]) {
    if std::mem::take(&mut shape.flags.output) {
        shape.for_each_child(mark_outputs);
    }
    match (route.split_first(), &shape.ty) {
        (Some((&RouteStep::Field(slot), rest)), Type::Object(_)) => {
            count_in_equivalence(shape.field_mut(slot), rest)
        }
        (Some((RouteStep::Key(_), rest)), Type::Map(_)) => {
            shape.for_each_child(|entry| count_in_equivalence(entry, rest))
        }
        _ => shape.for_each_child(|child| count_in_equivalence(child, route)),
    }
}

/// The shape of an element. For a single block or a dynamic value, that is the shape itself.
fn element_of(collection: &Shape) -> &Shape {
    collection.member().unwrap_or(collection)
}
