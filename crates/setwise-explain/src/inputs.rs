//! Opens the plans of a review: scans their JSON, compiles the schemas of their types, and gathers
//! their secrets.
//!
//! A resource's values are read only on demand. [`Inputs::read`] marks every secret and every copy of
//! one in them, so its result is safe to describe. A resource that does not fit its schema is read
//! without one.

use std::collections::HashMap;
use std::sync::Arc;

use setwise_model::{Error, ErrorKind, Kind, Result, Shape, View};
use setwise_wire::plan::{Change, Plan, Resource, Section, Values};
use setwise_wire::{Catalog, Mode};

use crate::schemas::{CompiledType, Schemas};
use crate::secrets::{Secrets, marks};
use crate::{Failure, Input, ReviewConfig};

pub(crate) struct Inputs<'a> {
    pub(crate) plans: Vec<ScannedPlan<'a>>,
    pub(crate) secrets: Secrets,
    reveal: bool,
}

/// One plan. Its values are read on demand.
pub(crate) struct ScannedPlan<'a> {
    pub(crate) name: String,
    pub(crate) input: Input,
    pub(crate) plan: Plan<'a>,
    /// Its compiled schemas, shared by all plans that are given the same schema file.
    pub(crate) schemas: Arc<Schemas>,
    /// The positions of the resources that have marks of sensitivity, by address.
    marked: HashMap<String, Vec<usize>, ahash::RandomState>,
}

/// A resource of one of the plans.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'i> {
    pub(crate) plan: usize,
    pub(crate) section: Section,
    pub(crate) resource: &'i Resource<'i>,
}

/// Why a resource was read without a schema.
pub(crate) enum Fallback {
    NoSchema,
    /// The first thing that does not fit.
    Misfit(String),
}

/// A resource's two values, with every secret in them marked.
pub(crate) struct ResourceValues<'i> {
    pub(crate) values: Values,
    /// The schema that they were read with, or why there is none.
    pub(crate) schema: std::result::Result<&'i CompiledType, Fallback>,
    /// That schema with the rules that hold for this resource.
    shape: &'i Shape,
}

impl<'i> ResourceValues<'i> {
    pub(crate) fn shape(&self) -> &'i Shape {
        self.shape
    }

    /// Before and after.
    pub(crate) fn sides(&self) -> [View<'_>; 2] {
        [&self.values.before, &self.values.after].map(|value| View::root(value, self.shape()))
    }
}

impl<'a> Inputs<'a> {
    pub(crate) fn open(config: &ReviewConfig<'a>) -> std::result::Result<Self, Failure> {
        let mut plans = Vec::new();
        for (index, source) in config.plans.iter().enumerate() {
            let input = Input::Plan(index);
            let lines = match ScannedPlan::new(source.name.into(), source.text, input, config) {
                Ok(scanned) => {
                    plans.push(scanned);
                    continue;
                }
                Err(failure) => one_to_a_line(source.text).ok_or(failure)?,
            };
            for (number, text) in lines {
                let on_its_line = |failure: Failure| match failure.input {
                    Input::Plan(_) => input.fails_at(&format!("the plan on line {number}"), &failure.error),
                    _ => failure,
                };
                plans.push(
                    ScannedPlan::new(format!("{}:{number}", source.name), text, input, config)
                        .map_err(on_its_line)?,
                );
            }
        }
        if let Some(catalog) = config.catalog {
            let types = plans.iter().flat_map(|scanned| types_in(&scanned.plan));
            let schemas = Arc::new(Schemas::compile(Some((catalog, Input::Schema)), config.rules, types)?);
            plans.iter_mut().for_each(|scanned| scanned.schemas = Arc::clone(&schemas));
        }
        let reveal = config.verbosity.secrets;
        let secrets = if reveal { Secrets::default() } else { Secrets::gather(&plans)? };
        Ok(Self { plans, secrets, reveal })
    }

    /// Every resource that the plans list, changed or not.
    pub(crate) fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.plans.iter().enumerate().flat_map(|(plan, scanned)| {
            scanned.plan.resources.iter().map(move |(section, resource)| Entry {
                plan,
                section: *section,
                resource,
            })
        })
    }

    /// An error in this resource, with its address.
    pub(crate) fn failure(&self, entry: Entry<'_>, error: &Error) -> Failure {
        let input = if error.kind() == ErrorKind::Rule { Input::Rules } else { self.plans[entry.plan].input };
        input.fails_at(&self.secrets.address(&entry.resource.address), error)
    }

    pub(crate) fn read(&self, entry: Entry<'_>) -> Result<ResourceValues<'_>> {
        let scanned = &self.plans[entry.plan];
        let mut read = scanned.read(entry.resource)?;
        let shape = read.shape();
        if !self.reveal {
            // What drift ends with is what the planned change begins with.
            for other in scanned.marked_counterpart(entry) {
                let mut other = scanned.read(other)?;
                let other_shape = other.shape();
                marks::share(&mut other.values, other_shape)?;
                let [before, after] = other.sides();
                let (value, from) = match entry.section {
                    Section::Drift => (&mut read.values.after, before),
                    Section::Changes => (&mut read.values.before, after),
                };
                *value = marks::inherit(View::root(value, shape), from)?;
            }
        }
        self.mark_secrets(&entry.resource.change, &mut read.values, shape)?;
        Ok(read)
    }

    /// Marks the copies of secrets, and on each side what the other side marks.
    pub(crate) fn mark_secrets(&self, change: &Change<'_>, values: &mut Values, shape: &Shape) -> Result<()> {
        if self.reveal {
            return Ok(());
        }
        self.secrets.mark_copies(change, values, shape);
        marks::share(values, shape)
    }
}

/// The name, mode and provider of each resource's type. One that does not change may still say
/// which values are secrets.
fn types_in<'p>(plan: &'p Plan<'_>) -> impl Iterator<Item = (&'p str, Mode, &'p str)> {
    let all = plan.resources.iter().map(|(_, resource)| resource).chain(&plan.prior);
    all.map(|resource| (&*resource.type_name, resource.mode, &*resource.provider))
}

/// The numbered lines of a text in which there are several, and each looks like a whole plan.
fn one_to_a_line(text: &str) -> Option<Vec<(usize, &str)>> {
    let is_object = |line: &str| line.starts_with('{') && line.ends_with('}');
    let body = text.trim();
    let first = &body[..memchr::memchr(b'\n', body.as_bytes())?];
    let lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty());
    (is_object(first.trim_end()) && lines.clone().all(|(_, line)| is_object(line))).then(|| lines.collect())
}

impl<'a> ScannedPlan<'a> {
    fn new(
        name: String,
        text: &'a str,
        input: Input,
        config: &ReviewConfig<'_>,
    ) -> std::result::Result<Self, Failure> {
        let plan = Plan::scan(text).map_err(|error| input.fails(error))?;
        let resources = &plan.resources;
        let mut schemas = Arc::default();
        if config.catalog.is_none() {
            let own = plan
                .holds_schemas
                .then(|| Catalog::scan(text))
                .transpose()
                .map_err(|error| input.fails(error))?;
            schemas = Arc::new(Schemas::compile(
                own.as_ref().map(|own| (own, input)),
                config.rules,
                types_in(&plan),
            )?);
        }
        let mut marked: HashMap<String, Vec<usize>, _> = HashMap::default();
        for (index, (_, resource)) in
            resources.iter().enumerate().filter(|(_, (_, resource))| resource.change.has_marks())
        {
            let positions = marked.entry(resource.address.to_string()).or_default();
            // One position for each section is enough, however often a plan repeats an address.
            if resource.deposed.is_none()
                && positions.iter().all(|&other| resources[other].0 != resources[index].0)
            {
                positions.push(index);
            }
        }
        Ok(Self { name, input, plan, schemas, marked })
    }

    pub(crate) fn schema(&self, resource: &Resource<'_>) -> Option<&CompiledType> {
        self.schemas.get(&resource.type_name, resource.mode, &resource.provider)
    }

    /// The same resource in the other section, if it has marks there.
    fn marked_counterpart(&self, entry: Entry<'_>) -> impl Iterator<Item = &Resource<'a>> {
        let positions = self.marked.get(&*entry.resource.address).into_iter().flatten();
        let listed = positions.map(|&index| &self.plan.resources[index]);
        listed.filter(move |(section, _)| *section != entry.section).map(|(_, resource)| resource)
    }

    /// As [`Self::read`], but without the spare capacity that makes reading fast.
    pub(crate) fn read_to_keep(&self, resource: &Resource<'_>) -> Result<ResourceValues<'_>> {
        let read = self.read(resource)?;
        Ok(ResourceValues {
            values: Values { before: read.values.before.clone(), after: read.values.after.clone() },
            ..read
        })
    }

    /// Reads a resource's values with only the sensitivity marks of the plan and the schema. Copies of
    /// secrets are not marked.
    pub(crate) fn read(&self, resource: &Resource<'_>) -> Result<ResourceValues<'_>> {
        let (change, schema) = (&resource.change, self.schema(resource));
        let version = self
            .plan
            .configuration
            .schema_version(&resource.type_name)
            .filter(|_| resource.mode == Mode::Managed);
        let typed = |known: &CompiledType| match known.version.zip(version) {
            Some((own, planned)) if own != planned => {
                Err(Error::new(ErrorKind::Value, format!("the plan has schema version {planned}, not {own}")))
            }
            _ => change.values(&known.shape, None),
        };
        let fallback = match schema.map(|known| (known, typed(known))) {
            Some((known, Ok(values))) => {
                let sides = [&values.before, &values.after].map(|side| View::root(side, &known.shape));
                let shape = known.shape.for_resource(&sides)?;
                return Ok(ResourceValues { values, schema: Ok(known), shape });
            }
            Some((_, Err(error))) if error.kind() != ErrorKind::Value => return Err(error),
            Some((_, Err(error))) => Fallback::Misfit(error.to_string()),
            None => Fallback::NoSchema,
        };
        let values = change.values(Shape::untyped(false), schema.map(|known| &known.shape))?;
        let read = ResourceValues { values, schema: Err(fallback), shape: Shape::untyped(false) };
        for (name, side) in ["before", "after"].into_iter().zip(read.sides()) {
            if !matches!(side.kind(), Kind::Map | Kind::Null | Kind::Unknown) {
                return Err(Error::new(ErrorKind::Value, "expected an object or null").in_field(name));
            }
        }
        Ok(read)
    }
}
