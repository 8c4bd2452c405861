//! What a scalar without quotes stands for.

use setwise_model::number;

use crate::number::split_sign;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Plain {
    Null,
    Bool(bool),
    Number,
    Text,
    /// Readers of YAML disagree on it, as on `no`, `0755` and `1e3`. So it equals only itself.
    Unsure,
}

/// In any letter case. Some readers take `tRUE` for a bool, and YAML 1.1 gives `=` and `<<` types of their own.
const UNSURE_WORDS: [&str; 13] =
    ["y", "n", "yes", "no", "on", "off", ".inf", ".nan", "true", "false", "null", "=", "<<"];

pub(super) fn resolve(text: &str) -> Plain {
    let (_, unsigned) = split_sign(text);
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Plain::Null,
        "true" | "True" | "TRUE" => Plain::Bool(true),
        "false" | "False" | "FALSE" => Plain::Bool(false),
        _ if UNSURE_WORDS.iter().any(|word| unsigned.eq_ignore_ascii_case(word)) => Plain::Unsure,
        _ if is_number_to_all(unsigned) && number::canonical(text).is_ok() => Plain::Number,
        _ if may_be_number(unsigned) || may_be_timestamp(text) => Plain::Unsure,
        _ => Plain::Text,
    }
}

/// Whether a key without quotes may become other text than it is, once the document is JSON.
pub(super) fn is_unsure_key(key: &str) -> bool {
    match resolve(key) {
        Plain::Text => false,
        Plain::Bool(value) => key != value.to_string(),
        Plain::Number => !number::is_short_integer(key.as_bytes()) && key != "0",
        Plain::Null | Plain::Unsure => true,
    }
}

/// Digits without a leading zero, perhaps with a fraction. YAML 1.1 reads an exponent only after a
/// point, and only with a sign.
fn is_number_to_all(unsigned: &str) -> bool {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let (mantissa, exponent) =
        unsigned.split_once(['e', 'E']).map_or((unsigned, None), |(m, e)| (m, Some(e)));
    let (whole, fraction) = mantissa.split_once('.').map_or((mantissa, None), |(w, f)| (w, Some(f)));
    is_digits(whole)
        && (whole == "0" || !whole.starts_with('0'))
        && fraction.is_none_or(is_digits)
        && exponent.is_none_or(|exponent| {
            fraction.is_some() && exponent.strip_prefix(['+', '-']).is_some_and(is_digits)
        })
}

/// Another base, separators between digits, or more digits than a number may have.
fn may_be_number(text: &str) -> bool {
    let all = |text: &str, allowed: fn(char) -> bool| !text.is_empty() && text.chars().all(allowed);
    // go-yaml drops every underscore before it looks.
    let text = &if text.starts_with('_') { text.into() } else { text.replace('_', "").to_ascii_lowercase() };
    if let Some(digits) = ["0x", "0o", "0b"].iter().find_map(|base| text.strip_prefix(base)) {
        return all(split_sign(digits).1, |c| c.is_ascii_hexdigit());
    }
    let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
    mantissa.strip_prefix('.').unwrap_or(mantissa).starts_with(|c: char| c.is_ascii_digit())
        && all(mantissa, |c| c.is_ascii_digit() || ":.".contains(c))
        && mantissa.matches('.').count() <= 1
        && mantissa.split([':', '.']).skip(1).take(mantissa.matches(':').count()).all(is_sixtieth)
        && all(split_sign(exponent).1, |c| c.is_ascii_digit())
}

/// A date, perhaps with a time: text in YAML 1.2, and an instant in YAML 1.1.
fn may_be_timestamp(text: &str) -> bool {
    let date = text.split(['T', 't', ' ', '\t']).next().unwrap_or_default();
    let is_digits = |part: &&str| part.bytes().all(|byte| byte.is_ascii_digit());
    let parts: Vec<&str> = date.splitn(4, '-').collect();
    parts.iter().all(is_digits)
        && matches!(parts.iter().map(|part| part.len()).collect::<Vec<_>>()[..], [4, 1 | 2, 1 | 2])
        && text[date.len()..].bytes().all(|byte| byte.is_ascii_digit() || b"Tt \t:.Z+-".contains(&byte))
}

fn is_sixtieth(digits: &str) -> bool {
    digits.len() <= 2 && digits.parse().is_ok_and(|value: u8| value < 60)
}
