//! Finds the spellings under which the API's texts are the configured ones.
//!
//! The texts that differ at one path are compared as two sets, since an element may lack a partner only
//! because of its spelling. Lists of up to three spellings are tried, shortest first, and a list is
//! lengthened only by a spelling that changes some text.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use setwise_explain::is_widened_float;
use setwise_model::{Kind, Notation, Shape, Type, View};
use setwise_rules::{Choice, Name, Setting};
use setwise_spelling::{JSON, YAML, compile};

use super::candidates::{BROADEST, CANDIDATES, Candidate};
use super::differences::{Difference, Step};
use super::problems::{Context, Stage};
use super::remedies::draft_at;
use super::synonyms::Synonyms;
use crate::chain::{self, Pair};
use crate::draft::{Draft, Question};

/// The most paths, and texts at one path, that are examined. More would not change the choice.
const MOST_PATHS: usize = 256;
const MOST_TEXTS: usize = 256;
/// With more bytes than this at one path, spellings are tried only one at a time.
const MOST_COMBINED: usize = 16 << 10;

/// The differing texts of a resource, by path.
#[derive(Default)]
pub(super) struct Columns(BTreeMap<String, Texts>);

/// The texts that differ at one path.
struct Texts {
    steps: Vec<Step>,
    /// The API's, and the planned ones.
    sides: [BTreeSet<String>; 2],
    is_secret: bool,
    /// The schema says that they are numbers.
    are_numbers: bool,
    /// Some text on one side is a number on the other, in a place that has no schema.
    has_quoted_number: bool,
    synonyms: Synonyms,
}

/// Spellings, with the pairs that they make the same.
type Explanation = (Vec<Candidate>, Vec<Pair>);

impl Columns {
    pub(super) fn add(&mut self, difference: &Difference<'_>, context: &Context<'_>) {
        let mut steps = difference.steps.clone();
        for (side, &value) in difference.sides.iter().enumerate() {
            self.add_value(&mut steps, side, value);
        }
        if let Some(texts) = self.0.get_mut(&difference.path()) {
            let [api, planned] = difference.sides;
            texts.has_quoted_number |=
                api.is_scalar() && api.kind() != Kind::Bool && api.text() == planned.text();
            texts.synonyms.add(difference, context);
        }
    }

    fn add_value(&mut self, steps: &mut Vec<Step>, side: usize, value: View<'_>) {
        if !matches!(value.kind(), Kind::String | Kind::Int | Kind::Decimal) {
            for (index, child) in
                value.children().enumerate().filter(|(_, child)| !child.shape().flags.output)
            {
                let length = steps.len();
                steps.extend(value.has_names().then(|| Step::to(value, value.name(index))));
                self.add_value(steps, side, child);
                steps.truncate(length);
            }
            return;
        }
        let path = super::differences::path(steps);
        if self.0.len() < MOST_PATHS || self.0.contains_key(&path) {
            let texts = self.0.entry(path).or_insert_with(|| Texts::at(steps.clone()));
            texts.is_secret |= value.is_sensitive();
            texts.are_numbers |= matches!(value.shape().ty, Type::Number);
            if texts.sides[side].len() < MOST_TEXTS {
                texts.sides[side].insert(value.text().into());
            }
        }
    }

    /// For each path, the spellings that explain most, or else the texts that may be synonyms.
    pub(super) fn drafts(self, context: &Context<'_>) -> Vec<(Stage, Draft)> {
        let is_observed = context.evidence.write().is_some();
        let mut drafts = Vec::new();
        for mut texts in self.0.into_values().filter(|texts| texts.sides.iter().all(|side| !side.is_empty()))
        {
            let [api, planned] = &texts.sides;
            texts.sides =
                [api.difference(planned).cloned().collect(), planned.difference(api).cloned().collect()];
            drafts.extend(texts.explain(is_observed).map(|found| (Stage::Spelling, texts.draft(found))));
            let synonyms = texts.synonyms.draft(&texts.steps, &texts.sides);
            drafts.extend(synonyms.filter(|_| !texts.is_secret).map(|draft| (Stage::Value, draft)));
        }
        drafts
    }
}

impl Texts {
    fn at(steps: Vec<Step>) -> Self {
        let (sides, synonyms) = Default::default();
        Self { steps, sides, is_secret: false, are_numbers: false, has_quoted_number: false, synonyms }
    }

    fn all(&self) -> impl Iterator<Item = &str> {
        self.sides.iter().flatten().map(String::as_str)
    }

    fn most_pairs(&self) -> usize {
        self.sides[0].len().min(self.sides[1].len())
    }

    fn draft(&self, (list, pairs): Explanation) -> Draft {
        let what = list.iter().map(|candidate| candidate.hides).collect::<Vec<_>>().join(", and ");
        let choices = list.iter().map(|candidate| candidate.choice.clone()).collect();
        let seen = format!("is answered in another spelling, which differs in {what}");
        let draft =
            draft_at(&self.steps, Setting::Compare(choices), &seen, &format!("A change of only {what}."));
        let keeps_secrets_apart = draft.loses_no_meaning()
            || list.iter().all(|candidate| candidate.is(Name::Trim) || candidate.is(Name::Yaml));
        let link = self.link().filter(|_| list.iter().any(|candidate| candidate.hides == LINK));
        Draft { pairs, ..draft }
            .quoting(link.map(str::to_owned))
            .asking((self.is_secret && !keeps_secrets_apart).then_some(Question::Secret))
    }

    fn explain(&self, is_observed: bool) -> Option<Explanation> {
        if self.has_quoted_number {
            return Some((vec![Candidate::named(Name::Number, "whether a number is in quotes")], Vec::new()));
        } else if self.sides.iter().any(BTreeSet::is_empty) {
            return None;
        } else if self.are_numbers {
            let rounding = CANDIDATES.iter().filter(|candidate| candidate.is(Name::Float32));
            return self.best(&rounding.collect::<Vec<_>>(), is_observed);
        }
        // A document is opened even if its layout does not explain it, since rules may apply inside it.
        let opened = |candidate: Candidate| {
            let list = vec![candidate];
            let pairs = self.forms(&list).map(|forms| self.pairs(&forms)).unwrap_or_default();
            (list, pairs)
        };
        if self.holds(JSON, |text| text.trim_start().starts_with(['{', '['])) {
            let json = opened(Candidate::named(Name::Json, "the layout and key order of the JSON"));
            let needs_more =
                json.1.len() < self.sides[0].len() && self.all().any(|text| text.contains("\"Statement\""));
            let hides = "the layout of the policy, and the order of its statements and lists";
            return Some(if needs_more { opened(Candidate::named(Name::Policy, hides)) } else { json });
        }
        let link = self.link().map(|prefix| Candidate::replacing(&format!("^{}", escaped(prefix)), "", LINK));
        let explained = |found: &Option<Explanation>| found.as_ref().map_or(0, |(_, pairs)| pairs.len());
        let mut found = None;
        for breadth in 0..=BROADEST {
            let candidates = CANDIDATES.iter().chain(&link).filter(|candidate| candidate.breadth <= breadth);
            if explained(&found) < self.most_pairs() {
                let wider = self.best(&candidates.collect::<Vec<_>>(), is_observed);
                found = if explained(&wider) > explained(&found) { wider } else { found };
            }
        }
        // Indentation and the order of lines mean something in YAML.
        let is_only_trimmed =
            found.as_ref().is_some_and(|(list, _)| list.iter().all(|one| one.is(Name::Trim)));
        if !is_only_trimmed
            && self.holds(YAML, |text| text.trim_end().contains('\n') || text.starts_with('{'))
        {
            return Some(opened(Candidate::named(
                Name::Yaml,
                "the layout, key order and comments of the YAML",
            )));
        }
        // In one plan, two secrets that are not the same text are two secrets.
        found.filter(|_| is_observed || !self.is_secret)
    }

    /// The shortest list that explains most.
    fn best(&self, candidates: &[&Candidate], is_observed: bool) -> Option<Explanation> {
        let longest = if self.all().map(str::len).sum::<usize>() > MOST_COMBINED { 1 } else { 3 };
        let mut known = HashSet::from([self.all().map(str::to_owned).collect::<Vec<_>>()]);
        let (mut lists, mut best) = (vec![Vec::new()], None::<Explanation>);
        for _ in 0..longest {
            for shorter in std::mem::take(&mut lists) {
                for &candidate in candidates {
                    // Splitting lets later spellings reach each member, even if it changes no text itself.
                    let splits = |separator: &String| {
                        shorter.is_empty() && self.all().any(|text| text.contains(separator))
                    };
                    let opens = matches!(&candidate.choice, Choice::Split(separator) if splits(separator));
                    let list: Vec<Candidate> = shorter.iter().chain([candidate]).cloned().collect();
                    let Some(forms) = self.forms(&list) else { continue };
                    let pairs = self.pairs(&forms);
                    if !self.is_sound(&list, &pairs, is_observed) || !(known.insert(forms) || opens) {
                        continue;
                    } else if pairs.len() == self.most_pairs() {
                        return Some((list, pairs));
                    } else if pairs.len() > best.as_ref().map_or(0, |(_, most)| most.len()) {
                        best = Some((list.clone(), pairs));
                    }
                    lists.push(list);
                }
            }
        }
        best
    }

    /// The form of each of the API's texts, and then of each planned one.
    fn forms(&self, list: &[Candidate]) -> Option<Vec<String>> {
        let compiled = compile(&list.iter().map(|one| one.compiled.clone()).collect::<Vec<_>>()).ok()?;
        Some(self.all().map(|text| chain::form(&compiled, text)).collect())
    }

    fn pairs(&self, forms: &[String]) -> Vec<Pair> {
        let (api, planned) = forms.split_at(self.sides[0].len());
        let planned: HashMap<&String, &String> = planned.iter().zip(&self.sides[1]).collect();
        let partnered =
            api.iter().zip(&self.sides[0]).filter_map(|(form, text)| Some((text, *planned.get(form)?)));
        // A text that is answered as nothing was not respelled.
        partnered
            .filter(|(api, _)| !api.is_empty())
            .map(|(api, planned)| [api.clone(), planned.clone()])
            .collect()
    }

    /// Digits in a text may be a version or an account, where 15.1 is not 15.10. So two numbers are one
    /// only if a float rounded the one to the other, or the API was seen to rewrite it.
    fn is_sound(&self, list: &[Candidate], pairs: &[Pair], is_observed: bool) -> bool {
        let has = |name: Name| list.iter().any(|candidate| candidate.is(name));
        let is_version = self.steps.last().is_some_and(|step| step.name.to_lowercase().contains("version"));
        pairs.iter().all(|[api, planned]| {
            let texts = [api.trim(), planned.trim()];
            let are_two_numbers = texts[0] != texts[1] && texts.iter().all(|text| is_number(text));
            match () {
                () if has(Name::Float32) => is_widened_float(texts),
                () if has(Name::Number) => is_observed && !is_version,
                () => !are_two_numbers,
            }
        })
    }

    /// The prefix that one side has before the other's whole text, if it looks like a self link or an
    /// ARN, as `projects/p/zones/` does.
    fn link(&self) -> Option<&str> {
        let is_link = |prefix: &str| match prefix.split_once("://") {
            Some((_, rest)) => rest.contains('/'),
            None => prefix.starts_with("arn:") || prefix.trim_start_matches('/').matches('/').count() >= 2,
        };
        [(0, 1), (1, 0)].into_iter().filter(|_| !self.is_secret).find_map(|(long, short)| {
            self.sides[long].iter().filter(|text| text.len() <= 2048).find_map(|link| {
                let mut cuts = link.match_indices(['/', ':']).map(|(at, _)| link.split_at(at + 1));
                let is_name = |name: &str| !name.is_empty() && self.sides[short].contains(name);
                cuts.find(|(prefix, name)| is_link(prefix) && is_name(name)).map(|(prefix, _)| prefix)
            })
        })
    }

    /// Whether each side has a text that holds an object or array in this notation.
    fn holds(&self, notation: Notation, looks: fn(&str) -> bool) -> bool {
        let is_document = |text: &String| {
            let parsed = looks(text).then(|| (notation.parse)(text)).flatten();
            parsed.is_some_and(|value| !View::root(&value, Shape::dynamic()).is_scalar())
        };
        self.sides.iter().all(|texts| texts.iter().any(is_document))
    }
}

fn is_number(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit()) && text.parse::<f64>().is_ok()
}

const LINK: &str = "the link before a name";

fn escaped(text: &str) -> String {
    text.chars().flat_map(|c| r"\.+*?()|[]{}^$".contains(c).then_some('\\').into_iter().chain([c])).collect()
}
