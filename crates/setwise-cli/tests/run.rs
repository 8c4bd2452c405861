//! `setwise run`, with shell scripts for Terraform and a provider. `.ci/proxy` uses real ones.

#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

const RULES: &str = "[[rule]]\nresource = \"acme_disk\"\npath = \"key\"\nlocal = true\n";

fn script(path: &Path, body: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    // A child of another test's thread could inherit a file that this process has open for writing.
    let written = Command::new("sh")
        .args(["-c", r#"printf '#!/bin/sh\n%s\n' "$1" > "$0""#])
        .arg(path)
        .arg(body)
        .status();
    assert!(written.unwrap().success());
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

/// A directory whose `tofu` prints its arguments and exits with 3, and whose provider cannot start.
fn directory() -> TempDir {
    let root = tempfile::tempdir().unwrap();
    script(&root.path().join("tofu"), r#"echo "$* [$TF_REATTACH_PROVIDERS]"; exit 3"#);
    let package = format!(
        ".terraform/providers/example.com/a/acme/1.0.0/{}_any",
        std::env::consts::OS.replace("macos", "darwin")
    );
    script(&root.path().join(package).join("terraform-provider-acme_v1"), "echo 'no licence' >&2; exit 7");
    fs::write(
        root.path().join(".terraform.lock.hcl"),
        r#"provider "example.com/a/acme" { version = "1.0.0" }"#,
    )
    .unwrap();
    root
}

fn run(root: &TempDir, line: &str) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_setwise"));
    command.arg("run").args(line.split_whitespace()).current_dir(root.path());
    command.env("TF_CLI_CONFIG_FILE", "absent").env_remove("TF_REATTACH_PROVIDERS").env_remove("TF_DATA_DIR");
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), stdout, stderr)
}

#[test]
fn a_command_is_left_alone_without_rules_or_without_resources() {
    let root = directory();
    assert_eq!(run(&root, "-- ./tofu plan --color x"), (3, "plan --color x []\n".into(), String::new()));
    fs::write(root.path().join("setwise.toml"), "not even TOML").unwrap();
    assert_eq!(run(&root, "./tofu init -upgrade"), (3, "init -upgrade []\n".into(), String::new()));
}

#[test]
fn it_says_when_rules_have_no_effect() {
    let root = directory();
    fs::write(root.path().join("setwise.toml"), RULES.replace("acme", "other")).unwrap();
    let summary = "setwise: setwise.toml: no rule fired; for no provider here: rule[0] other_disk.key\n";
    assert_eq!(run(&root, "-- ./tofu plan"), (3, "plan []\n".into(), summary.into()));
    let (code, _, stderr) = run(&root, "-- true");
    assert!(code == 0 && stderr.starts_with("warning: setwise.toml: no rule is applied"), "{stderr}");
}

#[test]
fn its_own_failures_exit_with_125_and_run_nothing() {
    let root = directory();
    fs::write(root.path().join("acme.toml"), RULES).unwrap();
    let cases = [
        ("", "<COMMAND>"),
        ("--rulez x -- ./tofu plan", "--rulez"),
        ("--rules absent.toml -- ./tofu plan", "error: absent.toml: "),
        ("-- ./absent", "error: ./absent: could not be started"),
        (
            "--rules acme.toml -- ./tofu plan",
            "warning: example.com/a/acme: the provider ended with exit code 7\n  no licence\n\
             error: example.com/a/acme: ended before it was ready\n",
        ),
    ];
    for (line, message) in cases {
        let (code, stdout, stderr) = run(&root, line);
        assert_eq!((code, stdout.as_str()), (125, ""), "{line}");
        assert!(stderr.contains(message), "{line}: {stderr}");
    }
}
