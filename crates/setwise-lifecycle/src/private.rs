//! Reads and extends SDKv2's private data, the JSON that its Plan hands to its Apply.
//!
//! It holds a table of flat keys, such as `rule.0.id`, with the value that Update is to read at each.
//! SDKv2 uses it for a value before its `StateFunc`. The lifecycle adds entries to keep Update from
//! reading another element's value.

use setwise_model::push_quoted;

/// Opens the table in which SDKv2's Plan tells its Apply what to read at some flat keys. No other
/// kind of provider writes it, and it does not reach the state.
const OVERRIDES: &str = r#""_new_extra_shim":{"#;

/// The keys under which SDKv2 stores a schema's version and a resource's timeouts.
const STORED_KEYS: [&str; 2] = [r#""schema_version":"#, r#""e2bfb730-ecaa-11e6-8f88-34363bc7c4c0":"#];

/// Whether SDKv2 wrote it. A request has no other sign of the legacy type system.
pub(crate) fn is_sdkv2(private: &[u8]) -> bool {
    let has_key = |text: &str| text.contains(OVERRIDES) || STORED_KEYS.iter().any(|key| text.contains(key));
    str::from_utf8(private).is_ok_and(|text| text == "null" || has_key(text))
}

/// Whether that table has any entry.
pub(crate) fn has_overrides(private: &[u8]) -> bool {
    str::from_utf8(private)
        .ok()
        .and_then(|text| text.split_once(OVERRIDES))
        .is_some_and(|(_, rest)| !rest.starts_with('}'))
}

/// The private data with which Update reads zero at each key. `None` if it is not SDKv2's.
pub(crate) fn reading_zero_at(private: &[u8], keys: &[String]) -> Option<Vec<u8>> {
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
