//! Runs a compiled shape over a value, writing the SDK's text.
//!
//! Each method takes the position to write at and returns the position after what it wrote,
//! which keeps the cursor in a register. A nested set is written once and then put in order
//! where it lies, so no level is serialized twice. Nodes go by reference: copying
//! them through the stack stalls the inner loop.

use setwise_model::{Arena, Error, ErrorKind, Kind, Node, Result, SetHash, TEXT_PADDING, View};

use crate::program::{Block, Custom, Op, SetOp};
use crate::{Mode, float, narrow, order_key};

/// A member of a nested set: its place in the SDK's order, and where its text lies.
#[derive(Clone, Copy, Debug)]
struct Written {
    key: u64,
    start: usize,
    end: usize,
}

/// The buffers that hashing reuses.
#[derive(Clone, Debug, Default)]
pub(crate) struct Writer {
    pub(crate) mode: Mode,
    pub(crate) buffer: Vec<u8>,
    members: Vec<Written>,
    crc: crc32fast::Hasher,
}

impl Writer {
    pub(crate) fn new(mode: Mode) -> Self {
        Self { mode, ..Self::default() }
    }

    /// Copies `source[start..start + len]`. Short text goes in fixed-size moves, whose
    /// excess the next write covers.
    #[inline(always)]
    fn copy(&mut self, at: usize, source: &[u8], start: usize, len: usize) -> usize {
        if len <= TEXT_PADDING
            && let Some(from) = source.get(start..start + TEXT_PADDING)
            && let Some(to) = self.buffer.get_mut(at..at + TEXT_PADDING)
        {
            // Unaligned stores are what the copy costs, so the second half goes only if needed.
            const HALF: usize = TEXT_PADDING / 2;
            to[..HALF].copy_from_slice(&from[..HALF]);
            if len > HALF {
                to[HALF..].copy_from_slice(&from[HALF..]);
            }
            return at + len;
        }
        self.put_long(at, &source[start..start + len])
    }

    #[inline(never)]
    fn put_long(&mut self, at: usize, bytes: &[u8]) -> usize {
        self.put(at, bytes)
    }

    #[inline(always)]
    pub(crate) fn put(&mut self, at: usize, bytes: &[u8]) -> usize {
        let end = at + bytes.len();
        if end + TEXT_PADDING > self.buffer.len() {
            self.grow(end);
        }
        self.buffer[at..end].copy_from_slice(bytes);
        end
    }

    #[cold]
    fn grow(&mut self, needed: usize) {
        self.buffer.resize(needed + needed / 2 + 8 * TEXT_PADDING, 0);
    }

    #[inline]
    fn code(&self, start: usize, end: usize) -> u32 {
        let mut crc = self.crc.clone();
        crc.update(&self.buffer[start..end]);
        if self.mode.narrow { narrow(crc.finalize()) } else { crc.finalize() }
    }

    /// Whether reading state takes this member for missing.
    #[inline]
    pub(crate) fn is_absent(&self, op: &Op<'_>, arena: &Arena, node: &Node) -> bool {
        let is_null = |node: &Node| matches!(node.kind(), Kind::Null | Kind::Absent);
        !self.mode.direct
            && match op {
                Op::Block(block) if node.kind() == Kind::Object => {
                    !block.always_present && arena.children(*node).iter().all(is_null)
                }
                _ => is_null(node),
            }
    }

    /// Writes the text that the set's function hashes, and returns the code and the end.
    #[inline]
    pub(crate) fn element(
        &mut self,
        at: usize,
        set: &SetOp<'_>,
        arena: &Arena,
        node: &Node,
    ) -> Result<(u32, usize)> {
        let end = match (&set.custom, &set.member) {
            (Some(custom), _) => {
                return self.custom(at, custom, set, View::new(arena, set.member_shape, *node));
            }
            (None, Op::Block(block)) => self.block(at, block, arena, node)?,
            (None, op) => self.member(at, op, arena, node)?,
        };
        Ok((self.code(at, end), end))
    }

    fn custom(
        &mut self,
        at: usize,
        custom: &Custom<'_>,
        set: &SetOp<'_>,
        element: View<'_>,
    ) -> Result<(u32, usize)> {
        let end = match custom {
            Custom::Callback(SetHash::Callback(callback)) => return Ok((callback(element), at)),
            Custom::Recipe(recipe) => recipe.write(self, at, element)?,
            _ if element.is_null() => return Err(unhashable("a nil with HashString or HashInt")),
            _ => self.member(at, &set.member, element.arena(), &element.node())? - 1,
        };
        Ok((self.code(at, end), end))
    }

    #[inline(never)]
    fn block(&mut self, at: usize, block: &Block<'_>, arena: &Arena, node: &Node) -> Result<usize> {
        match node.kind() {
            Kind::Object if self.mode.direct => self.fields::<true>(at, block, arena, node),
            Kind::Object => self.fields::<false>(at, block, arena, node),
            Kind::Unknown => Err(unhashable("an unknown value")),
            _ => Ok(at),
        }
    }

    #[inline(always)]
    fn fields<const DIRECT: bool>(
        &mut self,
        mut at: usize,
        block: &Block<'_>,
        arena: &Arena,
        node: &Node,
    ) -> Result<usize> {
        let (values, text, template) = (arena.children(*node), arena.bytes(), &block.template[..]);
        let mut copied = 0;
        for (value, field) in values.iter().zip(&block.fields) {
            let is_zero = value.is_empty() && value.kind() != Kind::Object;
            let Some(field) = field.as_ref().filter(|_| DIRECT || !is_zero) else { continue };
            if is_zero {
                if matches!(value.kind(), Kind::Null | Kind::Absent) {
                    at = self.copy(at, template, copied, field.value.0 - copied);
                    copied = field.value.1;
                }
                if !value.is_negative_zero() {
                    continue;
                }
            }
            at = self.copy(at, template, copied, field.content.0 - copied);
            copied = field.content.1;
            at = if value.kind() == field.copied_kind && !is_zero {
                self.copy(at, text, value.start(), value.len())
            } else {
                self.content(at, &field.op, arena, value).map_err(|e| e.in_field(field.name))?
            };
        }
        Ok(self.copy(at, template, copied, template.len() - TEXT_PADDING - copied))
    }

    /// A member of a collection, with its brackets and semicolon.
    #[inline(always)]
    fn member(&mut self, at: usize, op: &Op<'_>, arena: &Arena, node: &Node) -> Result<usize> {
        let (open, close) = match op {
            Op::Block(block) => {
                let mut at = self.put(at, b"<");
                if !self.is_absent(op, arena, node) {
                    at = self.block(at, block, arena, node)?;
                }
                return Ok(self.put(at, b">;"));
            }
            _ if self.mode.direct && node.kind() == Kind::Null => return Ok(self.put(at, b";")),
            Op::List(_) => (b"(", b");"),
            Op::Set(_) => (b"{", b"};"),
            Op::Map(_) => (b"[", b"];"),
            _ => {
                let at = self.content(at, op, arena, node)?;
                return Ok(self.put(at, b";"));
            }
        };
        let at = self.put(at, open);
        let at = self.content(at, op, arena, node)?;
        Ok(self.put(at, close))
    }

    /// A value without its brackets and semicolon.
    fn content(&mut self, mut at: usize, op: &Op<'_>, arena: &Arena, node: &Node) -> Result<usize> {
        match op {
            _ if node.kind() == Kind::Unknown => Err(unhashable("an unknown value")),
            Op::Scalar(_) if node.is_empty() => Ok(self.put(at, op.frame()[1])),
            Op::Scalar(kind) if *kind == node.kind() => {
                Ok(self.copy(at, arena.bytes(), node.start(), node.len()))
            }
            Op::Scalar(_) => Err(not_an_int()),
            Op::Float => Ok(self.put(at, &float::sdk_text(arena.text(*node), *node, !self.mode.direct)?)),
            Op::List(member) => {
                for (index, node) in arena.children(*node).iter().enumerate() {
                    at = self.member(at, member, arena, node).map_err(|e| e.at_index(index))?;
                }
                Ok(at)
            }
            Op::Set(set) => self.set(at, set, arena, node),
            Op::Map(member) => self.map(at, member, arena, node),
            Op::Foreign(what) => Err(unhashable(what)),
            Op::Block(block) => self.block(at, block, arena, node),
        }
    }

    fn map(&mut self, mut at: usize, member: &Op<'_>, arena: &Arena, node: &Node) -> Result<usize> {
        for [key, value] in arena.children(*node).as_chunks().0 {
            // The flat form of state keeps a collection's size under these two keys.
            let is_size =
                !self.mode.direct && key.len() == 1 && matches!(arena.bytes()[key.start()], b'%' | b'#');
            if value.kind() != Kind::Null && !is_size {
                at = self.copy(at, arena.bytes(), key.start(), key.len());
                at = self.put(at, b":");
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
                (None, Op::Block(_)) => self.code(at + "<".len(), end - ">;".len()),
                (None, _) => self.code(at, end),
            };
            self.members.push(Written { key: order_key(code), start: at, end });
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
        if self.buffer.len() < 2 * end - start {
            self.grow(2 * end - start);
        }
        self.members[base..].sort_unstable_by_key(|member| (member.key, member.start));
        let mut at = end;
        for same_code in self.members[base..].chunk_by(|a, b| a.key == b.key) {
            self.buffer.copy_within(same_code[0].start..same_code[0].end, at);
            at += same_code[0].end - same_code[0].start;
        }
        self.buffer.copy_within(end..at, start);
        start + at - end
    }

    /// Forgets what a failed write left behind.
    #[inline]
    pub(crate) fn reset(&mut self) {
        self.members.clear();
    }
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
