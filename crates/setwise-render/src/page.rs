//! Builds indented lines of text, with or without colour.
//!
//! All text passes through [`Page`], which wraps long lines and escapes the characters that a
//! terminal would obey or hide.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use setwise_model::is_unprintable;

use crate::{Format, OutputStyle};

/// Where a line is wrapped, if it can be.
pub(crate) const WIDTH: usize = 110;
/// Where a line is broken, even inside a value.
const WIDEST: usize = 156;
/// Lines are indented no further than this.
const DEEPEST: usize = 20;

/// What a piece of text means, which decides its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tone {
    Plain,
    Heading,
    Faint,
    Added,
    Removed,
    Changed,
    Moved,
    Alarm,
}

impl Tone {
    fn style(self) -> Style {
        match self {
            Self::Plain => Style::new(),
            Self::Heading => Style::new().bold(),
            Self::Faint => Style::new().dimmed(),
            Self::Added => AnsiColor::Green.on_default(),
            Self::Removed => AnsiColor::Red.on_default(),
            Self::Changed => AnsiColor::Yellow.on_default(),
            Self::Moved => AnsiColor::Cyan.on_default(),
            Self::Alarm => AnsiColor::Magenta.on_default().bold(),
        }
    }
}

/// The sign at the start of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mark(pub(crate) &'static str, pub(crate) Tone);

impl Mark {
    pub(crate) const NONE: Self = Self(" ", Tone::Plain);
    pub(crate) const ADD: Self = Self("+", Tone::Added);
    pub(crate) const REMOVE: Self = Self("-", Tone::Removed);
    pub(crate) const UPDATE: Self = Self("~", Tone::Changed);
    pub(crate) const MOVE: Self = Self(">", Tone::Moved);
    pub(crate) const WARNING: Self = Self("!", Tone::Alarm);
}

/// The text, with what a terminal would obey or hide written as an escape.
pub fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    push_printable(&mut out, text);
    out
}

fn push_printable(out: &mut String, text: &str) {
    if text.bytes().fold(true, |plain, byte| plain & (b' '..=b'~').contains(&byte)) {
        return out.push_str(text);
    }
    for c in text.chars() {
        if is_unprintable(c) { _ = write!(out, "{}", c.escape_default()) } else { out.push(c) }
    }
}

pub(crate) struct Page {
    text: String,
    pub(crate) style: OutputStyle,
    /// Bytes in the open line, without escapes; `None` if no line is open.
    column: Option<usize>,
    /// The indent level of the open line, and the column after its mark.
    depth: usize,
    margin: usize,
}

impl Page {
    pub(crate) fn new(style: OutputStyle) -> Self {
        Self { text: String::with_capacity(256), style, column: None, depth: 0, margin: 0 }
    }

    /// Starts a line without a mark or indent.
    pub(crate) fn flush_left(&mut self) -> &mut Self {
        self.text.extend(self.column.replace(0).map(|_| '\n'));
        (self.depth, self.margin) = (0, 0);
        self
    }

    /// Starts a line `depth` steps in.
    pub(crate) fn line(&mut self, depth: usize, Mark(sign, tone): Mark) -> &mut Self {
        let indent = |page: &mut Self| (0..depth.min(DEEPEST)).for_each(|_| _ = page.plain("    "));
        self.flush_left();
        // A `diff` fence colours a line by its first character.
        if self.style.format == Format::Markdown {
            self.unbroken(tone, sign);
            indent(self);
        } else {
            indent(self);
            self.unbroken(tone, sign);
        }
        self.plain(" ");
        (self.depth, self.margin) = (depth, self.column.unwrap_or(0));
        self
    }

    /// Whether the open line has nothing after its mark.
    pub(crate) fn is_bare(&self) -> bool {
        self.column == Some(self.margin)
    }

    /// Leaves a gap after what the open line has so far.
    pub(crate) fn gap(&mut self) -> &mut Self {
        if self.is_bare() { self } else { self.plain("  ") }
    }

    /// Adds text to the open line. What does not fit the widest line continues after a `↪`.
    pub(crate) fn put(&mut self, tone: Tone, mut text: &str) -> &mut Self {
        let depth = self.depth;
        loop {
            let room = WIDEST.saturating_sub(self.column.unwrap_or(0));
            if text.len() <= room {
                self.depth = depth;
                return self.unbroken(tone, text);
            }
            let head = &text[..text.floor_char_boundary(room)];
            // A word that fits a line of its own is not split.
            let word = head.rfind([' ', ',']).map_or(0, |last| last + 1);
            let is_short =
                text[word..].bytes().take(WIDTH).any(|byte| byte == b' ') || text.len() - word < WIDTH;
            let end =
                if is_short && (word > 0 || self.column > Some(self.margin)) { word } else { head.len() };
            self.unbroken(tone, &text[..end]).line(depth + 1, Mark("↪", Tone::Faint));
            text = &text[end..];
        }
    }

    pub(crate) fn unbroken(&mut self, tone: Tone, text: &str) -> &mut Self {
        *self.column.get_or_insert(0) += text.len();
        if self.style.color && tone != Tone::Plain {
            _ = write!(self.text, "{}", tone.style());
            push_printable(&mut self.text, text);
            _ = write!(self.text, "{:#}", tone.style());
        } else {
            push_printable(&mut self.text, text);
        }
        self
    }

    pub(crate) fn plain(&mut self, text: &str) -> &mut Self {
        self.put(Tone::Plain, text)
    }

    /// Whether `length` more bytes fit the open line.
    pub(crate) fn fits(&self, length: usize) -> bool {
        self.column.unwrap_or(0) + length <= WIDTH
    }

    /// Adds `items` with `separator` between them, going on to new lines `depth` steps in.
    pub(crate) fn wrapped<T: AsRef<str>>(
        &mut self,
        depth: usize,
        tone: Tone,
        separator: &str,
        items: impl IntoIterator<Item = T>,
    ) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 && self.fits(separator.len() + item.as_ref().len()) {
                self.put(tone, separator);
            } else if index > 0 {
                self.unbroken(tone, separator.trim_end()).line(depth, Mark::NONE);
            }
            self.put(tone, item.as_ref());
        }
    }

    pub(crate) fn finish(mut self) -> String {
        self.text.extend(self.column.map(|_| '\n'));
        self.text
    }
}
