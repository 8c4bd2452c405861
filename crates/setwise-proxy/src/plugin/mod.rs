//! Provider processes, and the HTTP/2 between them and Terraform.

pub(crate) mod child;
pub(crate) mod link;
pub(crate) mod relay;
mod transcript;
