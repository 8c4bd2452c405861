//! Sums a set inside an element. The SDK writes its members in the order of their own codes.
//!
//! Each member is summed once, by itself, which gives its code. Its CRC and its length then stand
//! for it in the outer text, so it costs one more multiplication, however long it is.

use setwise_model::{Kind, Node};

use super::clmul::REACH;
use super::frame::Frame;
use super::plan::{INITIAL, Part, SetPlan};
use super::walk::{GIVE_UP, Walk};
use crate::listing::SortKey;
use crate::narrow;

/// The members of the nested sets that are being put in order. It is kept from element to element.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scratch(Vec<Member>);

/// All that is needed of a nested set's member to order it and to join it to the others.
#[derive(Clone, Copy, Debug)]
struct Member {
    key: SortKey,
    state: u32,
    len: u32,
}

impl Walk<'_> {
    /// The members of a nested set: the first of each code, in the order of their codes, in a frame.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "pclmulqdq,avx"))]
    #[cfg_attr(target_arch = "aarch64", target_feature(enable = "aes"))]
    #[inline(never)]
    pub(super) fn set(&mut self, set: &SetPlan, frame: &Frame, members: &[Node], mut end: usize) -> usize {
        let (mut sum, base) = (self.sum, self.scratch.0.len());
        for (position, node) in members.iter().enumerate() {
            let is_absent = match &set.member {
                Part::Block(block) if node.kind() == Kind::Object => self.is_absent(block, node),
                _ => node.is_null(),
            };
            if !is_absent {
                self.sum = sum.zero();
                let (state, len) = self.element(set, node);
                if len >= REACH {
                    end += GIVE_UP;
                    break;
                }
                let code = if self.narrow { narrow(state ^ INITIAL) } else { state ^ INITIAL };
                self.scratch.0.push(Member { key: SortKey::new(code, position), state, len: len as u32 });
            }
        }
        let members = &mut self.scratch.0[base..];
        members.sort_unstable_by_key(|member| member.key);
        // A member's state began as `INITIAL`, which is taken out again behind the opening.
        let opening = u64::from(set.opening.bytes) | u64::from(INITIAL) << (8 * set.opening.len);
        // What starts at `end`. It has 5 bytes at most, so it fits a word with the closing before it.
        let mut next = u64::from(frame.after());
        for same_code in members.chunk_by(|a, b| a.key.has_code_of(b.key)).rev() {
            end += set.closing.len;
            sum.add(u64::from(same_code[0].state ^ set.closing.bytes) ^ next << (8 * set.closing.len), end);
            end += same_code[0].len as usize + set.opening.len;
            next = opening;
        }
        sum.add(next ^ u64::from(frame.before()), end);
        self.scratch.0.truncate(base);
        self.sum = sum;
        end
    }
}
