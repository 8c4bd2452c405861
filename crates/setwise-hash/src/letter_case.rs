//! Changes letter case as Go's `strings.ToLower` and `strings.ToUpper` do.
//!
//! Go maps each letter to exactly one, so `ß` stays where Rust gives `SS`. Go 1.21 to 1.26 follow
//! Unicode 15, so letters that got another case since then stay too.

pub(crate) fn lower(letter: char) -> char {
    if_known_to_go(letter, letter.to_lowercase().next().unwrap_or(letter))
}

pub(crate) fn upper(letter: char) -> char {
    let mut capitals = letter.to_uppercase();
    let capital = match letter {
        _ if capitals.len() == 1 => capitals.next(),
        // Greek with an iota below: the capital keeps it, in place of a second letter.
        'ᾀ'..='ᾇ' | 'ᾐ'..='ᾗ' | 'ᾠ'..='ᾧ' => char::from_u32(u32::from(letter) + 8),
        'ᾳ' | 'ῃ' | 'ῳ' => char::from_u32(u32::from(letter) + 9),
        _ => None,
    };
    if_known_to_go(letter, capital.unwrap_or(letter))
}

fn if_known_to_go(letter: char, other_case: char) -> char {
    let is_newer = |letter: char| {
        matches!(
            u32::from(letter),
            0x1c89 | 0xa7cb..=0xa7cf | 0xa7d2 | 0xa7d4 | 0xa7da..=0xa7dc | 0x10d50..=0x10d85 | 0x16ea0..=0x16ed3
        )
    };
    if is_newer(letter) || is_newer(other_case) { letter } else { other_case }
}
