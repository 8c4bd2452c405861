//! Provider processes, and the HTTP/2 between them and Terraform.

pub(crate) mod link;
mod log;
pub(crate) mod process;
pub(crate) mod relay;
mod transcript;
