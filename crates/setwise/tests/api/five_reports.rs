//! Five public bug reports: each fault, and its absence with setwise.

use serde_json::{Value as Json, json};
use setwise::{Rule, Rules, Schema};

use crate::support::{as_json, blocks, changes, schema, value};

#[test]
fn storage_bucket_lifecycle_flag_stays_with_its_rule() {
    let schema =
        Schema::for_type(include_str!("../../examples/data/bucket-schema.json"), "google_storage_bucket")
            .unwrap();
    let schema =
        schema.with_rules(&Rules::new().with(Rule::at("lifecycle_rule.condition.no_age").local())).unwrap();
    let state: Json = serde_json::from_str(include_str!("../../examples/data/bucket-state.json")).unwrap();
    let read = state["resources"][0]["instances"][0]["attributes"].clone();
    let mut configured = read.clone();
    configured["lifecycle_rule"][1]["condition"][0]["no_age"] = json!(false);
    let planned = value(&schema, configured);
    assert_eq!(
        changes(&value(&schema, read.clone()), &planned),
        ["Update lifecycle_rule[1].condition.no_age: true -> false"]
    );

    assert_eq!(
        as_json(&setwise::refresh(&planned, &value(&schema, read.clone())).unwrap()),
        as_json(&planned)
    );

    let mut drifted = read;
    drifted["lifecycle_rule"][1]["condition"][0]["age"] = json!(45);
    let stored = setwise::refresh(&planned, &value(&schema, drifted)).unwrap();
    assert_eq!(changes(&stored, &planned), ["Update lifecycle_rule[1].condition.age: 45 -> 30"]);
}

#[test]
fn autoscaler_metric_phantom_is_foreseen_and_dropped() {
    let schema = schema(blocks("set", json!({"type": "string", "labels": ["map", "string"]})), json!([]));
    let prior = value(
        &schema,
        json!({"b": [{"type": "Resource"}, {"type": "External", "labels": {"queue": "a"}}, {"type": "Pods"}, {"type": "Object"}]}),
    );
    let wanted = json!({"type": "External", "labels": {"lb": "a"}});
    let config = value(&schema, json!({"b": [wanted]}));
    let read = value(&schema, json!({"b": [{"type": "", "labels": {}}, wanted]}));

    let foreseen: Vec<_> = setwise::predict_phantoms(&prior, &config)
        .unwrap()
        .sets()
        .map(|(path, set)| (path, set.to_json()))
        .collect();
    assert_eq!(foreseen, [("b".into(), r#"[{"labels":{},"type":""}]"#.into())]);
    assert_eq!(as_json(&setwise::drop_phantoms(&config, &read).unwrap()), json!({"b": [wanted]}));
}

#[test]
fn volume_snapshot_space_of_zero_is_sent_and_checked() {
    let space = json!({"nesting_mode": "single", "attributes": {"percent_snapshot_space": {"type": "number", "optional": true, "computed": true}}});
    let schema =
        schema(json!({"attributes": {"space": {"nested_type": space, "required": true}}}), json!([]));
    let [five, zero] =
        [5, 0].map(|percent| value(&schema, json!({"space": {"percent_snapshot_space": percent}})));

    assert_eq!(
        as_json(setwise::patch(&five, &zero).unwrap().merge_patch()),
        json!({"space": {"percent_snapshot_space": 0}})
    );

    let stored = setwise::refresh(&zero, &five).unwrap();
    let violations: Vec<String> =
        setwise::check(&zero, &stored).unwrap().violations().map(|found| format!("{found:?}")).collect();
    assert_eq!(violations, ["space.percent_snapshot_space: planned 0, applied 5"]);
}

#[test]
fn bucket_access_that_is_wholly_unknown_passes_through_every_operation() {
    let schema = schema(blocks("set", json!({"bucket_name": "string", "permissions": "string"})), json!([]));
    let known = value(&schema, json!({"b": [{"bucket_name": "logs", "permissions": "read_only"}]}));
    let whole = json!({"b": {"$unknown": true}});
    let unknown = value(&schema, whole.clone());

    assert_eq!(as_json(&setwise::propose(&known, &unknown).unwrap()), whole);
    assert_eq!(as_json(&setwise::prune(&unknown).unwrap()), whole);
    assert_eq!(as_json(&setwise::drop_phantoms(&unknown, &known).unwrap()), whole);
    assert_eq!(as_json(&setwise::refresh(&unknown, &known).unwrap()), as_json(&known));
    assert_eq!(
        setwise::diff(&known, &unknown).unwrap().changes().map(|change| change.path()).collect::<Vec<_>>(),
        ["b"]
    );
    assert!(setwise::patch(&known, &unknown).unwrap().is_empty());
    assert!(setwise::check(&unknown, &known).unwrap().is_consistent());
}

#[test]
fn cluster_status_stays_known_when_the_api_answers_empty_for_null() {
    let block = json!({"attributes": {"note": {"type": "string", "optional": true}, "cluster_status": {"type": "string", "computed": true}}});
    let schema = schema(block, json!([]));
    let (prior, config) = (value(&schema, json!({"cluster_status": "creating"})), value(&schema, json!({})));
    let remote = value(&schema, json!({"note": "", "cluster_status": "available"}));
    assert!(setwise::propose(&remote, &config).unwrap().get("cluster_status").unwrap().is_unknown());

    let stored = setwise::refresh(&prior, &remote).unwrap();
    assert_eq!(
        as_json(&setwise::propose(&stored, &config).unwrap()),
        json!({"note": null, "cluster_status": "available"})
    );
}
