//! `setwise suggest`.

use setwise::review::Input;

use crate::args::SuggestArgs;
use crate::explain::{Files, PlanSources};
use crate::input::{File, check_one_stdin};
use crate::{Failure, Format, Outcome, Source};

pub(crate) fn from_files(args: &SuggestArgs, format: Format) -> Result<Outcome, Failure> {
    if format != Format::Text {
        return Err(Failure::new("--format", "`suggest` prints a rules file, which has one form"));
    }
    check_one_stdin(args.plan.plans.iter().chain(&args.plan.schema).chain(&args.state))?;
    let (files, state) = (Files::read(&args.plan, None)?, args.state.as_deref().map(File::read).transpose()?);
    run(&files.request(&args.plan)?, state.as_ref().map(File::text).transpose()?.as_ref())
}

/// The rules file for the plans. Standard output is usually a file, so standard error says if it has no rule.
pub fn run(request: &PlanSources<'_>, state: Option<&Source<'_>>) -> Result<Outcome, Failure> {
    let found = request.with(|request| match request.suggest(state.map(|source| &*source.text)) {
        Err(failure) if !matches!(failure.input, Input::State | Input::Rules) => Err(failure),
        other => Ok(other),
    })?;
    let found = found.map_err(|failure| match state.filter(|_| failure.input == Input::State) {
        Some(state) => state.failure(failure.error),
        None => request.plans[0].failure(failure.error).advising(
            "Give the saved plan, or the output of `terraform providers schema -json` with --schema.",
        ),
    })?;
    let warning = match (found.rules.is_empty(), found.real.is_empty()) {
        (true, true) => Some("the plan has no change that a rule could end"),
        (true, false) => Some("no rule explains any change of this plan"),
        (false, false) => Some("no rule explains some changes; the end of the output lists them"),
        (false, true) => None,
    };
    let has_questions = found.rules.iter().any(|rule| rule.is_presumed);
    let doubt = "some rules are commented out, since one plan cannot prove them; `setwise learn` can";
    let warnings = warning.into_iter().chain(has_questions.then_some(doubt)).map(str::to_owned).collect();
    Ok(Outcome { output: found.file, warnings, ..Outcome::default() })
}
