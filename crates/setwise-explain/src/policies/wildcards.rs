//! Compares a policy's patterns, in which `*` is any text and `?` any character.
//!
//! A *variable*, such as `${aws:username}` or `{"Ref": "Bucket"}`, stands for text that is not
//! known here. Only `*` or the same variable is sure to match it, and it may overlap with anything.
//! Every answer errs towards "cannot be shown".

use setwise_model::matches_pattern;

/// A variable's bytes are moved to this block of private-use characters, so that no literal text matches them.
const VARIABLE_BLOCK: u32 = 0x10_fe00;

fn is_variable(c: char) -> bool {
    u32::from(c) >= VARIABLE_BLOCK
}

/// The form in which a variable is compared.
pub(super) fn variable(name: &str) -> String {
    // Bytes that UTF-8 never has mark its ends.
    let bytes = [0xfe].into_iter().chain(name.bytes()).chain([0xff]);
    bytes.filter_map(|byte| char::from_u32(VARIABLE_BLOCK + u32::from(byte))).collect()
}

/// The text, with each `${…}` as a variable.
pub(super) fn with_variables(mut text: &str) -> String {
    let mut out = String::new();
    while let Some((head, (name, rest))) =
        text.split_once("${").and_then(|(head, rest)| Some((head, rest.split_once('}')?)))
    {
        out.extend([head, &variable(name)]);
        text = rest;
    }
    out + text
}

/// Whether `outer` matches all that `inner` does.
pub(super) fn includes(outer: &str, inner: &str) -> bool {
    if !outer.contains('?') {
        return matches_pattern(outer, inner);
    } else if outer == inner {
        return true;
    }
    let fits = |(own, other): (char, char)| match own {
        '*' => false,
        '?' => other != '*' && !is_variable(other),
        _ => own == other,
    };
    let (head, is_open) = outer.strip_suffix('*').map_or((outer, false), |head| (head, true));
    let (length, other_length) = (head.chars().count(), inner.chars().count());
    (length == other_length || (is_open && length < other_length))
        && head.chars().zip(inner.chars()).all(fits)
}

/// Whether no text matches both, as far as their beginnings and ends show.
pub(super) fn are_disjoint(a: &str, b: &str) -> bool {
    let is_wild = |c: char| c == '*' || c == '?' || is_variable(c);
    let [heads, tails] = [
        [a, b].map(|pattern| pattern.split(is_wild).next().unwrap_or_default()),
        [a, b].map(|pattern| pattern.rsplit(is_wild).next().unwrap_or_default()),
    ];
    let is_outside = |plain: &str, other: &str| {
        !plain.contains(is_wild) && !other.contains(|c| c == '?' || is_variable(c)) && !includes(other, plain)
    };
    is_outside(a, b)
        || is_outside(b, a)
        || !(heads[0].starts_with(heads[1]) || heads[1].starts_with(heads[0]))
        || !(tails[0].ends_with(tails[1]) || tails[1].ends_with(tails[0]))
}
