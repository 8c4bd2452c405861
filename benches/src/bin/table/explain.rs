//! The whole `setwise explain` process, against the time that `serde_json` needs to skip its input.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use setwise_benches::measure::{BUDGET, duration_text, in_turns, median};

use crate::programs::{memory, output, sibling};
use crate::report::{Table, judged, megabytes};

const CASE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../crates/setwise-cli/tests/plans/aws-network");
const LARGE_PLAN_BYTES: usize = 100_000_000;

/// The arrays of a plan that hold an entry for each resource.
const SECTIONS: [&[&str]; 5] = [
    &["planned_values", "root_module", "resources"],
    &["resource_drift"],
    &["resource_changes"],
    &["prior_state", "values", "root_module", "resources"],
    &["configuration", "root_module", "resources"],
];

pub fn large_plan(table: &mut Table) -> Result<()> {
    let (plan, schema) = (Path::new(CASE).join("plan.json"), Path::new(CASE).join("schema.json"));
    let text = fs::read_to_string(&plan)?;
    let copies = LARGE_PLAN_BYTES.div_ceil(repeated(&text, 2)?.len() - repeated(&text, 1)?.len());
    let large = tempfile::NamedTempFile::new()?;
    fs::write(&large, repeated(&text, copies)?)?;
    let changes = |plan: &Path| -> Result<usize> {
        let report: Report =
            serde_json::from_str(&output(explain(plan, &schema)?.args(["--format", "json"]))?)?;
        Ok(report.resources.iter().map(|resource| resource.changes.len()).sum())
    };
    ensure!(
        changes(large.path())? == copies * changes(&plan)?,
        "the copies do not have the original's changes"
    );
    row(table, "A plan", explain(large.path(), &schema)?, large.path(), 3.0, Some(2.0))
}

pub fn aws_schema(whole: &Path, table: &mut Table) -> Result<()> {
    let (plan, cut) = (Path::new(CASE).join("plan.json"), Path::new(CASE).join("schema.json"));
    let same = output(&mut explain(&plan, whole)?)? == output(&mut explain(&plan, &cut)?)?;
    ensure!(same, "{} gives another answer than the plan's own schema", whole.display());
    row(table, "A small plan, with the AWS schema", explain(&plan, whole)?, whole, 1.5, None)
}

#[derive(Deserialize)]
struct Report {
    resources: Vec<Explained>,
}

#[derive(Deserialize)]
struct Explained {
    changes: Vec<IgnoredAny>,
}

fn explain(plan: &Path, schema: &Path) -> Result<Command> {
    let mut command = Command::new(sibling("setwise")?);
    command.arg("explain").arg(plan).arg("--schema").arg(schema);
    Ok(command)
}

fn row(
    table: &mut Table,
    work: &str,
    mut explain: Command,
    file: &Path,
    most_time: f64,
    most_memory: Option<f64>,
) -> Result<()> {
    let bytes = fs::read(file)?;
    let skip = |bytes: &[u8]| serde_json::from_slice::<IgnoredAny>(bytes);
    skip(&bytes)?;
    let reading = median(20 * BUDGET, || fs::read(file).map(|bytes| skip(&bytes)));
    let resident =
        memory(["resident".as_ref(), explain.get_program()].into_iter().chain(explain.get_args()))?[0];
    let [skipping, ours] = in_turns(9, || {
        Ok([median(BUDGET, || skip(&bytes)), median(BUDGET, || explain.stdout(Stdio::null()).status())])
    })?;

    let (time, size) = (ours / skipping, resident / bytes.len() as f64);
    let memory_target = most_memory.map_or_else(String::new, |most| format!(", {most}x"));
    table.row(&[
        ("`explain`", format!("{work} of {}", megabytes(bytes.len() as f64))),
        ("Skip", duration_text(skipping)),
        ("Read and skip", duration_text(reading)),
        ("setwise", duration_text(ours)),
        ("Against skip", judged(time, time <= most_time)),
        ("Peak memory against file", judged(size, most_memory.is_none_or(|most| size <= most))),
        ("At most", format!("{most_time}x{memory_target}")),
    ]);
    Ok(())
}

#[derive(Deserialize)]
struct Resource<'a> {
    #[serde(rename = "type")]
    type_name: &'a str,
    name: &'a str,
}

/// Marks where a copy's number goes. JSON cannot hold this character unescaped.
const COPY: &str = "\0";

/// The plan with so many renamed copies of each resource, each copy referring to its own
/// neighbours. It is edited as text, which keeps Terraform's order of keys.
fn repeated(plan: &str, copies: usize) -> Result<String> {
    let declared: Vec<Resource<'_>> = serde_json::from_str(section(plan, SECTIONS[4])?)?;
    let (mut large, mut rest) = (String::new(), plan);
    for path in SECTIONS {
        let array = section(plan, path)?;
        let mut renamed = Vec::new();
        for entry in serde_json::from_str::<Vec<&RawValue>>(array)? {
            let marked = marked(entry.get(), &declared)?;
            renamed.extend((0..copies).map(|copy| marked.replace(COPY, &format!("_{copy}"))));
        }
        let (before, after) = rest.split_once(array).context("the plan's sections are out of order")?;
        large.extend([before, "[", &renamed.join(","), "]"]);
        rest = after;
    }
    Ok(large + rest)
}

fn section<'a>(plan: &'a str, path: &[&str]) -> Result<&'a str> {
    path.iter().try_fold(plan, |object, key| {
        let entries: HashMap<&str, &RawValue> = serde_json::from_str(object)?;
        entries.get(key).map(|&value| value.get()).with_context(|| format!("the plan has no {key}"))
    })
}

/// A resource's entry, with [`COPY`] after its name and in every address.
fn marked(entry: &str, declared: &[Resource<'_>]) -> Result<String> {
    let Resource { name, .. } = serde_json::from_str(entry)?;
    // The resource's name comes before any attribute.
    let mut text = entry.replacen(&format!(r#""name":"{name}""#), &format!(r#""name":"{name}{COPY}""#), 1);
    for Resource { type_name, name } in declared {
        for end in ['"', '.', '['] {
            text =
                text.replace(&format!("{type_name}.{name}{end}"), &format!("{type_name}.{name}{COPY}{end}"));
        }
    }
    Ok(text)
}
