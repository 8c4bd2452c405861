//! Results as text for people. All text from an input passes through [`Page`], which keeps
//! it from acting on a terminal or on Markdown.

mod changes;
pub(crate) mod markdown;
mod page;
mod strings;
mod value;

pub(crate) use changes::{Listing, list_changes};
pub(crate) use page::{Mark, Page, Tone, push_printable};
pub(crate) use value::{inline, list_whole, path_text};

/// `1 element`, `2 elements`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
