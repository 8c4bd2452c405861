//! The lifecycle, call by call. `go/differential` tries it around real provider servers.

mod apply;
mod plan;
mod read;
mod rules;
mod support;
