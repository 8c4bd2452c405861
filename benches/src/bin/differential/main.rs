//! Compares setwise with the Go SDK and Terraform on generated cases. Run by `.ci/differential`.

mod agreement;
mod direct;
mod equivalence;
mod propose;
mod recipes;
mod state;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;
use std::thread;

use anyhow::{Result, anyhow};
use clap::{Parser, ValueEnum};
use setwise_benches::peer::Peer;

use crate::agreement::Class;

#[derive(Parser)]
struct Options {
    /// The built program of benches/go
    #[arg(long)]
    peer: PathBuf,
    /// The seed of the cases
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The suites to run [default: all]
    suites: Vec<Suite>,
    /// The number of each suite's first case
    #[arg(long, default_value_t = 0)]
    first: u64,
    /// How many cases of each suite to run, in place of its usual number
    #[arg(long)]
    count: Option<u64>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Suite {
    /// Text, codes and order of a set read from state
    State,
    /// Text, codes, order and set operations of the SDK's Set
    Direct,
    /// Hash recipes, against the Go functions that they describe
    Recipes,
    /// ValuesSDKEquivalent
    Equivalence,
    /// AssertPlanValid and ProposedNew
    Propose,
}

impl Suite {
    fn name_and_size(self) -> (&'static str, u64) {
        match self {
            Self::State => ("state", 30_000),
            Self::Direct => ("direct", 70_000),
            Self::Recipes => ("recipes", 6_000),
            Self::Equivalence => ("equivalence", 30_000),
            Self::Propose => ("propose", 30_000),
        }
    }
}

struct Outcome {
    number: u64,
    /// The class, or the difference and the case.
    result: Result<Class, (anyhow::Error, String)>,
}

fn main() -> Result<ExitCode> {
    let options = Options::parse();
    let suites = if options.suites.is_empty() { Suite::value_variants() } else { &options.suites };
    let mut passed = true;
    for &suite in suites {
        passed &= report(suite, &options, &run(suite, &options)?);
    }
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn run(suite: Suite, options: &Options) -> Result<Vec<Outcome>> {
    let count = options.count.unwrap_or(suite.name_and_size().1);
    let workers = thread::available_parallelism()?.get() as u64;
    let start_of = |worker: u64| options.first + count * worker / workers;
    thread::scope(|scope| {
        let running: Vec<_> = (0..workers)
            .map(|worker| {
                scope.spawn(move || run_part(suite, options, start_of(worker), start_of(worker + 1)))
            })
            .collect();
        let mut outcomes = Vec::new();
        for worker in running {
            outcomes.extend(worker.join().map_err(|_| anyhow!("setwise panicked"))??);
        }
        Ok(outcomes)
    })
}

fn run_part(suite: Suite, options: &Options, first: u64, end: u64) -> Result<Vec<Outcome>> {
    let request = format!(
        "cases -suite {} -seed {} -first {first} -count {}",
        suite.name_and_size().0,
        options.seed,
        end - first
    );
    let mut cases = Peer::start(&options.peer, &request.split(' ').collect::<Vec<_>>())?;
    let mut judge = Peer::start(&options.peer, &["judge"])?;
    let outcome = |number| {
        let case = cases.line()?;
        let result = match suite {
            Suite::State => state::compare(&case),
            Suite::Direct => direct::compare(&case),
            Suite::Recipes => recipes::compare(&case),
            Suite::Equivalence => equivalence::compare(&case),
            Suite::Propose => propose::compare(&case, &mut judge),
        };
        Ok(Outcome { number, result: result.map_err(|difference| (difference, case)) })
    };
    (first..end).map(outcome).collect()
}

/// Prints the count of each class and the shortest failures, and says whether there were none.
fn report(suite: Suite, options: &Options, outcomes: &[Outcome]) -> bool {
    const MOST_SHOWN: usize = 5;
    let (mut classes, mut failures) = (BTreeMap::<&str, usize>::new(), Vec::new());
    for outcome in outcomes {
        match &outcome.result {
            Ok(class) => *classes.entry(class).or_default() += 1,
            Err((difference, case)) => failures.push((outcome.number, difference, case)),
        }
    }
    let name = suite.name_and_size().0;
    println!("{name}: {} cases, {} failed", outcomes.len(), failures.len());
    for (class, count) in classes {
        println!("{count:>9}  {class}");
    }
    failures.sort_by_key(|(_, _, case)| case.len());
    for (number, difference, case) in failures.iter().take(MOST_SHOWN) {
        println!(
            "FAILED {name} --seed {} --first {number} --count 1\n  {difference:#}\n  {case}",
            options.seed
        );
    }
    failures.is_empty()
}
