//! The findings, ranked, as plain data and as JSON.

use serde::Serialize;
use setwise_model::NameHint;

use crate::{Kind, accepted};

/// One set that will give trouble.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// Its resource type, unless the schema is a bare block without a name.
    pub resource: Option<String>,
    /// The set, by names only, as a rule's `path` has it.
    pub path: String,
    /// What is wrong. [`Kind::fix`] says how to prevent it.
    pub kind: Kind,
    /// What a user will see here.
    pub message: String,
    /// The attributes that cause it, from the set's element.
    pub attributes: Vec<String>,
    /// The rules that mend it, in TOML, if any do.
    pub rules: Option<String>,
    pub(crate) holds_one: bool,
    pub(crate) depth: usize,
}

impl Finding {
    /// The line that accepts it, such as `phantom acme_pool member`.
    pub fn id(&self) -> String {
        accepted::line_of(self)
    }

    /// Users meet a set sooner if it may hold many elements, and if it and its cause are not deeply nested.
    /// An id that is lost costs more than another value.
    fn rank(&self) -> impl Ord {
        let cause_depth = self.attributes.first().map_or(0, |path| path.matches('.').count());
        let is_id =
            |path: &String| NameHint::of(path.rsplit('.').next().unwrap_or(path)) >= NameHint::Reference;
        (
            self.kind,
            self.holds_one,
            !self.attributes.iter().any(is_id),
            self.depth + cause_depth,
            &self.resource,
            &self.path,
        )
    }
}

/// What a lint found.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// By kind, and in each kind those that users will meet soonest first.
    pub findings: Vec<Finding>,
    /// How many resource types were looked at.
    pub resources: usize,
    /// How many findings were accepted, and so are not among [`Self::findings`].
    pub accepted: usize,
    /// The lines of the accepted list that match no finding, with their numbers.
    pub stale: Vec<(usize, String)>,
}

#[derive(Serialize)]
struct ReportJson<'r> {
    format_version: &'static str,
    findings: Vec<FindingJson<'r>>,
    resources: usize,
    accepted: usize,
}

#[derive(Serialize)]
struct FindingJson<'r> {
    resource: Option<&'r str>,
    path: &'r str,
    kind: &'static str,
    message: &'r str,
    attributes: &'r [String],
    fix: &'static str,
    rules: Option<&'r str>,
}

impl Report {
    pub(crate) fn new(mut findings: Vec<Finding>, resources: usize) -> Self {
        findings.sort_unstable_by(|a, b| a.rank().cmp(&b.rank()));
        Self { findings, resources, ..Self::default() }
    }

    /// One JSON document on one line: `{"findings": [{"resource", "path", "kind", "message", …}], …}`.
    pub fn to_json(&self) -> String {
        let findings = self.findings.iter().map(|finding| FindingJson {
            resource: finding.resource.as_deref(),
            path: &finding.path,
            kind: finding.kind.name(),
            message: &finding.message,
            attributes: &finding.attributes,
            fix: finding.kind.fix(),
            rules: finding.rules.as_deref(),
        });
        let Self { resources, accepted, .. } = *self;
        setwise_report::json::to_string(&ReportJson {
            format_version: "1.0",
            findings: findings.collect(),
            resources,
            accepted,
        })
    }
}
