//! What a plan does to a resource, in words, and how many resources it does what to.

use setwise_model::push_quoted;
use setwise_wire::Mode;
use setwise_wire::plan::{Change, Resource, Section};

use crate::render::{Mark, Tone};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    Nothing,
    Create,
    Read,
    Update,
    Delete,
    Replace,
    CreateBeforeDestroy,
    Forget,
    /// A new object is created, and the old one is left as it is.
    CreateAndForget,
    /// One that a later Terraform has added.
    Other,
}

impl Action {
    pub(super) fn of(change: &Change<'_>) -> Self {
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

    /// Terraform also keeps quiet about dropping a data source from state.
    pub(super) fn is_worth_showing(resource: &Resource<'_>) -> bool {
        match Self::of(&resource.change) {
            Self::Nothing => resource.change.importing.is_some() || moved_from(resource).is_some(),
            Self::Delete => resource.mode == Mode::Managed,
            _ => true,
        }
    }

    pub(super) fn mark(self) -> Mark {
        match self {
            Self::Nothing => Mark::MOVE,
            Self::Create => Mark::ADD,
            Self::Read => Mark("<=", Tone::Moved),
            Self::Update => Mark::UPDATE,
            Self::Delete => Mark::REMOVE,
            Self::Replace => Mark("-/+", Tone::Removed),
            Self::CreateBeforeDestroy => Mark("+/-", Tone::Removed),
            Self::Forget => Mark(".", Tone::Removed),
            Self::CreateAndForget => Mark("./+", Tone::Removed),
            Self::Other => Mark("?", Tone::Alarm),
        }
    }

    pub(super) fn destroys(self) -> bool {
        matches!(self, Self::Delete | Self::Replace | Self::CreateBeforeDestroy)
    }

    /// One word, for a table.
    pub(super) fn verb(self, resource: &Resource<'_>) -> &'static str {
        match self {
            Self::Nothing if resource.change.importing.is_some() => "import",
            Self::Nothing => "move",
            Self::Create => "create",
            Self::Read => "read",
            Self::Update => "update",
            Self::Delete => "destroy",
            Self::Replace | Self::CreateBeforeDestroy | Self::CreateAndForget => "replace",
            Self::Forget => "forget",
            Self::Other => "other",
        }
    }
}

pub(super) fn moved_from<'r>(resource: &'r Resource<'_>) -> Option<&'r str> {
    resource.previous_address.as_deref().filter(|previous| *previous != resource.address)
}

/// What to say after a resource's address. `forcing` are the attributes that force a replacement.
pub(super) fn remarks(
    section: Section,
    resource: &Resource<'_>,
    forcing: &[String],
    import_id: Option<&str>,
) -> Vec<String> {
    let action = Action::of(&resource.change);
    let what = match action {
        Action::Delete if section == Section::Drift => "deleted".into(),
        Action::Delete => "destroyed".into(),
        Action::Read => "read during apply".into(),
        Action::Replace => "replaced".into(),
        Action::CreateBeforeDestroy => "replaced, creating first".into(),
        Action::Forget => "removed from state, not destroyed".into(),
        Action::CreateAndForget => "replaced, leaving the old object".into(),
        Action::Other => resource.change.actions.join(", then "),
        _ => String::new(),
    };
    let forced = (!forcing.is_empty()).then(|| format!("forced by {}", forcing.join(", ")));
    let why = resource
        .reason
        .as_deref()
        .filter(|&code| code != "replace_because_cannot_update" || forced.is_none())
        .map(reason);
    let causes: Vec<String> = why.into_iter().chain(forced).collect();
    let mut remarks = Vec::new();
    remarks.extend(
        resource.deposed.as_ref().map(|key| format!("deposed object {key}, left by an earlier replacement")),
    );
    remarks.extend(
        moved_from(resource)
            .filter(|_| section == Section::Changes)
            .map(|previous| format!("moved from {previous}")),
    );
    remarks.extend(import_id.map(|id| {
        let mut remark = String::from("imported");
        if !id.is_empty() {
            remark.push_str(" from ");
            push_quoted(&mut remark, id);
        }
        remark
    }));
    match (what.is_empty(), causes.is_empty()) {
        (true, _) => remarks.extend(causes),
        (false, true) => remarks.push(what),
        (false, false) => remarks.push(format!("{what}: {}", causes.join("; "))),
    }
    remarks
}

fn reason(code: &str) -> String {
    let known = match code {
        "replace_because_tainted" => "it is tainted",
        "replace_because_cannot_update" => "the provider cannot update it in place",
        "replace_by_request" => "requested with -replace",
        "replace_by_triggers" => "triggered by replace_triggered_by",
        "delete_because_no_resource_config" => "not in the configuration",
        "delete_because_no_module" => "its module instance is not in the configuration",
        "delete_because_wrong_repetition" => "its key does not suit the resource's count or for_each",
        "delete_because_count_index" => "its index is beyond count",
        "delete_because_each_key" => "its key is not in for_each",
        "delete_because_no_move_target" => "it was moved to an address that is not in the configuration",
        "delete_because_enabled_false" => "it is not enabled",
        "read_because_config_unknown" => "its configuration holds unknown values",
        "read_because_dependency_pending" => "it depends on something with pending changes",
        "read_because_check_nested" => "it is in a check block",
        other => return other.replace('_', " "),
    };
    known.into()
}

/// The closing count, as Terraform makes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Tally {
    pub(super) import: usize,
    pub(super) add: usize,
    pub(super) change: usize,
    pub(super) destroy: usize,
    pub(super) forget: usize,
}

impl Tally {
    pub(super) fn of<'r>(resources: impl Iterator<Item = &'r Resource<'r>>) -> Self {
        let mut tally = Self::default();
        for resource in resources.filter(|resource| resource.mode == Mode::Managed) {
            let does = |action: &str| usize::from(resource.change.actions.iter().any(|own| own == action));
            tally.import += usize::from(resource.change.importing.is_some());
            tally.add += does("create");
            tally.change += does("update");
            tally.destroy += does("delete");
            tally.forget += does("forget");
        }
        tally
    }

    pub(super) fn sentence(self) -> String {
        let optional = |count: usize, text: String| if count > 0 { text } else { String::new() };
        let Self { import, add, change, destroy, forget } = self;
        let (import, forget) = (
            optional(import, format!("{import} to import, ")),
            optional(forget, format!(", {forget} to forget")),
        );
        format!("Plan: {import}{add} to add, {change} to change, {destroy} to destroy{forget}.")
    }
}
