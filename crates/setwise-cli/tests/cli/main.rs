//! Tests of the `setwise` binary, as one test binary so that it links once.

mod formats;
mod inputs;
mod plans;
mod safety;
mod support;
mod value_commands;
