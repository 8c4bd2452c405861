//! Escapes text from a plan for Markdown, so that it cannot become a link, a mention or HTML.
//!
//! A [`Sentence`] keeps our own words apart from the plan's, and can be written as plain text or as
//! Markdown.

use std::fmt::Write;

use crate::printable;

/// Lines in a fence that none of them can close.
pub(crate) fn fenced(language: &str, lines: &str) -> String {
    let fence = "`".repeat(longest_backticks(lines).max(2) + 1);
    format!("{fence}{language}\n{lines}{fence}\n")
}

/// Text for HTML, in which no character has a meaning.
pub(crate) fn escaped(text: &str) -> String {
    let printable = printable(text);
    let mut out = String::with_capacity(printable.len());
    let is_word = |c: Option<char>| c.is_some_and(char::is_alphanumeric);
    for (index, c) in printable.char_indices() {
        // An underscore inside a word starts no emphasis.
        let in_word = c == '_'
            && is_word(printable[..index].chars().next_back())
            && is_word(printable[index + 1..].chars().next());
        if c.is_ascii_punctuation()
            && !in_word
            && !matches!(c, '.' | ',' | '-' | '"' | '\'' | '/' | '(' | ')' | ';' | '[' | ']')
        {
            _ = write!(out, "&#{};", u32::from(c));
        } else {
            out.push(c);
        }
    }
    out
}

/// Text as a code span, in which GitHub finds neither links nor mentions.
pub(crate) fn code(text: &str) -> String {
    let text = printable(text);
    let ticks = "`".repeat(longest_backticks(&text) + 1);
    let pad =
        if text.is_empty() || text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']) { " " } else { "" };
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

/// Markdown for a table cell, which a bar would end even inside a code span.
pub(crate) fn cell(markdown: &str) -> String {
    markdown.replace('|', "\\|")
}

fn longest_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// Our own words, and text from a plan between them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Sentence(Vec<Piece>);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Piece {
    Words(String),
    Quoted(String),
}

impl Sentence {
    pub(crate) fn of(words: impl Into<String>) -> Self {
        Self::default().words(words)
    }

    /// Adds words that do not come from the plan.
    pub(crate) fn words(mut self, words: impl Into<String>) -> Self {
        self.0.push(Piece::Words(words.into()));
        self
    }

    /// Adds text from the plan.
    pub(crate) fn quote(mut self, text: impl Into<String>) -> Self {
        self.0.push(Piece::Quoted(text.into()));
        self
    }

    pub(crate) fn then(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    /// Adds the first `most` of the parts with `separator` between them, and counts the rest.
    pub(crate) fn list(
        mut self,
        separator: &str,
        most: usize,
        parts: impl IntoIterator<Item = Self>,
    ) -> Self {
        let mut parts = parts.into_iter();
        for (index, part) in parts.by_ref().take(most).enumerate() {
            self = if index > 0 { self.words(separator) } else { self }.then(part);
        }
        match parts.count() {
            0 => self,
            rest => self.words(format!(" and {rest} more")),
        }
    }

    /// [`Self::list`] of texts from the plan.
    pub(crate) fn quotes<T: Into<String>>(self, most: usize, texts: impl IntoIterator<Item = T>) -> Self {
        self.list(", ", most, texts.into_iter().map(|text| Self::default().quote(text)))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn text(&self) -> String {
        self.0.iter().map(|(Piece::Words(text) | Piece::Quoted(text))| &**text).collect()
    }

    pub(crate) fn markdown(&self) -> String {
        let piece = |piece: &Piece| match piece {
            Piece::Words(words) => words.clone(),
            Piece::Quoted(text) => code(text),
        };
        self.0.iter().map(piece).collect()
    }
}
