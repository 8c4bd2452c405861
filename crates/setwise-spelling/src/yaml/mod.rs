//! `yaml`: the same data, whatever the layout, quoting, comments and anchors.
//!
//! What JSON cannot say becomes an object of one key that begins with `!`: a tag over its value,
//! [`UNSURE`] over a word that YAML 1.1 and 1.2 read differently, [`STREAM`] over several documents.

mod read;
mod scalar;
mod write;

use setwise_model::Notation;

/// YAML. Text that repeats a key, has a collection for a key, or whose aliases multiply it, has no
/// reading.
pub const YAML: Notation = Notation { parse: read::parse, write: write::write };

/// No tag holds a space.
const UNSURE: &str = "! plain";
const STREAM: &str = "! documents";
