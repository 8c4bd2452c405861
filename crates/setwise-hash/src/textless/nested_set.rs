//! Sums a set inside an element. The SDK writes its members in the order of their own codes.
//!
//! Each member is summed once, by itself, which gives its code. Its CRC and its length then stand
//! for it in the outer text, so it costs two more multiplications, however long it is.

use setwise_model::{Kind, Node};

use super::clmul::REACH;
use super::plan::{INITIAL, Part, SetPlan};
use super::walk::{GIVE_UP, Walk};
use crate::{narrow, order_key};

/// The members of the nested sets that are being put in order. It is kept from element to element.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scratch(Vec<Member>);

/// All that is needed of a nested set's member to order it and to join it to the others.
#[derive(Clone, Copy, Debug)]
struct Member {
    order: u64,
    position: u32,
    state: u32,
    len: usize,
}

impl Walk<'_> {
    /// The members of a nested set: the first of each code, in the order of their codes.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "pclmulqdq,avx,bmi2"))]
    #[cfg_attr(target_arch = "aarch64", target_feature(enable = "aes"))]
    #[inline(never)]
    pub(super) fn set(&mut self, set: &SetPlan, members: &[Node], mut end: usize) -> usize {
        let (mut sum, base) = (self.sum, self.scratch.0.len());
        for (position, node) in (0..).zip(members) {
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
                self.scratch.0.push(Member { order: order_key(code), position, state, len });
            }
        }
        let members = &mut self.scratch.0[base..];
        members.sort_unstable_by_key(|member| (member.order, member.position));
        // A member's state began as `INITIAL`, which is taken out again behind the opening.
        let opening = u64::from(set.opening.bytes) | u64::from(INITIAL) << (8 * set.opening.len);
        for same_code in members.chunk_by(|a, b| a.order == b.order).rev() {
            end += set.closing.len;
            sum.add((same_code[0].state ^ set.closing.bytes).into(), end);
            end += same_code[0].len + set.opening.len;
            sum.add(opening, end);
        }
        self.scratch.0.truncate(base);
        self.sum = sum;
        end
    }
}
