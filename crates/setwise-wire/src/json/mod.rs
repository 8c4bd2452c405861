//! Values as JSON.

mod cursor;
pub(crate) mod mask;
mod read;
mod split_scan;
mod versions;
mod write;

pub use cursor::{Cursor, Span, as_text, check_syntax, within_limit};
pub(crate) use read::{Reader, entry_map, no_such_attribute, normalized, normalized_string};
pub use read::{Reading, read};
pub(crate) use split_scan::SplitScan;
pub(crate) use versions::{Unmasked, read_versions};
pub use write::{Style, to_string, write};

/// The only key of the object that stands for an unknown.
const UNKNOWN: &str = "$unknown";
/// The only key of the object that stands for a masked secret.
const SENSITIVE: &str = "$sensitive";
