//! `setwise explain`: a diff for every resource of a plan, with warnings.
//!
//! Each resource is read, compared and rendered on its own, on any thread, and only its text is
//! kept. The result is the same for any number of threads.

mod action;
mod budget;
mod cause;
mod document;
mod examine;
mod markdown;
mod schemas;
mod secrets;
mod warnings;

use rayon::prelude::*;
use setwise_rules::matches_pattern;
use setwise_wire::plan::{Plan, Resource, Section};

pub(crate) use schemas::Schemas;

use crate::commands::printable;
use crate::{Failure, Format, Look, Outcome, Source, mistaken};
use action::{Action, Tally};
use budget::Budget;
use cause::Causes;
use document::Document;
use examine::{Context, Examined, Worker};
use secrets::Secrets;

/// Fewer resources than this are not worth a second thread.
const BATCH: usize = 64;

/// A plan and what goes with it.
#[derive(Debug)]
pub struct Request<'a> {
    /// The plan's JSON.
    pub plan: Source<'a>,
    /// `--schema`
    pub schema: Option<Source<'a>>,
    /// `--rules`
    pub rules: Option<Source<'a>>,
    /// `--address`
    pub addresses: &'a [String],
    /// `--max-bytes`
    pub markdown_limit: usize,
}

impl Request<'_> {
    /// A pattern also selects the instances of a resource, and all that a module holds.
    fn selects(&self, address: &str) -> bool {
        let holders = || address.match_indices(['.', '[']).map(|(end, _)| &address[..end]).chain([address]);
        self.addresses.is_empty()
            || self.addresses.iter().any(|pattern| holders().any(|holder| matches_pattern(pattern, holder)))
    }
}

/// Explains a plan. The outcome has found something if the plan changes anything, or failed.
pub fn run(request: &Request<'_>, look: Look) -> Result<Outcome, Failure> {
    let source = &request.plan;
    let mut resources: Vec<(Section, Resource<'_>)> = Vec::new();
    let plan = Plan::scan(&source.text, |section, resource| resources.push((section, resource)));
    let plan = plan.map_err(|error| mistaken::not_a_plan(source, &error))?;
    let catalog = request.schema.as_ref().map(Source::catalog).transpose()?;
    let is_shown =
        |resource: &Resource<'_>| Action::is_worth_showing(resource) && request.selects(&resource.address);
    let shown: Vec<_> = resources.iter().filter(|(_, resource)| is_shown(resource)).collect();
    let types = shown.iter().map(|(_, resource)| (&*resource.type_name, resource.mode, &*resource.provider));
    let schemas =
        Schemas::compile(request.schema.as_ref().zip(catalog.as_ref()), request.rules.as_ref(), types)?;

    let secrets =
        if look.reveal { Ok(Secrets::default()) } else { Secrets::gather(&plan, &resources, &schemas) };
    let secrets = secrets.map_err(|error| source.failure(error))?;
    let causes = Causes::new(&plan.configuration, &resources);
    let budget = Budget::for_plan_of(source.text.len());
    let context = Context { schemas: &schemas, secrets: &secrets, causes: &causes, look, budget: &budget };
    let check_budget = || budget.check().map_err(|error| source.failure(error));
    let count = |text: &str| {
        budget.spend(text.len());
        check_budget()
    };
    let examine = |batch: &[&(Section, Resource<'_>)]| {
        // Another batch may have spent everything.
        check_budget()?;
        let mut worker = Worker::new(&context);
        let one = |(section, resource): &&(Section, Resource<'_>)| {
            worker
                .resource(*section, resource)
                .map_err(|error| source.failure(format!("{}: {error}", resource.address)))
                .and_then(|examined| count(&examined.text).map(|()| examined))
        };
        batch.iter().map(one).collect::<Result<Vec<Examined>, Failure>>()
    };
    let batches: Vec<_> = if shown.len() > BATCH {
        shown.par_chunks(BATCH).map(examine).collect()
    } else {
        vec![examine(&shown)]
    };
    let examined = batches.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten();

    let mut document = Document::new(&plan, request.schema.is_some());
    document.tally = Tally::of(
        resources.iter().filter(|(section, _)| *section == Section::Changes).map(|(_, resource)| resource),
    );
    for ((section, resource), examined) in shown.iter().copied().zip(examined) {
        document.add(*section, resource, examined);
    }
    for (name, change) in plan
        .outputs
        .iter()
        .filter(|(name, change)| !change.is(&["no-op"]) && request.selects(&format!("output.{name}")))
    {
        let text = Worker::new(&context).output(name, change);
        let text = text.map_err(|error| source.failure(format!("output {name}: {error}")))?;
        count(&text)?;
        document.outputs.push(text);
    }
    document.is_filtered = !request.addresses.is_empty();
    let found_something = document.changes_anything();
    let output = match look.format {
        Format::Text => document.text(look),
        Format::Json => document.json(),
        Format::Markdown => markdown::write(&document, request.markdown_limit),
    };
    Ok(Outcome { output, warnings: printable(schemas.recipe_warnings()), found_something })
}
