use serde_json::{Value as Json, json};
use setwise::lifecycle::{check_names, check_rules, named_types};

use crate::support::{block, rules};

const TYPES: [&str; 3] = ["acme_disk", "acme_thing", "other_thing"];

#[test]
fn a_star_names_many_types() {
    let named = |resource| named_types(&rules(json!([{"resource": resource, "zero": "same"}])), TYPES);
    assert_eq!(named("*_thing"), ["acme_thing", "other_thing"]);
    assert_eq!(named("acme.disk"), [""; 0]);
}

#[test]
fn a_providers_own_rule_must_name_one_of_its_types() {
    let check = |resource| check_names(&rules(json!([{"resource": resource, "zero": "same"}])), &TYPES);
    assert!(check("acme_*").is_ok());
    assert_eq!(
        check("acme_disc").unwrap_err().to_string(),
        r#"rule[0].resource: the provider has no resource type "acme_disc"; did you mean `acme_disk`?"#
    );
}

#[test]
fn a_path_must_be_in_some_type_that_its_rule_names() {
    let thing = block();
    let check = |rule: Json| {
        let types = [("acme_disk", &b"{}"[..]), ("acme_thing", thing.as_bytes())];
        check_rules(&rules(json!([rule])), types).map_err(|error| error.path())
    };
    assert_eq!(check(json!({"resource": "acme_*", "path": "label", "local": true})), Ok(()));
    assert_eq!(check(json!({"resource": "elsewhere", "path": "lable", "local": true})), Ok(()));
    for (resource, path) in [("acme_*", "lable"), ("acme_thing", "lable"), ("acme_disk", "label")] {
        let fault = check(json!({"resource": resource, "path": path, "local": true}));
        assert_eq!(fault, Err("rule[0].path".into()), "{resource}");
    }
    assert_eq!(
        check(json!({"resource": "*", "path": "label", "stable": true})),
        Err("rule[0].stable".into())
    );
}
