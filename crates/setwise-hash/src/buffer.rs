//! The buffer into which an element's hash text is written.
//!
//! Each method takes the position to write at and returns the position after what it wrote, which keeps
//! the cursor in a register. Short text is written with one fixed-size copy, and the next write
//! overwrites the excess.

use std::ops::Range;

use setwise_model::TEXT_PADDING;

/// The size of that fixed-size copy. Only half of it is made for very short text.
const MOVE: usize = TEXT_PADDING;

/// Part of a text that ends in [`TEXT_PADDING`].
#[derive(Clone, Copy)]
pub(crate) struct Piece<'t> {
    pub(crate) text: &'t [u8],
    pub(crate) start: usize,
    pub(crate) len: usize,
}

impl<'t> Piece<'t> {
    /// The piece and what follows it, if that makes `size` bytes.
    #[inline(always)]
    fn padded(self, size: usize) -> Option<&'t [u8]> {
        if self.len > size { None } else { self.text.get(self.start..self.start + size) }
    }
}

/// Copies `from`, skipping its second half if `used` fits in the first. Stores are the bottleneck of
/// hashing.
#[inline(always)]
fn move_used(to: &mut [u8], from: &[u8], used: usize) {
    let half = to.len() / 2;
    to[..half].copy_from_slice(&from[..half]);
    if used > half {
        to[half..].copy_from_slice(&from[half..]);
    }
}

/// It only grows, so what lies past the cursor is left over from earlier writes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Buffer(Vec<u8>);

impl Buffer {
    #[inline]
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.0
    }

    #[inline(always)]
    pub(crate) fn copy(&mut self, at: usize, piece: Piece<'_>) -> usize {
        if self.try_move(at, piece, MOVE) || self.try_move(at, piece, 2 * MOVE) {
            return at + piece.len;
        }
        self.copy_long(at, piece.text, piece.start, piece.len)
    }

    #[inline(always)]
    fn try_move(&mut self, at: usize, piece: Piece<'_>, size: usize) -> bool {
        let Some(from) = piece.padded(size) else { return false };
        self.0.get_mut(at..at + size).map(|to| move_used(to, from, piece.len)).is_some()
    }

    /// Copies two pieces with a single capacity check.
    #[inline(always)]
    pub(crate) fn copy_both(&mut self, at: usize, first: Piece<'_>, second: Piece<'_>) -> usize {
        if let Some(head) = first.padded(MOVE)
            && let Some(tail) = second.padded(MOVE)
            && let Some(to) = self.0.get_mut(at..at + 2 * MOVE)
        {
            move_used(&mut to[..MOVE], head, first.len);
            move_used(&mut to[first.len..][..MOVE], tail, second.len);
            return at + first.len + second.len;
        }
        let at = self.copy(at, first);
        self.copy(at, second)
    }

    /// Cold only so that the short copies are laid out without jumps.
    #[cold]
    #[inline(never)]
    fn copy_long(&mut self, at: usize, text: &[u8], start: usize, len: usize) -> usize {
        self.room(at, len + 2 * MOVE)[..len].copy_from_slice(&text[start..start + len]);
        at + len
    }

    #[inline(always)]
    pub(crate) fn put(&mut self, at: usize, bytes: &[u8]) -> usize {
        self.room(at, bytes.len()).copy_from_slice(bytes);
        at + bytes.len()
    }

    /// Copies a part of the buffer itself.
    pub(crate) fn repeat(&mut self, at: usize, part: Range<usize>) -> usize {
        let len = self.room(at, part.len()).len();
        self.0.copy_within(part, at);
        at + len
    }

    #[inline(always)]
    fn room(&mut self, at: usize, len: usize) -> &mut [u8] {
        let end = at + len;
        if at <= end && end <= self.0.len() {
            &mut self.0[at..end]
        } else {
            &mut self.grown(end)[at..][..len]
        }
    }

    #[cold]
    #[inline(never)]
    fn grown(&mut self, size: usize) -> &mut [u8] {
        self.0.resize(size + size / 2 + 8 * MOVE, 0);
        &mut self.0
    }
}
