//! Finds the ids and other outputs of old objects inside the values of other old objects.
//!
//! If an old subnet held `vpc-1`, and the network with that id is renamed, then the text `vpc-1` is
//! *kept*: it is what the new network's unknown id will turn out to be. Each value is scanned once.

use setwise_model::{Kind, View};

use super::identity::holds_ids;
use super::objects::{Object, Objects};
use crate::Action;
use crate::relations::mentions::{TextFinder, for_each_scalar};
use crate::relations::references::Member;
use crate::relations::{Map, Set};

/// A text of this length identifies its object, whatever its attribute is called.
const DISTINCTIVE: usize = 16;
/// The most objects that are remembered as keeping one text. The object that owns the text is paired
/// before those that read it, so it is among them.
const MOST_KEEPERS: usize = 16;

/// A position in [`OldTexts::texts`].
pub(super) type TextId = usize;

/// The texts that old objects hold in attributes which the plan makes unknown.
#[derive(Default)]
pub(super) struct OldTexts<'c> {
    texts: Vec<&'c str>,
    ids: Map<&'c str, TextId>,
    /// Those that are the `id` of an object that the plan destroys or replaces.
    object_ids: Set<TextId>,
    /// What those ids begin with, such as `vpc`.
    id_prefixes: Set<&'c str>,
    /// The texts in each attribute of an old object, for the attributes that read something.
    held: Map<(usize, &'c str), Vec<TextId>>,
    /// The old objects, by type, attribute and text.
    holders: Map<(usize, &'c str, TextId), Vec<usize>>,
}

impl<'c> OldTexts<'c> {
    /// `reading` has each type and attribute in which some new object reads an unknown.
    pub(super) fn new(objects: &Objects<'c>, reading: &Set<(usize, &'c str)>) -> Self {
        let mut this = Self::default();
        if reading.is_empty() {
            return this;
        }
        let mut unknown: Set<(usize, &str)> = Set::default();
        for new in objects.all_planned() {
            unknown.extend(unknown_attributes(new).map(|name| (new.type_number, name)));
        }
        let is_lost = |action: Action| action == Action::Delete || action.replaces();
        for old in objects.all_stored().filter(|old| is_lost(objects.action(old.number))) {
            for (name, value) in
                old.values.named().filter(|(name, _)| unknown.contains(&(old.type_number, name)))
            {
                for_each_text(value, |text| {
                    let id = *this.ids.entry(text).or_insert_with(|| {
                        this.texts.push(text);
                        this.texts.len() - 1
                    });
                    if name == "id" {
                        this.object_ids.insert(id);
                        this.id_prefixes.extend(id_prefix(text));
                    }
                });
            }
        }
        let (short_ids, short): (Vec<TextId>, Vec<&str>) =
            this.texts.iter().copied().enumerate().filter(|(_, text)| TextFinder::may_identify(text)).unzip();
        let finder = TextFinder::new(&short);
        for old in objects.all_stored() {
            for (name, value) in
                old.values.named().filter(|(name, _)| reading.contains(&(old.type_number, name)))
            {
                let mut found: Vec<TextId> =
                    finder.within(value).into_iter().map(|at| short_ids[at]).collect();
                for_each_text(value, |text| found.extend(this.ids.get(text)));
                found.sort_unstable();
                found.dedup();
                for &text in &found {
                    this.holders.entry((old.type_number, name, text)).or_default().push(old.number);
                }
                this.held.insert((old.number, name), found);
            }
        }
        this
    }

    pub(super) fn text(&self, id: TextId) -> &'c str {
        self.texts[id]
    }

    pub(super) fn held_by(&self, old: usize, attribute: &'c str) -> &[TextId] {
        self.held.get(&(old, attribute)).map_or(&[], Vec::as_slice)
    }

    pub(super) fn holders(&self, type_number: usize, attribute: &'c str, text: TextId) -> Option<&[usize]> {
        self.holders.get(&(type_number, attribute, text)).map(Vec::as_slice)
    }

    pub(super) fn is_object_id(&self, text: TextId) -> bool {
        self.object_ids.contains(&text)
    }

    /// Whether a text begins as the id of some destroyed object does.
    pub(super) fn looks_like_an_id(&self, text: &str) -> bool {
        id_prefix(text).is_some_and(|prefix| self.id_prefixes.contains(prefix))
    }
}

/// The texts that the pairs so far keep.
#[derive(Default)]
pub(super) struct Kept<'c> {
    /// The new objects that keep each text.
    keepers: Map<TextId, Vec<usize>>,
    /// The attributes in which a new object keeps a text.
    attributes: Map<(TextId, usize), Vec<&'c str>>,
    /// One text of each attribute of a new object.
    samples: Map<(usize, &'c str), TextId>,
}

impl<'c> Kept<'c> {
    /// Records a pair. Returns the texts that it keeps.
    pub(super) fn add(
        &mut self,
        texts: &OldTexts<'c>,
        old: Object<'_, 'c>,
        new: Object<'_, 'c>,
    ) -> Vec<TextId> {
        let mut kept = Vec::new();
        for (name, value) in unknown_attributes(new).filter_map(|name| Some((name, old.values.get(name)?))) {
            for_each_text(value, |text| {
                let Some(&id) = texts.ids.get(text) else { return };
                let attributes = self.attributes.entry((id, new.number)).or_default();
                if attributes.is_empty() {
                    let keepers = self.keepers.entry(id).or_default();
                    keepers.extend((keepers.len() < MOST_KEEPERS).then_some(new.number));
                    kept.push(id);
                }
                attributes.extend((attributes.last() != Some(&name)).then_some(name));
                self.samples.entry((new.number, name)).or_insert(id);
            });
        }
        kept
    }

    pub(super) fn keepers(&self, text: TextId) -> &[usize] {
        self.keepers.get(&text).map_or(&[], Vec::as_slice)
    }

    /// A text that the member's attribute held, or its id if the whole object is read.
    pub(super) fn sample(&self, member: Member<'c>) -> Option<TextId> {
        self.samples.get(&(member.instance, member.attribute.unwrap_or("id"))).copied()
    }

    /// Whether the text identifies the new object, if reading `attribute` of it gives that text, and
    /// otherwise `None`. Without an `attribute`, only a text that identifies the object counts.
    pub(super) fn gives(
        &self,
        texts: &OldTexts<'_>,
        new: usize,
        attribute: Option<&str>,
        text: TextId,
    ) -> Option<bool> {
        let mut names = self.attributes.get(&(text, new))?.iter();
        let identifies = |name: &&str| identifies(name, texts.text(text));
        match attribute {
            Some(wanted) => names.find(|name| **name == wanted).map(identifies),
            None => names.any(identifies).then_some(true),
        }
    }
}

fn unknown_attributes<'c>(new: Object<'_, 'c>) -> impl Iterator<Item = &'c str> + use<'c> {
    new.values.named().filter(|(_, value)| value.holds_unknown()).map(|(name, _)| name)
}

fn for_each_text<'a>(value: View<'a>, mut visit: impl FnMut(&'a str)) {
    if value.kind() != Kind::Bool {
        for_each_scalar(value, &mut |text| {
            if !matches!(text, "" | "0") {
                visit(text);
            }
        });
    }
}

/// The letters before the first dash, as in `vpc-0a1b`.
fn id_prefix(text: &str) -> Option<&str> {
    text.split_once('-')
        .map(|(prefix, _)| prefix)
        .filter(|own| own.bytes().all(|byte| byte.is_ascii_alphabetic()))
}

/// Whether the text identifies the object that has it. A bare number does so only as an `id`, because an
/// account number appears in many unrelated values.
fn identifies(attribute: &str, text: &str) -> bool {
    let is_number = text.bytes().all(|byte| byte.is_ascii_digit());
    attribute == "id"
        || (!is_number && (holds_ids(attribute) || text.len() >= DISTINCTIVE || text.contains('.')))
}
