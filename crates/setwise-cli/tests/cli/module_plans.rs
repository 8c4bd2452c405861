//! Reviews of plans that are shaped like those of public modules.

use serde_json::{Value as Json, json};

use crate::wired::{UNKNOWN, Wired, report};

#[test]
fn drift_is_relevant_only_if_a_change_may_follow_from_it() {
    let drift = json!([{"address": "table.it[0]", "type": "table", "change": {"actions": ["update"],
        "before": {"tags": {"a": "old", "b": "same"}}, "after": {"tags": {"a": "new", "b": "same"}}}}]);
    let bearing = |planned: [&str; 2], resource: &str, attribute: Json| {
        let action = if planned[0] == planned[1] { "no-op" } else { "update" };
        let sandbox = Wired::default()
            .change("gateway.it", action, json!({"n": planned[0]}), json!({"n": planned[1]}))
            .sandbox();
        let keys = json!({"resource_drift": drift, "relevant_attributes": [{"resource": resource, "attribute": attribute}]});
        report(&sandbox.with_plan_keys(keys), "")["drift"][0]["bearing"].clone()
    };
    assert_eq!(bearing(["x", "y"], "table.it[0]", json!(["tags"])), "relevant");
    assert_eq!(bearing(["x", "y"], "table.it[0]", json!([])), "relevant");
    assert_eq!(bearing(["x", "y"], "table.it", json!(["tags", "a"])), "relevant");
    assert_eq!(bearing(["x", "y"], "table.it[0]", json!(["tags", "b"])), "unrelated");
    assert_eq!(bearing(["x", "x"], "table.it[0]", json!(["tags"])), "unrelated", "an empty plan");
    assert_eq!(bearing(["x", "y"], "table.it", json!([])), "unrelated", "a splat");
    assert_eq!(
        bearing(["old", "new"], "table.it", json!([])),
        "relevant",
        "a splat that passes the drift on"
    );
}

#[test]
fn no_line_is_only_a_mark() {
    let long = "x".repeat(120);
    let inner = json!([{"a": long}, {"b": long}]);
    for old in [
        json!([{"a": long, "b": 1}]),
        inner.clone(),
        json!([{"inner": inner}, {"inner": inner}]),
        json!({"a": [inner]}),
    ] {
        let sandbox = Wired::default()
            .change("pool.it", "update", json!({"probe": old}), json!({"probe": UNKNOWN}))
            .sandbox();
        for format in ["text", "markdown"] {
            let printed = sandbox.exits(0, &format!("explain plan.json --format {format}"));
            assert!(printed.contains(&long[..60]), "{printed}");
            assert!(!printed.lines().any(|line| ["-", "+", "~"].contains(&line.trim())), "{printed}");
        }
    }
}
