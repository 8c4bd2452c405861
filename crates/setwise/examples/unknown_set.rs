//! A `dynamic` block makes a whole set unknown, and code that expects elements fails.

const SCHEMA: &str = r#"{"block_types": {"bucket_access": {"nesting_mode": "set", "block": {"attributes": {
    "bucket_name": {"type": "string", "required": true},
    "permissions": {"type": "string", "required": true}}}}}}"#;

fn main() -> setwise::Result<()> {
    let schema = setwise::Schema::from_json(SCHEMA)?;
    let prior =
        schema.read_json(r#"{"bucket_access": [{"bucket_name": "logs", "permissions": "read_only"}]}"#)?;
    let config = schema.read_json(r#"{"bucket_access": {"$unknown": true}}"#)?;

    let planned = setwise::propose(&prior, &config)?;
    println!("planned: {planned}");
    assert!(setwise::pair(prior.get("bucket_access")?, planned.get("bucket_access")?)?.is_unknown());

    let at_apply =
        schema.read_json(r#"{"bucket_access": [{"bucket_name": "logs", "permissions": "read_write"}]}"#)?;
    for pair in setwise::pair(prior.get("bucket_access")?, at_apply.get("bucket_access")?)?.changed() {
        println!(
            "at apply, update {} to {}",
            pair.after().get("bucket_name")?,
            pair.after().get("permissions")?
        );
    }
    assert!(setwise::check(&planned, &at_apply)?.is_consistent());
    Ok(())
}
