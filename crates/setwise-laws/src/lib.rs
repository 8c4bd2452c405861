//! What must hold for every schema, rule and value. The property tests and the fuzz targets
//! both run these functions.
//!
//! Each of the [`laws`] turns arbitrary bytes into a case, and panics if setwise breaks the law
//! on it. The expected answers come from plain reference implementations, which work on trees of
//! their own and share no code with the product. The [`readers`] take the bytes as they are, as
//! an input file.

mod case;
mod command;
mod generate;
pub mod laws;
pub mod readers;
mod reference;
mod schema_json;
mod spec;
pub mod stories;
mod tree;
