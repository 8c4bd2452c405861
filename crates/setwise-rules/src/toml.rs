//! TOML to and from JSON. Rules are read and written as JSON, so the two forms cannot drift apart.

use std::fmt::Write;

use setwise_model::{
    Error, ErrorKind, Kind, Result, Shape, View, is_identifier, is_unprintable, number, push_quoted,
};
use setwise_wire::json::{self, Reading, Span};
use toml::de::{DeTable, DeValue};

use crate::{Rule, in_rule, invalid, read, write};

/// The rules of a TOML document.
pub fn from_toml(text: &str) -> Result<Vec<Rule>> {
    read::check_size(text)?;
    // The parser's own rendering quotes the line, which may hold a secret default.
    let table = DeTable::parse(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        Error::new(ErrorKind::Syntax, format!("invalid TOML at line {line}: {}", error.message()))
    })?;
    let mut json = String::new();
    push_json(&mut json, &DeValue::Table(table.into_inner()))?;
    read::read(&json)
}

/// Numbers keep their digits.
fn push_json(json: &mut String, value: &DeValue<'_>) -> Result<()> {
    let no_meaning = || invalid("a date, `inf` or `nan` has no meaning in a rule; write it as a string");
    match value {
        DeValue::String(text) => push_quoted(json, text),
        DeValue::Boolean(value) => _ = write!(json, "{value}"),
        DeValue::Integer(whole) if whole.radix() == 10 => json.push_str(&number::canonical(whole.as_str())?),
        DeValue::Integer(whole) => {
            let value = u128::from_str_radix(whole.as_str(), whole.radix());
            _ = write!(json, "{}", value.map_err(|_| invalid("a number is too large; write it in decimal"))?);
        }
        DeValue::Float(float) => json.push_str(&number::canonical(float.as_str()).map_err(|_| no_meaning())?),
        DeValue::Datetime(_) => return Err(no_meaning()),
        DeValue::Array(members) => {
            json.push('[');
            for (index, member) in members.iter().enumerate() {
                json.extend((index > 0).then_some(','));
                push_json(json, member.get_ref())?;
            }
            json.push(']');
        }
        DeValue::Table(entries) => {
            json.push('{');
            for (index, (key, entry)) in entries.iter().enumerate() {
                json.extend((index > 0).then_some(','));
                push_quoted(json, key.get_ref());
                json.push(':');
                push_json(json, entry.get_ref())?;
            }
            json.push('}');
        }
    }
    Ok(())
}

/// The rules as a TOML document, one key to a line.
pub fn to_toml(rules: &[Rule]) -> Result<String> {
    let table = |rule: &Rule| {
        let mut text = String::from("[[rule]]\n");
        for (key, value) in write::entries(rule)? {
            let value = json::read(Span::new(&value), Shape::dynamic(), Reading::Document)?;
            text.extend([key, " = "]);
            push_inline(&mut text, View::root(&value, Shape::dynamic()))
                .map_err(|error| error.in_field(key))?;
            text.push('\n');
        }
        Ok(text)
    };
    let tables =
        rules.iter().enumerate().map(|(index, rule)| table(rule).map_err(|error| in_rule(error, index)));
    Ok(tables.collect::<Result<Vec<String>>>()?.join("\n"))
}

fn push_inline(out: &mut String, value: View<'_>) -> Result<()> {
    match value.kind() {
        Kind::String => push_string(out, value.text()),
        // Other readers hold a whole number in 64 bits.
        Kind::Decimal if !value.text().contains(['.', 'e']) => out.extend([value.text(), ".0"]),
        _ if value.is_scalar() => out.push_str(value.text()),
        Kind::List => {
            out.push('[');
            for (index, member) in value.children().enumerate() {
                out.extend((index > 0).then_some(", "));
                push_inline(out, member)?;
            }
            out.push(']');
        }
        Kind::Map => {
            out.push('{');
            for (index, (key, entry)) in value.named().enumerate() {
                out.push_str(if index > 0 { ", " } else { " " });
                if is_identifier(key) {
                    out.push_str(key)
                } else {
                    push_string(out, key)
                }
                out.push_str(" = ");
                push_inline(out, entry)?;
            }
            out.push_str(if value.count() > 0 { " }" } else { "}" });
        }
        _ => return Err(invalid("holds a null, which TOML cannot write; use JSON")),
    }
    Ok(())
}

fn push_string(out: &mut String, text: &str) {
    if text.contains(['"', '\\']) && !text.contains(|c| c == '\'' || is_unprintable(c)) {
        return out.extend(["'", text, "'"]);
    }
    out.push('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\n' => out.push_str("\\n"),
            c if is_unprintable(c) => _ = write!(out, "\\U{:08X}", u32::from(c)),
            c => out.push(c),
        }
    }
    out.push('"');
}
