//! Sums an element from its end to its start.
//!
//! Each function takes `end`, the distance at which its piece of the text ends, and returns the
//! distance at which it starts. One that meets something unusual adds [`GIVE_UP`], so the one check of
//! the whole length also catches that, and the loops have no path for errors.

use setwise_model::{Arena, Kind, Node};

use super::clmul::{REACH, Sum};
use super::nested_set::Scratch;
use super::plan::{Block, Content, Field, INITIAL, Literal, Part, SetPlan};
use super::scalars::{add_short_text, flat_block};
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
    ($walk:ident, $sum:ident, $block:ident, $values:expr, $end:expr) => {{
        // Where the block would end, if its text so far were that of zeros.
        let mut shift = $end;
        let mut values = $values.iter();
        for field in &$block.fields {
            let Some(value) = values.next_back() else { break };
            if value.is_empty() {
                continue;
            }
            let end = shift + field.distances[1] as usize;
            let start = if value.kind() == field.copied_kind
                && let Some(start) = add_short_text(&mut $sum, $walk.text, value, field.states, end)
            {
                start
            } else {
                // This is not rare. The hint keeps what a call must save out of the loop over scalars.
                std::hint::cold_path();
                match &field.content {
                    Content::Blocks(inner)
                        if (value.kind(), value.len()) == (Kind::List, 1)
                            && let Some(only) = $walk.nodes.get(value.start())
                            && !$walk.is_absent(inner, only) =>
                    {
                        $walk.block(inner, $walk.children(only), end)
                    }
                    Content::Strings if value.kind() == Kind::Map => $walk.string_map(field, value, end),
                    _ => $walk.other_field(field, value, end),
                }
            };
            shift = start - field.distances[0] as usize;
        }
        shift + $block.len
    }};
}

impl<'a> Walk<'a> {
    /// The last state and the length of the text that a set's function hashes. `self.sum` must be zero.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "pclmulqdq,avx,bmi2"))]
    #[cfg_attr(target_arch = "aarch64", target_feature(enable = "aes"))]
    pub(super) fn element(&mut self, set: &SetPlan, node: &Node) -> (u32, usize) {
        if let (Part::Block(block), Kind::Object) = (&set.member, node.kind()) {
            let values = self.children(node);
            if block.is_flat {
                let (state, len) = flat_block(self.sum, block, values, self.text);
                if len < REACH {
                    return (state, len);
                }
            }
            return self.whole_block(block, values);
        }
        let len = match set.member {
            Part::Block(_) => GIVE_UP,
            Part::Scalar(kind) => {
                let closing = if set.is_bare { const { Literal::new(b"") } } else { SEMICOLON };
                self.scalar(kind, node, closing, 0)
            }
            _ => self.member(&set.member, node, 0),
        };
        self.sum.add(INITIAL.into(), len);
        (self.sum.reduce(), len)
    }

    /// The same for a block with these fields.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "pclmulqdq,avx,bmi2"))]
    #[cfg_attr(target_arch = "aarch64", target_feature(enable = "aes"))]
    pub(super) fn whole_block(&mut self, block: &Block, values: &[Node]) -> (u32, usize) {
        let mut sum = self.sum.zero();
        let len = fields!(self, sum, block, values, 0);
        sum.merge(self.sum);
        (sum.reduce() ^ block.last_state, len)
    }

    /// A block in a list, with its brackets and semicolon.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "pclmulqdq,avx,bmi2"))]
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
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "pclmulqdq,avx,bmi2"))]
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
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "pclmulqdq,avx,bmi2"))]
    #[cfg_attr(target_arch = "aarch64", target_feature(enable = "aes"))]
    #[inline(never)]
    fn other_field(&mut self, field: &Field, node: &Node, end: usize) -> usize {
        let part = match &field.content {
            Content::NotHashed => return end,
            _ if node.kind() == field.copied_kind => return self.long_text(node, field.states, end),
            Content::Blocks(block) if node.kind() == Kind::List => {
                return self.blocks(block, self.children(node), end);
            }
            Content::Blocks(_) | Content::Strings => return end + GIVE_UP,
            Content::Other(part) => part,
        };
        self.sum.add(field.states[1].into(), end);
        let start = self.content(part, node, end);
        self.sum.add(field.states[0].into(), start);
        start
    }

    /// A member of a collection, with its brackets and semicolon.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "pclmulqdq,avx,bmi2"))]
    #[cfg_attr(target_arch = "aarch64", target_feature(enable = "aes"))]
    fn member(&mut self, part: &Part, node: &Node, end: usize) -> usize {
        let [opening, closing] = match part {
            Part::Scalar(kind) => return self.scalar(*kind, node, SEMICOLON, end),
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
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "pclmulqdq,avx,bmi2"))]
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
                for [key, value] in self.entries(node) {
                    end = self.member(member, value, end);
                    end = self.text(key, [0, b':'.into()], end + 1);
                }
            }
            Part::Set(set) => end = self.set(set, children, end),
            Part::Float => end = self.float(node, end),
            Part::Scalar(_) | Part::Block(_) | Part::Unsupported => end += GIVE_UP,
        }
        end
    }

    /// A field that is a map of strings, such as tags.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "pclmulqdq,avx,bmi2"))]
    #[cfg_attr(target_arch = "aarch64", target_feature(enable = "aes"))]
    #[inline(never)]
    fn string_map(&mut self, field: &Field, map: &Node, mut end: usize) -> usize {
        let mut sum = self.sum.zero();
        sum.add(field.states[1].into(), end);
        for [key, value] in self.entries(map) {
            if value.kind() != Kind::String {
                return end + GIVE_UP;
            }
            for (text, closing) in [(value, b';'), (key, b':')] {
                let states = [0, closing.into()];
                end = match add_short_text(&mut sum, self.text, text, states, end + 1) {
                    Some(start) => start,
                    None => self.long_text(text, states, end + 1),
                };
            }
        }
        sum.add(field.states[0].into(), end);
        self.sum.merge(sum);
        end
    }

    /// The entries of a map that the SDK reads from state, the last first.
    #[inline(always)]
    fn entries(&self, map: &Node) -> impl Iterator<Item = &'a [Node; 2]> + use<'a> {
        let text = self.text;
        self.arena.children(*map).as_chunks().0.iter().rev().filter(move |[key, value]| {
            // The flat form of state keeps a collection's size under these two keys.
            let is_size = key.len() == 1 && matches!(text[key.start()], b'%' | b'#');
            value.kind() != Kind::Null && !is_size
        })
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
