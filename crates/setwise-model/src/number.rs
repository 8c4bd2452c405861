//! Exact numbers, kept as canonical decimal text.
//!
//! Equal numbers have equal text (`1`, `1.0` and `10e-1` are all `1`), so comparing, hashing
//! and printing a number never converts it. The text is plain decimal unless that takes more
//! than 20 zeros of padding, and is valid JSON except for `+Inf`, `-Inf` and `NaN`.

use std::cmp::Ordering;
use std::fmt::Write;

use crate::{Error, ErrorKind, Result, limits};

const MOST_PADDING: i64 = 20;

/// The value is `0.digits × 10^point`; the digits have no zero at either end.
struct Decimal {
    negative: bool,
    digits: String,
    point: i64,
}

fn parse(text: &str) -> Result<Decimal> {
    if text.len() > limits::NUMBER_LENGTH {
        return Err(limits::exceeded("number length", limits::NUMBER_LENGTH, "characters"));
    }
    let malformed = || Error::new(ErrorKind::Value, "expected a number, found other text");
    let all_digits = |part: &str| part.bytes().all(|b| b.is_ascii_digit());
    let (mantissa, exponent) = unsigned(text).split_once(['e', 'E']).unwrap_or((unsigned(text), "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let parts = [whole, fraction, unsigned(exponent)];
    if whole.len() + fraction.len() == 0 || parts[2].is_empty() || !parts.into_iter().all(all_digits) {
        return Err(malformed());
    }
    let joined = [whole, fraction].concat();
    let significant = joined.trim_start_matches('0');
    let negative = text.starts_with('-');
    if significant.is_empty() {
        return Ok(Decimal { negative, digits: String::new(), point: 0 });
    }
    let point = exponent
        .parse::<i32>()
        .ok()
        .map(|exponent| i64::from(exponent) + significant.len() as i64 - fraction.len() as i64)
        .filter(|point| (point - 1).unsigned_abs() <= limits::EXPONENT as u64)
        .ok_or_else(|| limits::exceeded("exponent", limits::EXPONENT, "powers of ten"))?;
    Ok(Decimal { negative, digits: significant.trim_end_matches('0').into(), point })
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['-', '+']).unwrap_or(text)
}

/// Whether `text` is a canonical, non-zero integer that is sure to fit 64 bits.
#[inline]
pub fn is_short_integer(text: &[u8]) -> bool {
    let digits = text.strip_prefix(b"-").unwrap_or(text);
    (1..=18).contains(&digits.len()) && digits[0] != b'0' && digits.iter().all(u8::is_ascii_digit)
}

/// The canonical text of a decimal number.
pub fn canonical(text: &str) -> Result<String> {
    let Decimal { negative, digits, point } = parse(text)?;
    if digits.is_empty() {
        return Ok("0".into());
    }
    let mut out = String::from(if negative { "-" } else { "" });
    let length = digits.len() as i64;
    let zeros = |count: i64| "0".repeat(count as usize);
    _ = if point - length > MOST_PADDING || -point > MOST_PADDING {
        let (first, rest) = digits.split_at(1);
        let dot = if rest.is_empty() { "" } else { "." };
        write!(out, "{first}{dot}{rest}e{:+}", point - 1)
    } else if point >= length {
        write!(out, "{digits}{}", zeros(point - length))
    } else if point > 0 {
        let (whole, fraction) = digits.split_at(point as usize);
        write!(out, "{whole}.{fraction}")
    } else {
        write!(out, "0.{}{digits}", zeros(-point))
    };
    // What is written must be readable again.
    if out.len() > limits::NUMBER_LENGTH {
        return Err(limits::exceeded("number length", limits::NUMBER_LENGTH, "characters"));
    }
    Ok(out)
}

/// Whether canonical text is a number that JSON can hold.
pub fn is_finite(text: &str) -> bool {
    !matches!(text, "+Inf" | "-Inf" | "NaN")
}

/// Orders two canonical texts by value. `None` if either is `NaN`.
pub fn compare(a: &str, b: &str) -> Option<Ordering> {
    let split = |text: &str| match text {
        "+Inf" => Some((2, 0, String::new())),
        "-Inf" => Some((-2, 0, String::new())),
        _ => parse(text).ok().map(|number| {
            let sign = if number.negative { -1 } else { 1 };
            (if number.digits.is_empty() { 0 } else { sign }, number.point, number.digits)
        }),
    };
    let (a, b) = (split(a)?, split(b)?);
    Some(if a.0 == -1 && b.0 == -1 { b.cmp(&a) } else { a.cmp(&b) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_numbers_have_one_text() {
        let cases = [
            ("1.0", "1"),
            ("10e-1", "1"),
            ("-0.0", "0"),
            ("0e999999999999", "0"),
            ("1E3", "1000"),
            ("12.50", "12.5"),
            ("0.00120", "0.0012"),
            ("9007199254740993", "9007199254740993"),
            ("100000000000000000000000", "1e+23"),
            ("-15e-31", "-1.5e-30"),
        ];
        for (text, expected) in cases {
            assert_eq!(canonical(text).unwrap(), expected, "{text}");
        }
    }

    #[test]
    fn malformed_and_oversized_numbers_are_refused() {
        for text in ["", "-", "1e", "0x10", "1.2.3", "1e+-2", "."] {
            assert_eq!(canonical(text).unwrap_err().kind(), ErrorKind::Value, "{text}");
        }
        for text in ["1e10000", "1e-10000", "1e99999999999", &"7".repeat(4097)] {
            assert_eq!(canonical(text).unwrap_err().kind(), ErrorKind::Limit);
        }
    }

    #[test]
    fn texts_order_by_value() {
        let rising = ["-Inf", "-1e+30", "-10", "-9.5", "0", "0.05", "0.5", "9", "10", "+Inf"];
        for (i, a) in rising.iter().enumerate() {
            for (j, b) in rising.iter().enumerate() {
                assert_eq!(compare(a, b), Some(i.cmp(&j)), "{a} against {b}");
            }
        }
    }
}
