//! Reads a policy's statements as what each applies to.
//!
//! Nothing that is written is dropped. A value that only a request or a template will fill in
//! becomes a variable, and a statement that does not follow the grammar is kept as its text.

use setwise_model::View;
use setwise_spelling::JSON;

use super::wildcards::{variable, with_variables};

/// The parts of a statement that say what it applies to, and their negations.
pub(super) const PARTS: [[&str; 2]; 3] =
    [["Action", "NotAction"], ["Resource", "NotResource"], ["Principal", "NotPrincipal"]];

#[derive(Default, PartialEq, Eq, Hash)]
pub(super) struct Policy {
    pub(super) statements: Vec<Statement>,
    /// The position of each in the document, from 1.
    pub(super) numbers: Vec<usize>,
    /// The JSON of the statements that cannot be read, such as `{"Fn::If": …}`, sorted.
    pub(super) unread: Vec<String>,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Statement {
    pub(super) sid: Option<String>,
    pub(super) denies: bool,
    /// As [`PARTS`].
    pub(super) parts: [Part; 3],
    pub(super) conditions: Vec<Condition>,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Part {
    /// It applies to all but the patterns. So does a part that is left out, which has none.
    pub(super) is_negated: bool,
    pub(super) patterns: Vec<Pattern>,
}

#[derive(PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Pattern {
    /// For a principal, with its kind in front, such as `AWS` or `Service`.
    pub(super) shown: String,
    /// As it is compared.
    pub(super) text: String,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Condition {
    pub(super) operator: String,
    pub(super) key: String,
    pub(super) values: Vec<String>,
}

impl Policy {
    /// Reads the object that has the key `Statement`.
    pub(super) fn read(document: View<'_>) -> Self {
        // Under the first version of the language, which is also the default, `${…}` is plain text.
        let has_variables =
            present(document, "Version").is_some_and(|version| version.text() != "2008-10-17");
        let mut policy = Self::default();
        for (number, written) in (1..).zip(present(document, "Statement").into_iter().flat_map(members)) {
            match Statement::read(written, has_variables) {
                Some(statement) => {
                    policy.statements.push(statement);
                    policy.numbers.push(number);
                }
                None => policy.unread.push((JSON.write)(written)),
            }
        }
        policy.unread.sort_unstable();
        policy
    }

    /// Roughly the length of its text.
    pub(super) fn size(&self) -> usize {
        let size = |statement: &Statement| {
            let patterns =
                statement.parts.iter().flat_map(|part| &part.patterns).map(|pattern| &pattern.shown);
            let values = statement.conditions.iter().flat_map(|condition| &condition.values);
            32 + patterns.chain(values).map(|text| text.len() + 3).sum::<usize>()
        };
        self.statements.iter().map(size).sum()
    }
}

fn present<'v>(object: View<'v>, name: &str) -> Option<View<'v>> {
    object.get(name).filter(|value| !value.is_null())
}

/// One value may stand in place of a list.
fn members(value: View<'_>) -> impl Iterator<Item = View<'_>> {
    let list = value.children().filter(move |_| value.is_sequence());
    list.chain((!value.is_sequence()).then_some(value))
}

/// Whether it is an object that a template turns into something else.
fn is_function(value: View<'_>) -> bool {
    value.named().any(|(name, _)| name == "Ref" || name.starts_with("Fn::") || name.starts_with('!'))
}

/// A value as it is shown, and as it is compared.
fn texts(value: View<'_>, has_variables: bool) -> (String, String) {
    if value.is_scalar() {
        (value.text().into(), if has_variables { with_variables(value.text()) } else { value.text().into() })
    } else {
        let json = (JSON.write)(value);
        let text = variable(&json);
        (json, text)
    }
}

impl Statement {
    fn read(written: View<'_>, has_variables: bool) -> Option<Self> {
        let is_known = |name: &str| {
            matches!(name, "Sid" | "Effect" | "Condition") || PARTS.as_flattened().contains(&name)
        };
        if !written.named().all(|(name, _)| is_known(name)) {
            return None;
        }
        let denies = match &*written.get("Effect")?.text().to_ascii_lowercase() {
            "allow" => false,
            "deny" => true,
            _ => return None,
        };
        let [actions, resources, principals] = PARTS.map(|names| Part::read(written, names, has_variables));
        Some(Self {
            sid: written.get("Sid").map(View::text).filter(|sid| !sid.is_empty()).map(str::to_owned),
            denies,
            parts: [actions?, resources?, principals?],
            conditions: present(written, "Condition")
                .map_or(Some(Vec::new()), |all| conditions(all, has_variables))?,
        })
    }
}

fn conditions(by_operator: View<'_>, has_variables: bool) -> Option<Vec<Condition>> {
    let is_plain_object = |value: View<'_>| value.has_names() && !is_function(value);
    if !is_plain_object(by_operator) || !by_operator.children().all(is_plain_object) {
        return None;
    }
    let all = by_operator.named().flat_map(|(operator, by_key)| {
        by_key.named().map(move |(key, values)| Condition {
            operator: operator.into(),
            key: key.into(),
            values: members(values).map(|value| texts(value, has_variables).1).collect(),
        })
    });
    Some(all.collect())
}

impl Part {
    fn read(statement: View<'_>, [name, negation]: [&str; 2], has_variables: bool) -> Option<Self> {
        let [plain, negated] = [name, negation].map(|name| present(statement, name));
        let by_kind: Vec<(&str, View<'_>)> = match plain.or(negated) {
            _ if plain.is_some() && negated.is_some() => return None,
            Some(part) if name == "Principal" && part.has_names() && !is_function(part) => {
                part.named().collect()
            }
            part => part.map(|part| ("", part)).into_iter().collect(),
        };
        let pattern = |kind: &str, value: View<'_>| {
            let (shown, text) = texts(value, has_variables);
            let is_account =
                kind == "AWS" && text.len() == 12 && text.bytes().all(|byte| byte.is_ascii_digit());
            let text = match () {
                () if name == "Action" => text.to_ascii_lowercase(),
                () if is_account => format!("AWS arn:aws:iam::{text}:root"),
                // Both mean anyone.
                () if kind.is_empty() || (kind, &*text) == ("AWS", "*") => text,
                () => format!("{kind} {text}"),
            };
            Pattern { shown: if kind.is_empty() { shown } else { format!("{kind} {shown}") }, text }
        };
        let patterns =
            by_kind.into_iter().flat_map(|(kind, values)| members(values).map(move |own| pattern(kind, own)));
        let mut patterns: Vec<Pattern> = patterns.collect();
        patterns.sort_unstable();
        Some(Self { is_negated: plain.is_none(), patterns })
    }
}
