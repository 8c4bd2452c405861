//! Copies of secrets that are encoded, or that come out of a secret document.

use std::io::Write;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use serde_json::{Value as Json, json};

use crate::support::{Sandbox, attributes, update};
use crate::wired::{Wired, report};

const SECRET: &str = "hunter two/p@ss+é?>";

/// Whether `copy` is hidden in one resource, when another has `secret` marked.
fn is_hidden(secret: &str, copy: &str) -> bool {
    let sandbox = Wired::default()
        .change("vault.it", "no-op", json!({"value": secret}), json!({"value": secret}))
        .with(&["change", "after_sensitive"], json!({"value": true}))
        .change("host.it", "update", json!({"data": "old"}), json!({"data": copy}))
        .sandbox();
    let change = &report(&sandbox, "")["resources"][0]["changes"][0];
    assert_eq!(change["attribute"], "data");
    change["after"] == Json::Null
}

fn encodings(text: &str) -> Vec<String> {
    let base64 = |bytes: &[u8]| BASE64_STANDARD.encode(bytes);
    let percent = |text: &str, space: &str| -> String {
        let escape = |byte: u8| match byte {
            b' ' => space.into(),
            _ if byte.is_ascii_alphanumeric() => char::from(byte).into(),
            _ => format!("%{byte:02x}"),
        };
        text.bytes().map(escape).collect()
    };
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    gzip.write_all(text.repeat(3).as_bytes()).unwrap();
    let plain = base64(text.as_bytes());
    let lines: Vec<&str> = plain.as_bytes().chunks(9).map(|line| str::from_utf8(line).unwrap()).collect();
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let hex = |text: &str| -> String { text.bytes().map(|byte| format!("{byte:02x}")).collect() };
    vec![
        hex(text),
        format!("0xA{}", hex(text).to_uppercase()),
        hex(&plain),
        base64(hex(text).as_bytes()),
        format!("prefix{plain}"),
        format!("a/{}", BASE64_URL_SAFE_NO_PAD.encode(text)),
        json!({"file": format!("content: |\r\n    {}", lines.join("\r\n    "))}).to_string(),
        base64(json!({"inner": plain}).to_string().as_bytes()),
        base64(&gzip.finish().unwrap()),
        base64(&utf16),
        percent(&plain, "+"),
        percent(text, "+"),
        percent(&percent(text, "+"), "+"),
        base64(percent(text, "%20").as_bytes()),
    ]
}

#[test]
fn an_encoded_copy_is_hidden_at_every_alignment_and_other_text_is_not() {
    for prefix in ["", "#", "#!", "#!/bin/sh\nexport P="] {
        for copy in encodings(&format!("{prefix}{SECRET}; run")) {
            assert!(is_hidden(SECRET, &copy), "{copy}");
        }
    }
    for other in encodings("hunter three/p@ss+é?>; run") {
        assert!(!is_hidden(SECRET, &other), "{other}");
    }
}

#[test]
fn the_secrets_in_a_secret_are_hidden_and_its_ordinary_words_are_not() {
    let yaml = "stage: production\ndb:\n  password: correct-horse\n  url: Xk29fLq0\nenv:\n- {name: API_TOKEN, value: battery-staple}\n";
    let policy = json!({"Version": "2012-10-17", "Statement": {"Effect": "Allow", "Action": "sts:AssumeRole",
        "Condition": {"StringEquals": {"sts:ExternalId": "partner-code"}}}});
    let cases: [(&str, &[&str], &[&str]); 5] = [
        (yaml, &["correct-horse", "Xk29fLq0", "battery-staple"], &["production", "API_TOKEN"]),
        ("REGION=eu-west-1\nDB_PASSWORD='correct-horse'\n", &["correct-horse"], &["eu-west-1"]),
        ("postgres://app:correct%20horse@db.example.com/orders", &["correct horse"], &["db.example.com"]),
        ("Y29ycmVjdC1ob3JzZQ==", &["correct-horse"], &[]),
        (&policy.to_string(), &["partner-code"], &["2012-10-17", "sts:AssumeRole"]),
    ];
    for (secret, hidden, shown) in cases {
        for part in hidden.iter().chain(shown) {
            assert_eq!(
                is_hidden(secret, &json!({"echo": part}).to_string()),
                hidden.contains(part),
                "{part}"
            );
        }
    }
}

#[test]
fn a_password_among_other_words_is_hidden_and_those_words_are_not() {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    gzip.write_all(b"password: correct-horse\nstage: production\n").unwrap();
    let secrets = [
        "host=db port=5432 dbname=production user=app password=correct-horse sslmode=require",
        "cache:6380,password=correct-horse,name=production",
        "[db]\npassword = \"correct-horse\" # production\n",
        "<db><password>correct-horse</password><stage>production</stage></db>",
        "run --password correct-horse --stage production",
        "run --password=correct-horse --stage=production",
        r#"{"args": ["--password", "correct-horse", "production"]}"#,
        r#"{"file": "password: correct-horse", "stage": "production"}"#,
        "app:correct-horse@tcp(db:3306)/production",
        "Bearer correct-horse",
        &BASE64_STANDARD.encode("production:correct-horse"),
        &BASE64_STANDARD.encode(gzip.finish().unwrap()),
    ];
    for secret in secrets {
        assert!(is_hidden(secret, "is correct-horse") && !is_hidden(secret, "is production"), "{secret}");
    }
}

#[test]
fn a_quoted_or_indented_copy_is_hidden() {
    let copies = [
        "<p>it&#39;s&lt;$1&amp;2</p>",
        r"'it'\''s<$1&2'",
        r#"'it'"'"'s<$1&2'"#,
        r"it\'s\<\$1\&2",
        "p: 'it''s<$1&2'",
    ];
    for copy in copies {
        assert!(
            is_hidden("it's<$1&2", copy) && is_hidden("it's<$1&2", &BASE64_STANDARD.encode(copy)),
            "{copy}"
        );
        assert!(!is_hidden("it's<$1&3", copy), "{copy}");
    }
    for copy in ["text: |\n  one line\n    and another\n", "one line\r\n  and another"] {
        assert!(is_hidden("one line\n  and another", copy), "{copy}");
    }
}

#[test]
fn a_resource_that_echoes_its_own_document_hides_even_a_short_secret() {
    let side = |status: &str| json!({"values": "password: abc\nstage: production\n", "stage": "production", "status": status});
    let sandbox = Wired::default()
        .change("release.it", "update", side("{}"), side(r#"{"password": "abc"}"#))
        .with(&["change", "after_sensitive"], json!({"values": true}))
        .sandbox();
    assert!(sandbox.exits(0, "explain plan.json").contains("~ status  (sensitive)"));
}

#[test]
fn no_command_prints_a_write_only_value() {
    let schema = json!({"attributes": {"token": {"type": "string", "optional": true, "write_only": true}}});
    let sandbox = Sandbox::new()
        .json("schema.json", &schema)
        .json("a.json", &json!({"token": "SECRET-a"}))
        .json("b.json", &json!({"token": "SECRET-b"}));
    let two = ["diff", "patch", "refresh", "propose", "drop-phantoms", "check"]
        .map(|name| format!("{name} a.json b.json"));
    for command in two.iter().map(String::as_str).chain(["prune a.json"]) {
        let printed = sandbox
            .exits(i32::from(command.starts_with("check")), &format!("{command} --schema schema.json"));
        assert!(!printed.contains("SECRET"), "{command}: {printed}");
    }
    assert!(
        sandbox.exits(0, "diff a.json b.json --schema schema.json --show-sensitive").contains("SECRET-b")
    );
}

#[test]
fn a_copy_of_a_write_only_literal_is_hidden() {
    let mut block = attributes(json!({"url": "string"}));
    let login = json!({"attributes": {"token": {"type": "string", "optional": true, "write_only": true}}});
    block["block_types"] = json!({"login": {"nesting_mode": "list", "block": login}});
    let change = update(json!({"url": "a"}), json!({"url": "db://SECRET-literal@host"}), json!({}));
    let sandbox = Sandbox::with_resources(block, json!([change]));
    assert!(sandbox.explain("").contains("SECRET"));
    let sandbox =
        sandbox.with_expressions(json!({"login": [{"token": {"constant_value": "SECRET-literal"}}]}));
    assert!(sandbox.explain("").contains("~ url  (sensitive)"));
}
