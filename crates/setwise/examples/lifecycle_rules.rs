//! A flag that lives only in state is read back into the wrong nameless rule: a diff for ever.
//!
//! The schema and the state are real, from the Google provider 5.15.0. The configuration has
//! `no_age = false` in its second rule, and the provider's read has copied the first rule's `true`.

use setwise::{Rule, Rules, Schema};

fn main() -> setwise::Result<()> {
    let schema = Schema::for_type(include_str!("data/bucket-schema.json"), "google_storage_bucket")?
        .with_rules(&Rules::new().with(Rule::at("lifecycle_rule.condition.no_age").local()))?;

    // A state file is any JSON, which a `dynamic` attribute can hold.
    let any_json = Schema::from_json(r#"{"attributes": {"state": {"type": "dynamic"}}}"#)?;
    let file = any_json.read_json(format!(r#"{{"state": {}}}"#, include_str!("data/bucket-state.json")))?;
    let resource = file.get("state")?.get("resources")?.members().next().expect("a resource");
    let attributes =
        resource.get("instances")?.members().next().expect("an instance").get("attributes")?.to_json();
    let (head, tail) = attributes.rsplit_once(r#""no_age":true"#).expect("the second rule's flag");

    let read = schema.read_json(&attributes)?;
    let planned = schema.read_json(format!(r#"{head}"no_age":false{tail}"#))?;
    println!("as the provider read it: {:?}", setwise::diff(&read, &planned)?.changes().collect::<Vec<_>>());

    let stored = setwise::refresh(&planned, &read)?;
    println!(
        "after refresh:           {:?}",
        setwise::diff(&stored, &planned)?.changes().collect::<Vec<_>>()
    );
    assert!(setwise::equivalent(&stored, &planned)?);
    Ok(())
}
