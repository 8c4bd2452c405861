//! The JSON of `diff` and `check`.

use serde::{Serialize, Serializer};
use setwise_model::{self as model, number};
use setwise_reconcile::Op;

use super::{Context, Value, Verbatim, is_false, path_text};
use crate::{self as report, Folded, Inside};

/// Changes and noise, and the paths where the result is less sure.
#[derive(Debug, Serialize)]
pub struct Differences<'a> {
    changes: Listed<'a>,
    noise: Listed<'a>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pairing_bounded: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    maybe_reordered: Vec<String>,
}

impl<'a> From<&'a report::Differences> for Differences<'a> {
    fn from(differences: &'a report::Differences) -> Self {
        let paths =
            |places: &[(Vec<model::Step>, String)]| places.iter().map(|place| path_text(&place.0)).collect();
        Self {
            changes: Listed { all: &differences.listed, is_noise: false },
            noise: Listed { all: &differences.listed, is_noise: true },
            pairing_bounded: paths(&differences.pairing_bounded),
            maybe_reordered: paths(&differences.maybe_reordered),
        }
    }
}

/// Either the real changes or the noise. Each is converted only as it is written.
#[derive(Debug)]
struct Listed<'a> {
    all: &'a [report::Change],
    is_noise: bool,
}

impl Serialize for Listed<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let chosen = self.all.iter().filter(|change| change.noise.is_some() == self.is_noise);
        serializer.collect_seq(chosen.map(Change::from))
    }
}

/// One difference.
#[derive(Debug, Serialize)]
pub struct Change<'a> {
    op: &'static str,
    path: String,
    steps: Vec<Step<'a>>,
    attribute: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    to: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    element: Option<Value<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    before: Option<Value<'a>>,
    #[serde(skip_serializing_if = "is_false")]
    before_unknown: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    after: Option<Value<'a>>,
    #[serde(skip_serializing_if = "is_false")]
    after_unknown: bool,
    #[serde(skip_serializing_if = "is_false")]
    before_absent: bool,
    #[serde(skip_serializing_if = "is_false")]
    after_absent: bool,
    #[serde(skip_serializing_if = "is_false")]
    sensitive: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<&'static str>,
    #[serde(skip_serializing_if = "is_false")]
    forces_replacement: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    folded: Option<&'static str>,
    #[serde(skip_serializing_if = "Context::is_empty")]
    context: Context<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    inside: Option<Differences<'a>>,
}

impl Change<'_> {
    /// For a change that several resources share, each with a context of its own.
    #[must_use]
    pub fn without_context(self) -> Self {
        Self { context: Context::default(), ..self }
    }
}

impl<'a> From<&'a report::Change> for Change<'a> {
    fn from(change: &'a report::Change) -> Self {
        use report::Value::{Absent, Sensitive, Unknown};
        let shown = |side: &'a report::Value, op: Op| {
            (change.op == op && !matches!(side, Unknown | Sensitive)).then(|| Value::from(side))
        };
        let (from, to) =
            if let Op::Move { from, to } = change.op { (Some(from), Some(to)) } else { (None, None) };
        Self {
            op: change.op.name(),
            path: path_text(&change.path),
            steps: steps(&change.path),
            attribute: &change.attribute,
            from,
            to,
            element: shown(&change.before, Op::Remove).or(shown(&change.after, Op::Add)),
            before: shown(&change.before, Op::Update),
            before_unknown: matches!(change.before, Unknown),
            after: shown(&change.after, Op::Update),
            after_unknown: matches!(change.after, Unknown),
            before_absent: change.op == Op::Update && matches!(change.before, Absent),
            after_absent: change.op == Op::Update && matches!(change.after, Absent),
            sensitive: change.sensitive,
            kind: change.noise.map(|noise| noise.name()),
            forces_replacement: change.forces_replacement,
            folded: change.folded.map(|folded| match folded {
                Folded::RepeatsTags => "repeats_tags",
                Folded::Rewritten => "rewritten",
            }),
            context: Context(&change.context),
            inside: change.inside.as_deref().and_then(|inside| match inside {
                Inside::Document(inner) => Some(inner.into()),
                Inside::Lines(_) => None,
            }),
        }
    }
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "lowercase")]
enum Step<'a> {
    Name(&'a str),
    Key(&'a str),
    Index(usize),
    Where(Vec<LabelPart<'a>>),
    Any(bool),
}

#[derive(Debug, Serialize)]
struct LabelPart<'a> {
    attribute: &'a str,
    value: LabelValue<'a>,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
enum LabelValue<'a> {
    Json(Verbatim<'a>),
    Text(&'a str),
}

fn steps<'a>(path: &'a [model::Step]) -> Vec<Step<'a>> {
    let part = |(attribute, json): &'a (String, String)| LabelPart {
        attribute,
        value: if number::is_finite(json) {
            LabelValue::Json(Verbatim(json))
        } else {
            LabelValue::Text(json)
        },
    };
    let step = |step: &'a model::Step| match step {
        model::Step::Field(name) => Step::Name(name),
        model::Step::Key(key) => Step::Key(key),
        model::Step::Index(index) => Step::Index(*index),
        model::Step::Label(parts) => Step::Where(parts.iter().map(part).collect()),
        model::Step::Hidden => Step::Any(true),
    };
    path.iter().map(step).collect()
}

/// The ways in which a result breaks its plan.
#[derive(Debug, Serialize)]
pub struct Violations<'a> {
    violations: Vec<Violation<'a>>,
}

#[derive(Debug, Serialize)]
struct Violation<'a> {
    path: String,
    steps: Vec<Step<'a>>,
    attribute: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    planned: Option<Value<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    applied: Option<Value<'a>>,
    #[serde(skip_serializing_if = "is_false")]
    sensitive: bool,
}

impl<'a> From<&'a [report::Violation]> for Violations<'a> {
    fn from(violations: &'a [report::Violation]) -> Self {
        let violation = |found: &'a report::Violation| {
            let is_shown = !matches!(found.planned, report::Value::Sensitive);
            Violation {
                path: path_text(&found.path),
                steps: steps(&found.path),
                attribute: &found.attribute,
                planned: is_shown.then(|| Value::from(&found.planned)),
                applied: is_shown.then(|| Value::from(&found.applied)),
                sensitive: found.sensitive,
            }
        };
        Self { violations: violations.iter().map(violation).collect() }
    }
}
