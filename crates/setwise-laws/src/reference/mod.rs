//! Plain implementations, written for being obviously right and not for speed.

mod compatible;
pub(crate) mod documents;
mod hash;
mod meaning;
mod msgpack;
pub(crate) mod policies;
mod replay;

pub(crate) use compatible::is_compatible;
pub(crate) use hash::{Sdk, Unhashable};
pub(crate) use meaning::{meaning, meaning_of_surface};
pub(crate) use msgpack::msgpack;
pub(crate) use replay::replay;
