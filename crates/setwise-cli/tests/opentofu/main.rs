//! `setwise explain` on a plan that real OpenTofu saved. It needs `tofu` on PATH, and no provider.

mod project;
mod refactorings;
mod relations;

use std::path::Path;
use std::process::{Command, Output};

const BEFORE: &str = r#"
variable "token" {
  default   = "SECRET-before"
  sensitive = true
}
resource "terraform_data" "edited" {
  input = { rules = [{ name = "web", port = 80 }, { name = "ssh", port = 22 }], token = var.token }
}
resource "terraform_data" "replaced" { triggers_replace = 1 }
resource "terraform_data" "destroyed" {}
resource "terraform_data" "forgotten" {}
resource "terraform_data" "old_name" {}
output "port" { value = 80 }
"#;

const AFTER: &str = r#"
variable "token" {
  default   = "SECRET-after"
  sensitive = true
}
resource "terraform_data" "edited" {
  input = { rules = [{ name = "dns", port = 53 }, { name = "web", port = 8080 }, { name = "ssh", port = 22 }], token = var.token }
}
resource "terraform_data" "replaced" { triggers_replace = 2 }
resource "terraform_data" "created" { input = "new" }
resource "terraform_data" "new_name" {}
resource "terraform_data" "imported" {}
moved {
  from = terraform_data.old_name
  to   = terraform_data.new_name
}
removed {
  from = terraform_data.forgotten
  lifecycle { destroy = false }
}
import {
  to = terraform_data.imported
  id = "outside"
}
output "port" { value = 8080 }
"#;

fn run(program: &str, directory: &Path, arguments: &[&str]) -> Output {
    let mut command = Command::new(program);
    command
        .current_dir(directory)
        .args(arguments)
        .env("CHECKPOINT_DISABLE", "1")
        .env("TF_CLI_CONFIG_FILE", directory.join("cli.tfrc"));
    command.output().unwrap_or_else(|error| panic!("{program} must be installed: {error}"))
}

fn text(output: Output, code: i32) -> String {
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(code), "{printed}");
    printed
}

#[test]
fn a_saved_plan_is_read_through_opentofu() {
    let root = tempfile::tempdir().unwrap();
    let project = root.path().join("a project; $(no shell)");
    std::fs::create_dir(&project).unwrap();
    for directory in [root.path(), &project] {
        std::fs::write(
            directory.join("cli.tfrc"),
            "provider_installation {\n  filesystem_mirror {\n    path = \"mirror\"\n  }\n}\n",
        )
        .unwrap();
    }
    let tofu = |arguments: &[&str]| text(run("tofu", &project, arguments), 0);
    let setwise = |directory: &Path, arguments: &[&str], code: i32| {
        text(
            run(
                env!("CARGO_BIN_EXE_setwise"),
                directory,
                &[&["explain", "--binary", "tofu"], arguments].concat(),
            ),
            code,
        )
    };
    std::fs::write(project.join("main.tf"), BEFORE).unwrap();
    tofu(&["init", "-no-color"]);
    tofu(&["apply", "-auto-approve", "-no-color"]);
    std::fs::write(project.join("main.tf"), AFTER).unwrap();
    let own_text = tofu(&["plan", "-no-color", "-out=tfplan"]);

    let explained = setwise(&project, &["tfplan", "--detailed-exitcode"], 1);
    let expected = [
        r#"+ input.rules[name="dns"]  {name="dns", port=53}"#,
        r#"~ input.rules[name="web"].port  80 -> 8080"#,
        "~ input.token  (sensitive)",
        "-/+ terraform_data.replaced  (replaced: forced by triggers_replace)",
        "- terraform_data.destroyed  (destroyed: not in the configuration)",
        ". terraform_data.forgotten  (removed from state, not destroyed",
        "> terraform_data.new_name  (moved from terraform_data.old_name)",
        r#"terraform_data.imported  (imported from "outside")"#,
        "~ output.port  80 -> 8080",
    ];
    expected.iter().for_each(|line| assert!(explained.contains(line), "{line} is not in:\n{explained}"));
    assert_eq!(explained.lines().last(), own_text.lines().find(|line| line.starts_with("Plan:")));
    assert!(!explained.contains("schema"), "the schema comes from OpenTofu:\n{explained}");
    assert!(!setwise(&project, &["tfplan", "--all"], 0).contains("SECRET"));

    let (plan, directory) = (project.join("tfplan"), project.to_str().unwrap());
    assert_eq!(setwise(root.path(), &[plan.to_str().unwrap(), "--chdir", directory], 0), explained);

    std::fs::write(project.join("broken"), b"PK\x03\x04 and no more").unwrap();
    let error = setwise(&project, &["broken"], 2);
    assert!(
        error.contains("`tofu show -json broken`: failed") && error.contains("Failed to read the given file"),
        "{error}"
    );
}
