//! After a set element that holds a map is removed, `d.Get` returns an extra, empty element.

const SCHEMA: &str = r#"{"block_types": {"metric": {"nesting_mode": "set", "block": {"attributes": {
    "type": {"type": "string", "required": true},
    "labels": {"type": ["map", "string"], "optional": true}}}}}}"#;

fn main() -> setwise::Result<()> {
    let schema = setwise::Schema::from_json(SCHEMA)?;
    let prior = schema
        .read_json(r#"{"metric": [{"type": "Pods"}, {"type": "External", "labels": {"queue": "jobs"}}]}"#)?;
    let config = schema.read_json(r#"{"metric": [{"type": "Pods"}]}"#)?;
    println!("foreseen: {:?}", setwise::predict_phantoms(&prior, &config)?);

    let from_the_sdk =
        schema.read_json(r#"{"metric": [{"type": "", "labels": {}}, {"type": "Pods", "labels": {}}]}"#)?;
    let request = setwise::drop_phantoms(&config, &from_the_sdk)?;
    println!("to send:  {request}");
    assert_eq!(request.get("metric")?.members().len(), 1);
    Ok(())
}
