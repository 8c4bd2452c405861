//! `number`: decimal text, by its exact value.

use setwise_model::{Spelling, number};

pub(crate) struct Number;

impl Spelling for Number {
    fn canonical(&self, text: &str) -> Option<String> {
        number::canonical(text).ok()
    }

    fn is_numeric(&self) -> bool {
        true
    }
}

/// Unsigned decimal text as a whole number and the count of its digits after the point.
pub(crate) fn digits(text: &str) -> Option<(u128, u32)> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let fraction = fraction.trim_end_matches('0');
    let push = |sum: u128, digit: char| sum.checked_mul(10)?.checked_add(digit.to_digit(10)?.into());
    Some((whole.chars().chain(fraction.chars()).try_fold(0, push)?, fraction.len().try_into().ok()?))
}

/// Splits text after its leading digits and points.
pub(crate) fn split_amount(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()))
}

/// Splits off a sign, which is `-` or nothing.
pub(crate) fn split_sign(text: &str) -> (&'static str, &str) {
    text.strip_prefix('-').map_or(("", text.strip_prefix('+').unwrap_or(text)), |rest| ("-", rest))
}
