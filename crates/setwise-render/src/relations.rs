//! Renames and causes, in words.

use std::collections::BTreeSet;

use setwise_explain::{Action, Rename, RenameKind, Resource, Review};
use setwise_report::words::counted;
use setwise_wire::plan::without_keys;

use crate::addresses::shortened;
use crate::markdown::Sentence;
use crate::page::{Mark, Page, Tone};

/// The most things that a sentence names. The rest are counted.
const MOST_NAMED: usize = 4;
/// The most resources, each with its instances, that are listed under their cause.
const MOST_EFFECTS: usize = 24;

fn leaving<'r>(review: &'r Review, resource: &Resource) -> Option<&'r Rename> {
    resource.leaves_by.map(|position| &review.renames[position])
}

/// Whether it is destroyed only to be created elsewhere, where its values are shown.
pub(crate) fn is_shown_elsewhere(review: &Review, resource: &Resource) -> bool {
    resource.action == Action::Delete
        && !review.notes.contains(&setwise_explain::Note::Selection)
        && leaving(review, resource)
            .is_some_and(|rename| rename.kind == RenameKind::Rename && rename.edited.is_empty())
}

/// What to say after a resource's address.
pub(crate) fn remarks(review: &Review, resource: &Resource) -> Vec<Sentence> {
    let (leaves, arrives) =
        (leaving(review, resource), resource.arrives_by.map(|position| &review.renames[position]));
    let edits = |rename: &Rename| match rename.edited.is_empty() {
        true => Sentence::default(),
        false => Sentence::of(", with an edit of ").quotes(MOST_NAMED, &rename.edited),
    };
    let mut remarks = Vec::new();
    remarks.extend(leaves.map(|rename| match rename.kind {
        RenameKind::Rename => Sentence::of("looks renamed to ").quote(&rename.to).then(edits(rename)),
        _ => Sentence::of("its item shifts to ").quote(other_key(&rename.to, &rename.from)),
    }));
    remarks.extend(arrives.and_then(|rename| match (rename.kind, leaves) {
        (RenameKind::Rename, _) => Some(Sentence::of("looks renamed from ").quote(&rename.from)),
        _ if resource.action == Action::Create => {
            Some(Sentence::of("its item shifts from ").quote(other_key(&rename.from, &rename.to)))
        }
        (_, None) => Some(Sentence::of("its item left the list")),
        (_, Some(_)) => None,
    }));
    if !resource.caused_by.is_empty() {
        let roots = shortened(resource.caused_by.iter().map(String::as_str), false);
        remarks.push(Sentence::of("caused by ").quotes(MOST_NAMED, roots));
    }
    remarks.extend(
        (!resource.effects.is_empty())
            .then(|| Sentence::of(format!("causes {}", counted(resource.effects.len(), "other change")))),
    );
    remarks
}

/// The key by which `address` differs from its sibling.
fn other_key<'a>(address: &'a str, sibling: &str) -> &'a str {
    let keys = |address| setwise_wire::plan::instance_keys(address);
    let differing =
        keys(address).zip(keys(sibling)).find(|(own, other)| address[own.clone()] != sibling[other.clone()]);
    differing.map_or(address, |(key, _)| &address[key])
}

/// The changes that these resources cause.
pub(crate) fn list_effects(page: &mut Page, review: &Review, roots: &[&Resource]) {
    let effects: BTreeSet<usize> = roots.iter().flat_map(|root| &root.effects).copied().collect();
    let names = shortened(effects.into_iter().map(|position| &*review.resources[position].address), false);
    let most = if page.style.all { usize::MAX } else { MOST_EFFECTS };
    if !names.is_empty() {
        page.line(1, Mark::NONE).put(Tone::Moved, "causes changes to:");
    }
    names.iter().take(most).for_each(|name| _ = page.line(2, Mark::NONE).plain(name));
    if names.len() > most {
        page.line(2, Mark::NONE)
            .put(Tone::Faint, &format!("and {} more; --all lists them", names.len() - most));
    }
}

/// What to do about the renames and shifts.
pub(crate) fn alarms(review: &Review) -> Vec<Sentence> {
    let those = |kind: RenameKind| review.renames.iter().filter(move |rename| rename.kind == kind);
    let mut alarms = Vec::new();
    let renamed = those(RenameKind::Rename).count();
    if renamed > 0 {
        let what = match renamed {
            1 => "1 destroy looks like a rename. To keep the object".into(),
            _ => format!("{renamed} destroys look like renames. To keep the objects"),
        };
        alarms.push(
            Sentence::of(what).words(", paste the blocks that ").quote("setwise moved").words(" prints."),
        );
    }
    let lists: BTreeSet<_> = those(RenameKind::Shift).map(|shift| without_keys(&shift.from)).collect();
    if !lists.is_empty() {
        let slid = counted(those(RenameKind::Shift).count(), "item");
        alarms.push(
            Sentence::of(format!("A count list lost or gained an item, which shifts {slid} of "))
                .quotes(MOST_NAMED, lists)
                .words("."),
        );
        alarms.push(
            Sentence::of("To leave shifted items alone, renumber them first with ")
                .quote("terraform state mv")
                .words(", or change to for_each."),
        );
    }
    alarms
}
