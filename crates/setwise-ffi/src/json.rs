//! Writes the results that are not values.

use serde::Serialize;

pub(crate) fn to_json(result: &impl Serialize) -> Vec<u8> {
    // Only a map whose keys are not text can fail, and no result has one.
    serde_json::to_vec(result).unwrap_or_default()
}
