//! The three forms of a patch.

use serde_json::{Value as Json, json};

use crate::support::{as_json, schema, value};

fn forms(rules: Json, prior: Json, planned: Json) -> (Json, Json, Json) {
    let optional = |kind: Json| json!({"type": kind, "optional": true});
    let block = json!({"attributes": {
        "etag": {"type": "string", "computed": true},
        "size": optional(json!("number")),
        "tags": optional(json!(["map", "string"])),
        "disk": optional(json!(["object", {"kind": "string", "iops": "number"}])),
        "rules": optional(json!(["set", ["object", {"name": "string", "port": "number"}]])),
        "zones": optional(json!(["list", "string"])),
    }});
    let schema = schema(block, rules);
    let (prior, planned) = (value(&schema, prior), value(&schema, planned));
    let patch = setwise::patch(&prior, &planned).unwrap();
    assert_eq!(patch.is_empty(), as_json(patch.merge_patch()) == json!({}));
    (
        as_json(patch.merge_patch()),
        serde_json::from_str(&patch.to_json_patch()).unwrap(),
        json!(patch.update_mask()),
    )
}

#[test]
fn a_merge_patch_sends_zeros_and_removals_and_nothing_else() {
    let unknown = json!({"$unknown": true});
    let cases = [
        ("null to zero is sent", json!({}), json!({"size": 0}), json!({"size": 0})),
        ("zero to null is not", json!({"size": 0}), json!({}), json!({})),
        ("a removal is null", json!({"size": 5}), json!({}), json!({"size": null})),
        ("an unknown is left out", json!({"size": 5}), json!({"size": unknown}), json!({})),
        ("so is a computed-only value", json!({"etag": "1"}), json!({"etag": "2"}), json!({})),
        (
            "a map goes by key",
            json!({"tags": {"a": "1", "b": "2"}}),
            json!({"tags": {"b": "2", "c": ""}}),
            json!({"tags": {"a": null, "c": ""}}),
        ),
        ("a new object has no nulls", json!({}), json!({"disk": {"iops": 0}}), json!({"disk": {"iops": 0}})),
        (
            "a reordered set is unchanged",
            json!({"rules": [{"port": 1}, {"port": 2}]}),
            json!({"rules": [{"port": 2}, {"port": 1}]}),
            json!({}),
        ),
        (
            "an array goes whole",
            json!({"zones": ["a", "b"]}),
            json!({"zones": ["b", "a"]}),
            json!({"zones": ["b", "a"]}),
        ),
        ("but never without a member", json!({"zones": ["a"]}), json!({"zones": ["b", unknown]}), json!({})),
        (
            "null to zero inside an element sends its array",
            json!({"rules": [{"name": "a"}]}),
            json!({"rules": [{"name": "a", "port": 0}]}),
            json!({"rules": [{"name": "a", "port": 0}]}),
        ),
    ];
    for (case, prior, planned, want) in cases {
        assert_eq!(forms(json!([]), prior, planned).0, want, "{case}");
    }
}

#[test]
fn zero_to_null_is_sent_where_they_are_distinct() {
    assert_eq!(
        forms(json!([{"path": "size", "zero": "distinct"}]), json!({"size": 0}), json!({})).0,
        json!({"size": null})
    );
}

#[test]
fn the_json_patch_and_the_update_mask_name_the_same_edits() {
    let prior = json!({"size": 5, "disk": {"kind": "ssd", "iops": 9}, "tags": {"a/b": "1"}});
    let planned = json!({"disk": {"kind": "ssd", "iops": 0}, "tags": {"a/b": "2"}, "zones": ["a"]});
    let (_, operations, mask) = forms(json!([]), prior, planned);
    let expected = json!([
        {"op": "replace", "path": "/disk/iops", "value": 0},
        {"op": "remove", "path": "/size"},
        {"op": "replace", "path": "/tags/a~1b", "value": "2"},
        {"op": "add", "path": "/zones", "value": ["a"]},
    ]);
    assert_eq!(operations, expected);
    assert_eq!(mask, json!(["disk.iops", "size", "tags.`a/b`", "zones"]));
}
