//! Applies rules around a provider's calls. Internal to setwise: use `setwise::lifecycle`.
//!
//! The *host* is whatever stands between Terraform and the provider: the proxy, the Go wrapper or a
//! C program. It hands each request to [`Lifecycle::begin`], and then does as [`Next`] says: send
//! something to the provider, or answer Terraform. This crate does no I/O.
//!
//! | Module | Job |
//! |---|---|
//! | `calls` | The order of events in a Read, a Plan and an Apply |
//! | `values` | The values to send and to store, as pure functions |
//! | `batches` | Large sets in small calls |
//! | `provider`, `exchange` | The provider as `calls` sees it, and the loop that the host sees |
//!
//! # Guarantees
//!
//! - The seven laws of `docs/lifecycle.md`.
//! - The provider's Apply is called at most once, and its answer always reaches Terraform.
//! - A request or an answer that cannot be read is passed on as it is, with a warning.
//! - A diagnostic holds names from the schema, and no value.
//!
//! Each value is decoded once, and the work is near linear in its size. Most calls cost the provider
//! one call. One that changes something under a rule may cost it a Read and a few more Plans.

mod batches;
mod calls;
mod diagnostic;
mod exchange;
mod fired;
mod lifecycle;
mod message;
mod private;
mod provider;
mod values;

pub use diagnostic::Diagnostic;
pub use exchange::{Exchange, Next, Outcome};
pub use lifecycle::Lifecycle;
pub use message::{Answer, Call, Encoded, Outgoing, Request};
