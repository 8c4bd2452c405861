//! Pairs, hashes and reconciles the nested blocks of Terraform values.
//!
//! Terraform identifies a set element by its whole value and a list element by its position,
//! and SDKv2 cannot tell null from zero. setwise pairs each element with its counterpart, then
//! compares field by field, knowing which zeros mean something.
//!
//! ```
//! let schema = setwise::Schema::from_json(r#"{"attributes": {"probe": {"optional": true,
//!     "type": ["set", ["object", {"name": "string", "timeout": "number"}]]}}}"#)?;
//! let before = schema.read_json(r#"{"probe": [{"name": "api", "timeout": 30}, {"name": "web", "timeout": 0}]}"#)?;
//! let after = schema.read_json(r#"{"probe": [{"name": "web"}, {"name": "api", "timeout": 20}]}"#)?;
//!
//! let diff = setwise::diff(&before, &after)?;
//! let paths: Vec<String> = diff.changes().map(|change| change.path()).collect();
//! assert_eq!(paths, [r#"probe[name="api"].timeout"#]);
//! # Ok::<(), setwise::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | review a plan | `review`, with the feature `explain` |
//! | compile many types of one provider | [`Catalog`] |
//! | see what changed | [`diff`], [`equivalent`] |
//! | choose API calls for a collection | [`pair`] |
//! | store what the API returned | [`refresh`] |
//! | plan | [`propose`], [`carry_stable`] |
//! | build a request | [`patch`], [`prune`], [`drop_phantoms`] |
//! | find out why a result is inconsistent | [`check`] |
//! | stand around a provider's Read, Plan and Apply | [`lifecycle`] |
//! | get the SDK's codes and order | [`sdk`] |
//! | find the sets of a provider that will give trouble | [`lint`] |
//! | say what a schema cannot | [`Rules`] |
//!
//! The values in one call must come from one [`Schema`] or its clones. Every operation accepts
//! an unknown at any depth. Errors, reports, `Display` and `Debug` mask sensitive values; a
//! value's own `to_json` and `to_msgpack` do not, since they are for sending it on.

mod catalog;
mod check;
mod diff;
mod error;
pub mod lifecycle;
pub mod lint;
mod pair;
mod patch;
mod reconcile;
#[cfg(feature = "explain")]
pub mod review;
mod rules;
mod schema;
pub mod sdk;
mod spelling;
mod value;

pub use catalog::Catalog;
pub use check::{Check, Violation, check};
pub use diff::{Change, Diff, Noise, Op, diff, equivalent};
pub use error::{Error, ErrorKind, Result, check_input_size};
pub use pair::{Pair, Pairing, Stage, Strength, pair};
pub use patch::{Patch, patch};
pub use reconcile::{
    Phantoms, Withheld, carry_stable, drop_phantoms, predict_phantoms, propose, prune, refresh,
};
pub use rules::{Rule, Rules, Zero};
pub use schema::Schema;
pub use setwise_model::Step;
pub use spelling::Spelling;
pub use value::{Value, ValueRef};

/// Compiles and runs the Rust code of the manual.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/library.md")]
#[doc = include_str!("../../../docs/lifecycle.md")]
struct Manual;
