//! SDKv2's set hashing, bit for bit. Where the SDK panics, this returns an error.
//!
//! ```
//! let schema = setwise::Schema::from_json(r#"{"attributes": {"zones": {"type": ["set", "string"]}}}"#)?;
//! let value = schema.read_json(r#"{"zones": ["d", "e"]}"#)?;
//! let zones = value.get("zones")?;
//!
//! let mut hasher = setwise::sdk::Hasher::new(zones)?;
//! let first = zones.members().next().unwrap();
//! assert_eq!((hasher.code(first)?, hasher.text()), (Some(4047721848), "d;"));
//! let listed: Vec<_> = hasher.set(zones)?.list().filter_map(|zone| zone.as_str()).collect();
//! assert_eq!(listed, ["e", "d"]);
//! # Ok::<(), setwise::Error>(())
//! ```

mod hasher;
mod recipe;
mod set;
#[cfg(feature = "explain")]
mod survey;

pub use hasher::{Collision, Hasher};
pub use recipe::HashField;
pub use set::Set;
pub use setwise_hash::{hash_int, hash_string, narrow as code_on_32_bit};
pub use setwise_reconcile::Cause;
#[cfg(feature = "explain")]
pub use survey::{ElementCode, SetCodes, Skipped, StateSurvey, Survey, SurveyedCollision};
