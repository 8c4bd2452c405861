//! Schemas, values and paths. Internal to setwise: depend on the `setwise` crate instead.
//!
//! A [`Shape`] is a compiled schema with its rules merged in. An [`Arena`] holds one value,
//! and a [`View`] joins a place in it to the shape of that place. Nothing here does I/O or
//! knows a wire format.

mod arena;
mod builder;
mod case_fold;
mod declared;
mod error;
mod glob;
pub mod limits;
mod naming;
pub mod number;
mod path;
mod policy;
mod read_ahead;
mod shape;
mod spelling;
mod tailored;
mod view;

pub use arena::{Arena, Bound, Kind, Node, Refinement, TEXT_PADDING};
pub use builder::Builder;
pub use case_fold::fold_case;
pub use declared::Declared;
pub use error::{Error, ErrorKind, Result};
pub use glob::matches_pattern;
pub use naming::Naming;
pub use path::{Path, Step, is_identifier, is_unprintable, longest_quoted, push_quoted};
pub use policy::{HashCallback, Members, Pattern, Recipe, RecipePart, Route, Rules, SetHash, Slots};
pub use shape::{Field, Flags, Shape, Syntax, Type};
pub use spelling::{Document, Notation, Opened, Spelled, Spelling};
pub use tailored::{Case, Condition, Turn};
pub use view::{View, zip_named};
