//! Where a value sits, as people write it: `ingress[name="web"].ports[0]`.

use std::fmt::{self, Write};

/// One step down into a value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// An attribute or block.
    Field(String),
    /// A map entry.
    Key(String),
    /// A position in a list, or in the input.
    Index(usize),
    /// An element, by the attributes that identify it and their values as JSON.
    Label(Vec<(String, String)>),
    /// An element or entry that only a secret would identify.
    Hidden,
}

/// The steps from a root to a value.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Path(Vec<Step>);

impl Path {
    /// Whether there are no steps.
    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// The steps, outermost first.
    pub fn steps(&self) -> &[Step] {
        &self.0
    }

    /// The steps, outermost first, as a vector.
    pub fn into_steps(self) -> Vec<Step> {
        self.0
    }

    /// Adds an outermost step.
    pub fn prepend(&mut self, step: Step) {
        self.0.insert(0, step);
    }
}

impl From<Vec<Step>> for Path {
    fn from(steps: Vec<Step>) -> Self {
        Self(steps)
    }
}

impl Step {
    /// Appends the step to the text of a path.
    pub fn push_to(&self, text: &mut String) {
        match self {
            Self::Field(name) if is_identifier(name) => {
                if !text.is_empty() {
                    text.push('.');
                }
                text.push_str(name);
                return;
            }
            Self::Field(key) | Self::Key(key) => {
                text.push('[');
                push_quoted(text, key);
            }
            Self::Index(index) => _ = write!(text, "[{index}"),
            Self::Label(label) => {
                for (index, (name, value)) in label.iter().enumerate() {
                    text.push(if index == 0 { '[' } else { ',' });
                    text.push_str(name);
                    text.push_str(if name.is_empty() { "" } else { "=" });
                    text.push_str(value);
                }
            }
            Self::Hidden => text.push_str("[*"),
        }
        text.push(']');
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.0.iter().for_each(|step| step.push_to(&mut text));
        f.write_str(&text)
    }
}

/// Whether a name can stand after a dot without quotes.
pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_' || b == b'-')
}

/// Appends `text` as a JSON string. Characters that a terminal would obey, or that are
/// invisible or reorder their neighbours, are escaped as well.
pub fn push_quoted(out: &mut String, text: &str) {
    out.push('"');
    if needs_no_escape(text) {
        out.push_str(text);
    } else {
        text.chars().for_each(|c| push_escaped(out, c));
    }
    out.push('"');
}

/// [`push_quoted`] appends no more bytes than this.
pub fn longest_quoted(text: &str) -> usize {
    let most_per_byte = if needs_no_escape(text) { 1 } else { "\\u0000".len() };
    text.len().saturating_mul(most_per_byte).saturating_add(2)
}

fn needs_no_escape(text: &str) -> bool {
    text.bytes().all(|b| (b' '..=b'~').contains(&b) && b != b'"' && b != b'\\')
}

fn push_escaped(out: &mut String, c: char) {
    match c {
        '"' => out.push_str("\\\""),
        '\\' => out.push_str("\\\\"),
        '\n' => out.push_str("\\n"),
        '\r' => out.push_str("\\r"),
        '\t' => out.push_str("\\t"),
        c if is_unprintable(c) => {
            for unit in c.encode_utf16(&mut [0; 2]) {
                _ = write!(out, "\\u{unit:04x}");
            }
        }
        c => out.push(c),
    }
}

/// Whether a character controls a terminal, is invisible, passes for a space, or changes the
/// direction of text.
pub fn is_unprintable(c: char) -> bool {
    c.is_control()
        || (c.is_whitespace() && c != ' ')
        || matches!(c, '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{2800}' | '\u{3164}' | '\u{ffa0}')
        || matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}')
        || matches!(c, '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}')
        || matches!(c, '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e007f}')
}
