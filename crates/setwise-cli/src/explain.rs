//! `setwise explain`.

use std::path::PathBuf;

use setwise::ErrorKind;
use setwise::review::{self, Conclusion, Input, Review};

use crate::args::{ExplainArgs, PlanArgs};
use crate::gates::Gates;
use crate::input::{File, check_one_stdin};
use crate::saved_plan::{Program, Saved};
use crate::{Failure, Format, Outcome, OutputStyle, Source, wrong_input};

/// Plans and what goes with them.
#[derive(Debug)]
pub struct PlanSources<'a> {
    /// The JSON of each.
    pub plans: Vec<Source<'a>>,
    /// `--schema`
    pub schema: Option<Source<'a>>,
    /// `--rules`
    pub rules: Option<Source<'a>>,
    /// `--address`
    pub addresses: &'a [String],
    /// `--max-bytes`
    pub markdown_limit: usize,
}

/// The files of a [`PlanSources`], with each saved plan read by its program.
pub(crate) struct Files {
    plans: Vec<File>,
    schema: Option<File>,
    rules: Option<File>,
}

impl Files {
    pub(crate) fn read(args: &PlanArgs, rules: Option<&PathBuf>) -> Result<Self, Failure> {
        check_one_stdin(args.plans.iter().chain(&args.schema).chain(rules))?;
        let mut schema = args.schema.as_deref().map(File::read).transpose()?;
        let rules = rules.map(|path| File::read(path)).transpose()?;
        let mut plans = Vec::new();
        for path in &args.plans {
            let mut plan = File::read(path)?;
            if let Some(saved) = Saved::recognize(&plan) {
                let program = Program::choose(args, path, saved)?;
                plan = program.show(path)?;
                plan.name = if args.plans.len() > 1 { path.display().to_string() } else { plan.name };
                schema = Some(schema.map_or_else(|| program.schema(), Ok)?);
            }
            plans.push(plan);
        }
        Ok(Self { plans, schema, rules })
    }

    pub(crate) fn request<'a>(&'a self, args: &'a PlanArgs) -> Result<PlanSources<'a>, Failure> {
        Ok(PlanSources {
            plans: self.plans.iter().map(File::text).collect::<Result<_, _>>()?,
            schema: self.schema.as_ref().map(File::text).transpose()?,
            rules: self.rules.as_ref().map(File::text).transpose()?,
            addresses: &args.addresses,
            markdown_limit: usize::MAX,
        })
    }
}

impl PlanSources<'_> {
    /// Runs `work` on the library's form of this request, and names the file of any failure.
    pub(crate) fn with<T>(
        &self,
        work: impl FnOnce(review::Request<'_>) -> Result<T, review::Failure>,
    ) -> Result<T, Failure> {
        let catalog = self.schema.as_ref().map(Source::catalog).transpose()?;
        let rules = self.rules.as_ref().map(Source::rules).transpose()?;
        let mut request = self
            .plans
            .iter()
            .fold(review::Request::new(), |request, plan| request.plan(plan.name, &plan.text));
        request = self.addresses.iter().fold(request, |request, pattern| request.address(pattern));
        request = catalog.iter().fold(request, review::Request::catalog);
        request = rules.iter().fold(request, review::Request::rules);
        work(request).map_err(|review::Failure { input, error, .. }| {
            match (input, &self.schema, &self.rules) {
                (Input::Plan(index), ..) => wrong_input::not_a_plan(&self.plans[index], &error),
                (Input::Rules, None, Some(rules)) if error.kind() == ErrorKind::Schema => {
                    rules.failure(error).advising("Give one with --schema.")
                }
                (Input::Rules, _, Some(source)) | (_, Some(source), _) => source.failure(error),
                _ => Failure::new("arguments", error),
            }
        })
    }
}

pub(crate) fn from_files(args: &ExplainArgs, style: OutputStyle) -> Result<Outcome, Failure> {
    let files = Files::read(&args.plan, args.rules.as_ref())?;
    let request = PlanSources { markdown_limit: args.max_bytes, ..files.request(&args.plan)? };
    run_gated(&request, style, &args.gates, args.detailed_exitcode)
}

/// Reviews the plans. The outcome has found something if applying would do anything, or a plan failed.
pub fn run(request: &PlanSources<'_>, style: OutputStyle) -> Result<Outcome, Failure> {
    run_gated(request, style, &Gates::default(), true)
}

fn run_gated(
    request: &PlanSources<'_>,
    style: OutputStyle,
    gates: &Gates,
    stops_any_change: bool,
) -> Result<Outcome, Failure> {
    let lists_noise = style.all || style.format == Format::Json;
    let review = request.with(|request| {
        gates.add_to(request).list_noise(lists_noise).show_sensitive(style.reveal).explain()
    })?;
    gates.check_selection(&review)?;
    let outcome = Outcome {
        output: setwise_render::review(&review, style.into(), request.markdown_limit),
        warnings: warnings(&review),
        found_something: !review.breaches.is_empty()
            || (stops_any_change && review.conclusion != Conclusion::NoChanges),
    };
    // Freeing a large review takes a twentieth of the time, and the process is about to end.
    if review.resources.len() > 1000 {
        rayon::spawn(move || drop(review));
    }
    Ok(outcome)
}

pub(crate) fn warnings(review: &Review) -> Vec<String> {
    let unmatched =
        review.unmatched.iter().map(|pattern| format!("--address {pattern} matches nothing in the plan"));
    let unused = review.unused_acceptances.iter().map(|(gate, address)| {
        format!("--accept {}:{address} lets nothing pass; remove it once its change is applied", gate.name())
    });
    review.rule_warnings.iter().cloned().chain(unmatched).chain(unused).collect()
}
