//! Puts text into Markdown so that it stays text.

use std::fmt::Write;

use super::push_printable;

/// Lines in a fence that none of them can close.
pub(crate) fn fenced(language: &str, lines: &str) -> String {
    let fence = "`".repeat(lines.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    format!("{fence}{language}\n{lines}{fence}\n")
}

/// Text for a paragraph, a table cell or HTML, in which no character has a meaning.
pub(crate) fn escaped(text: &str) -> String {
    let mut printable = String::new();
    push_printable(&mut printable, text);
    let mut out = String::with_capacity(printable.len());
    let is_word = |c: Option<char>| c.is_some_and(char::is_alphanumeric);
    for (index, c) in printable.char_indices() {
        // An underscore inside a word starts no emphasis.
        let in_word = c == '_'
            && is_word(printable[..index].chars().next_back())
            && is_word(printable[index + 1..].chars().next());
        if c.is_ascii_punctuation()
            && !in_word
            && !matches!(c, '.' | ',' | '-' | '"' | '\'' | '/' | '(' | ')' | ';')
        {
            _ = write!(out, "&#{};", u32::from(c));
        } else {
            out.push(c);
        }
    }
    out
}

/// Text as code, for a paragraph or a table cell.
pub(crate) fn code(text: &str) -> String {
    let is_harmless =
        |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-' | '[' | ']' | '"' | '/');
    if !text.is_empty() && text.chars().all(is_harmless) {
        format!("`{text}`")
    } else {
        format!("<code>{}</code>", escaped(text))
    }
}
