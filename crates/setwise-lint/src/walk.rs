//! Visits each collection of a resource that a configuration can fill, and asks each kind about it.

use setwise_model::{Shape, Type, is_identifier};
use setwise_report::words::push_name;

use crate::kinds::{Collection, Trouble};
use crate::{Finding, Kind};

pub(crate) fn findings(resource: &Shape, name: Option<&str>, is_sdk: bool) -> Vec<Finding> {
    let mut walk = Walk { resource: name, names: Vec::new(), found: Vec::new() };
    walk.fields(resource, false, is_sdk);
    walk.found
}

struct Walk<'s> {
    resource: Option<&'s str>,
    names: Vec<&'s str>,
    found: Vec<Finding>,
}

impl<'s> Walk<'s> {
    fn fields(&mut self, object: &'s Shape, is_in_set: bool, is_sdk: bool) {
        for field in object.fields().iter().filter(|field| !field.shape.flags.computed_only()) {
            let shape = &field.shape;
            self.names.push(&field.name);
            if shape.member().is_some() {
                let collection = Collection { shape, is_in_set, is_sdk };
                for kind in Kind::ALL {
                    let finding = kind.check(&collection).map(|trouble| self.finding(kind, shape, trouble));
                    self.found.extend(finding);
                }
            }
            let layers = || std::iter::successors(Some(shape), |layer| layer.member());
            let is_set = layers().any(|layer| matches!(layer.ty, Type::Set(_)));
            // SDKv2 has no blocks inside a map.
            let is_map = layers().any(|layer| matches!(layer.ty, Type::Map(_)));
            self.fields(shape.innermost(), is_in_set || is_set, is_sdk && !is_map);
            self.names.pop();
        }
    }

    fn finding(&self, kind: Kind, shape: &Shape, trouble: Trouble) -> Finding {
        let path = dotted(&self.names);
        // A name that needs quotes could be read as a pattern in a rule.
        let is_plain = |path: &str| path.split('.').all(is_identifier);
        let can_be_written = self.resource.is_none_or(is_identifier)
            && is_plain(&path)
            && trouble.rules.iter().all(|(inside, _)| inside.is_empty() || is_plain(inside));
        let rule = |(inside, setting): &(String, String)| {
            let resource = self.resource.map(|name| format!("resource = \"{name}\"\n")).unwrap_or_default();
            let dot = if inside.is_empty() { "" } else { "." };
            format!("[[rule]]\n{resource}path = \"{path}{dot}{inside}\"\n{setting}\n")
        };
        let rules: Vec<String> = trouble.rules.iter().filter(|_| can_be_written).map(rule).collect();
        Finding {
            resource: self.resource.map(Into::into),
            kind,
            message: trouble.message,
            attributes: trouble.attributes,
            rules: (!rules.is_empty()).then(|| rules.join("\n")),
            holds_one: shape.flags.at_most_one,
            depth: self.names.len(),
            path,
        }
    }
}

pub(crate) fn dotted(names: &[&str]) -> String {
    let mut path = String::new();
    for name in names {
        path.extend((!path.is_empty()).then_some('.'));
        push_name(&mut path, name);
    }
    path
}

/// What to do at one attribute or block of an element.
pub(crate) enum Visit {
    Take,
    Enter,
    Skip,
}

/// The paths, from an element, of the places that `choose` takes. The shallowest come first.
pub(crate) fn places(element: &Shape, choose: impl Fn(&Shape) -> Visit) -> Vec<String> {
    fn visit<'s>(
        object: &'s Shape,
        choose: &impl Fn(&Shape) -> Visit,
        names: &mut Vec<&'s str>,
        found: &mut Vec<(usize, String)>,
    ) {
        for field in object.innermost().fields() {
            names.push(&field.name);
            match choose(&field.shape) {
                Visit::Take => found.push((names.len(), dotted(names))),
                Visit::Enter => visit(&field.shape, choose, names, found),
                Visit::Skip => {}
            }
            names.pop();
        }
    }
    let mut found = Vec::new();
    visit(element, &choose, &mut Vec::new(), &mut found);
    found.sort_unstable();
    found.into_iter().map(|(_, path)| path).collect()
}
