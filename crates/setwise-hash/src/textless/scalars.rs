//! Sums strings, numbers and bools, 8 bytes at a time. Distances are passed as in [`super::walk`].

use setwise_model::{Kind, Node};

use super::clmul::Sum;
use super::plan::{Block, Content, Literal, advance};
use super::walk::{GIVE_UP, Walk};
use crate::float;

/// Below this length, a value and the state after it take three multiplications at most.
const SHORT_VALUE: usize = 20;
/// From this length on, an ordinary CRC of a value is faster.
const LONG_VALUE: usize = 192;

impl Walk<'_> {
    /// A node's text, with the first of `states` XORed into its start and the second into what follows it.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "pclmulqdq,avx,bmi2"))]
    #[cfg_attr(target_arch = "aarch64", target_feature(enable = "aes"))]
    #[inline]
    pub(super) fn text(&mut self, node: &Node, states: [u32; 2], end: usize) -> usize {
        match add_short_text(&mut self.sum, self.text, node, states, end) {
            Some(start) => start,
            None => self.long_text(node, states, end),
        }
    }

    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "pclmulqdq,avx,bmi2"))]
    #[cfg_attr(target_arch = "aarch64", target_feature(enable = "aes"))]
    #[inline(never)]
    pub(super) fn long_text(&mut self, node: &Node, states: [u32; 2], end: usize) -> usize {
        let text = &self.text[node.start()..node.start() + node.len()];
        if !(SHORT_VALUE..LONG_VALUE).contains(&text.len()) {
            self.sum.add((advance(states[0], text) ^ states[1]).into(), end);
            return end + text.len();
        }
        add_words(&mut self.sum, text, states, end);
        end + text.len()
    }

    /// A string, int or bool, and then `closing`.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "pclmulqdq,avx,bmi2"))]
    #[cfg_attr(target_arch = "aarch64", target_feature(enable = "aes"))]
    #[inline]
    pub(super) fn scalar(&mut self, kind: Kind, node: &Node, closing: Literal, end: usize) -> usize {
        if node.is_empty() {
            let end = self.literal(closing, end);
            if kind == Kind::String { end } else { self.literal(const { Literal::new(b"0") }, end) }
        } else if node.kind() == kind {
            self.text(node, [0, closing.bytes], end + closing.len)
        } else {
            end + GIVE_UP
        }
    }

    #[inline(always)]
    pub(super) fn literal(&mut self, literal: Literal, end: usize) -> usize {
        self.sum.add(literal.bytes.into(), end + literal.len);
        end + literal.len
    }

    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "pclmulqdq,avx,bmi2"))]
    #[cfg_attr(target_arch = "aarch64", target_feature(enable = "aes"))]
    #[inline(never)]
    pub(super) fn float(&mut self, node: &Node, end: usize) -> usize {
        let Ok(text) = float::sdk_text(self.arena.text(*node), *node, true) else { return end + GIVE_UP };
        self.sum.add(advance(0, &text).into(), end);
        end + text.len()
    }
}

/// As [`Walk::whole_block`], for a block that [is flat](Block::is_flat), as most are. It makes no
/// calls, so it keeps everything in registers.
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "pclmulqdq,avx,bmi2"))]
#[cfg_attr(target_arch = "aarch64", target_feature(enable = "aes"))]
#[inline(never)]
pub(super) fn flat_block(zero: Sum, block: &Block, values: &[Node], text: &[u8]) -> (u32, usize) {
    let (mut sum, mut shift) = (zero.zero(), 0);
    for (field, value) in block.fields.iter().zip(values.iter().rev()) {
        if value.is_empty() {
            continue;
        } else if value.kind() != field.copied_kind {
            std::hint::cold_path();
            match field.content {
                Content::NotHashed => continue,
                _ => return (0, GIVE_UP),
            }
        }
        let end = shift + field.distances[1] as usize;
        if add_short_text(&mut sum, text, value, field.states, end).is_none() {
            std::hint::cold_path();
            match text.get(value.start()..value.start() + value.len()) {
                Some(text) if (SHORT_VALUE..LONG_VALUE).contains(&text.len()) => {
                    add_words(&mut sum, text, field.states, end)
                }
                _ => return (0, GIVE_UP),
            }
        }
        shift = end + value.len() - field.distances[0] as usize;
    }
    (sum.reduce() ^ block.last_state, shift + block.len)
}

/// As [`Walk::text`], for a text of 8 bytes or more.
#[inline(always)]
fn add_words(sum: &mut Sum, text: &[u8], states: [u32; 2], end: usize) {
    let (head, words) = text.as_rchunks();
    let mut distance = end;
    sum.add(states[1].into(), distance);
    for word in words.iter().rev() {
        distance += 8;
        sum.add(u64::from_le_bytes(*word), distance);
    }
    let first = text.first_chunk().map_or(0, |word| u64::from_le_bytes(*word));
    sum.add(low_bytes(first, head.len()) ^ u64::from(states[0]), end + text.len());
}

/// As [`Walk::text`], without a loop, or `None` if the text is not short.
#[inline(always)]
pub(super) fn add_short_text(
    sum: &mut Sum,
    text: &[u8],
    node: &Node,
    states: [u32; 2],
    end: usize,
) -> Option<usize> {
    let (len, start) = (node.len(), end + node.len());
    let (before, after) = (u64::from(states[0]), u64::from(states[1]));
    // The arena's text is padded, so this much can be read wherever a value begins.
    let text = text.get(node.start()..node.start() + SHORT_VALUE + 4)?;
    let word = |at: usize| text[at..].first_chunk().map_or(0, |word| u64::from_le_bytes(*word));
    if len <= 4 {
        sum.add((low_bytes(word(0), len) | after << (8 * len)) ^ before, start);
    } else if len < 12 {
        sum.add(low_bytes(word(len - 4), 4) | after << 32, end + 4);
        sum.add(low_bytes(word(0), len - 4) ^ before, start);
    } else if len < SHORT_VALUE {
        sum.add(low_bytes(word(len - 4), 4) | after << 32, end + 4);
        sum.add(word(len - 12), end + 12);
        sum.add(low_bytes(word(0), len - 12) ^ before, start);
    } else {
        return None;
    }
    Some(start)
}

/// The first `count` bytes of a word, of 7 at most.
#[inline(always)]
fn low_bytes(word: u64, count: usize) -> u64 {
    word & ((1 << (8 * count)) - 1)
}
