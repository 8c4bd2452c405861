//! Writes a review, or a report on values, as text, Markdown or JSON. It promises nothing: the
//! `setwise` command is its user.
//!
//! It decides nothing, and what it is given holds no secret. All text from an input passes
//! through `Page` or `Sentence`, which keep it from acting on a terminal or on Markdown.

mod addresses;
mod changes;
mod comment;
mod findings;
mod json;
mod lint;
mod markdown;
mod moved;
mod overview;
mod page;
mod relations;
mod remarks;
mod reports;
mod resource;
mod strings;
mod text;
mod truncate;
mod update;
mod value;

use rayon::prelude::*;
use setwise_explain::Review;

pub use lint::lint;
pub use moved::moved;
pub use page::printable;
pub use reports::{differences, json_value, sets, state_survey, texts, violations};

/// How a result is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// For a terminal.
    #[default]
    Text,
    /// One document on one line.
    Json,
    /// For a pull request comment.
    Markdown,
}

/// How a result looks.
#[derive(Clone, Copy, Debug, Default)]
pub struct OutputStyle {
    /// Text, JSON or Markdown.
    pub format: Format,
    /// Colour text with terminal escapes.
    pub color: bool,
    /// Fold nothing: list each resource of a group, each element of a repeated edit, and all drift.
    pub all: bool,
}

/// A review. Markdown takes at most `markdown_limit` bytes.
pub fn review(review: &Review, style: OutputStyle, markdown_limit: usize) -> String {
    match style.format {
        Format::Text => text::write(review, style),
        Format::Json => json::write(review),
        Format::Markdown => comment::write(review, style, markdown_limit),
    }
}

/// `write` of each item, in order, on several threads if the review is large. An item may be a group
/// of many resources, so the number of items does not tell.
fn write_all<I: Sync, T: Send>(review: &Review, items: &[I], write: impl Fn(&I) -> T + Sync) -> Vec<T> {
    const FEW_RESOURCES: usize = 128;
    match review.resources.len() + review.drift.len() {
        ..=FEW_RESOURCES => items.iter().map(write).collect(),
        _ => items.par_iter().map(&write).collect(),
    }
}
