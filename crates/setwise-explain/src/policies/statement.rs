//! A policy's statements, as what each applies to.

use setwise_model::View;

/// The parts of a statement that say what it applies to, and their negations.
pub(super) const PARTS: [[&str; 2]; 3] =
    [["Action", "NotAction"], ["Resource", "NotResource"], ["Principal", "NotPrincipal"]];

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Statement<'p> {
    pub(super) sid: Option<&'p str>,
    pub(super) denies: bool,
    /// As [`PARTS`].
    pub(super) parts: [Part<'p>; 3],
    pub(super) conditions: Vec<Condition<'p>>,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Part<'p> {
    /// It applies to all but the patterns. So does a part that is left out, which has none.
    pub(super) is_negated: bool,
    pub(super) patterns: Vec<Pattern<'p>>,
}

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Pattern<'p> {
    /// For a principal, such as `AWS` or `Service`.
    pub(super) kind: &'p str,
    pub(super) written: &'p str,
    /// As it is compared.
    pub(super) text: String,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Condition<'p> {
    pub(super) operator: &'p str,
    pub(super) key: &'p str,
    pub(super) values: Vec<&'p str>,
}

impl<'p> Statement<'p> {
    /// A policy may lie inside a larger document, such as a template.
    pub(super) fn collect(document: View<'p>, found: &mut Vec<Self>) {
        match document.get("Statement") {
            Some(statements) => found.extend(statements.children().filter_map(Self::read)),
            None => document.children().for_each(|child| Self::collect(child, found)),
        }
    }

    fn read(written: View<'p>) -> Option<Self> {
        let operators = written.get("Condition").into_iter().flat_map(View::named);
        let conditions = operators.flat_map(|(operator, keys)| {
            keys.named().map(move |(key, values)| Condition {
                operator,
                key,
                values: values.children().map(View::text).collect(),
            })
        });
        Some(Self {
            sid: written.get("Sid").map(View::text).filter(|sid| !sid.is_empty()),
            denies: written.get("Effect")?.text().eq_ignore_ascii_case("Deny"),
            parts: PARTS.map(|names| Part::read(written, names)),
            conditions: conditions.collect(),
        })
    }
}

impl<'p> Part<'p> {
    fn read(statement: View<'p>, [name, negation]: [&str; 2]) -> Self {
        let [plain, negated] =
            [name, negation].map(|name| statement.get(name).filter(|part| !part.is_null()));
        let by_kind: Vec<(&str, View<'_>)> = match plain.or(negated) {
            Some(part) if part.has_names() => part.named().collect(),
            part => part.map(|part| ("", part)).into_iter().collect(),
        };
        let pattern = |kind: &'p str, written: &'p str| {
            let is_account =
                kind == "AWS" && written.len() == 12 && written.bytes().all(|byte| byte.is_ascii_digit());
            let text = match () {
                () if name == "Action" => written.to_ascii_lowercase(),
                () if is_account => format!("AWS arn:aws:iam::{written}:root"),
                // Both mean anyone.
                () if kind.is_empty() || (kind, written) == ("AWS", "*") => written.into(),
                () => format!("{kind} {written}"),
            };
            Pattern { kind, written, text }
        };
        let patterns = by_kind
            .into_iter()
            .flat_map(|(kind, values)| values.children().map(move |value| pattern(kind, value.text())));
        let mut patterns: Vec<Pattern<'_>> = patterns.collect();
        patterns.sort_unstable();
        Self { is_negated: plain.is_none(), patterns }
    }
}
