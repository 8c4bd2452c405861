//! The part of HCL in which lock files, `required_providers` and the CLI's configuration are written.
//!
//! The CLI's configuration is HCL 1, whose quoted attribute names no HCL 2 parser accepts, or JSON.
//! All hold only literals. An error gives the line alone, since the file may hold a token.

use std::fmt;

const MAX_DEPTH: usize = 32;

/// An attribute, or a block with its labels.
#[derive(Debug)]
pub(crate) struct Item {
    pub(crate) names: Vec<String>,
    pub(crate) value: Value,
}

#[derive(Debug)]
pub(crate) enum Value {
    Text(String),
    List(Vec<Value>),
    Body(Vec<Item>),
}

impl Value {
    pub(crate) fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The items of a block, which JSON may spell as an array of objects.
    pub(crate) fn items(&self) -> Vec<&Item> {
        match self {
            Self::Text(_) => Vec::new(),
            Self::List(members) => members.iter().flat_map(Self::items).collect(),
            Self::Body(items) => items.iter().collect(),
        }
    }

    /// The items whose first name is `name`.
    pub(crate) fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Item> {
        self.items().into_iter().filter(move |item| item.names[0] == name)
    }
}

#[derive(Debug)]
pub(crate) struct SyntaxError {
    line: usize,
    expected: &'static str,
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: expected {}", self.line, self.expected)
    }
}

pub(crate) fn parse(text: &str) -> Result<Value, SyntaxError> {
    let mut parser = Parser { rest: text.trim_start_matches('\u{feff}') };
    parser.file().map_err(|expected| {
        let read = &text[..text.len() - parser.rest.len()];
        SyntaxError { line: 1 + read.matches('\n').count(), expected }
    })
}

/// The value with which `text` begins, whatever follows it.
pub(crate) fn first_value(text: &str) -> Option<Value> {
    Parser { rest: text }.value(0).ok()
}

type Expecting<T> = Result<T, &'static str>;

struct Parser<'a> {
    rest: &'a str,
}

impl Parser<'_> {
    fn file(&mut self) -> Expecting<Value> {
        let is_json = self.peek()? == Some('{');
        let value = if is_json { self.value(0)? } else { self.body(0)? };
        if self.peek()?.is_some() { Err("the end of the file") } else { Ok(value) }
    }

    /// The next character that is no space, comma or comment.
    fn peek(&mut self) -> Expecting<Option<char>> {
        loop {
            self.rest = self.rest.trim_start_matches(|c: char| c.is_whitespace() || c == ',');
            self.rest = if self.rest.starts_with('#') || self.rest.starts_with("//") {
                self.rest.trim_start_matches(|c| c != '\n')
            } else if let Some(comment) = self.rest.strip_prefix("/*") {
                comment.split_once("*/").ok_or("the end of this comment")?.1
            } else {
                return Ok(self.rest.chars().next());
            };
        }
    }

    fn take(&mut self, wanted: char) -> Expecting<bool> {
        let found = self.peek()? == Some(wanted);
        self.rest = &self.rest[usize::from(found)..];
        Ok(found)
    }

    fn body(&mut self, depth: usize) -> Expecting<Value> {
        let mut items = Vec::new();
        while self.peek()?.is_some_and(|next| next != '}') {
            let mut names = vec![self.word()?];
            while !(self.take('=')? || self.take(':')? || self.peek()? == Some('{')) {
                names.push(self.word()?);
            }
            items.push(Item { names, value: self.value(depth + 1)? });
        }
        Ok(Value::Body(items))
    }

    fn value(&mut self, depth: usize) -> Expecting<Value> {
        if depth > MAX_DEPTH {
            Err("less nesting")
        } else if self.take('{')? {
            let body = self.body(depth)?;
            if self.take('}')? { Ok(body) } else { Err("`}`") }
        } else if self.take('[')? {
            let mut members = Vec::new();
            while !self.take(']')? {
                members.push(self.value(depth + 1)?);
            }
            Ok(Value::List(members))
        } else {
            self.word().map(Value::Text)
        }
    }

    /// A quoted string, or a bare name, number or bool.
    fn word(&mut self) -> Expecting<String> {
        if self.peek()? == Some('"') {
            let mut strings = serde_json::Deserializer::from_str(self.rest).into_iter::<String>();
            let text = strings.next().and_then(Result::ok).ok_or("a well-formed string")?;
            self.rest = &self.rest[strings.byte_offset()..];
            return Ok(text);
        }
        let rest = self.rest.trim_start_matches(|c: char| c.is_alphanumeric() || "_-.".contains(c));
        let word = &self.rest[..self.rest.len() - rest.len()];
        self.rest = rest;
        if word.is_empty() { Err("a name or a value") } else { Ok(word.into()) }
    }
}
