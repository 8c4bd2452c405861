//! Checks what a new object reads from other new objects against what an old one held.
//!
//! A subnet in a new network is a new subnet, however much it looks like an old one, unless the new
//! network is the old one renamed. The subnet's `vpc_id` is unknown, so the check follows its
//! expression to the network, and looks for that network's old id in the old subnet.

use std::rc::Rc;

use setwise_model::{Type, View};

use super::identity::holds_ids;
use super::objects::{Object, Objects};
use super::old_texts::{Kept, OldTexts, TextId};
use super::search::Pair;
use crate::Action;
use crate::address::keys;
use crate::relations::Set;
use crate::relations::changed::Changed;
use crate::relations::mentions::for_each_scalar;
use crate::relations::references::{Group, Member, References};

/// An attribute of a new object that is unknown, and may be so because of what it reads.
pub(super) struct Read<'c> {
    pub(super) attribute: &'c str,
    /// Each reference to created or replaced instances, with the one that it most likely means.
    sources: Vec<(Rc<Group<'c>>, Option<Member<'c>>)>,
    /// The instance key that its expression uses, through `each` or `count`.
    pub(super) key: Option<Rc<str>>,
    /// The plan does not say exactly what it reads, as with a local.
    is_hidden: bool,
    /// It reads a deferred data source or an update, which may give anything.
    is_indirect: bool,
    /// By the schema, the provider cannot be what leaves it unknown.
    is_certain: bool,
    /// Only its name says that it may read anything: the plan has no schema and no configuration for it.
    is_presumed: bool,
}

/// How an old value compares with a [`Read`].
pub(super) enum Outcome {
    /// The old value holds an identifier of the old version of `source`. `is_guess` means that the
    /// reference goes through a local.
    Holds { source: usize, is_guess: bool },
    /// It says nothing for or against.
    Neutral,
    /// Nothing shows where it came from.
    Unexplained,
    /// It came from something else, or from an object that is not paired yet.
    Differs,
}

/// What may change an [`Outcome::Differs`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Event {
    /// This new object is paired.
    Paired(usize),
    Kept(TextId),
}

impl<'c> Read<'c> {
    /// `None` if the unknown is the provider's own.
    pub(super) fn new(
        changed: &'c Changed<'c>,
        references: &mut References<'c>,
        number: usize,
        attribute: &'c str,
    ) -> Option<Self> {
        let instance = &changed.instances[number];
        let is_certain = holds_configured_unknown(instance.after().get(attribute)?);
        let is_presumed = instance.expressions().is_none()
            && instance.after().shape().is_schemaless()
            && (attribute.ends_with("_id") || attribute.ends_with("_ids"));
        if !is_certain && !is_presumed && instance.expression(attribute).is_none() {
            return None;
        }
        let targets = references.of_attribute(number, attribute);
        let (mut sources, mut is_indirect) = (Vec::new(), false);
        for group in targets.groups.iter().map(|&group| references.group(group)) {
            let Some(&first) = group.with_unknowns.first() else { continue };
            if matches!(
                changed.instances[group.members[first].instance].action(),
                Action::Read | Action::Update
            ) {
                is_indirect = true;
                continue;
            }
            let likely = match (&group.with_unknowns[..], group.keyed(&targets)) {
                (&[only], _) | (_, Some(&[only])) => {
                    group.with_unknowns.binary_search(&only).ok().map(|_| only)
                }
                _ => None,
            };
            let likely = likely.map(|at| group.members[at]);
            sources.push((group, likely));
        }
        let is_hidden = is_presumed || is_indirect || targets.may_read_less || targets.may_read_more;
        (is_hidden || !sources.is_empty()).then_some(Self {
            attribute,
            sources,
            key: targets.key,
            is_hidden,
            is_indirect,
            is_certain: is_certain && !is_indirect,
            is_presumed,
        })
    }

    /// The instances that it most likely reads.
    pub(super) fn likely_sources(&self) -> impl Iterator<Item = Member<'c>> {
        self.sources.iter().filter_map(|(_, likely)| *likely)
    }
}

/// Whether it holds an unknown that, by the schema, no provider can have put there.
fn holds_configured_unknown(value: View<'_>) -> bool {
    !value.shape().flags.computed
        && !matches!(value.shape().ty, Type::Untyped)
        && ((value.is_unknown() && !value.shape().is_block_collection())
            || value.children().any(holds_configured_unknown))
}

/// All that is known while pairs are being found.
pub(super) struct Checker<'k, 'c> {
    pub(super) objects: &'k Objects<'c>,
    pub(super) texts: &'k OldTexts<'c>,
    pub(super) kept: &'k Kept<'c>,
    pub(super) pairs: &'k [Option<Pair>],
    /// The types of which some object is really new, so that a local may as well lead to that one.
    pub(super) growing: &'k Set<usize>,
}

impl<'c> Checker<'_, 'c> {
    /// Adds to `awaited` what could change the outcome.
    pub(super) fn check(
        &self,
        read: &Read<'c>,
        [old, new]: [Object<'_, 'c>; 2],
        awaited: &mut Vec<Event>,
    ) -> Outcome {
        let Some(value) = old.values.get(read.attribute).filter(|value| !value.is_null_or_zero()) else {
            return self.check_empty(read);
        };
        let is_doubtful = !read.is_certain && read.sources.is_empty() && !holds_ids(read.attribute);
        if is_doubtful && !value.is_scalar() {
            return Outcome::Neutral;
        }
        let held = self.texts.held_by(old.number, read.attribute);
        let (mut found, mut missing, mut is_exact) = (Vec::new(), Vec::new(), !read.is_hidden);
        for (group, likely) in &read.sources {
            let before = found.len();
            found.extend(self.found_in(group, *likely, held));
            is_exact &= group.with_unknowns.len() == 1;
            if found.len() == before {
                missing.extend(*likely);
            } else if let Some(likely) = likely.filter(|_| group.with_unknowns.len() > 1)
                && !found[before..].iter().any(|own| self.follows_key(old, new, own.source, likely.instance))
            {
                return Outcome::Differs;
            }
        }
        let unkept = || held.iter().copied().filter(|&text| self.kept.keepers(text).is_empty());
        let own_id = old.values.get("id").map_or("", View::text);
        let destroyed =
            unkept().rfind(|&text| self.texts.is_object_id(text) && self.texts.text(text) != own_id);
        if let Some(id) = destroyed.filter(|_| !is_exact || !missing.is_empty()) {
            awaited.push(Event::Kept(id));
            return Outcome::Differs;
        } else if read.is_presumed {
            return Outcome::Neutral;
        }
        let may_read_others = read.is_hidden && (!found.is_empty() || read.is_indirect);
        if !may_read_others
            && missing.iter().any(|&source| self.contradicts(source, value, &found, read, held))
        {
            return Outcome::Differs;
        }
        if let Some(best) = found.iter().max_by_key(|own| own.identifies) {
            return if best.identifies {
                Outcome::Holds { source: best.source, is_guess: false }
            } else {
                Outcome::Neutral
            };
        }
        awaited.extend(unkept().map(Event::Kept));
        if let Some(source) = self.hidden_source(held).filter(|_| read.is_hidden) {
            let is_safe =
                self.objects.planned(source).is_some_and(|own| !self.growing.contains(&own.type_number));
            return if is_safe { Outcome::Holds { source, is_guess: true } } else { Outcome::Unexplained };
        }
        let is_another_id = holds_ids(read.attribute)
            && unkept().count() == held.len()
            && (read.is_certain || value.any(&|own| self.texts.looks_like_an_id(own.text())));
        // Such as a subnet's range that is cut from its network's.
        let is_derived = !read.is_hidden
            && missing.len() == read.sources.len()
            && !holds_ids(read.attribute)
            && missing.iter().all(|source| source.attribute.is_some_and(|name| !holds_ids(name)));
        match () {
            () if is_another_id => Outcome::Differs,
            () if is_doubtful || is_derived => Outcome::Neutral,
            () => Outcome::Unexplained,
        }
    }

    /// An empty old value shows nothing, unless the attribute must read something that was not empty.
    fn check_empty(&self, read: &Read<'c>) -> Outcome {
        let was_empty =
            |source: Member<'c>| self.pairs[source.instance].is_some() && self.kept.sample(source).is_none();
        match () {
            () if !read.is_certain => Outcome::Neutral,
            () if read.is_hidden || read.sources.iter().any(|(_, likely)| likely.is_none()) => {
                Outcome::Unexplained
            }
            () if read.likely_sources().all(was_empty) => Outcome::Neutral,
            () => Outcome::Differs,
        }
    }

    /// The members of a group whose old values are among the `held` texts.
    fn found_in(&self, group: &Group<'c>, likely: Option<Member<'c>>, held: &[TextId]) -> Vec<Source> {
        let mut found = Vec::new();
        for &text in held {
            let others = self.kept.keepers(text).iter().flat_map(|&keeper| group.members_for(keeper));
            for Member { instance, attribute, .. } in likely.into_iter().chain(others) {
                let gives = self.kept.gives(self.texts, instance, attribute, text);
                found.extend(gives.map(|identifies| Source { source: instance, text, identifies }));
            }
        }
        found
    }

    /// Checks a reference that uses the instance key. A plan cannot tell `a[count.index]` from
    /// `a[1 - count.index]`, so an object is required to read the instance with its own key only if its
    /// old version did.
    fn follows_key(&self, old: Object<'_, 'c>, new: Object<'_, 'c>, source: usize, keyed: usize) -> bool {
        let old_source = self.pairs[source].as_ref().and_then(|pair| self.objects.stored(pair.old));
        let own_key = keys(old.address).last();
        let read_its_key =
            old_source.is_some_and(|source| keys(source.address).any(|key| Some(key) == own_key));
        let is_named = |key: Option<&str>| key.map(|key| key.starts_with("[\""));
        let new_key = keys(new.address).last();
        if read_its_key || is_named(own_key) != is_named(new_key) {
            source == keyed
        } else {
            own_key == new_key
        }
    }

    /// Whether a source that left no trace in the old `value` is new, or had another id than is there.
    fn contradicts(
        &self,
        source: Member<'c>,
        value: View<'_>,
        found: &[Source],
        read: &Read<'c>,
        held: &[TextId],
    ) -> bool {
        if self.pairs[source.instance].is_none() {
            // Only a part of a variable may be read, and not the part that this source is in.
            return !read.is_hidden || self.hidden_source(held).is_none();
        }
        let Some(id) = self.kept.sample(source).filter(|_| source.attribute.is_none_or(holds_ids)) else {
            return false;
        };
        let (id, mut has_another) = (self.texts.text(id), false);
        let explained: Set<&str> = found.iter().map(|own| self.texts.text(own.text)).collect();
        let first_word =
            |text: &'_ str| text.split_once(|c: char| !c.is_ascii_alphanumeric()).map(|own| own.0.to_owned());
        let id_begins = first_word(id);
        for_each_scalar(value, &mut |text| {
            let is_alike = text.len() == id.len() || (id_begins.is_some() && first_word(text) == id_begins);
            has_another |= is_alike && !explained.contains(text);
        });
        has_another && (!read.is_hidden || self.hidden_source(held).is_none())
    }

    /// A paired object that one of the texts identifies.
    fn hidden_source(&self, held: &[TextId]) -> Option<usize> {
        held.iter().find_map(|&text| {
            let identifies = |keeper: &usize| self.kept.gives(self.texts, *keeper, None, text).is_some();
            self.kept.keepers(text).iter().copied().find(identifies)
        })
    }
}

/// A paired object whose old value was found.
struct Source {
    source: usize,
    text: TextId,
    identifies: bool,
}
