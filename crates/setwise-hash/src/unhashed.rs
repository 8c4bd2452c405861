//! Finds the attributes that a recipe leaves out. The SDK does not see an edit to only such an attribute.

use setwise_model::{RecipePart, SetHash, Shape};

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

/// The dotted names of the configurable attributes that the recipe of this set leaves out.
pub fn unhashed_fields(set: &Shape) -> Vec<String> {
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
        let used = paths(recipe);
        collect(set, &used.iter().map(Vec::as_slice).collect::<Vec<_>>(), "", &mut missing);
    }
    missing
}

/// The path of each attribute that a recipe writes.
fn paths(recipe: &[RecipePart]) -> Vec<Vec<usize>> {
    let mut found = Vec::new();
    for part in recipe {
        found.extend([&part.field].into_iter().chain(&part.fallback).cloned());
        found.extend(paths(&part.each).iter().map(|inner| [&part.field[..], inner].concat()));
    }
    found
}
