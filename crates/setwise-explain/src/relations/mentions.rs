//! Finds one resource's old id, or another value of it, inside the old values of others.

use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use setwise_model::View;

/// A longer text is no identifier.
const LONGEST: usize = 512;

/// Looks for many texts at once.
pub(super) struct TextFinder(Option<AhoCorasick>);

impl TextFinder {
    pub(super) fn may_identify(text: &str) -> bool {
        (1..=LONGEST).contains(&text.len())
    }

    pub(super) fn new(texts: &[&str]) -> Self {
        let build = || AhoCorasick::builder().kind(Some(AhoCorasickKind::NoncontiguousNFA)).build(texts).ok();
        Self((!texts.is_empty()).then(build).flatten())
    }

    /// The position of each text that the value mentions, once for each mention.
    pub(super) fn within(&self, value: View<'_>) -> Vec<usize> {
        let mut found = Vec::new();
        if let Some(automaton) = &self.0 {
            for_each_scalar(value, &mut |text| {
                let whole =
                    automaton.find_overlapping_iter(text).filter(|hit| stands_alone(text, hit.range()));
                found.extend(whole.map(|hit| hit.pattern().as_usize()));
            });
        }
        found
    }
}

pub(super) fn for_each_scalar<'a>(value: View<'a>, visit: &mut impl FnMut(&'a str)) {
    if value.is_scalar() {
        visit(value.text());
    }
    value.children().for_each(|child| for_each_scalar(child, visit));
}

/// Whether `part` is in the text, and not as a piece of a longer word.
pub(super) fn mentions(text: &str, part: &str) -> bool {
    !part.is_empty() && text.match_indices(part).any(|(at, _)| stands_alone(text, at..at + part.len()))
}

fn stands_alone(text: &str, part: Range<usize>) -> bool {
    let neighbors = [part.start.checked_sub(1), Some(part.end)].map(|at| text.as_bytes().get(at?));
    !neighbors.into_iter().flatten().any(u8::is_ascii_alphanumeric)
}

/// Whether `part` ends the text, and not as a piece of a longer word.
pub(super) fn ends_with_word(text: &str, part: &str) -> bool {
    !part.is_empty() && text.ends_with(part) && stands_alone(text, text.len() - part.len()..text.len())
}
