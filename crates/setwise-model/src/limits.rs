//! Limits on input, set well above real use. Input that exceeds one gets an error that names the limit.

use crate::{Error, ErrorKind};

/// Bytes in one input, and in the text of one value.
pub const INPUT_BYTES: usize = 1 << 30;
/// Levels of nesting in a value or a type. Every recursive walk relies on this bound.
pub const DEPTH: usize = 128;
/// Attributes and members in one value, null ones included.
pub const NODES: usize = 1 << 25;
/// How deep hash recipes may nest. Each level hashes the one below twice: to order it, and to write it.
pub const RECIPE_DEPTH: usize = 8;
/// Entries in one list or object of a plan, state or schema, outside values: resources, for example.
pub const ENTRIES: usize = 1 << 20;
/// Characters in a number.
pub const NUMBER_LENGTH: usize = 4096;
/// Size of a number's decimal exponent.
pub const EXPONENT: usize = 9999;
/// Different types that the `dynamic` positions of one value may have.
pub const DYNAMIC_TYPES: usize = u16::MAX as usize;
/// Bytes of JSON in the schema of one resource type, and in all dynamic types of one value.
pub const TYPE_BYTES: usize = 1 << 25;
/// Unknowns with refinements in one value.
pub const REFINEMENTS: usize = 1 << 20;
/// Bytes in a rules file.
pub const RULES_BYTES: usize = 1 << 24;
/// Groups of members in one collection that rules may select by map key or `where`. Each overlap of two
/// groups counts as another.
pub const CASES: usize = 1024;
/// Schema nodes that may be copied, in all, to give those groups their own rules.
pub const CASE_PLACES: usize = 1 << 18;
/// Bytes in all paths or addresses of one report. Each repeats the names above it, so a small
/// input can ask for a great many.
pub const PATH_BYTES: usize = 1 << 28;
/// The bytes that each step of a path counts toward [`PATH_BYTES`], besides its name.
pub const STEP_BYTES: usize = 32;
/// Bytes of explanation for each byte of a plan, beyond [`PATH_BYTES`].
pub const OUTPUT_PER_INPUT: usize = 4;
/// Bytes, in all, of the secrets whose copies `explain` looks for.
pub const SECRET_BYTES: usize = 1 << 22;
/// Providers in one plan or state that may define a type of the same name. The type is compiled for each.
pub const PROVIDERS_PER_TYPE: usize = 16;

/// Values that `check` may visit while matching sets, beyond [`CHECK_STEPS_PER_NODE`].
pub const CHECK_STEPS: usize = 50_000_000;
/// Values that `check` may visit for each attribute and member of its input.
pub const CHECK_STEPS_PER_NODE: usize = 64;

/// The refusal for going past a limit.
#[cold]
pub fn exceeded(limit: &str, most: usize, unit: &str) -> Error {
    Error::new(ErrorKind::Limit, format!("past the {limit} limit of {most} {unit}"))
}

/// Refuses more than [`ENTRIES`].
#[inline]
pub fn check_entries(count: usize) -> crate::Result<()> {
    if count > ENTRIES { Err(exceeded("list length", ENTRIES, "entries")) } else { Ok(()) }
}

/// Refuses more than [`TYPE_BYTES`].
pub fn check_type_size(bytes: usize) -> crate::Result<()> {
    if bytes > TYPE_BYTES { Err(exceeded("type size", TYPE_BYTES, "bytes")) } else { Ok(()) }
}

/// Refuses more than [`PATH_BYTES`].
pub fn check_path_size(bytes: usize) -> crate::Result<()> {
    if bytes > PATH_BYTES { Err(exceeded("total path size", PATH_BYTES, "bytes")) } else { Ok(()) }
}

/// Refuses an input of more than [`INPUT_BYTES`].
pub fn check_size(bytes: u64) -> crate::Result<()> {
    if bytes > INPUT_BYTES as u64 {
        return Err(exceeded("input size", INPUT_BYTES, "bytes"));
    }
    Ok(())
}

/// The next level of nesting, unless that is past [`DEPTH`].
#[inline]
pub fn deeper(depth: usize) -> crate::Result<usize> {
    if depth >= DEPTH {
        return Err(exceeded("nesting", DEPTH, "levels"));
    }
    Ok(depth + 1)
}
