//! The hash function of one set. It chooses between hashing with and without the text, and owns their buffers.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use setwise_model::{Arena, Error, ErrorKind, Node, Result, Shape, View};

use crate::narrow;
use crate::program::SetOp;
use crate::text::Writer;
use crate::textless::{Plan, Scratch};

/// Which of the SDK's ways of hashing to reproduce. The default is that of a 64-bit provider reading
/// state.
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
    function: Arc<Function<'s>>,
    writer: Writer,
    scratch: Scratch,
    /// Where the text behind the last code is.
    text: Range<usize>,
}

#[derive(Debug)]
struct Function<'s> {
    set: SetOp<'s>,
    /// Made when it is first needed, since a hasher that shows its texts never needs it.
    textless: OnceLock<Option<Plan>>,
}

impl<'s> Hasher<'s> {
    /// The function of a set of this shape.
    pub fn new(set: &'s Shape, mode: Mode) -> Result<Self> {
        let not_a_set = || Error::new(ErrorKind::Value, format!("expected a set, found {}", set.describe()));
        let set = SetOp::compile(set).ok_or_else(not_a_set)?;
        Ok(Self::of(Arc::new(Function { set, textless: OnceLock::new() }), mode))
    }

    /// As [`Self::new`] on a processor without AVX-512, so that tests reach that path on any processor.
    pub fn without_avx512(set: &'s Shape, mode: Mode) -> Result<Self> {
        let hasher = Self::new(set, mode)?;
        let Function { set, textless } = &*hasher.function;
        textless.get_or_init(|| Plan::new(set).map(Plan::without_avx512));
        Ok(hasher)
    }

    fn of(function: Arc<Function<'s>>, mode: Mode) -> Self {
        Self { function, writer: Writer::new(mode), scratch: Scratch::default(), text: 0..0 }
    }

    /// A hasher for the same set, with new buffers.
    pub(crate) fn fresh(&self) -> Self {
        Self::of(Arc::clone(&self.function), self.writer.mode)
    }

    /// Which of the SDK's ways of hashing it reproduces.
    pub fn mode(&self) -> Mode {
        self.writer.mode
    }

    /// Chooses which of the SDK's ways of hashing it reproduces.
    pub fn set_mode(&mut self, mode: Mode) {
        self.writer.mode = mode;
    }

    /// The shape of the elements.
    pub fn element_shape(&self) -> &'s Shape {
        self.function.set.member_shape
    }

    #[inline]
    pub(crate) fn require_own(&self, element: View<'_>) -> Result<()> {
        let (given, own) = (element.shape(), self.function.set.member_shape);
        if std::ptr::eq(given, own) || given.is_same_place(own) {
            return Ok(());
        }
        Err(Error::new(ErrorKind::Value, "the value is not an element of this set in this schema"))
    }

    /// The code of an element, or `None` if the SDK drops it while reading state. It keeps the
    /// element's [text](Self::text).
    #[inline]
    pub fn code(&mut self, element: View<'_>) -> Result<Option<u32>> {
        self.require_own(element)?;
        self.text = 0..0;
        if self.writer.is_absent(&self.function.set.member, element.arena(), &element.node()) {
            return Ok(None);
        }
        self.writer.reset();
        let (code, text) = self.writer.element(0, &self.function.set, element.arena(), &element.node())?;
        self.text = text;
        Ok(Some(code))
    }

    /// As [`Self::code`], but faster, because it avoids writing the text where it can.
    #[inline(always)]
    pub fn code_without_text(&mut self, element: View<'_>) -> Result<Option<u32>> {
        self.require_own(element)?;
        self.text = 0..0;
        self.code_of_own(element.arena(), element.node())
    }

    /// As [`Self::code_without_text`], for a node that is known to be an element of this set.
    #[inline(always)]
    pub(crate) fn code_of_own(&mut self, arena: &Arena, element: Node) -> Result<Option<u32>> {
        let (Function { set, textless }, mode) = (&*self.function, self.writer.mode);
        if !mode.direct
            && let Some(plan) = textless.get_or_init(|| Plan::new(set))
            && let Some(crc) = plan.crc(&mut self.scratch, mode.narrow, arena, element)
        {
            return Ok(Some(if mode.narrow { narrow(crc) } else { crc }));
        }
        std::hint::cold_path();
        // A copy of the node, so that the path above can keep it in registers.
        let code = self.code_by_text(arena, &{ element })?;
        Ok(code)
    }

    #[inline(never)]
    fn code_by_text(&mut self, arena: &Arena, element: &Node) -> Result<Option<u32>> {
        if self.writer.is_absent(&self.function.set.member, arena, element) {
            return Ok(None);
        }
        self.writer.reset();
        Ok(Some(self.writer.element(0, &self.function.set, arena, element)?.0))
    }

    /// The text behind the last code. A callback has none.
    pub fn text(&self) -> &str {
        str::from_utf8(&self.writer.buffer.bytes()[self.text.clone()]).unwrap_or_default()
    }
}
