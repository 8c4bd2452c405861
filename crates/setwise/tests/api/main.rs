//! Tests of the public API, as one binary so that it links once.

mod carrying;
mod custom_hashes;
mod docs;
mod five_reports;
mod operations;
mod pairing;
mod patches;
mod phantoms;
mod rules;
mod sdk_answers;
mod support;
mod values;
