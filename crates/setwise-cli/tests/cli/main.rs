//! Tests of the `setwise` binary, as one test binary so that it links once.

mod causes;
mod encoded_secrets;
mod formats;
mod gates;
mod inputs;
mod lint;
mod module_plans;
mod odd_plans;
mod plans;
mod policies;
mod ranking;
mod reading;
mod renames;
mod safety;
mod suggest;
mod support;
mod unjudged_policies;
mod value_commands;
mod wired;
