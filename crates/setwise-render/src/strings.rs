//! Writes line diffs, whole texts of several lines, and excerpts of long strings. Characters that
//! cannot be seen get a sign, so two different lines never look the same.

use std::fmt::Write;

use setwise_model::{is_unprintable, push_quoted};
use setwise_report::{Hunk, Line};

use crate::page::{Mark, Page, Tone};

/// How much of what two long strings share is kept on each side of their difference.
const CONTEXT_BYTES: usize = 40;

/// A line of text, without quotes. No two lines look the same: what cannot be seen gets a sign,
/// and a sign that the text itself holds is spelled out.
fn show_line(page: &mut Page, depth: usize, mark: Mark, tone: Tone, line: &str) {
    let mut shown = String::with_capacity(line.len());
    for c in line.chars() {
        match c {
            '\t' => shown.push('⇥'),
            _ if is_unprintable(c) || matches!(c, '⇥' | '¶' | '‹') => {
                _ = write!(shown, "‹U+{:04X}›", u32::from(c))
            }
            _ => shown.push(c),
        }
    }
    page.line(depth, mark).put(tone, &shown);
}

pub(crate) fn show_hunks(page: &mut Page, depth: usize, hunks: &[Hunk]) {
    for hunk in hunks {
        page.line(depth, Mark::NONE).put(Tone::Moved, &format!("@ line {}", hunk.first_line));
        for (index, line) in hunk.lines.iter().enumerate() {
            let (mark, text) = match line {
                Line::Kept(text) => (Mark::NONE, text),
                Line::Removed(text) => (Mark::REMOVE, text),
                Line::Added(text) => (Mark::ADD, text),
            };
            if mark == Mark::NONE && text.is_empty() && index + 1 == hunk.lines.len() {
                continue;
            }
            show_line(page, depth, mark, if mark == Mark::NONE { Tone::Faint } else { mark.1 }, text);
            if mark != Mark::NONE && (text.is_empty() || text.ends_with(' ')) {
                page.put(Tone::Faint, "¶");
            }
            if let (Some(Line::Removed(old)), Line::Added(new)) =
                (hunk.lines.get(index.wrapping_sub(1)), line)
            {
                note_look_alike(page, old, new);
            }
        }
    }
}

/// Continues the open line with a whole text.
pub(crate) fn show_text(page: &mut Page, depth: usize, tone: Tone, text: &str) {
    let body = text.strip_suffix('\n');
    page.gap().put(Tone::Faint, if body.is_some() { "(text)" } else { "(text, with no final newline)" });
    for line in body.unwrap_or(text).split('\n') {
        show_line(page, depth, Mark("|", Tone::Faint), tone, line);
        if line.ends_with(' ') {
            page.put(Tone::Faint, "¶");
        }
    }
}

/// Shows two long strings around their difference, if both are long.
pub(crate) fn show_excerpts(page: &mut Page, depth: usize, before: &str, after: &str) -> bool {
    if before.len().min(after.len()) <= 4 * CONTEXT_BYTES {
        return false;
    }
    let start = before.bytes().zip(after.bytes()).take_while(|(a, b)| a == b).count();
    let [old, new] = [before, after].map(|text| text.as_bytes()[start..].iter().rev());
    let end = old.zip(new).take_while(|(a, b)| a == b).count();
    for (mark, text) in [(Mark::REMOVE, before), (Mark::ADD, after)] {
        let from = text.floor_char_boundary(start.saturating_sub(CONTEXT_BYTES));
        let to = text.ceil_char_boundary(text.len() - end.saturating_sub(CONTEXT_BYTES));
        let mut excerpt = String::from(if from > 0 { "…" } else { "" });
        push_quoted(&mut excerpt, &text[from..to]);
        excerpt.push_str(if to < text.len() { "…" } else { "" });
        page.line(depth, mark).put(mark.1, &excerpt);
    }
    note_look_alike(page, before, after);
    true
}

/// Names the first letter that is replaced, where two strings differ only in letters outside
/// ASCII that take the place of ASCII ones, or the reverse: a Cyrillic `а` looks like a Latin one.
pub(crate) fn note_look_alike(page: &mut Page, before: &str, after: &str) {
    let mut differing = before.chars().zip(after.chars()).filter(|(a, b)| a != b);
    let may_look_alike =
        |(a, b): (char, char)| a.is_ascii() != b.is_ascii() && !is_unprintable(a) && !is_unprintable(b);
    if before.len() != after.len()
        && before.chars().count() == after.chars().count()
        && differing.clone().all(may_look_alike)
        && let Some((was, is)) = differing.next()
    {
        page.put(Tone::Faint, &format!("  (U+{:04X} becomes U+{:04X})", u32::from(was), u32::from(is)));
    }
}
