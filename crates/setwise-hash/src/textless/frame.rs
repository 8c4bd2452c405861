//! Sums a value's text together with the constant text around it, 16 bytes at a time.
//!
//! The bytes past the value's end are masked off, and the state that follows it is XORed in their
//! place. Both are loads at an offset that depends on the value's length, so nothing is shifted.

use setwise_model::{Node, TEXT_PADDING};

use super::clmul::{Chunk, Sum};

/// How many bytes are read wherever a value begins. The arena's text is padded to allow that.
pub(super) const SPAN: usize = 32;
const _: () = assert!(SPAN <= TEXT_PADDING);
/// The bytes in a state.
const STATE: usize = 4;
/// The longest value that fits a span together with the state after it.
pub(super) const SHORT: usize = SPAN - STATE;
/// From this length on, an ordinary CRC of a value is faster.
pub(super) const LONG: usize = 192;

/// A span that keeps the first `len` bytes of another, [`SHORT`] at most.
#[inline(always)]
pub(super) fn mask(len: usize) -> &'static [u8] {
    static ONES_THEN_ZEROS: [u8; SHORT + SPAN] = {
        let mut bytes = [0; _];
        bytes.split_at_mut(SHORT).0.copy_from_slice(&[u8::MAX; SHORT]);
        bytes
    };
    &ONES_THEN_ZEROS[SHORT - len..][..SPAN]
}

/// Two states, or pieces of constant text: one is XORed into the start of a value, and the other
/// into what follows the value.
#[derive(Debug)]
pub(super) struct Frame {
    before: u32,
    /// The second state, at byte [`SHORT`] among zeros.
    after: [u8; SHORT + SPAN],
}

impl Frame {
    pub(super) const NONE: Self = Self::new(0, 0);
    pub(super) const COLON: Self = Self::new(0, b':' as u32);
    pub(super) const SEMICOLON: Self = Self::new(0, b';' as u32);

    pub(super) const fn new(before: u32, after: u32) -> Self {
        let mut frame = Self { before, after: [0; _] };
        frame.after.split_at_mut(SHORT).1.split_at_mut(STATE).0.copy_from_slice(&after.to_le_bytes());
        frame
    }

    #[inline(always)]
    pub(super) fn before(&self) -> u32 {
        self.before
    }

    #[inline(always)]
    pub(super) fn after(&self) -> u32 {
        u32::from_le_bytes(std::array::from_fn(|at| self.after[SHORT + at]))
    }

    /// A span of zeros with the second state after `len` of them, [`SHORT`] at most.
    #[inline(always)]
    pub(super) fn after_len(&self, len: usize) -> &[u8] {
        &self.after[SHORT - len..][..SPAN]
    }

    /// Adds a node's text, which starts at the distance `start`, if it is short. `text` is the arena's.
    #[inline(always)]
    #[must_use]
    pub(super) fn add_short(&self, sum: &mut Sum, text: &[u8], node: &Node, start: usize) -> bool {
        let Some(span) = text.get(node.start()..node.start() + SPAN) else { return false };
        self.add_last(sum, span, node.len(), self.before, start)
    }

    /// The same with a loop, for any text that is not [`LONG`].
    #[inline(always)]
    #[must_use]
    pub(super) fn add_longer(&self, sum: &mut Sum, text: &[u8], node: &Node, mut start: usize) -> bool {
        let (mut len, mut before) = (node.len(), self.before);
        let Some(mut text) = text.get(node.start()..node.start() + len + SPAN).filter(|_| len < LONG) else {
            return false;
        };
        while len > SHORT {
            let chunk = Chunk::load(text) ^ Chunk::from(u64::from(before));
            sum.add_word::<0>(chunk, start);
            sum.add_word::<1>(chunk, start);
            (text, len, start, before) = (&text[16..], len - 16, start - 16, 0);
        }
        self.add_last(sum, &text[..SPAN], len, before, start)
    }

    /// Adds the last `len` bytes of a value and the state after them, if they are [`SHORT`].
    #[inline(always)]
    fn add_last(&self, sum: &mut Sum, span: &[u8], len: usize, before: u32, start: usize) -> bool {
        let chunk = |at: usize| {
            (Chunk::load(&span[at..]) & Chunk::load(&mask(len)[at..]))
                ^ Chunk::load(&self.after_len(len)[at..])
        };
        let first = || chunk(0) ^ Chunk::from(u64::from(before));
        if len <= 16 - STATE {
            let first = first();
            sum.add_word::<0>(first, start);
            if len > 8 - STATE {
                sum.add_word::<1>(first, start);
            }
        } else if len <= SHORT {
            let (first, second) = (first(), chunk(16));
            sum.add_word::<0>(first, start);
            sum.add_word::<1>(first, start);
            sum.add_word::<2>(second, start);
            sum.add_word::<3>(second, start);
        } else {
            return false;
        }
        true
    }
}
