//! Case folding, for comparing text without regard to letter case.

use std::borrow::Cow;

/// The text in lower case. Letters that share a capital, as the two sigmas do, become one.
#[inline]
pub fn fold_case(text: &str) -> Cow<'_, str> {
    if text.bytes().fold(true, |plain, byte| plain & byte.is_ascii() & !byte.is_ascii_uppercase()) {
        return text.into();
    }
    let capital = |letter: char| match letter.to_uppercase() {
        // The dotless i is a letter of its own.
        mut capital if capital.len() == 1 && letter != 'ı' => capital.next().unwrap_or(letter),
        _ => letter,
    };
    text.chars().map(capital).flat_map(char::to_lowercase).collect()
}
