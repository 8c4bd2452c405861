//! `float32`: numbers that round to the same 32-bit float.

use setwise_model::{Spelling, number};

pub(crate) struct Float32;

impl Spelling for Float32 {
    fn canonical(&self, text: &str) -> Option<String> {
        let rounded: f32 = number::canonical(text).ok()?.parse().ok()?;
        rounded.is_finite().then(|| number::canonical(ryu::Buffer::new().format_finite(rounded)).ok())?
    }

    fn is_numeric(&self) -> bool {
        true
    }
}
