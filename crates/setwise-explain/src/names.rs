//! The fixed words and signs for a review's enums.
//!
//! Those enums are `#[non_exhaustive]`, so only this crate can match them without a wildcard arm,
//! which would give a new variant another one's name.

#![deny(clippy::wildcard_enum_match_arm)]

use crate::{Action, Attention, Bearing, RenameKind, Verdict};

impl Action {
    /// The sign that Terraform puts before a resource with this action.
    pub fn symbol(self) -> &'static str {
        self.words().0
    }

    /// One word for it.
    pub fn verb(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Nothing => (">", "move"),
            Self::Create => ("+", "create"),
            Self::Read => ("<=", "read"),
            Self::Update => ("~", "update"),
            Self::Delete => ("-", "destroy"),
            Self::Replace => ("-/+", "replace"),
            Self::CreateBeforeDestroy => ("+/-", "replace"),
            Self::Forget => (".", "forget"),
            Self::CreateAndForget => ("./+", "replace"),
            Self::Other => ("?", "other"),
        }
    }
}

impl Verdict {
    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Changes => "changes",
            Self::NullAgainstZero => "null_against_zero",
            Self::Noise => "noise",
            Self::Marks => "marks",
            Self::Unexplained => "unexplained",
            Self::Untouched => "untouched",
        }
    }

    /// Why the plan updates the resource, where its changes do not show that.
    pub fn explanation(self) -> Option<&'static str> {
        match self {
            Self::Changes | Self::Untouched => None,
            Self::NullAgainstZero => {
                Some("only null against zero differs, but to this provider that causes an update:")
            }
            Self::Noise => Some("no real change; this noise causes the update:"),
            Self::Marks => Some("no value changes; the update changes what is marked sensitive"),
            Self::Unexplained => Some(
                "no known value changes; the update is for something that a plan does not show, or is recomputed",
            ),
        }
    }
}

impl Attention {
    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Destroys => "destroys",
            Self::Warned => "warned",
            Self::Widens => "widens",
            Self::Unusual => "unusual",
            Self::Ordinary => "ordinary",
            Self::Quiet => "quiet",
        }
    }
}

impl Bearing {
    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Relevant => "relevant",
            Self::Undone => "undone",
            Self::Unrelated => "unrelated",
            Self::Noise => "noise",
        }
    }
}

impl RenameKind {
    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Rename => "rename",
            Self::Shift => "shift",
        }
    }
}
