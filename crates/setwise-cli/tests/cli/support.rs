//! Runs the binary on fixtures, and on plans written in a test.

use std::path::{Path, PathBuf};
use std::process::Output;

use assert_cmd::Command;
use serde_json::{Value as Json, json};
use tempfile::TempDir;

pub fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(path)
}

/// A directory to run in.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// With a real plan as `plan.json`, and its schema as `schema.json`.
    pub fn with_real_plan(case: &str) -> Self {
        let read = |name: &str| std::fs::read(fixture(&format!("plans/{case}/{name}"))).unwrap();
        Self::new().file("plan.json", read("plan.json")).file("schema.json", read("schema.json"))
    }

    /// With a plan of these resources, and a schema in which `acme_thing` is `block` with an SDKv2 `id`.
    pub fn with_resources(mut block: Json, resources: Json) -> Self {
        block["attributes"]["id"] = json!({"type": "string", "optional": true, "computed": true});
        let schema = json!({"format_version": "1.0", "provider_schemas": {"acme": {"resource_schemas": {"acme_thing": {"block": block}}}}});
        Self::new()
            .json("schema.json", &schema)
            .json("plan.json", &json!({"format_version": "1.2", "resource_changes": resources}))
    }

    /// With these top-level keys in `plan.json`.
    pub fn with_plan_keys(self, keys: Json) -> Self {
        let mut plan = self.read_json("plan.json");
        plan.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
        self.json("plan.json", &plan)
    }

    /// With a configuration in which `acme_thing.it` has these expressions.
    pub fn with_expressions(self, expressions: Json) -> Self {
        let resources = json!([{"address": "acme_thing.it", "expressions": expressions}]);
        self.with_plan_keys(json!({"configuration": {"root_module": {"resources": resources}}}))
    }

    pub fn file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        std::fs::write(self.0.path().join(name), content).unwrap();
        self
    }

    pub fn json(self, name: &str, content: &Json) -> Self {
        self.file(name, content.to_string())
    }

    pub fn read_json(&self, name: &str) -> Json {
        serde_json::from_slice(&std::fs::read(self.0.path().join(name)).unwrap()).unwrap()
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_setwise"));
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE").env_remove("SETWISE_BINARY");
        command
    }

    /// What a command prints, given that it exits with `code`.
    #[track_caller]
    pub fn exits(&self, code: i32, arguments: &str) -> String {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(status.code(), Some(code), "{arguments}: {stderr}");
        assert!(code != 2 || stdout.is_empty(), "a partial answer: {stdout}");
        if code == 2 { stderr } else { stdout }
    }

    #[track_caller]
    pub fn explain(&self, flags: &str) -> String {
        self.exits(0, &format!("explain plan.json --schema schema.json {flags}"))
    }

    #[track_caller]
    pub fn report(&self, flags: &str) -> Json {
        serde_json::from_str(&self.explain(&format!("--format json {flags}"))).unwrap()
    }
}

/// An `acme_thing`, with `more` merged into its change or, for keys that start with `^`, beside it.
pub fn resource(name: &str, actions: &[&str], before: Json, after: Json, more: Json) -> Json {
    let mut resource = json!({
        "address": format!("acme_thing.{name}"), "mode": "managed", "type": "acme_thing", "provider_name": "acme",
        "change": {"actions": actions, "before": before, "after": after},
    });
    for (key, value) in more.as_object().unwrap() {
        match key.strip_prefix('^') {
            Some(key) => resource[key] = value.clone(),
            None => resource["change"][key] = value.clone(),
        }
    }
    resource
}

pub fn update(before: Json, after: Json, more: Json) -> Json {
    resource("it", &["update"], before, after, more)
}

/// A block whose optional attributes have these types.
pub fn attributes(types: Json) -> Json {
    let attributes = types
        .as_object()
        .unwrap()
        .iter()
        .map(|(name, kind)| (name.clone(), json!({"type": kind, "optional": true})));
    json!({"attributes": attributes.collect::<serde_json::Map<_, _>>()})
}
