//! `--fail-on`, `--allow` and `--accept`.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use setwise::review::{Gate, Request, Review};

use crate::Failure;

#[derive(Debug, Default, clap::Args)]
pub(crate) struct Gates {
    /// Exit with 1 if the plan has or may have any of these, or failed. A replace is also a destroy
    #[arg(long, value_name = "KINDS", value_delimiter = ',', value_parser = kind_parser())]
    fail_on: Vec<Gate>,
    /// Changes to these attributes, such as tags.*, are no update or drift to --fail-on. May be repeated
    #[arg(long, value_name = "PATTERN", requires = "fail_on")]
    allow: Vec<String>,
    /// Let one resource pass these kinds, as in widening:aws_iam_policy.admin. May be repeated
    #[arg(long, value_name = "KINDS:ADDRESS", requires = "fail_on", value_parser = Acceptance::parse)]
    accept: Vec<Acceptance>,
}

#[derive(Clone, Debug)]
struct Acceptance {
    gates: Vec<Gate>,
    address: String,
}

fn kind_names() -> Vec<&'static str> {
    Gate::KINDS.iter().map(|kind| kind.name()).collect()
}

fn kind(name: &str) -> Result<Gate, String> {
    let found = Gate::KINDS.iter().copied().find(|kind| kind.name() == name);
    found.ok_or_else(|| format!("`{name}` is no kind; the kinds are {}", kind_names().join(", ")))
}

fn kind_parser() -> impl TypedValueParser<Value = Gate> {
    PossibleValuesParser::new(kind_names()).try_map(|name| kind(&name))
}

impl Acceptance {
    fn parse(text: &str) -> Result<Self, String> {
        let parts = text.split_once(':').map(|(kinds, address)| (kinds, address.trim()));
        let (kinds, address) = parts
            .filter(|(_, address)| !address.is_empty())
            .ok_or("expected kinds, a colon and an address, as in destroy:aws_instance.old")?;
        // A key in quotes may hold any character.
        if address.split('"').step_by(2).any(|part| part.contains('*')) {
            return Err("the address must name one resource, so it takes no *".into());
        }
        let gates = kinds.split(',').map(str::trim).map(kind).collect::<Result<_, _>>()?;
        Ok(Self { gates, address: address.into() })
    }
}

impl Gates {
    pub(crate) fn add_to<'a>(&'a self, mut request: Request<'a>) -> Request<'a> {
        request = self.fail_on.iter().copied().fold(request, Request::fail_on);
        for Acceptance { gates, address } in &self.accept {
            request = gates.iter().fold(request, |request, &gate| request.accept(gate, address));
        }
        self.allow.iter().fold(request, |request, pattern| request.allow(pattern))
    }

    /// Refuses an `--address` that matches nothing. A mistyped one would select no resource, and so pass
    /// every gate.
    pub(crate) fn check_selection(&self, review: &Review) -> Result<(), Failure> {
        if self.fail_on.is_empty() || review.unmatched.is_empty() {
            return Ok(());
        }
        let flag = format!("--address {}", review.unmatched.join(", "));
        Err(Failure::new(&flag, "matches nothing in the plan, so --fail-on would not check it"))
    }
}
