//! Tests of the `setwise` binary, as one test binary so that it links once.

mod formats;
mod inputs;
mod odd_plans;
mod plans;
mod ranking;
mod reading;
mod safety;
mod suggest;
mod support;
mod value_commands;
