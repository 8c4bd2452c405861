//! The rows that set setwise beside Go code. The other half is `go/timing.go`.

use std::hint::black_box;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use setwise::sdk::Hasher;
use setwise::{Value, ValueRef};
use setwise_benches::inputs::{Input, SHAPES, Scenario};
use setwise_benches::measure::{BUDGET, duration_text, in_turns, median, middle};
use setwise_benches::peer::{Peer, Wire};

use crate::report::{Table, grouped, judged};

#[derive(Serialize)]
struct Work<'a> {
    operation: &'a str,
    schema: &'a serde_json::Value,
    values: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
struct Timing<Answer> {
    seconds: f64,
    answer: Answer,
}

/// Each timing gets a process of its own, so that none inherits a heap.
fn time_peer<Answer: DeserializeOwned>(
    peer: &Path,
    operation: &str,
    input: &Input,
    values: &[&String],
) -> Result<Timing<Answer>> {
    let values = values.iter().map(|value| serde_json::from_str(value)).collect::<Result<_, _>>()?;
    Peer::start(peer, &["time"])?.ask(&Work { operation, schema: &input.schema, values })
}

fn row(table: &mut Table, work: &str, against: &str, theirs: f64, ours: f64, target: usize) {
    table.row(&[
        ("Work", work.into()),
        ("Peer", against.into()),
        ("Peer's time", duration_text(theirs)),
        ("setwise", duration_text(ours)),
        ("Ratio", judged(theirs / ours, theirs / ours >= target as f64)),
        ("Target", format!("{}x", grouped(target))),
    ]);
}

pub fn hash(peer: &Path, table: &mut Table) -> Result<()> {
    for (shape, target) in SHAPES.into_iter().zip([25, 20, 40]) {
        let input = shape.input()?;
        let value = input.load()?.before;
        let mut hasher = Hasher::new(value.get("s")?)?;
        let element = value.get("s")?.members().next().context("the shape has no element")?;
        let [theirs, ours] = in_turns(31, || {
            let theirs: Timing<u32> = time_peer(peer, "hash", &input, &[&input.before])?;
            ensure!(hasher.code(element)? == Some(theirs.answer), "the codes of {} differ", shape.name);
            Ok([theirs.seconds, median(BUDGET, || hasher.code(black_box(element)))])
        })?;
        row(table, &format!("Hash one `{}` element", shape.name), "`HashResource`", theirs, ours, target);
    }
    Ok(())
}

pub fn set(peer: &Path, table: &mut Table) -> Result<()> {
    let input = Scenario::TenthEdited.input(100_000)?;
    let loaded = input.load()?;
    let (before, after) = (loaded.before.get("s")?, loaded.after.get("s")?);
    let hasher = Hasher::new(before)?;
    let (a, b) = (hasher.set(before)?, hasher.set(after)?);

    let [theirs, ours] = in_turns(5, || {
        let theirs: Timing<Vec<u32>> = time_peer(peer, "build", &input, &[&input.before])?;
        ensure!(a.codes().eq(theirs.answer), "the sets' orders differ");
        let build = || hasher.set(black_box(before)).map(|set| set.list().collect::<Vec<_>>());
        Ok([theirs.seconds, median(BUDGET, build)])
    })?;
    row(table, "Build and order a set of 100,000", "`NewSet`, `List`", theirs, ours, 30);

    let [theirs, ours] = in_turns(3, || {
        let theirs: Timing<Vec<u32>> = time_peer(peer, "difference", &input, &[&input.before, &input.after])?;
        ensure!(a.difference(&b)?.codes().eq(theirs.answer), "the differences differ");
        Ok([theirs.seconds, median(BUDGET, || black_box(&a).difference(&b))])
    })?;
    row(table, "Difference of two such sets, a tenth edited", "`Difference`", theirs, ours, 10);
    Ok(())
}

pub fn equivalence(peer: &Path, table: &mut Table) -> Result<()> {
    for (scenario, change) in
        [(Scenario::OneEdited, "one edited"), (Scenario::Flipped, "a third flipped to null")]
    {
        let input = scenario.input(1_000)?;
        let loaded = input.load()?;
        let equivalent = || setwise::equivalent(black_box(&loaded.before), &loaded.after);
        let verdict = equivalent()?;
        let [theirs, ours] = in_turns(3, || {
            let theirs: Timing<bool> = time_peer(peer, "equivalent", &input, &[&input.before, &input.after])?;
            ensure!(verdict == theirs.answer, "the verdicts differ");
            // The peer's seconds average out the machine's drift, which a moment would not.
            Ok([theirs.seconds, median(40 * BUDGET, equivalent)])
        })?;
        let work = format!("Equivalence of 1,000, {change}");
        row(table, &work, "`ValuesSDKEquivalent`", theirs, ours, 20_000);

        let mut from_go = Vec::new();
        for _ in 0..15 {
            let timing: Timing<bool> =
                time_peer(peer, "equivalent-in-setwise", &input, &[&input.before, &input.after])?;
            ensure!(timing.answer == verdict, "the Go module's verdict differs");
            from_go.push(timing.seconds);
        }
        let work = "The same from Go, from MessagePack bytes";
        row(table, work, "`ValuesSDKEquivalent`", theirs, middle(from_go), 1_000);
    }
    Ok(())
}

pub fn propose(peer: &Path, table: &mut Table) -> Result<()> {
    let input = Scenario::HalfEdited.input(1_000)?;
    let theirs: Timing<Wire> = time_peer(peer, "propose", &input, &[&input.before, &input.config])?;
    let loaded = input.load()?;
    let propose = || setwise::propose(black_box(&loaded.before), &loaded.config);
    check_proposal(&propose()?, &theirs.answer.read(&loaded.schema)?, &loaded.before)?;
    let work = "`propose` on 1,000 with a computed id, half edited";
    row(table, work, "`ProposedNew`", theirs.seconds, median(BUDGET, propose), 1_000);
    Ok(())
}

/// The proposals differ in one way only: Terraform loses the id of an edited element.
fn check_proposal(ours: &Value, theirs: &Value, prior: &Value) -> Result<()> {
    let ids = |value: &Value| -> Result<Vec<(Option<i64>, Option<String>)>> {
        let id = |rule: ValueRef<'_>| {
            Ok((rule.get("rule_no")?.as_i64(), rule.get("id")?.as_str().map(String::from)))
        };
        let mut ids = value.get("s")?.members().map(id).collect::<Result<Vec<_>>>()?;
        ids.sort();
        Ok(ids)
    };
    ensure!(setwise::equivalent(ours, theirs)?, "the proposals differ in what is configured");
    let (ours, theirs) = (ids(ours)?, ids(theirs)?);
    ensure!(ours == ids(prior)?, "setwise gave an element another's id");
    ensure!(ours.iter().zip(&theirs).all(|(a, b)| b.1.is_none() || a == b), "the proposals differ in an id");
    Ok(())
}
