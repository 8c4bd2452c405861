//! SDKv2's set hashing, bit for bit. Internal to setwise: depend on the `setwise` crate instead.
//!
//! The SDK writes an element as text and takes its CRC-32 as the element's code. Codes
//! collide, so nothing in setwise takes equal codes for equal values.
//!
//! Hashing takes time linear in the text, and allocates nothing once its buffers have grown.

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
    not(all(any(target_arch = "x86_64", target_arch = "aarch64"), target_pointer_width = "64")),
    path = "textless/unavailable.rs"
)]
mod textless;
mod unhashed;

pub use code::{hash_int, hash_string, narrow, order_key};
pub use hasher::{Hasher, Mode};
pub use set::Set;
pub use unhashed::{recipe_warnings, unhashed_fields};
