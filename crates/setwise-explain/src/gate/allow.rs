//! `--allow`: the attributes whose edits do not trip `update` or `drift`.

use setwise_model::Step;
use setwise_report::{Change, Value};

use crate::{Patterns, Resource};

/// Whether the patterns cover every edit of a resource. An update without a visible cause has none to cover.
pub(super) fn covers_edits(allowed: &Patterns<'_>, resource: &Resource) -> bool {
    !resource.action.destroys()
        && resource.verdict.is_real()
        && resource.differences.changes().all(|change| covers_change(allowed, change))
}

fn covers_change(allowed: &Patterns<'_>, change: &Change) -> bool {
    if covers_path(allowed, &change.path) {
        return true;
    }
    // A map that comes or goes as a whole is a change to each of its keys.
    let path: String = names(&change.path).flat_map(|name| [name, "."]).collect();
    let sides = [&change.before, &change.after];
    let mut keys = sides.into_iter().flat_map(Value::entries).peekable();
    sides.iter().all(|side| matches!(side, Value::Map(_) | Value::Null | Value::Absent))
        && keys.peek().is_some()
        && keys.all(|(key, _)| matches(allowed, &format!("{path}{key}")))
}

/// A pattern covers all that lies in what it names. `tags.*` also covers the map as a whole.
pub(super) fn covers_path(allowed: &Patterns<'_>, steps: &[Step]) -> bool {
    let mut path = String::new();
    names(steps).any(|name| {
        path.extend([name, "."]);
        matches(allowed, &path[..path.len() - 1]) || matches(allowed, &path)
    })
}

fn names(steps: &[Step]) -> impl Iterator<Item = &str> {
    steps
        .iter()
        .filter_map(|step| if let Step::Field(name) | Step::Key(name) = step { Some(&**name) } else { None })
}

/// `tags_all` follows `tags`.
fn matches(allowed: &Patterns<'_>, path: &str) -> bool {
    let as_tags = path.strip_prefix("tags_all").filter(|rest| rest.is_empty() || rest.starts_with('.'));
    allowed.matches(path) || as_tags.is_some_and(|rest| allowed.matches(&format!("tags{rest}")))
}
