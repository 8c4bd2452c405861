//! The one spelling that stands for all strings that a `compare` rule takes as equal.

use std::borrow::Cow;

use jiter::{Jiter, Peek};
use setwise_model::{Compare, View, limits, number, push_quoted};

/// The text of a scalar, in the spelling that stands for all that are equivalent to it.
#[inline]
pub fn canonical_text(scalar: View<'_>) -> Cow<'_, str> {
    normalized(scalar.text(), scalar.shape().flags.compare)
}

/// The text in lower case. Letters that share a capital, as the two sigmas do, become one.
#[inline]
pub fn fold_case(text: &str) -> Cow<'_, str> {
    if text.bytes().fold(true, |plain, byte| plain & byte.is_ascii() & !byte.is_ascii_uppercase()) {
        return text.into();
    }
    let capital = |letter: char| match letter.to_uppercase() {
        // The dotless i is a letter of its own.
        mut capital if capital.len() == 1 && letter != 'ı' => capital.next().unwrap_or(letter),
        _ => letter,
    };
    text.chars().map(capital).flat_map(char::to_lowercase).collect()
}

#[inline]
pub(crate) fn normalized(text: &str, compare: Compare) -> Cow<'_, str> {
    match compare {
        Compare::Exact => text.into(),
        Compare::IgnoreCase => fold_case(text),
        Compare::Json => canonical_document(text).map_or(text.into(), Cow::Owned),
    }
}

/// `None` unless the text is JSON with one reading: a repeated key has several.
fn canonical_document(text: &str) -> Option<String> {
    let mut json = Jiter::new(text.as_bytes());
    let mut out = String::with_capacity(text.len());
    write_canonical(&mut json, 0, &mut out)?;
    json.finish().ok()?;
    Some(out)
}

fn write_canonical(json: &mut Jiter<'_>, depth: usize, out: &mut String) -> Option<()> {
    let depth = limits::deeper(depth).ok()?;
    match json.peek().ok()? {
        Peek::Null => out.push_str(json.known_null().map(|()| "null").ok()?),
        peek @ (Peek::True | Peek::False) => {
            out.push_str(if json.known_bool(peek).ok()? { "true" } else { "false" });
        }
        Peek::String => push_quoted(out, json.known_str().ok()?),
        Peek::Array => {
            out.push('[');
            let mut more = json.known_array().ok()?;
            while more.is_some() {
                write_canonical(json, depth, out)?;
                more = json.array_step().ok()?;
                out.extend(more.map(|_| ','));
            }
            out.push(']');
        }
        Peek::Object => {
            let mut entries = Vec::new();
            let mut next = json.known_object().ok()?.map(str::to_owned);
            while let Some(key) = next {
                let mut value = String::new();
                write_canonical(json, depth, &mut value)?;
                entries.push((key, value));
                next = json.next_key().ok()?.map(str::to_owned);
            }
            entries.sort_unstable();
            if entries.windows(2).any(|pair| pair[0].0 == pair[1].0) {
                return None;
            }
            out.push('{');
            for (index, (key, value)) in entries.iter().enumerate() {
                out.extend((index > 0).then_some(','));
                push_quoted(out, key);
                out.push(':');
                out.push_str(value);
            }
            out.push('}');
        }
        peek => {
            let digits = str::from_utf8(json.known_number_bytes(peek).ok()?).ok()?;
            out.push_str(&number::canonical(digits).ok()?);
        }
    }
    Some(())
}
