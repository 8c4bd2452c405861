//! Steps through JSON text without building a tree. A value that is skipped is checked for syntax,
//! and can be read later from its [`Span`].
//!
//! An error gives the line and column, and never quotes a value.

use std::borrow::Cow;

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, LinePosition, Peek};
use setwise_model::{Error, ErrorKind, Result, limits};

/// How deep the parser goes in a part that it skips.
const SKIP_DEPTH: usize = 200;

/// The bytes as text, within the size limit.
pub fn as_text(bytes: &[u8]) -> Result<&str> {
    limits::check_size(bytes.len() as u64)?;
    let invalid = |error: std::str::Utf8Error| format!("not UTF-8 text, from byte {}", error.valid_up_to());
    let text = str::from_utf8(bytes).map_err(|error| Error::new(ErrorKind::Syntax, invalid(error)))?;
    within_limit(text)
}

/// The text, within the size limit and without a byte order mark.
pub fn within_limit(text: &str) -> Result<&str> {
    limits::check_size(text.len() as u64)?;
    Ok(text.strip_prefix('\u{feff}').unwrap_or(text))
}

/// Checks that `text` is one JSON document, and that its outermost object repeats no key.
pub fn check_syntax(text: &str) -> Result<()> {
    let mut json = Cursor::new(Span::new(text));
    match json.peek()? {
        Peek::Object => json.record(|json, _| json.skip().map(drop))?,
        _ => _ = json.skip()?,
    }
    json.finish()
}

/// One JSON value inside a document, not yet read.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    /// The document up to the value's end, so that an error can give its line.
    document: &'a str,
    start: usize,
}

impl std::fmt::Debug for Span<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Span({}..{})", self.start, self.document.len())
    }
}

impl Default for Span<'_> {
    fn default() -> Self {
        Self::new("null")
    }
}

impl<'a> Span<'a> {
    /// A whole document.
    pub fn new(document: &'a str) -> Self {
        Self { document, start: 0 }
    }

    /// The rest of the document, from an offset in it.
    pub(super) fn starting_at(self, start: usize) -> Self {
        Self { start, ..self }
    }

    /// The value's text.
    pub fn text(self) -> &'a str {
        &self.document[self.start..]
    }
}

/// A position in JSON text.
#[derive(Clone)]
pub struct Cursor<'a> {
    span: Span<'a>,
    json: Jiter<'a>,
}

/// Runs one step of the parser, and adds the line and column to its error.
macro_rules! step {
    ($cursor:ident . $method:ident ( $($argument:expr),* )) => {{
        let span = $cursor.span;
        $cursor.json.$method($($argument),*).map_err(move |error| syntax_error(span, &error))
    }};
}

impl<'a> Cursor<'a> {
    /// At the start of a value.
    pub fn new(span: Span<'a>) -> Self {
        Self { span, json: Jiter::new(span.text().as_bytes()) }
    }

    /// What kind of value is next.
    #[inline]
    pub fn peek(&mut self) -> Result<Peek> {
        step!(self.peek())
    }

    /// Takes the next value if it is null.
    #[inline]
    pub(crate) fn take_null(&mut self) -> Result<bool> {
        let is_null = self.peek()? == Peek::Null;
        if is_null {
            step!(self.known_null())?;
        }
        Ok(is_null)
    }

    /// A bool.
    #[inline]
    pub fn bool(&mut self) -> Result<bool> {
        match self.peek()? {
            peek @ (Peek::True | Peek::False) => step!(self.known_bool(peek)),
            _ => Err(self.expected("a bool")),
        }
    }

    /// A bool in one of Terraform's formats, where null means false.
    pub(crate) fn flag(&mut self) -> Result<bool> {
        Ok(!self.take_null()? && self.bool()?)
    }

    /// The text of a number.
    #[inline]
    pub fn number(&mut self) -> Result<&'a str> {
        let peek = self.peek()?;
        if !peek.is_num() {
            return Err(self.expected("a number"));
        }
        let start = self.offset();
        step!(self.known_number_bytes(peek))?;
        Ok(&self.span.document[start..self.offset()])
    }

    /// A string, borrowed until the next step.
    #[inline]
    pub fn str(&mut self) -> Result<&str> {
        if self.peek()? != Peek::String {
            return Err(self.expected("a string"));
        }
        step!(self.known_str())
    }

    /// A string that outlives the next step.
    pub fn string(&mut self) -> Result<Cow<'a, str>> {
        let document = self.span.document;
        Ok(keep(document, self.str()?))
    }

    /// A string of one of Terraform's formats, where null means unset.
    pub(crate) fn optional_string(&mut self) -> Result<Option<Cow<'a, str>>> {
        if self.take_null()? { Ok(None) } else { self.string().map(Some) }
    }

    /// Passes over the next value, checking only its syntax.
    #[inline]
    pub fn skip(&mut self) -> Result<Span<'a>> {
        let peek = self.peek()?;
        let start = self.offset();
        step!(self.known_skip(peek))?;
        Ok(Span { document: &self.span.document[..self.offset()], start })
    }

    /// As [`Self::skip`], but an object that repeats `checked` byte for byte is not checked again.
    pub(crate) fn skip_like(&mut self, checked: Span<'_>) -> Result<Span<'a>> {
        let (is_object, start) = (self.peek()? == Peek::Object, self.offset());
        if !is_object || !self.span.document[start..].starts_with(checked.text()) {
            return self.skip();
        }
        self.jump_to(start + checked.text().len());
        Ok(Span { document: &self.span.document[..self.offset()], start })
    }

    /// Enters an object and returns its first key.
    #[inline]
    pub(crate) fn first_key(&mut self) -> Result<Option<Cow<'a, str>>> {
        if self.peek()? != Peek::Object {
            return Err(self.expected("an object"));
        }
        let document = self.span.document;
        Ok(step!(self.known_object())?.map(|key| keep(document, key)))
    }

    #[inline]
    pub(crate) fn next_key(&mut self) -> Result<Option<Cow<'a, str>>> {
        let document = self.span.document;
        Ok(step!(self.next_key())?.map(|key| keep(document, key)))
    }

    /// Takes the next key if the text is exactly `,"name":`. The name must need no escapes.
    #[inline]
    pub(crate) fn take_key(&mut self, name: &str) -> bool {
        let start = self.offset();
        let end = start + name.len() + r#","":"#.len();
        let is_next = matches!(self.span.document.as_bytes().get(start..end), Some([b',', b'"', key @ .., b'"', b':']) if key == name.as_bytes());
        if is_next {
            self.jump_to(end);
        }
        is_next
    }

    /// Calls `visit` at each member of an array, which must take the member. Returns their number.
    #[inline]
    pub(crate) fn members(&mut self, mut visit: impl FnMut(&mut Self, usize) -> Result<()>) -> Result<usize> {
        if self.peek()? != Peek::Array {
            return Err(self.expected("an array"));
        }
        let (mut more, mut count) = (step!(self.known_array())?, 0);
        while more.is_some() {
            visit(self, count).map_err(|error| error.at_index(count))?;
            count += 1;
            more = step!(self.array_step())?;
        }
        Ok(count)
    }

    /// As `members`, in one of Terraform's formats, where null is an empty array.
    pub fn list(&mut self, mut visit: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        if !self.take_null()? {
            self.members(|json, index| limits::check_entries(index + 1).and_then(|()| visit(json)))?;
        }
        Ok(())
    }

    /// Calls `visit` at each value of an object in one of Terraform's formats, where null is an
    /// empty object and a key holds no secret. A repeated key is an error.
    pub fn record(&mut self, mut visit: impl FnMut(&mut Self, &Cow<'a, str>) -> Result<()>) -> Result<()> {
        if self.take_null()? {
            return Ok(());
        }
        let mut keys = smallvec::SmallVec::<[Cow<'a, str>; 12]>::new();
        let mut next = self.first_key()?;
        while let Some(key) = next {
            visit(self, &key).map_err(|error| error.in_field(&key))?;
            keys.push(key);
            limits::check_entries(keys.len())?;
            next = self.next_key()?;
        }
        self.refuse_repeats(&mut keys)
    }

    /// Checks the keys of the object that has just ended.
    pub(super) fn refuse_repeats(&self, keys: &mut [Cow<'a, str>]) -> Result<()> {
        // The keys of most objects differ in their length or their first letter, which needs no sorting.
        let mut seen = [0_u32; 32];
        let is_new = |key: &Cow<'_, str>| {
            let (row, bit) = (&mut seen[key.len() % 32], 1 << (key.bytes().next().unwrap_or(0) % 32));
            std::mem::replace(row, *row | bit) & bit == 0
        };
        if keys.iter().all(is_new) {
            return Ok(());
        }
        keys.sort_unstable_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        match keys.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => Err(self.repeated_key().in_field(&pair[0])),
            None => Ok(()),
        }
    }

    /// Fails unless only white space is left.
    pub fn finish(&mut self) -> Result<()> {
        step!(self.finish())
    }

    /// Whether only white space lies between here and `offset`.
    pub(super) fn is_just_before(&self, offset: usize) -> bool {
        let between = self.span.document.get(self.offset()..offset);
        between.is_some_and(|text| text.bytes().all(|byte| matches!(byte, b' ' | b'\n' | b'\r' | b'\t')))
    }

    #[inline]
    pub(super) fn jump_to(&mut self, offset: usize) {
        *self = Self::new(self.span.starting_at(offset));
    }

    #[inline]
    pub(super) fn offset(&self) -> usize {
        self.span.start + self.json.current_index()
    }

    #[cold]
    pub(crate) fn repeated_key(&self) -> Error {
        let place = position(self.span, self.json.current_index());
        Error::new(ErrorKind::Syntax, format!("a key is repeated in the object near {place}"))
    }

    /// The error for a next value of the wrong type, or for its syntax if it is no value.
    #[cold]
    pub fn expected(&mut self, wanted: &str) -> Error {
        let found = match self.peek() {
            Ok(Peek::Array) => "an array",
            Ok(Peek::Object) => "an object",
            Ok(Peek::String) => "a string",
            Ok(Peek::Null) => "null",
            Ok(Peek::True | Peek::False) => "a bool",
            _ => "a number",
        };
        let is_scalar = !matches!(found, "an array" | "an object");
        let malformed = is_scalar.then(|| self.skip().err()).flatten();
        malformed.unwrap_or_else(|| Error::new(ErrorKind::Value, format!("expected {wanted}, found {found}")))
    }
}

/// Borrows `text` from `document` if it lies there. It does not if the parser had to unescape it.
#[inline]
fn keep<'a>(document: &'a str, text: &str) -> Cow<'a, str> {
    let start = text.as_ptr().addr().wrapping_sub(document.as_ptr().addr());
    document.get(start..start.wrapping_add(text.len())).map_or_else(|| text.to_owned().into(), Cow::Borrowed)
}

fn position(span: Span<'_>, index: usize) -> String {
    let LinePosition { line, column } = LinePosition::find(span.document.as_bytes(), span.start + index);
    format!("line {line}, column {column}")
}

#[cold]
fn syntax_error(span: Span<'_>, error: &JiterError) -> Error {
    use JsonErrorType::*;
    let place = position(span, error.index);
    let message = match &error.error_type {
        _ if span.document.trim().is_empty() => "empty: expected JSON".into(),
        JiterErrorType::JsonError(RecursionLimitExceeded) => {
            return limits::exceeded("JSON nesting", SKIP_DEPTH, "levels");
        }
        JiterErrorType::JsonError(NumberOutOfRange) => {
            return limits::exceeded("number length", limits::NUMBER_LENGTH, "characters");
        }
        JiterErrorType::JsonError(
            EofWhileParsingList | EofWhileParsingObject | EofWhileParsingString | EofWhileParsingValue,
        ) => {
            format!("the JSON ends early, at {place}: it looks truncated")
        }
        JiterErrorType::JsonError(TrailingCharacters) => {
            format!("more text follows the JSON, at {place}: expected one document")
        }
        other => format!("invalid JSON at {place}: {other}"),
    };
    Error::new(ErrorKind::Syntax, message)
}
