//! A recipe beside the Go function that it describes. The cases come from `go/recipes.go`.

use anyhow::Result;
use serde::Deserialize;
use serde_json::value::RawValue;
use setwise::sdk::Hasher;
use setwise::{Rules, Schema};

use crate::agreement::{Class, agree};

#[derive(Deserialize)]
struct Case {
    function: String,
    schema: Box<RawValue>,
    rules: String,
    elements: Box<RawValue>,
    order: Vec<u32>,
}

pub fn compare(case: &str) -> Result<Class> {
    let case: Case = serde_json::from_str(case)?;
    let schema = Schema::from_json(case.schema.get())?.with_rules(&Rules::from_json(&case.rules)?)?;
    let value = schema.read_json_verbatim(format!(r#"{{"s": {}}}"#, case.elements))?;
    let set = value.get("s")?;
    agree("order", Hasher::new(set)?.set(set)?.codes().collect(), case.order)?;
    Ok(format!("the same: {}", case.function))
}
