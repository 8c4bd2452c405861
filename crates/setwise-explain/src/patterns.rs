//! The patterns of `--address` and `--allow`, in which `*` matches any text.
//!
//! One search for each pattern's longest literal part picks the patterns that are worth trying, so
//! the time for a text does not grow with their number.

use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use setwise_model::matches_pattern;

/// Patterns, in the order in which they were given.
#[derive(Clone, Debug, Default)]
pub struct Patterns<'a> {
    all: Vec<&'a str>,
    /// `None` if there are too few to need it.
    index: OnceLock<Option<AhoCorasick>>,
}

impl<'a> Patterns<'a> {
    /// Adds one.
    pub fn push(&mut self, pattern: &'a str) {
        self.all.push(pattern);
        self.index.take();
    }

    pub(crate) fn as_slice(&self) -> &[&'a str] {
        &self.all
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// The positions of the patterns that may match `text` or a part of it, maybe more than once.
    fn candidates(&self, text: &str) -> impl Iterator<Item = usize> {
        const FEW: usize = 8;
        let index = self.index.get_or_init(|| {
            let literals =
                self.all.iter().filter_map(|pattern| pattern.split('*').max_by_key(|part| part.len()));
            (self.all.len() > FEW).then(|| AhoCorasick::new(literals).ok()).flatten()
        });
        let found = index.iter().flat_map(move |index| index.find_overlapping_iter(text));
        found.map(|hit| hit.pattern().as_usize()).chain(0..if index.is_none() { self.all.len() } else { 0 })
    }

    /// Whether one of them matches all of `text`.
    pub(crate) fn matches(&self, text: &str) -> bool {
        self.candidates(text).any(|at| matches_pattern(self.all[at], text))
    }

    /// The positions of those that select an address: they match it, its resource, or a module around it.
    pub(crate) fn selecting(&self, address: &str) -> impl Iterator<Item = usize> {
        self.candidates(address).filter(move |&at| {
            let outer = address.match_indices(['.', '[']).map(|(end, _)| &address[..end]);
            outer.chain([address]).any(|outer| matches_pattern(self.all[at], outer))
        })
    }
}
