//! The lifecycle, call by call. `go/internal/differential` tries it around real provider servers.

mod apply;
mod batches;
mod drop_phantoms;
mod failed;
mod false_changes;
mod hidden;
mod plan;
mod read;
mod rules;
mod support;
mod unset;
mod world;
