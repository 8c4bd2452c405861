//! Sorts the differences of one resource into problems: one for each path and kind of difference.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use setwise_model::{Arena, Builder, View};
use setwise_reconcile::{Noise, Op};

use super::added::Added;
use super::differences::{self, Difference, Position, column, visit_differences};
use super::evidence::Evidence;
use super::remedies::{self, Remedies};
use super::spellings::Columns;
use crate::draft::attribute_of;

/// The most problems that one comparison records. With more, the search could not succeed.
const MOST_PROBLEMS: usize = 256;

/// The plan that the API's value is compared with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Comparison {
    /// The plan that was applied. Terraform calls a difference an inconsistent result.
    Applied,
    /// The plan that the provider makes next, in which every difference makes an update.
    Next,
    /// The planned values of a saved plan, in which only configured values say what is wanted.
    Saved,
}

/// All that bears on the remedies, besides the two values.
pub(crate) struct Context<'a> {
    pub(crate) comparison: Comparison,
    pub(crate) evidence: &'a Evidence<'a>,
    pub(crate) config: View<'a>,
    /// SDKv2 implements the type.
    pub(crate) is_legacy: bool,
}

/// The order in which problems are taken on. A remedy at one stage may end the problems of later ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    /// Texts that may be respelled. That decides which elements pair.
    Spelling,
    /// Elements that find no partner.
    Pairing,
    /// Values that differ.
    Value,
    /// Null against zero, of which SDKv2 makes many around any real change.
    Zero,
    /// Computed values that are planned anew, as they are in any update.
    Computed,
}

impl Stage {
    pub(super) const ALL: [Self; 5] =
        [Self::Spelling, Self::Pairing, Self::Value, Self::Zero, Self::Computed];
}

pub(crate) struct Problem {
    pub(crate) stage: Stage,
    pub(super) remedies: Remedies,
}

/// A configured value that the API did not return, for asking whether Read takes it from the prior state.
pub(crate) struct Probe {
    pub(crate) path: String,
    pub(crate) names: Vec<String>,
    pub(crate) configured: Arena,
}

/// A place in which Terraform sees a difference.
#[derive(Clone)]
pub(crate) struct Visible {
    pub(crate) stage: Stage,
    /// The keys that its path repeats.
    pub(crate) keys: Vec<String>,
}

/// The differences that remain under some rules.
#[derive(Default)]
pub(crate) struct Remainder {
    /// By a name that stays the same from one trial to the next.
    pub(crate) problems: BTreeMap<String, Problem>,
    /// By path.
    pub(crate) visible: BTreeMap<String, Visible>,
    pub(crate) probes: Vec<Probe>,
    /// Terraform would refuse the result of the apply.
    pub(crate) is_inconsistent: bool,
    /// The next plan replaces the resource.
    pub(crate) replaces: bool,
}

impl Remainder {
    /// Compares the API's value with the planned one.
    pub(crate) fn between(sides: [View<'_>; 2], context: &Context<'_>) -> Self {
        let mut sorter = Sorter {
            context,
            remainder: Self::default(),
            columns: Columns::default(),
            added: BTreeMap::new(),
            lacking: HashSet::new(),
            has_zero: HashMap::new(),
        };
        visit_differences(sides, &mut |difference| sorter.add(difference));
        sorter.finish()
    }

    /// Notes a difference in a top-level attribute, unless one is known there.
    pub(crate) fn ensure_visible(&mut self, attribute: &str) {
        let inside = format!("{attribute}.");
        if !self.visible.range(inside.clone()..).next().is_some_and(|(path, _)| path.starts_with(&inside)) {
            self.visible.entry(attribute.into()).or_insert(Visible { stage: Stage::Value, keys: Vec::new() });
        }
    }

    /// A copy of only the differences that Terraform sees.
    pub(crate) fn outline(&self) -> Self {
        Self { visible: self.visible.clone(), ..Self::default() }
    }

    /// Whether the result is consistent and the next plan empty.
    pub(crate) fn is_settled(&self) -> bool {
        self.visible.is_empty()
    }

    /// Whether every difference that Terraform sees here is also in `other`.
    pub(super) fn is_within(&self, other: &Self) -> bool {
        self.visible.keys().all(|path| other.visible.contains_key(path))
    }

    /// The places that make the update, without those that only follow from them.
    pub(crate) fn causes(&self) -> impl Iterator<Item = (&String, &Visible)> {
        let earliest = self.visible.values().map(|visible| visible.stage).min();
        self.visible.iter().filter(move |(_, visible)| Some(visible.stage) == earliest)
    }

    /// The top-level attributes that differ.
    pub(crate) fn attributes(&self) -> BTreeSet<String> {
        self.visible.keys().map(|path| attribute_of(path).to_owned()).collect()
    }
}

struct Sorter<'c> {
    context: &'c Context<'c>,
    remainder: Remainder,
    columns: Columns,
    /// The keys and elements that only the API has, by the problem's name.
    added: BTreeMap<String, Added>,
    /// The paths of the collections in which the API lacks a planned element.
    lacking: HashSet<String>,
    /// By path, whether the configuration spells out a zero there.
    has_zero: HashMap<String, bool>,
}

impl Sorter<'_> {
    fn stage(&self, difference: &Difference<'_>) -> Option<Stage> {
        let (comparison, is_legacy) = (self.context.comparison, self.context.is_legacy);
        let is_unknown = difference.sides[1].is_unknown();
        match (comparison, difference.noise) {
            (Comparison::Applied, _) => (!is_unknown).then_some(Stage::Value),
            (Comparison::Next, _) if is_unknown => Some(Stage::Computed),
            (Comparison::Next, Some(Noise::Computed)) => Some(Stage::Computed),
            (Comparison::Next, Some(Noise::Zero)) if is_legacy => Some(Stage::Zero),
            (Comparison::Next, _) => Some(Stage::Value),
            (Comparison::Saved, None) => (!is_unknown).then_some(Stage::Value),
            (Comparison::Saved, Some(noise)) => (noise == Noise::Zero && !is_legacy).then_some(Stage::Value),
        }
    }

    fn add(&mut self, difference: &Difference<'_>) {
        let Some(stage) = self.stage(difference) else { return };
        if difference.document_at.is_none() {
            let visible = Visible { stage, keys: differences::keys(&difference.steps) };
            let known = self.remainder.visible.entry(difference.path()).or_insert(visible);
            known.stage = known.stage.min(stage);
        }
        if difference.is_opened && difference.sides[1].is_sensitive() {
            self.note("document", stage, difference, remedies::secret_document);
        }
        if difference.is_opened || difference.noise == Some(Noise::Spelling) || difference.steps.is_empty() {
            return;
        }
        let [api, planned] = difference.sides;
        let is_element = difference.position == Position::Element;
        if stage == Stage::Computed {
            return self.note("computed", stage, difference, remedies::planned_anew);
        } else if matches!(difference.op, Op::Move { .. }) {
            return self.note("order", stage, difference, remedies::reordered);
        } else if api.is_null_or_zero() && planned.is_null_or_zero() && !is_element {
            return self.note("zero", stage, difference, remedies::zero);
        }
        self.columns.add(difference, self.context);
        let is_holder_empty = difference.holders[0].is_none_or(|holder| holder.is_null_or_zero());
        if self.is_unconfigured(difference) {
            self.unconfigured(difference);
        } else if api.is_null() && difference.position != Position::Attribute && is_holder_empty {
            difference.of_holder().into_iter().for_each(|whole| self.unreturned(&whole));
        } else if api.is_null() && is_element {
            // No rule hides an element that the API lacks: that would be a lost write.
            self.lacking.insert(difference.path());
            self.note("unpaired", Stage::Pairing, difference, remedies::unpaired);
            self.note("lacking", stage, difference, |_, _| Remedies::new());
        } else {
            self.unreturned(difference);
        }
    }

    /// SDKv2 plans a zero for what is not configured, so only the configuration tells the two apart.
    fn is_unconfigured(&mut self, difference: &Difference<'_>) -> bool {
        let planned = difference.sides[1];
        let may_be_unset = self.context.is_legacy
            && self.context.comparison != Comparison::Saved
            && difference.position == Position::Attribute
            && difference.document_at.is_none();
        let has_zero = || {
            let configured = column(self.context.config, &difference.names());
            configured.iter().any(|value| value.is_null_or_zero() && !value.is_null())
        };
        planned.is_null()
            || (planned.is_null_or_zero()
                && may_be_unset
                && !*self.has_zero.entry(difference.path()).or_insert_with(has_zero))
    }

    fn unconfigured(&mut self, difference: &Difference<'_>) {
        if difference.position == Position::Attribute {
            return self.note("unset", Stage::Value, difference, remedies::unset);
        }
        let id = self.name("added", &Added::path_of(difference));
        if self.added.len() < MOST_PROBLEMS || self.added.contains_key(&id) {
            let added = self.added.entry(id).or_insert_with(|| Added::new(difference, self.context));
            added.add(difference, self.context);
        }
    }

    fn unreturned(&mut self, difference: &Difference<'_>) {
        let known = self.remainder.problems.len();
        self.note("value", Stage::Value, difference, remedies::unreturned);
        let can_probe = self.context.evidence.write().is_some()
            && difference.document_at.is_none()
            && difference.position != Position::Element;
        if self.remainder.problems.len() > known && can_probe {
            let names = difference.names().into_iter().map(str::to_owned).collect();
            let probe = Builder::detach(difference.sides[1]).map(|configured| Probe {
                path: difference.path(),
                names,
                configured,
            });
            self.remainder.probes.extend(probe);
        }
    }

    fn name(&self, kind: &str, path: &str) -> String {
        let is_result = self.context.comparison == Comparison::Applied;
        format!("{} {kind} {path}", if is_result { "result" } else { "plan" })
    }

    /// The first difference of its kind at a path decides the remedies.
    fn note(
        &mut self,
        kind: &str,
        stage: Stage,
        difference: &Difference<'_>,
        remedies: fn(&Difference<'_>, &Context<'_>) -> Remedies,
    ) {
        let id = self.name(kind, &difference.path());
        if self.remainder.problems.len() < MOST_PROBLEMS && !self.remainder.problems.contains_key(&id) {
            let mut remedies = remedies(difference, self.context);
            if stage == Stage::Value {
                // Null against zero, and order, hide less than a value that is never planned.
                let position = if matches!(kind, "zero" | "order") { remedies.len() } else { 0 };
                remedies.splice(position..position, remedies::wrong_forecast(difference, self.context));
            }
            self.insert(id, stage, remedies);
        }
    }

    fn insert(&mut self, id: String, stage: Stage, remedies: Remedies) {
        let weigh =
            |drafts: Vec<_>| drafts.into_iter().map(|draft| self.context.evidence.weigh(draft)).collect();
        self.remainder
            .problems
            .insert(id, Problem { stage, remedies: remedies.into_iter().map(weigh).collect() });
    }

    fn finish(mut self) -> Remainder {
        for (id, added) in std::mem::take(&mut self.added) {
            // An element that stands in for a planned one is not the server's own.
            let is_stand_in = self.lacking.contains(&added.path());
            self.insert(id, Stage::Value, added.remedies(is_stand_in));
        }
        for (stage, draft) in std::mem::take(&mut self.columns).drafts(self.context) {
            let id = self.name(if stage == Stage::Spelling { "spelling" } else { "synonym" }, &draft.path);
            self.insert(id, stage, vec![vec![draft]]);
        }
        self.remainder.is_inconsistent = self.context.comparison == Comparison::Applied;
        self.remainder
    }
}
