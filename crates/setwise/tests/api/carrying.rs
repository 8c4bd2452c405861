//! A `local` value crosses to an element only if something identifies that element.

use serde_json::{Value as Json, json};

use crate::support::{schema, value};

/// Refreshes a set of blocks whose `attributes` are written `name`, or `name!` if required. Each earlier
/// element has its position as its password. Returns the passwords of the later elements, sorted, and
/// the warning.
fn passwords(attributes: &[&str], before: Json, after: Json) -> (Vec<u64>, String) {
    let mut declared = json!({"password": {"type": "string", "optional": true}});
    for (slot, attribute) in attributes.iter().enumerate() {
        let is_number = before.as_array().unwrap().iter().any(|row| row[slot].is_number());
        let presence = if attribute.ends_with('!') { "required" } else { "optional" };
        declared[attribute.trim_end_matches('!')] =
            json!({"type": if is_number { "number" } else { "string" }, presence: true});
    }
    let block = json!({"block_types": {"b": {"nesting_mode": "set", "block": {"attributes": declared}}}});
    let schema = schema(block, json!([{"path": "b.password", "local": true}]));
    let [prior, remote] = [(before, true), (after, false)].map(|(rows, has_passwords)| {
        let element = |(position, row): (usize, &Json)| {
            let names = attributes.iter().map(|name| name.trim_end_matches('!'));
            let mut element: Json = names.zip(row.as_array().unwrap().iter().cloned()).collect();
            element["password"] = json!(has_passwords.then(|| position.to_string()));
            element
        };
        value(
            &schema,
            json!({"b": rows.as_array().unwrap().iter().enumerate().map(element).collect::<Json>()}),
        )
    });
    let result = setwise::refresh(&prior, &remote).unwrap();
    let elements = result.get("b").unwrap().members();
    let mut carried: Vec<u64> =
        elements.filter_map(|element| element.get("password").unwrap().as_str()?.parse().ok()).collect();
    carried.sort_unstable();
    (carried, result.withheld().iter().map(ToString::to_string).collect())
}

/// Whether the first of `before` hands its password to `edited`, while the others stay as they are.
#[track_caller]
fn crosses(attributes: &[&str], before: Json, edited: Json) -> bool {
    let mut after = before.clone();
    after[0] = edited;
    let others = 1..before.as_array().unwrap().len() as u64;
    let (carried, _) = passwords(attributes, before, after);
    assert!(others.into_iter().all(|other| carried.contains(&other)), "an untouched element lost its own");
    carried.contains(&0)
}

#[test]
fn a_new_account_does_not_get_the_password_of_the_one_that_had_its_role() {
    let before = json!([["billing", "admin"], ["search", "reader"], ["export", "writer"]]);
    let after = json!([["contractor", "admin"], ["search", "reader"], ["export", "writer"]]);
    let (carried, warning) = passwords(&["username!", "role!"], before, after);
    assert_eq!(carried, [1, 2]);
    assert!(warning.ends_with(r#"such as `key = ["username"]` or `key = ["role"]`"#), "{warning}");
}

#[test]
fn a_difference_in_what_could_be_the_identity_withholds() {
    let accounts = || json!([["billing", "admin"], ["search", "reader"], ["export", "writer"]]);
    let cases = [
        ("neither is required", &["who", "role"][..], accounts(), json!(["contractor", "admin"])),
        ("an optional name", &["username", "role!"], accounts(), json!(["contractor", "admin"])),
        ("one name contains the other", &["name!", "role!"], accounts(), json!(["billing-2", "admin"])),
        ("the required text only refers", &["who", "role_arn!"], accounts(), json!(["contractor", "admin"])),
        ("a port", &["port!", "protocol!"], json!([[80, "tcp"], [53, "udp"]]), json!([443, "tcp"])),
        ("an index of zero", &["index", "kind"], json!([[0, "ssd"], [1, "tape"]]), json!([2, "ssd"])),
        (
            "half of a compound name",
            &["name!", "zone!", "target!"],
            json!([["api", "east", "one"], ["www", "east", "two"], ["www", "west", "six"]]),
            json!(["new", "east", "one"]),
        ),
        (
            "one destination for another",
            &["v4", "v6", "gateway"],
            json!([["10.0.0.0/8", null, "first"], ["172.16.0.0/12", null, "second"]]),
            json!([null, "fd00::/8", "first"]),
        ),
    ];
    for (case, attributes, before, edited) in cases {
        assert!(!crosses(attributes, before, edited), "{case}");
    }
}

#[test]
fn agreement_in_the_identity_carries() {
    let accounts = || json!([["billing", "admin"], ["search", "reader"], ["export", "writer"]]);
    let cases = [
        ("a name", &["name", "role!"][..], accounts(), json!(["billing", "auditor"])),
        ("the only required text", &["who!", "role"], accounts(), json!(["billing", "auditor"])),
        (
            "the other text repeats",
            &["who!", "role!"],
            json!([["billing", "admin"], ["search", "admin"], ["export", "writer"]]),
            json!(["billing", "auditor"]),
        ),
        ("a host", &["host!", "port!"], json!([["a.test", 22], ["b.test", 443]]), json!(["a.test", 2222])),
        ("a sole element", &["type!", "age!"], json!([["Delete", 3]]), json!(["Delete", 5])),
    ];
    for (case, attributes, before, edited) in cases {
        assert!(crosses(attributes, before, edited), "{case}");
    }
}

#[test]
fn values_that_identify_only_together_carry() {
    let grid = |weight: u32| {
        (0..36).map(|n| json!([format!("row {}", n / 6), format!("rack {}", n % 6), weight])).collect()
    };
    let (carried, warning) = passwords(&["row", "rack", "weight"], grid(1), grid(2));
    assert_eq!((carried, warning), ((0..36).collect(), String::new()));
}
