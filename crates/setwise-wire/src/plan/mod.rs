//! The JSON form of a plan, from Terraform or OpenTofu.
//!
//! Scanning checks the syntax and notes where each value lies. A value is read only when its
//! resource is examined, which may be on another thread, and `configuration` only on demand.

mod change;
mod configuration;

use std::borrow::Cow;

use setwise_model::{Error, ErrorKind, Result, Step};

pub use change::{Change, Resource, Values, read_masked};
pub use configuration::{ConfigPart, Configuration, instance_keys, without_keys};

use crate::catalog::check_format_version;
use crate::json::{Cursor, Span, SplitScan};
use crate::state;

/// The part of a plan that a resource is listed in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    /// What applying will do.
    Changes,
    /// What changed outside Terraform.
    Drift,
}

/// The address of a check or condition, and the messages of its instances.
pub type FailedCheck<'a> = (Cow<'a, str>, Vec<Cow<'a, str>>);

/// A plan, whose values are not read yet.
#[derive(Debug, Default)]
pub struct Plan<'a> {
    /// Each resource that it lists, changed or not, in the order of the document.
    pub resources: Vec<(Section, Resource<'a>)>,
    /// The root module's outputs, by name.
    pub outputs: Vec<(Cow<'a, str>, Change<'a>)>,
    /// The address of each change that must wait for a later plan, and why.
    pub deferred: Vec<(Cow<'a, str>, Cow<'a, str>)>,
    /// The actions that applying will invoke. The `after` value of each holds its arguments.
    pub invocations: Vec<Resource<'a>>,
    /// The checks and conditions that do not hold.
    pub failed_checks: Vec<FailedCheck<'a>>,
    /// The resource and path of each attribute that a planned change refers to.
    pub relevant: Vec<(Cow<'a, str>, Vec<Step>)>,
    /// The prior state's resources, with the data sources that were read while planning.
    pub prior: Vec<Resource<'a>>,
    /// The prior state's sensitive outputs.
    pub prior_secrets: Vec<Change<'a>>,
    /// Terraform says that applying would do nothing.
    pub is_inapplicable: bool,
    /// It has `provider_schemas` of its own, as HCP Terraform's plans do.
    pub holds_schemas: bool,
    /// Planning failed part of the way.
    pub errored: bool,
    /// Another plan will be needed after this one.
    pub incomplete: bool,
    /// What the user wrote.
    pub configuration: Configuration<'a>,
}

/// The part of a plan that one thread has scanned.
#[derive(Default)]
struct Part<'a> {
    plan: Plan<'a>,
    has_version: bool,
    /// It has a key that no other document of Terraform's has.
    is_plan: bool,
}

impl<'a> Plan<'a> {
    /// Scans a plan. A large one takes up to three threads.
    pub fn scan(text: &'a str) -> Result<Self> {
        let mut json = Cursor::new(Span::new(text));
        // In Terraform's order of sections, these two cut a plan into parts of about the same cost.
        let sections = || {
            let mut from = text.len() / 8;
            let find = |key: &str| {
                from += memchr::memmem::find(&text.as_bytes()[from..], key.as_bytes())?;
                Some(from)
            };
            ["\"resource_changes\"", "\"prior_state\""].into_iter().filter_map(find).collect()
        };
        let parts = std::thread::scope(|scope| {
            SplitScan::start(scope, text, sections, Part::visit).record(&mut json)
        })?;
        json.finish()?;
        if !parts.iter().any(|part| part.has_version) || !parts.iter().any(|part| part.is_plan) {
            return Err(Error::new(
                ErrorKind::Syntax,
                "not a plan: expected the output of `terraform show -json PLANFILE`",
            ));
        }
        let mut plan = Self::default();
        parts.into_iter().for_each(|part| plan.absorb(part.plan));
        plan.outputs.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(plan)
    }

    fn absorb(&mut self, other: Self) {
        if self.resources.is_empty() {
            self.resources = other.resources;
        } else {
            self.resources.extend(other.resources);
        }
        self.outputs.extend(other.outputs);
        self.deferred.extend(other.deferred);
        self.invocations.extend(other.invocations);
        self.failed_checks.extend(other.failed_checks);
        self.relevant.extend(other.relevant);
        if self.prior.is_empty() {
            self.prior = other.prior;
        }
        self.prior_secrets.extend(other.prior_secrets);
        self.is_inapplicable |= other.is_inapplicable;
        self.holds_schemas |= other.holds_schemas;
        self.errored |= other.errored;
        self.incomplete |= other.incomplete;
        self.configuration.absorb(other.configuration);
    }
}

impl<'a> Part<'a> {
    #[expect(clippy::ptr_arg, reason = "the signature is that of `Visit`")]
    fn visit(&mut self, json: &mut Cursor<'a>, key: &Cow<'a, str>) -> Result<()> {
        let Self { plan, has_version, is_plan } = self;
        *is_plan |= matches!(
            &**key,
            "resource_changes"
                | "resource_drift"
                | "output_changes"
                | "planned_values"
                | "configuration"
                | "errored"
        );
        let mut section = |json: &mut Cursor<'a>, section: Section| {
            json.list(|json| {
                plan.resources.extend(Resource::scan(json)?.map(|resource| (section, resource)));
                Ok(())
            })
        };
        match &**key {
            "format_version" | "plan_format_version" => {
                check_format_version(json).map(|()| *has_version = true)?
            }
            "resource_changes" => section(json, Section::Changes)?,
            "resource_drift" => section(json, Section::Drift)?,
            "output_changes" => json.record(|json, name| {
                let change = Change::scan(json)?;
                change.check_actions("this output").map(|()| plan.outputs.push((name.clone(), change)))
            })?,
            "deferred_changes" => {
                json.list(|json| deferral(json).map(|deferral| plan.deferred.push(deferral)))?
            }
            "action_invocations" => {
                json.list(|json| Resource::scan_invocation(json).map(|action| plan.invocations.push(action)))?
            }
            "relevant_attributes" => {
                json.list(|json| relevant(json).map(|found| plan.relevant.push(found)))?
            }
            "prior_state" => json.record(|json, key| match &**key {
                "values" => prior_values(json, plan),
                _ => json.skip().map(drop),
            })?,
            "applyable" => plan.is_inapplicable = !json.take_null()? && !json.bool()?,
            "provider_schemas" => plan.holds_schemas = json.skip()?.text().contains('"'),
            "checks" => json.list(|json| failed_check(json).map(|check| plan.failed_checks.extend(check)))?,
            "errored" => plan.errored = json.flag()?,
            "complete" => plan.incomplete = !json.take_null()? && !json.bool()?,
            "configuration" => plan.configuration.scan(json)?,
            "variables" => plan.configuration.variables = Some(json.skip()?),
            _ => _ = json.skip()?,
        }
        Ok(())
    }
}

/// The string that `keys` lead to inside the next value, if there is one.
fn string_at<'a>(json: &mut Cursor<'a>, keys: &[&str]) -> Result<Option<Cow<'a, str>>> {
    let Some((wanted, rest)) = keys.split_first() else { return json.optional_string() };
    let mut found = None;
    json.record(|json, key| {
        if key == wanted { string_at(json, rest).map(|text| found = text) } else { json.skip().map(drop) }
    })?;
    Ok(found)
}

fn deferral<'a>(json: &mut Cursor<'a>) -> Result<(Cow<'a, str>, Cow<'a, str>)> {
    let reason = string_at(&mut json.clone(), &["reason"])?;
    Ok((string_at(json, &["resource_change", "address"])?.unwrap_or_default(), reason.unwrap_or_default()))
}

fn relevant<'a>(json: &mut Cursor<'a>) -> Result<(Cow<'a, str>, Vec<Step>)> {
    let (mut resource, mut path) = (None, Vec::new());
    json.record(|json, key| match &**key {
        "resource" => json.optional_string().map(|address| resource = address),
        "attribute" => change::steps(json).map(|steps| path = steps),
        _ => json.skip().map(drop),
    })?;
    Ok((resource.unwrap_or_default(), path))
}

fn prior_values<'a>(json: &mut Cursor<'a>, plan: &mut Plan<'a>) -> Result<()> {
    json.record(|json, key| match &**key {
        "root_module" => state::shown_module(json, &mut plan.prior, 0),
        "outputs" => json.record(|json, _| {
            let (mut value, mut mark) = (Span::default(), Span::default());
            json.record(|json, key| match &**key {
                "value" => json.skip().map(|span| value = span),
                "sensitive" => json.skip().map(|span| mark = span),
                _ => json.skip().map(drop),
            })?;
            plan.prior_secrets.extend((mark.text() == "true").then(|| Change::of_state(value, mark)));
            Ok(())
        }),
        _ => json.skip().map(drop),
    })
}

fn failed_check<'a>(json: &mut Cursor<'a>) -> Result<Option<FailedCheck<'a>>> {
    let (mut address, mut failed, mut messages) = (None, false, Vec::new());
    let mut problems = |json: &mut Cursor<'a>| {
        json.list(|json| string_at(json, &["message"]).map(|message| messages.extend(message)))
    };
    json.record(|json, key| match &**key {
        "address" => string_at(json, &["to_display"]).map(|text| address = text),
        "status" => {
            json.optional_string().map(|text| failed = matches!(text.as_deref(), Some("fail" | "error")))
        }
        "instances" => json.list(|json| {
            json.record(|json, key| if key == "problems" { problems(json) } else { json.skip().map(drop) })
        }),
        _ => json.skip().map(drop),
    })?;
    Ok(address.filter(|_| failed).map(|address| (address, messages)))
}
