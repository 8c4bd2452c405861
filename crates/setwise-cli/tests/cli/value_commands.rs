//! The commands that take values, and `hash` on a state.

use insta::assert_snapshot;
use serde_json::{Value as Json, json};

use crate::support::{Sandbox, fixture};

fn accounts() -> Sandbox {
    let account = json!({"attributes": {
        "id": {"type": "string", "computed": true},
        "login": {"type": "string", "required": true},
        "password": {"type": "string", "optional": true, "sensitive": true},
        "quota": {"type": "number", "optional": true},
    }});
    let block = json!({"attributes": {"note": {"type": "string", "optional": true}}, "block_types": {"account": {"nesting_mode": "set", "block": account}}});
    Sandbox::new()
        .json("schema.json", &block)
        .file("rules.toml", "[[rule]]\npath = 'account.password'\nlocal = true\n\n[[rule]]\npath = 'account.id'\nstable = true\n")
        .json("a.json", &json!({"note": "", "account": [{"id": "1", "login": "ann", "password": "SECRET-1", "quota": 5}, {"id": "2", "login": "bot"}]}))
        .json("b.json", &json!({"account": [{"login": "ann", "quota": 0}, {"login": "cat"}]}))
}

#[test]
fn each_command_in_each_format() {
    let sandbox = accounts();
    let commands = [
        "diff a.json b.json",
        "diff a.json b.json --all",
        "diff a.json b.json --format json",
        "diff a.json b.json --format markdown",
        "diff a.json a.json",
        "hash a.json",
        "hash a.json --format json",
        "hash a.json --show-sensitive --direct --32-bit",
        "prune a.json",
        "drop-phantoms b.json a.json --format json",
        "refresh a.json b.json --format json",
        "refresh a.json b.json --format json --show-sensitive",
        "propose a.json b.json --format json",
        "patch a.json b.json --format markdown",
        "patch b.json a.json --as json-patch",
        "patch b.json a.json --as update-mask",
        "check a.json b.json",
        "check a.json b.json --format json",
        "check a.json a.json",
    ];
    let run = |command: &str| {
        let code = i32::from(command.starts_with("check a.json b.json"));
        format!(
            "$ setwise {command}\n{}\n",
            sandbox.exits(code, &format!("{command} --schema schema.json --rules rules.toml"))
        )
    };
    assert_snapshot!(commands.map(run).concat());
}

#[test]
fn a_bad_value_is_named_with_its_file_and_path() {
    let sandbox = accounts()
        .json("b.json", &json!({"account": [{"login": "a"}, {"quota": "SECRET"}]}))
        .json("c.json", &json!({"acount": []}));
    let error = |file: &str| sandbox.exits(2, &format!("diff --schema schema.json a.json {file}"));
    assert_eq!(error("b.json"), "error: b.json: account[1].quota: expected a number, found a string\n");
    assert_eq!(error("c.json"), "error: c.json: acount: not in the schema; did you mean `account`?\n");
}

#[test]
fn a_recipe_that_misses_a_field_is_a_warning_on_standard_error() {
    let sandbox = accounts().file(
        "rules.toml",
        "[[rule]]\npath = 'account'\nhash = [{ field = 'login' }, { field = 'password' }]",
    );
    let output = sandbox.command("hash --schema schema.json --rules rules.toml b.json").unwrap();
    assert!(
        String::from_utf8_lossy(&output.stderr)
            .starts_with("warning: the hash of `account` leaves out `quota`")
    );
}

#[test]
fn hash_finds_the_collisions_in_both_forms_of_a_real_state() {
    for (file, pointer) in
        [("terraform.tfstate", "/resources"), ("show-state.json", "/values/root_module/resources")]
    {
        let mut state: Json =
            serde_json::from_slice(&std::fs::read(fixture(&format!("not-plans/{file}"))).unwrap()).unwrap();
        let sandbox = Sandbox::with_real_plan("aws-network").json("state.json", &state);
        let report = |sandbox: &Sandbox| {
            serde_json::from_str::<Json>(
                &sandbox.exits(0, "hash --schema schema.json state.json --format json"),
            )
            .unwrap()
        };
        let clean = report(&sandbox);
        assert_eq!((&clean["sets"], &clean["skipped"]), (&json!([]), &json!([])), "{file}");
        assert!(clean["examined"].as_u64().unwrap() > 50, "{file}");

        let resources = state.pointer_mut(pointer).unwrap().as_array_mut().unwrap();
        let group = resources
            .iter_mut()
            .find(|resource| resource["type"] == "aws_security_group" && resource["name"] == "web")
            .unwrap();
        let values = if group.get("values").is_some() {
            &mut group["values"]
        } else {
            &mut group["instances"][0]["attributes"]
        };
        values["ingress"][0]["security_groups"] = json!(["grp-2e1eb28b35", "sg-1", "grp-b31a265a14"]);
        let sandbox = sandbox.json("state.json", &state);
        let found = &report(&sandbox)["sets"][0];
        assert_eq!(
            (&found["address"], &found["path"]),
            (&json!("aws_security_group.web"), &json!("ingress[0].security_groups")),
            "{file}"
        );
        assert_eq!(
            (&found["collisions"][0]["cause"], &found["collisions"][0]["elements"]),
            (&json!("crc"), &json!([0, 2])),
            "{file}"
        );
        assert_snapshot!("state", sandbox.exits(0, "hash --schema schema.json state.json"));
    }
}
