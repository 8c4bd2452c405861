//! Groups the resources that have the same actions and the same real changes, so that a tag edit on
//! forty resources is shown once.
//!
//! Each resource's changes become one text key, so grouping takes linear time.

use std::collections::HashMap;
use std::fmt::Write;

use setwise_model::push_quoted;
use setwise_report::json::without_nulls;
use setwise_report::{Folded, Value};

use crate::{Resource, map_all};

/// The positions of each group's members, and of each other resource by itself, in plan order.
pub(crate) fn find(resources: &[Resource]) -> Vec<Vec<usize>> {
    let keys = map_all(resources, key);
    let mut known: HashMap<&str, usize, ahash::RandomState> = HashMap::default();
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (index, key) in keys.iter().enumerate() {
        let group = key.as_deref().map_or(groups.len(), |key| *known.entry(key).or_insert(groups.len()));
        match groups.get_mut(group) {
            Some(members) => members.push(index),
            None => groups.push(vec![index]),
        }
    }
    groups
}

/// `None` if it has no real change, or one with a secret: two secrets may differ, and saying
/// whether they do would tell something about them.
fn key(resource: &Resource) -> Option<String> {
    let mut changes =
        resource.differences.changes().filter(|change| change.folded != Some(Folded::RepeatsTags)).peekable();
    changes.peek()?;
    let mut key = String::with_capacity(256);
    resource.actions.iter().for_each(|action| push_quoted(&mut key, action));
    for change in changes {
        let sides = [&change.before, &change.after];
        if sides.iter().any(|side| side.any(&|part| matches!(part, Value::Sensitive))) {
            return None;
        }
        _ = write!(key, "\n{:?} ", change.op);
        change.path.iter().for_each(|step| step.push_to(&mut key));
        for side in sides {
            key.push(' ');
            key.push_str(&if *side == Value::Absent { String::new() } else { without_nulls(side) });
        }
    }
    Some(key)
}
