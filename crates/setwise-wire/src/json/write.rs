//! Writes a value as JSON.

use setwise_model::{Kind, View, number, push_quoted};

use super::{SENSITIVE, UNKNOWN};

/// How a value is written. The default is compact, with secrets masked.
#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    /// Write sensitive values, not `{"$sensitive":true}`.
    pub reveal: bool,
    /// One member to a line.
    pub indented: bool,
    /// Write a set in the order of its members' text, not of its input.
    pub sorted_sets: bool,
}

/// The value as JSON.
pub fn to_string(value: View<'_>, style: Style) -> String {
    let mut out = String::new();
    write(&mut out, value, style);
    out
}

/// Appends the value as JSON.
pub fn write(out: &mut String, value: View<'_>, style: Style) {
    write_at(out, value, style, 0);
}

fn write_at(out: &mut String, value: View<'_>, style: Style, depth: usize) {
    let new_line = |out: &mut String, depth: usize| {
        if style.indented {
            out.push('\n');
            out.extend(std::iter::repeat_n("  ", depth));
        }
    };
    let separate = |out: &mut String, index: usize| {
        out.extend((index > 0).then_some(','));
        new_line(out, depth + 1);
    };
    let close = |out: &mut String, bracket: char| {
        if !out.ends_with(['[', '{']) {
            new_line(out, depth);
        }
        out.push(bracket);
    };
    match value.kind() {
        Kind::Null | Kind::Absent => out.push_str("null"),
        Kind::Unknown => out.extend(["{\"", UNKNOWN, "\":true}"]),
        _ if value.is_sensitive() && !style.reveal => out.extend(["{\"", SENSITIVE, "\":true}"]),
        Kind::Bool | Kind::Int | Kind::Decimal if number::is_finite(value.text()) => {
            out.push_str(value.text())
        }
        Kind::Object | Kind::Map => {
            out.push('{');
            for (index, (name, child)) in
                value.named().filter(|(_, child)| child.kind() != Kind::Absent).enumerate()
            {
                separate(out, index);
                push_quoted(out, name);
                out.push_str(if style.indented { ": " } else { ":" });
                write_at(out, child, style, depth + 1);
            }
            close(out, '}');
        }
        Kind::Set if style.sorted_sets && value.count() > 1 => {
            let mut members = vec![String::new(); value.count()];
            members
                .iter_mut()
                .zip(value.children())
                .for_each(|(text, member)| write_at(text, member, style, depth + 1));
            members.sort_unstable();
            out.push('[');
            for (index, member) in members.iter().enumerate() {
                separate(out, index);
                out.push_str(member);
            }
            close(out, ']');
        }
        Kind::List | Kind::Set => {
            out.push('[');
            for (index, member) in value.children().enumerate() {
                separate(out, index);
                write_at(out, member, style, depth + 1);
            }
            close(out, ']');
        }
        _ => push_quoted(out, value.text()),
    }
}
