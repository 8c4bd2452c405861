//! A whole plan under OpenTofu, with the example framework provider bare and wrapped.

use std::process::Command;

use anyhow::{Context, Result};

use crate::programs::output;
use crate::report::Table;

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../go/example");

pub fn rows(table: &mut Table) -> Result<()> {
    let only_the_benchmark = ["test", "-run=^$", "-bench=PlanOfALargeSet", "-benchtime=1x", "-timeout=30m"];
    let printed =
        output(Command::new("go").current_dir(EXAMPLE).args(only_the_benchmark).arg("./scenarios"))?;
    let seconds = |provider: &str, unit: &str| -> Option<f64> {
        let words: Vec<&str> =
            printed.lines().find(|line| line.contains(provider))?.split_whitespace().collect();
        words.windows(2).find(|pair| pair[1] == unit)?[0].parse().ok()
    };
    for (work, unit, target) in [
        ("Plan of 1,000 framework elements, one edited: the provider's CPU", "provider-s", 12),
        ("The same, with OpenTofu's", "total-s", 3),
    ] {
        let (bare, wrapped) =
            seconds("/bare", unit).zip(seconds("/wrapped", unit)).context("no figure was printed")?;
        table.beside(work, "The bare provider", [bare, wrapped], Some(target));
    }
    Ok(())
}
