//! What each spelling takes as the same, and what it must not.

use serde_json::json;

use crate::{attributes, schema, value};

#[track_caller]
fn assert_classes(compare: &str, classes: &[&[&str]]) {
    let schema =
        schema(&attributes(json!({"v": "string"})), &format!("{{ path = 'v', compare = {compare} }}"));
    let texts =
        classes.iter().enumerate().flat_map(|(class, texts)| texts.iter().map(move |text| (class, text)));
    for (x, a) in texts.clone() {
        for (y, b) in texts.clone() {
            let [left, right] = [a, b].map(|text| value(&schema, &json!({"v": text})));
            assert_eq!(setwise::equivalent(&left, &right).unwrap(), x == y, "{compare}: {a:?} against {b:?}");
        }
    }
}

#[test]
fn durations() {
    assert_classes(
        "'duration'",
        &[
            &["1h", "60m", "3600s", "PT1H", "0.5h30m", "3600000ms", "+1h", "pt60m"],
            &["-1h", "-PT1H"],
            &["1w", "7d", "168h", "P1W", "P7D", "P6DT24H"],
            &["1.5d", "36h"],
            &["0", "0s", "PT0S", "-0s", "P0D"],
            &["1us", "1µs", "1000ns", "PT0.000001S"],
            &["1m", "PT1M"],
            &["P1M", "P0Y1M"],
            &["30d", "P30D"],
            &["P1Y"],
            &["P12M"],
            &["365d"],
            &["1M"],
            &["3600"],
            &["1.0000000001ns"],
            &["1ns"],
            &["P"],
            &["PT"],
            &["h"],
            &[""],
        ],
    );
}

#[test]
fn times() {
    assert_classes(
        "'time'",
        &[
            &["2030-06-30T23:59:59Z", "2030-07-01T01:59:59.000+02:00", "2030-06-30t23:59:59z"],
            &["2030-06-30T23:59:60Z"],
            &["2030-07-01T00:00:00Z"],
            &["2030-07-01T00:00:00.0000000001Z"],
            &["2030-07-01T00:00:00"],
            &["2030-07-01"],
        ],
    );
}

#[test]
fn addresses() {
    assert_classes(
        "'ip'",
        &[
            &["10.0.0.1", "10.0.0.1/32"],
            &["10.0.0.1/24"],
            &["10.0.0.0/24"],
            &["010.0.0.1"],
            &["::ffff:10.0.0.1", "::FFFF:a00:1/128"],
            &["10.0.0.1/33"],
        ],
    );
}

#[test]
fn numbers() {
    assert_classes(
        "'number'",
        &[
            &["1", "1.0", "1e0", "10e-1"],
            &["9007199254740993"],
            &["9007199254740992"],
            &["0x1"],
            &["0", "-0.0"],
            &[""],
        ],
    );
    assert_classes("'float32'", &[&["0.1", "0.10000000149011612"], &["0.10000001"], &["1e39"], &["1e40"]]);
    assert_classes(
        "'quantity'",
        &[
            &["1Gi", "1024Mi", "1073741824"],
            &["1G", "1000M", "1e9"],
            &["0.5", "500m", ".5"],
            &["500M"],
            &["1.5Ki", "1536"],
            &["1K"],
            &["1k"],
            &["1E", "1e18"],
            &["m"],
            &["0"],
        ],
    );
}

#[test]
fn separated_lists_and_replacements() {
    assert_classes(r"{ replace = '^(\d+)$', with = '$1s$$' }", &[&["30", "30s$"], &["40"]]);
    assert_classes("{ split = ',' }", &[&["a,b", "b , a"], &["a,b,"], &["a,a,b"], &["ab"]]);
    assert_classes("[{ split = ',' }, 'ip']", &[&["10.0.0.1,::1", "::1/128, 10.0.0.1/32"], &["10.0.0.1"]]);
    assert_classes("[{ split = ',' }, { replace = ';', with = ',' }]", &[&["a;b"], &["a,b"]]);
    assert_classes(r"{ replace = '^(\w+)-\d+$', with = '${1}' }", &[&["web-1", "web-22", "web"], &["db-1"]]);
}

#[test]
fn what_servers_drop_or_rename() {
    assert_classes(
        "'seconds'",
        &[&["24h", "86400", "86400s", "P1D"], &["86400m"], &["1.5", "1500ms"], &["."]],
    );
    assert_classes("'semicolon'", &[&["a; b", "a; b;", "a; b ;\n"], &["a b"], &["a; b';'"]]);
    assert_classes(
        "'unquote'",
        &[&["a", "\"a\"", "'a'", "`a`"], &["\"a'"], &["'\"a\"'"], &["\"a\".\"b\""], &["a\".\"b"], &["'"]],
    );
    assert_classes(
        "{ same = [['utf-8', 'UTF8'], ['int', 'integer']] }",
        &[&["utf-8", "UTF8"], &["utf8"], &["int", "integer"]],
    );
    assert_classes("['ignore-case', { same = [['utf-8', 'UTF8']] }]", &[&["UTF-8", "utf8"], &["LATIN1"]]);
    assert_classes("[{ split = ',' }, { same = [['r', 'read']] }]", &[&["w,r", "read, w"], &["r"]]);
}

#[test]
fn a_policy_reads_only_its_own_grammar() {
    let statement = |part: &str| format!(r#"{{"Statement": {{{part}}}}}"#);
    let condition = |values: &str| statement(&format!(r#""Condition": {{"Bool": {{"k": {values}}}}}"#));
    let is_same = |a: &str, b: &str, same: bool| match same {
        true => assert_classes("'policy'", &[&[a, b]]),
        false => assert_classes("'policy'", &[&[a], &[b]]),
    };
    is_same(&condition("false"), &condition(r#"["false"]"#), true);
    is_same(&condition("[1.2, 3]"), &condition(r#"["3", "1.2"]"#), true);
    is_same(&condition("false"), &condition(r#""true""#), false);
    is_same(&statement(r#""Sid": 1"#), &statement(r#""Sid": "1""#), false);
    for holder in [
        r#""Principal": CALL"#,
        r#""Principal": {"AWS": CALL}"#,
        r#""Action": [CALL]"#,
        r#""Condition": CALL"#,
        r#""Condition": {"Bool": CALL}"#,
        r#""Condition": {"Bool": {"k": CALL}}"#,
    ] {
        let with =
            |arguments: &str| statement(&holder.replace("CALL", &format!(r#"{{"Fn::If": {arguments}}}"#)));
        is_same(&with(r#"["c", "a", "b"]"#), &with(r#"["c", "b", "a"]"#), false);
    }
}

#[test]
fn yaml_that_readers_disagree_on_equals_only_itself() {
    let cases = [
        ("1e3", "1000"),
        ("1.0e3", "1000"),
        ("0X1F", "31"),
        ("0B11", "3"),
        ("0_x1F", "31"),
        ("-.5", "-0.5"),
        ("1_000", "1000"),
        ("tRUE", "true"),
        ("2030-01-01", "2030-1-1"),
        ("2030-01-01T00:00:00Z", "2030-01-01 00:00:00"),
    ];
    for (text, reading) in cases {
        let [plain, spaced, quoted, read] =
            [format!("a: {text}"), format!("a:  {text}"), format!("a: '{text}'"), format!("a: {reading}")];
        assert_classes("'yaml'", &[&[&plain, &spaced], &[&quoted], &[&read]]);
    }
    assert_classes(
        "'yaml'",
        &[&["a: 1.0e+3", "a: 1000"], &["on: 1", "{on: 1}"], &["'on': 1"], &["80: 1", "'80': 1"]],
    );
}

#[test]
fn policies() {
    assert_classes(
        "'policy'",
        &[
            &[
                r#"{"Statement": {"NotAction": "a", "NotPrincipal": {"AWS": ["x", "y"]}}}"#,
                r#"{"Statement": [{"NotAction": ["a"], "NotPrincipal": {"AWS": ["y", "x"]}}]}"#,
            ],
            &[r#"{"Statement": {"Action": "a", "NotPrincipal": {"AWS": ["x", "y"]}}}"#],
            &[r#"{"Statement": {"Principal": "*"}}"#, r#"{"Statement": {"Principal": ["*"]}}"#],
            &[r#"{"Statement": {"Principal": {"AWS": "*"}}}"#],
            &[r#"{"Other": ["a", "b"]}"#],
            &[r#"{"Other": ["b", "a"]}"#],
        ],
    );
}

#[test]
fn yaml() {
    assert_classes(
        "'yaml'",
        &[
            &[
                "a: {x: 1}\nb: {x: 1, z: 2}",
                "a: &d\n  x: 1.0\nb:\n  <<: *d\n  z: 2\n",
                r#"{"b": {"z": 2, "x": 1}, "a": {"x": 1}}"#,
            ],
            &["a: true", "a: True"],
            &["a: 'true'", "a: !!str true"],
            &["a: no", "a:   no # Norway"],
            &["a: 'no'"],
            &["a: false"],
            &["a: 0755"],
            &["a: 755"],
            &["a: '0755'"],
            &["a: !Ref b", "a: !Ref 'b'"],
            &["a: !%21t b"],
            &["a: !%21t 'b'"],
            &["a: !!t b"],
            &["a: !Sub b"],
            &["a: b", "---\na: b\n...\n", "\u{feff}a: b\r\n"],
            &["a: b\n---\nc: d"],
            &["a: b\n---\nc: e"],
            &["- a: b\n- c: d"],
            &["a: c\na: b"],
        ],
    );
}

#[test]
fn what_would_take_too_long_is_compared_as_it_is() {
    let mut bomb = String::from("a0: &a0 [x, x]\n");
    (1..60).for_each(|n| bomb.push_str(&format!("a{n}: &a{n} [*a{}, *a{}]\n", n - 1, n - 1)));
    let deep = "[".repeat(5000) + &"]".repeat(5000);
    assert_classes("'yaml'", &[&[&bomb], &[&format!("{bomb}\n")], &[&deep], &[&format!("{deep} ")]]);
    let many = "A ".repeat(20_000);
    assert_classes("{ replace = ' +', with = ' ' }", &[&[&many], &[&format!("{many} ")]]);
}

#[test]
fn text_that_a_spelling_empties_is_the_same_as_null() {
    let schema = schema(
        &attributes(json!({"v": "string", "n": "string"})),
        "{ path = 'v', compare = 'trim' }, { path = 'n', compare = 'number' }",
    );
    let is_null = |json| setwise::equivalent(&value(&schema, &json), &value(&schema, &json!({}))).unwrap();
    assert!(is_null(json!({"v": " \n"})));
    assert!(!is_null(json!({"n": "0"})));
}
