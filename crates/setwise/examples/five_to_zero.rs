//! 5 to 0 is left out of a request, and the result is "inconsistent".

const SCHEMA: &str = r#"{"attributes": {
    "name": {"type": "string", "required": true},
    "percent_snapshot_space": {"type": "number", "optional": true, "computed": true}}}"#;

fn main() -> setwise::Result<()> {
    let schema = setwise::Schema::from_json(SCHEMA)?;
    let prior = schema.read_json(r#"{"name": "vol1", "percent_snapshot_space": 5}"#)?;
    let planned = schema.read_json(r#"{"name": "vol1", "percent_snapshot_space": 0}"#)?;

    let request = setwise::patch(&prior, &planned)?.merge_patch().to_json();
    println!("PATCH {request}");
    assert_eq!(request, r#"{"percent_snapshot_space":0}"#);

    // If the API ignores the zero all the same, the attribute has a name.
    for violation in setwise::check(&planned, &prior)?.violations() {
        println!(
            "{}: planned {}, but the API has {}",
            violation.path(),
            violation.planned(),
            violation.applied()
        );
    }
    Ok(())
}
