//! `yaml`: the same data, whatever the layout, quoting, comments and anchors.
//!
//! YAML is parsed into the same kind of value as JSON. What JSON cannot express becomes an object with
//! one key that begins with `!`. A tagged value is `{"!Ref": value}`. An unquoted word that YAML parsers
//! disagree on, such as `no`, is under [`UNSURE`], and a stream of several documents is under [`STREAM`].

mod read;
mod scalar;
mod write;

use setwise_model::Notation;

/// YAML. Text is not parsed, and compares as plain text, if it repeats a key, uses a collection as a key,
/// or grows too large when its aliases are expanded.
pub const YAML: Notation = Notation { parse: read::parse, write: write::write };

/// The key for an unquoted word that parsers disagree on. It holds a space, so no real tag can equal it.
const UNSURE: &str = "! plain";
/// The suffix of an extra entry which records that a key was unquoted and is not a string to every
/// parser, as with `on`. The entry under the plain key stays, so that a rule's path can name it.
const UNSURE_KEY: char = '\0';
const STREAM: &str = "! documents";
