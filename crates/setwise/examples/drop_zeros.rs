//! Drops the zeros that SDKv2 fills in for unset attributes, and keeps those that mean something.

use setwise::{Rule, Rules, Schema, Zero};

const SCHEMA: &str = r#"{"attributes": {
    "name": {"type": "string", "required": true},
    "note": {"type": "string", "optional": true},
    "retries": {"type": "number", "optional": true},
    "tags": {"type": ["map", "string"], "optional": true}}}"#;

fn main() -> setwise::Result<()> {
    // To this API, no retries is not the same as the default number of them.
    let rules = Rules::new().with(Rule::at("retries").zero(Zero::Distinct));
    let schema = Schema::from_json(SCHEMA)?.with_rules(&rules)?;
    let filled = schema.read_json(r#"{"name": "jobs", "note": "", "retries": 0, "tags": {}}"#)?;

    let body = setwise::prune(&filled)?.to_json();
    println!("{body}");
    assert_eq!(body, r#"{"name":"jobs","retries":0}"#);

    let configured = schema.read_json(r#"{"name": "jobs", "retries": 0}"#)?;
    assert!(setwise::equivalent(&configured, &filled)?);
    Ok(())
}
