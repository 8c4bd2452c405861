//! The differences between what the API gave and what is configured, each with the path that a
//! rule for it would have.

use setwise_model::{Kind, Type, View};
use setwise_reconcile::{Descent, Noise, Op, diff};
use setwise_rules::key_step;

/// The step for a key that cannot be written, or is a secret.
const ANY_KEY: &str = "*";

/// One difference. In each pair of sides, the API's is first.
pub(super) struct Difference<'a> {
    /// Its rule's path. For an element that comes, goes or moves, that is the collection's.
    pub(super) steps: Vec<String>,
    pub(super) op: Op,
    pub(super) sides: [View<'a>; 2],
    /// It is an element of a list or set.
    pub(super) is_element: bool,
    /// Its key, if it is an entry of a map.
    pub(super) key: Option<&'a str>,
    /// The lists and sets around it, outermost first, each with the length of its path.
    pub(super) collections: Vec<(usize, [View<'a>; 2])>,
    /// The resource, or the innermost document around it.
    roots: [View<'a>; 2],
    /// The names that lead to it from there.
    names: Vec<&'a str>,
}

/// Where a difference lies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Level {
    /// Terraform sees it as it is.
    Resource,
    /// Terraform sees it, and what differs inside the string is visited next.
    ParsedDocument,
    InDocument,
}

impl<'a> Difference<'a> {
    pub(super) fn path(&self) -> String {
        self.steps.join(".")
    }

    /// Whether its path names more than it, for want of a key that may be written.
    pub(super) fn is_vague(&self) -> bool {
        self.steps.iter().any(|step| step == ANY_KEY)
    }

    /// The values at its path in every element of one side.
    pub(super) fn column(&self, side: usize) -> Vec<View<'a>> {
        fn collect<'a>(value: View<'a>, names: &[&str], found: &mut Vec<View<'a>>) {
            match names.split_first() {
                None => found.push(value),
                Some(_) if value.is_sequence() => {
                    value.children().for_each(|member| collect(member, names, found))
                }
                Some((name, rest)) => {
                    value.get(name).into_iter().for_each(|child| collect(child, rest, found))
                }
            }
        }
        let mut found = Vec::new();
        collect(self.roots[side], &self.names, &mut found);
        found
    }
}

/// The step of a path that leads to the child of this name.
pub(super) fn step_into(holder: View<'_>, name: &str) -> String {
    match key_step(name) {
        _ if matches!(holder.shape().ty, Type::Object(_)) => name.into(),
        Some(step) if !holder.is_sensitive() => {
            let could_be_attribute =
                !holder.shape().innermost().fields().is_empty() && !step.starts_with('"');
            if could_be_attribute { format!("\"{step}\"") } else { step }
        }
        _ => ANY_KEY.into(),
    }
}

/// Visits each difference that makes a plan. `zeros_count`: null against zero is one.
pub(super) fn visit_differences(
    sides: [View<'_>; 2],
    zeros_count: bool,
    visit: &mut dyn FnMut(&Difference<'_>, Level),
) {
    visit_within(&[], sides, zeros_count, visit);
}

fn visit_within(
    above: &[String],
    roots: [View<'_>; 2],
    zeros_count: bool,
    visit: &mut dyn FnMut(&Difference<'_>, Level),
) {
    let found = diff(roots[0], roots[1]);
    for entry in &found.entries {
        let counts = entry.noise.is_none() || (zeros_count && entry.noise == Some(Noise::Zero));
        if !counts || entry.after.is_unknown() {
            continue;
        }
        let mut difference = Difference {
            steps: above.to_vec(),
            op: entry.op,
            sides: [entry.before, entry.after],
            is_element: false,
            key: None,
            collections: Vec::new(),
            roots,
            names: Vec::new(),
        };
        let mut holders = roots.map(Some);
        for descent in found.trail.descents(entry.place) {
            (difference.is_element, difference.key) = (false, None);
            holders = match descent {
                Descent::Field(name) | Descent::Key(name) => {
                    let holder = holders.into_iter().flatten().max_by_key(|holder| holder.is_sensitive());
                    difference.steps.extend(holder.map(|holder| step_into(holder, name)));
                    difference.names.push(name);
                    difference.key =
                        holders.iter().flatten().any(|holder| holder.kind() == Kind::Map).then_some(name);
                    holders.map(|holder| holder?.get(name))
                }
                Descent::Index(index) => holders.map(|holder| {
                    holder.filter(|tuple| index < tuple.count()).map(|tuple| tuple.child(index))
                }),
                Descent::Element { sides, positions } => {
                    difference.is_element = true;
                    difference.collections.push((difference.steps.len(), sides));
                    [
                        positions.0.map(|index| sides[0].child(index)),
                        positions.1.map(|index| sides[1].child(index)),
                    ]
                }
            };
        }
        let opened = entry.before.document().zip(entry.after.document());
        let level = match (above.is_empty(), &opened) {
            (false, Some(_)) => None,
            (false, None) => Some(Level::InDocument),
            (true, Some(_)) => Some(Level::ParsedDocument),
            (true, None) => Some(Level::Resource),
        };
        level.into_iter().for_each(|level| visit(&difference, level));
        if let Some((api, configured)) = opened {
            visit_within(&difference.steps, [api.root(), configured.root()], false, visit);
        }
    }
}
