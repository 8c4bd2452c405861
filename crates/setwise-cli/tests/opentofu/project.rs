//! A directory in which OpenTofu has applied one configuration and planned another.

use std::collections::BTreeMap;

use serde_json::Value as Json;
use tempfile::TempDir;

use crate::{run, text};

/// The text of each file, by its path.
pub type Files = BTreeMap<String, String>;

pub struct Project(TempDir);

impl Project {
    pub fn new(before: &Files, after: &Files) -> Self {
        let project = Self(TempDir::new().unwrap());
        project.write(
            "cli.tfrc",
            "provider_installation {\n  filesystem_mirror {\n    path = \"mirror\"\n  }\n}\n",
        );
        for (files, command) in [(before, "apply -auto-approve"), (after, "plan -out=tfplan")] {
            files.iter().for_each(|(name, content)| project.write(name, content));
            project.tofu("init");
            project.tofu(command);
        }
        project
    }

    pub fn write(&self, name: &str, content: &str) {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn tofu(&self, arguments: &str) -> String {
        text(run("tofu", self.0.path(), &arguments.split(' ').collect::<Vec<_>>()), 0)
    }

    pub fn setwise(&self, arguments: &[&str]) -> String {
        let arguments = [arguments, &["tfplan", "--binary", "tofu"]].concat();
        let output = run(env!("CARGO_BIN_EXE_setwise"), self.0.path(), &arguments);
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn report(&self) -> Json {
        serde_json::from_str(&self.setwise(&["explain", "--format", "json"])).unwrap()
    }

    /// The `resource_changes` of the saved plan.
    pub fn changes(&self) -> Vec<Json> {
        let plan: Json = serde_json::from_str(&self.tofu("show -json tfplan")).unwrap();
        plan["resource_changes"].as_array().unwrap().clone()
    }

    pub fn planned_again(&self) -> String {
        self.tofu("plan -no-color").lines().find(|line| line.starts_with("Plan:")).unwrap().into()
    }
}
