//! Phantom elements, against updates recorded from the Go SDK.

use setwise::Value;

use crate::support::{Case, assert_same};

fn cases() -> Vec<Case> {
    let cases = Case::all(include_str!("../data/phantoms.jsonl"));
    assert_eq!(cases.len(), 44);
    cases
}

fn sets<const N: usize>(case: &Case, keys: [&str; N]) -> (setwise::Schema, [Value; N]) {
    let schema = case.schema();
    let values = keys.map(|key| schema.read_json(format!(r#"{{"s": {}}}"#, case.text(key))).unwrap());
    (schema, values)
}

#[test]
fn dropping_phantoms_leaves_exactly_the_configured_elements() {
    for case in cases() {
        let (_, [config, read, want]) = sets(&case, ["config", "got", "want"]);
        assert_same(&setwise::drop_phantoms(&config, &read).unwrap(), &want, case.text("name"));
    }
}

#[test]
fn the_predicted_phantoms_are_the_recorded_ones() {
    let is_foreseeable = |case: &Case| {
        !case.text("tags").contains("state-func") && !case.text("tags").contains("diff-suppress")
    };
    let foreseeable: Vec<Case> = cases().into_iter().filter(is_foreseeable).collect();
    assert_eq!(foreseeable.len(), 39);
    for case in foreseeable {
        let (schema, [prior, planned, extra]) = sets(&case, ["prior", "planned", "extra"]);
        let phantoms = setwise::predict_phantoms(&prior, &planned).unwrap();
        let predicted = phantoms.sets().next().map_or("[]".into(), |(_, elements)| elements.to_json());
        assert_same(
            &schema.read_json(format!(r#"{{"s": {predicted}}}"#)).unwrap(),
            &extra,
            case.text("name"),
        );
    }
}
