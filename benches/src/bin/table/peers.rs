//! The rows that set setwise beside Go code. The other half is `go/timing.go`.

use std::hint::black_box;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use setwise::sdk::Hasher;
use setwise::{Value, ValueRef};
use setwise_benches::floor::Flat;
use setwise_benches::inputs::{Input, SHAPES, Scenario};
use setwise_benches::measure::{BUDGET, in_turns, median};
use setwise_benches::peer::{Peer, Wire};

use crate::report::Table;

#[derive(Serialize)]
struct Work<'a> {
    operation: &'a str,
    schema: &'a serde_json::Value,
    rules: &'a serde_json::Value,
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
    Peer::start(peer, &["time"])?.ask(&Work { operation, schema: &input.schema, rules: &input.rules, values })
}

pub fn hash(peer: &Path, table: &mut Table) -> Result<()> {
    for (shape, target) in SHAPES.into_iter().zip([35, 30, 65]) {
        let input = shape.input()?;
        let value = input.load()?.before;
        let mut hasher = Hasher::new(value.get("s")?)?;
        let element = value.get("s")?.members().next().context("the shape has no element")?;
        let flat = (shape.name == "flat").then(|| Flat::new(element)).transpose()?;
        let (mut buffer, crc) = ([0; _], crc32fast::Hasher::new());
        let [theirs, floor, ours] = in_turns(31, || {
            let theirs: Timing<u32> = time_peer(peer, "hash", &input, &[&input.before])?;
            ensure!(
                hasher.code_without_text(element)? == Some(theirs.answer),
                "the codes of {} differ",
                shape.name
            );
            ensure!(
                flat.iter().all(|flat| flat.code(&mut buffer, &crc) == theirs.answer),
                "the floor is wrong"
            );
            let floor =
                flat.as_ref().map_or(0.0, |flat| median(BUDGET, || black_box(flat).code(&mut buffer, &crc)));
            Ok([theirs.seconds, floor, median(BUDGET, || hasher.code_without_text(black_box(element)))])
        })?;
        table.beside(
            &format!("Hash one `{}` element", shape.name),
            "`HashResource`",
            [theirs, ours],
            Some(target),
        );
        if flat.is_some() {
            table.beside(
                "Its floor: a writer for that schema alone",
                "`HashResource`",
                [theirs, floor],
                None,
            );
        }
    }
    Ok(())
}

pub fn set(peer: &Path, table: &mut Table) -> Result<()> {
    let input = Scenario::TenthEdited.input(100_000)?;
    let loaded = input.load()?;
    let (before, after) = (loaded.before.get("s")?, loaded.after.get("s")?);
    let hasher = Hasher::new(before)?;
    let (a, b) = (hasher.set(before)?, hasher.set(after)?);

    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    let [theirs, on_all, on_one] = in_turns(5, || {
        let theirs: Timing<Vec<u32>> = time_peer(peer, "build", &input, &[&input.before])?;
        ensure!(a.codes().eq(theirs.answer), "the sets' orders differ");
        let build = || hasher.set(black_box(before)).map(|set| set.list().collect::<Vec<_>>());
        Ok([theirs.seconds, median(BUDGET, build), one_thread.install(|| median(BUDGET, build))])
    })?;
    table.beside("Build and order a set of 100,000", "`NewSet`, `List`", [theirs, on_one], Some(50));
    table.beside("The same, on all cores", "`NewSet`, `List`", [theirs, on_all], Some(70));

    let times = in_turns(3, || {
        let theirs: Timing<Vec<u32>> = time_peer(peer, "difference", &input, &[&input.before, &input.after])?;
        ensure!(a.difference(&b)?.codes().eq(theirs.answer), "the differences differ");
        Ok([theirs.seconds, median(BUDGET, || black_box(&a).difference(&b))])
    })?;
    table.beside("Difference of two such sets, a tenth edited", "`Difference`", times, Some(10));
    Ok(())
}

/// The seconds of the peer, of the Go module and of the library.
fn time_equivalence(peer: &Path, input: &Input, rounds: usize) -> Result<[f64; 3]> {
    let (loaded, values) = (input.load()?, [&input.before, &input.after]);
    let equivalent = || setwise::equivalent(black_box(&loaded.before), &loaded.after);
    in_turns(rounds, || {
        let theirs: Timing<bool> = time_peer(peer, "equivalent", input, &values)?;
        let from_go: Timing<bool> = time_peer(peer, "equivalent-in-setwise", input, &values)?;
        ensure!([theirs.answer, from_go.answer] == [equivalent()?; 2], "the verdicts differ");
        Ok([theirs.seconds, from_go.seconds, median(as_long_as(theirs.seconds), equivalent)])
    })
}

/// The same for `propose`.
fn time_proposal(peer: &Path, input: &Input, rounds: usize) -> Result<[f64; 3]> {
    let (loaded, values) = (input.load()?, [&input.before, &input.config]);
    let propose = || setwise::propose(black_box(&loaded.before), &loaded.config);
    in_turns(rounds, || {
        let theirs: Timing<Wire> = time_peer(peer, "propose", input, &values)?;
        let from_go: Timing<Wire> = time_peer(peer, "propose-in-setwise", input, &values)?;
        for ours in [propose()?, from_go.answer.read(&loaded.schema)?] {
            check_proposal(&ours, &theirs.answer.read(&loaded.schema)?, &loaded.before)?;
        }
        Ok([theirs.seconds, from_go.seconds, median(as_long_as(theirs.seconds), propose)])
    })
}

/// A peer that takes seconds averages out the machine's drift, which a moment would not.
fn as_long_as(seconds: f64) -> Duration {
    Duration::from_secs_f64(seconds).clamp(BUDGET, 40 * BUDGET)
}

const FROM_GO: &str = "The same from Go";

pub fn equivalence(peer: &Path, table: &mut Table) -> Result<()> {
    for (scenario, change) in
        [(Scenario::OneEdited, "one edited"), (Scenario::Flipped, "a third flipped to null")]
    {
        let [theirs, from_go, ours] = time_equivalence(peer, &scenario.input(1_000)?, 3)?;
        table.beside(
            &format!("Equivalence of 1,000, {change}"),
            "`ValuesSDKEquivalent`",
            [theirs, ours],
            Some(20_000),
        );
        table.beside(FROM_GO, "`ValuesSDKEquivalent`", [theirs, from_go], Some(1_000));
    }
    Ok(())
}

pub fn propose(peer: &Path, table: &mut Table) -> Result<()> {
    let [theirs, from_go, ours] = time_proposal(peer, &Scenario::HalfEdited.input(1_000)?, 3)?;
    table.beside(
        "`propose` on 1,000 with a computed id, half edited",
        "`ProposedNew`",
        [theirs, ours],
        Some(1_000),
    );
    table.beside(FROM_GO, "`ProposedNew`", [theirs, from_go], None);
    Ok(())
}

pub fn small(peer: &Path, table: &mut Table) -> Result<()> {
    for size in [10, 100] {
        let [theirs, from_go, _] = time_equivalence(peer, &Scenario::OneEdited.input(size)?, 7)?;
        table.beside(
            &format!("Equivalence of {size} from Go, one edited"),
            "`ValuesSDKEquivalent`",
            [theirs, from_go],
            None,
        );
        let [theirs, from_go, _] = time_proposal(peer, &Scenario::HalfEdited.input(size)?, 7)?;
        table.beside(
            &format!("`propose` on {size} from Go, half edited"),
            "`ProposedNew`",
            [theirs, from_go],
            None,
        );
    }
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
