//! Hash codes, and the order in which the SDK lists them.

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

/// A 38-bit key that orders codes as their decimal strings do: the digits padded on the
/// right, then their number, so that a prefix comes first.
#[inline]
pub fn order_key(code: u32) -> u64 {
    let log = code.checked_ilog10().unwrap_or(0);
    (u64::from(code) * PADDING[log as usize]) << 4 | u64::from(log)
}

/// The code that has this [`order_key`].
#[inline]
pub(crate) fn code_of_key(key: u64) -> u32 {
    ((key >> 4) / PADDING[(key & 15) as usize]) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_order_as_decimal_strings() {
        let mut codes = [7, 10, 0, 1, 100, 99, 4_294_967_295, 429, 4_290_000_000, 1_000_000_000, 5];
        let mut by_text = codes;
        codes.sort_by_key(|&code| order_key(code));
        by_text.sort_by_key(u32::to_string);
        assert_eq!(codes, by_text);
        assert_eq!(codes.map(|code| code_of_key(order_key(code))), codes);
    }
}
