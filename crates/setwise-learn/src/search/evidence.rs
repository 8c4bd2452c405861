//! What is known about how a difference arose, and so whether its rule may be live.

use std::collections::{BTreeSet, HashSet};

use setwise_model::{Kind, View};
use setwise_reconcile::Op;
use setwise_rules::Setting;
use setwise_zero::{Comparer, Lens};

use super::differences::{Difference, Position, visit_differences};
use crate::draft::{Draft, Question};

/// Where the differences were seen.
pub(crate) enum Evidence<'a> {
    /// In one plan, where each may also be an edit or drift.
    OnePlan,
    /// Straight after a write.
    Write(Write<'a>),
}

/// What was seen around a create or an update.
pub(crate) struct Write<'a> {
    /// `None` for a create.
    pub(crate) update: Option<Update>,
    /// The top-level attributes whose value changed from one read to the next.
    pub(crate) changing: &'a BTreeSet<String>,
    /// The paths at which Read's answer follows the prior state that it is handed.
    pub(crate) follow_prior: &'a BTreeSet<String>,
}

/// What an update set out to change.
pub(crate) struct Update {
    /// The paths, and the top-level attributes around them.
    written: BTreeSet<String>,
    /// The values of the prior state that the plan replaced or removed.
    replaced: Values,
    /// The same for the state as it was before the refresh, if that was seen.
    edited: Option<Values>,
}

/// Paths, each with the fingerprint of a value there.
type Values = HashSet<(String, u64)>;

fn api_value(difference: &Difference<'_>) -> (String, u64) {
    (difference.path(), Comparer::default().fingerprint(Lens::MEANING, difference.sides[0]))
}

impl Update {
    pub(crate) fn new(stored: Option<View<'_>>, prior: View<'_>, planned: View<'_>) -> Self {
        let (mut written, mut replaced) = (BTreeSet::new(), Values::new());
        visit_differences([prior, planned], &mut |difference| {
            written.extend(difference.steps.first().map(|step| step.name.clone()));
            written.insert(difference.path());
            replaced.insert(api_value(difference));
        });
        let edited = stored.map(|stored| {
            let mut edited = Values::new();
            visit_differences([stored, planned], &mut |difference| _ = edited.insert(api_value(difference)));
            edited
        });
        Self { written, replaced, edited }
    }
}

impl Evidence<'_> {
    pub(super) fn write(&self) -> Option<&Write<'_>> {
        match self {
            Self::OnePlan => None,
            Self::Write(write) => Some(write),
        }
    }

    /// Whether the plan of an update kept the prior value here.
    pub(super) fn is_kept_from_prior(&self, difference: &Difference<'_>) -> bool {
        let update = self.write().and_then(|write| write.update.as_ref());
        update.is_some_and(|update| !update.written.contains(&difference.path()))
    }

    /// The question for a rule that takes the API's value to be the server's own. After an update, it
    /// could also be what the update failed to remove, or what someone added since the plan.
    pub(super) fn doubt_about(&self, difference: &Difference<'_>, is_legacy: bool) -> Option<Question> {
        let update = self.write()?.update.as_ref()?;
        let value = api_value(difference);
        if !update.replaced.contains(&value) {
            // Many updates send only the elements that come and go, and leave the others as they are.
            return (difference.position == Position::Element).then_some(Question::NotWritten);
        }
        // SDKv2 stores the API's answer at once, but for a set. Any other state shows what was configured.
        let is_in_set = difference.collections.iter().any(|(_, sides)| sides[0].kind() == Kind::Set);
        let may_be_lost = match &update.edited {
            None => true,
            Some(edited) if !edited.contains(&value) => false,
            Some(_) if !is_legacy || is_in_set => true,
            // A request that leaves out what is unset or zero removes nothing, and turns no flag off.
            Some(_) => {
                difference.op == Op::Remove
                    || difference.sides[1].is_null_or_zero()
                    || matches!(difference.sides[0].kind(), Kind::Bool | Kind::Int | Kind::Decimal)
            }
        };
        may_be_lost.then_some(Question::NotRemoved)
    }

    /// Adds to the draft any question that the evidence raises whatever the values are, as a single plan
    /// does.
    pub(super) fn weigh(&self, draft: Draft) -> Draft {
        if draft.loses_no_meaning() {
            return draft;
        }
        let Some(write) = self.write() else { return Draft { question: Some(Question::OnePlan), ..draft } };
        let attribute = draft.attribute();
        let is_unwritten = write.update.as_ref().is_some_and(|update| !update.written.contains(attribute));
        let question = match draft.settings[0] {
            Setting::Key(_) | Setting::ZeroDistinct(_) | Setting::Unknown(_) => None,
            _ if is_unwritten => Some(Question::NotWritten),
            _ if draft.hides_a_value() && write.changing.contains(attribute) => Some(Question::StillChanging),
            _ => None,
        };
        draft.asking(question)
    }
}
