//! Plans as people save them, and the files that they mistake for plans.

use crate::support::{Sandbox, fixture};

fn utf16(text: &str, encode: fn(u16) -> [u8; 2]) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(encode).collect()
}

#[test]
fn however_a_plan_was_saved_it_reads_the_same() {
    let sandbox = Sandbox::with_real_plan("k8s-deployment-edits");
    let expected = sandbox.explain("--all");
    // This also sorts the keys, which moves `configuration` first.
    let pretty =
        serde_json::to_string_pretty(&sandbox.read_json("plan.json")).unwrap().replace('\n', "\r\n") + "\r\n";
    let forms = [
        pretty.clone().into_bytes(),
        format!("\u{feff}{pretty}").into_bytes(),
        format!("\u{feff}\u{feff}{pretty}").into_bytes(),
        utf16(&pretty, u16::to_le_bytes),
        utf16(&pretty, u16::to_be_bytes),
    ];
    for form in forms {
        let piped = sandbox.command("explain --schema schema.json --all").write_stdin(form).unwrap();
        assert_eq!(String::from_utf8(piped.stdout).unwrap(), expected);
    }
}

#[test]
fn a_file_that_is_not_a_plan_is_named_for_what_it_is() {
    let read = |path: &str| std::fs::read_to_string(fixture(path)).unwrap();
    let plan = read("plans/helm-empty-versus-null/plan.json");
    let show = "terraform show -json tfplan";
    let cases = [
        (read("not-plans/terraform.tfstate"), "this is a state file", show),
        (read("not-plans/show-state.json"), "when it is given no plan file", show),
        (r#"{"format_version":"1.0"}"#.into(), "when it is given no plan file", show),
        (read("not-plans/plan-stream.jsonl"), "the log of `terraform plan -json`", show),
        (read("plans/helm-empty-versus-null/schema.json"), "a provider schema", "--schema"),
        (read("plans/azure-app-gateway-edits/plan.txt"), "the text of a plan", show),
        (
            format!("[command]/opt/terraform-bin show -json tfplan\n{plan}\n::debug::exitcode: 0\n"),
            "CI wrapper",
            "terraform_wrapper: false",
        ),
        (format!("{plan}\n::set-output name=exitcode::0\n"), "CI wrapper", "terraform_wrapper: false"),
        (String::new(), "empty", show),
    ];
    for (content, what, advice) in cases {
        let error = Sandbox::new().file("input", content).exits(2, "explain input");
        assert!(
            error.starts_with("error: input: ") && error.contains(what) && error.contains(advice),
            "{error}"
        );
    }
}

#[test]
fn swapped_and_missing_files_are_named() {
    let sandbox = Sandbox::with_real_plan("helm-empty-versus-null");
    assert!(
        sandbox
            .exits(2, "explain plan.json --schema plan.json")
            .contains("this is a plan, not a provider schema")
    );
    assert!(sandbox.exits(2, "explain nowhere.json").starts_with("error: nowhere.json: "));
    assert!(sandbox.exits(2, "explain --schema -").contains("named more than once"));
    assert!(
        sandbox
            .exits(2, "prune --schema schema.json --type helm_release plan.json")
            .contains("setwise explain")
    );
}

#[test]
fn a_saved_plan_needs_a_program_to_read_it() {
    let sandbox = Sandbox::new().file("tfplan", b"PK\x03\x04\xff");
    let without_path = sandbox.command("explain tfplan").env("PATH", "").output().unwrap();
    assert!(String::from_utf8_lossy(&without_path.stderr).contains("neither terraform nor tofu is on PATH"));
    assert!(sandbox.exits(2, "explain tfplan --binary ./no-such-program").contains("could not be started"));
    let piped = sandbox.command("explain").write_stdin(*b"PK\x03\x04\xff").output().unwrap();
    assert!(String::from_utf8_lossy(&piped.stderr).contains("setwise explain tfplan"));
}
