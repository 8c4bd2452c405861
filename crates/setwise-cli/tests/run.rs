//! `setwise run`, with shell scripts for Terraform and a provider. `.ci/proxy` uses real ones.

#![cfg(unix)]

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use tempfile::TempDir;

const RULES: &str = "[[rule]]\nresource = \"acme_disk\"\npath = \"key\"\nlocal = true\n";
/// With these a call gets its rules, and no provider is started.
const OTHER_RULES: &str = "[[rule]]\nresource = \"other_disk\"\npath = \"key\"\nlocal = true\n";
const UNUSED: &str = "no rule fired; for no provider here: rule[0] other_disk.key";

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
    script(&root.path().join("bin/tofu"), r#"echo "$* [$TF_VAR_setwise$ACCOUNT]"; exit 3"#);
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

fn with_rules() -> TempDir {
    let root = directory();
    fs::write(root.path().join("setwise.toml"), OTHER_RULES).unwrap();
    root
}

/// `line` is for a shell, in which `setwise` and the directories `shims` and `bin` are on `PATH`.
fn command(root: &TempDir, line: &str) -> Command {
    let own = Path::new(env!("CARGO_BIN_EXE_setwise")).parent().unwrap().display();
    let path = format!("{0}/shims:{0}/bin:{own}:/usr/bin:/bin", root.path().display());
    let mut command = Command::new("/bin/sh");
    command.args(["-c", &format!("exec setwise run {line}")]).current_dir(root.path());
    command.env_clear().env("PATH", path).env("TF_CLI_CONFIG_FILE", "absent");
    command
}

fn run(root: &TempDir, line: &str) -> (i32, String, String) {
    let output = command(root, line).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), stdout, stderr)
}

#[test]
fn a_command_without_resources_is_left_alone() {
    let root = directory();
    fs::write(root.path().join("setwise.toml"), "not even TOML").unwrap();
    assert_eq!(run(&root, "tofu init -upgrade"), (3, "init -upgrade []\n".into(), String::new()));
}

#[test]
fn each_call_is_met_and_only_one_with_rules_is_told_so() {
    let root = with_rules();
    std::os::unix::fs::symlink("bin/tofu", root.path().join("terraform-1.9")).unwrap();
    let cases = [
        ("tofu plan", "plan [true]\n", "tofu plan"),
        ("./terraform-1.9 plan", "plan [true]\n", "terraform-1.9 plan"),
        ("env ACCOUNT=+staging tofu plan", "plan [true+staging]\n", "tofu plan"),
        (
            "sh -c 'tofu init; tofu apply -var=a=SECRET'",
            "init []\napply -var=a=SECRET [true]\n",
            "tofu init, tofu apply",
        ),
        ("sh -c 'env -i PATH=\"$PATH\" tofu plan'", "plan [true]\n", "tofu plan"),
        ("sh -c 'cd bin; \"$(command -v tofu)\" plan'", "plan [true]\n", "tofu plan"),
        ("sh -c 'setwise run -- tofu plan 2>/dev/null'", "plan [true]\n", "tofu plan"),
    ];
    for (line, stdout, calls) in cases {
        let summary = format!("setwise: setwise.toml: {UNUSED}; calls met: {calls}\n");
        assert_eq!(run(&root, line), (3, stdout.into(), summary), "{line}");
    }
}

#[test]
fn it_says_when_no_call_got_rules() {
    let root = with_rules();
    for (line, calls) in [("env bin/tofu plan", "none"), ("sh -c 'tofu init; bin/tofu plan'", "tofu init")] {
        let (code, stdout, stderr) = run(&root, line);
        assert!(code == 3 && stdout.ends_with("plan []\n"), "{stdout}");
        assert!(
            stderr.starts_with(&format!("setwise: no rule was applied; calls met: {calls}; ")),
            "{stderr}"
        );
    }
    let summary = "setwise: no rule was applied; calls met: tofu plan (no rules file)\n";
    for line in ["env tofu plan --color x", "-- bin/tofu plan --color x"] {
        assert_eq!(run(&directory(), line), (3, "plan --color x []\n".into(), summary.into()));
    }
}

#[test]
fn a_program_that_is_not_installed_gets_no_stand_in() {
    let (_, stdout, _) = run(&with_rules(), "sh -c 'ls \"${PATH%%:*}\"'");
    let is_installed = ["/usr/bin/terraform", "/bin/terraform"].iter().any(|path| Path::new(path).exists());
    assert_eq!((stdout.contains("tofu"), stdout.contains("terraform")), (true, is_installed));
}

#[test]
fn a_call_gets_the_named_rules_or_else_the_nearest() {
    let root = with_rules();
    for directory in ["unit/.terragrunt-cache/copy", "plain"] {
        fs::create_dir_all(root.path().join(directory)).unwrap();
    }
    fs::write(root.path().join("unit/setwise.toml"), OTHER_RULES).unwrap();
    let cases = [
        ("tofu -chdir=unit plan", "unit/setwise.toml"),
        ("tofu -chdir=plain plan", "setwise.toml"),
        ("sh -c 'cd unit; tofu -chdir=../plain plan'", "unit/setwise.toml"),
        ("sh -c 'cd unit/.terragrunt-cache/copy; tofu plan'", "unit/setwise.toml"),
        ("sh -c 'cd plain; tofu plan'", "setwise.toml"),
        ("--rules setwise.toml sh -c 'cd unit; tofu plan'", "setwise.toml"),
        ("--rules /dev/fd/3 sh -c 'tofu plan 3<&-' 3<setwise.toml", "/dev/fd/3"),
    ];
    for (line, file) in cases {
        assert_eq!(
            run(&root, line).2,
            format!("setwise: {file}: {UNUSED}; calls met: tofu plan\n"),
            "{line}"
        );
    }
}

#[test]
fn a_shim_that_searches_path_finds_the_real_program() {
    let searches = [
        r#"PATH=${PATH#*:} exec tofu "$@""#,
        r#"IFS=:; for d in $PATH; do [ -x "$d/tofu" ] && [ ! "$d/tofu" -ef "$0" ] && exec "$d/tofu" "$@"; done"#,
        // A compiled shim finds a stand-in, as this does.
        r#"PATH=$SETWISE_RUN:$PATH exec tofu "$@""#,
    ];
    for search in searches {
        let root = with_rules();
        script(&root.path().join("shims/tofu"), &format!("export ACCOUNT=$ACCOUNT+shim\n{search}"));
        let (code, stdout, _) = run(&root, "sh -c 'tofu init; tofu plan'");
        assert_eq!((code, stdout.as_str()), (3, "init [+shim]\nplan [true+shim]\n"), "{search}");
    }
    let root = with_rules();
    script(&root.path().join("shims/tofu"), r#"PATH=$SETWISE_RUN:$PATH exec tofu "$@" -again"#);
    let (code, _, stderr) = run(&root, "env tofu init");
    assert!(code == 125 && stderr.contains("tofu: keeps calling itself"), "{stderr}");
}

#[test]
fn a_version_that_may_be_forbidden_is_put_to_terraform() {
    let root = directory();
    fs::write(root.path().join("setwise.toml"), RULES).unwrap();
    fs::create_dir_all(root.path().join(".terraform/modules/disks")).unwrap();
    let manifest = r#"{"Modules": [{"Key": "disks", "Dir": ".terraform/modules/disks"}]}"#;
    fs::write(root.path().join(".terraform/modules/modules.json"), manifest).unwrap();
    let requires = r#"terraform { required_providers { acme = { version = ">= 2" } } }"#;
    fs::write(root.path().join(".terraform/modules/disks/main.tf"), requires).unwrap();
    script(&root.path().join("bin/tofu"), r#"echo "refused $*" >&2; exit 1"#);
    let stderr =
        "refused providers schema -json\nsetwise: no rule was applied; calls met: tofu apply (stopped)\n";
    assert_eq!(run(&root, "tofu apply"), (1, String::new(), stderr.into()));
}

#[test]
fn a_signal_arrives_exactly_once() {
    // `nohup` and `&` start the tests with signals ignored, and a shell cannot trap those. A signal that has a
    // handler here is back to its default in each child.
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        signal_hook::flag::register_conditional_default(signal, Arc::new(true.into())).unwrap();
    }
    let root = with_rules();
    // `read` ends early for a signal, and the shell then runs its trap.
    let counter = "trap 'echo got' INT TERM HUP; echo ready; until read -r _; do :; done";
    script(&root.path().join("bin/tofu"), counter);
    std::thread::scope(|scope| {
        for line in ["tofu apply", "env tofu apply"] {
            for (signal, group) in [("INT", "-"), ("INT", ""), ("TERM", "-"), ("TERM", ""), ("HUP", "")] {
                let mut command = command(&root, line);
                command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
                scope.spawn(move || {
                    let mut child = command.spawn().unwrap();
                    let (mut stdout, mut said) =
                        (BufReader::new(child.stdout.take().unwrap()), String::new());
                    stdout.read_line(&mut said).unwrap();
                    let kill = format!("kill -s {signal} -- {group}{}", child.id());
                    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
                    stdout.read_line(&mut said).unwrap();
                    std::thread::sleep(std::time::Duration::from_millis(700));
                    child.stdin.take().unwrap().write_all(b"end\n").unwrap();
                    stdout.read_to_string(&mut said).unwrap();
                    assert!(child.wait().unwrap().success(), "{line}: {kill}");
                    assert_eq!(said, "ready\ngot\n", "{line}: {kill}");
                });
            }
        }
    });
}

#[test]
fn it_ends_by_the_signal_that_ended_the_command_and_hands_on_an_ignored_one() {
    let root = with_rules();
    assert_eq!(command(&root, "sh -c 'kill $$'").output().unwrap().status.signal(), Some(15));
    let (code, stdout, _) = run(
        &root,
        r#"sh -c 'trap "" HUP INT; setwise run sh -c "kill -HUP \$\$; kill -INT \$\$; echo alive"'"#,
    );
    assert_eq!((code, stdout.as_str()), (0, "alive\n"));
}

#[test]
fn its_own_failures_exit_with_125_and_run_nothing() {
    let root = directory();
    fs::write(root.path().join("acme.toml"), RULES).unwrap();
    let cases = [
        ("", "<COMMAND>"),
        ("--rulez x -- tofu plan", "--rulez"),
        ("--rules absent.toml -- tofu plan", "error: absent.toml: "),
        ("-- ./absent", "error: ./absent: could not be started"),
        (
            "--rules acme.toml -- tofu plan",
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
