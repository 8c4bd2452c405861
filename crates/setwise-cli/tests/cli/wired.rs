//! Plans whose resources refer to each other, written short.

use serde_json::{Value as Json, json};

use crate::support::Sandbox;

/// In a planned object, an unknown.
pub const UNKNOWN: &str = "?";

#[derive(Default)]
pub struct Wired {
    changes: Vec<Json>,
    configuration: Json,
    prior: Vec<Json>,
}

impl Wired {
    /// `actions` are parted by commas. A replacement is forced by the attributes after a colon.
    pub fn change(mut self, address: &str, actions: &str, before: Json, mut after: Json) -> Self {
        let (actions, forcing) = actions.split_once(':').unwrap_or((actions, ""));
        let mut unknown = json!({});
        if let Some(planned) = after.as_object_mut() {
            planned
                .iter()
                .filter(|(_, value)| *value == UNKNOWN)
                .for_each(|(name, _)| unknown[name] = json!(true));
            planned.retain(|_, value| value != UNKNOWN);
        }
        let paths: Vec<[&str; 1]> = forcing.split_terminator(',').map(|name| [name]).collect();
        self.changes.push(json!({
            "address": address,
            "mode": if address.contains("data.") { "data" } else { "managed" },
            "type": address.rsplit('.').nth(1).unwrap(),
            "change": {"actions": actions.split(',').collect::<Vec<_>>(), "before": before, "after": after,
                "after_unknown": unknown, "replace_paths": paths},
        }));
        self
    }

    pub fn destroy(self, address: &str, before: Json) -> Self {
        self.change(address, "delete", before, Json::Null)
    }

    pub fn create(self, address: &str, mut after: Json) -> Self {
        after["id"] = json!(UNKNOWN);
        self.change(address, "create", Json::Null, after)
    }

    /// Sets a part of the last change, such as `["action_reason"]`.
    pub fn with(mut self, keys: &[&str], value: Json) -> Self {
        *keys.iter().fold(self.changes.last_mut().unwrap(), |part, key| &mut part[key]) = value;
        self
    }

    /// Writes a resource of the root module, with one attribute that refers to these.
    pub fn refers(self, resource: &str, attribute: &str, references: &[&str]) -> Self {
        self.written(json!({"address": resource, "expressions": {attribute: {"references": references}}}))
    }

    pub fn written(mut self, resource: Json) -> Self {
        let resources = self.configuration["resources"].as_array().into_iter().flatten().cloned();
        self.configuration["resources"] = resources.chain([resource]).collect();
        self
    }

    pub fn module(mut self, name: &str, call: Json) -> Self {
        self.configuration["module_calls"][name] = call;
        self
    }

    pub fn depends(mut self, address: &str, on: &[&str]) -> Self {
        self.prior.push(
            json!({"address": address, "mode": "managed", "type": "t", "values": {}, "depends_on": on}),
        );
        self
    }

    pub fn sandbox(self) -> Sandbox {
        let plan = json!({
            "format_version": "1.2", "resource_changes": self.changes, "configuration": {"root_module": self.configuration},
            "prior_state": {"values": {"root_module": {"resources": self.prior}}},
        });
        Sandbox::new().json("plan.json", &plan)
    }
}

pub fn report(sandbox: &Sandbox, flags: &str) -> Json {
    serde_json::from_str(&sandbox.exits(0, &format!("explain plan.json --format json {flags}"))).unwrap()
}

#[track_caller]
pub fn assert_said(sandbox: &Sandbox, flags: &str, wanted: &[&str]) {
    for format in ["text", "markdown"] {
        let printed =
            sandbox.exits(0, &format!("explain plan.json --format {format} {flags}")).replace('`', "");
        wanted.iter().for_each(|text| assert!(printed.contains(text), "{text} is not in:\n{printed}"));
    }
}
