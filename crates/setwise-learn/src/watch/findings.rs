//! What was found about each resource, before the state has shown which of its texts are secrets.

use super::ResourceType;
use super::secrets::{Origins, Texts};
use crate::draft::Draft;
use crate::identity::Identity;
use crate::search::Remainder;

/// The most paths that are named for one resource.
const MOST_PLACES: usize = 64;

/// All that was found during one Terraform command.
#[derive(Default)]
pub struct Findings {
    pub(super) resources: Vec<Finding>,
    pub(super) writes: usize,
}

impl Findings {
    /// Whether nothing differed.
    pub fn is_empty(&self) -> bool {
        self.resources.is_empty()
    }

    /// How many resources were created, updated or deleted.
    pub fn writes(&self) -> usize {
        self.writes
    }

    /// Counts a write. The first drops the findings that came from plans alone, since a write is better
    /// evidence.
    pub(super) fn note_write(&mut self) {
        if self.writes == 0 {
            self.resources.clear();
        }
        self.writes += 1;
    }

    pub(super) fn add(&mut self, finding: Finding) {
        if self.writes == 0 || finding.occasion != Occasion::PlanAlone {
            self.resources.push(finding);
        }
    }
}

/// One resource that differed.
pub(super) struct Finding {
    pub(super) type_name: String,
    pub(super) occasion: Occasion,
    pub(super) places: Vec<Place>,
    /// The ways to name it, each with whether its rules work when they are tied to it so.
    pub(super) identities: Vec<(Identity, Origins, bool)>,
    pub(super) drafts: Vec<(Draft, Origins)>,
    pub(super) verdict: Verdict,
}

/// Where the differences showed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Occasion {
    /// In the plan that would follow an apply.
    NextPlan,
    /// In a result that Terraform refuses. After a create, the resource is then tainted.
    InconsistentResult { is_create: bool },
    /// In a plan, with nothing written.
    PlanAlone,
}

/// A path at which Terraform sees a difference.
#[derive(Clone)]
pub(super) struct Place {
    pub(super) path: String,
    /// Where the map keys in the path come from, to check them for secrets.
    pub(super) origins: Origins,
}

pub(super) enum Verdict {
    /// The drafts end every difference.
    Ended(StoredState),
    /// No rule ends these.
    Unended(Vec<Place>),
    /// The differences went by themselves.
    Passed,
    /// The provider would not read or plan the resource again.
    Unwatched,
}

/// What new rules make of the state that was stored without them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum StoredState {
    Settled,
    IsUpdatedOnce,
    IsReplacedOnce,
}

impl Finding {
    pub(super) fn new(
        resource: &ResourceType,
        occasion: Occasion,
        seen: Option<&Remainder>,
        identities: Vec<Identity>,
        texts: &Texts,
    ) -> Self {
        let traced = |identity: Identity| {
            let origins = texts.origins(&identity.values().collect::<Vec<_>>());
            (identity, origins, true)
        };
        Self {
            type_name: resource.name.clone(),
            occasion,
            places: seen.map(|seen| Self::places(seen, texts)).unwrap_or_default(),
            identities: identities.into_iter().map(traced).collect(),
            drafts: Vec::new(),
            verdict: Verdict::Unwatched,
        }
    }

    pub(super) fn places(remainder: &Remainder, texts: &Texts) -> Vec<Place> {
        let causes = remainder.causes().take(MOST_PLACES);
        causes
            .map(|(path, visible)| Place { path: path.clone(), origins: texts.origins(&visible.keys) })
            .collect()
    }

    pub(super) fn set_drafts(&mut self, drafts: Vec<Draft>, texts: &Texts) {
        let traced = |draft: Draft| {
            let origins = texts.origins(&draft.quoted);
            (draft, origins)
        };
        self.drafts = drafts.into_iter().map(traced).collect();
    }
}
