//! Pairs the elements of a set by identity, to choose between create, update and delete calls.

use setwise::{Rule, Rules, Schema};

const SCHEMA: &str = r#"{"attributes": {"user": {"optional": true,
    "type": ["set", ["object", {"name": "string", "role": "string"}]]}}}"#;

fn main() -> setwise::Result<()> {
    let rules = Rules::new().with(Rule::at("user").key(["name"]));
    let schema = Schema::from_json(SCHEMA)?.with_rules(&rules)?;
    let prior = schema
        .read_json(r#"{"user": [{"name": "app", "role": "read"}, {"name": "old", "role": "read"}]}"#)?;
    let planned = schema
        .read_json(r#"{"user": [{"name": "new", "role": "read"}, {"name": "app", "role": "write"}]}"#)?;

    let pairing = setwise::pair(prior.get("user")?, planned.get("user")?)?;
    let mut calls = Vec::new();
    for (_, user) in pairing.removed() {
        calls.push(format!("delete {}", user.get("name")?));
    }
    for pair in pairing.changed() {
        calls.push(format!("update {}", pair.after().get("name")?));
    }
    for (_, user) in pairing.added() {
        calls.push(format!("create {}", user.get("name")?));
    }
    println!("{}", calls.join("\n"));
    assert_eq!(calls, [r#"delete "old""#, r#"update "app""#, r#"create "new""#]);
    Ok(())
}
