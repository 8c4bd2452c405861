//! The plugin protocol's formats. No I/O.

pub(crate) mod call;
pub(crate) mod diagnostic;
pub(crate) mod frame;
pub(crate) mod handshake;
pub(crate) mod message;
pub(crate) mod schema;

use std::fmt;

/// Bytes that are not what the protocol says. It never quotes them.
#[derive(Debug, PartialEq, Eq)]
pub struct Malformed(&'static str);

impl fmt::Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

/// The major version of Terraform's plugin protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    /// The protocol of SDKv2, and of providers that mux with it.
    Five = 5,
    /// The protocol that added nested attributes.
    Six = 6,
}

impl Protocol {
    /// The HTTP path of the call that returns the schema.
    pub(crate) fn schema_call(self) -> &'static str {
        match self {
            Self::Five => "/tfplugin5.Provider/GetSchema",
            Self::Six => "/tfplugin6.Provider/GetProviderSchema",
        }
    }
}
