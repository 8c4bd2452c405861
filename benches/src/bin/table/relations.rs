//! The whole `setwise explain` process on plans whose resources all bear on each other.

use std::fs;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use serde::de::IgnoredAny;
use serde_json::{Value as Json, json};
use setwise_benches::measure::{BUDGET, duration_text, in_turns, median};
use tempfile::NamedTempFile;

use crate::programs::{output, sibling};
use crate::report::{Table, grouped, judged, times};

/// For ten times the resources.
const MOST_GROWTH: f64 = 15.0;

struct Case {
    name: &'static str,
    count: usize,
    /// The changes and the configuration of the resource with this number.
    resource: fn(usize) -> (Vec<Json>, Json),
    /// How many resources a report explains.
    explained: fn(&Json) -> usize,
}

const CASES: [Case; 3] = [
    Case { name: "renamed resources", count: 20_000, resource: |n| renamed(n, 0), explained: renames },
    Case {
        name: "renamed, in a chain",
        count: 5_000,
        resource: |n| renamed(n, n.saturating_sub(1)),
        explained: renames,
    },
    Case { name: "replaced, in a chain", count: 5_000, resource: replaced, explained: with_first_as_root },
];

pub fn rows(table: &mut Table) -> Result<()> {
    for case in &CASES {
        let (small, large) = (plan(case, case.count / 10)?, plan(case, case.count)?);
        let (mut of_small, mut of_large, bytes) = (explain(&small)?, explain(&large)?, fs::read(&large)?);
        let report: Json = serde_json::from_str(&output(explain(&large)?.args(["--format", "json"]))?)?;
        ensure!((case.explained)(&report) == case.count, "not all of the {} are explained", case.name);
        let [skipping, tenth, whole] = in_turns(5, || {
            Ok([
                median(BUDGET, || serde_json::from_slice::<IgnoredAny>(&bytes)),
                median(BUDGET, || of_small.stdout(Stdio::null()).status()),
                median(BUDGET, || of_large.stdout(Stdio::null()).status()),
            ])
        })?;
        table.row(&[
            ("`explain`", format!("{} {}", grouped(case.count), case.name)),
            ("Skip", duration_text(skipping)),
            ("setwise", duration_text(whole)),
            ("Against skip", times(whole / skipping)),
            ("Against a tenth as many", judged(whole / tenth, whole / tenth <= MOST_GROWTH)),
        ]);
    }
    Ok(())
}

fn explain(plan: &NamedTempFile) -> Result<Command> {
    let mut command = Command::new(sibling("setwise")?);
    command.arg("explain").arg(plan.path());
    Ok(command)
}

fn plan(case: &Case, count: usize) -> Result<NamedTempFile> {
    let (changes, written): (Vec<Vec<Json>>, Vec<Json>) = (0..count).map(case.resource).unzip();
    let plan = json!({"format_version": "1.2", "resource_changes": changes.concat(), "configuration": {"root_module": {"resources": written}}});
    let file = NamedTempFile::new()?;
    fs::write(&file, plan.to_string())?;
    Ok(file)
}

/// A queue as it is stored, as it is planned, and what is unknown of that. All but the first read a parent's id.
fn queue(n: usize, parent: usize) -> [Json; 3] {
    let planned =
        json!({"name": format!("queue-{n}"), "delay": n % 60, "region": "east", "tags": {"Team": "jobs"}});
    let mut stored = planned.clone();
    stored["id"] = json!(format!("q-{n:08x}"));
    stored["parent_id"] = json!((n > 0).then(|| format!("q-{parent:08x}")));
    [stored, planned, json!({"id": true, "parent_id": n > 0})]
}

fn change(address: String, change: Json) -> Json {
    json!({"address": address, "mode": "managed", "type": "queue", "change": change})
}

fn written(n: usize, parent: usize) -> Json {
    let references =
        if n > 0 { json!([format!("queue.q{parent}.id"), format!("queue.q{parent}")]) } else { json!([]) };
    json!({"address": format!("queue.q{n}"), "expressions": {"parent_id": {"references": references}}})
}

fn renamed(n: usize, parent: usize) -> (Vec<Json>, Json) {
    let [stored, planned, unknown] = queue(n, parent);
    let destroy = change(format!("queue.old{n}"), json!({"actions": ["delete"], "before": stored}));
    let create = change(
        format!("queue.q{n}"),
        json!({"actions": ["create"], "after": planned, "after_unknown": unknown}),
    );
    (vec![destroy, create], written(n, parent))
}

fn replaced(n: usize) -> (Vec<Json>, Json) {
    let parent = n.saturating_sub(1);
    let [stored, planned, unknown] = queue(n, parent);
    let replace = json!({"actions": ["delete", "create"], "before": stored, "after": planned, "after_unknown": unknown, "replace_paths": [["parent_id"]]});
    (vec![change(format!("queue.q{n}"), replace)], written(n, parent))
}

fn renames(report: &Json) -> usize {
    report["renames"].as_array().map_or(0, Vec::len)
}

/// The root counts too.
fn with_first_as_root(report: &Json) -> usize {
    let resources = report["resources"].as_array().into_iter().flatten();
    1 + resources.filter(|resource| resource["caused_by"] == json!(["queue.q0"])).count()
}
