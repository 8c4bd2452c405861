//! Whether the user or the provider is behind a difference, as far as the plan shows.

use std::collections::HashSet;
use std::sync::OnceLock;

use setwise_model::{Arena, Kind, Result, Shape, Step, Syntax, Type, View};
use setwise_reconcile::{Diff, Entry, Hop, Noise, Op, Trail};
use setwise_wire::plan::{Configuration, Resource, Section, without_keys};

/// With more blocks of a set than this, or more references in an expression, one of them is assumed
/// to be unknown.
const MOST_SEARCHED: usize = 256;

/// What the configuration has for an attribute, from the least sign that the user caused an
/// unknown there to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Setting {
    /// Its block is there, without it.
    Unset,
    /// It, or an attribute that holds it, is set to a constant.
    Constant,
    /// It is set by an expression whose references are known. A call such as `uuid()` could
    /// still make it unknown, and a plan does not show calls.
    Derived,
    /// Its block is not there, but a plan leaves `dynamic` blocks out.
    Unseen,
    /// It is set by an expression that may be unknown.
    MayBeUnknown,
}

pub(super) struct Causes<'p> {
    configuration: &'p Configuration<'p>,
    resources: &'p [(Section, Resource<'p>)],
    /// The addresses, without keys, of the resources that the plan changes.
    changing: OnceLock<HashSet<String, ahash::RandomState>>,
}

/// One resource's expressions.
pub(super) struct Written<'c> {
    causes: &'c Causes<'c>,
    expressions: Option<&'c Arena>,
    /// With a dot after it, or empty for the root module.
    module: String,
}

impl<'p> Causes<'p> {
    pub(super) fn new(
        configuration: &'p Configuration<'p>,
        resources: &'p [(Section, Resource<'p>)],
    ) -> Self {
        Self { configuration, resources, changing: OnceLock::new() }
    }

    pub(super) fn written(&'p self, resource: &Resource<'_>) -> Result<Written<'p>> {
        let address = without_keys(&resource.address);
        let names: Vec<&str> = address.split('.').collect();
        let module = names
            .chunks(2)
            .take_while(|pair| pair[0] == "module")
            .flatten()
            .flat_map(|name| [name, "."])
            .collect();
        Ok(Written { causes: self, expressions: self.configuration.expressions(&resource.address)?, module })
    }

    /// The version of the resource's schema with which the plan was made.
    pub(super) fn schema_version(&self, resource: &Resource<'_>) -> Option<u64> {
        self.configuration
            .schema_version(&resource.type_name)
            .filter(|_| resource.mode == setwise_wire::Mode::Managed)
    }

    fn is_changing(&self, address: &str) -> bool {
        let changing = self.changing.get_or_init(|| {
            let planned = self.resources.iter().filter(|(section, resource)| {
                *section == Section::Changes && !resource.change.is(&["no-op"])
            });
            planned.map(|(_, resource)| without_keys(&resource.address).into_owned()).collect()
        });
        changing.contains(address)
    }

    /// Corrects what the schema alone made of each value that becomes unknown, and of each
    /// computed value that forces a replacement.
    pub(super) fn attribute(&'p self, resource: &Resource<'_>, diff: &mut Diff<'_>) -> Result<()> {
        let mut written = None;
        let mut forcing: Vec<Vec<&str>> =
            resource.change.replace_paths.iter().map(|path| names(path).collect()).collect();
        forcing.sort_unstable();
        for entry in &mut diff.entries {
            let (shape, by_schema) = (entry.after.shape(), entry.noise);
            let order = |path: &Vec<&str>| path.iter().copied().cmp(hop_names(&diff.trail, entry));
            if (by_schema == Some(Noise::Computed) || entry.after.is_unknown())
                && forcing.binary_search_by(order).is_ok()
            {
                entry.noise = None;
                continue;
            }
            let has_flags = shape.flags.syntax != Syntax::Member;
            let schema_decides = if has_flags {
                !shape.flags.computed || shape.flags.computed_only()
            } else {
                by_schema.is_some()
            };
            if entry.op != Op::Update || !entry.after.is_unknown() || schema_decides {
                continue;
            }
            let written = match &written {
                Some(written) => written,
                None => written.insert(self.written(resource)?),
            };
            let is_providers = match written.setting(&diff.trail.hops(entry.place).collect::<Vec<_>>()) {
                Setting::MayBeUnknown => false,
                Setting::Constant => true,
                Setting::Derived | Setting::Unseen => has_flags,
                // Without a schema, an array that is not written may be a `dynamic` block.
                Setting::Unset => {
                    has_flags || (matches!(shape.ty, Type::Untyped) && !entry.before.is_sequence())
                }
            };
            entry.noise = is_providers.then_some(Noise::Computed);
        }
        Ok(())
    }
}

fn names(path: &[Step]) -> impl Iterator<Item = &str> {
    path.iter().filter_map(|step| if let Step::Field(name) = step { Some(name.as_str()) } else { None })
}

fn hop_names<'a>(trail: &Trail<'a>, entry: &Entry<'_>) -> impl Iterator<Item = &'a str> {
    trail
        .hops(entry.place)
        .filter_map(|hop| if let Hop::Field(name) | Hop::Key(name) = hop { Some(name) } else { None })
}

/// Whether an entry is at, inside or around a path that forces a replacement.
pub(super) fn forces_replacement(resource: &Resource<'_>, trail: &Trail<'_>, entry: &Entry<'_>) -> bool {
    resource.change.replace_paths.iter().any(|path| {
        let mut steps = path.iter();
        trail.hops(entry.place).all(|hop| match (steps.next(), hop) {
            (Some(Step::Field(wanted)), Hop::Field(name) | Hop::Key(name)) => wanted == name,
            (Some(Step::Index(wanted)), Hop::Index(index)) => *wanted == index,
            // Terraform goes by position, so any element that comes, goes or moves may shift this one.
            (Some(Step::Index(wanted)), Hop::Element { positions: (from, to), .. }) => {
                from != to || to == Some(*wanted)
            }
            _ => true,
        })
    })
}

impl Written<'_> {
    pub(super) fn setting(&self, hops: &[Hop<'_>]) -> Setting {
        self.expressions
            .map_or(Setting::Unseen, |body| self.search(View::root(body, Shape::dynamic()), hops, true))
    }

    /// `written` is a block's body, or the array of a nested block's bodies. Unless
    /// `is_certain`, it may belong to another element of a set.
    fn search(&self, written: View<'_>, hops: &[Hop<'_>], is_certain: bool) -> Setting {
        match (hops.split_first(), written.kind()) {
            (Some((Hop::Field(name) | Hop::Key(name), rest)), Kind::Map) => match written.get(name) {
                Some(found) if is_certain && rest.is_empty() && is_expression(found, rest) => {
                    if found.get("constant_value").is_some() {
                        Setting::Constant
                    } else {
                        Setting::MayBeUnknown
                    }
                }
                Some(found) if is_expression(found, rest) => self.expression(found, rest.is_empty()),
                Some(found) => self.search(found, rest, is_certain),
                None if rest.is_empty() => Setting::Unset,
                None => Setting::Unseen,
            },
            (Some((Hop::Index(index), rest)), Kind::List) if *index < written.count() => {
                self.search(written.child(*index), rest, is_certain)
            }
            (
                Some((&Hop::Element { sides: [_, planned], positions: (_, Some(index)) }, rest)),
                Kind::List,
            ) => {
                if planned.shape().member().is_some()
                    && planned.kind() == Kind::List
                    && planned.count() == written.count()
                {
                    return self.search(written.child(index), rest, is_certain);
                } else if written.count() > MOST_SEARCHED {
                    return Setting::MayBeUnknown;
                }
                let candidates = written.children().filter(|body| may_describe(*body, planned.child(index)));
                let is_certain =
                    is_certain && planned.count() == written.count() && candidates.clone().count() == 1;
                let found = candidates
                    .map(|body| self.search(body, rest, is_certain))
                    .max()
                    .unwrap_or(Setting::Unseen);
                if planned.count() > written.count() { found.max(Setting::Unseen) } else { found }
            }
            _ => Setting::Unseen,
        }
    }

    /// A reference in an attribute around the place may be for another part of it, so there it
    /// must be to something that the plan changes.
    fn expression(&self, expression: View<'_>, is_exact: bool) -> Setting {
        let may_be_unknown = |reference: View<'_>| {
            let reference = without_keys(reference.text());
            let names: Vec<&str> = reference.split('.').collect();
            let resource =
                |length: usize| format!("{}{}", self.module, names[..length.min(names.len())].join("."));
            match names[0] {
                "count" | "path" | "terraform" | "tofu" => false,
                "var" => !self.module.is_empty(),
                "local" | "module" | "each" | "ephemeral" => true,
                first => is_exact || self.causes.is_changing(&resource(if first == "data" { 3 } else { 2 })),
            }
        };
        match expression.get("references") {
            Some(all) if all.count() <= MOST_SEARCHED && !all.children().any(may_be_unknown) => {
                Setting::Derived
            }
            None if expression.get("constant_value").is_some() => Setting::Constant,
            _ => Setting::MayBeUnknown,
        }
    }
}

fn is_expression(written: View<'_>, rest: &[Hop<'_>]) -> bool {
    let has_list = |key: &str| {
        written
            .get(key)
            .is_some_and(|list| list.is_sequence() && list.children().take(1).all(View::is_scalar))
    };
    let is_call = written.count() == 0 && !matches!(rest, [Hop::Field(_), ..]);
    written.kind() == Kind::Map
        && (is_call || written.get("constant_value").is_some() || has_list("references"))
}

/// Whether a written block can be this element: no constant name says otherwise.
fn may_describe(body: View<'_>, element: View<'_>) -> bool {
    ["name", "key"].into_iter().all(|name| {
        let written = body.get(name).and_then(|expression| expression.get("constant_value"));
        written
            .zip(element.get(name))
            .is_none_or(|(a, b)| !a.is_scalar() || !b.is_scalar() || a.text().eq_ignore_ascii_case(b.text()))
    })
}
