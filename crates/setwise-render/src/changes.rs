//! Writes a resource's differences as lines: each change with its path, then one line that counts the
//! noise.
//!
//! The same edit in three or more elements shares one line, unless everything is asked for.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use setwise_model::Step;
use setwise_reconcile::Op;
use setwise_report::words::{counted, push_inline, push_name};
use setwise_report::{Attribute, Change, Differences, Folded, NoiseCount, Value, json};

use crate::page::{Mark, Page, Tone};
use crate::update;
use crate::value::{list_attributes, list_unknown, path_text};

/// This many elements with the same edit, or more, share one line.
const REPEATS_TO_MERGE: usize = 3;
/// More elements than this share one line even if each has a context of its own.
const MOST_CONTEXTS: usize = 8;
/// A path prefix that is at least this long is written once, above the lines that share it.
const LONG_PREFIX: usize = 36;

/// One line: a change, and the others like it.
struct Row<'a> {
    change: &'a Change,
    path: Cow<'a, [Step]>,
    context: &'a [Attribute],
    repeats: usize,
    forces: bool,
}

pub(crate) fn list_changes(page: &mut Page, depth: usize, differences: &Differences) {
    list_rows_of(page, depth, differences.listed.iter(), true);
    count_noise(page, depth, &differences.counted);
    list_doubts(page, depth, differences);
}

pub(crate) fn list_rows_of<'a>(
    page: &mut Page,
    depth: usize,
    changes: impl Iterator<Item = &'a Change>,
    has_context: bool,
) {
    let all = page.style.all;
    let row = |change: &'a Change| Row {
        change,
        path: change.path[..].into(),
        context: if has_context { &change.context } else { &[] },
        repeats: 1,
        forces: change.forces_replacement,
    };
    let is_shown =
        |change: &&Change| change.folded.is_none() || (all && change.folded == Some(Folded::RepeatsTags));
    let mut rows: Vec<Row<'_>> = changes.filter(is_shown).map(row).collect();
    if !all && rows.len() >= REPEATS_TO_MERGE {
        rows = merge_repeats(rows);
    }
    list_rows(page, depth, &rows, 0);
}

pub(crate) fn list_doubts(page: &mut Page, depth: usize, differences: &Differences) {
    let remarks = [
        (&differences.maybe_reordered, "the order may have changed too, if these are lists: "),
        (
            &differences.pairing_bounded,
            "pairing reached its bound on work, so an edit may show as a removal and an addition: ",
        ),
    ];
    for (places, remark) in remarks.into_iter().filter(|(places, _)| !places.is_empty()) {
        let mut names: Vec<&str> =
            places.iter().map(|(_, name)| if name.is_empty() { "the value" } else { name }).collect();
        names.sort_unstable();
        names.dedup();
        page.line(depth, Mark::NONE).put(Tone::Faint, remark).wrapped(depth + 1, Tone::Faint, ", ", names);
    }
}

fn is_element(step: &Step) -> bool {
    matches!(step, Step::Index(_) | Step::Label(_) | Step::Hidden)
}

/// The row's edit, whichever element it is in. `None` if it cannot be merged.
fn edit_text(Row { change, path, .. }: &Row<'_>) -> Option<String> {
    let (_, outer) = path.split_last()?;
    if matches!(change.op, Op::Move { .. })
        || (change.op == Op::Add && change.inside.is_some())
        || !outer.iter().any(is_element)
    {
        return None;
    }
    let mut edit = format!("{:?}{:?}", change.op, change.noise);
    path.iter().for_each(|step| if is_element(step) { edit.push('*') } else { step.push_to(&mut edit) });
    // The short form of a value leaves out zeros, so two edits could look alike in it.
    for value in [&change.before, &change.after].into_iter().filter(|_| change.after != Value::Unknown) {
        edit.extend([" ", &json::to_string(&json::Value::from(value))]);
    }
    Some(edit)
}

/// The collection of scalars that a row adds a member to, or removes one from.
fn collection<'r>(Row { change, path, .. }: &'r Row<'_>) -> Option<&'r [Step]> {
    let is_scalar = |value: &Value| value.entries().next().is_none();
    let is_member =
        matches!(change.op, Op::Add | Op::Remove) && is_scalar(&change.before) && is_scalar(&change.after);
    is_member.then(|| &path[..path.len() - usize::from(path.last().is_some_and(is_element))])
}

/// Merges the rows that make the same edit in different elements. Where one member replaces
/// another, the two rows are merged together or not at all: an addition without its removal would
/// read as something new.
fn merge_repeats<'a>(rows: Vec<Row<'a>>) -> Vec<Row<'a>> {
    // By the edits of a run of rows that belong together, where each such run lies.
    let mut alike: HashMap<Vec<String>, Vec<Range<usize>>, ahash::RandomState> = HashMap::default();
    let mut start = 0;
    for members in rows.chunk_by(|a, b| collection(a).is_some() && collection(a) == collection(b)) {
        let is_swap = members.iter().any(|row| row.change.op != members[0].change.op);
        for run in members.chunks(if is_swap { members.len() } else { 1 }) {
            if let Some(edits) = run.iter().map(edit_text).collect() {
                alike.entry(edits).or_default().push(start..start + run.len());
            }
            start += run.len();
        }
    }
    let mut merged: Vec<(bool, Vec<usize>)> = Vec::new();
    for runs in alike.into_values().filter(|runs| runs.len() >= REPEATS_TO_MERGE) {
        let contexts = |run: &Range<usize>| rows[run.clone()].iter().map(|row| row.context);
        let has_one_context = runs.iter().all(|run| contexts(run).eq(contexts(&runs[0])));
        if has_one_context || runs.len() > MOST_CONTEXTS {
            let across = |offset: usize| runs.iter().map(|run| run.start + offset).collect();
            merged.extend((0..runs[0].len()).map(|offset| (has_one_context, across(offset))));
        }
    }
    let mut rows: Vec<Option<Row<'_>>> = rows.into_iter().map(Some).collect();
    for (has_one_context, group) in merged {
        let merge = |mut merged: Row<'a>, other: Row<'a>| {
            let differing =
                merged.path.to_mut().iter_mut().zip(&*other.path).filter(|(mine, theirs)| mine != theirs);
            differing.for_each(|(mine, _)| *mine = Step::Hidden);
            let context = if has_one_context { merged.context } else { &[] };
            Row { repeats: merged.repeats + 1, forces: merged.forces || other.forces, context, ..merged }
        };
        rows[group[0]] = group.iter().filter_map(|&index| rows[index].take()).reduce(merge);
    }
    rows.into_iter().flatten().collect()
}

/// Lists rows without their first `written` steps, which a line above has shown.
fn list_rows(page: &mut Page, depth: usize, rows: &[Row<'_>], written: usize) {
    for run in rows.chunk_by(|a, b| a.path.get(written).is_some_and(|step| b.path.get(written) == Some(step)))
    {
        let first = &run[0];
        let shared_with = |row: &Row<'_>| {
            let holders = &row.path[..row.path.len().saturating_sub(1)];
            holders.iter().zip(&*first.path).take_while(|(a, b)| a == b).count()
        };
        let mut shared = run.iter().map(shared_with).min().unwrap_or(0);
        // What follows the shared part must begin with a name.
        while shared > written && run.iter().any(|row| is_element(&row.path[shared])) {
            shared -= 1;
        }
        let prefix = if run.len() > 1 && shared > written {
            path_text(&first.path[written..shared])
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
    let Row { change, path, .. } = row;
    let mark = match change.op {
        Op::Add if change.inside.is_none() => Mark::ADD,
        Op::Remove => Mark::REMOVE,
        Op::Move { .. } => Mark::MOVE,
        _ => Mark::UPDATE,
    };
    let (tone, mark) =
        if change.noise.is_some() { (Tone::Faint, Mark(mark.0, Tone::Faint)) } else { (Tone::Plain, mark) };
    let text = path_text(&path[written..]);
    page.line(depth, mark).put(
        tone,
        if !text.is_empty() {
            &text
        } else if change.op == Op::Update {
            "(all)"
        } else {
            "(member)"
        },
    );
    if row.repeats > 1 {
        page.put(Tone::Heading, &format!(" (in {})", counted(row.repeats, "element")));
    }
    if row.forces {
        page.put(Tone::Alarm, " (forces replacement)");
    }
    let label = if let Some(Step::Label(label)) = path.last() { &label[..] } else { &[] };
    match change.op {
        Op::Add if change.inside.is_none() => list_attributes(page, depth, mark, &change.after, label),
        Op::Remove => list_attributes(page, depth, mark, &change.before, label),
        Op::Move { from, to } => _ = page.put(mark.1, &format!("  moves from index {from} to {to}")),
        _ => update::show(page, depth, change, row.repeats > 1),
    }
    show_context(page, depth, row.context);
}

/// Continues the open line with unchanged attributes, or else starts one below it.
pub(crate) fn show_context(page: &mut Page, depth: usize, context: &[Attribute]) {
    let text = |attribute: &Attribute| {
        let mut text = String::new();
        push_name(&mut text, &attribute.name);
        text.push('=');
        push_inline(&mut text, &attribute.value);
        text
    };
    let texts: Vec<String> = context.iter().map(text).collect();
    if texts.is_empty() {
        return;
    } else if page.fits(2 + texts.iter().map(|text| text.len() + 2).sum::<usize>()) {
        page.plain("  ");
    } else {
        page.line(depth + 1, Mark::NONE);
    }
    for (index, text) in texts.iter().enumerate() {
        if index > 0 && page.fits(2 + text.len()) {
            page.put(Tone::Faint, ", ");
        } else if index > 0 {
            page.put(Tone::Faint, ",").line(depth + 1, Mark::NONE).put(Tone::Faint, "# ");
        } else {
            page.put(Tone::Faint, "# ");
        }
        page.put(Tone::Faint, text);
    }
}

/// Counts the noise that is not listed, and names what becomes unknown.
fn count_noise(page: &mut Page, depth: usize, noise: &NoiseCount) {
    let kinds = [
        (noise.zero, "null/zero flip"),
        (noise.spelling, "respelling"),
        (noise.computed, "computed difference"),
    ];
    let parts: Vec<String> =
        kinds.into_iter().filter(|&(count, _)| count > 0).map(|(count, noun)| counted(count, noun)).collect();
    if !parts.is_empty() || !noise.unknown.is_empty() {
        page.line(depth, Mark::NONE).put(Tone::Faint, &parts.join("; "));
    }
    if !noise.unknown.is_empty() {
        list_unknown(page.put(Tone::Faint, if parts.is_empty() { "" } else { "; " }), depth, &noise.unknown);
    }
}
