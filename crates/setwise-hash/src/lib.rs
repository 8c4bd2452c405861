//! SDKv2's set hashing, bit for bit. Internal to setwise: depend on the `setwise` crate instead.
//!
//! The SDK writes an element as text, such as `port:80;protocol:tcp;`, and takes its CRC-32 as the
//! element's *code*. A set keeps one element for each code, in the order of the codes' decimal strings.
//!
//! There are two ways to a code. `text` writes that text, and is the reference. `textless` gets the
//! same CRC without writing it, on processors with carry-less multiplication. Both run a `program`,
//! which is a schema compiled for hashing. `recipe` writes the text of a provider's own hash function.
//!
//! Codes collide, so nothing in setwise takes equal codes for equal values. Hashing takes time linear
//! in the text, and the default function allocates nothing once its buffers have grown.

mod buffer;
mod code;
mod equal;
mod float;
mod hasher;
mod letter_case;
mod listing;
mod program;
mod recipe;
mod set;
mod text;
#[cfg_attr(
    not(all(
        any(target_arch = "x86_64", target_arch = "aarch64"),
        target_pointer_width = "64",
        target_endian = "little"
    )),
    path = "textless/unavailable.rs"
)]
mod textless;
mod unhashed;

pub use code::{hash_int, hash_string, narrow, order_key};
pub use hasher::{Hasher, Mode};
pub use set::Set;
pub use unhashed::{recipe_warnings, unhashed_fields};
