//! What a scalar without quotes stands for.

use setwise_model::number;

use crate::number::split_sign;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Plain {
    Null,
    Bool(bool),
    Number,
    Text,
    /// It depends on the version of YAML, as `no` and `0755` do. So it equals only itself.
    Unsure,
}

const UNSURE_WORDS: [&str; 8] = ["y", "n", "yes", "no", "on", "off", ".inf", ".nan"];

pub(super) fn resolve(text: &str) -> Plain {
    let (_, unsigned) = split_sign(text);
    let has_leading_zero = matches!(unsigned.as_bytes(), [b'0', b'0'..=b'9', ..]);
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Plain::Null,
        "true" | "True" | "TRUE" => Plain::Bool(true),
        "false" | "False" | "FALSE" => Plain::Bool(false),
        _ if UNSURE_WORDS.iter().any(|word| unsigned.eq_ignore_ascii_case(word)) => Plain::Unsure,
        _ if !has_leading_zero && number::canonical(text).is_ok() => Plain::Number,
        _ if may_be_number(unsigned) => Plain::Unsure,
        _ => Plain::Text,
    }
}

/// Another base, separators between digits, or more digits than a number may have.
fn may_be_number(text: &str) -> bool {
    let all = |text: &str, allowed: fn(char) -> bool| !text.is_empty() && text.chars().all(allowed);
    if let Some(digits) = ["0x", "0o", "0b"].iter().find_map(|base| text.strip_prefix(base)) {
        return all(digits, |c| c.is_ascii_hexdigit() || c == '_');
    }
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    mantissa.strip_prefix('.').unwrap_or(mantissa).starts_with(|c: char| c.is_ascii_digit())
        && all(mantissa, |c| c.is_ascii_digit() || "_:.".contains(c))
        && mantissa.matches('.').count() <= 1
        && mantissa.split([':', '.']).skip(1).take(mantissa.matches(':').count()).all(is_sixtieth)
        && all(split_sign(exponent).1, |c| c.is_ascii_digit())
}

fn is_sixtieth(digits: &str) -> bool {
    digits.len() <= 2 && digits.parse().is_ok_and(|value: u8| value < 60)
}
