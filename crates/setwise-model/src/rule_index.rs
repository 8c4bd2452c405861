//! Finds the few `where` conditions, map keys or `ignore` patterns that a member might satisfy.
//!
//! Each is filed under one text that it requires, such as the `"BUILD_ID"` of `name = "BUILD_ID"`.
//!
//! # Guarantees
//!
//! The index only narrows: every entry that a member satisfies is among its candidates, and the
//! caller still tests them. A lookup takes one hash for each attribute that the entries test.

use std::collections::HashMap;
use std::sync::Arc;

use crate::{Arena, Route, Shape, Spelling, View};

type ByText = HashMap<Box<str>, Vec<usize>, ahash::RandomState>;

/// Up to this many entries, trying each is as fast as an index.
const FEW: usize = 8;

/// What one entry requires of a member.
#[derive(Default)]
pub struct Requirements<'a> {
    /// The member's exact key in its map.
    pub key: Option<&'a str>,
    /// Values of its attributes.
    pub values: Vec<&'a (Route, Arena)>,
}

/// The positions of the entries of a list, by what they require.
#[derive(Clone, Debug, Default)]
pub struct RuleIndex {
    by_key: ByText,
    attributes: Vec<Attribute>,
    /// The entries that require no particular text.
    unfiled: Vec<usize>,
}

#[derive(Clone, Debug)]
struct Attribute {
    route: Route,
    /// The spelling that the texts are in.
    spelling: Option<Arc<dyn Spelling>>,
    by_text: ByText,
}

/// Whether comparing canonical texts is enough to compare two non-zero scalars of this shape.
fn is_decided_by_text(shape: &Shape) -> bool {
    shape.rules().implied.is_none() && shape.rules().document.is_none()
}

impl RuleIndex {
    /// Indexes `entries`, which describe members of the shape `member`. `None` if they are too few to
    /// need it.
    pub fn new(member: &Shape, entries: &[Requirements<'_>]) -> Option<Self> {
        if entries.len() <= FEW {
            return None;
        }
        let text_of = |(route, value): &(Route, Arena)| {
            let shape = member.along(route).last().unwrap_or(member);
            let value = View::root(value, shape);
            let text = (value.is_scalar() && is_decided_by_text(shape)).then(|| value.spelled().1)?;
            // A zero may be the same as null, which has no text.
            (!matches!(&*text, "" | "0" | "false")).then(|| (text.into_owned(), shape))
        };
        let mut uses: HashMap<(&Route, String), usize, ahash::RandomState> = HashMap::default();
        for &required in entries.iter().flat_map(|entry| &entry.values) {
            if let Some((text, _)) = text_of(required) {
                *uses.entry((&required.0, text)).or_default() += 1;
            }
        }
        let mut index = Self::default();
        let mut attributes: HashMap<&Route, Attribute, ahash::RandomState> = HashMap::default();
        for (position, entry) in entries.iter().enumerate() {
            let texts = entry.values.iter().filter_map(|&required| Some((&required.0, text_of(required)?)));
            let rarest = texts.min_by_key(|(route, (text, _))| uses[&(*route, text.clone())]);
            let filed = match (entry.key, rarest) {
                (Some(key), _) => index.by_key.entry(key.into()).or_default(),
                (None, Some((route, (text, shape)))) => {
                    let attribute = attributes.entry(route).or_insert_with(|| Attribute {
                        route: route.clone(),
                        spelling: shape.rules().spelling.clone(),
                        by_text: ByText::default(),
                    });
                    attribute.by_text.entry(text.into()).or_default()
                }
                (None, None) => &mut index.unfiled,
            };
            filed.push(position);
        }
        index.attributes = attributes.into_values().collect();
        Some(index)
    }

    /// The positions of the candidate entries. `None` if the index cannot narrow them, as when the member
    /// holds an unknown.
    fn lookup(&self, key: &str, member: View<'_>) -> Option<Vec<usize>> {
        let mut found = self.unfiled.clone();
        found.extend(self.by_key.get(key).into_iter().flatten());
        let mut is_decided = true;
        for attribute in &self.attributes {
            member.visit_along(&attribute.route, &mut |value, _| {
                let address = |spelling: &Option<Arc<dyn Spelling>>| {
                    spelling.as_ref().map(|spelling| Arc::as_ptr(spelling).addr())
                };
                is_decided &= (value.is_scalar() || value.is_null())
                    && is_decided_by_text(value.shape())
                    && address(&value.shape().rules().spelling) == address(&attribute.spelling);
                found.extend(attribute.by_text.get(&*value.spelled().1).into_iter().flatten());
            });
        }
        found.sort_unstable();
        is_decided.then_some(found)
    }

    /// Those of `entries`, in order, that the member with this key might satisfy.
    pub fn candidates<'e, T>(
        index: Option<&Self>,
        entries: &'e [T],
        key: &str,
        member: View<'_>,
    ) -> impl Iterator<Item = &'e T> + use<'e, T> {
        let found = index.and_then(|index| index.lookup(key, member));
        let all = if found.is_some() { &[] } else { entries };
        found.into_iter().flatten().map(|position| &entries[position]).chain(all)
    }

    /// Whether some entry requires exactly this key.
    pub(crate) fn files_key(&self, key: &str) -> bool {
        self.by_key.contains_key(key)
    }
}
