//! Floats as Go writes them, and as they change on their way out of state.

use std::io::Write;

use setwise_model::{Error, ErrorKind, Node, Result};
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
    // Adding zero turns the -0 of an underflow into 0.
    Ok(format(if from_state { drifted(value) + 0.0 } else { value }))
}

/// Go's `%g` with the shortest digits that read back as `value`.
fn format(value: f64) -> FloatText {
    let mut text = FloatText::new();
    let _infallible = if value.is_infinite() {
        text.write_all(if value < 0.0 { b"-Inf" } else { b"+Inf" })
    } else if value.is_nan() || value == 0.0 || (1e-4..1e6).contains(&value.abs()) {
        write!(text, "{value}")
    } else {
        let written = write!(text, "{value:e}");
        let exponent = text.iter().position(|&b| b == b'e').map_or(0, |e| e + 1);
        if text[exponent] != b'-' {
            text.insert(exponent, b'+');
        }
        if text.len() - exponent == 2 {
            text.insert(exponent + 1, b'0');
        }
        written
    };
    text
}

/// State passes through Go's `big.Float`, whose shortest spelling allows half a unit of error
/// on each side. Below a power of two the floats lie twice as close, so that spelling can
/// read back as the next float down.
fn drifted(value: f64) -> f64 {
    const FRACTION: u64 = (1 << 52) - 1;
    let size = value.abs();
    // In this range a power of two has at most 15 digits, all of which are written.
    if value.to_bits() & FRACTION != 0 || !value.is_normal() || (1e-6..1e15).contains(&size) {
        return value;
    }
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
    use super::*;

    #[test]
    fn some_powers_of_two_drift_when_read_from_state() {
        let cases = [
            ("5.9604644775390625e-8", "5.960464477539062e-08", "5.960464477539063e-08"),
            ("18446744073709551616", "1.844674407370955e+19", "1.8446744073709552e+19"),
            ("9007199254740992", "9.007199254740992e+15", "9.007199254740992e+15"),
            ("0.5", "0.5", "0.5"),
        ];
        for (number, from_state, direct) in cases {
            assert_eq!(&sdk_text(number, Node::NULL, true).unwrap()[..], from_state.as_bytes());
            assert_eq!(&sdk_text(number, Node::NULL, false).unwrap()[..], direct.as_bytes());
        }
    }
}
