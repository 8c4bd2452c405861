//! Finds the copies of secrets that a plan leaves unmarked.
//!
//! Terraform marks a place, not a value, so a provider's echo of a secret (`tags_all`, a
//! rendered template, the drift section) has no mark. Any string that holds one, as it is or
//! encoded, gets the mark here, before anything is described.
//!
//! All secrets are searched for at once, in time linear in the text.

mod documents;
pub(crate) mod encodings;
mod escapes;
mod gather;
pub(crate) mod marks;

use std::collections::{BTreeMap, BTreeSet};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use setwise_model::{Error, ErrorKind, Kind, Shape, View};
use setwise_report::words::SENSITIVE;
use setwise_wire::plan::{Change, Values, instance_keys};

use crate::inputs::ScannedPlan;
use crate::{Failure, Input};
use gather::Needles;

/// A shorter secret, such as `true` or `admin`, would be found in unrelated values.
const SHORTEST: usize = 8;

/// The secrets to look for in other text. The default hides nothing.
#[derive(Default)]
pub struct Secrets {
    automaton: Option<AhoCorasick>,
}

impl Secrets {
    /// From every part of every plan, changed or not.
    pub(crate) fn gather(plans: &[ScannedPlan<'_>]) -> Result<Self, Failure> {
        let mut needles = Needles::default();
        plans.iter().try_for_each(|scanned| needles.add_plan(scanned))?;
        Self::searching_for(&needles).map_err(|error| Input::Plan(0).fails(error))
    }

    /// The sensitive parts of these values.
    pub fn in_values<'v>(values: impl IntoIterator<Item = View<'v>>) -> Result<Self, Error> {
        let mut needles = Needles::default();
        needles.add_values(values);
        needles.check_size().and_then(|()| Self::searching_for(&needles))
    }

    fn searching_for(Needles { all, .. }: &Needles) -> Result<Self, Error> {
        let build = || AhoCorasick::builder().kind(Some(AhoCorasickKind::NoncontiguousNFA)).build(all);
        let too_many = |error| Error::new(ErrorKind::Limit, format!("too many secrets: {error}"));
        Ok(Self { automaton: (!all.is_empty()).then(build).transpose().map_err(too_many)? })
    }

    /// Whether the text holds a secret: as it is, or under JSON escapes, percent escapes, base64,
    /// hexadecimal or gzip.
    pub fn appear_in(&self, text: &str) -> bool {
        let automaton = self.automaton.as_ref().filter(|_| text.len() >= SHORTEST);
        automaton.is_some_and(|automaton| encodings::any_decoding(text, &|bytes| automaton.is_match(bytes)))
    }

    /// The text, or `(sensitive)` if it holds a secret.
    pub(crate) fn text(&self, text: &str) -> String {
        if self.appear_in(text) { SENSITIVE } else { text }.into()
    }

    /// The address, with `(sensitive)` for each instance key that holds a secret.
    pub(crate) fn address(&self, address: &str) -> String {
        let (mut shown, mut end) = (String::with_capacity(address.len()), 0);
        for key in instance_keys(address).filter(|key| self.appear_in(&address[key.clone()])) {
            shown.extend([&address[end..key.start], "[", SENSITIVE, "]"]);
            end = key.end;
        }
        shown + &address[end..]
    }

    pub(crate) fn mark_copies(&self, change: &Change<'_>, values: &mut Values, shape: &Shape) {
        let mut entries = SecretEntries::default();
        if change.has_marks() {
            [&values.before, &values.after]
                .into_iter()
                .for_each(|side| entries.collect(View::root(side, shape)));
        }
        if self.automaton.is_some() || !entries.is_empty() {
            for side in [&mut values.before, &mut values.after] {
                side.mark_secret_copies(
                    |text| self.appear_in(text) || entries.appear_in(text),
                    |key, text| entries.for_maps.contains(key, text),
                );
            }
        }
    }
}

/// The entries of one resource's sensitive maps and documents, as values by key. They are too
/// ordinary to search for everywhere, but within the resource a map or document that repeats one
/// is taken for a copy.
#[derive(Default)]
struct SecretEntries {
    /// Without a schema a resource is a map too, so of a document these are only the evident secrets.
    for_maps: Entries,
    for_documents: Entries,
}

#[derive(Default)]
struct Entries(BTreeMap<String, BTreeSet<String>>);

impl SecretEntries {
    fn is_empty(&self) -> bool {
        self.for_maps.0.is_empty() && self.for_documents.0.is_empty()
    }

    fn collect(&mut self, value: View<'_>) {
        for child in value.children() {
            // Without a schema, the members of an array are likely blocks, whose names are no secret.
            let is_map = child.kind() == Kind::Map && (value.has_names() || !child.shape().is_schemaless());
            if is_map && child.is_sensitive() {
                let texts = child.named().filter(|(_, entry)| entry.kind() == Kind::String);
                texts.for_each(|(key, entry)| self.for_maps.insert(key, entry.text()));
            } else if child.kind() == Kind::String && child.is_sensitive() {
                documents::for_each_leaf(child.text(), &mut |leaf| {
                    if leaf.is_labelled_secret && !leaf.text.is_empty() {
                        self.for_maps.insert(leaf.key, leaf.text);
                        self.for_documents.insert(leaf.key, leaf.text);
                    } else if leaf.text.len() >= SHORTEST {
                        self.for_documents.insert(leaf.key, leaf.text);
                    }
                });
            }
            self.collect(child);
        }
    }

    fn appear_in(&self, document: &str) -> bool {
        let mut is_found = false;
        if !self.for_documents.0.is_empty() {
            documents::for_each_leaf(document, &mut |leaf| {
                is_found |= self.for_documents.contains(leaf.key, leaf.text)
            });
        }
        is_found
    }
}

impl Entries {
    fn insert(&mut self, key: &str, text: &str) {
        match self.0.get_mut(key) {
            Some(texts) => _ = texts.insert(text.into()),
            None => _ = self.0.insert(key.into(), [text.into()].into()),
        }
    }

    fn contains(&self, key: &str, text: &str) -> bool {
        self.0.get(key).is_some_and(|texts| texts.contains(text))
    }
}
