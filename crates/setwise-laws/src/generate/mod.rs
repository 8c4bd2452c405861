//! Schemas, rules, values and edits, from arbitrary bytes.
//!
//! Every byte string is a case, and a zero byte is always the simplest choice, so shrinking the
//! bytes shrinks the case. Values come from small pools, so that elements often resemble each other.

mod edit;
mod rules;
mod schema;
mod value;

use arbitrary::Unstructured;

pub(crate) use edit::{blurred, edited, respelled, respelled_but, shuffled};
pub(crate) use rules::add_rules;
pub(crate) use schema::{resource, sdk_set};
pub(crate) use value::{Palette, value};

/// A source of choices, read from the input bytes. When they run out, each choice is the first option.
pub(crate) struct Dice<'a>(Unstructured<'a>);

impl<'a> Dice<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self(Unstructured::new(bytes))
    }

    pub(crate) fn below(&mut self, count: usize) -> usize {
        self.0.choose_index(count).unwrap_or(0)
    }

    pub(crate) fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == count - 1
    }

    pub(crate) fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }
}
