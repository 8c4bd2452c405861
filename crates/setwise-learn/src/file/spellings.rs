//! Merges new spellings with those that a file already has at the same path.
//!
//! Of two `compare` keys for one attribute, the later replaces the earlier. So a new one must include the
//! spellings of the one that it overrides, and a narrower one that is to stay in force must gain the new
//! spellings.

use std::collections::{BTreeMap, HashMap, HashSet};

use setwise_rules::{Choice, Rule, Setting, matches_pattern};

use super::source::Source;
use super::{Addition, Fate, canonical_only};
use crate::chain::{self, Pair};

/// What to do for some additions.
pub(super) enum Placement {
    /// Nothing is left to append, and this is the result.
    Settled(Fate),
    /// Append this rule, whose `compare` is complete.
    Append(Addition),
}

/// Positions among the additions, with what to do for them.
type Placements = Vec<(Vec<usize>, Placement)>;

/// The `compare` rules of the file that reach one type and path.
#[derive(Default)]
struct InForce {
    /// The last for all resources and elements, by its position.
    general_rule: Option<usize>,
    general: Vec<Choice>,
    /// The later ones that have `only` or `where`, each with its position.
    narrower: Vec<(usize, Rule)>,
    /// For each alternative of their `only`, the spellings of the last of them that has it.
    by_resource: HashMap<String, Vec<Choice>>,
}

/// Extends the rules of the file where it can, and says what to append.
pub(super) fn place(source: &mut Source<'_>, additions: &[Addition]) -> Placements {
    // By type and path. In each, live rules for the type come first, since the others build on them.
    type Groups = BTreeMap<(bool, Vec<String>), Vec<usize>>;
    let mut places: BTreeMap<(&str, &str), Groups> = BTreeMap::new();
    let asked: HashSet<String> = source.questions.iter().flat_map(each_spelling).collect();
    let mut placements = Placements::new();
    for (index, Addition { rule, question, .. }) in additions.iter().enumerate() {
        // The question in the file may hold other spellings too, which were in force when it was written.
        if question.is_some()
            && spellings(rule).is_some()
            && each_spelling(rule).iter().all(|one| asked.contains(one))
        {
            placements.push((vec![index], Placement::Settled(Fate::WasAsked)));
        } else if spellings(rule).is_some() {
            let groups = places.entry((rule.resource.as_deref().unwrap_or("*"), &rule.path)).or_default();
            groups.entry((question.is_some(), rule.only.clone())).or_default().push(index);
        }
    }
    let mut by_path: HashMap<String, Vec<usize>> = HashMap::new();
    for (index, rule) in source.rules.iter().enumerate().filter(|(_, rule)| spellings(rule).is_some()) {
        by_path.entry(if rule.path.contains('*') { "*" } else { &rule.path }.into()).or_default().push(index);
    }
    for ((type_name, path), groups) in places {
        let mut near: Vec<usize> =
            [path, "*"].iter().filter_map(|&key| by_path.get(key)).flatten().copied().collect();
        near.sort_unstable();
        near.dedup();
        let mut in_force = InForce::among(source, &near, type_name, path);
        for members in groups.into_values() {
            in_force.add(source, additions, members, &mut placements);
        }
    }
    placements
}

fn spellings(rule: &Rule) -> Option<&[Choice]> {
    chain::in_settings(&rule.settings)
}

/// One text for each spelling of the rule and each resource that it is tied to.
fn each_spelling(rule: &Rule) -> Vec<String> {
    let mut resources: Vec<_> = rule.only.iter().map(|only| canonical_only(only).ok()).collect();
    resources.extend(resources.is_empty().then_some(None));
    // A list of spellings can hold only one notation, so all notations count as the same.
    let (choices, notation) = chain::without_notation(spellings(rule).unwrap_or_default());
    let choices = choices.chunks(1).map(chain::to_text).chain(notation.map(|_| None));
    let place = (&rule.resource, &rule.path);
    choices
        .flat_map(|choice| resources.iter().map(move |only| format!("{place:?}{only:?}{choice:?}")))
        .collect()
}

impl InForce {
    fn among(source: &Source<'_>, positions: &[usize], type_name: &str, path: &str) -> Self {
        let mut found = Self::default();
        for &index in positions {
            let rule = &source.rules[index];
            if !rule.is_for(type_name) || !matches_pattern(&rule.path, path) {
            } else if rule.only.is_empty() && rule.condition.is_none() {
                let general = spellings(rule).unwrap_or_default().to_vec();
                found = Self { general_rule: Some(index), general, ..Self::default() };
            } else {
                found.note_resources(rule);
                found.narrower.push((index, rule.clone()));
            }
        }
        found
    }

    fn note_resources(&mut self, rule: &Rule) {
        let resources = rule
            .only
            .iter()
            .filter(|_| rule.condition.is_none())
            .filter_map(|only| canonical_only(only).ok());
        self.by_resource.extend(resources.map(|only| (only, spellings(rule).unwrap_or_default().to_vec())));
    }

    /// `members` are additions for the same resources, and are all live or all commented out.
    fn add(
        &mut self,
        source: &mut Source<'_>,
        additions: &[Addition],
        members: Vec<usize>,
        out: &mut Placements,
    ) {
        let first = &additions[members[0]];
        let own = first.rule.only.first().and_then(|only| self.by_resource.get(&canonical_only(only).ok()?));
        let earlier = own.unwrap_or(&self.general).clone();
        let mut joined = Joined { choices: earlier.clone(), ..Joined::default() };
        let (members, clashing): (Vec<usize>, Vec<usize>) =
            members.into_iter().partition(|&index| joined.add(&additions[index]));
        out.push((clashing, Placement::Settled(Fate::Clashes)));
        if joined.comments.is_empty() {
            return out.push((members, Placement::Settled(Fate::WasLive)));
        }
        let appended = |rule: &Rule, choices: Vec<Choice>| {
            let (resource, path) = (first.rule.resource.clone(), first.rule.path.clone());
            let rule = Rule { resource, path, settings: vec![Setting::Compare(choices)], ..rule.clone() };
            Placement::Append(Addition { rule, comments: joined.comments.clone(), ..first.clone() })
        };
        if first.question.is_some() || !first.rule.only.is_empty() {
            if first.question.is_none() {
                self.note_resources(&Rule {
                    settings: vec![Setting::Compare(joined.choices.clone())],
                    ..first.rule.clone()
                });
            }
            return out.push((members, appended(&first.rule, joined.choices.clone())));
        }
        let can_extend = |source: &Source<'_>, index: usize| {
            let rule = &source.rules[index];
            rule.resource == first.rule.resource && rule.path == first.rule.path && source.can_extend(index)
        };
        let in_place = self.general_rule.filter(|&index| can_extend(source, index));
        in_place.iter().for_each(|&index| source.extend(index, joined.choices.clone(), &joined.comments));
        let placement = in_place.map_or_else(
            || appended(&first.rule, joined.choices.clone()),
            |_| Placement::Settled(Fate::Added),
        );
        out.push((members, placement));
        // Once one rule is appended, each after it must be too, to keep their order.
        let mut stays = in_place.is_some();
        for (index, mut rule) in std::mem::take(&mut self.narrower) {
            let own = spellings(&rule).unwrap_or_default();
            let choices = chain::extend(own, &joined.choices, &joined.pairs).unwrap_or_else(|| own.to_vec());
            rule.settings = vec![Setting::Compare(choices.clone())];
            self.note_resources(&rule);
            stays &= can_extend(source, index);
            if stays {
                source.extend(index, choices, &joined.comments);
            } else {
                out.push((Vec::new(), appended(&rule, choices)));
            }
        }
        self.general = joined.choices;
    }
}

/// A list of spellings as it grows.
#[derive(Default)]
struct Joined {
    choices: Vec<Choice>,
    /// Some of the pairs that it makes the same. A later spelling must keep them so.
    pairs: Vec<Pair>,
    /// Those of the additions that changed it.
    comments: Vec<String>,
}

impl Joined {
    /// Whether the list now does what the addition asks for.
    fn add(&mut self, addition: &Addition) -> bool {
        let pairs = [&self.pairs[..], &addition.pairs].concat();
        let added = spellings(&addition.rule).unwrap_or_default();
        let Some(choices) = chain::extend(&self.choices, added, &pairs) else { return false };
        if self.choices.is_empty() || chain::to_text(&choices) != chain::to_text(&self.choices) {
            self.comments.extend_from_slice(&addition.comments);
            (self.choices, self.pairs) = (choices, pairs);
        }
        true
    }
}
