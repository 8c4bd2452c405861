//! Makes the state to store from the prior state and an API's answer.

use setwise::{Rules, Schema};

const SCHEMA: &str = r#"{"attributes": {"account": {"optional": true,
    "type": ["list", ["object", {"login": "string", "password": "string", "quota": "number"}]]}}}"#;

const RULES: &str = r#"
[[rule]]
path = "account"
key = ["login"]
ordered = false

[[rule]]
path = "account.password"
local = true
"#;

fn main() -> setwise::Result<()> {
    let schema = Schema::from_json(SCHEMA)?.with_rules(&Rules::from_toml(RULES)?)?;
    let prior = schema.read_json(
        r#"{"account": [{"login": "web", "password": "one", "quota": 5}, {"login": "app", "password": "two"}]}"#,
    )?;
    // The API sorts the accounts, returns no password, and adds keys of its own. Someone raised a quota.
    let remote = schema.read_api_json(
        r#"{"etag": "e7", "account": [{"login": "app", "quota": 0}, {"login": "web", "quota": 9}]}"#,
    )?;

    let state = setwise::refresh(&prior, &remote)?;
    let changes: Vec<String> = setwise::diff(&prior, &state)?.changes().map(|change| change.path()).collect();
    println!("changed outside Terraform: {changes:?}");
    assert_eq!(changes, [r#"account[login="web"].quota"#]);
    assert!(state.withheld().is_empty());
    Ok(())
}
