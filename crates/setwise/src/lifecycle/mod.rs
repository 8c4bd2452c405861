//! Applies rules around a provider's Read, Plan and Apply, working on the bytes of the plugin protocol.
//!
//! Whatever stands between Terraform and a provider hands each request to [`Lifecycle::begin`], and
//! then does as [`Next`] says until the call is done. `docs/lifecycle.md` has what each call becomes,
//! and the laws that hold.
//!
//! ```
//! use setwise::lifecycle::{Answer, Call, Encoded, Lifecycle, Next, Request};
//! use setwise::{Rule, Rules, Schema};
//!
//! let block = r#"{"attributes": {"note": {"type": "string", "optional": true},
//!                                "password": {"type": "string", "optional": true}}}"#;
//! let lifecycle = Lifecycle::new(block, "acme_user", &Rules::new().with(Rule::at("password").local()))?;
//!
//! let mut request = Request::new(Call::Read);
//! request.prior = Encoded::json(br#"{"note": null, "password": "hush"}"#);
//! let mut next = lifecycle.begin(&request);
//! let outcome = loop {
//!     match next {
//!         // Here the provider would be sent `exchange.outgoing()`.
//!         Next::Send(exchange) => next = exchange.resume(&Answer::new(Encoded::json(br#"{"note": ""}"#))),
//!         Next::Done(outcome) => break outcome,
//!     }
//! };
//!
//! assert_eq!(outcome.fired(|_| false), [0]);
//! let state = Schema::from_json(block)?.read_msgpack(&outcome.state.unwrap())?;
//! assert_eq!(state.to_json(), r#"{"note":"","password":"hush"}"#);
//! # Ok::<(), setwise::Error>(())
//! ```

mod provider;
mod targets;

pub use provider::{check_names, check_rules, named_types};
pub use setwise_lifecycle::{Answer, Call, Diagnostic, Encoded, Exchange, Next, Outcome, Outgoing, Request};
pub use targets::{Target, targets};

use crate::error::Public;
use crate::{Result, Rules, Schema};

/// One resource type with its rules. Cloning is cheap, and any number of threads may use one at once.
#[derive(Clone, Debug)]
pub struct Lifecycle(setwise_lifecycle::Lifecycle);

impl Lifecycle {
    /// Compiles a type as [`Schema::for_type`] does. The rules may be for many types: one that does
    /// not name this type exactly is skipped if the type lacks its path.
    pub fn new(schema_json: impl AsRef<[u8]>, type_name: &str, rules: &Rules) -> Result<Self> {
        let bare = Schema::for_type(schema_json, type_name)?.shape;
        setwise_lifecycle::Lifecycle::new(bare, type_name, &rules.rules).public().map(Self)
    }

    /// Whether any rule can act on such a call. If not, forward it unread.
    pub fn handles(&self, call: Call) -> bool {
        self.0.handles(call)
    }

    /// Begins one call of Terraform's.
    pub fn begin(&self, request: &Request<'_>) -> Next {
        self.0.begin(request)
    }

    /// Notes a state that `ImportResourceState` or `MoveResourceState` returned. Terraform reads it
    /// next, and that Read lets the provider fill every empty attribute.
    pub fn note_import(&self, state: Encoded<'_>) {
        self.0.note_import(state);
    }

    /// Warnings about the rules for this type, as in [`Schema::warnings`](crate::Schema::warnings).
    pub fn warnings(&self) -> Vec<String> {
        self.0.warnings()
    }

    /// The positions of the rules that hold for this type.
    pub fn rules(&self) -> &[usize] {
        self.0.rules()
    }
}
