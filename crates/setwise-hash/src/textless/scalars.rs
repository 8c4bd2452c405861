//! Sums strings, numbers and bools, 8 bytes at a time. Distances are passed as in [`super::walk`].

use setwise_model::{Kind, Node};

use super::frame::Frame;
use super::plan::{Literal, advance};
use super::walk::{GIVE_UP, Walk};
use crate::float;

impl Walk<'_> {
    /// A node's text, in a frame.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "pclmulqdq,avx"))]
    #[cfg_attr(target_arch = "aarch64", target_feature(enable = "aes"))]
    #[inline]
    pub(super) fn text(&mut self, node: &Node, frame: &Frame, end: usize) -> usize {
        let start = end + node.len();
        if frame.add_short(&mut self.sum, self.text, node, start) {
            start
        } else {
            self.long_text(node, frame, end)
        }
    }

    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "pclmulqdq,avx"))]
    #[cfg_attr(target_arch = "aarch64", target_feature(enable = "aes"))]
    #[inline(never)]
    pub(super) fn long_text(&mut self, node: &Node, frame: &Frame, end: usize) -> usize {
        let (mut sum, start) = (self.sum, end + node.len());
        if !frame.add_longer(&mut sum, self.text, node, start) {
            let text = &self.text[node.start()..node.start() + node.len()];
            sum.add((advance(frame.before(), text) ^ frame.after()).into(), end);
        }
        self.sum = sum;
        start
    }

    /// A string, int or bool, with a semicolon unless it is hashed bare.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "pclmulqdq,avx"))]
    #[cfg_attr(target_arch = "aarch64", target_feature(enable = "aes"))]
    #[inline]
    pub(super) fn scalar(&mut self, kind: Kind, node: &Node, is_bare: bool, end: usize) -> usize {
        let (frame, end) = if is_bare { (&Frame::NONE, end) } else { (&Frame::SEMICOLON, end + 1) };
        if node.is_empty() {
            self.sum.add(frame.after().into(), end);
            if kind == Kind::String { end } else { self.literal(const { Literal::new(b"0") }, end) }
        } else if node.kind() == kind {
            self.text(node, frame, end)
        } else {
            end + GIVE_UP
        }
    }

    #[inline(always)]
    pub(super) fn literal(&mut self, literal: Literal, end: usize) -> usize {
        self.sum.add(literal.bytes.into(), end + literal.len);
        end + literal.len
    }

    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "pclmulqdq,avx"))]
    #[cfg_attr(target_arch = "aarch64", target_feature(enable = "aes"))]
    #[inline(never)]
    pub(super) fn float(&mut self, node: &Node, end: usize) -> usize {
        let Ok(text) = float::sdk_text(self.arena.text(*node), *node, true) else { return end + GIVE_UP };
        self.sum.add(advance(0, &text).into(), end);
        end + text.len()
    }
}
