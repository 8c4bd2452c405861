//! The inputs and options of a review, and the error for an input that is at fault.

use setwise_model::Error;
use setwise_report::Verbosity;
use setwise_rules::Rule;
use setwise_wire::Catalog;

use crate::{Gate, Patterns};

/// The JSON of one plan, or of several with one to a line.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// What to call it where several plans are reviewed.
    pub name: &'a str,
    /// Its content.
    pub text: &'a str,
}

/// The plans to review, and the options of the review.
#[derive(Clone, Debug, Default)]
pub struct ReviewConfig<'a> {
    /// The plans.
    pub plans: Vec<Source<'a>>,
    /// The providers' schemas. Without them, a plan's own are used, if it has any.
    pub catalog: Option<&'a Catalog<'a>>,
    /// The rules, which need schemas.
    pub rules: Option<&'a [Rule]>,
    /// The patterns of the addresses to review; none for all.
    pub addresses: Patterns<'a>,
    /// The gates to check, as in `--fail-on`.
    pub gates: Vec<Gate>,
    /// The patterns of the attributes whose changes are no breach.
    pub allowed: Patterns<'a>,
    /// The exceptions of `--accept`: each is a gate, and an address that may trip it.
    pub accepted: Vec<(Gate, &'a str)>,
    /// What the review holds.
    pub verbosity: Verbosity,
}

impl ReviewConfig<'_> {
    pub(crate) fn selects(&self, address: &str) -> bool {
        self.addresses.is_empty() || self.addresses.selecting(address).next().is_some()
    }
}

/// Which input is at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Input {
    /// The plan at this position among those given.
    Plan(usize),
    /// The state.
    State,
    /// The schemas.
    Schema,
    /// The rules.
    Rules,
}

/// An error, and the input in which it was found.
#[derive(Clone, Debug)]
pub struct Failure {
    /// The input that has the error.
    pub input: Input,
    /// The error.
    pub error: Error,
}

impl Input {
    pub(crate) fn fails(self, error: Error) -> Failure {
        Failure { input: self, error }
    }

    /// The error, after the name of the part of the input that has it.
    pub(crate) fn fails_at(self, place: &str, error: &Error) -> Failure {
        self.fails(Error::new(error.kind(), format!("{place}: {error}")))
    }
}
