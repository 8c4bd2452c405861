//! What each key of a rule does to the shape that the rule names.

use setwise_model::{Arena, Document, Result, Route, RouteStep, Shape, Syntax, Type, View, push_quoted};
use setwise_spelling::{Choice, Name};
use setwise_wire::json::Span;
use setwise_wire::mark_outputs;

use super::patterns::{describe, known_value};
use super::recipe;
use crate::{Setting, invalid, path};

/// How a rule came to a shape.
#[derive(Clone, Copy)]
pub(super) struct Site<'r> {
    pub(super) path: &'r str,
    /// The last step was a key.
    pub(super) is_entry: bool,
    /// A key or a `where` on the way chose among members.
    pub(super) is_singled_out: bool,
}

impl Site<'_> {
    /// Refuses a setting that applies only to what is `wanted`, unless the target is that.
    pub(super) fn needs(self, holds: bool, wanted: &str, target: &Shape) -> Result<()> {
        let (path, what, inside) = (self.path, target.describe(), target.innermost().describe());
        let subject =
            if path.is_empty() { "the rule has no `path`".into() } else { format!("`{path}` is {what}") };
        let content = if what == inside { String::new() } else { format!(" that holds {inside}") };
        if holds { Ok(()) } else { Err(invalid(format!("applies to {wanted}, but {subject}{content}"))) }
    }
}

pub(super) fn set(target: &mut Shape, setting: &Setting, site: Site<'_>) -> Result<()> {
    let is_named = !site.path.is_empty();
    match setting {
        Setting::Compare(choices) => return compare(target, choices, site),
        Setting::Key(_) | Setting::Ordered(_) | Setting::Ignore(_) | Setting::Extra(_) => {
            return set_on_collection(target, setting, site);
        }
        Setting::Mask(mask) => return set_mask(target, mask, site),
        Setting::ZeroDistinct(distinct) => set_zero(target, *distinct, site),
        Setting::Local(local) => {
            site.needs(is_named, "an attribute or block", target)?;
            target.rules_mut().local = *local;
            target.flags.local_or_masked = *local || target.innermost().rules().mask.is_some();
        }
        Setting::Implied(json) => {
            site.needs(is_named, "an attribute or a single block", target)?;
            target.rules_mut().implied = Some(implied(target, json, site)?);
            target.flags.absent_is_null = site.is_entry;
        }
        Setting::IgnoreChanges(ignored) => {
            site.needs(is_named, "an attribute or block", target)?;
            if target.flags.computed_only() || target.flags.write_only {
                return Err(invalid(format!(
                    "applies to what is configured and stored, but `{}` is not",
                    site.path
                )));
            }
            if site.is_entry && target.fields().iter().any(|field| field.shape.flags.syntax != Syntax::Member)
            {
                return Err(invalid("cannot add or remove a block of a map; name an attribute of the block"));
            }
            target.flags.ignores_changes = *ignored;
        }
        Setting::Default(value) => {
            site.needs(is_named, "an attribute", target)?;
            if site.is_entry {
                return Err(invalid(
                    "applies to an attribute; for a key that the server fills in, use `implied`",
                ));
            }
            target.rules_mut().default = Some(known_value(Span::new(value), target)?);
        }
        Setting::Stable(true) if !target.flags.computed => {
            return Err(invalid(format!(
                "applies to a computed attribute, but `{}` is not one; give the path of the computed value itself",
                site.path
            )));
        }
        Setting::Stable(stable) => target.flags.stable = *stable,
        Setting::DropPhantoms(drops) => {
            needs_whole_set(target, site)?;
            site.needs(!target.innermost().fields().is_empty(), "a set of blocks", target)?;
            target.flags.drops_phantoms = *drops;
        }
        Setting::Independent(independent) => {
            needs_whole_set(target, site)?;
            target.flags.independent = *independent;
        }
        Setting::ReadIgnoresPrior(ignores) => {
            needs_whole_set(target, site)?;
            target.flags.read_ignores_prior = *ignores;
        }
        Setting::Float(_) | Setting::Hash(_) if site.is_singled_out => {
            return Err(invalid("describes the schema, so it cannot hold for only some keys or elements"));
        }
        Setting::Float(float) => {
            site.needs(matches!(target.innermost().ty, Type::Number), "numbers", target)?;
            for_each_innermost(target, &mut |number| number.flags.float = *float);
        }
        Setting::Hash(hash) => target.rules_mut().hash = Some(recipe::set_hash(target, hash, site)?),
    }
    Ok(())
}

fn needs_whole_set(target: &Shape, site: Site<'_>) -> Result<()> {
    if site.is_singled_out {
        return Err(invalid("describes the provider, so it cannot hold for only some keys or elements"));
    }
    site.needs(matches!(target.ty, Type::Set(_)), "a set", target)
}

/// The shapes inside all layers of collection. A dynamic place may be one, or hold them.
fn for_each_innermost(shape: &mut Shape, visit: &mut dyn FnMut(&mut Shape)) {
    shape.open();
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

fn document_of(shape: &mut Shape) -> Option<&mut Shape> {
    shape.rules.as_mut()?.document.as_mut().map(|document| &mut document.shape)
}

fn compare(target: &mut Shape, choices: &[Choice], site: Site<'_>) -> Result<()> {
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

fn set_zero(target: &mut Shape, distinct: bool, site: Site<'_>) {
    target.set_zero_distinct(distinct);
    // A dynamic value takes only a rule that names it.
    target.flags.zero_distinct = distinct;
    let inside =
        &mut |part: &mut Shape| (part.flags.zero_distinct, part.flags.absent_is_null) = (distinct, !distinct);
    if let Some(document) = document_of(target) {
        document.open();
        document.members_mut().for_each(|content| for_each_part(content, inside));
    }
    if site.is_entry && target.is_schemaless() {
        target.open();
        for_each_part(target, inside);
    }
    target.flags.absent_is_null = site.is_entry && (!distinct || target.rules().implied.is_some());
}

fn set_mask(target: &mut Shape, mask: &str, site: Site<'_>) -> Result<()> {
    let string = if let Type::Map(entry) = &target.ty { entry } else { &*target };
    let wanted = "a string or a map of strings (`local` applies to any type)";
    site.needs(matches!(string.ty, Type::String | Type::Dynamic), wanted, target)?;
    let mut masked = |place: &mut Shape| {
        place.open();
        for_each_part(place, &mut |part| part.rules_mut().mask = Some(mask.into()));
    };
    document_of(target).map(&mut masked);
    if matches!(target.ty, Type::Map(_)) {
        target.members_mut().for_each(masked);
    } else {
        masked(target);
    }
    target.flags.local_or_masked = true;
    Ok(())
}

fn implied(target: &Shape, json: &str, site: Site<'_>) -> Result<Arena> {
    if target.flags.required || target.flags.computed_only() {
        let why =
            if target.flags.required { "is required, so never null" } else { "is set by the provider alone" };
        return Err(invalid(format!("has no effect: `{}` {why}", site.path)));
    }
    let mut text = String::new();
    match &target.ty {
        Type::List(_) | Type::Set(_) if json.starts_with('{') => text.extend(["[", json, "]"]),
        Type::String if target.rules().document.is_some() && !json.starts_with('"') => {
            push_quoted(&mut text, json)
        }
        _ => text.push_str(json),
    }
    let value = known_value(Span::new(&text), target)?;
    if View::root(&value, target).is_null() { Err(invalid("cannot be null")) } else { Ok(value) }
}

/// A setting for a collection applies to the one that a string holds, and to the lists of a map.
fn set_on_collection(target: &mut Shape, setting: &Setting, site: Site<'_>) -> Result<()> {
    if let Some(document) = document_of(target) {
        set_on_collection(document, setting, site)?;
        if !target.is_schemaless() {
            return Ok(());
        }
    }
    target.open();
    let is_dynamic = target.is_schemaless();
    let is_sequence = is_dynamic || matches!(target.ty, Type::List(_) | Type::Set(_));
    let holds_lists =
        matches!(&target.ty, Type::Map(entry) if entry.member().is_some() || entry.is_schemaless());
    let is_for_members = match setting {
        Setting::Extra(_) => is_sequence && !is_dynamic,
        _ => holds_lists,
    };
    if is_for_members {
        return target.members_mut().try_for_each(|member| set_on_collection(member, setting, site));
    }
    match setting {
        Setting::Key(names) => {
            let has_attributes =
                matches!(element_of(target).ty, Type::Object(_) | Type::Map(_) | Type::Dynamic);
            let wanted =
                "a list or set of blocks; give the path of the collection and name its attributes in `key`";
            site.needs(is_sequence && has_attributes, wanted, target)?;
            set_key(target, names)?;
        }
        Setting::Ordered(ordered) => {
            site.needs(is_sequence && !(*ordered && matches!(target.ty, Type::Set(_))), "a list", target)?;
            target.flags.unordered = !ordered;
        }
        Setting::Ignore(description) => {
            let is_block = matches!(target.ty, Type::Object(_)) && !site.path.is_empty();
            site.needs(is_sequence || is_block, "a list, a set or a single block", target)?;
            let pattern = describe(element_of(target), description)?;
            target.rules_mut().ignore.push(pattern);
        }
        Setting::Extra(patterns) => {
            site.needs(is_dynamic || matches!(target.ty, Type::Map(_)), "a map or a document", target)?;
            let add = |holder: &mut Shape| match &patterns[..] {
                [] => holder.rules_mut().extra.clear(),
                _ => holder.rules_mut().extra.extend(patterns.iter().map(|pattern| pattern.as_str().into())),
            };
            target.members_mut().filter(|_| is_dynamic).for_each(add);
            add(target);
        }
        _ => {}
    }
    Ok(())
}

fn set_key(collection: &mut Shape, names: &[String]) -> Result<()> {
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
}

/// What identifies an element counts, even if only the provider sets it.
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

/// A single block is its own element, and a dynamic value's are dynamic too.
fn element_of(collection: &Shape) -> &Shape {
    collection.member().unwrap_or(collection)
}
