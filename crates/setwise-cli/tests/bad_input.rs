//! Bad input gets exit code 2, no output, and a message that names the file and the cause.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use setwise_cli::{Format, OutputStyle, Source, explain};

const BLOCK: &str = r#"{"attributes": {
    "any": {"type": "dynamic", "optional": true},
    "ports": {"type": ["list", "number"], "optional": true},
    "s": {"type": ["set", ["list", "string"]], "optional": true},
    "sets": {"type": ["map", ["list", ["set", "bool"]]], "optional": true}},
  "block_types": {"input": {"nesting_mode": "list", "block": {"attributes": {"any": {"type": "dynamic"}}}}}}"#;

fn schema_file() -> String {
    format!(
        r#"{{"format_version": "1.0", "provider_schemas": {{"p": {{"resource_schemas": {{"t": {{"block": {BLOCK}}}}}}}}}}}"#
    )
}

/// Runs in a directory that holds `in.json`, `schema.json` and `empty.json`, whose value is `{}`.
/// Returns the output, or the message of a refusal.
fn run(arguments: &str, input: impl AsRef<[u8]>) -> Result<String, String> {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("in.json"), input).unwrap();
    fs::write(directory.path().join("schema.json"), schema_file()).unwrap();
    fs::write(directory.path().join("empty.json"), "{}").unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_setwise"));
    let output = command.args(arguments.split(' ')).current_dir(&directory).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    match output.status.code() {
        Some(0) => Ok(stdout),
        Some(2) if stdout.is_empty() => Err(stderr),
        _ => panic!("{}: {stderr}", output.status),
    }
}

#[track_caller]
fn assert_refused(arguments: &str, input: impl AsRef<[u8]>, cause: &str) {
    let message = run(arguments, input).expect_err(cause);
    assert!(
        message.starts_with("error: in.json: ") && message.contains(cause),
        "{arguments}: {message:.400}"
    );
}

const EXPLAIN: &str = "explain in.json --schema schema.json";
const HASH: &str = "hash --schema schema.json in.json";
const DIFF: &str = "diff --schema schema.json empty.json in.json";
const WITH_SCHEMA: &str = "prune --schema in.json empty.json";
const WITH_RULES: &str = "prune --schema schema.json --rules in.json empty.json";

fn resource(change: &str) -> String {
    format!(
        r#"{{"address": "t.r", "type": "t", "provider_name": "p", "change": {{"actions": ["update"], {change}}}}}"#
    )
}

fn plan_of(resources: &str) -> String {
    format!(r#"{{"format_version": "1.2", "resource_changes": [{resources}]}}"#)
}

fn plan(change: &str) -> String {
    plan_of(&resource(change))
}

fn state(resource: Value) -> String {
    json!({"version": 4, "serial": 1, "lineage": "l", "resources": [resource]}).to_string()
}

/// Each reader, with a document that it accepts.
fn documents() -> [(&'static str, String); 5] {
    [
        (EXPLAIN, plan(r#""before": {}, "after": {"ports": [1]}"#)),
        (HASH, state(json!({"type": "t", "name": "r", "instances": [{"attributes": {}}]}))),
        (DIFF, r#"{"ports": [1]}"#.into()),
        (WITH_SCHEMA, schema_file()),
        (WITH_RULES, r#"{"rule": [{"path": "ports", "ordered": false}]}"#.into()),
    ]
}

#[test]
fn truncated_and_concatenated_files() {
    for (arguments, document) in documents() {
        assert!(run(arguments, &document).is_ok(), "{arguments}");
        assert_refused(arguments, &document[..document.len() - 1], "it looks truncated");
        assert_refused(arguments, document.repeat(2), "expected one document");
        assert_refused(arguments, [document.as_bytes(), b"\xff"].concat(), "not UTF-8");
    }
}

#[test]
fn empty_files() {
    for arguments in [EXPLAIN, HASH, DIFF, WITH_SCHEMA] {
        assert_refused(arguments, "", "empty: expected JSON");
    }
    assert_eq!(
        run(WITH_RULES, ""),
        run("prune --schema schema.json empty.json", ""),
        "no rules are valid TOML"
    );
}

#[test]
fn repeated_keys() {
    let cases = [
        (DIFF, r#"{"ports": [], "ports": [1]}"#.into()),
        (DIFF, r#"{"any": {"é": 1, "e\u0301": 2}}"#.into()),
        (EXPLAIN, plan(r#""before": {}, "before": {"ports": [1]}"#)),
        (EXPLAIN, plan(r#""before": {}, "after": {"ports": [], "ports": [1]}"#)),
        (EXPLAIN, r#"{"format_version": "1.2", "resource_changes": [], "resource_changes": []}"#.into()),
        (HASH, r#"{"version": 4, "serial": 1, "lineage": "l", "resources": [], "resources": []}"#.into()),
        (WITH_SCHEMA, r#"{"attributes": {"a": {"type": "bool"}, "a": {"type": "string"}}}"#.into()),
        (WITH_RULES, r#"{"rule": [{"path": "s", "path": "ports", "local": true}]}"#.to_owned()),
    ];
    for (arguments, document) in cases {
        assert_refused(arguments, document, "a key is repeated");
    }
}

#[test]
fn a_later_major_version_is_refused_and_a_later_minor_one_read() {
    let documents = [
        (EXPLAIN, r#"{"format_version": "@", "resource_changes": [], "new": 1}"#.to_owned()),
        (HASH, r#"{"format_version": "@", "values": {}, "new": 1}"#.into()),
        (WITH_SCHEMA, schema_file().replace("1.0", "@")),
    ];
    for (arguments, document) in documents {
        assert_refused(
            arguments,
            document.replace('@', "2.0"),
            "format_version: major version 2 is not supported",
        );
        assert!(run(arguments, document.replace('@', "1.99")).is_ok(), "{arguments}");
    }
}

#[test]
fn a_mask_of_unknowns_must_fit() {
    for mask in
        [r#"{"ports": [false, true]}"#, r#"{"ports": {"k": true}}"#, r#"{"ports": [[true]]}"#, "[true]"]
    {
        let change = format!(r#""before": {{}}, "after": {{"ports": [1]}}, "after_unknown": {mask}"#);
        assert_refused(EXPLAIN, plan(&change), "the mask of unknowns does not fit its value");
    }
    let change = r#""before": {}, "after": {"ports": [1]}, "after_unknown": {"any": true, "ports": 1}"#;
    assert_refused(EXPLAIN, plan(change), "t.r: after_unknown[*]: expected a mask of bools, found a number");
}

#[test]
fn a_mask_of_secrets_that_does_not_fit_hides_all_that_it_could_mean() {
    for mask in
        [r#"{"ports": [false, true]}"#, r#"{"ports": {"k": true}}"#, r#"{"ports": [[true]]}"#, "[true]"]
    {
        let change = format!(r#""before": {{}}, "after": {{"ports": [8443]}}, "after_sensitive": {mask}"#);
        let text = run(EXPLAIN, plan(&change)).unwrap();
        assert!(text.contains("(sensitive)") && !text.contains("8443"), "{mask}: {text}");
    }
}

#[test]
fn a_value_must_fit_its_schema() {
    assert_refused(DIFF, r#"{"ports": [1, "a"]}"#, "ports[1]: expected a number, found a string");
    assert_refused(DIFF, r#"{"port": []}"#, "port: not in the schema; did you mean `ports`?");
    assert_refused(EXPLAIN, plan(r#""before": {}, "after": 1"#), "t.r: after: expected an object or null");
    let text = run(EXPLAIN, plan(r#""before": {"ports": "a"}, "after": {"ports": "b"}"#)).unwrap();
    assert!(text.contains(r#""a" -> "b""#) && text.contains("Read t without its schema"), "{text}");
}

#[test]
fn an_unreadable_secret_fails_the_plan_although_its_resource_is_not_shown() {
    let quiet =
        plan(r#""before": {"any": 1, "any": 2}, "before_sensitive": true"#).replace("update", "no-op");
    assert_refused(EXPLAIN, quiet, "t.r: before.any: a key is repeated");
}

#[test]
fn a_state_file_gives_each_dynamic_value_with_its_type() {
    let attributes = json!({
        "any": {"value": [1], "type": ["list", "number"]},
        "input": {"value": [{"any": {"value": 1}}], "type": ["tuple", [["object", {"any": ["map", "number"]}]]]},
        "s": [["a;b"], ["a", "b"]],
    });
    let stored = state(json!({"type": "t", "name": "r", "instances": [{"attributes": attributes}]}));
    let report: Value =
        serde_json::from_str(&run(&format!("{HASH} --format json"), stored).unwrap()).unwrap();
    assert_eq!((&report["skipped"], &report["sets"][0]["path"]), (&json!([]), &json!("s")));
}

#[test]
fn too_large_a_file_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((1 << 30) + 1).unwrap();
    let message = run(&format!("explain {}", file.path().display()), "").unwrap_err();
    assert!(message.contains("past the input size limit of 1073741824 bytes"), "{message}");
}

fn joined(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(",")
}

#[test]
fn plans_past_a_limit() {
    let deep =
        |levels: usize| plan(&format!(r#""after": {{"any": {}{}}}"#, "[".repeat(levels), "]".repeat(levels)));
    assert!(run(EXPLAIN, deep(127)).is_ok());
    assert_refused(EXPLAIN, deep(128), "past the nesting limit of 128 levels");
    assert_refused(EXPLAIN, deep(100_000), "past the JSON nesting limit of 200 levels");

    let paths = joined((1 << 20) + 1, |_| "[]".into());
    assert_refused(EXPLAIN, plan(&format!(r#""replace_paths": [{paths}]"#)), "past the list length limit");
    let keys = joined((1 << 20) + 1, |_| r#""":0"#.into());
    assert_refused(EXPLAIN, format!("{{{keys}}}"), "past the list length limit");

    let secrets = joined(70_000, |index| format!(r#""{index:064}""#));
    let change = format!(r#""after": {{"any": [{secrets}]}}, "after_sensitive": true"#);
    assert_refused(EXPLAIN, plan(&change), "past the secret size limit of 4194304 bytes");

    let providers =
        joined(17, |index| resource(r#""after": {}"#).replace(r#""p""#, &format!(r#""p{index}""#)));
    let message = run(EXPLAIN, plan_of(&providers)).unwrap_err();
    assert!(message.contains("t: past the provider count limit of 16"), "{message}");
}

#[test]
fn a_long_name_above_many_places() {
    const TOO_LONG: &str = "past the total path size limit of 268435456 bytes";
    let name = "n".repeat(100_000);
    let entries = |value: u8| {
        format!(r#"{{"any": {{"{name}": {{{}}}}}}}"#, joined(5000, |i| format!(r#""k{i}": {value}"#)))
    };
    assert_refused(EXPLAIN, plan(&format!(r#""before": {}, "after": {}"#, entries(1), entries(2))), TOO_LONG);
    assert_refused(
        HASH,
        format!(r#"{{"sets": {{"{name}": [{}]}}}}"#, joined(5000, |_| "[]".into())),
        TOO_LONG,
    );
    assert_refused(
        HASH,
        state(json!({"type": "t", "name": name, "instances": vec![json!({}); 5000]})),
        TOO_LONG,
    );
    let calls = json!({&name: {"module": {"resources": vec![json!({}); 5000]}}});
    let configured =
        json!({"format_version": "1.2", "configuration": {"root_module": {"module_calls": calls}}});
    assert_refused(EXPLAIN, configured.to_string(), TOO_LONG);

    // Without a schema this is taken for a nested block, whose name goes before each attribute.
    let created =
        plan(&format!(r#""after": {{"{name}": [{{{}}}]}}"#, joined(5000, |i| format!(r#""k{i}": 1"#))));
    assert_eq!(
        run("explain in.json", created).unwrap().replace(['\n', ' ', '↪'], "").matches(&name).count(),
        1
    );
}

#[test]
fn resources_that_each_fit_cannot_together_make_endless_output() {
    let name = "k".repeat(100_000);
    let side =
        |number: u8| format!(r#"{{"{name}": {{{}}}}}"#, joined(500, |i| format!(r#""k{i}": {number}"#)));
    let change = resource(&format!(r#""before": {}, "after": {}"#, side(1), side(2)));
    let input = plan_of(&joined(8, |i| change.replace("t.r", &format!("t.r{i}"))));
    let limit = (256 << 20) + 4 * input.len();
    // Text leaves out most of each path, but has to work through it.
    for format in ["json", "text", "markdown"] {
        let cause = format!("past the output size limit of {limit} bytes");
        assert_refused(&format!("explain in.json --format {format}"), &input, &cause);
    }
}

#[test]
fn documents_inside_documents_are_opened_only_so_far() {
    // These escapes grow by five bytes a level, where backslashes would double.
    let wrap =
        |inner: String| format!(r#"{{"k":"{}"}}"#, inner.replace('\\', r"\u005c").replace('"', r"\u0022"));
    let [before, after] =
        ["1", "2"].map(|text| json!({"any": (0..100).fold(text.into(), |inner, _| wrap(inner))}));
    let text = run(EXPLAIN, plan(&format!(r#""before": {before}, "after": {after}"#))).unwrap();
    assert_eq!(text.matches("(JSON)").count(), 11);
}

#[test]
fn the_deepest_plan_is_explained_on_a_stack_of_one_mebibyte() {
    let deepest =
        |leaf: &str| format!(r#"{}"{leaf}"{}"#, r#"{"name": "a", "k": ["#.repeat(64), "]}".repeat(64));
    let update = resource(&format!(r#""before": {}, "after": {}"#, deepest("old"), deepest("new")));
    let create = resource(&format!(r#""after": {}"#, deepest("made"))).replace("update", "create");
    let plan = Source { name: "in.json", text: plan_of(&[update, create].join(",")).into() };
    let request = explain::PlanSources {
        plans: vec![plan],
        schema: None,
        rules: None,
        addresses: &[],
        markdown_limit: 60_000,
    };
    let run = move || {
        for format in [Format::Text, Format::Json, Format::Markdown] {
            let output =
                explain::run(&request, OutputStyle { format, ..OutputStyle::default() }).unwrap().output;
            assert!(output.contains(r#""new""#) && output.contains(r#""made""#), "{output}");
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(run).unwrap().join().unwrap();
}

#[test]
fn an_instance_in_a_state_file_may_name_its_own_provider() {
    let stored = state(
        json!({"type": "t", "name": "r", "instances": [{"provider": r#"provider["h/n/p"].by_region["eu"]"#}]}),
    );
    assert_eq!(setwise_wire::state::scan(&stored).unwrap()[0].provider, "h/n/p");
}

#[test]
fn a_report_that_would_be_too_large_is_refused_before_it_is_built() {
    let members = "1,".repeat(1_200_000);
    let input = plan(&format!(r#""before": {{"a": []}}, "after": {{"a": [{members}1]}}"#));
    assert_refused("explain in.json", &input, "past the output size limit");
}

#[cfg(target_os = "linux")]
#[test]
fn a_command_that_runs_out_of_memory_says_so() {
    let directory = tempfile::tempdir().unwrap();
    // Each empty element has a thousand null attributes, so the value takes 360 MB.
    let attributes = joined(1000, |i| format!(r#""a{i}": {{"type": "string", "optional": true}}"#));
    let schema = format!(
        r#"{{"block_types": {{"b": {{"nesting_mode": "list", "block": {{"attributes": {{{attributes}}}}}}}}}}}"#
    );
    std::fs::write(directory.path().join("schema.json"), schema).unwrap();
    std::fs::write(
        directory.path().join("value.json"),
        format!(r#"{{"b": [{}]}}"#, joined(30_000, |_| "{}".into())),
    )
    .unwrap();
    let script = r#"ulimit -v 200000 && exec "$0" prune --schema schema.json value.json"#;
    let mut command = std::process::Command::new("sh");
    let output =
        command.args(["-c", script, env!("CARGO_BIN_EXE_setwise")]).current_dir(&directory).output().unwrap();
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(2), &b""[..]));
    assert_eq!(output.stderr, b"error: value.json: past the memory limit that the system sets\n");
}
