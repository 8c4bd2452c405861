//! The steps of a rule's `path`.

use setwise_model::{Result, Route, RouteStep, Shape, Type, is_identifier, limits};
use setwise_wire::did_you_mean;

use crate::invalid;

/// An attribute's name or a map's key. Which it is depends on the schema.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step<'a> {
    pub(crate) text: &'a str,
    pub(crate) is_quoted: bool,
}

pub(crate) fn steps(path: &str) -> Result<Vec<Step<'_>>> {
    let mut steps = Vec::new();
    let mut rest = Some(path).filter(|path| !path.is_empty());
    while let Some(text) = rest {
        limits::deeper(steps.len())?;
        let (step, after) = match text.strip_prefix('"') {
            Some(quoted) => quoted
                .split_once("\".")
                .map(|(step, after)| (step, Some(after)))
                .or(quoted.strip_suffix('"').map(|step| (step, None)))
                .ok_or_else(|| invalid(format!("`{path}` opens a quote, and no step ends with one")))?,
            None => text.split_once('.').map_or((text, None), |(step, after)| (step, Some(after))),
        };
        steps.push(Step { text: step, is_quoted: text.starts_with('"') });
        rest = after;
    }
    Ok(steps)
}

/// Writes a map key as a step of a rule's path. `None` if no step can name exactly that key, as when it
/// holds a `*`.
pub fn key_step(key: &str) -> Option<String> {
    let is_writable = !key.contains('*') && !key.contains("\".");
    is_writable.then(|| if is_identifier(key) { key.into() } else { format!("\"{key}\"") })
}

/// Whether the first step is a key of `map`. As a path passes through a map of blocks, a step there
/// is a key only if it cannot be a misspelt attribute.
pub(crate) fn names_key(map: &Shape, steps: &[Step<'_>]) -> bool {
    let block = map.innermost();
    let is_field = |step: &Step<'_>| block.slot(step.text).is_some();
    let is_plainly_key = |step: &Step<'_>| step.is_quoted || step.text.contains('*');
    !matches!(block.ty, Type::Object(_))
        || is_plainly_key(&steps[0])
        || (!is_field(&steps[0]) && steps.get(1).is_some_and(|next| is_field(next) || is_plainly_key(next)))
}

/// Refuses an unquoted map key that looks like an index or a typo, such as `0` or `a[0]`, because the
/// rule would match nothing.
pub(crate) fn check_key_step(path: &str, step: Step<'_>) -> Result<()> {
    if !step.is_quoted && (step.text.is_empty() || step.text.contains('[') || is_index(step.text)) {
        return Err(invalid(format!(
            "`{path}` is not in the schema; a path has names only, no indexes, so put such a key in double quotes"
        )));
    }
    Ok(())
}

fn is_index(step: &str) -> bool {
    step.parse::<usize>().is_ok()
}

/// The position of the field that a step names in `holder`.
pub(crate) fn field(holder: &Shape, path: &str, name: &str) -> Result<usize> {
    holder.slot(name).ok_or_else(|| {
        let advice = if name.contains(['[', '*']) || is_index(name) {
            "; a path has names only, no indexes".into()
        } else if matches!(holder.ty, Type::String) {
            format!(
                "; what holds `{name}` is a string, which has parts only if its `compare` ends in `json`, `yaml` or `policy`"
            )
        } else if holder.fields().is_empty() {
            format!("; what holds `{name}` is {}, which has no attributes", holder.describe())
        } else {
            did_you_mean(name, holder.fields().iter().map(|field| &*field.name))
        };
        invalid(format!("`{path}` is not in the schema{advice}"))
    })
}

/// The way from an element to the attribute at `path`, and that attribute's shape.
pub(crate) fn route<'s>(mut shape: &'s Shape, path: &str) -> Result<(Route, &'s Shape)> {
    let steps = steps(path)?;
    let mut route = Route::new();
    while let Some(&step) = steps.get(route.len()) {
        let is_key = shape.is_schemaless()
            || (matches!(shape.ty, Type::Map(_)) && names_key(shape, &steps[route.len()..]));
        if is_key {
            check_key_step(path, step)?;
            if step.text.contains('*') {
                return Err(invalid(format!("`{path}` must name one attribute, so it cannot hold a `*`")));
            }
            route.push(RouteStep::Key(step.text.into()));
            shape = shape.child(0);
        } else if let Some(member) = shape.member() {
            shape = member;
        } else {
            let slot = field(shape, path, step.text)?;
            route.push(RouteStep::Field(slot));
            shape = shape.child(slot);
        }
    }
    Ok((route, shape))
}
