//! Compares two texts line by line.
//!
//! It is Myers's algorithm with Git's heuristics, which bound its time and may cost it a few lines.
//! Applying the hunks to the earlier text always gives the later one.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput, Token};
use setwise_report::{Hunk, Line};

const CONTEXT_LINES: usize = 1;
/// A repetitive text is compared in windows of this many lines.
const WINDOW: usize = 1024;
/// A line is rare if the other text has it at most this many times.
const RARE: u32 = 16;

/// The lines of the earlier text that are replaced, and those of the later that replace them.
type Edit = [Range<usize>; 2];

pub(crate) fn compare(before: &str, after: &str) -> Vec<Hunk> {
    let [before, after] =
        [before, after].map(|text| Vec::from_iter(text.split('\n').filter(|_| !text.is_empty())));
    let input = interned(&before, &after);
    let edits = if is_repetitive(&input) { edits_by_window(&before, &after) } else { edits(&input) };
    let lines =
        |text: &[&str], line: fn(String) -> Line| Vec::from_iter(text.iter().map(|&own| line(own.into())));
    let mut hunks: Vec<Hunk> = Vec::new();
    // How far the later text has been shown.
    let mut shown = 0;
    for (index, [removed, added]) in edits.iter().enumerate() {
        let first = added.start.saturating_sub(CONTEXT_LINES).max(shown);
        let continued = hunks.pop_if(|_| first == shown);
        let mut hunk = continued.unwrap_or(Hunk { first_line: first + 1, lines: Vec::new() });
        let next = edits.get(index + 1).map_or(after.len(), |[_, added]| added.start);
        shown = next.min(added.end + CONTEXT_LINES);
        hunk.lines.extend(lines(&after[first..added.start], Line::Kept));
        hunk.lines.extend(lines(&before[removed.clone()], Line::Removed));
        hunk.lines.extend(lines(&after[added.clone()], Line::Added));
        hunk.lines.extend(lines(&after[added.end..shown], Line::Kept));
        hunks.push(hunk);
    }
    hunks
}

fn interned<'t>(before: &[&'t str], after: &[&'t str]) -> InternedInput<&'t str> {
    let mut input = InternedInput::default();
    input.update_before(before.iter().copied());
    input.update_after(after.iter().copied());
    input
}

fn edits(input: &InternedInput<&str>) -> Vec<Edit> {
    let mut aligned = Diff::compute(Algorithm::Myers, input);
    aligned.postprocess_no_heuristic(input);
    aligned
        .hunks()
        .map(|hunk| [hunk.before, hunk.after].map(|own| own.start as usize..own.end as usize))
        .collect()
}

/// From each frequent line, `imara-diff` scans back to the last rare one that both texts have.
/// Where those are far apart, that takes quadratic time.
fn is_repetitive(input: &InternedInput<&str>) -> bool {
    let (before, after) = (&input.before[..], &input.after[..]);
    if before.len().max(after.len()) <= WINDOW {
        return false;
    }
    let start = before.iter().zip(after).take_while(|(a, b)| a == b).count();
    let end =
        before[start..].iter().rev().zip(after[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let [before, after] = [before, after].map(|lines| &lines[start..lines.len() - end]);
    let is_slow = |own: &[Token], other: &[Token]| {
        let mut counts = vec![0_u32; input.interner.num_tokens() as usize];
        other.iter().for_each(|line| counts[line.0 as usize] += 1);
        let (mut last_rare, mut scanned) = (0, 0_usize);
        for (at, line) in own.iter().enumerate() {
            match counts[line.0 as usize] {
                0 => {}
                1..=RARE => last_rare = at,
                _ => scanned = scanned.saturating_add(at - last_rare),
            }
        }
        scanned > WINDOW.saturating_mul(own.len())
    };
    is_slow(before, after) || is_slow(after, before)
}

fn edits_by_window(before: &[&str], after: &[&str]) -> Vec<Edit> {
    let (mut all, mut from, mut to) = (Vec::new(), 0, 0);
    while from < before.len() || to < after.len() {
        let [old, new] = [&before[from..], &after[to..]].map(|rest| &rest[..rest.len().min(WINDOW)]);
        let mut found = edits(&interned(old, new));
        // An edit at the end of a window may be there only because the window ends.
        let is_last = from + old.len() == before.len() && to + new.len() == after.len();
        let is_cut = |[removed, added]: &mut Edit| {
            !is_last && removed.end == old.len() && removed.start.max(added.start) >= WINDOW / 2
        };
        let done = found.pop_if(is_cut).map_or([old.len(), new.len()], |edit| edit.map(|range| range.start));
        let shifted = |range: Range<usize>, by: usize| range.start + by..range.end + by;
        all.extend(found.into_iter().map(|[removed, added]| [shifted(removed, from), shifted(added, to)]));
        (from, to) = (from + done[0], to + done[1]);
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repetitive_text_has_its_edits_and_no_others() {
        let text = |word: &str, hosts: usize| {
            (0..hosts).map(|i| format!("host: {word}{i}\nport: 443\ntls: true\n")).collect::<String>()
        };
        let (before, after) = (text("a", 3000), text("b", 3100));
        let [old, new] = [&before, &after].map(|text| Vec::from_iter(text.split('\n')));
        assert!(is_repetitive(&interned(&old, &new)));
        let (mut replayed, mut removed_lines) = (old.clone(), 0);
        for [removed, added] in edits_by_window(&old, &new).into_iter().rev() {
            removed_lines += removed.len();
            replayed.splice(removed, new[added].iter().copied());
        }
        assert!(replayed == new);
        assert_eq!(removed_lines, 3000);
    }
}
