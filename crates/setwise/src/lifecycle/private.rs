//! SDKv2's private data, in a request to Apply.

use setwise_model::push_quoted;

/// Opens the table in which SDKv2's Plan tells its Apply what to read at some flat keys. No other
/// kind of provider writes it, and it does not reach the state.
const OVERRIDES: &str = r#""_new_extra_shim":{"#;

/// The private data with which Update reads zero at each key. `None` if it is not SDKv2's.
pub(super) fn reading_zero_at(private: &[u8], keys: &[String]) -> Option<Vec<u8>> {
    let (head, tail) = str::from_utf8(private).ok().filter(|_| !keys.is_empty())?.split_once(OVERRIDES)?;
    let mut text = format!("{head}{OVERRIDES}");
    for key in keys {
        push_quoted(&mut text, key);
        text.push_str(r#":"","#);
    }
    if tail.starts_with('}') {
        text.pop();
    }
    Some((text + tail).into_bytes())
}
