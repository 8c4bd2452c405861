//! How time and memory grow when there are ten times the elements.

use std::collections::BTreeMap;
use std::time::Instant;

use anyhow::Result;
use clap::ValueEnum;
use setwise::Op;
use setwise_benches::inputs::{Loaded, Scenario};
use setwise_benches::measure::{BUDGET, duration_text, in_turns, median};
use setwise_benches::operation::Operation;

use crate::programs::memory;
use crate::report::{Table, grouped, judged, times};

const SIZES: [usize; 2] = [20_000, 200_000];
const MOST_TIME: f64 = 15.0;
const MOST_MEMORY: f64 = 11.0;

struct Growth {
    /// At the larger size.
    seconds: f64,
    time: f64,
    memory: f64,
}

/// The growth of each operation, and the larger input.
fn measure(scenario: Scenario, operations: &[Operation]) -> Result<(Vec<Growth>, Loaded)> {
    let at = |size: usize| -> Result<(Vec<f64>, Loaded)> {
        let request = ["heap".into(), scenario.name(), size.to_string()];
        let bytes = memory(request.into_iter().chain(operations.iter().map(|operation| operation.name())))?;
        Ok((bytes, scenario.input(size)?.load()?))
    };
    let ((small_bytes, small), (large_bytes, large)) = (at(SIZES[0])?, at(SIZES[1])?);
    let mut growths = Vec::new();
    for (index, operation) in operations.iter().enumerate() {
        let [short, long] = in_turns(7, || {
            let short = median(BUDGET, || operation.run(&small));
            let start = Instant::now();
            operation.run(&large)?;
            Ok([short, start.elapsed().as_secs_f64()])
        })?;
        let memory = large_bytes[index].max(1.0) / small_bytes[index].max(1.0);
        growths.push(Growth { seconds: long, time: long / short, memory });
    }
    Ok((growths, large))
}

pub fn scaling(table: &mut Table) -> Result<()> {
    let operations = Operation::value_variants();
    let mut columns = Vec::new();
    for scenario in
        [Scenario::Keyed, Scenario::NoUniqueAttribute, Scenario::AllEdited, Scenario::AllEditedOwnPorts]
    {
        let (growths, input) = measure(scenario, operations)?;
        columns.push((scenario.description(), growths, outcome(&input)?));
    }
    const TITLE: &str = "Time at 200,000; growth of time; of memory";
    for (index, operation) in operations.iter().enumerate() {
        let mut cells = vec![(TITLE, format!("`{}`", operation.name()))];
        for (title, growths, _) in &columns {
            let Growth { seconds, time, memory } = growths[index];
            let ratios = [judged(time, time <= MOST_TIME), judged(memory, memory <= MOST_MEMORY)];
            cells.push((title, format!("{}; {}", duration_text(seconds), ratios.join("; "))));
        }
        table.row(&cells);
    }
    let outcomes = columns.iter().map(|(title, _, outcome)| (title.as_str(), outcome.clone()));
    table.row(&[(TITLE, "`diff` finds".into())].into_iter().chain(outcomes).collect::<Vec<_>>());
    Ok(())
}

pub fn hard(table: &mut Table) -> Result<()> {
    for scenario in Scenario::HARD {
        let (growths, input) = measure(scenario, &[Operation::Diff, Operation::Check])?;
        let cell = |growth: &Growth| {
            format!("{}; {}; {}", duration_text(growth.seconds), times(growth.time), times(growth.memory))
        };
        table.row(&[
            ("Hard input", scenario.description()),
            ("`diff`", cell(&growths[0])),
            ("`check`", cell(&growths[1])),
            ("`diff` finds", outcome(&input)?),
        ]);
    }
    Ok(())
}

/// What the speed bought: an edit that was not paired shows as a removal and an addition.
fn outcome(input: &Loaded) -> Result<String> {
    let diff = setwise::diff(&input.before, &input.after)?;
    let mut counts = BTreeMap::<&str, usize>::new();
    for change in diff.changes() {
        let noun = match change.op() {
            Op::Add => "added",
            Op::Remove => "removed",
            Op::Move { .. } => "moves",
            _ => "updates",
        };
        *counts.entry(noun).or_default() += 1;
    }
    let mut parts: Vec<_> =
        counts.iter().rev().map(|(noun, &count)| format!("{} {noun}", grouped(count))).collect();
    parts.extend(diff.hit_bound().then(|| "bound reported".into()));
    Ok(parts.join(", "))
}
