//! Reads, compares and renders one resource or output.

use setwise_model::{ErrorKind, Kind, Result, Shape, Step, View, limits};
use setwise_reconcile::{Diff, Entry, Op, diff};
use setwise_wire::plan::{Change, Resource, Section, Values};
use setwise_wire::report::{self, Object};

use super::Schemas;
use super::action::{Action, moved_from, remarks};
use super::budget::Budget;
use super::cause::{Causes, forces_replacement};
use super::schemas::Known;
use super::secrets::Secrets;
use super::warnings::{self, Hashers, Warning};
use crate::render::{Listing, Mark, Page, Tone, list_changes, list_whole, path_text};
use crate::{Format, Look};

/// Each entry is tried against each path that forces a replacement. Past this many tries, only
/// the resource's heading names those paths.
const MOST_FORCING_CHECKS: usize = 1 << 20;

/// Bytes of paths for each byte of the values that they lead into. Real plans need far fewer.
const ORDINARY_PATH_BYTES: usize = 64;

/// What all resources of a plan are examined with.
pub(super) struct Context<'c> {
    pub(super) schemas: &'c Schemas<'c>,
    pub(super) secrets: &'c Secrets,
    pub(super) causes: &'c Causes<'c>,
    pub(super) look: Look,
    pub(super) budget: &'c Budget,
}

/// Why a resource was read without a schema.
pub(super) enum Fallback {
    NoSchema,
    /// The first thing that does not fit.
    Misfit(String),
}

/// What is kept of a resource.
pub(super) struct Examined {
    /// Its lines, or its JSON object. Empty for drift that is only noise and not asked for.
    pub(super) text: String,
    pub(super) changes: usize,
    pub(super) warnings: usize,
    pub(super) fallback: Option<Fallback>,
}

/// What one thread keeps from resource to resource.
pub(super) struct Worker<'c> {
    context: &'c Context<'c>,
    hashers: Hashers<'c>,
}

/// A resource, compared.
struct Findings<'a> {
    section: Section,
    resource: &'a Resource<'a>,
    action: Action,
    before: View<'a>,
    after: View<'a>,
    diff: Diff<'a>,
    warnings: Vec<Warning>,
    has_schema: bool,
}

impl<'c> Worker<'c> {
    pub(super) fn new(context: &'c Context<'c>) -> Self {
        Self { context, hashers: Hashers::default() }
    }

    pub(super) fn resource(&mut self, section: Section, resource: &Resource<'_>) -> Result<Examined> {
        let Context { schemas, secrets, causes, look, .. } = *self.context;
        let schema = schemas.get(&resource.type_name, resource.mode, &resource.provider);
        let (mut values, known, fallback) = read(&resource.change, schema, causes.schema_version(resource))?;
        let shape = known.map_or(Shape::untyped(false), |known| &known.shape);
        secrets.mark_copies(&resource.change, &mut values, shape);
        let (before, after) = (View::root(&values.before, shape), View::root(&values.after, shape));
        let action = Action::of(&resource.change);
        let diff = if action == Action::Forget { Diff::default() } else { diff(before, after) };
        self.count_paths(&diff, &values)?;
        let mut findings = Findings {
            section,
            resource,
            action,
            before,
            after,
            diff,
            warnings: Vec::new(),
            has_schema: known.is_some(),
        };
        if section == Section::Changes {
            causes.attribute(resource, &mut findings.diff)?;
            known.map(|known| self.warn(known, &mut findings)).transpose()?;
        }
        let changes = findings.diff.shown(look.reveal).filter(|entry| entry.noise.is_none()).count();
        let text = match look.format {
            Format::Json => findings.json(self.context),
            _ if section == Section::Drift
                && changes == 0
                && (!look.all || findings.diff.entries.is_empty()) =>
            {
                String::new()
            }
            _ => findings.text(self.context),
        };
        Ok(Examined { text, changes, warnings: findings.warnings.len(), fallback })
    }

    /// Text shortens paths, but works through each in full. So what is out of all proportion
    /// counts as output, or every resource could take as long as the limit for one allows.
    fn count_paths(&self, diff: &Diff<'_>, values: &Values) -> Result<()> {
        let size: usize = [&values.before, &values.after]
            .iter()
            .map(|side| side.bytes().len() + size_of_val(side.nodes()))
            .sum();
        let ordinary = size.saturating_mul(ORDINARY_PATH_BYTES).min(limits::PATH_BYTES);
        let bytes = diff.path_bytes(ordinary);
        limits::check_path_size(bytes)?;
        self.context.budget.spend(bytes.saturating_sub(ordinary));
        Ok(())
    }

    fn warn(&mut self, known: &'c Known, findings: &mut Findings<'_>) -> Result<()> {
        let (reveal, found) = (self.context.look.reveal, &mut findings.warnings);
        if findings.action == Action::Update {
            if known.is_sdk {
                warnings::phantoms(findings.before, findings.after, reveal, found)?;
            }
            let displaced = warnings::displaced(&findings.diff);
            if !displaced.is_empty() {
                let written = self.context.causes.written(findings.resource)?;
                displaced.into_iter().for_each(|hops| warnings::inherited(hops, &written, reveal, found));
            }
        }
        if known.is_sdk {
            warnings::colliding(findings.after, &known.shape, &mut self.hashers, found)?;
        }
        Ok(())
    }

    /// An output's lines, or its JSON object.
    pub(super) fn output(&self, name: &str, change: &Change<'_>) -> Result<String> {
        let (look, shape) = (self.context.look, Shape::untyped(true));
        let mut values = change.values(shape, None)?;
        self.context.secrets.mark_copies(change, &mut values, shape);
        let (before, after) = (View::root(&values.before, shape), View::root(&values.after, shape));
        // An output has no schema to tell names from data, so a sensitive one shows nothing inside it.
        let diff = if (before.is_sensitive() || after.is_sensitive()) && !look.reveal {
            Diff::of_secret(shape, after.is_unknown())
        } else {
            diff(before, after)
        };
        self.count_paths(&diff, &values)?;
        if look.format == Format::Json {
            let mut json = String::new();
            Object::write(&mut json, |object| {
                object.text("name", name);
                object.texts("actions", &change.actions);
                report::diff(object, &diff, look.reveal);
            });
            return Ok(json);
        }
        let mut page = Page::new(look);
        let action = Action::of(change);
        page.line(0, action.mark()).put(Tone::Heading, "output.").put(Tone::Heading, name);
        match action {
            Action::Create => list_whole(&mut page, Mark::ADD, after.marked(before.is_sensitive())),
            Action::Delete => list_whole(&mut page, Mark::REMOVE, before.marked(after.is_sensitive())),
            _ if diff.entries.is_empty() => {
                _ = page.put(Tone::Faint, "  (only its type or sensitivity changes)")
            }
            _ => list_changes(&mut page, 1, &diff, &Listing { names_the_whole: true, ..Listing::default() }),
        }
        Ok(page.finish())
    }
}

fn is_flip(entry: &Entry<'_>) -> bool {
    let says_nothing =
        |value: View<'_>| value.is_null_or_zero() && value.kind() != Kind::Absent && !value.is_sensitive();
    entry.op == Op::Update && says_nothing(entry.before) && says_nothing(entry.after)
}

/// The values, the schema that they were read with, and why there is none.
fn read<'k>(
    change: &Change<'_>,
    schema: Option<&'k Known>,
    version: Option<u64>,
) -> Result<(Values, Option<&'k Known>, Option<Fallback>)> {
    let typed = |known: &Known| match known.version.zip(version) {
        Some((own, planned)) if own != planned => Err(setwise_model::Error::new(
            ErrorKind::Value,
            format!("the plan has schema version {planned}, not {own}"),
        )),
        _ => change.values(&known.shape, None),
    };
    let fallback = match schema.map(typed) {
        Some(Ok(values)) => return Ok((values, schema, None)),
        Some(Err(error)) if error.kind() != ErrorKind::Value => return Err(error),
        Some(Err(error)) => Fallback::Misfit(error.to_string()),
        None => Fallback::NoSchema,
    };
    let values = change.values(Shape::untyped(false), schema.map(|known| &known.shape))?;
    for (name, value) in [("before", &values.before), ("after", &values.after)] {
        if !matches!(View::root(value, Shape::untyped(false)).kind(), Kind::Map | Kind::Null | Kind::Unknown)
        {
            return Err(
                setwise_model::Error::new(ErrorKind::Value, "expected an object or null").in_field(name)
            );
        }
    }
    Ok((values, None, Some(fallback)))
}

impl Findings<'_> {
    /// The paths that force a replacement, each ending where a secret's keys begin.
    fn forcing(&self, reveal: bool) -> Vec<String> {
        let visible = |path: &Vec<Step>| {
            let mut holders = [Some(self.before), Some(self.after)];
            let mut steps = Vec::new();
            for step in path {
                if !reveal
                    && holders
                        .iter()
                        .flatten()
                        .any(|holder| holder.is_sensitive() && holder.kind() != Kind::Object)
                {
                    break;
                }
                holders = holders.map(|holder| match step {
                    Step::Field(name) => holder?.get(name),
                    Step::Index(index) => {
                        holder.filter(|list| *index < list.count()).map(|list| list.child(*index))
                    }
                    _ => None,
                });
                steps.push(step.clone());
            }
            path_text(&steps)
        };
        let mut paths: Vec<String> = self.resource.change.replace_paths.iter().map(visible).collect();
        paths.sort_unstable();
        paths.dedup();
        paths
    }

    fn import_id(&self, context: &Context<'_>) -> Option<&str> {
        let is_secret = |id: &str| {
            context.secrets.appear_in(id)
                || (!context.look.reveal && self.after.get("id").is_some_and(View::is_sensitive))
        };
        self.resource.change.importing.as_deref().map(|id| if is_secret(id) { "" } else { id })
    }

    fn text(&self, context: &Context<'_>) -> String {
        let Self { resource, action, diff, .. } = self;
        let mut page = Page::new(context.look);
        page.line(0, action.mark()).put(Tone::Heading, &resource.address);
        let remarks =
            remarks(self.section, resource, &self.forcing(context.look.reveal), self.import_id(context));
        if !remarks.is_empty() {
            page.put(
                if action.destroys() { Tone::Removed } else { Tone::Moved },
                &format!("  ({})", remarks.join("; ")),
            );
        }
        if *action == Action::Forget || (self.before.is_null() && self.after.is_null()) {
            return page.finish();
        } else if self.before.is_null() {
            list_whole(&mut page, Mark::ADD, self.after);
        } else if self.after.is_null() {
            list_whole(&mut page, Mark::REMOVE, self.before);
        } else {
            let is_update = self.section == Section::Changes && *action == Action::Update;
            let is_unexplained = is_update && !diff.has_changes();
            if is_unexplained {
                page.line(1, Mark::NONE).plain(self.cause_without_changes());
            } else if is_update
                && diff.shown(context.look.reveal).all(|entry| entry.noise.is_some() || is_flip(&entry))
            {
                page.line(1, Mark::NONE)
                    .plain("only null against zero differs, but to this provider that causes an update:");
            }
            let is_affordable =
                resource.change.replace_paths.len().saturating_mul(diff.entries.len()) <= MOST_FORCING_CHECKS;
            let forces = |entry: &Entry<'_>| forces_replacement(resource, &diff.trail, entry);
            list_changes(
                &mut page,
                1,
                diff,
                &Listing {
                    forces: is_affordable.then_some(&forces),
                    noise_is_the_cause: is_unexplained,
                    names_the_whole: false,
                },
            );
        }
        for Warning { kind, attribute, message } in &self.warnings {
            page.line(1, Mark::WARNING).put(Tone::Alarm, kind).plain(" ").plain(attribute).plain(": ");
            page.wrapped(2, Tone::Plain, " ", message.split(' '));
        }
        page.finish()
    }

    fn cause_without_changes(&self) -> &'static str {
        if self.diff.entries.iter().any(|entry| !entry.after.is_unknown()) {
            "no real change; this noise causes the update:"
        } else if self.resource.change.marks_differ() {
            "no value changes; the update changes what is marked sensitive"
        } else {
            "no known value changes; the update is for something that a plan does not show, or is recomputed"
        }
    }

    fn json(&self, context: &Context<'_>) -> String {
        let (resource, reveal) = (self.resource, context.look.reveal);
        let mut json = String::new();
        Object::write(&mut json, |object| {
            object.text("address", &resource.address);
            object.texts("actions", &resource.change.actions);
            let optional = [
                ("previous_address", moved_from(resource)),
                ("deposed", resource.deposed.as_deref()),
                ("reason", resource.reason.as_deref()),
                ("importing", self.import_id(context)),
            ];
            optional
                .into_iter()
                .filter_map(|(key, text)| Some((key, text?)))
                .for_each(|(key, text)| object.text(key, text));
            if !resource.change.replace_paths.is_empty() {
                object.texts("replace_paths", self.forcing(reveal));
            }
            object.raw("schema", self.has_schema);
            report::diff(object, &self.diff, reveal);
            object.array("warnings", &self.warnings, |out, warning| {
                Object::write(out, |object| {
                    object.text("kind", warning.kind);
                    object.text("attribute", &warning.attribute);
                    object.text("message", &warning.message);
                });
            });
        });
        json
    }
}
