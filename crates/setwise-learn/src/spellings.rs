//! The spelling, if any, under which the API's texts are the configured ones.

use std::collections::{BTreeMap, BTreeSet};

use setwise_model::{Kind, Notation, Shape, Spelling, Type, View};
use setwise_reconcile::Op;
use setwise_rules::{Choice, Name, Setting};
use setwise_spelling::{JSON, YAML, compile};

use super::differences::{Difference, step_into};
use super::remedies::Remedy;
use super::{Evidence, rule};

/// Those that hide least come first.
const NAMED: [(Name, &str); 11] = [
    (Name::Trim, "white space at either end"),
    (Name::Number, "how a number is written"),
    (Name::Ip, "how an address is written"),
    (Name::Time, "the zone in which an instant is written"),
    (Name::Duration, "the units in which a duration is written"),
    (Name::Quantity, "the units in which a quantity is written"),
    (Name::Float32, "the digits that a 32-bit float cannot hold"),
    (Name::IgnoreCase, "letter case"),
    (Name::Json, "the layout and key order of the JSON"),
    (Name::Policy, "the layout of the policy, and the order of its statements and lists"),
    (Name::Yaml, "the layout, key order and comments of the YAML"),
];
const SEPARATORS: [&str; 4] = [",", ";", "\n", " "];
/// How the full name of a resource begins, where its last part alone may be configured.
const LINKS: [&str; 4] = ["https://", "projects/", "/subscriptions/", "arn:"];
/// Texts of one path that are compared. More would not change the choice.
const MOST_TEXTS: usize = 256;

/// The texts that differ at one path, the API's first.
#[derive(Default)]
struct Texts {
    sides: [BTreeSet<String>; 2],
    is_secret: bool,
    /// The schema says that they are numbers.
    are_numbers: bool,
}

/// The differing texts of a resource type, by path.
#[derive(Default)]
pub(super) struct Columns(BTreeMap<String, Texts>);

impl Columns {
    /// An element without a partner may lack one only because of its spelling, so all its texts count.
    pub(super) fn add(&mut self, difference: &Difference<'_>) {
        if !matches!(difference.op, Op::Move { .. }) {
            for (side, &value) in difference.sides.iter().enumerate() {
                self.add_value(difference.path(), side, value);
            }
        }
    }

    fn add_value(&mut self, path: String, side: usize, value: View<'_>) {
        if value.shape().flags.output {
        } else if matches!(value.kind(), Kind::String | Kind::Int | Kind::Decimal) {
            self.0.entry(path).or_default().add(side, value);
        } else {
            for (index, child) in value.children().enumerate() {
                let step = value.has_names().then(|| format!(".{}", step_into(value, value.name(index))));
                self.add_value(format!("{path}{}", step.unwrap_or_default()), side, child);
            }
        }
    }

    /// For each path, the spelling that explains most, or else the one that opens its documents.
    pub(super) fn remedies(&self) -> impl Iterator<Item = Remedy> {
        self.0.iter().filter_map(|(path, texts)| {
            let found = texts.best().or_else(|| texts.notation().map(Candidate::named))?;
            let is_reordering = matches!(found.choices[0], Choice::Split(_));
            Some(Remedy {
                rule: rule(path.clone(), Setting::Compare(found.choices)),
                keys: Vec::new(),
                evidence: if is_reordering { Evidence::Likely } else { Evidence::Plain },
                hides: format!("A change of only {}.", found.hides),
            })
        })
    }
}

struct Candidate {
    choices: Vec<Choice>,
    hides: String,
}

impl Candidate {
    fn named(name: Name) -> Self {
        let hides = NAMED.iter().find(|entry| entry.0 == name).map_or("", |entry| entry.1);
        Self { choices: vec![Choice::Named(name)], hides: hides.into() }
    }

    fn removing(pattern: String, hides: String) -> Self {
        Self { choices: vec![Choice::Replace { pattern, with: String::new() }], hides }
    }

    fn then(&self, name: Name) -> Self {
        let next = Self::named(name);
        Self {
            choices: [&self.choices[..], &next.choices].concat(),
            hides: format!("{}, or {}", self.hides, next.hides),
        }
    }
}

impl Texts {
    fn add(&mut self, side: usize, value: View<'_>) {
        self.is_secret |= value.is_sensitive();
        self.are_numbers |= matches!(value.shape().ty, Type::Number);
        if self.sides[side].len() < MOST_TEXTS {
            self.sides[side].insert(value.text().into());
        }
    }

    fn all(&self) -> impl Iterator<Item = &str> {
        self.sides.iter().flatten().map(String::as_str)
    }

    fn best(&self) -> Option<Candidate> {
        let scored = self.candidates().into_iter().map(|found| (self.explained_by(&found), found));
        scored
            .rev()
            .filter(|(explained, _)| *explained > 0)
            .max_by_key(|(explained, _)| *explained)
            .map(|(_, found)| found)
    }

    fn candidates(&self) -> Vec<Candidate> {
        if self.sides.iter().any(BTreeSet::is_empty) {
            return Vec::new();
        } else if self.are_numbers {
            return vec![Candidate::named(Name::Float32)];
        }
        let notation = self.notation();
        // Almost any text is YAML, and a number is JSON.
        let fits = |name: Name| !matches!(name, Name::Json | Name::Policy | Name::Yaml) || notation.is_some();
        let mut found: Vec<Candidate> =
            NAMED.iter().filter(|entry| fits(entry.0)).map(|entry| Candidate::named(entry.0)).collect();
        if notation.is_some() {
            // Text that differs in outer white space alone today will differ in layout tomorrow.
            found.remove(0);
            return found;
        }
        let mut patterns = Vec::new();
        for (end, pattern, hides) in [('.', r"\.$", "a final dot"), ('/', "/$", "a final slash")] {
            if self.all().any(|text| text.ends_with(end)) {
                patterns.push(Candidate::removing(pattern.into(), hides.into()));
            }
        }
        patterns.extend(self.link().map(|prefix| {
            Candidate::removing(format!("^{}", escaped(prefix)), "the link before a name".into())
        }));
        for separator in
            SEPARATORS.into_iter().filter(|separator| self.all().any(|text| text.contains(separator)))
        {
            patterns.push(Candidate {
                choices: vec![Choice::Split(separator.into())],
                hides: "the order of its members".into(),
            });
        }
        let mut combined: Vec<Candidate> =
            patterns.iter().map(|pattern| pattern.then(Name::IgnoreCase)).collect();
        combined.extend(
            patterns
                .iter()
                .filter(|pattern| matches!(pattern.choices[0], Choice::Split(_)))
                .map(|split| split.then(Name::Ip)),
        );
        combined.push(Candidate::named(Name::Trim).then(Name::IgnoreCase));
        found.into_iter().chain(patterns).chain(combined).collect()
    }

    /// What one side has before the other's whole text. It would be part of the rule.
    fn link(&self) -> Option<&str> {
        let is_link = |text: &&String| !self.is_secret && LINKS.iter().any(|start| text.starts_with(start));
        [(0, 1), (1, 0)].into_iter().find_map(|(long, short)| {
            self.sides[long].iter().filter(is_link).find_map(|link| {
                let mut cuts = link.match_indices(['/', ':']).map(|(at, _)| link.split_at(at + 1));
                cuts.find(|(prefix, name)| {
                    prefix.len() > "https://".len() && !name.is_empty() && self.sides[short].contains(*name)
                })
                .map(|cut| cut.0)
            })
        })
    }

    /// The notation in which each side has a text that holds an object or array.
    fn notation(&self) -> Option<Name> {
        let holds = |notation: Notation, looks: fn(&str) -> bool| {
            let is_document = |text: &String| {
                looks(text)
                    && (notation.parse)(text)
                        .is_some_and(|value| View::root(&value, Shape::dynamic()).count() > 0)
            };
            self.sides.iter().all(|texts| texts.iter().any(is_document))
        };
        if holds(JSON, |text| text.trim_start().starts_with(['{', '['])) {
            Some(if self.all().any(|text| text.contains("\"Statement\"")) {
                Name::Policy
            } else {
                Name::Json
            })
        } else {
            holds(YAML, |text| text.contains('\n') || text.starts_with('{')).then_some(Name::Yaml)
        }
    }

    /// How many of the API's texts are a configured one only under the candidate.
    fn explained_by(&self, candidate: &Candidate) -> usize {
        let Ok(compiled) = compile(&candidate.choices) else { return 0 };
        let form = |text: &String| match (&compiled.spelling, compiled.notation) {
            (_, Some(notation)) => notation.canonical(text),
            (spelling, None) => spelling.as_ref()?.canonical(text),
        };
        let [api, configured] = &self.sides;
        let forms: BTreeSet<String> = configured.difference(api).filter_map(form).collect();
        api.difference(configured).filter_map(form).filter(|form| forms.contains(form)).count()
    }
}

fn escaped(text: &str) -> String {
    text.chars().flat_map(|c| r"\.+*?()|[]{}^$".contains(c).then_some('\\').into_iter().chain([c])).collect()
}
