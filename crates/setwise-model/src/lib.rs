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
mod flags;
mod glob;
pub mod limits;
mod mask;
mod member_rules;
mod name_hint;
pub mod number;
mod path;
mod per_resource;
mod read_ahead;
mod rule_index;
mod rules;
mod shape;
mod spelling;
mod summary;
mod view;

pub use arena::{Arena, Bound, Kind, Node, Refinement, TEXT_PADDING};
pub use builder::Builder;
pub use case_fold::fold_case;
pub use declared::DeclaredType;
pub use error::{Error, ErrorKind, Result};
pub use flags::{Flags, Syntax};
pub use glob::matches_pattern;
pub use mask::Placeholder;
pub use member_rules::{Case, Condition, RouteStep};
pub use name_hint::NameHint;
pub use path::{Path, Step, is_identifier, is_unprintable, longest_quoted, push_quoted};
pub use per_resource::PerResource;
pub use rule_index::{Requirements, RuleIndex};
pub use rules::{HashCallback, Members, Pattern, Recipe, RecipePart, Route, Rules, SetHash, Slots};
pub use shape::{Field, Shape, Type};
pub use spelling::{CanonicalScalar, Document, Notation, ParsedDocument, Spelling};
pub use summary::Has;
pub use view::{View, zip_named};
