//! Writes a float as Go does.
//!
//! A few powers of two *drift*: the SDK reads them from state as a neighbouring float, because it prints
//! them too short on the way. The same happens here, so that the codes agree.

use std::io::Write;

use setwise_model::number::canonical;
use setwise_model::{Error, ErrorKind, Kind, Node, Result};
use smallvec::SmallVec;

pub(crate) type FloatText = SmallVec<[u8; 32]>;

/// The text of a `TypeFloat`, given the number's canonical text.
pub(crate) fn sdk_text(number: &str, node: Node, from_state: bool) -> Result<FloatText> {
    let value = match number {
        _ if node.is_negative_zero() && !from_state => -0.0,
        "" => 0.0,
        _ => number.parse().unwrap_or(f64::NAN),
    };
    if value.is_infinite() && !number.ends_with("Inf") {
        return Err(Error::new(ErrorKind::Hash, "the SDK cannot hash a float beyond 64-bit range"));
    }
    if !from_state {
        return Ok(format(value));
    }
    let drifts = may_drift(value) && travels_as_float(number, node, value);
    // Adding zero turns the -0 of an underflow into 0.
    Ok(format(if drifts { drifted(value) } else { value + 0.0 }))
}

/// Whether it is a power of two with more than 15 digits, not all of which are written.
/// Below the smallest normal float the spacing does not change.
fn may_drift(value: f64) -> bool {
    const FRACTION: u64 = (1 << 52) - 1;
    let size = value.abs();
    value.to_bits() & FRACTION == 0
        && size.is_finite()
        && size > f64::MIN_POSITIVE
        && !(1e-6..1e15).contains(&size)
}

/// MessagePack carries a number as a float only if it is exactly one, and no 64-bit integer.
/// Any other keeps all its digits on the way.
fn travels_as_float(number: &str, node: Node, value: f64) -> bool {
    let is_exact = || canonical(&format!("{value:.800e}")).is_ok_and(|exact| exact == number);
    node.is_from_float() || (node.kind() != Kind::Int && is_exact())
}

/// Go's `%g` with the shortest digits that read back as `value`.
fn format(value: f64) -> FloatText {
    if value.is_infinite() {
        return FloatText::from_slice(if value < 0.0 { b"-Inf" } else { b"+Inf" });
    }
    let mut buffer = ryu::Buffer::new();
    let shortest = buffer.format(value);
    if value.is_nan() || value == 0.0 || (1e-4..1e6).contains(&value.abs()) {
        return FloatText::from_slice(shortest.trim_end_matches(".0").as_bytes());
    }
    let unsigned = shortest.trim_start_matches('-');
    let (mantissa, exponent) = unsigned.split_once('e').unwrap_or((unsigned, "0"));
    let digits = mantissa.bytes().filter(u8::is_ascii_digit);
    let zeros = digits.clone().take_while(|&digit| digit == b'0').count();
    let point = mantissa.find('.').unwrap_or(mantissa.len());
    let exponent = exponent.parse().unwrap_or(0) + point as i32 - zeros as i32 - 1;

    let mut text: FloatText = digits.skip(zeros).collect();
    while text.ends_with(b"0") {
        text.pop();
    }
    if text.len() > 1 {
        text.insert(1, b'.');
    }
    if value < 0.0 {
        text.insert(0, b'-');
    }
    let _infallible = write!(text, "e{exponent:+03}");
    text
}

/// State passes through Go's `big.Float`, whose shortest spelling allows half a unit of error
/// on each side. Below a power of two the floats lie twice as close, so that spelling can
/// read back as the next float down.
fn drifted(value: f64) -> f64 {
    let size = value.abs();
    let (digits, exponent) = exact_digits(size);
    let (lower_digits, lower_exponent) = exact_digits(size.next_down());
    for length in 1..=17 {
        let Ok(kept) = digits[..length].parse::<u64>() else { break };
        let scale = exponent + 1 - length as i32;
        let read = |digits: u64| format!("{digits}e{scale}").parse().unwrap_or(size);
        let may_cut = lower_exponent < exponent
            || lower_digits[..length] < digits[..length]
            || lower_digits[length..].bytes().all(|b| b == b'0');
        let may_raise = read(kept + 1) == size;
        let rest = digits[length..].trim_end_matches('0');
        let nearer_above = rest > "5" || (rest == "5" && kept % 2 == 1);
        if may_raise && (!may_cut || nearer_above) {
            break;
        }
        if may_cut {
            return read(kept).copysign(value);
        }
    }
    value
}

/// Every decimal digit of a float, and the power of ten of the first.
fn exact_digits(value: f64) -> (String, i32) {
    let text = format!("{value:.800e}");
    let (digits, exponent) = text.split_once('e').unwrap_or_default();
    (digits.replace('.', ""), exponent.parse().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use setwise_model::Builder;

    use super::*;

    fn text_of(number: &str, from_state: bool) -> String {
        let mut out = Builder::default();
        let node = out.number(number).unwrap();
        String::from_utf8(sdk_text(out.arena().text(node), node, from_state).unwrap().to_vec()).unwrap()
    }

    #[test]
    fn some_powers_of_two_drift_when_read_from_state() {
        let cases = [
            ("5.9604644775390625e-8", "5.960464477539062e-08", "5.960464477539063e-08"),
            ("18446744073709551616", "1.844674407370955e+19", "1.8446744073709552e+19"),
            ("9007199254740992", "9.007199254740992e+15", "9.007199254740992e+15"),
            ("0.5", "0.5", "0.5"),
        ];
        for (number, from_state, direct) in cases {
            assert_eq!(text_of(number, true), from_state);
            assert_eq!(text_of(number, false), direct);
        }
    }

    #[test]
    fn a_power_of_two_that_travels_as_text_or_an_integer_does_not_drift() {
        let cases = [
            ("2.2250738585072014e-308", "2.2250738585072014e-308"),
            ("5.960464477539063e-8", "5.960464477539063e-08"),
            ("18446744073709552000", "1.8446744073709552e+19"),
            ("-9223372036854775808", "-9.223372036854776e+18"),
        ];
        for (number, expected) in cases {
            assert_eq!(text_of(number, true), expected);
        }
    }

    #[test]
    fn the_smallest_normal_float_does_not_drift() {
        assert_eq!(text_of(&format!("{:.800e}", f64::MIN_POSITIVE), true), "2.2250738585072014e-308");
    }

    #[test]
    fn a_tie_between_shortest_spellings_goes_to_the_even_digit() {
        assert_eq!(text_of("572152302826645.25", false), "5.721523028266452e+14");
        assert_eq!(text_of("572152302826645.75", false), "5.721523028266458e+14");
        assert_eq!(text_of("2.98023223876953125e-8", false), "2.9802322387695312e-08");
    }
}
