//! The JSON form of each report, as types that implement `Serialize`. `docs/json.md` describes it.
//!
//! The types borrow from a report and are meant for [`to_string`], which keeps every digit of a
//! number and escapes the characters that a terminal would obey or hide.
//!
//! The WebAssembly engine holds these types, so they share one serializer and avoid
//! `#[serde(flatten)]`, which would compile each of them a second time.

mod changes;
mod sets;
mod value;

use std::io;

use serde::{Serialize, Serializer};
use setwise_model::{Step, is_unprintable};

pub use changes::{Change, Differences, Violations};
pub use sets::{Sets, StateSurvey};
pub use value::{Context, Value, without_nulls};

/// One JSON document on one line.
pub fn to_string(document: &impl Serialize) -> String {
    let mut out = Vec::with_capacity(128);
    let written = document.serialize(&mut serde_json::Serializer::with_formatter(&mut out, Printable));
    written
        .ok()
        .and_then(|()| String::from_utf8(out).ok())
        .expect("every key is a string, and all text is UTF-8")
}

/// Text that is JSON already, such as a number with more digits than a float holds.
/// [`to_string`] writes it as it is.
#[derive(Clone, Copy, Debug)]
pub struct Verbatim<'a>(pub &'a str);

impl Serialize for Verbatim<'_> {
    // JSON has no bytes, so nothing else takes this route. `RawValue` would parse the text again.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0.as_bytes())
    }
}

/// One operation of an RFC 6902 patch.
#[derive(Debug, Serialize)]
pub struct PatchOperation {
    /// `add`, `replace` or `remove`.
    pub op: &'static str,
    /// A JSON pointer.
    pub path: String,
    /// The new value's JSON.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "verbatim")]
    pub value: Option<String>,
}

fn verbatim<S: Serializer>(json: &Option<String>, serializer: S) -> Result<S::Ok, S::Error> {
    json.as_deref().map(Verbatim).serialize(serializer)
}

/// Compact JSON that is safe to print.
struct Printable;

impl serde_json::ser::Formatter for Printable {
    fn write_byte_array<W: ?Sized + io::Write>(&mut self, out: &mut W, verbatim: &[u8]) -> io::Result<()> {
        out.write_all(verbatim)
    }

    fn write_string_fragment<W: ?Sized + io::Write>(&mut self, out: &mut W, text: &str) -> io::Result<()> {
        if text.bytes().all(|byte| byte <= b'~') {
            return out.write_all(text.as_bytes());
        }
        for c in text.chars() {
            if is_unprintable(c) {
                c.encode_utf16(&mut [0; 2]).iter().try_for_each(|unit| write!(out, "\\u{unit:04x}"))?;
            } else {
                out.write_all(c.encode_utf8(&mut [0; 4]).as_bytes())?;
            }
        }
        Ok(())
    }
}

/// For `skip_serializing_if`: a flag is `true` or left out.
pub fn is_false(flag: &bool) -> bool {
    !flag
}

/// A path as text.
pub fn path_text(steps: &[Step]) -> String {
    let mut text = String::new();
    steps.iter().for_each(|step| step.push_to(&mut text));
    text
}
