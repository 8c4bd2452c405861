//! Applies the masks with which Terraform says what is unknown and what is sensitive.
//!
//! A mask mirrors its value, with `true` at each place that it marks.

use jiter::Peek;
use setwise_model::{Builder, Error, ErrorKind, Has, Kind, Node, Result, Shape, View, limits};

use super::{Cursor, Span, entry_map, normalized_string};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mask {
    /// An `after_unknown` mask. It is an error if its structure does not match the value's.
    Unknown,
    /// A sensitivity mask. Where its structure does not match the value's, that whole value is marked.
    Sensitive,
}

pub(crate) fn may_mark(mask: Span<'_>) -> bool {
    mask.text().contains("true")
}

/// Reads past a mask and returns its span. A mask that marks nothing, as most do, is returned as null so
/// that it is never parsed again.
pub(crate) fn scan<'a>(json: &mut Cursor<'a>) -> Result<Span<'a>> {
    let mask = json.skip()?;
    let is_blank = mask.text().starts_with(['{', '[']) && !may_mark(mask);
    Ok(if is_blank { Span::default() } else { mask })
}

impl Mask {
    /// The value with the mask applied.
    pub(crate) fn apply(self, out: &mut Builder, value: Node, shape: &Shape, mask: Span<'_>) -> Result<Node> {
        if mask.text() == "null" {
            return Ok(value);
        }
        self.at(out, &mut Cursor::new(mask), value, shape, 0)
    }

    fn at(
        self,
        out: &mut Builder,
        json: &mut Cursor<'_>,
        value: Node,
        shape: &Shape,
        depth: usize,
    ) -> Result<Node> {
        match (json.peek()?, value.kind()) {
            (Peek::True | Peek::False | Peek::Null, _) => Ok(match (json.flag()?, self) {
                (true, Self::Unknown) => Node::UNKNOWN,
                (marked, _) => value.marked(marked),
            }),
            (Peek::Array, Kind::List | Kind::Set) => {
                self.members(out, json, value, shape, limits::deeper(depth)?)
            }
            (Peek::Object, Kind::Object | Kind::Map) => {
                self.entries(out, json, value, shape, limits::deeper(depth)?)
            }
            (Peek::Array | Peek::Object, _) if !may_mark(json.skip()?) => Ok(value),
            (Peek::Array | Peek::Object, _) => self.misfit(value),
            _ => Err(json.expected("a mask of bools")),
        }
    }

    fn misfit(self, value: Node) -> Result<Node> {
        match self {
            Self::Unknown => Err(Error::new(ErrorKind::Value, "the mask of unknowns does not fit its value")),
            Self::Sensitive => Ok(value.marked(true)),
        }
    }

    fn members(
        self,
        out: &mut Builder,
        json: &mut Cursor<'_>,
        value: Node,
        shape: &Shape,
        depth: usize,
    ) -> Result<Node> {
        let mut whole = json.clone();
        let count = json.members(|json, index| match out.arena().children(value).get(index) {
            Some(&member) => {
                let masked = self.at(out, json, member, shape.child(index), depth)?;
                out.set(value, index, masked);
                Ok(())
            }
            None => json.skip().map(drop),
        })?;
        if count != value.len() && may_mark(whole.skip()?) { self.misfit(value) } else { Ok(value) }
    }

    fn entries(
        self,
        out: &mut Builder,
        json: &mut Cursor<'_>,
        mut value: Node,
        shape: &Shape,
        depth: usize,
    ) -> Result<Node> {
        let is_map = value.kind() == Kind::Map;
        // The value leaves out the keys that are unknown.
        let mut unknown_entries = Vec::new();
        let mut next = json.first_key()?;
        while let Some(key) = next {
            if let Some(index) = View::new(out.arena(), shape, value).position(&key) {
                let slot = if is_map { 2 * index + 1 } else { index };
                let masked = self.at(out, json, out.arena().children(value)[slot], shape.child(index), depth);
                let masked = masked
                    .map_err(|error| if is_map { error.at_key(&key, true) } else { error.in_field(&key) })?;
                out.set(value, slot, masked);
            } else {
                let mask = json.skip()?;
                if self == Self::Unknown && is_map && mask.text() == "true" {
                    unknown_entries.extend([normalized_string(out, &key)?, Node::UNKNOWN]);
                } else if may_mark(mask) && (self == Self::Unknown || !key.is_ascii()) {
                    // A secret that the value lacks needs no mark, unless it is under another spelling.
                    value = self.misfit(value)?;
                }
            }
            next = json.next_key()?;
        }
        if unknown_entries.is_empty() {
            return Ok(value);
        }
        unknown_entries.extend(out.arena().children(value));
        entry_map(out, &mut unknown_entries)?.ok_or_else(|| json.repeated_key())
    }
}

/// Marks what `schema` calls sensitive in a value that was read without it.
pub(crate) fn mark_by_names(out: &mut Builder, value: Node, schema: &Shape) -> Node {
    if schema.flags.sensitive || !schema.has(Has::SENSITIVE) {
        return value.marked(schema.flags.sensitive);
    }
    let is_map = value.kind() == Kind::Map;
    for slot in (usize::from(is_map)..value.child_nodes()).step_by(1 + usize::from(is_map)) {
        let children = out.arena().children(value);
        // Between provider versions a block can turn from a list into a single one, or back.
        let inner = match &schema.ty {
            setwise_model::Type::Map(member) if is_map => Some(&**member),
            _ if is_map => {
                let object = schema.innermost();
                object.slot(out.arena().text(children[slot - 1])).map(|slot| object.child(slot))
            }
            _ => Some(schema.member().unwrap_or(schema)),
        };
        if let Some(inner) = inner {
            let marked = mark_by_names(out, children[slot], inner);
            out.set(value, slot, marked);
        }
    }
    value
}
