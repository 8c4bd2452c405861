//! Whether the user or the provider is behind a difference, as far as the plan shows.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::{Mutex, OnceLock, PoisonError};

use setwise_model::{Arena, Kind, Result, Shape, Step, Syntax, Type, View};
use setwise_reconcile::{Descent, Diff, Entry, Noise, Op, Trail};
use setwise_wire::plan::{Resource, Section, without_keys};

use crate::address::top_level;
use crate::inputs::Scanned;

/// With more blocks of a set than this, or more references in an expression, one of them is assumed
/// to be unknown.
pub(crate) const MOST_SEARCHED: usize = 256;

/// What the configuration has for an attribute, from the least sign that the user caused an
/// unknown there to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Setting {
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

pub(crate) struct Authorship<'p> {
    scanned: &'p Scanned<'p>,
    /// The addresses, without keys, of the resources that the plan changes.
    changing: OnceLock<HashSet<String, ahash::RandomState>>,
    /// The addresses, without keys, of the resources whose unknowns some expression reads.
    unknown_sources: OnceLock<HashSet<String, ahash::RandomState>>,
    /// Whether each large constant holds a template, by its arena's address and its place there.
    templates: Mutex<HashMap<(usize, usize, bool), bool, ahash::RandomState>>,
}

/// One resource's expressions.
pub(crate) struct Written<'c> {
    authorship: &'c Authorship<'c>,
    pub(crate) expressions: Option<&'c Arena>,
    /// With a dot after it, or empty for the root module.
    module: String,
}

impl<'p> Authorship<'p> {
    pub(crate) fn new(scanned: &'p Scanned<'p>) -> Self {
        Self {
            scanned,
            changing: OnceLock::new(),
            unknown_sources: OnceLock::new(),
            templates: Mutex::default(),
        }
    }

    pub(crate) fn written(&'p self, resource: &Resource<'_>) -> Result<Written<'p>> {
        let address = without_keys(&resource.address);
        let names: Vec<&str> = address.split('.').collect();
        let module = names
            .chunks(2)
            .take_while(|pair| pair[0] == "module")
            .flatten()
            .flat_map(|name| [name, "."])
            .collect();
        Ok(Written {
            authorship: self,
            expressions: self.scanned.plan.configuration.expressions(&resource.address)?,
            module,
        })
    }

    /// Whether some expression, maybe in a `dynamic` block of `reader`, reads what only apply will give.
    fn may_read_unknown(&self, reader: &Resource<'_>) -> bool {
        let sources = self.unknown_sources.get_or_init(|| {
            let plan = &self.scanned.plan;
            // `None` stands for the whole resource.
            let mut read: HashMap<_, HashSet<Option<&str>>, ahash::RandomState> = HashMap::default();
            for (address, path) in &plan.relevant {
                read.entry(without_keys(address)).or_default().insert(top_level(path));
            }
            let gives_unknown = |source: &&Resource<'_>| {
                let Some(read) = read.get(&without_keys(&source.address)) else { return false };
                let is_read = |name: &Cow<'_, str>| read.contains(&None) || read.contains(&Some(name));
                source.change.actions.iter().any(|action| action == "create" || action == "read")
                    || source.change.unknown_attributes().is_none_or(|names| names.iter().any(is_read))
            };
            let planned = plan.resources.iter().filter(|(section, _)| *section == Section::Changes);
            let sources = planned.map(|(_, resource)| resource).filter(gives_unknown);
            sources.map(|source| without_keys(&source.address).into_owned()).collect()
        });
        // A resource cannot read itself.
        sources.len() > usize::from(sources.contains(&*without_keys(&reader.address)))
    }

    fn is_changing(&self, address: &str) -> bool {
        let changing = self.changing.get_or_init(|| {
            let planned = self.scanned.plan.resources.iter().filter(|(section, resource)| {
                *section == Section::Changes && !resource.change.is(&["no-op"])
            });
            planned.map(|(_, resource)| without_keys(&resource.address).into_owned()).collect()
        });
        changing.contains(address)
    }

    /// Corrects what the schema alone made of each value that becomes unknown, and of each
    /// computed value that forces a replacement. Returns the positions of the unknowns that stay
    /// noise, although a `dynamic` block may be what sets them.
    pub(crate) fn attribute(
        &'p self,
        resource: &Resource<'_>,
        is_sdk: bool,
        diff: &mut Diff<'_>,
    ) -> Result<Vec<usize>> {
        let mut written = None;
        // The unknowns whose block the configuration lacks, and those where the plan has no configuration.
        let (mut unseen, mut unconfigured) = (Vec::new(), Vec::new());
        let is_update = resource.change.is(&["update"]);
        let mut forcing: Vec<Vec<&str>> =
            resource.change.replace_paths.iter().map(|path| names(path).collect()).collect();
        forcing.sort_unstable();
        for (index, entry) in diff.entries.iter_mut().enumerate() {
            let (shape, by_schema) = (entry.after.shape(), entry.noise);
            let order = |path: &Vec<&str>| path.iter().copied().cmp(descent_names(&diff.trail, entry));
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
            let descents: Vec<Descent<'_>> = diff.trail.descents(entry.place).collect();
            // An attribute that holds objects may be written as blocks, and those may be `dynamic`.
            let takes_blocks = is_sdk && shape.member().is_some_and(|member| !member.fields().is_empty());
            let is_providers = match written.setting(&descents) {
                Setting::MayBeUnknown => false,
                Setting::Constant => true,
                Setting::Derived => has_flags,
                // Without a schema, an array that is not written may be a `dynamic` block.
                Setting::Unset if !takes_blocks => {
                    has_flags || (matches!(shape.ty, Type::Untyped) && !entry.before.is_sequence())
                }
                Setting::Unset | Setting::Unseen
                    if has_flags && is_update && written.expressions.is_some() =>
                {
                    // Outside a set, SDKv2 plans the old value unless the configuration's is unknown.
                    let in_set = descents
                        .iter()
                        .any(|descent| matches!(descent, Descent::Element { sides, .. } if sides[1].kind() == Kind::Set));
                    unseen.push(index);
                    (in_set || !is_sdk)
                        && (entry.before.is_null_or_zero() || !self.may_read_unknown(resource))
                }
                Setting::Unset | Setting::Unseen => {
                    unconfigured.push(index);
                    has_flags
                }
            };
            entry.noise = is_providers.then_some(Noise::Computed);
        }
        // Nothing else explains the update.
        if diff.entries.iter().all(|entry| entry.noise.is_some() && entry.after.is_unknown()) {
            unseen.iter().for_each(|&index| diff.entries[index].noise = None);
        }
        if unseen.is_empty() && unconfigured.is_empty() {
            return Ok(unseen);
        } else if self.may_read_unknown(resource) {
            unseen.append(&mut unconfigured);
        } else {
            // SDKv2 computes the values in a set anew only if something else in the set differs.
            let top = |entry: &Entry<'_>| descent_names(&diff.trail, entry).next();
            let edited: HashSet<_> =
                diff.entries.iter().filter(|entry| !entry.after.is_unknown()).map(top).collect();
            unseen.retain(|&index| is_sdk && !edited.contains(&top(&diff.entries[index])));
        }
        unseen.retain(|&index| diff.entries[index].noise.is_some());
        Ok(unseen)
    }
}

fn names(path: &[Step]) -> impl Iterator<Item = &str> {
    path.iter().filter_map(|step| if let Step::Field(name) = step { Some(name.as_str()) } else { None })
}

fn descent_names<'a>(trail: &Trail<'a>, entry: &Entry<'_>) -> impl Iterator<Item = &'a str> {
    trail.descents(entry.place).filter_map(|descent| {
        if let Descent::Field(name) | Descent::Key(name) = descent { Some(name) } else { None }
    })
}

/// Whether an entry is at, inside or around a path that forces a replacement.
pub(crate) fn forces_replacement(resource: &Resource<'_>, trail: &Trail<'_>, entry: &Entry<'_>) -> bool {
    resource.change.replace_paths.iter().any(|path| {
        let mut steps = path.iter();
        trail.descents(entry.place).all(|descent| match (steps.next(), descent) {
            (Some(Step::Field(wanted)), Descent::Field(name) | Descent::Key(name)) => wanted == name,
            (Some(Step::Index(wanted)), Descent::Index(index)) => *wanted == index,
            // Terraform goes by position, so any element that comes, goes or moves may shift this one.
            (Some(Step::Index(wanted)), Descent::Element { positions: (from, to), .. }) => {
                from != to || to == Some(*wanted)
            }
            _ => true,
        })
    })
}

impl Written<'_> {
    pub(crate) fn setting(&self, descents: &[Descent<'_>]) -> Setting {
        self.expressions
            .map_or(Setting::Unseen, |body| self.search(View::root(body, Shape::dynamic()), descents, true))
    }

    /// `written` is a block's body, or the array of a nested block's bodies. Unless
    /// `is_certain`, it may belong to another element of a set.
    fn search(&self, written: View<'_>, descents: &[Descent<'_>], is_certain: bool) -> Setting {
        match (descents.split_first(), written.kind()) {
            (Some((Descent::Field(name) | Descent::Key(name), rest)), Kind::Map) => match written.get(name) {
                Some(found) if is_certain && rest.is_empty() && is_expression(found, rest) => {
                    if self.constant(found).is_some() { Setting::Constant } else { Setting::MayBeUnknown }
                }
                Some(found) if is_expression(found, rest) => self.expression(found, rest.is_empty()),
                Some(found) => self.search(found, rest, is_certain),
                None if rest.is_empty() => Setting::Unset,
                None => Setting::Unseen,
            },
            (Some((Descent::Index(index), rest)), Kind::List) if *index < written.count() => {
                self.search(written.child(*index), rest, is_certain)
            }
            (
                Some((&Descent::Element { sides: [_, planned], positions: (_, Some(index)) }, rest)),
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
                let candidates =
                    written.children().filter(|body| self.may_describe(*body, planned.child(index)));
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
                first => {
                    is_exact || self.authorship.is_changing(&resource(if first == "data" { 3 } else { 2 }))
                }
            }
        };
        match expression.get("references") {
            Some(all) if all.count() <= MOST_SEARCHED && !all.children().any(may_be_unknown) => {
                Setting::Derived
            }
            None if self.constant(expression).is_some() => Setting::Constant,
            _ => Setting::MayBeUnknown,
        }
    }

    /// The value of an expression that has no other. In a JSON configuration a template has a
    /// `constant_value` too, which is its text.
    pub(crate) fn constant<'v>(&self, expression: View<'v>) -> Option<View<'v>> {
        const SHORT: usize = 256;
        let value = expression.get("constant_value").filter(|_| expression.get("references").is_none())?;
        let is_template = |part: View<'_>| {
            part.kind() == Kind::String && (part.text().contains("${") || part.text().contains("%{"))
        };
        // Every change of every instance may ask about one long literal.
        let holds_template = if value.count() == 0 && value.text().len() <= SHORT {
            is_template(value)
        } else {
            let place = (std::ptr::from_ref(value.arena()).addr(), value.node().start(), value.is_scalar());
            let mut known = self.authorship.templates.lock().unwrap_or_else(PoisonError::into_inner);
            *known.entry(place).or_insert_with(|| value.any(&is_template))
        };
        (!holds_template).then_some(value)
    }

    /// Whether a written block can be this element: no constant name says otherwise.
    fn may_describe(&self, body: View<'_>, element: View<'_>) -> bool {
        ["name", "key"].into_iter().all(|name| {
            let written = body.get(name).and_then(|expression| self.constant(expression));
            written.zip(element.get(name)).is_none_or(|(a, b)| {
                !a.is_scalar() || !b.is_scalar() || a.text().eq_ignore_ascii_case(b.text())
            })
        })
    }
}

pub(crate) fn is_expression(written: View<'_>, rest: &[Descent<'_>]) -> bool {
    let has_list = |key: &str| {
        written
            .get(key)
            .is_some_and(|list| list.is_sequence() && list.children().take(1).all(View::is_scalar))
    };
    let is_call = written.count() == 0 && !matches!(rest, [Descent::Field(_), ..]);
    written.kind() == Kind::Map
        && (is_call || written.get("constant_value").is_some() || has_list("references"))
}
