//! `TF_REATTACH_PROVIDERS`, with which Terraform uses a provider that is already running.

use std::path::Path;

use serde_json::{Map, Value, json};

use crate::find::Package;
use crate::note::{Note, Result};
use crate::wire::Protocol;

pub(crate) const VARIABLE: &str = "TF_REATTACH_PROVIDERS";

pub(crate) struct Reattached(Map<String, Value>);

impl Reattached {
    /// The user's own entries, such as a provider in a debugger, are kept.
    pub(crate) fn inherited() -> Result<Self> {
        let Some(json) = std::env::var_os(VARIABLE).filter(|json| !json.is_empty()) else {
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
            // Or Terraform kills that process when it is done with its first instance.
            "Test": true,
            "Addr": {"Network": "unix", "String": socket.to_string_lossy()},
        });
        self.0.insert(address.into(), entry);
    }

    /// The variable's value, if it needs one.
    pub(crate) fn into_json(self) -> Option<String> {
        (!self.0.is_empty()).then(|| Value::Object(self.0).to_string())
    }
}
