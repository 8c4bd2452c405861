//! Chooses what to show beside an edit that says little by itself: the port beside a changed
//! address range, the effect and resource beside an added action.
//!
//! An element with a name needs nothing more, unless a range or a member of it changes.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::net::IpAddr;

use setwise_model::{Kind, NameHint, Step, Syntax, Type, View};
use setwise_reconcile::{Descent, Diff, Entry, Op};
use setwise_report::words::inline;
use setwise_report::{Attribute, Change, Differences, Role, Value, Verbosity, value};
use setwise_zero::{Comparer, Lens};

use crate::describe::Describer;

/// The most bytes of context for an edit that is clear without it. They should fit on the edit's line.
const LITTLE_ROOM: usize = 42;
/// The most bytes of context for any other edit in a block, and in a document, whose strings are longer.
const ROOM: usize = 90;
const ROOM_IN_DOCUMENT: usize = 500;
/// An edit that this many elements share is shown once, without context.
const REPEATS: usize = 3;

/// Gives context to the last change in each element that needs it. `changes` describe `entries`.
pub(crate) fn add(describer: Describer<'_>, diff: &Diff<'_>, entries: &[&Entry<'_>], changes: &mut [Change]) {
    let mut repeats: HashMap<(&str, &str), usize, ahash::RandomState> = HashMap::default();
    for (entry, change) in entries.iter().zip(&*changes).filter(|_| entries.len() >= REPEATS) {
        *repeats.entry((&change.attribute, entry.after.text())).or_default() += 1;
    }
    let in_document = describer.depth > 0;
    // By where each element's fields lie: its two versions, its last change that needs context,
    // and the room for that.
    let mut wanted: HashMap<usize, ([View<'_>; 2], usize, usize), ahash::RandomState> = HashMap::default();
    // By the same key, whether each element has a name, and whether it holds an address range.
    let mut traits: HashMap<usize, (bool, bool), ahash::RandomState> = HashMap::default();
    for (index, (entry, change)) in entries.iter().zip(&*changes).enumerate() {
        let is_of_block = change.op != Op::Update && (entry.before.has_names() || entry.after.has_names());
        if change.noise.is_some() || change.sensitive || change.folded.is_some() || is_of_block {
            continue;
        }
        let Some(element @ [_, after]) = element_around(diff, entry) else { continue };
        // It has nothing to show, and would share its place in `wanted` with the next element.
        if after.count() == 0 {
            continue;
        }
        let (is_named, has_range) =
            *traits.entry(after.node().start()).or_insert_with(|| (has_name(after), holds_range(after)));
        let is_repeated =
            repeats.get(&(&change.attribute, entry.after.text())).is_some_and(|&count| count >= REPEATS);
        let is_readable =
            is_repeated || change.inside.is_some() || entry.after.is_unknown() || (is_named && !has_range);
        let room = match () {
            () if in_document && change.op == Op::Update && after.get("name").is_some() && !has_range => {
                continue;
            }
            () if in_document => ROOM_IN_DOCUMENT,
            () if edits_range(change) || matches!(change.op, Op::Add | Op::Remove) => ROOM,
            () if is_readable => continue,
            () => LITTLE_ROOM,
        };
        let (_, last, most) = wanted.entry(after.node().start()).or_insert((element, index, room));
        (*last, *most) = (index, room.max(*most));
    }
    for (element, index, room) in wanted.into_values() {
        let change = &mut changes[index];
        let is_in_label = |name: &str, text: &str| {
            change.path.iter().any(|step| matches!(step, Step::Label(parts) if parts.iter().any(|part| part.0 == name && part.1 == text)))
        };
        change.context =
            unchanged(element, describer.verbosity, room, |name, _, text| !is_in_label(name, text));
    }
}

/// The context for a resource that is itself something like a firewall rule: it has no name, or an
/// address range in it changes.
pub(crate) fn of_resource(
    sides: [View<'_>; 2],
    differences: &Differences,
    verbosity: Verbosity,
) -> Vec<Attribute> {
    let is_own = |change: &&Change| {
        matches!(change.path[..], [Step::Field(_)] | [Step::Field(_), Step::Index(_)])
            && change.inside.is_none()
            && change.context.is_empty()
            && change.after != Value::Unknown
    };
    let is_scalar = |value: &Value| matches!(value, Value::Text(_) | Value::Number(_) | Value::Bool(_));
    let is_named = LazyCell::new(|| {
        sides[1]
            .named()
            .any(|(name, field)| (name.ends_with("name") || name == "identifier") && !field.is_null_or_zero())
    });
    let has_range = LazyCell::new(|| holds_range(sides[1]));
    let mut own = differences
        .changes()
        .filter(is_own)
        .filter(|change| is_scalar(&change.before) || is_scalar(&change.after));
    if !own
        .any(|change| edits_range(change) || (change.attribute.contains("port") && *has_range) || !*is_named)
    {
        return Vec::new();
    }
    unchanged(sides, verbosity, ROOM, |name, field, _| {
        let is_providers = field.shape().flags.computed
            || (field.shape().is_schemaless() && NameHint::of(name) == NameHint::Reference);
        !is_providers && field.kind() != Kind::Bool && name != "description"
    })
}

/// The two versions of the innermost element around an entry that could have siblings.
fn element_around<'a>(diff: &Diff<'a>, entry: &Entry<'_>) -> Option<[View<'a>; 2]> {
    let mut descents = diff.trail.descents(entry.place).peekable();
    let mut found = None;
    while let (Some(descent), Some(_)) = (descents.next(), descents.peek()) {
        if let Descent::Element { sides: [old, new], positions: (Some(from), Some(to)) } = descent {
            let is_lone = new.count() == 1 && matches!(new.shape().ty, Type::Untyped) && found.is_some();
            let element = [old.child(from), new.child(to)];
            if !new.shape().flags.at_most_one && !is_lone && element.iter().all(|side| side.has_names()) {
                found = Some(element);
            }
        }
    }
    found
}

fn has_name(element: View<'_>) -> bool {
    (0..element.count())
        .any(|index| element.naming(index) >= NameHint::Reference && !element.child(index).is_null_or_zero())
}

fn is_range(text: &str) -> bool {
    text.split_once('/')
        .is_some_and(|(address, bits)| bits.parse::<u8>().is_ok() && address.parse::<IpAddr>().is_ok())
}

fn holds_range(element: View<'_>) -> bool {
    element.children().any(|field| {
        is_range(field.text())
            || (field.is_sequence() && field.children().any(|member| is_range(member.text())))
    })
}

fn edits_range(change: &Change) -> bool {
    [&change.before, &change.after].into_iter().any(|side| side.as_str().is_some_and(is_range))
}

/// The configured attributes that both versions share, as far as they fit: ranges and ports, then the
/// shortest.
fn unchanged(
    [before, after]: [View<'_>; 2],
    verbosity: Verbosity,
    room: usize,
    is_wanted: impl Fn(&str, View<'_>, &str) -> bool,
) -> Vec<Attribute> {
    let is_open =
        |side: View<'_>| !side.any(&|part| part.is_unknown() || (part.is_sensitive() && !verbosity.secrets));
    let mut candidates: Vec<(usize, Attribute)> = Vec::new();
    for (name, field) in after.named() {
        let shape = field.shape();
        let is_tags =
            field.kind() == Kind::Map && (shape.flags.syntax != Syntax::Member || !shape.flags.zero_distinct);
        let says_nothing = field.is_null() || (field.is_null_or_zero() && !shape.flags.required);
        let is_small = field.count() <= room / 3 && field.text().len() <= room;
        if says_nothing || is_tags || shape.flags.output || !is_small || !is_open(field) {
            continue;
        }
        if before
            .get(name)
            .is_some_and(|old| is_open(old) && Comparer::default().same(Lens::MEANING, old, field))
        {
            let value = value(field, false, Verbosity { noise: false, ..verbosity });
            let text = inline(&value);
            if is_wanted(name, field, &text) {
                candidates
                    .push((name.len() + text.len(), Attribute { name: name.into(), value, role: Role::Set }));
            }
        }
    }
    // A long name, such as `destination_port_range`, must not cost a short value its place.
    candidates.sort_by_key(|(size, attribute)| {
        let is_port = attribute.name.split('_').any(|word| matches!(word, "port" | "ports"))
            && attribute.value.as_str() != Some("*");
        (
            !is_port && !attribute.value.any(&|part| part.as_str().is_some_and(is_range)),
            size - attribute.name.len(),
        )
    });
    let mut used = 0;
    candidates.retain(|(size, attribute)| {
        let cost = size - attribute.name.len() + attribute.name.len().min(8);
        let fits = used + cost <= room;
        used += if fits { cost } else { 0 };
        fits
    });
    let mut chosen: Vec<Attribute> = candidates.into_iter().map(|(_, attribute)| attribute).collect();
    chosen.sort_by(|a, b| a.name.cmp(&b.name));
    chosen
}
