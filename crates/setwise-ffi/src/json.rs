//! Pieces of the JSON results.

use std::fmt::Display;

pub(crate) fn quoted(text: &str) -> String {
    serde_json::to_string(text).unwrap_or_default()
}

/// An array of members that display as JSON.
pub(crate) fn array(members: impl IntoIterator<Item = impl Display>) -> String {
    format!("[{}]", members.into_iter().map(|member| member.to_string()).collect::<Vec<_>>().join(","))
}
