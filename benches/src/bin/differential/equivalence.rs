//! Equivalence against `ValuesSDKEquivalent`. The cases come from `go/equivalence.go`.

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::value::RawValue;
use setwise::{Schema, equivalent};

use crate::agreement::{Class, agree};

#[derive(Deserialize)]
struct Case {
    schema: Box<RawValue>,
    a: Box<RawValue>,
    b: Box<RawValue>,
    sdk: bool,
    modelled: bool,
    departure: Option<String>,
}

pub fn compare(case: &str) -> Result<Class> {
    let case: Case = serde_json::from_str(case)?;
    ensure!(case.modelled == case.sdk, "the model in go/departures.go does not describe the SDK");
    let schema = Schema::from_json(case.schema.get())?;
    let (a, b) = (schema.read_json(case.a.get())?, schema.read_json(case.b.get())?);
    let expected = case.sdk != case.departure.is_some();
    agree("equivalent", equivalent(&a, &b)?, expected)?;
    agree("equivalent, the other way round", equivalent(&b, &a)?, expected)?;
    Ok(match case.departure {
        Some(reason) => format!("deliberately different: {reason}"),
        None if case.sdk => "equivalent to both".into(),
        None => "equivalent to neither".into(),
    })
}
