//! Stands in for `textless` on the processors, and in WebAssembly, where only the text writer runs.

use setwise_model::{Arena, Node};

use crate::program::SetOp;

#[derive(Clone, Debug, Default)]
pub(crate) struct Scratch;

#[derive(Debug)]
pub(crate) enum Plan {}

impl Plan {
    pub(crate) fn new(_: &SetOp<'_>) -> Option<Self> {
        None
    }

    pub(crate) fn without_avx512(self) -> Self {
        self
    }

    pub(crate) fn crc(&self, _: &mut Scratch, _: bool, _: &Arena, _: Node) -> Option<u32> {
        match *self {}
    }
}
