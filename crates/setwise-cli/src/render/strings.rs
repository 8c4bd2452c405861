//! Changes inside a string: a JSON document, text of several lines, or one long line.

use setwise_model::{Arena, Shape, View, push_quoted};
use setwise_reconcile::diff;
use setwise_wire::json::{self, Reading, Span};
use similar::{Algorithm, DiffTag, capture_diff_slices, group_diff_ops};

use super::{Listing, Mark, Page, Tone, list_changes};

/// A line diff is quadratic at worst, so with more differing lines than this all are shown.
const MOST_ALIGNED_LINES: usize = 4000;
/// A document may hold another as a string, and so on. This far in, it is only text.
const DEEPEST_DOCUMENT: usize = 12;
/// So is one whose paths would take this many times its size.
const PATH_BYTES_PER_BYTE: usize = 256;
const CONTEXT_LINES: usize = 1;
/// How much of what two long strings share is kept on each side of their difference.
const CONTEXT_BYTES: usize = 40;

/// The JSON object or array that the text is, if it is one.
pub(super) fn as_document(text: &str) -> Option<Arena> {
    let is_bracketed = text.trim_start().starts_with(['{', '[']) && text.trim_end().ends_with(['}', ']']);
    is_bracketed.then(|| json::read(Span::new(text), Shape::dynamic(), Reading::Terraform).ok()).flatten()
}

/// Continues the open line with a closer look at two strings, if they call for one.
pub(super) fn compare_strings(page: &mut Page, depth: usize, before: &str, after: &str) -> bool {
    let documents =
        (depth < DEEPEST_DOCUMENT).then(|| Some((as_document(before)?, as_document(after)?))).flatten();
    let inner = documents
        .as_ref()
        .map(|(a, b)| diff(View::root(a, Shape::dynamic()), View::root(b, Shape::dynamic())));
    let affordable = PATH_BYTES_PER_BYTE.saturating_mul(before.len() + after.len());
    if let Some(inner) = inner.filter(|inner| inner.path_bytes(affordable) <= affordable) {
        let note =
            if inner.entries.is_empty() { "  (the same JSON, written differently)" } else { "  (JSON)" };
        page.put(Tone::Faint, note);
        list_changes(page, depth + 1, &inner, &Listing::default());
    } else if [before, after].iter().any(|text| text.trim_end().contains('\n')) {
        page.put(Tone::Faint, "  (text)");
        compare_lines(page, depth + 1, before, after);
    } else if before.len().min(after.len()) > 4 * CONTEXT_BYTES {
        compare_long(page, depth + 1, before, after);
    } else {
        return false;
    }
    true
}

/// The lengths of what two sequences share at their start, and then at their end.
fn shared_ends<T: PartialEq>(a: &[T], b: &[T]) -> (usize, usize) {
    let start = a.iter().zip(b).take_while(|(x, y)| x == y).count();
    (start, a[start..].iter().rev().zip(b[start..].iter().rev()).take_while(|(x, y)| x == y).count())
}

fn compare_lines(page: &mut Page, depth: usize, before: &str, after: &str) {
    let [old, new] =
        [before, after].map(|text| text.split('\n').filter(|_| !text.is_empty()).collect::<Vec<_>>());
    let (start, end) = shared_ends(&old, &new);
    let (start, end) = (start.saturating_sub(CONTEXT_LINES), end.saturating_sub(CONTEXT_LINES));
    let (old, new) = (&old[start..old.len() - end], &new[start..new.len() - end]);
    let show = |page: &mut Page, mark: Mark, lines: &[&str]| {
        for line in lines {
            let tone = if mark == Mark::NONE { Tone::Faint } else { mark.1 };
            page.line(depth, mark).put(tone, line);
            // A change of trailing space would be invisible.
            page.put(
                Tone::Faint,
                if mark != Mark::NONE && (line.is_empty() || line.ends_with(' ')) { "¶" } else { "" },
            );
        }
    };
    if old.len() + new.len() > MOST_ALIGNED_LINES {
        show(page, Mark::REMOVE, old);
        return show(page, Mark::ADD, new);
    }
    for hunk in group_diff_ops(capture_diff_slices(Algorithm::Myers, old, new), CONTEXT_LINES) {
        let first_line = start + hunk.first().map_or(0, |op| op.new_range().start) + 1;
        page.line(depth, Mark::NONE).put(Tone::Moved, &format!("@ line {first_line}"));
        for op in hunk {
            if op.tag() == DiffTag::Equal {
                show(page, Mark::NONE, &old[op.old_range()]);
            } else {
                show(page, Mark::REMOVE, &old[op.old_range()]);
                show(page, Mark::ADD, &new[op.new_range()]);
            }
        }
    }
}

fn compare_long(page: &mut Page, depth: usize, before: &str, after: &str) {
    let (start, end) = shared_ends(before.as_bytes(), after.as_bytes());
    for (mark, text) in [(Mark::REMOVE, before), (Mark::ADD, after)] {
        let from = text.floor_char_boundary(start.saturating_sub(CONTEXT_BYTES));
        let to = text.ceil_char_boundary(text.len() - end.saturating_sub(CONTEXT_BYTES));
        let mut excerpt = String::from(if from > 0 { "…" } else { "" });
        push_quoted(&mut excerpt, &text[from..to]);
        excerpt.push_str(if to < text.len() { "…" } else { "" });
        page.line(depth, mark).put(mark.1, &excerpt);
    }
}
