//! Writes the old and new value of one changed attribute: as `1 -> 2` if they fit a line, and else
//! one below the other.

use setwise_report::words::{SENSITIVE, UNKNOWN, inline};
use setwise_report::{Change, Inside, Value, json};

use crate::changes::list_changes;
use crate::page::{Mark, Page, Tone, WIDTH};
use crate::strings::{note_look_alike, show_excerpts, show_hunks};
use crate::value::{list_attributes, needs_lines};

/// Continues the open line, which is `depth` steps in. A merged line stands for several elements.
pub(crate) fn show(page: &mut Page, depth: usize, change: &Change, is_merged: bool) {
    let (before, after) = (&change.before, &change.after);
    let is_hidden = *before == Value::Sensitive || *after == Value::Sensitive;
    let [old_tone, new_tone] =
        if change.noise.is_some() { [Tone::Faint; 2] } else { [Tone::Removed, Tone::Added] };
    let holds_blocks =
        before.members().len() > 1 && before.members().iter().any(|member| member.entries().next().is_some());
    if let Some(inside) = &change.inside {
        show_inside(page, depth, inside);
    } else if *after == Value::Unknown && (is_hidden || is_merged) {
        page.plain("  -> ").put(new_tone, UNKNOWN);
    } else if *after == Value::Unknown && holds_blocks {
        page.plain("  -> ").put(new_tone, UNKNOWN).put(Tone::Faint, ", in place of:");
        for block in before.members() {
            page.line(depth + 1, Mark::REMOVE);
            list_attributes(page, depth + 1, Mark("-", old_tone), block, &[]);
        }
    } else if is_hidden {
        page.plain("  ").put(if change.noise.is_some() { Tone::Faint } else { Tone::Changed }, SENSITIVE);
    } else if !before
        .as_str()
        .zip(after.as_str())
        .is_some_and(|(old, new)| show_excerpts(page, depth + 1, old, new))
    {
        show_both(page, depth, [before, after], [old_tone, new_tone]);
    }
}

pub(crate) fn show_inside(page: &mut Page, depth: usize, inside: &Inside) {
    match inside {
        Inside::Document(inner) if inner.changes().next().is_none() => {
            page.put(Tone::Faint, "  (the same JSON, written differently)");
        }
        Inside::Document(inner) => list_changes(page.put(Tone::Faint, "  (JSON)"), depth + 1, inner),
        Inside::Lines(hunks) => show_hunks(page.put(Tone::Faint, "  (text)"), depth + 1, hunks),
    }
}

fn show_both(page: &mut Page, depth: usize, [before, after]: [&Value; 2], [old_tone, new_tone]: [Tone; 2]) {
    let (mut old, mut new) = (inline(before), inline(after));
    if old == new {
        // They differ in what the short form leaves out.
        (old, new) = (json::without_nulls(before), json::without_nulls(after));
    }
    let length = old.len() + " -> ".len() + new.len();
    let is_block_of_text = needs_lines(before) || needs_lines(after);
    if !is_block_of_text && (page.fits(2 + length) || length < 24) {
        page.plain("  ").put(old_tone, &old).plain(" -> ").put(new_tone, &new);
    } else if !is_block_of_text && 4 * depth + 6 + length <= WIDTH {
        page.line(depth + 1, Mark::NONE).put(old_tone, &old).plain(" -> ").put(new_tone, &new);
    } else if matches!(before, Value::Null | Value::Absent) {
        page.plain("  ").put(old_tone, &old).plain(" ->");
        list_attributes(page, depth, Mark("+", new_tone), after, &[]);
    } else {
        for (mark, value) in [(Mark("-", old_tone), before), (Mark("+", new_tone), after)] {
            list_attributes(page.line(depth + 1, mark), depth + 1, mark, value, &[]);
        }
    }
    if let (Some(old), Some(new)) = (before.as_str(), after.as_str()) {
        note_look_alike(page, old, new);
    }
}
