//! Writes the SDK's text of an element, by running a compiled [program](crate::program) over it.
//!
//! Each method takes the position to write at and returns the position after its text, as in [`Buffer`].
//! A nested set is written once and then put in order where it lies, so no level is written twice.
//! Nodes go by reference, since copying them through the stack stalls the inner loop.

use std::ops::Range;

use setwise_model::{Arena, Error, ErrorKind, Kind, Node, Result, SetHash, View};

use crate::buffer::{Buffer, Piece};
use crate::program::{Block, Custom, FieldOp, LONE_OBJECT, Op, SetOp};
use crate::{Mode, float, narrow, order_key};

/// A member of a nested set: its place in the SDK's order, and where its text lies.
#[derive(Clone, Copy, Debug)]
struct WrittenMember {
    key: u64,
    start: usize,
    end: usize,
}

/// What a set's function makes of an element.
enum Hashed {
    /// Where the text is whose CRC is the code.
    Text(Range<usize>),
    /// A callback's answer.
    Code(u32),
}

/// The buffers that hashing reuses.
#[derive(Clone, Debug, Default)]
pub(crate) struct Writer {
    pub(crate) mode: Mode,
    pub(crate) buffer: Buffer,
    members: Vec<WrittenMember>,
    /// How many recipes are being written, one inside another.
    pub(crate) open_recipes: usize,
    crc: crc32fast::Hasher,
}

impl Writer {
    pub(crate) fn new(mode: Mode) -> Self {
        Self { mode, ..Self::default() }
    }

    #[inline]
    fn code(&self, text: Range<usize>) -> u32 {
        let mut crc = self.crc.clone();
        crc.update(&self.buffer.bytes()[text]);
        if self.mode.narrow { narrow(crc.finalize()) } else { crc.finalize() }
    }

    /// Whether the SDK, reading state, treats this member as missing.
    #[inline]
    pub(crate) fn is_absent(&self, op: &Op<'_>, arena: &Arena, node: &Node) -> bool {
        !self.mode.direct
            && match op {
                Op::Block(block) if node.kind() == Kind::Object => block.is_absent(arena.children(*node)),
                _ => node.is_null(),
            }
    }

    /// Writes the text that the set's function hashes, and returns the code and where that text is.
    #[inline(always)]
    pub(crate) fn element(
        &mut self,
        at: usize,
        set: &SetOp<'_>,
        arena: &Arena,
        node: &Node,
    ) -> Result<(u32, Range<usize>)> {
        Ok(match self.hashed_text(at, set, arena, node)? {
            Hashed::Text(text) => (self.code(text.clone()), text),
            Hashed::Code(code) => (code, at..at),
        })
    }

    #[inline(always)]
    fn hashed_text(&mut self, at: usize, set: &SetOp<'_>, arena: &Arena, node: &Node) -> Result<Hashed> {
        match (&set.custom, &set.member) {
            (None, Op::Block(block)) => {
                Ok(Hashed::Text(Block::inside(at..self.block(at, block, arena, node)?)))
            }
            _ => self.other_text(at, set, View::new(arena, set.member_shape, *node)),
        }
    }

    #[inline(never)]
    fn other_text(&mut self, at: usize, set: &SetOp<'_>, element: View<'_>) -> Result<Hashed> {
        let end = match &set.custom {
            None => self.member(at, &set.member, element.arena(), &element.node())?,
            Some(Custom::Callback(SetHash::Callback(callback))) => {
                return Ok(Hashed::Code(callback(element)));
            }
            Some(Custom::Recipe(recipe)) => recipe.write(self, at, element)?,
            _ if element.is_null() => return Err(unhashable("a nil with HashString or HashInt")),
            _ => self.member(at, &set.member, element.arena(), &element.node())? - 1,
        };
        Ok(Hashed::Text(at..end))
    }

    /// A block, with its brackets and semicolon.
    #[inline(always)]
    fn block(&mut self, at: usize, block: &Block<'_>, arena: &Arena, node: &Node) -> Result<usize> {
        match node.kind() {
            Kind::Object if self.mode.direct => self.fields::<true>(at, block, arena, parts(arena, node)),
            Kind::Object => self.fields::<false>(at, block, arena, parts(arena, node)),
            Kind::Unknown => Err(unhashable("an unknown value")),
            _ => Ok(self.buffer.put(at, Block::ABSENT)),
        }
    }

    #[inline(never)]
    fn fields<const DIRECT: bool>(
        &mut self,
        mut at: usize,
        block: &Block<'_>,
        arena: &Arena,
        values: &[Node],
    ) -> Result<usize> {
        let template = |from: u32, to: u32| Piece {
            text: &block.template,
            start: from as usize,
            len: (to - from) as usize,
        };
        if let Some(name) = block.present_fieldless_object(values) {
            return Err(unhashable(LONE_OBJECT).in_field(name));
        }
        let mut copied = 0;
        for (value, field) in values.iter().zip(&block.fields) {
            if value.is_empty() {
                if !DIRECT || field.op.is_none() {
                    continue;
                } else if value.is_null() {
                    at = self.buffer.copy(at, template(copied, field.value.start));
                    copied = field.value.end;
                }
                if !value.is_negative_zero() {
                    continue;
                }
            } else if value.kind() == field.copied_kind {
                at = self.buffer.copy_both(at, template(copied, field.content.start), stored(arena, value));
                copied = field.content.end;
                continue;
            }
            let FieldOp { op: Some(op), content, name, .. } = field else { continue };
            at = self.buffer.copy(at, template(copied, content.start));
            copied = content.end;
            at = match op {
                // Nested blocks are most of what is not a scalar, so they are spared two calls.
                Op::List(member)
                    if let (Op::Block(inner), Kind::List, 1) = (&**member, value.kind(), value.len())
                        && let only = &arena.nodes()[value.start()]
                        && only.kind() == Kind::Object =>
                {
                    self.fields::<DIRECT>(at, inner, arena, parts(arena, only)).map_err(|e| e.at_index(0))
                }
                _ => self.content(at, op, arena, value),
            }
            .map_err(|e| e.in_field(name))?;
        }
        if !DIRECT && copied == 0 && block.is_absent(values) {
            return Ok(self.buffer.put(at, Block::ABSENT));
        }
        Ok(self.buffer.copy(at, template(copied, block.template_len)))
    }

    /// A member of a collection, with its brackets and semicolon.
    #[inline(always)]
    fn member(&mut self, at: usize, op: &Op<'_>, arena: &Arena, node: &Node) -> Result<usize> {
        let (open, close) = match op {
            Op::Block(block) => return self.block(at, block, arena, node),
            Op::Scalar(kind) if *kind == node.kind() && !node.is_empty() => {
                let at = self.buffer.copy(at, stored(arena, node));
                return Ok(self.buffer.put(at, b";"));
            }
            _ if self.mode.direct && node.kind() == Kind::Null => return Ok(self.buffer.put(at, b";")),
            Op::List(_) => (b"(", b");"),
            Op::Set(_) => (b"{", b"};"),
            Op::Map(_) => (b"[", b"];"),
            _ => {
                let at = self.content(at, op, arena, node)?;
                return Ok(self.buffer.put(at, b";"));
            }
        };
        let at = self.buffer.put(at, open);
        let at = self.content(at, op, arena, node)?;
        Ok(self.buffer.put(at, close))
    }

    /// A value without its brackets and semicolon.
    fn content(&mut self, mut at: usize, op: &Op<'_>, arena: &Arena, node: &Node) -> Result<usize> {
        match op {
            _ if node.kind() == Kind::Unknown => Err(unhashable("an unknown value")),
            Op::Scalar(_) if node.is_empty() => Ok(self.buffer.put(at, op.frame()[1])),
            Op::Scalar(kind) if *kind == node.kind() => Ok(self.buffer.copy(at, stored(arena, node))),
            Op::Scalar(_) => Err(not_an_int()),
            Op::Float => {
                Ok(self.buffer.put(at, &float::sdk_text(arena.text(*node), *node, !self.mode.direct)?))
            }
            Op::List(member) => {
                for (index, node) in arena.children(*node).iter().enumerate() {
                    at = self.member(at, member, arena, node).map_err(|e| e.at_index(index))?;
                }
                Ok(at)
            }
            Op::Set(set) => self.set(at, set, arena, node),
            Op::Map(member) => self.map(at, member, arena, node),
            Op::Unhashable(what) => Err(unhashable(what)),
            Op::Block(block) => self.block(at, block, arena, node),
        }
    }

    fn map(&mut self, mut at: usize, member: &Op<'_>, arena: &Arena, node: &Node) -> Result<usize> {
        for [key, value] in arena.children(*node).as_chunks().0 {
            // The flat form of state keeps a collection's size under these two keys.
            let is_size =
                !self.mode.direct && key.len() == 1 && matches!(arena.bytes()[key.start()], b'%' | b'#');
            if value.kind() != Kind::Null && !is_size {
                at = self.buffer.copy(at, stored(arena, key));
                at = self.buffer.put(at, b":");
                at = self.member(at, member, arena, value)?;
            }
        }
        Ok(at)
    }

    fn set(&mut self, start: usize, set: &SetOp<'_>, arena: &Arena, node: &Node) -> Result<usize> {
        let base = self.members.len();
        let mut at = start;
        for (index, member) in arena.children(*node).iter().enumerate() {
            if self.is_absent(&set.member, arena, member) {
                continue;
            }
            let end = self.member(at, &set.member, arena, member).map_err(|e| e.at_index(index))?;
            let code = match (&set.custom, &set.member) {
                (Some(_), _) => self.element(end, set, arena, member).map_err(|e| e.at_index(index))?.0,
                _ if node.len() == 1 => return Ok(end),
                (None, Op::Block(_)) => self.code(Block::inside(at..end)),
                (None, _) => self.code(at..end),
            };
            self.members.push(WrittenMember { key: order_key(code), start: at, end });
            at = end;
        }
        let end = self.reorder(start, at, base);
        self.members.truncate(base);
        Ok(end)
    }

    /// Puts the members written in `start..end` in code order, keeping the first of each code.
    fn reorder(&mut self, start: usize, end: usize, base: usize) -> usize {
        if self.members[base..].is_sorted_by(|a, b| a.key < b.key) {
            return end;
        }
        self.members[base..].sort_unstable_by_key(|member| (member.key, member.start));
        let mut at = end;
        for same_code in self.members[base..].chunk_by(|a, b| a.key == b.key) {
            at = self.buffer.repeat(at, same_code[0].start..same_code[0].end);
        }
        self.buffer.repeat(start, end..at)
    }

    /// Forgets what a failed write left behind.
    #[inline]
    pub(crate) fn reset(&mut self) {
        self.members.clear();
        self.open_recipes = 0;
    }
}

/// The fields of an object.
#[inline(always)]
fn parts<'a>(arena: &'a Arena, object: &Node) -> &'a [Node] {
    &arena.nodes()[object.start()..object.start() + object.len()]
}

/// The text of a scalar that is not zero, or of a key.
#[inline(always)]
fn stored<'a>(arena: &'a Arena, node: &Node) -> Piece<'a> {
    Piece { text: arena.bytes(), start: node.start(), len: node.len() }
}

#[cold]
pub(crate) fn unhashable(what: &str) -> Error {
    Error::new(ErrorKind::Hash, format!("the SDK cannot hash {what}"))
}

#[cold]
pub(crate) fn not_an_int() -> Error {
    unhashable(
        "a fraction or a number beyond 64 bits as an int; if this is a TypeFloat, give it the rule `float = true`",
    )
}
