//! The hash function of one set.

use std::ops::Range;
use std::sync::Arc;

use setwise_model::{Error, ErrorKind, Node, Result, Shape, View};
use smallvec::SmallVec;

use crate::program::SetOp;
use crate::text::{Hashed, Writer};

/// So many elements are worth giving to [`Hasher::batch`] at once.
pub(crate) const BATCH: usize = 16;

/// Which of the SDK's answers is wanted. The default is a 64-bit provider reading state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mode {
    /// The value is handed straight to the function, so nulls are not filled with zeros.
    pub direct: bool,
    /// The provider is a 32-bit build.
    pub narrow: bool,
}

/// Gives the elements of one set their codes.
#[derive(Clone, Debug)]
pub struct Hasher<'s> {
    set: Arc<SetOp<'s>>,
    writer: Writer,
    /// Where the text behind the last code is.
    text: Range<usize>,
}

impl<'s> Hasher<'s> {
    /// The function of a set of this shape.
    pub fn new(set: &'s Shape, mode: Mode) -> Result<Self> {
        let not_a_set = || Error::new(ErrorKind::Value, format!("expected a set, found {}", set.describe()));
        let writer = Writer::new(mode);
        Ok(Self { set: Arc::new(SetOp::compile(set).ok_or_else(not_a_set)?), writer, text: 0..0 })
    }

    /// The same function without its buffers.
    pub(crate) fn fresh(&self) -> Self {
        let writer = Writer::new(self.writer.mode);
        Self { set: Arc::clone(&self.set), writer, text: 0..0 }
    }

    /// Which of the SDK's answers it gives.
    pub fn mode(&self) -> Mode {
        self.writer.mode
    }

    /// Chooses which of the SDK's answers it gives.
    pub fn set_mode(&mut self, mode: Mode) {
        self.writer.mode = mode;
    }

    /// The shape of the elements.
    pub fn element_shape(&self) -> &'s Shape {
        self.set.member_shape
    }

    #[inline]
    pub(crate) fn require_own(&self, element: View<'_>) -> Result<()> {
        if element.shape().is_same_place(self.set.member_shape) {
            return Ok(());
        }
        Err(Error::new(ErrorKind::Value, "the value is not an element of this set in this schema"))
    }

    /// The code of an element, or `None` if the SDK drops it while reading state.
    #[inline]
    pub fn code(&mut self, element: View<'_>) -> Result<Option<u32>> {
        self.require_own(element)?;
        self.text = 0..0;
        if self.writer.is_absent(&self.set.member, element.arena(), &element.node()) {
            return Ok(None);
        }
        self.writer.reset();
        let (code, text) = self.writer.element(0, &self.set, element.arena(), &element.node())?;
        self.text = text;
        Ok(Some(code))
    }

    /// Calls `found` with the position and code of each element, counting from `first`. All are written
    /// before any is summed, so that the CRCs overlap and do not wait for the stores.
    pub(crate) fn batch(
        &mut self,
        holder: View<'_>,
        first: usize,
        elements: &[Node],
        mut found: impl FnMut(usize, u32),
    ) -> Result<()> {
        self.writer.reset();
        let mut texts = SmallVec::<[(usize, Range<usize>); BATCH]>::new();
        let (arena, mut at) = (holder.arena(), 0);
        for (index, element) in (first..).zip(elements) {
            // A callback is handed the element, and must see that it is a secret.
            let element = &element.marked(holder.is_sensitive());
            if self.writer.is_absent(&self.set.member, arena, element) {
                continue;
            }
            match self.writer.hashed_text(at, &self.set, arena, element).map_err(|e| e.at_index(index))? {
                Hashed::Code(code) => found(index, code),
                Hashed::Text(text) => {
                    at = text.end;
                    texts.push((index, text));
                }
            }
        }
        texts.into_iter().for_each(|(index, text)| found(index, self.writer.code(text)));
        Ok(())
    }

    /// The text behind the last code. A callback has none.
    pub fn text(&self) -> &str {
        str::from_utf8(&self.writer.buffer.bytes()[self.text.clone()]).unwrap_or_default()
    }
}
