//! `json`: key order, white space and the spelling of numbers do not count.

use setwise_model::{Arena, Notation, Shape, View};
use setwise_wire::json::{self, Reading, Span, Style};

/// JSON. Text that repeats a key is ambiguous, so it is not parsed, and compares as plain text.
pub const JSON: Notation = Notation { parse, write };

fn parse(text: &str) -> Option<Arena> {
    json::read(Span::new(text), Shape::dynamic(), Reading::Document).ok()
}

fn write(value: View<'_>) -> String {
    json::to_string(value, Style { reveal: true, sorted_sets: true, ..Style::default() })
}
