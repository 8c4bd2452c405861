//! Hash codes, and the order in which the SDK lists them.

use std::hint::select_unpredictable;

/// The SDK's `HashString`: the CRC-32 of the text, without a semicolon.
pub fn hash_string(text: &str) -> u32 {
    crc32fast::hash(text.as_bytes())
}

/// The SDK's `HashInt`.
pub fn hash_int(value: i64) -> u32 {
    hash_string(&value.to_string())
}

/// The code that a 32-bit provider gets from this CRC: there it is a negated `int32`.
#[inline]
pub fn narrow(crc: u32) -> u32 {
    (crc as i32).checked_abs().unwrap_or(0) as u32
}

/// For a code of `n` digits, entry `n - 1` is the factor that pads it to ten digits.
const PADDING: [u64; 10] =
    [1_000_000_000, 100_000_000, 10_000_000, 1_000_000, 100_000, 10_000, 1_000, 100, 10, 1];

/// All but one code in 43 have nine or ten digits, so those are spared the logarithm and the division.
const NINE_DIGITS: u32 = 100_000_000;

/// A 38-bit key that orders codes as their decimal strings do: the digits padded on the
/// right, then their number, so that a prefix comes first.
#[inline]
pub fn order_key(code: u32) -> u64 {
    if code >= NINE_DIGITS {
        let code = u64::from(code);
        return select_unpredictable(code >= PADDING[0], code << 4 | 9, (10 * code) << 4 | 8);
    }
    let log = code.checked_ilog10().unwrap_or(0);
    (u64::from(code) * PADDING[log as usize]) << 4 | u64::from(log)
}

/// The code that has this [`order_key`].
#[inline]
pub(crate) fn code_of_key(key: u64) -> u32 {
    let (padded, log) = (key >> 4, key & 15);
    if log >= 8 {
        return select_unpredictable(log == 9, padded, padded / 10) as u32;
    }
    (padded / PADDING[log as usize]) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_order_as_decimal_strings() {
        let mut codes = vec![7, 4_294_967_295, 429, 429_000_000, 4_290_000_000, 429_496_730, 5];
        codes.extend((0..10).map(|log| 10_u32.pow(log)).flat_map(|round| [round - 1, round, round + 1]));
        let mut by_text = codes.clone();
        codes.sort_by_key(|&code| order_key(code));
        by_text.sort_by_key(u32::to_string);
        assert_eq!(codes, by_text);
        codes.into_iter().for_each(|code| assert_eq!(code_of_key(order_key(code)), code));
    }
}
