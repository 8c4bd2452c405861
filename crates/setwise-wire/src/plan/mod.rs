//! The JSON form of a plan, from Terraform or OpenTofu.
//!
//! Scanning checks the syntax and notes where each value lies. A value is read only when its
//! resource is examined, which may be on another thread, and `configuration` only on demand.

mod change;
mod configuration;

use std::borrow::Cow;

use setwise_model::{Error, ErrorKind, Result};

pub use change::{Change, Resource, Values};
pub use configuration::{Configuration, without_keys};

use crate::catalog::check_format_version;
use crate::json::{Cursor, Relay, Span};

/// The part of a plan that a resource is listed in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    /// What applying will do.
    Changes,
    /// What changed outside Terraform.
    Drift,
}

/// A plan, but for its resources.
#[derive(Debug, Default)]
pub struct Plan<'a> {
    /// The root module's outputs, by name.
    pub outputs: Vec<(Cow<'a, str>, Change<'a>)>,
    /// The address of each change that must wait for a later plan, and why.
    pub deferred: Vec<(Cow<'a, str>, Cow<'a, str>)>,
    /// The addresses of the actions that applying will invoke.
    pub invocations: Vec<Cow<'a, str>>,
    /// The addresses of the checks and conditions that do not hold.
    pub failed_checks: Vec<Cow<'a, str>>,
    /// Planning failed part of the way.
    pub errored: bool,
    /// Another plan will be needed after this one.
    pub incomplete: bool,
    /// What the user wrote.
    pub configuration: Configuration<'a>,
}

/// What one thread has found of a plan.
#[derive(Default)]
struct Part<'a> {
    plan: Plan<'a>,
    resources: Vec<(Section, Resource<'a>)>,
    has_version: bool,
    /// It has a key that no other document of Terraform's has.
    is_plan: bool,
}

impl<'a> Plan<'a> {
    /// Scans a plan, and hands over its resources in order. A large one takes two threads.
    pub fn scan(text: &'a str, mut found: impl FnMut(Section, Resource<'a>)) -> Result<Self> {
        let mut json = Cursor::new(Span::new(text));
        // In Terraform's order of sections, this one begins near the middle.
        let halfway = || {
            let third = text.len() / 3;
            ["\"resource_changes\"", "\"prior_state\""].iter().find_map(|key| {
                Some(third + memchr::memmem::find(&text.as_bytes()[third..], key.as_bytes())?)
            })
        };
        let (first, second) =
            std::thread::scope(|scope| Relay::start(scope, text, halfway, Part::visit).record(&mut json))?;
        json.finish()?;
        let parts = [first, second.unwrap_or_default()];
        if !parts.iter().any(|part| part.has_version) || !parts.iter().any(|part| part.is_plan) {
            return Err(Error::new(
                ErrorKind::Syntax,
                "not a plan: expected the output of `terraform show -json PLANFILE`",
            ));
        }
        let mut plan = Self::default();
        for part in parts {
            part.resources.into_iter().for_each(|(section, resource)| found(section, resource));
            plan.absorb(part.plan);
        }
        plan.outputs.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(plan)
    }

    fn absorb(&mut self, other: Self) {
        let Self { outputs, deferred, invocations, failed_checks, errored, incomplete, configuration } =
            other;
        self.outputs.extend(outputs);
        self.deferred.extend(deferred);
        self.invocations.extend(invocations);
        self.failed_checks.extend(failed_checks);
        self.errored |= errored;
        self.incomplete |= incomplete;
        self.configuration.absorb(configuration);
    }
}

impl<'a> Part<'a> {
    #[expect(clippy::ptr_arg, reason = "the signature is the relay's")]
    fn visit(&mut self, json: &mut Cursor<'a>, key: &Cow<'a, str>) -> Result<()> {
        let Self { plan, resources, has_version, is_plan } = self;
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
            json.list(|json| Resource::scan(json).map(|resource| resources.push((section, resource))))
        };
        match &**key {
            "format_version" => check_format_version(json).map(|()| *has_version = true)?,
            "resource_changes" => section(json, Section::Changes)?,
            "resource_drift" => section(json, Section::Drift)?,
            "output_changes" => json.record(|json, name| {
                Change::scan(json).map(|change| plan.outputs.push((name.clone(), change)))
            })?,
            "deferred_changes" => {
                json.list(|json| deferral(json).map(|deferral| plan.deferred.push(deferral)))?
            }
            "action_invocations" => json
                .list(|json| string_at(json, &["address"]).map(|address| plan.invocations.extend(address)))?,
            "checks" => {
                json.list(|json| failed_check(json).map(|address| plan.failed_checks.extend(address)))?
            }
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

fn failed_check<'a>(json: &mut Cursor<'a>) -> Result<Option<Cow<'a, str>>> {
    let failed = matches!(string_at(&mut json.clone(), &["status"])?.as_deref(), Some("fail" | "error"));
    Ok(string_at(json, &["address", "to_display"])?.filter(|_| failed))
}
