//! What a reviewer needs to know of a plan, as plain data.

use setwise_model::Step;
use setwise_report::{Attribute, Differences, Value};

use crate::{Action, Breach, Gate, Move, Rename, Summary, Unjudged, Warning, Widening};

/// The findings on one or more plans.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Review {
    /// Each plan as a whole.
    pub plans: Vec<Plan>,
    /// Each resource that is changed, read, moved or imported, in the order of the plans.
    pub resources: Vec<Resource>,
    /// All of [`Self::resources`], with the same change said once, and what matters first.
    pub items: Vec<Item>,
    /// The resources that refresh found changed outside Terraform.
    pub drift: Vec<Resource>,
    /// The outputs that change.
    pub outputs: Vec<Output>,
    /// The objects that only change their address, if either address is selected.
    pub renames: Vec<Rename>,
    /// The `moved` blocks for those of them that are no shift.
    pub moves: Vec<Move>,
    /// The requested gates that the plans fail.
    pub breaches: Vec<Breach>,
    /// What trips a gate, but passes because it was accepted by name.
    pub accepted: Vec<Breach>,
    /// The `--accept` entries that were not needed.
    pub unused_acceptances: Vec<(Gate, String)>,
    /// The closing count, of everything, whatever was selected.
    pub summary: Summary,
    /// What applying would do to the selected part.
    pub conclusion: Conclusion,
    /// What limits this review.
    pub notes: Vec<Note>,
    /// The address patterns that match nothing in the plans, changed or not.
    pub unmatched: Vec<String>,
    /// What is allowed but risky in the rules.
    pub rule_warnings: Vec<String>,
}

/// What applying would do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Conclusion {
    /// Nothing.
    #[default]
    NoChanges,
    /// It only records drift in the state.
    UpdatesState,
    /// Something, or planning failed.
    Changes,
}

/// The facts about one plan other than its resources and outputs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Plan {
    /// The name that it was given, with its line if it shares a file.
    pub name: String,
    /// Planning failed part of the way.
    pub errored: bool,
    /// Another plan will be needed after this one.
    pub incomplete: bool,
    /// The changes that must wait for that plan.
    pub deferred: Vec<Deferral>,
    /// The checks and conditions that do not hold.
    pub failed_checks: Vec<FailedCheck>,
    /// The actions that applying will invoke.
    pub invocations: Vec<Invocation>,
}

/// A change that must wait for a later plan.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Deferral {
    /// The resource.
    pub address: String,
    /// Terraform's code for why.
    pub reason: String,
}

/// A check or condition that does not hold.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FailedCheck {
    /// The check, or what has the condition.
    pub address: String,
    /// Its different error messages.
    pub messages: Vec<String>,
}

/// An action that applying will invoke.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Invocation {
    /// The action.
    pub address: String,
    /// The resource whose change invokes it, if it was not asked for directly.
    pub trigger: Option<String>,
    /// What it is invoked with.
    pub arguments: Value,
}

/// One resource, or several with the same actions and the same real changes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Item {
    /// Positions in [`Review::resources`], ascending.
    pub members: Vec<usize>,
    /// How much it matters.
    pub attention: Attention,
}

/// Why a change needs a reviewer's attention, from the most to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Attention {
    /// It destroys an object.
    Destroys,
    /// It has a warning.
    Warned,
    /// It widens a policy.
    Widens,
    /// It is unlike the other changes of a plan that is mostly routine.
    Unusual,
    /// It is a real change.
    Ordinary,
    /// It changes no object: a read, a move, an import, or an update that is only noise.
    Quiet,
}

/// A resource instance, and what the plan does to it or what refresh found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Resource {
    /// Its plan's position in [`Review::plans`].
    pub plan: usize,
    /// Its address. An instance key that holds a secret is `(sensitive)`.
    pub address: String,
    /// Its type.
    pub type_name: String,
    /// What happens.
    pub action: Action,
    /// The same, as the plan spells it.
    pub actions: Vec<String>,
    /// Its address before a move.
    pub previous_address: Option<String>,
    /// The key of a deposed object, left by an earlier replacement.
    pub deposed: Option<String>,
    /// Terraform's code for why it chose the action.
    pub reason: Option<String>,
    /// For an import, the ID; it is empty if unknown or secret.
    pub importing: Option<String>,
    /// The paths that force a replacement.
    pub replace_paths: Vec<Vec<Step>>,
    /// Whether it was read with a schema.
    pub has_schema: bool,
    /// Whether it really changes.
    pub verdict: Verdict,
    /// What differs. A created or destroyed resource is one addition or removal with an empty path.
    pub differences: Differences,
    /// Unchanged attributes of its own, if a reader needs them.
    pub context: Vec<Attribute>,
    /// Risks that Terraform does not mention.
    pub warnings: Vec<Warning>,
    /// For drift, what it has to do with the plan.
    pub bearing: Option<Bearing>,
    /// For a planned change, whether it undoes drift.
    pub undoes_drift: bool,
    /// For a planned change, whether it only respells values, as a perpetual diff often does.
    pub looks_perpetual: bool,
    /// Where a policy of its own comes to allow more.
    pub widenings: Vec<Widening>,
    /// The differences that may be of a gate's kind, although the review cannot tell.
    pub unjudged: Vec<Unjudged>,
    /// The root resources whose change makes it change, or defers its read, selected or not.
    pub caused_by: Vec<String>,
    /// The positions in [`Review::resources`] of those for which it is such a root.
    pub effects: Vec<usize>,
    /// If its object seems to move to another address, that rename's position in [`Review::renames`].
    pub leaves_by: Option<usize>,
    /// If an object seems to move to this address, that rename's position in [`Review::renames`].
    pub arrives_by: Option<usize>,
}

/// Whether a resource really changes, and if not, why the plan lists it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// It really changes.
    Changes,
    /// It really changes, but only from null to zero or back, which its provider tells apart.
    NullAgainstZero,
    /// It has only noise.
    Noise,
    /// No value changes, only what is marked sensitive.
    Marks,
    /// No known value changes: the update is for something that a plan does not show.
    Unexplained,
    /// It is only moved or imported.
    Untouched,
}

impl Verdict {
    /// Whether the resource really changes.
    pub fn is_real(self) -> bool {
        matches!(self, Self::Changes | Self::NullAgainstZero)
    }
}

/// What drift has to do with the plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Bearing {
    /// A planned change may follow from it, or it is all that the plan is about.
    Relevant,
    /// The plan puts back exactly what it changed.
    Undone,
    /// The plan does not depend on it. The last apply may have caused it, through another resource.
    Unrelated,
    /// It is only noise, which is neither listed nor counted unless all noise is asked for.
    Noise,
}

/// An output of a root module that changes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output {
    /// Its plan's position in [`Review::plans`].
    pub plan: usize,
    /// Its name.
    pub name: String,
    /// What happens.
    pub action: Action,
    /// The same, as the plan spells it.
    pub actions: Vec<String>,
    /// What differs.
    pub differences: Differences,
    /// Its value, if it is created or removed.
    pub whole: Option<Value>,
}

/// Something that limits a review.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Note {
    /// There were no schemas.
    NoSchema,
    /// The schemas lack these types.
    MissingTypes(Vec<String>),
    /// Values of this type do not fit its schema.
    Misfit {
        /// The type.
        type_name: String,
        /// The first thing that does not fit.
        sign: String,
    },
    /// Only some addresses were asked for.
    Selection,
}
