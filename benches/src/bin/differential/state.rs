//! A set as a provider's Read sees it. The cases come from `go/state.go`.

use anyhow::Result;
use serde::Deserialize;
use serde_json::value::RawValue;
use setwise::sdk::Hasher;
use setwise::{Schema, ValueRef};

use crate::agreement::{Class, Hashed, Misfit, agree, refusal};

#[derive(Deserialize)]
struct Case {
    schema: Box<RawValue>,
    elements: Box<RawValue>,
    hashed: Vec<Option<Hashed>>,
    order: Vec<u32>,
    misfit: Option<Misfit>,
    refused: Option<String>,
}

pub fn compare(case: &str) -> Result<Class> {
    let case: Case = serde_json::from_str(case)?;
    let state = Schema::from_json(case.schema.get())?.read_json(format!(r#"{{"s": {}}}"#, case.elements))?;
    let ours = read(state.get("s")?);
    if case.refused.is_some() || case.misfit == Some(Misfit::Hashed) {
        return refusal(case.refused.as_deref(), case.misfit, ours);
    }
    let (hashed, order) = ours?;
    agree("elements", &hashed, &case.hashed)?;
    agree("order", &order, &case.order)?;
    let class = match hashed.iter().flatten().count() {
        kept if kept < hashed.len() => "the same, with an element dropped",
        kept if kept > order.len() => "the same, with elements merged",
        _ => "the same",
    };
    Ok(class.into())
}

fn read(set: ValueRef<'_>) -> setwise::Result<(Vec<Option<Hashed>>, Vec<u32>)> {
    let mut hasher = Hasher::new(set)?;
    let hashed = set.members().map(|element| Hashed::of(&mut hasher, element)).collect::<Result<_, _>>()?;
    Ok((hashed, hasher.set(set)?.codes().collect()))
}
