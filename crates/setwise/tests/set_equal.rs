//! `Set::equal` compares what Go would hold, not what was written.

use setwise::Schema;
use setwise::sdk::Hasher;

const SCHEMA: &str = r#"{"block_types": {"s": {"nesting_mode": "set", "block": {"attributes": {
    "id": {"type": "string", "computed": true},
    "ratio": {"type": "number", "optional": true, "float": true},
    "tags": {"type": ["map", "string"], "optional": true},
    "zones": {"type": ["set", "string"], "optional": true}}}}}}"#;

#[test]
fn elements_compare_as_go_values() {
    // Equal when handed over directly, and when read from state.
    let cases = [
        ("a float has 64 bits", r#"{"ratio": 0.01}"#, r#"{"ratio": 0.0100000000000000000001}"#, [true, true]),
        ("a nested set drops repeats", r#"{"zones": ["a", "a"]}"#, r#"{"zones": ["a"]}"#, [true, true]),
        ("a CRC is no value", r#"{"zones": ["qgrrqwm"]}"#, r#"{"zones": ["bwjlhwqi"]}"#, [false, false]),
        ("computed values count", r#"{"id": "a"}"#, r#"{"id": "b"}"#, [false, false]),
        ("state fills in zeros", r#"{"ratio": 1, "id": ""}"#, r#"{"ratio": 1}"#, [false, true]),
        ("state drops null entries", r#"{"tags": {"a": null}}"#, r#"{"tags": {}}"#, [false, true]),
    ];
    let schema = Schema::from_json(SCHEMA).unwrap();
    for (rule, a, b, expected) in cases {
        let [a, b] = [a, b].map(|element| schema.read_json(format!(r#"{{"s": [{element}]}}"#)).unwrap());
        let (a, b) = (a.get("s").unwrap(), b.get("s").unwrap());
        let equal = [Hasher::new(a).unwrap().direct(), Hasher::new(a).unwrap()]
            .map(|hasher| hasher.set(a).unwrap().equal(&hasher.set(b).unwrap()).unwrap());
        assert_eq!(equal, expected, "{rule}");
    }
}
