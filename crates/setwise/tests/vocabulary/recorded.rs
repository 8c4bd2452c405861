//! A symptom and a guard from each of many public reports.

use serde_json::{Value as Json, json};
use setwise::{Rules, Schema};

use crate::value;

#[test]
fn each_symptom_goes_and_each_real_change_stays() {
    let cases: Vec<Json> =
        include_str!("../data/rules.jsonl").lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(cases.len(), 94);
    for case in cases {
        let read = Rules::from_json(json!({"rule": case["rules"]}).to_string()).unwrap();
        let rules = Rules::from_toml(read.to_toml().unwrap()).unwrap();
        let schema = Schema::from_json(case["schema"].to_string()).unwrap().with_rules(&rules).unwrap();
        let [a, b] = [0, 1].map(|side| value(&schema, &case["inputs"][side]));
        let result = match case["op"].as_str().unwrap() {
            "refresh" => setwise::refresh(&a, &b).unwrap(),
            "propose" => setwise::propose(&a, &b).unwrap(),
            _ => {
                let diff: Json = setwise::diff(&a, &b).unwrap().to_json().parse().unwrap();
                let summary = |changes: &Json| -> Vec<Json> {
                    changes
                        .as_array()
                        .unwrap()
                        .iter()
                        .map(|c| json!([c["op"], c["attribute"], c["before"], c["after"]]))
                        .collect()
                };
                assert_eq!(summary(&diff["changes"]), summary(&case["want"]), "{}", case["name"]);
                continue;
            }
        };
        let want = value(&schema, &case["want"]);
        let difference = setwise::diff(&result, &want).unwrap().show_sensitive();
        assert_eq!(difference.to_json(), r#"{"changes":[],"noise":[]}"#, "{}", case["name"]);
    }
}
