//! `ignore-case`, `trim`, `semicolon` and `unquote`: spellings that drop or fold single characters.

use setwise_model::{Spelling, fold_case};

pub(crate) struct IgnoreCase;

impl Spelling for IgnoreCase {
    fn canonical(&self, text: &str) -> Option<String> {
        Some(fold_case(text).into())
    }
}

pub(crate) struct Trim;

impl Spelling for Trim {
    fn canonical(&self, text: &str) -> Option<String> {
        Some(text.trim().into())
    }
}

/// A statement without the semicolons that end it, and the white space among them.
pub(crate) struct Semicolon;

impl Spelling for Semicolon {
    fn canonical(&self, text: &str) -> Option<String> {
        Some(text.trim_end_matches(|c: char| c == ';' || c.is_whitespace()).into())
    }
}

/// Text without one pair of quotes around the whole of it.
pub(crate) struct Unquote;

impl Spelling for Unquote {
    fn canonical(&self, text: &str) -> Option<String> {
        const QUOTES: [char; 3] = ['"', '\'', '`'];
        // `"a"."b"` is two quoted names, and the inner quotes of `'"a"'` are part of the text.
        let inside = |quote: char| {
            let inner = text.strip_prefix(quote)?.strip_suffix(quote)?;
            (!inner.contains(quote) && !inner.starts_with(QUOTES)).then_some(inner)
        };
        Some(QUOTES.into_iter().find_map(inside).unwrap_or(text).into())
    }
}
