//! A value as block YAML, with sorted keys.

use std::fmt::Write;

use setwise_model::{Kind, View, is_identifier, is_unprintable};

use super::scalar::{Plain, resolve};
use super::{STREAM, UNSURE, UNSURE_KEY};

/// YAML allows a key of 1,024 characters before its colon, and an escape takes up to ten.
const LONGEST_SIMPLE_KEY: usize = 100;

pub(super) fn write(value: View<'_>) -> String {
    let documents = tag_of(value).filter(|(tag, _)| *tag == STREAM);
    let mut out = String::new();
    for document in documents.map_or(vec![value], |(_, all)| all.children().collect()) {
        out.push_str("---");
        node(&mut out, document, 0);
        out.push('\n');
    }
    out
}

fn tag_of(value: View<'_>) -> Option<(&str, View<'_>)> {
    value.named().next().filter(|(key, _)| key.starts_with('!'))
}

/// Continues a line that ends in `---`, a dash, a colon or a tag.
fn node(out: &mut String, value: View<'_>, depth: usize) {
    let new_line = |out: &mut String| {
        out.push('\n');
        out.extend(std::iter::repeat_n("  ", depth));
    };
    match (tag_of(value), value.kind()) {
        (Some((UNSURE, word)), _) => out.extend([" ", word.text()]),
        (Some((tag, inner)), _) => {
            out.extend([" ", tag]);
            node(out, inner, depth);
        }
        (_, Kind::Map) if value.named().any(|(key, _)| !key.ends_with(UNSURE_KEY)) => {
            for (key, entry) in value.named().filter(|(key, _)| !key.ends_with(UNSURE_KEY)) {
                new_line(out);
                let is_long = key.len() > LONGEST_SIMPLE_KEY || key.is_empty();
                out.extend(is_long.then_some("? "));
                if value.get(&format!("{key}{UNSURE_KEY}")).is_some() {
                    out.push_str(key);
                } else {
                    text(out, key);
                }
                if is_long {
                    new_line(out);
                }
                out.push(':');
                node(out, entry, depth + 1);
            }
        }
        (_, Kind::List) if value.count() > 0 => {
            for member in value.children() {
                new_line(out);
                out.push('-');
                node(out, member, depth + 1);
            }
        }
        (_, Kind::Map) => out.push_str(" {}"),
        (_, Kind::List) => out.push_str(" []"),
        (_, Kind::String) => {
            out.push(' ');
            text(out, value.text());
        }
        (_, Kind::Decimal) => {
            out.push(' ');
            decimal(out, value.text());
        }
        _ => out.extend([" ", if value.is_scalar() { value.text() } else { "null" }]),
    }
}

/// Gives an exponent the point and the sign without which YAML 1.1 would read the number as text.
fn decimal(out: &mut String, number: &str) {
    let Some((mantissa, exponent)) = number.split_once('e') else { return out.push_str(number) };
    let point = if mantissa.contains('.') { "" } else { ".0" };
    let sign = if exponent.starts_with(['+', '-']) { "" } else { "+" };
    out.extend([mantissa, point, "e", sign, exponent]);
}

fn text(out: &mut String, text: &str) {
    if is_identifier(text) && resolve(text) == Plain::Text {
        return out.push_str(text);
    }
    out.push('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\n' => out.push_str("\\n"),
            // JSON's pairs of surrogates are no escape in YAML.
            c if is_unprintable(c) => _ = write!(out, "\\U{:08x}", u32::from(c)),
            c => out.push(c),
        }
    }
    out.push('"');
}
