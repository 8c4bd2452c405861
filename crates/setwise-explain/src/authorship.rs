//! Decides whether a value that becomes unknown is the user's change or only the provider's noise.
//!
//! For an optional and computed attribute the schema cannot tell. The plan's `configuration` can: if the
//! attribute is set from another resource's unknown, the change is real, and if it is left unset, the
//! provider is only computing it anew. [`Authorship::attribute`] corrects a finished diff in that way. It
//! also makes a real change of any computed value that forces a replacement.
//!
//! A plan leaves `dynamic` blocks out of its configuration. An unknown there is judged by whether the
//! resource may read any unknown at all, and by whether anything else explains the update. If it stays
//! noise but is in doubt, it is reported so that `--fail-on update` can stop the plan.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::{Mutex, OnceLock};

use setwise_model::{Kind, Result, Step, Syntax, Type};
use setwise_reconcile::{Descent, Diff, Entry, Noise, Op, Trail};
use setwise_wire::plan::{Resource, Section, without_keys};

use crate::address::top_level;
use crate::expressions::{Expressions, Setting};
use crate::inputs::ScannedPlan;

pub(crate) struct Authorship<'p> {
    scanned: &'p ScannedPlan<'p>,
    /// The addresses, without keys, of the resources that the plan changes.
    changing: OnceLock<HashSet<String, ahash::RandomState>>,
    /// The addresses, without keys, of the resources whose unknowns some expression reads.
    unknown_sources: OnceLock<HashSet<String, ahash::RandomState>>,
    /// Whether each large constant holds a template, by its arena's address and its place there.
    pub(crate) templates: Mutex<HashMap<(usize, usize, bool), bool, ahash::RandomState>>,
}

impl<'p> Authorship<'p> {
    pub(crate) fn new(scanned: &'p ScannedPlan<'p>) -> Self {
        Self {
            scanned,
            changing: OnceLock::new(),
            unknown_sources: OnceLock::new(),
            templates: Mutex::default(),
        }
    }

    pub(crate) fn expressions(&'p self, resource: &Resource<'_>) -> Result<Expressions<'p>> {
        let address = without_keys(&resource.address);
        let names: Vec<&str> = address.split('.').collect();
        let module = names
            .chunks(2)
            .take_while(|pair| pair[0] == "module")
            .flatten()
            .flat_map(|name| [name, "."])
            .collect();
        Ok(Expressions {
            authorship: self,
            body: self.scanned.plan.configuration.expressions(&resource.address)?,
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

    pub(crate) fn is_changing(&self, address: &str) -> bool {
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
        // The other unknowns in SDKv2's sets that are taken for the provider's without proof.
        let mut in_sdk_sets = Vec::new();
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
                None => written.insert(self.expressions(resource)?),
            };
            let descents: Vec<Descent<'_>> = diff.trail.descents(entry.place).collect();
            // An attribute that holds objects may be written as blocks, and those may be `dynamic`.
            let takes_blocks = is_sdk && shape.member().is_some_and(|member| !member.fields().is_empty());
            let in_set = descents.iter().any(
                |descent| matches!(descent, Descent::Element { sides, .. } if sides[1].kind() == Kind::Set),
            );
            let setting = written.setting(&descents);
            if is_sdk && in_set && (setting == Setting::Derived || written.body.is_none()) {
                in_sdk_sets.push(index);
            }
            let is_providers = match setting {
                Setting::MayBeUnknown => false,
                Setting::Constant => true,
                Setting::Derived => has_flags,
                // Without a schema, an array that is not written may be a `dynamic` block.
                Setting::Unset if !takes_blocks => {
                    has_flags || (matches!(shape.ty, Type::Untyped) && !entry.before.is_sequence())
                }
                Setting::Unset | Setting::Unseen if has_flags && is_update && written.body.is_some() => {
                    // Outside a set, SDKv2 plans the old value unless the configuration's is unknown.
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
        if unseen.is_empty() && unconfigured.is_empty() && in_sdk_sets.is_empty() {
            return Ok(unseen);
        }
        // SDKv2 computes the values in a set anew only if something else in the set differs.
        let top = |entry: &Entry<'_>| descent_names(&diff.trail, entry).next();
        let edited: HashSet<_> =
            diff.entries.iter().filter(|entry| !entry.after.is_unknown()).map(top).collect();
        let is_unexplained = |&index: &usize| is_sdk && !edited.contains(&top(&diff.entries[index]));
        if self.may_read_unknown(resource) {
            unseen.append(&mut unconfigured);
        } else {
            unseen.retain(is_unexplained);
        }
        unseen.extend(in_sdk_sets.into_iter().filter(is_unexplained));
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
