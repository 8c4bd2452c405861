//! Finds the texts that no spelling makes the same, and that may still be one value to the API, such as
//! `utf-8` and `UTF8`, or `int` and `integer`.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use setwise_model::Kind;
use setwise_rules::{Choice, Setting};

use super::differences::{Difference, Position, Step, is_vague};
use super::literals::{is_partly_masked, is_placeholder, looks_generated, names_a_secret};
use super::problems::Context;
use super::remedies::{draft_at, wrong_forecast};
use crate::chain::Pair;
use crate::draft::{Draft, Question};

const MOST_PAIRS: usize = 32;
const LONGEST_TEXT: usize = 200;

/// The candidates at one path.
#[derive(Default)]
pub(super) struct Synonyms {
    /// The texts of paired values, each with a question if the API's text may not be the server's own
    /// doing.
    paired: BTreeMap<Pair, Option<Question>>,
    /// The texts that are elements without a partner, on each side.
    unpaired: [BTreeSet<String>; 2],
    is_observed: bool,
    /// Another kind of rule is for this path. `None` until the first difference.
    is_excluded: Option<bool>,
}

impl Synonyms {
    pub(super) fn add(&mut self, difference: &Difference<'_>, context: &Context<'_>) {
        let write = context.evidence.write();
        self.is_observed = write.is_some();
        self.is_excluded.get_or_insert_with(|| {
            write.is_some_and(|write| write.follow_prior.contains(&difference.path()))
                || wrong_forecast(difference, context).is_some()
        });
        let texts =
            difference.sides.map(|side| (side.kind() == Kind::String).then(|| side.text().to_owned()));
        match texts {
            _ if self.paired.len() + self.unpaired[0].len() + self.unpaired[1].len() > 2 * MOST_PAIRS => {}
            [Some(api), Some(planned)] => {
                self.paired
                    .insert([api, planned], context.evidence.doubt_about(difference, context.is_legacy));
            }
            _ if difference.position != Position::Element => {}
            texts => self.unpaired.iter_mut().zip(texts).for_each(|(side, text)| side.extend(text)),
        }
    }

    /// `sides` are all texts that differ at the path, in elements that found no partner too.
    pub(super) fn draft(&self, steps: &[Step], sides: &[BTreeSet<String>; 2]) -> Option<Draft> {
        if self.is_excluded == Some(true) || is_vague(steps) || names_a_secret(&steps.last()?.name) {
            return None;
        }
        let mut found: BTreeMap<Pair, Option<Question>> = BTreeMap::new();
        let planned: HashMap<String, &String> =
            sides[1].iter().filter_map(|text| Some((letters(text)?, text))).collect();
        for api in &sides[0] {
            let partner = letters(api).and_then(|letters| planned.get(&letters));
            found.extend(partner.map(|&partner| ([api.clone(), partner.clone()], None)));
        }
        if self.is_observed {
            for (pair, doubt) in &self.paired {
                let is_plain = is_completion(pair) && doubt.is_none();
                found.entry(pair.clone()).or_insert((!is_plain).then_some(Question::Synonym));
            }
            if let [Some(api), Some(planned)] = self.unpaired.each_ref().map(sole) {
                found.entry([api.clone(), planned.clone()]).or_insert(Some(Question::Synonym));
            }
        }
        found.retain(|[api, planned], _| {
            let can_be_written =
                |text: &String| (1..=LONGEST_TEXT).contains(&text.len()) && !looks_generated(text);
            can_be_written(api)
                && can_be_written(planned)
                && !is_placeholder(api)
                && !is_partly_masked(api, planned)
        });
        // Two configured texts with one answer would be made the same as each other.
        let texts: BTreeSet<&String> = found.keys().flatten().collect();
        if found.is_empty() || found.len() > MOST_PAIRS || texts.len() < 2 * found.len() {
            return None;
        }
        let groups = found.keys().map(|[api, planned]| vec![planned.clone(), api.clone()]).collect();
        let (seen, hides) = ("is answered with another text", "A change between these texts, and no other.");
        let draft = draft_at(steps, Setting::Compare(vec![Choice::Same(groups)]), seen, hides)
            .quoting(texts.into_iter().cloned())
            .asking(found.values().find_map(|question| *question));
        Some(Draft { pairs: found.into_keys().collect(), ..draft })
    }
}

fn sole(texts: &BTreeSet<String>) -> Option<&String> {
    texts.first().filter(|_| texts.len() == 1)
}

/// A word without its case and without the marks that join its parts. A mark between two digits stays,
/// unless the text is an address in pairs of hexadecimal digits.
fn letters(text: &str) -> Option<String> {
    let is_mark = |c: char| matches!(c, '-' | '_' | ' ' | ':');
    let is_hexadecimal = text.len() >= 12
        && text.split(is_mark).all(|part| part.len() % 2 == 0 && part.chars().all(|c| c.is_ascii_hexdigit()));
    let mut joined = String::new();
    for part in text.split(is_mark) {
        let are_digits =
            joined.ends_with(|c: char| c.is_ascii_digit()) && part.starts_with(|c: char| c.is_ascii_digit());
        joined.extend((are_digits && !is_hexadecimal).then_some('-'));
        joined.push_str(&part.to_lowercase());
    }
    (joined.contains(char::is_alphabetic) && !text.starts_with('-')).then_some(joined)
}

/// Whether the API's text is the whole configured name with a qualifier, as `refs/heads/main` is `main`.
fn is_completion([api, planned]: &Pair) -> bool {
    const JOINERS: [char; 4] = ['/', ':', '@', '.'];
    let is_name = planned.contains(char::is_alphabetic) && !planned.ends_with(|c: char| c.is_ascii_digit());
    let has_prefix = api.strip_suffix(planned).is_some_and(|head| head.ends_with(['/', ':']));
    has_prefix || (is_name && api.strip_prefix(planned).is_some_and(|tail| tail.starts_with(JOINERS)))
}
