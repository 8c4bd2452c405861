//! `ignore-case` and `trim`.

use setwise_model::{Spelling, fold_case};

pub(crate) struct IgnoreCase;

impl Spelling for IgnoreCase {
    fn canonical(&self, text: &str) -> Option<String> {
        Some(fold_case(text).into())
    }
}

pub(crate) struct Trim;

impl Spelling for Trim {
    fn canonical(&self, text: &str) -> Option<String> {
        Some(text.trim().into())
    }
}
