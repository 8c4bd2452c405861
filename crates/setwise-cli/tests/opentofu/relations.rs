//! The advice on renames and shifts, followed and planned again; and causes, as OpenTofu wires them.

use serde_json::{Value as Json, json};

use crate::project::{Files, Project};

const MODULE: &str = r#"
variable "name" {}
variable "parent" { default = null }
resource "terraform_data" "store" { triggers_replace = var.name }
resource "terraform_data" "link" { triggers_replace = [terraform_data.store.id, var.parent] }
output "id" { value = terraform_data.store.id }
"#;

/// With `before` applied, and `after` planned. Both may call the module `./unit`.
fn project(before: &str, after: &str) -> Project {
    let files =
        |main: &str| Files::from([("main.tf".into(), main.into()), ("unit/main.tf".into(), MODULE.into())]);
    Project::new(&files(before), &files(after))
}

#[test]
fn pasting_the_moved_blocks_removes_the_destroys_of_renames_alone() {
    let before = r#"
        resource "terraform_data" "net" { triggers_replace = "10.0.0.0/16" }
        resource "terraform_data" "subnet" {
          count            = 2
          input            = "zone-${count.index}"
          triggers_replace = terraform_data.net.id
        }
        resource "terraform_data" "route" {
          count            = 2
          triggers_replace = terraform_data.subnet[count.index].id
        }
        resource "terraform_data" "stays" { triggers_replace = ["gateway", terraform_data.net.id] }
        resource "terraform_data" "behind" {
          input            = "behind"
          triggers_replace = "${terraform_data.stays.id}/*"
        }
        module "old" {
          source = "./unit"
          name   = "orders"
        }
        resource "terraform_data" "dropped" { triggers_replace = "billing" }
    "#;
    let after = r#"
        locals { zones = { "a.b" = "zone-0", "c\"d" = "zone-1" } }
        resource "terraform_data" "core" { triggers_replace = "10.0.0.0/16" }
        resource "terraform_data" "subnet" {
          for_each         = local.zones
          input            = each.value
          triggers_replace = terraform_data.core.id
        }
        resource "terraform_data" "link" {
          for_each         = terraform_data.subnet
          triggers_replace = each.value.id
        }
        resource "terraform_data" "stays" { triggers_replace = ["gateway", terraform_data.core.id] }
        resource "terraform_data" "after" {
          input            = "behind"
          triggers_replace = "${terraform_data.stays.id}/*"
        }
        module "new" {
          source = "./unit"
          name   = "orders"
        }
        resource "terraform_data" "added" { triggers_replace = "search" }
    "#;
    let project = project(before, after);
    assert_eq!(project.planned_again(), "Plan: 10 to add, 0 to change, 10 to destroy.");
    let blocks = project.setwise(&["moved"]);
    assert!(blocks.contains("from = module.old\n  to   = module.new\n"), "{blocks}");
    project.write("moved.tf", &blocks);
    assert_eq!(project.planned_again(), "Plan: 1 to add, 0 to change, 1 to destroy.", "{blocks}");
}

#[test]
fn blocks_work_beside_implied_moves_and_resources_that_stay() {
    let resource =
        |name: &str, body: &str| format!("resource \"terraform_data\" \"{name}\" {{\n{body}\n}}\n");
    let [one, two] = ["one", "two"].map(|input| move |name: &str| format!("input = \"{name}-{input}\""));
    let both = |name: &str| format!("count = 2\ninput = [\"{name}-one\", \"{name}-two\"][count.index]");
    let module = |name: &str, body: &str| format!("module \"{name}\" {{\nsource = \"./unit\"\n{body}\n}}\n");
    let before = [
        resource("gains", &one("gains")) + &resource("gains_b", &two("gains")),
        resource("loses", &both("loses")),
        resource("zero", &one("zero")),
        resource("disabled", &one("disabled")),
        resource("source", &one("source"))
            + &resource("occupied", "for_each = toset([\"gone\"])\ninput = each.key"),
        resource("repeated", &one("repeated")),
        module("gains", "name = \"unit-one\"") + &module("gains_b", "name = \"unit-two\""),
    ];
    let after = [
        resource("gains", &both("gains")),
        resource("loses", &one("loses")) + &resource("loses_b", &two("loses")),
        resource("zero", "count = 0") + &resource("zero_b", &one("zero")),
        resource("disabled", "lifecycle { enabled = false }") + &resource("disabled_b", &one("disabled")),
        resource("occupied", &one("source")),
        resource("repeated", "for_each = {}") + &resource("repeated_b", &one("repeated")),
        module("gains", "count = 2\nname = [\"unit-one\", \"unit-two\"][count.index]"),
    ];
    let project = project(&before.concat(), &after.concat());
    let blocks = project.setwise(&["moved"]);
    project.write("moved.tf", &blocks);
    assert_eq!(project.planned_again(), "Plan: 0 to add, 0 to change, 1 to destroy.", "{blocks}");
}

#[test]
fn renumbering_a_shift_leaves_only_the_item_that_left() {
    let source = |names: &str| {
        format!(
            "locals {{ names = {names} }}\nmodule \"unit\" {{\nsource = \"./unit\"\ncount = length(local.names)\nname = local.names[count.index]\n}}"
        )
    };
    let project =
        project(&source(r#"["api", "billing", "cart", "docs"]"#), &source(r#"["api", "cart", "docs"]"#));
    assert_eq!(project.planned_again(), "Plan: 4 to add, 0 to change, 6 to destroy.");
    assert_eq!(project.setwise(&["moved"]), "");
    project.tofu("state mv module.unit[1] module.unit[9]");
    for shift in project.report()["renames"].as_array().unwrap() {
        assert_eq!(shift["kind"], "shift");
        project.tofu(&format!(
            "state mv {} {}",
            shift["from"].as_str().unwrap(),
            shift["to"].as_str().unwrap()
        ));
    }
    assert_eq!(project.planned_again(), "Plan: 0 to add, 0 to change, 2 to destroy.");
}

#[test]
fn causes_are_found_through_modules_locals_and_triggers() {
    let source = r#"
        module "unit" {
          source   = "./unit"
          for_each = { a = "VERSION-a", b = "VERSION-b", c = "same" }
          name     = each.value
        }
        locals { second = module.unit["b"].id }
        resource "terraform_data" "each" {
          for_each = toset(["a", "b", "c"])
          input    = md5(module.unit[each.key].id)
        }
        resource "terraform_data" "local" { input = "${local.second}/*" }
        resource "terraform_data" "own" { input = ["VERSION", module.unit["c"].id] }
        resource "terraform_data" "trigger" { input = "VERSION" }
        resource "terraform_data" "triggered" {
          lifecycle { replace_triggered_by = [terraform_data.trigger] }
        }
    "#;
    let report = project(&source.replace("VERSION", "one"), &source.replace("VERSION", "two")).report();
    let caused =
        report["resources"].as_array().unwrap().iter().filter(|resource| !resource["caused_by"].is_null());
    let causes: Json = caused
        .map(|resource| (resource["address"].as_str().unwrap(), resource["caused_by"].clone()))
        .collect();
    let [a, b] = ["a", "b"].map(|key| json!([format!(r#"module.unit["{key}"].terraform_data.store"#)]));
    let wanted = json!({
        r#"module.unit["a"].terraform_data.link"#: a, r#"module.unit["b"].terraform_data.link"#: b,
        r#"terraform_data.each["a"]"#: a, r#"terraform_data.each["b"]"#: b,
        "terraform_data.local": b, "terraform_data.triggered": ["terraform_data.trigger"],
    });
    assert_eq!(causes, wanted);
}
