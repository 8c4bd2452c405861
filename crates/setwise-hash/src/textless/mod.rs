//! Computes an element's code without writing its text.
//!
//! A CRC is linear: it is the XOR of what each piece of the text contributes, and a piece
//! contributes its bytes times a power that depends only on its *distance*, the number of bytes from
//! its start to the end of the text. So [`walk`] visits an element from its last field to its first,
//! multiplies each 8 bytes of a value by a power from a table, and reduces the sum once.
//!
//! The labels and brackets cost almost nothing. [`plan`] runs a CRC over the text of a block whose
//! fields are all zero, and keeps its state before and after each field's content. A CRC's state
//! acts like 4 bytes that are XORed into the text that follows. A value therefore gets the first
//! state XORed into its start, which stands for all constant text before it, and the second
//! appended, which takes that text out of the states that come later. The two states are
//! the field's [`frame`].
//!
//! With AVX-512, `flat` sums an element of scalars with one multiplication for each value of 28 bytes or less.
//!
//! # Guarantees
//!
//! - A code from here equals that of the [text writer](crate::text).
//! - Whatever is unusual gets no code from here, and goes to the text writer: a text of 8 KiB or more,
//!   a recipe, a callback, direct mode, and every value that is an error.
//!
//! An element costs about one multiplication for each block and for each 8 bytes of its values.

mod clmul;
#[cfg(target_arch = "x86_64")]
mod flat;
mod frame;
mod nested_set;
mod plan;
mod scalars;
#[cfg(test)]
mod tests;
mod walk;

pub(crate) use nested_set::Scratch;
pub(crate) use plan::Plan;
