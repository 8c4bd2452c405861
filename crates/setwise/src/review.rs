//! What a plan really changes, as plain data. It needs the feature `explain`.
//!
//! A [`Review`] has one verdict for each resource, and holds no secret of any part of the plan,
//! so whatever is made from it can be published. `examples/open_ports.rs` is a policy check.
//!
//! ```
//! use setwise::review::{Request, Value};
//!
//! let plan = r#"{"format_version": "1.2", "resource_changes": [{"address": "acme_db.main", "type": "acme_db",
//!     "change": {"actions": ["update"], "after_sensitive": {"password": true},
//!         "before": {"note": "", "password": "one", "size": 1}, "after": {"note": null, "password": "two", "size": 2}}}]}"#;
//! let review = Request::new().plan("plan.json", plan).explain()?;
//!
//! let changes = review.resources[0].differences.changes();
//! let found: Vec<_> = changes.map(|change| (&*change.attribute, &change.after)).collect();
//! assert_eq!(found, [("password", &Value::Sensitive), ("size", &Value::Number("2".into()))]);
//! # Ok::<(), setwise::review::Failure>(())
//! ```

use std::fmt;

use setwise_explain::Source;
pub use setwise_explain::{
    Action, Attention, Bearing, Breach, Conclusion, Deferral, Doubt, FailedCheck, Finding, Gate, Input,
    Invocation, Item, Move, Note, Output, Plan, Rename, RenameKind, Resource, Review, Summary, Unjudged,
    Verdict, Warning, WarningKind, Widening,
};
pub use setwise_learn::{RealChange, Suggestion, Suggestions};
pub use setwise_report::{
    Attribute, Change, Differences, Document, Folded, Hunk, Inside, Line, NoiseCount, Role, Value, Violation,
};
use setwise_wire::json::within_limit;

use crate::{Catalog, Error, Rules};

/// Plans, and how to review them.
#[derive(Clone, Default)]
#[must_use]
pub struct Request<'a>(pub(crate) setwise_explain::ReviewConfig<'a>);

impl<'a> Request<'a> {
    /// A request with no plans yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the output of `terraform show -json tfplan`, or several with one to a line. The name
    /// tells it from the other plans of the review.
    pub fn plan(mut self, name: &'a str, json: &'a str) -> Self {
        self.0.plans.push(Source { name, text: json });
        self
    }

    /// The providers' schemas. Without them sets and lists look alike, and there are no warnings.
    pub fn catalog(mut self, catalog: &'a Catalog<'a>) -> Self {
        self.0.catalog = Some(&catalog.0);
        self
    }

    /// Rules, which need schemas.
    pub fn rules(mut self, rules: &'a Rules) -> Self {
        self.0.rules = Some(&rules.rules);
        self
    }

    /// Reviews only this resource, its instances, this module or `output.NAME`. `*` matches any
    /// text. Call it once for each pattern.
    pub fn address(mut self, pattern: &'a str) -> Self {
        self.0.addresses.push(pattern);
        self
    }

    /// Reports in [`Review::breaches`] whether the selected resources trip this gate, as `--fail-on`
    /// does. Call it once for each gate.
    pub fn fail_on(mut self, gate: Gate) -> Self {
        self.0.gates.push(gate);
        self
    }

    /// Lets changes to these attributes, such as `tags.*`, pass the gates `update` and `drift`.
    pub fn allow(mut self, pattern: &'a str) -> Self {
        self.0.allowed.push(pattern);
        self
    }

    /// Lets one resource, action or check pass one gate. The address is exact, but that of a
    /// resource with `count` or `for_each` covers its instances. What passes is in [`Review::accepted`].
    pub fn accept(mut self, gate: Gate, address: &'a str) -> Self {
        self.0.accepted.push((gate, address));
        self
    }

    /// Lists all noise, where otherwise it is counted, and keeps the null attributes of blocks.
    pub fn list_noise(mut self, lists: bool) -> Self {
        self.0.verbosity.noise = lists;
        self
    }

    /// Leaves sensitive values in the review.
    pub fn show_sensitive(mut self, shows: bool) -> Self {
        self.0.verbosity.secrets = shows;
        self
    }

    /// Reviews the plans as one, on as many threads as help.
    pub fn explain(&self) -> Result<Review, Failure> {
        setwise_explain::explain(&self.checked()?)
            .map_err(|failure| Failure::new(failure.input, failure.error))
    }

    /// The rules that end the changes of a plan that was made straight after an apply. It needs the
    /// schemas. `state` is what the plan was made from, which shows what that apply stored.
    pub fn suggest(&self, state: Option<&str>) -> Result<Suggestions, Failure> {
        let state = state.map(within_limit).transpose().map_err(|error| Failure::new(Input::State, error))?;
        let updates = setwise_explain::updates(&self.checked()?, state)
            .map_err(|failure| Failure::new(failure.input, failure.error))?;
        setwise_learn::suggest(updates).map_err(|error| Failure::new(Input::Plan(0), error))
    }

    /// With each plan within the size limit, and without a byte order mark.
    pub(crate) fn checked(&self) -> Result<setwise_explain::ReviewConfig<'a>, Failure> {
        let mut request = self.0.clone();
        for (index, source) in request.plans.iter_mut().enumerate() {
            source.text =
                within_limit(source.text).map_err(|error| Failure::new(Input::Plan(index), error))?;
        }
        Ok(request)
    }
}

/// Shows only the plans' names, since a plan holds secrets.
impl fmt::Debug for Request<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<&str> = self.0.plans.iter().map(|source| source.name).collect();
        f.debug_struct("Request").field("plans", &names).finish_non_exhaustive()
    }
}

/// An error in one of several inputs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Failure {
    /// Which input is at fault.
    pub input: Input,
    /// What is wrong with it.
    pub error: Error,
}

impl Failure {
    pub(crate) fn new(input: Input, error: setwise_model::Error) -> Self {
        Self { input, error: Error(error) }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let input = match self.input {
            Input::Schema => "the schema",
            Input::Rules => "the rules",
            Input::State => "the state",
            _ => "the plan",
        };
        write!(f, "{input}: {}", self.error)
    }
}

impl std::error::Error for Failure {}

impl crate::Diff<'_> {
    /// The differences as a review has them: with a closer look at long strings and with context.
    /// Unless `list_noise`, noise is only counted if there is a real change.
    pub fn describe(&self, list_noise: bool) -> Differences {
        setwise_explain::describe(
            &self.diff,
            setwise_report::Verbosity { secrets: self.reveal, noise: list_noise },
        )
    }
}

impl crate::Check<'_> {
    /// The violations as plain data, with secrets taken out unless they were asked for.
    pub fn describe(&self) -> Vec<Violation> {
        setwise_report::violations(&self.check, self.reveal)
    }
}
