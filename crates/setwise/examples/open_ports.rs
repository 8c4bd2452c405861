//! A policy check: refuses a plan that opens a port to `0.0.0.0/0`.
//!
//! `cargo run -p setwise --features explain --example open_ports -- plan.json schema.json`

use std::process::ExitCode;

use setwise::Catalog;
use setwise::review::{Request, Value};

/// Whether `value`, which is at `attribute`, lets everyone in.
fn opens(attribute: &str, value: &Value) -> bool {
    (attribute.contains("ingress") && value.as_str() == Some("0.0.0.0/0"))
        || value.members().iter().any(|member| opens(attribute, member))
        || value.entries().any(|(name, part)| opens(&format!("{attribute}.{name}"), part))
}

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let files: Vec<String> =
        std::env::args().skip(1).map(std::fs::read_to_string).collect::<Result<_, _>>()?;
    let [plan, schema] = &files[..] else { return Err("usage: open_ports PLAN SCHEMA".into()) };
    let catalog = Catalog::from_json(schema)?;
    let review = Request::new().plan("plan", plan).catalog(&catalog).explain()?;

    let mut verdict = ExitCode::SUCCESS;
    for resource in &review.resources {
        // A rule that was open before is no change, even if Terraform shows it as removed and added.
        for change in resource.differences.changes() {
            if opens(&format!("{}.{}", resource.type_name, change.attribute), &change.after) {
                println!("{} opens a port to 0.0.0.0/0", resource.address);
                verdict = ExitCode::FAILURE;
            }
        }
    }
    Ok(verdict)
}
