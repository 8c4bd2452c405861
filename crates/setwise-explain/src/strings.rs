//! Compares changed strings by their content: JSON as a structure, and text of several lines line by
//! line.
//!
//! It works on values from which the secrets are already taken out. A document is searched for
//! secrets again once it is parsed.

use std::collections::HashSet;

use setwise_model::{Arena, Notation, Shape, Step, View};
use setwise_reconcile::{Noise, Op, diff};
use setwise_report::{Change, Document, Folded, Inside, Value, value};
use setwise_spelling::{JSON, POLICY};

use crate::describe::{Describer, Listing};
use crate::lines;
use crate::policies::is_policy;

/// A document may hold another as a string, and so on. At this depth, a string is treated as plain text.
const DEEPEST_DOCUMENT: usize = 11;
/// A document is also treated as plain text if its paths would take this many times its size.
const PATH_BYTES_PER_BYTE: usize = 256;
/// With more removed or added texts than this in one collection, each is shown whole.
const MOST_REWRITTEN: usize = 16;

/// The object or array that the text spells, if it is one. Every document is parsed here.
fn parse(describer: Describer<'_>, text: &str, notation: Notation) -> Option<Arena> {
    let is_bracketed = text.trim_start().starts_with(['{', '[']) && text.trim_end().ends_with(['}', ']']);
    let mut document = is_bracketed.then(|| (notation.parse)(text))??;
    document.mark_secret_copies(|text| describer.secrets.appear_in(text), |_, _| false);
    Some(document)
}

/// Compares the two strings of an update, or opens the documents in values that are shown whole.
pub(crate) fn open(describer: Describer<'_>, change: &mut Change) {
    if let (Value::Text(before), Value::Text(after)) = (&change.before, &change.after)
        && let Some(inside) = compare(describer, before, after)
    {
        if describer.excuses_respelling && is_respelling(&inside) {
            change.noise.get_or_insert(Noise::Spelling);
        }
        change.inside = Some(Box::new(inside));
    } else {
        open_documents(describer, &mut change.before);
        open_documents(describer, &mut change.after);
    }
}

fn is_respelling(inside: &Inside) -> bool {
    matches!(inside, Inside::Document(inner) if inner.changes().next().is_none())
}

/// Turns each string that would be full of escaped quotes into the document that it spells.
pub(crate) fn open_documents(describer: Describer<'_>, shown: &mut Value) {
    match shown {
        Value::Text(text) if text.contains('"') => {
            if let Some(document) = parse(describer, text, JSON) {
                let content = value(View::root(&document, Shape::dynamic()), false, describer.verbosity);
                *shown = Value::Document(Box::new(Document { text: std::mem::take(text), content }));
            }
        }
        Value::List(members) | Value::Set(members) => {
            members.iter_mut().for_each(|member| open_documents(describer, member))
        }
        Value::Map(entries) => entries.iter_mut().for_each(|(_, entry)| open_documents(describer, entry)),
        Value::Block(attributes) => {
            attributes.iter_mut().for_each(|attribute| open_documents(describer, &mut attribute.value))
        }
        _ => {}
    }
}

fn has_lines(text: &str) -> bool {
    text.trim_end().contains('\n')
}

fn compare(describer: Describer<'_>, before: &str, after: &str) -> Option<Inside> {
    compare_documents(describer, before, after).or_else(|| {
        (has_lines(before) || has_lines(after)).then(|| Inside::Lines(lines::compare(before, after)))
    })
}

fn compare_documents(describer: Describer<'_>, before: &str, after: &str) -> Option<Inside> {
    if describer.depth >= DEEPEST_DOCUMENT {
        return None;
    }
    let notation = if is_policy(before) && is_policy(after) { POLICY } else { JSON };
    let (old, new) = (parse(describer, before, notation)?, parse(describer, after, notation)?);
    let inner = diff(View::root(&old, Shape::dynamic()), View::root(&new, Shape::dynamic()));
    let affordable = PATH_BYTES_PER_BYTE.saturating_mul(before.len() + after.len());
    let deeper = Describer { depth: describer.depth + 1, ..describer };
    (inner.path_bytes(affordable) <= affordable)
        .then(|| Inside::Document(deeper.differences(&inner, &Listing::default())))
}

/// An edited text in a list, such as Helm's `values`, is a removal and an addition. This gives
/// the addition the comparison of the two, and folds the removal.
pub(crate) fn join_rewritten(describer: Describer<'_>, changes: &mut [Change]) {
    fn holder(change: &Change) -> &[Step] {
        let is_index = matches!(change.path.last(), Some(Step::Index(_)));
        &change.path[..change.path.len() - usize::from(is_index)]
    }
    let is_long =
        |value: &Value| matches!(value, Value::Document(_)) || value.as_str().is_some_and(has_lines);
    for members in changes.chunk_by_mut(|a, b| holder(a) == holder(b)) {
        let those = |op: Op, side: fn(&Change) -> &Value| -> Vec<usize> {
            (0..members.len()).filter(|&at| members[at].op == op && is_long(side(&members[at]))).collect()
        };
        let (mut removed, added) =
            (those(Op::Remove, |change| &change.before), those(Op::Add, |change| &change.after));
        if removed.len().max(added.len()) > MOST_REWRITTEN {
            continue;
        }
        for to in added {
            let after = members[to].after.as_str().unwrap_or_default();
            let before = |from: usize| members[from].before.as_str().unwrap_or_default();
            let likeness =
                |slot: usize| (shared_words(before(removed[slot]), after), std::cmp::Reverse(slot));
            let Some((Some(_), std::cmp::Reverse(slot))) = (0..removed.len()).map(likeness).max() else {
                continue;
            };
            let Some(inside) = compare(describer, before(removed[slot]), after) else { continue };
            let from = removed.remove(slot);
            if describer.excuses_respelling
                && is_respelling(&inside)
                && members[from].path == members[to].path
            {
                [from, to].into_iter().for_each(|at| members[at].noise = Some(Noise::Spelling));
            }
            members[from].folded = Some(Folded::Rewritten);
            members[to].forces_replacement |= members[from].forces_replacement;
            members[to].inside = Some(Box::new(inside));
        }
    }
}

/// How many words two texts share, if that is at least half of the shorter one's.
fn shared_words(a: &str, b: &str) -> Option<usize> {
    let [a, b] = [a, b].map(|text| {
        text.split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect::<HashSet<_, ahash::RandomState>>()
    });
    Some(a.intersection(&b).count()).filter(|&shared| 2 * shared >= a.len().min(b.len()))
}
