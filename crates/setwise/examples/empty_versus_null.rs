//! An invisible `""` against null causes an update, and turns computed values unknown.

const SCHEMA: &str = r#"{"attributes": {
    "note": {"type": "string", "optional": true},
    "cluster_status": {"type": "string", "computed": true}}}"#;

fn main() -> setwise::Result<()> {
    let schema = setwise::Schema::from_json(SCHEMA)?;
    let config = schema.read_json("{}")?;
    let prior = schema.read_json(r#"{"cluster_status": "creating"}"#)?;
    let remote = schema.read_json(r#"{"note": "", "cluster_status": "available"}"#)?;
    println!("plan after storing the API's answer: {}", setwise::propose(&remote, &config)?);

    let planned = setwise::propose(&setwise::refresh(&prior, &remote)?, &config)?;
    println!("plan after refresh:                  {planned}");
    assert_eq!(planned.get("cluster_status")?.as_str(), Some("available"));
    Ok(())
}
