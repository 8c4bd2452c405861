//! A diff as lines: each change with its path, then one line for the noise.

use std::collections::HashMap;

use setwise_model::{Kind, Step, View};
use setwise_reconcile::{Diff, Entry, Noise, Op, Place};
use setwise_wire::json::{self, Style};

use super::page::WIDTH;
use super::strings::compare_strings;
use super::value::{SENSITIVE, UNKNOWN, in_text_order, list_attributes};
use super::{Mark, Page, Tone, counted, inline, path_text};

/// So many elements with the same edit share one line.
const REPEATS_TO_GROUP: usize = 3;
/// A start of a path that is this long is written once above the lines that share it.
const LONG_PREFIX: usize = 36;

/// What a caller knows beyond the diff.
#[derive(Default)]
pub(crate) struct Listing<'l> {
    /// Whether an entry forces a replacement.
    pub(crate) forces: Option<&'l dyn Fn(&Entry<'_>) -> bool>,
    /// List the noise that is not just a value becoming unknown.
    pub(crate) noise_is_the_cause: bool,
    /// The open line names the whole value, so an update of all of it can follow there.
    pub(crate) names_the_whole: bool,
}

/// One line: an entry, and the others like it.
struct Row<'a> {
    entry: Entry<'a>,
    steps: Vec<Step>,
    repeats: usize,
    forces: bool,
}

fn becomes_unknown(entry: &Entry<'_>) -> bool {
    entry.op == Op::Update && entry.after.is_unknown()
}

pub(crate) fn list_changes(page: &mut Page, depth: usize, diff: &Diff<'_>, listing: &Listing<'_>) {
    let look = page.look;
    let forces = |entry: &Entry<'_>| listing.forces.is_some_and(|forces| forces(entry));
    let forced_by_change = diff.shown(look.reveal).any(|entry| entry.noise.is_none() && forces(&entry));
    let (listed, counted): (Vec<Entry<'_>>, Vec<Entry<'_>>) = diff.shown(look.reveal).partition(|entry| {
        let is_cause = || {
            (listing.noise_is_the_cause && !becomes_unknown(entry)) || (!forced_by_change && forces(entry))
        };
        look.all || entry.noise.is_none() || is_cause()
    });
    let row = |entry: Entry<'_>| diff.trail.path(entry.place, look.reveal).into_steps();
    let mut rows: Vec<Row<'_>> = listed
        .into_iter()
        .map(|entry| Row { entry, steps: row(entry), repeats: 1, forces: forces(&entry) })
        .collect();
    if !look.all && rows.len() >= REPEATS_TO_GROUP {
        rows = group_repeats(rows, look.reveal);
    }
    match &rows[..] {
        [whole] if listing.names_the_whole && whole.steps.is_empty() && whole.entry.op == Op::Update => {
            show_update(page, depth, whole)
        }
        _ => list_rows(page, depth, &rows, 0),
    }
    summarize_noise(page, depth, diff, &counted);

    let remarks = [
        (&diff.maybe_reordered, "the order may have changed too, if these are lists: "),
        (
            &diff.bounded,
            "pairing reached its bound on work, so an edit may show as a removal and an addition: ",
        ),
    ];
    for (places, remark) in remarks.into_iter().filter(|(places, _)| !places.is_empty()) {
        page.line(depth, Mark::NONE).put(Tone::Faint, remark);
        page.wrapped(
            depth + 1,
            Tone::Faint,
            ", ",
            distinct(places.iter().map(|&place| diff.trail.attribute(place, look.reveal))),
        );
    }
}

fn distinct(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut names: Vec<String> =
        names.map(|name| if name.is_empty() { "the value".into() } else { name }).collect();
    names.sort_unstable();
    names.dedup();
    names
}

fn is_element(step: &Step) -> bool {
    matches!(step, Step::Index(_) | Step::Label(_) | Step::Hidden)
}

/// Merges the rows that make the same edit in different elements.
fn group_repeats(rows: Vec<Row<'_>>, reveal: bool) -> Vec<Row<'_>> {
    let mut groups: HashMap<String, Vec<usize>, ahash::RandomState> = HashMap::default();
    for (index, Row { entry, steps, .. }) in rows.iter().enumerate() {
        let Some((_, outer)) = steps.split_last() else { continue };
        if matches!(entry.op, Op::Move { .. }) || !outer.iter().any(is_element) {
            continue;
        }
        let mut edit = format!("{:?}{:?}", entry.op, entry.noise);
        steps.iter().for_each(|step| if is_element(step) { edit.push('*') } else { step.push_to(&mut edit) });
        let values = [entry.before, entry.after].into_iter().filter(|_| !becomes_unknown(entry));
        // The short form of a value leaves out zeros, so two edits could look alike in it.
        let style = Style { reveal, indented: false, sorted_sets: true };
        for value in values {
            edit.push(' ');
            json::write(&mut edit, value, style);
        }
        groups.entry(edit).or_default().push(index);
    }
    let mut rows: Vec<Option<Row<'_>>> = rows.into_iter().map(Some).collect();
    for group in groups.into_values().filter(|group| group.len() >= REPEATS_TO_GROUP) {
        let mut alike = group.iter().filter_map(|&index| rows[index].take());
        let first = alike.next();
        let merged = first.map(|first| {
            alike.fold(first, |mut merged, other| {
                let differing =
                    merged.steps.iter_mut().zip(&other.steps).filter(|(mine, theirs)| mine != theirs);
                differing.for_each(|(mine, _)| *mine = Step::Hidden);
                Row { repeats: merged.repeats + 1, forces: merged.forces || other.forces, ..merged }
            })
        });
        rows[group[0]] = merged;
    }
    rows.into_iter().flatten().collect()
}

/// Lists rows without their first `written` steps, which a line above has shown.
fn list_rows(page: &mut Page, depth: usize, rows: &[Row<'_>], written: usize) {
    for run in
        rows.chunk_by(|a, b| a.steps.get(written).is_some_and(|step| b.steps.get(written) == Some(step)))
    {
        let first = &run[0];
        let shared_with = |row: &Row<'_>| {
            let holders = &row.steps[..row.steps.len().saturating_sub(1)];
            holders.iter().zip(&first.steps).take_while(|(a, b)| a == b).count()
        };
        let mut shared = run.iter().map(shared_with).min().unwrap_or(0);
        // What follows the shared part must begin with a name.
        while shared > written && run.iter().any(|row| is_element(&row.steps[shared])) {
            shared -= 1;
        }
        let prefix = if run.len() > 1 && shared > written {
            path_text(&first.steps[written..shared])
        } else {
            String::new()
        };
        if prefix.len() >= LONG_PREFIX {
            page.line(depth, Mark::UPDATE).plain(&prefix);
            list_rows(page, depth + 1, run, shared);
        } else {
            run.iter().for_each(|row| list_row(page, depth, row, written));
        }
    }
}

fn list_row(page: &mut Page, depth: usize, row: &Row<'_>, written: usize) {
    let Row { entry, steps, .. } = row;
    let mark = match entry.op {
        Op::Add => Mark::ADD,
        Op::Remove => Mark::REMOVE,
        Op::Move { .. } => Mark::MOVE,
        _ => Mark::UPDATE,
    };
    let (tone, mark) =
        if entry.noise.is_some() { (Tone::Faint, Mark(mark.0, Tone::Faint)) } else { (Tone::Plain, mark) };
    let path = path_text(&steps[written..]);
    let nameless = if entry.op == Op::Update || entry.place == Place::ROOT { "(all)" } else { "(member)" };
    page.line(depth, mark).put(tone, if path.is_empty() { nameless } else { &path });
    if row.repeats > 1 {
        page.put(Tone::Heading, &format!(" (in {})", counted(row.repeats, "element")));
    }
    if row.forces {
        page.put(Tone::Alarm, " (forces replacement)");
    }
    let label = if let Some(Step::Label(label)) = steps.last() { &label[..] } else { &[] };
    match entry.op {
        Op::Add => list_attributes(page, depth, mark, entry.after, label),
        Op::Remove => list_attributes(page, depth, mark, entry.before, label),
        Op::Move { from, to } => _ = page.put(mark.1, &format!("  moves from index {from} to {to}")),
        _ => show_update(page, depth, row),
    }
}

fn show_update(page: &mut Page, depth: usize, Row { entry, repeats, .. }: &Row<'_>) {
    let reveal = page.look.reveal;
    let is_hidden = entry.is_sensitive() && !reveal;
    let [old_tone, new_tone] =
        if entry.noise.is_some() { [Tone::Faint; 2] } else { [Tone::Removed, Tone::Added] };
    let are_strings = entry.before.kind() == Kind::String && entry.after.kind() == Kind::String;
    if becomes_unknown(entry) && (is_hidden || *repeats > 1) {
        page.plain("  -> ").put(new_tone, UNKNOWN);
    } else if becomes_unknown(entry)
        && entry.before.count() > 1
        && entry.before.is_sequence()
        && entry.before.children().any(View::has_names)
    {
        page.plain("  -> ").put(new_tone, UNKNOWN).put(Tone::Faint, ", in place of:");
        for block in in_text_order(entry.before, reveal) {
            page.line(depth + 1, Mark::REMOVE).put(old_tone, &inline(block, reveal));
        }
    } else if is_hidden {
        page.plain("  ").put(if entry.noise.is_some() { Tone::Faint } else { Tone::Changed }, SENSITIVE);
    } else if !(are_strings && compare_strings(page, depth, entry.before.text(), entry.after.text())) {
        let (old, new) = (inline(entry.before, reveal), inline(entry.after, reveal));
        let length = old.len() + " -> ".len() + new.len();
        if page.fits(2 + length) || length < 24 {
            page.plain("  ");
        } else if 4 * depth + 6 + length <= WIDTH {
            page.line(depth + 1, Mark::NONE);
        } else {
            page.line(depth + 1, Mark::REMOVE).put(old_tone, &old);
            page.line(depth + 1, Mark::ADD).put(new_tone, &new);
            return;
        }
        page.put(old_tone, &old).plain(" -> ").put(new_tone, &new);
    }
}

/// Counts the noise that is not listed, and names what becomes unknown.
fn summarize_noise(page: &mut Page, depth: usize, diff: &Diff<'_>, noise: &[Entry<'_>]) {
    if noise.is_empty() {
        return;
    }
    let kinds = [
        (Noise::Zero, "null/zero flip"),
        (Noise::Spelling, "respelling"),
        (Noise::Computed, "computed difference"),
    ];
    let mut parts: Vec<String> = kinds
        .into_iter()
        .map(|(kind, noun)| {
            (noise.iter().filter(|entry| entry.noise == Some(kind) && !becomes_unknown(entry)).count(), noun)
        })
        .filter(|&(count, _)| count > 0)
        .map(|(count, noun)| counted(count, noun))
        .collect();
    let reveal = page.look.reveal;
    let unknown = distinct(
        noise
            .iter()
            .filter(|entry| becomes_unknown(entry))
            .map(|entry| diff.trail.attribute(entry.place, reveal)),
    );
    parts.extend((!unknown.is_empty()).then(|| "known after apply: ".into()));
    page.line(depth, Mark::NONE).put(Tone::Faint, &parts.join("; "));
    page.wrapped(depth + 1, Tone::Faint, ", ", unknown);
}
