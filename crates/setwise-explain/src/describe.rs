//! Turns a diff into the differences that a reader is shown.
//!
//! Real changes are listed, with their strings opened and with context. Noise is only counted, unless
//! it is asked for, is all that there is, or forces a replacement. The result is plain data without
//! secrets.

use setwise_reconcile::{Diff, Entry, Noise, Op};
use setwise_report::{
    Change, Differences, Folded, NoiseCount, Role, Value, Verbosity, change, without_entries,
};

use crate::secrets::Secrets;
use crate::{context, strings};

/// The differences of two values for a reader: with a closer look at long strings, with context,
/// and with noise counted unless it is asked for or all that there is.
pub fn describe(diff: &Diff<'_>, verbosity: Verbosity) -> Differences {
    let describer =
        Describer { verbosity, secrets: &Secrets::default(), depth: 0, excuses_respelling: false };
    describer.differences(diff, &Listing { lone_noise: true, forces: None })
}

#[derive(Clone, Copy)]
pub(crate) struct Describer<'d> {
    pub(crate) verbosity: Verbosity,
    /// A document may spell a secret in a way that shows only once it is opened.
    pub(crate) secrets: &'d Secrets,
    /// How many documents lie around the values.
    pub(crate) depth: usize,
    /// Whether the same document, written differently, is noise.
    pub(crate) excuses_respelling: bool,
}

/// What a caller knows beyond the diff.
#[derive(Default)]
pub(crate) struct Listing<'l> {
    /// If there is no real change, list the noise that is not just a value becoming unknown.
    pub(crate) lone_noise: bool,
    /// Whether an entry forces a replacement.
    pub(crate) forces: Option<&'l dyn Fn(&Entry<'_>) -> bool>,
}

fn becomes_unknown(entry: &Entry<'_>) -> bool {
    entry.op == Op::Update && entry.after.is_unknown()
}

impl Describer<'_> {
    pub(crate) fn differences(self, diff: &Diff<'_>, listing: &Listing<'_>) -> Differences {
        let reveal = self.verbosity.secrets;
        let forces = |entry: &Entry<'_>| listing.forces.is_some_and(|forces| forces(entry));
        let describe = |entry: &Entry<'_>| {
            let mut described = change(diff, entry, self.verbosity);
            described.forces_replacement = forces(entry);
            strings::open(self, &mut described);
            described
        };
        let entries: Vec<Entry<'_>> = diff.shown(reveal).collect();
        let real: Vec<&Entry<'_>> = entries.iter().filter(|entry| entry.noise.is_none()).collect();
        // A closer look may turn some of them into noise.
        let mut changes: Vec<Change> = real.iter().map(|entry| describe(entry)).collect();
        strings::join_rewritten(self, &mut changes);
        fold_repeated_tags(&mut changes);
        context::add(self, diff, &real, &mut changes);

        let lists_noise = listing.lone_noise && changes.iter().all(|change| change.noise.is_some());
        let is_forced = changes.iter().any(|change| change.noise.is_none() && change.forces_replacement);
        let mut differences = without_entries(diff, reveal);
        let mut changes = changes.into_iter();
        for entry in &entries {
            let described = entry.noise.is_none().then(|| changes.next()).flatten();
            let noise = described.as_ref().map_or(entry.noise, |change| change.noise);
            let is_cause = || (lists_noise && !becomes_unknown(entry)) || (!is_forced && forces(entry));
            match noise.filter(|_| !self.verbosity.noise && !is_cause()) {
                None => differences.listed.push(described.unwrap_or_else(|| describe(entry))),
                Some(_) if becomes_unknown(entry) => {
                    differences.counted.unknown.push(diff.trail.attribute(entry.place, reveal))
                }
                Some(kind) => count(&mut differences.counted, kind),
            }
        }
        differences.counted.unknown.sort_unstable();
        differences.counted.unknown.dedup();
        differences.listed.shrink_to_fit();
        differences
    }
}

fn count(counted: &mut NoiseCount, kind: Noise) {
    *match kind {
        Noise::Zero => &mut counted.zero,
        Noise::Computed => &mut counted.computed,
        _ => &mut counted.spelling,
    } += 1;
}

/// Folds the changes of `tags_all` that only repeat those of `tags`. The former is `tags` plus the
/// provider's default tags.
fn fold_repeated_tags(changes: &mut [Change]) {
    if let [Change { path, before, after, .. }] = changes
        && path.is_empty()
    {
        [before, after].into_iter().for_each(fold_tags_of_whole);
    }
    let is_in = |change: &Change, name: &str| {
        change.attribute.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    let Some(first) = changes.iter().position(|change| is_in(change, "tags_all")) else { return };
    let (earlier, later) = changes.split_at_mut(first);
    let mut tags: Vec<&Change> = earlier.iter().filter(|change| is_in(change, "tags")).collect();
    tags.sort_by_key(|change| &change.attribute);
    for all in later.iter_mut().filter(|change| is_in(change, "tags_all") && !change.sensitive) {
        let key = &all.attribute["tags_all".len()..];
        let own =
            tags.binary_search_by(|change| change.attribute["tags".len()..].cmp(key)).ok().map(|at| tags[at]);
        if own.is_some_and(|own| (own.op, &own.before, &own.after) == (all.op, &all.before, &all.after)) {
            all.folded = Some(Folded::RepeatsTags);
        }
    }
}

fn fold_tags_of_whole(resource: &mut Value) {
    let repeats = resource
        .get("tags")
        .is_some_and(|tags| matches!(tags, Value::Map(_)) && resource.get("tags_all") == Some(tags));
    if let Value::Block(attributes) = resource
        && let Some(all) = attributes
            .iter_mut()
            .find(|attribute| repeats && attribute.name == "tags_all" && attribute.role != Role::Unset)
    {
        all.role = Role::RepeatsTags;
    }
}
