//! Rules are data: the builder, TOML, JSON and serde say the same.

use setwise::sdk::HashField;
use setwise::{Rule, Rules, Spelling, Zero};

const FILE: &str = r#"[[rule]]
resource = "acme_*"
path = 'env."a.b"'
where = { name = "BUILD_ID" }
compare = [{ split = "," }, { replace = '\.$', with = "" }, "ignore-case"]
extra = ["sys/*", "etag"]
implied = { "a b" = [0.1234567890123456789012, 18446744073709551616.0] }
ignore_changes = true

[[rule]]
key = ["name"]
ordered = false
zero = "distinct"
mask = ""
ignore = [["a"], "b"]
hash = [{ field = "port", lookup = { "6" = "tcp" }, members = "sorted", suffix = "\n" }]

[[rule]]
only = [{ name = "app" }, { tier = 2 }]
path = "charset"
compare = { same = [["utf-8", "UTF8"]] }
mask = { null = true }
computed = true
unknown = true
"#;

#[test]
fn rules_survive_every_form() {
    let built = Rules::new()
        .with(
            Rule::at(r#"env."a.b""#)
                .resource("acme_*")
                .only_where(r#"{"name": "BUILD_ID"}"#)
                .compare([Spelling::split(","), Spelling::replace(r"\.$", ""), Spelling::IGNORE_CASE])
                .extra("sys/*")
                .extra("etag")
                .implied(r#"{"a b": [0.1234567890123456789012, 18446744073709551616]}"#)
                .ignore_changes(),
        )
        .with(
            Rule::at("")
                .key(["name"])
                .unordered()
                .zero(Zero::Distinct)
                .ignore(r#"["a"]"#)
                .ignore(r#""b""#)
                .mask("")
                .hash_fields([HashField::new("port").suffix("\n").sorted().lookup("6", "tcp")]),
        )
        .with(
            Rule::at("charset")
                .only(r#"{"name": "app"}"#)
                .only(r#"{"tier": 2}"#)
                .unknown()
                .computed()
                .mask_null()
                .compare(Spelling::same([["utf-8", "UTF8"]])),
        );
    assert_eq!(built.to_toml().unwrap(), FILE);
    let through_json = Rules::from_json(Rules::from_toml(FILE).unwrap().to_json().unwrap()).unwrap();
    assert_eq!(through_json.to_toml().unwrap(), FILE);
}

#[test]
fn rules_can_be_part_of_a_tools_configuration() {
    let json = serde_json::json!({"rule": [{"path": "a", "compare": "ip", "extra": true}]});
    let rules: Rules = serde_json::from_value(json.clone()).unwrap();
    assert_eq!(serde_json::to_value(&rules).unwrap(), json);
    let misspelt = serde_json::from_str::<Rules>(r#"{"rule": [{"pth": "a"}]}"#).unwrap_err();
    assert!(misspelt.to_string().contains("did you mean `path`?"), "{misspelt}");
}

#[test]
fn what_a_file_cannot_hold_is_refused() {
    let error = |rule| Rules::new().with(rule).to_toml().unwrap_err().to_string();
    assert_eq!(
        error(Rule::at("a").compare([Spelling::custom(|_| None)])),
        "rule[0].compare: is a function, which a file cannot hold"
    );
    assert_eq!(
        error(Rule::at("a").ignore(r#"{"b": null}"#)),
        "rule[0].ignore: holds a null, which TOML cannot write; use JSON"
    );
}
