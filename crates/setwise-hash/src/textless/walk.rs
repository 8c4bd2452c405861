//! Sums an element from its end to its start.
//!
//! Each function takes `end`, the distance at which its piece of the text ends, and returns the
//! distance at which it starts. One that meets something unusual adds [`GIVE_UP`], so the one check of
//! the whole length also catches that, and the loops have no path for errors.

use setwise_model::{Arena, Kind, Node};

use super::clmul::{REACH, Sum};
use super::frame::Frame;
use super::nested_set::Scratch;
use super::plan::{Block, Content, Field, INITIAL, Literal, Part, SetPlan};
use crate::program;

pub(super) const GIVE_UP: usize = REACH;

const SEMICOLON: Literal = Literal::new(b";");

pub(super) struct Walk<'a> {
    pub(super) sum: Sum,
    pub(super) arena: &'a Arena,
    pub(super) nodes: &'a [Node],
    pub(super) text: &'a [u8],
    pub(super) scratch: &'a mut Scratch,
    pub(super) narrow: bool,
}

/// Adds the fields of a block that are not zero to `$sum`, and gives the distance of the block's start.
/// It is a macro since a function that enables processor features cannot be forced inline.
macro_rules! fields {
    ($walk:ident, $sum:ident, $block:ident, $values:ident, $end:expr) => { 'fields: {
        if $values.len() != $block.fields.len() {
            break 'fields GIVE_UP + $end;
        }
        let Some(mut slot) = $values.len().checked_sub(1) else { break 'fields $end + $block.len };
        // Where the block would end, if its text so far were that of zeros.
        let mut shift = $end;
        // With iterators or `continue`, LLVM makes a loop that is slower at passing over zeros.
        loop {
            let (field, value) = (&$block.fields[slot], &$values[slot]);
            if !value.is_empty() {
                let end = shift + field.distances[1];
                let start = if value.kind() == field.copied_kind
                    && field.frame.add_short(&mut $sum, $walk.text, value, end + value.len())
                {
                    end + value.len()
                } else {
                    // This is not rare. The hint keeps what a call must save out of the loop over scalars.
                    std::hint::cold_path();
                    match (&field.content, value.kind()) {
                        (Content::Blocks(inner), Kind::List)
                            if let Some(values) = $walk.only_block(inner, value) =>
                        {
                            $walk.block(inner, values, end)
                        }
                        (Content::Strings, Kind::Map) => $walk.string_map(&field.frame, value, end),
                        (Content::Set(set), Kind::Set) => {
                            $walk.set(set, &field.frame, $walk.children(value), end)
                        }
                        _ => $walk.other_field(field, value, end),
                    }
                };
                shift = start - field.distances[0];
            }
            if slot == 0 {
                break shift + $block.len;
            }
            slot -= 1;
        }
    }};
}

impl<'a> Walk<'a> {
    /// The last state and the length of the text that a set's function hashes. `self.sum` must be zero.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "pclmulqdq,avx"))]
    #[cfg_attr(target_arch = "aarch64", target_feature(enable = "aes"))]
    pub(super) fn element(&mut self, set: &SetPlan, node: &Node) -> (u32, usize) {
        if let (Part::Block(block), Kind::Object) = (&set.member, node.kind()) {
            return self.whole_block(block, self.children(node));
        }
        // A set of strings or numbers is common, and a short one takes a single frame.
        if let Part::Scalar(kind) = set.member
            && node.kind() == kind
            && !node.is_empty()
        {
            let (frame, len) = match set.is_bare {
                true => (&const { Frame::new(INITIAL, 0) }, node.len()),
                false => (&const { Frame::new(INITIAL, b';' as u32) }, node.len() + 1),
            };
            let mut sum = self.sum.zero();
            if frame.add_short(&mut sum, self.text, node, len) {
                return (sum.reduce(), len);
            }
        }
        let len = match set.member {
            Part::Block(_) => GIVE_UP,
            Part::Scalar(kind) => self.scalar(kind, node, set.is_bare, 0),
            _ => self.member(&set.member, node, 0),
        };
        self.sum.add(INITIAL.into(), len);
        (self.sum.reduce(), len)
    }

    /// The same for a block with these fields.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "pclmulqdq,avx"))]
    #[cfg_attr(target_arch = "aarch64", target_feature(enable = "aes"))]
    pub(super) fn whole_block(&mut self, block: &Block, values: &[Node]) -> (u32, usize) {
        let mut sum = self.sum.zero();
        let len = fields!(self, sum, block, values, 0);
        sum.merge(self.sum);
        (sum.reduce() ^ block.last_state, len)
    }

    /// A block in a list, with its brackets and semicolon.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "pclmulqdq,avx"))]
    #[cfg_attr(target_arch = "aarch64", target_feature(enable = "aes"))]
    #[inline(never)]
    fn block(&mut self, block: &Block, values: &[Node], end: usize) -> usize {
        let mut sum = self.sum.zero();
        sum.add(block.last_state.into(), end);
        let start = fields!(self, sum, block, values, end);
        self.sum.merge(sum);
        start
    }

    /// The members of a list of blocks.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "pclmulqdq,avx"))]
    #[cfg_attr(target_arch = "aarch64", target_feature(enable = "aes"))]
    #[inline(never)]
    fn blocks(&mut self, block: &Block, members: &[Node], mut end: usize) -> usize {
        for node in members.iter().rev() {
            if node.kind() == Kind::Unknown {
                end += GIVE_UP;
            } else if self.is_absent(block, node) {
                self.sum.add(block.absent_state.into(), end);
                end += program::Block::ABSENT.len();
            } else {
                end = self.block(block, self.children(node), end);
            }
        }
        end
    }

    /// Sums a field of a kind that `fields!` has no fast path for.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "pclmulqdq,avx"))]
    #[cfg_attr(target_arch = "aarch64", target_feature(enable = "aes"))]
    #[inline(never)]
    fn other_field(&mut self, field: &Field, node: &Node, end: usize) -> usize {
        let part = match &field.content {
            Content::NotHashed => return end,
            _ if node.kind() == field.copied_kind => return self.long_text(node, &field.frame, end),
            Content::Blocks(block) if node.kind() == Kind::List => {
                return self.blocks(block, self.children(node), end);
            }
            Content::Blocks(_) | Content::Strings | Content::Set(_) => return end + GIVE_UP,
            Content::Other(part) => part,
        };
        self.sum.add(field.frame.after().into(), end);
        let start = self.content(part, node, end);
        self.sum.add(field.frame.before().into(), start);
        start
    }

    /// A member of a collection, with its brackets and semicolon.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "pclmulqdq,avx"))]
    #[cfg_attr(target_arch = "aarch64", target_feature(enable = "aes"))]
    fn member(&mut self, part: &Part, node: &Node, end: usize) -> usize {
        let [opening, closing] = match part {
            Part::Scalar(kind) => return self.scalar(*kind, node, false, end),
            Part::Block(block) => return self.blocks(block, std::slice::from_ref(node), end),
            Part::List(_) => const { [Literal::new(b"("), Literal::new(b");")] },
            Part::Set(_) => const { [Literal::new(b"{"), Literal::new(b"};")] },
            Part::Map(_) => const { [Literal::new(b"["), Literal::new(b"];")] },
            Part::Float | Part::Unsupported => const { [Literal::new(b""), SEMICOLON] },
        };
        let end = self.literal(closing, end);
        let start = self.content(part, node, end);
        self.literal(opening, start)
    }

    /// A collection or a float, without its brackets and semicolon.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "pclmulqdq,avx"))]
    #[cfg_attr(target_arch = "aarch64", target_feature(enable = "aes"))]
    #[inline(never)]
    fn content(&mut self, part: &Part, node: &Node, mut end: usize) -> usize {
        let children = self.arena.children(*node);
        match part {
            _ if node.kind() == Kind::Unknown => end += GIVE_UP,
            Part::List(member) => {
                for node in children.iter().rev() {
                    end = self.member(member, node, end);
                }
            }
            Part::Map(member) => {
                for [key, value] in children.as_chunks().0.iter().rev() {
                    end = self.entry(member, key, value, end);
                }
            }
            Part::Set(set) => end = self.set(set, &Frame::NONE, children, end),
            Part::Float => end = self.float(node, end),
            Part::Scalar(_) | Part::Block(_) | Part::Unsupported => end += GIVE_UP,
        }
        end
    }

    /// A field that is a map of strings, such as tags. A key of one byte may be a size, which `entry` knows.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "pclmulqdq,avx"))]
    #[cfg_attr(target_arch = "aarch64", target_feature(enable = "aes"))]
    #[inline(never)]
    fn string_map(&mut self, frame: &Frame, map: &Node, mut end: usize) -> usize {
        let (mut sum, text) = (self.sum.zero(), self.text);
        sum.add(frame.after().into(), end);
        for [key, value] in self.nodes[map.start()..map.start() + 2 * map.len()].as_chunks().0.iter().rev() {
            let (value_start, key_start) = (end + 1 + value.len(), end + 2 + value.len() + key.len());
            let mut entry = sum;
            if value.kind() == Kind::String
                && key.len() != 1
                && Frame::SEMICOLON.add_short(&mut entry, text, value, value_start)
                && Frame::COLON.add_short(&mut entry, text, key, key_start)
            {
                (sum, end) = (entry, key_start);
            } else {
                std::hint::cold_path();
                end = self.entry(&Part::Scalar(Kind::String), key, value, end);
            }
        }
        sum.add(frame.before().into(), end);
        self.sum.merge(sum);
        end
    }

    /// An entry of a map, if the SDK reads it from state.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "pclmulqdq,avx"))]
    #[cfg_attr(target_arch = "aarch64", target_feature(enable = "aes"))]
    #[inline(never)]
    fn entry(&mut self, member: &Part, key: &Node, value: &Node, end: usize) -> usize {
        // The flat form of state keeps a collection's size under these two keys.
        let is_size = key.len() == 1 && matches!(self.text[key.start()], b'%' | b'#');
        if value.kind() == Kind::Null || is_size {
            return end;
        }
        let end = self.member(member, value, end);
        self.text(key, &Frame::COLON, end + 1)
    }

    /// The fields of a list's member, if that is its only one and is present.
    #[inline(always)]
    fn only_block(&self, block: &Block, list: &Node) -> Option<&'a [Node]> {
        if list.len() != 1 {
            return None;
        }
        let only = self.nodes.get(list.start()).filter(|only| only.kind() == Kind::Object)?;
        Some(self.children(only)).filter(|values| !block.is_absent(values))
    }

    #[inline(always)]
    pub(super) fn children(&self, node: &Node) -> &'a [Node] {
        &self.nodes[node.start()..node.start() + node.len()]
    }

    #[inline(always)]
    pub(super) fn is_absent(&self, block: &Block, node: &Node) -> bool {
        node.kind() != Kind::Object || block.is_absent(self.children(node))
    }
}
