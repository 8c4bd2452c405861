//! The readers of bytes that come from outside, for the fuzz targets.

pub use crate::find::lock::{Locked, read_lock_file};
pub use crate::find::overrides::read_overrides;
pub use crate::wire::call::{APPLY, DecodedAnswer, DecodedRequest, Layout, PLAN, READ};
pub use crate::wire::frame::{frame, unframe};
pub use crate::wire::handshake::read_handshake;
pub use crate::wire::message::Message;
pub use crate::wire::schema::ProviderSchema;
pub use crate::wire::{Malformed, Protocol};
