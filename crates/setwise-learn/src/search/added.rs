//! The rules for keys and elements that the server adds.

use std::collections::{BTreeMap, BTreeSet};

use setwise_model::{Kind, View};
use setwise_rules::Setting;

use super::differences::{Difference, Position, Step, is_vague, path};
use super::literals::{Literal, description, is_named_like_a_default, is_volatile};
use super::problems::Context;
use super::remedies::{HIDES_UNSET, Remedies, UNSET, draft_at, implied, wrong_forecast};
use crate::draft::{Draft, Question};

/// The most keys or elements that one rule may list.
const MOST_LISTED: usize = 512;
/// With more added keys than these in one object, their values are not worth a rule each.
const MOST_DEFAULTS: usize = 4;

/// The keys of one map, or the elements of one collection, that the API has and the plan lacks.
pub(super) struct Added {
    /// The way to the map or collection.
    steps: Vec<Step>,
    forecast: Option<Vec<Draft>>,
    /// Each key, with the rule that makes its value a default, if it looks like one.
    keys: BTreeMap<String, Option<Draft>>,
    elements: BTreeSet<String>,
    quoted: Vec<String>,
    /// The rule that makes the one block that there can be a default.
    single_block: Option<Draft>,
    /// Whether one rule can list all of the added keys or elements.
    can_list: bool,
    /// Nothing in the map or collection is configured.
    is_unset: bool,
    doubt: Option<Question>,
}

impl Added {
    fn steps_of<'d>(difference: &'d Difference<'_>) -> &'d [Step] {
        &difference.steps[..difference.steps.len() - usize::from(difference.position == Position::Entry)]
    }

    pub(super) fn path_of(difference: &Difference<'_>) -> String {
        path(Self::steps_of(difference))
    }

    pub(super) fn new(first: &Difference<'_>, context: &Context<'_>) -> Self {
        let is_single = first.position == Position::Element
            && first.holders[0].is_some_and(|holder| holder.shape().flags.at_most_one || holder.count() == 1)
            && first.holders[1].is_none_or(View::is_null_or_zero)
            && first.sides[0].kind() == Kind::Object;
        let is_limited = first.holders[0].is_some_and(|holder| holder.shape().flags.at_most_one);
        // A block with nothing in it has no description, and a limited one needs none.
        let is_default = is_single && (is_limited || description("", first.sides[0]).is_none());
        Self {
            steps: Self::steps_of(first).to_vec(),
            forecast: wrong_forecast(first, context),
            keys: BTreeMap::new(),
            elements: BTreeSet::new(),
            quoted: Vec::new(),
            single_block: is_default.then(|| implied(first)).flatten(),
            can_list: !is_vague(&first.steps),
            is_unset: context.evidence.write().is_some() && first.document_at.is_none(),
            doubt: None,
        }
    }

    pub(super) fn add(&mut self, difference: &Difference<'_>, context: &Context<'_>) {
        let (api, write) = (difference.sides[0], context.evidence.write());
        let Some(last) = difference.steps.last() else { return };
        self.doubt = self.doubt.or_else(|| context.evidence.doubt_about(difference, context.is_legacy));
        self.is_unset &= difference.holders[1].is_none_or(View::is_null_or_zero);
        self.can_list &= !is_vague(&difference.steps) && self.keys.len() + self.elements.len() < MOST_LISTED;
        if !self.can_list {
        } else if difference.position == Position::Entry {
            let is_changing = write.is_some_and(|write| write.changing.contains(&difference.steps[0].name));
            let is_default = api.shape().is_schemaless() && api.is_scalar() && !is_volatile(&last.name);
            let default = (is_default && !is_changing).then(|| implied(difference)).flatten();
            // One key may have another value in each element.
            let is_other =
                |known: &Option<Draft>| known.as_ref().map(Draft::text) != default.as_ref().map(Draft::text);
            let varies = self.keys.get(&last.name).is_some_and(is_other);
            self.keys.insert(last.name.clone(), default.filter(|_| !varies));
        } else {
            // With only one plan as evidence, an element that nobody configured could be an intruder's.
            match description(&last.name, api).filter(|_| write.is_some() || is_named_like_a_default(api)) {
                Some(Literal { json, quoted }) => {
                    self.elements.insert(json);
                    self.quoted.extend(quoted);
                }
                None => self.can_list = false,
            }
        }
    }

    pub(super) fn path(&self) -> String {
        path(&self.steps)
    }

    /// `is_stand_in`: the API also lacks an element that is planned.
    pub(super) fn remedies(self, is_stand_in: bool) -> Remedies {
        let extra = |keys: Vec<String>| {
            let (seen, hides) =
                ("gains keys that are not configured", "These keys, unless they are configured.");
            (!keys.is_empty())
                .then(|| draft_at(&self.steps, Setting::Extra(keys.clone()), seen, hides).quoting(keys))
        };
        let mut remedies: Remedies = self.single_block.iter().map(|draft| vec![draft.clone()]).collect();
        if self.can_list && !is_stand_in {
            let defaults: Vec<Draft> = self.keys.values().flatten().cloned().collect();
            if (1..=MOST_DEFAULTS).contains(&defaults.len()) {
                let others =
                    self.keys.iter().filter(|(_, default)| default.is_none()).map(|(key, _)| key.clone());
                remedies.push(defaults.into_iter().chain(extra(others.collect())).collect());
            }
            remedies.extend(extra(self.keys.keys().cloned().collect()).map(|draft| vec![draft]));
            let settings: Vec<Setting> = self.elements.iter().cloned().map(Setting::Ignore).collect();
            if let Some(first) = settings.first() {
                let hides = "Every element that matches, unless it is configured, whoever added it.";
                let draft =
                    draft_at(&self.steps, first.clone(), "gains elements that are not configured", hides);
                remedies.push(vec![Draft { settings, ..draft }.quoting(self.quoted.iter().cloned())]);
            }
        }
        if self.is_unset && !is_vague(&self.steps) {
            // Whatever anyone adds later would be hidden too.
            let draft = draft_at(&self.steps, Setting::Computed(true), UNSET, HIDES_UNSET);
            remedies.push(vec![draft.asking(Some(Question::WholeCollection))]);
        }
        let doubted = |drafts: Vec<Draft>| drafts.into_iter().map(|draft| draft.asking(self.doubt)).collect();
        self.forecast.clone().into_iter().chain(remedies.into_iter().map(doubted)).collect()
    }
}
