//! `--fail-on` and `--allow`.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use setwise::review::{Gate, Request, Review};

use crate::Failure;

const KINDS: [Gate; 7] =
    [Gate::Create, Gate::Update, Gate::Replace, Gate::Destroy, Gate::Drift, Gate::Warning, Gate::Widening];

#[derive(Debug, Default, clap::Args)]
pub(crate) struct Gates {
    /// Exit with 1 if the plan has any of these, or failed. A replace is also a destroy; noise is nothing
    #[arg(long, value_name = "KINDS", value_delimiter = ',', value_parser = kind())]
    fail_on: Vec<Gate>,
    /// Changes to these attributes, such as tags.*, are no update or drift to --fail-on. May be repeated
    #[arg(long, value_name = "PATTERN", requires = "fail_on")]
    allow: Vec<String>,
}

fn kind() -> impl TypedValueParser<Value = Gate> {
    PossibleValuesParser::new(KINDS.map(Gate::name))
        .try_map(|name| KINDS.into_iter().find(|kind| kind.name() == name).ok_or("no such kind"))
}

impl Gates {
    pub(crate) fn add_to<'a>(&'a self, request: Request<'a>) -> Request<'a> {
        let request = self.fail_on.iter().copied().fold(request, Request::fail_on);
        self.allow.iter().fold(request, |request, pattern| request.allow(pattern))
    }

    /// A mistyped address selects nothing, and nothing passes every gate.
    pub(crate) fn check_selection(&self, review: &Review) -> Result<(), Failure> {
        if self.fail_on.is_empty() || review.unmatched.is_empty() {
            return Ok(());
        }
        let flag = format!("--address {}", review.unmatched.join(", "));
        Err(Failure::new(&flag, "matches nothing in the plan, so --fail-on would not check it"))
    }
}
