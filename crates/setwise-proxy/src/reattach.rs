//! The two variables that a call with rules gets: `TF_REATTACH_PROVIDERS`, with which Terraform uses
//! a provider that is already running, and `TF_VAR_setwise`, which a configuration can require.

use std::ffi::OsStr;
use std::path::Path;

use serde_json::{Map, Value, json};

use crate::context::Environment;
use crate::find::Package;
use crate::note::{Note, Result};
use crate::wire::Protocol;

pub(crate) const VARIABLE: &str = "TF_REATTACH_PROVIDERS";
pub(crate) const HAS_RULES: &str = "TF_VAR_setwise";
/// A key that marks the entries which setwise added. Terraform ignores it.
const OURS: &str = "Setwise";

pub(crate) struct Reattached(Map<String, Value>);

impl Reattached {
    /// The user's own entries, such as a provider in a debugger, are kept.
    pub(crate) fn inherited(environment: &Environment) -> Result<Self> {
        let Some(json) = environment.get(OsStr::new(VARIABLE)).filter(|json| !json.is_empty()) else {
            return Ok(Self(Map::new()));
        };
        let entries = serde_json::from_slice(json.as_encoded_bytes());
        entries.map(Self).map_err(|_| Note::new(VARIABLE, "is not a JSON object"))
    }

    pub(crate) fn holds(&self, package: &Package) -> bool {
        self.0.keys().any(|address| package.is_at(address))
    }

    pub(crate) fn add(&mut self, address: &str, protocol: Protocol, socket: &Path) {
        let entry = json!({
            "Protocol": "grpc",
            "ProtocolVersion": protocol as u8,
            "Pid": std::process::id(),
            // Without this, Terraform kills the process when it is done with its first instance.
            "Test": true,
            "Addr": {"Network": "unix", "String": socket.to_string_lossy()},
            OURS: true,
        });
        self.0.insert(address.into(), entry);
    }

    pub(crate) fn store(self, environment: &mut Environment) {
        if self.0.is_empty() {
            environment.remove(OsStr::new(VARIABLE));
        } else {
            environment.insert(VARIABLE.into(), Value::Object(self.0).to_string().into());
        }
    }
}

/// Takes out what a stand-in has put in. It was meant for one Terraform, and not for what that starts.
pub(crate) fn withdraw(environment: &mut Environment) {
    environment.remove(OsStr::new(HAS_RULES));
    if let Ok(mut reattached) = Reattached::inherited(environment)
        && reattached.0.values().any(|entry| entry.get(OURS).is_some())
    {
        reattached.0.retain(|_, entry| entry.get(OURS).is_none());
        reattached.store(environment);
    }
}
