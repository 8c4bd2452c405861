//! The steps that split a call and join its answers, in safe code.

use setwise::lifecycle_steps::{Encoded, Lifecycle, Request};

use crate::constants::*;
use crate::failure::Failure;
use crate::lifecycle::Replacements;
use crate::operations::Result;

pub(crate) fn split(lifecycle: &Lifecycle, request: &Request<'_>) -> (Replacements, String) {
    let batches = lifecycle.split(request).map(|split| split.batches).unwrap_or_default();
    let mut series = Replacements::default();
    for batch in &batches {
        let values = [
            (SETWISE_FIELD_PRIOR, &batch.prior),
            (SETWISE_FIELD_CONFIG, &batch.config),
            (SETWISE_FIELD_PLANNED, &batch.planned),
        ];
        for (field, value) in values {
            let (series, value) =
                (series[field].get_or_insert_default(), value.as_deref().unwrap_or_default());
            series.extend((value.len() as u32).to_be_bytes());
            series.extend(value);
        }
    }
    (series, format!(r#"{{"batches":{}}}"#, batches.len()))
}

pub(crate) fn join(
    lifecycle: &Lifecycle,
    request: &Request<'_>,
    mut series: &[u8],
) -> Result<(Replacements, String)> {
    let mut states = Vec::new();
    while !series.is_empty() {
        let next = series
            .split_first_chunk()
            .and_then(|(&length, rest)| rest.split_at_checked(u32::from_be_bytes(length) as usize));
        let (state, rest) = next.ok_or_else(|| Failure::usage("the series of states is cut short"))?;
        states.push(Encoded::msgpack(state));
        series = rest;
    }
    let joined = lifecycle.join(request, &states);
    let report = format!(r#"{{"joined":{}}}"#, joined.is_some());
    let mut replacements = Replacements::default();
    replacements[SETWISE_FIELD_STATE] = joined.and_then(|joined| joined.state);
    Ok((replacements, report))
}
