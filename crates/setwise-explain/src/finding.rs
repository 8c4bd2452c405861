//! What a review finds about a resource or a plan, such as a destroy or a wider policy.
//!
//! Each finding is defined here once: its name, how far up it moves its resource, and the gates
//! that it trips. Ranking, gates, text, Markdown and JSON all read [`Resource::findings`].

#![deny(clippy::wildcard_enum_match_arm)]

use std::borrow::Cow;

use crate::{Action, Attention, Gate, Resource, Verdict, Widening};

/// Something about a resource or a plan that a reviewer or a gate may need to know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Finding<'r> {
    /// A new object is created, other than to replace one that is destroyed.
    Create,
    /// The object is updated in place, for more than noise.
    Update,
    /// A new object takes the place of the old one.
    Replace,
    /// The object is destroyed, replaced or not.
    Destroy,
    /// The object is removed from the state, and left as it is.
    Forget,
    /// The plan has an action that this version of setwise does not know.
    UnknownAction,
    /// The object was changed or deleted outside Terraform.
    Drift,
    /// A policy comes to allow more.
    Widening(&'r Widening),
    /// A risk that Terraform does not mention.
    Warning(&'r Warning),
    /// A difference that may be of a gate's kind, although the review cannot tell.
    Unjudged(&'r Unjudged),
    /// Of a plan: applying it invokes an action, which may change anything.
    Invocation,
    /// Of a plan: a check or condition does not hold.
    FailedCheck,
    /// Of a plan: planning failed.
    FailedPlan,
}

/// A difference that the review cannot judge.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Unjudged {
    /// The path, with attribute names only.
    pub attribute: String,
    /// Why it cannot be judged.
    pub doubt: Doubt,
}

/// Why a difference cannot be judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Doubt {
    /// A policy is sensitive.
    SecretPolicy,
    /// A policy is known only after apply.
    UnknownPolicy,
    /// A policy, or a statement of it, does not follow the grammar.
    UnreadablePolicy,
    /// Comparing two policies reached its bound on work.
    IntricatePolicy,
    /// A policy stays, but what it applies to may change.
    ReattachedPolicy,
    /// Null becomes zero or the reverse, and no schema says that they are the same.
    NullOrZero,
    /// An array changes its order, and no schema says that it is a set.
    MaybeReordered,
    /// A value becomes unknown, and a `dynamic` block may be what sets it.
    MaybeConfigured,
}

impl Doubt {
    /// The gates that it trips, and what a reader is told.
    fn definition(self) -> (&'static [Gate], &'static str) {
        let (policy, update): (&[Gate], &[Gate]) = (&[Gate::Widening], &[Gate::Update]);
        match self {
            Self::SecretPolicy => (policy, "the policy is sensitive, so it could not be judged"),
            Self::UnknownPolicy => {
                (policy, "the policy is known only after apply, so it could not be judged")
            }
            Self::UnreadablePolicy => {
                (policy, "the policy cannot be read in full, so it could not be judged")
            }
            Self::IntricatePolicy => {
                (policy, "the policy is too intricate, so it could not be judged in full")
            }
            Self::ReattachedPolicy => {
                (policy, "a policy may now apply to something else, which could not be judged")
            }
            Self::NullOrZero => (update, "without a schema, null against zero may be a real change"),
            Self::MaybeReordered => (update, "without a schema, another order may be a real change"),
            Self::MaybeConfigured => {
                (update, "it becomes unknown, and a dynamic block may be what changes it")
            }
        }
    }
}

/// A risk that Terraform does not mention.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warning {
    /// Which risk.
    pub kind: WarningKind,
    /// The path, with attribute names only.
    pub attribute: String,
    /// What may happen.
    pub message: String,
}

/// The risks that a review warns of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WarningKind {
    /// An SDKv2 provider may be handed an extra empty element.
    Phantom,
    /// A list element may take a value from the one that had its index before.
    Inherited,
    /// Two elements of a set get one SDK code.
    Collision,
}

impl WarningKind {
    /// Its name in every format.
    pub fn name(self) -> &'static str {
        match self {
            Self::Phantom => "phantom",
            Self::Inherited => "inherited",
            Self::Collision => "collision",
        }
    }
}

struct Definition {
    name: &'static str,
    rank: Option<Attention>,
    gates: &'static [Gate],
}

impl<'r> Finding<'r> {
    fn definition(self) -> Definition {
        let (name, rank, gates): (_, _, &[Gate]) = match self {
            Self::Create => ("create", None, &[Gate::Create]),
            Self::Update => ("update", None, &[Gate::Update]),
            Self::Replace => ("replace", None, &[Gate::Replace]),
            Self::Destroy => ("destroy", Some(Attention::Destroys), &[Gate::Destroy]),
            Self::Forget => ("forget", None, &[Gate::Forget]),
            Self::UnknownAction => (
                "unknown_action",
                None,
                &[Gate::Create, Gate::Update, Gate::Replace, Gate::Destroy, Gate::Forget],
            ),
            Self::Drift => ("drift", None, &[Gate::Drift]),
            Self::Widening(_) => ("wider", Some(Attention::Widens), &[Gate::Widening]),
            Self::Warning(warning) => (warning.kind.name(), Some(Attention::Warned), &[Gate::Warning]),
            Self::Unjudged(unjudged) => ("unjudged", None, unjudged.doubt.definition().0),
            Self::Invocation => ("invocation", None, &[Gate::Action, Gate::Update]),
            Self::FailedCheck => ("failed_check", None, &[Gate::Warning]),
            Self::FailedPlan => ("failed_plan", None, &[Gate::Errored]),
        };
        Definition { name, rank, gates }
    }

    /// Its name in every format.
    pub fn name(self) -> &'static str {
        self.definition().name
    }

    /// How much attention its resource needs, if the finding moves the resource ahead of ordinary
    /// changes.
    pub fn rank(self) -> Option<Attention> {
        self.definition().rank
    }

    /// The gates that it trips.
    pub fn gates(self) -> &'static [Gate] {
        self.definition().gates
    }

    /// The attribute that it is about and a sentence on it, unless the resource's action says it all.
    pub fn detail(self) -> Option<(&'r str, Cow<'r, str>)> {
        match self {
            Self::Create
            | Self::Update
            | Self::Replace
            | Self::Destroy
            | Self::Forget
            | Self::UnknownAction => None,
            Self::Drift | Self::Invocation | Self::FailedCheck | Self::FailedPlan => None,
            Self::Unjudged(unjudged) => Some((&unjudged.attribute, unjudged.doubt.definition().1.into())),
            Self::Widening(widening) => Some((&widening.attribute, widening.to_string().into())),
            Self::Warning(warning) => Some((&warning.attribute, Cow::from(&warning.message))),
        }
    }
}

impl Resource {
    /// What the review found about it: its action, its wider policies, what cannot be judged, its warnings.
    pub fn findings(&self) -> impl Iterator<Item = Finding<'_>> + Clone {
        let is_edited = self.verdict.is_real() || self.verdict == Verdict::Unexplained;
        let of_action: &[Finding<'_>] = match self.action {
            _ if self.bearing.is_some() && (is_edited || self.action.destroys()) => &[Finding::Drift],
            _ if self.bearing.is_some() => &[],
            Action::Create => &[Finding::Create],
            Action::Update if is_edited => &[Finding::Update],
            Action::Delete => &[Finding::Destroy],
            Action::Replace | Action::CreateBeforeDestroy => &[Finding::Replace, Finding::Destroy],
            Action::CreateAndForget => &[Finding::Create, Finding::Replace, Finding::Forget],
            Action::Forget => &[Finding::Forget],
            Action::Other => &[Finding::UnknownAction],
            Action::Nothing | Action::Read | Action::Update => &[],
        };
        let widenings = self.widenings.iter().map(Finding::Widening);
        of_action
            .iter()
            .copied()
            .chain(widenings)
            .chain(self.unjudged.iter().map(Finding::Unjudged))
            .chain(self.warnings.iter().map(Finding::Warning))
    }
}
