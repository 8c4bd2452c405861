//! The action that a plan takes on a resource, such as create or replace, and the counts for the line
//! `Plan: 1 to add, …`.

use setwise_wire::Mode;
use setwise_wire::plan::{Change, Resource};

/// What a plan does to a resource or an output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// Nothing, but it may be moved or imported.
    Nothing,
    /// It is created.
    Create,
    /// A data source is read during apply.
    Read,
    /// It is updated in place.
    Update,
    /// It is destroyed.
    Delete,
    /// It is destroyed, then created.
    Replace,
    /// A new object is created, then the old one destroyed.
    CreateBeforeDestroy,
    /// It is removed from state, and not destroyed.
    Forget,
    /// A new object is created, and the old one is left as it is.
    CreateAndForget,
    /// An action that this version of setwise does not know.
    Other,
}

impl Action {
    pub(crate) fn of(change: &Change<'_>) -> Self {
        let mut actions = change.actions.iter().map(|action| &**action);
        match [actions.next(), actions.next(), actions.next()] {
            [Some("no-op"), None, _] => Self::Nothing,
            [Some("create"), None, _] => Self::Create,
            [Some("read"), None, _] => Self::Read,
            [Some("update"), None, _] => Self::Update,
            [Some("delete"), None, _] => Self::Delete,
            [Some("forget"), None, _] => Self::Forget,
            [Some("delete"), Some("create"), None] => Self::Replace,
            [Some("create"), Some("delete"), None] => Self::CreateBeforeDestroy,
            [Some("create"), Some("forget"), None] | [Some("forget"), Some("create"), None] => {
                Self::CreateAndForget
            }
            _ => Self::Other,
        }
    }

    /// Whether an object is destroyed, replaced or not.
    pub fn destroys(self) -> bool {
        matches!(self, Self::Delete | Self::Replace | Self::CreateBeforeDestroy)
    }

    /// Whether a new object takes the place of the old one.
    pub fn replaces(self) -> bool {
        matches!(self, Self::Replace | Self::CreateBeforeDestroy | Self::CreateAndForget)
    }
}

/// Whether a review lists the resource. Like Terraform, it leaves out no-ops, and data sources that are
/// only dropped from state.
pub(crate) fn is_worth_showing(resource: &Resource<'_>) -> bool {
    match Action::of(&resource.change) {
        Action::Nothing => resource.change.importing.is_some() || moved_from(resource).is_some(),
        Action::Delete => resource.mode == Mode::Managed,
        _ => true,
    }
}

pub(crate) fn moved_from<'r>(resource: &'r Resource<'_>) -> Option<&'r str> {
    resource.previous_address.as_deref().filter(|previous| *previous != resource.address)
}

/// The closing count, as Terraform makes it. A replacement is an addition and a destruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// Resources to import.
    pub import: usize,
    /// To create.
    pub add: usize,
    /// To update in place.
    pub change: usize,
    /// To destroy.
    pub destroy: usize,
    /// To remove from state.
    pub forget: usize,
    /// Actions to invoke.
    pub invoke: usize,
}

impl Summary {
    pub(crate) fn count(&mut self, resource: &Resource<'_>) {
        if resource.mode == Mode::Managed {
            let does = |action: &str| usize::from(resource.change.actions.iter().any(|own| own == action));
            self.import += usize::from(resource.change.importing.is_some());
            self.add += does("create");
            self.change += does("update");
            self.destroy += does("delete");
            self.forget += does("forget");
        }
    }
}
