//! `yaml`: the same data, whatever the layout, quoting, comments and anchors.
//!
//! What JSON cannot say becomes an object of one key that begins with `!`: a tag over its value,
//! [`UNSURE`] over a word that readers of YAML disagree on, [`STREAM`] over several documents.

mod read;
mod scalar;
mod write;

use setwise_model::Notation;

/// YAML. Text that repeats a key, has a collection for a key, or whose aliases multiply it, has no
/// reading.
pub const YAML: Notation = Notation { parse: read::parse, write: write::write };

/// No tag holds a space.
const UNSURE: &str = "! plain";
/// Added to a key, it makes a second entry, which says that the key had no quotes and is not text to
/// every reader, as with `on`. The first entry stays, so that a path can name it.
const UNSURE_KEY: char = '\0';
const STREAM: &str = "! documents";
