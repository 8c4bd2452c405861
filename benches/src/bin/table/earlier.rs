//! `diff`, against an earlier commit's.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use setwise_benches::inputs::Scenario;
use setwise_benches::measure::{duration_text, in_turns};

use crate::programs::{output, sibling};
use crate::report::{Table, grouped, judged};

pub fn rows(earlier: &Path, table: &mut Table) -> Result<()> {
    for size in [10, 100, 1_000, 20_000, 200_000] {
        let (input, folder) = (Scenario::AllEdited.input(size)?, tempfile::tempdir()?);
        let files = [
            ("schema", input.schema.to_string()),
            ("rules", serde_json::json!({"rule": input.rules}).to_string()),
            ("before", input.before),
            ("after", input.after),
        ];
        files.iter().try_for_each(|(name, text)| fs::write(folder.path().join(name), text))?;
        let time = |program: &Path| -> Result<f64> {
            let printed =
                output(Command::new(program).current_dir(&folder).args(files.iter().map(|file| file.0)))?;
            let (seconds, changes) = printed.trim().split_once(' ').context("expected two numbers")?;
            ensure!(changes == size.to_string(), "{} did not pair every element", program.display());
            Ok(seconds.parse()?)
        };
        let [theirs, ours] = in_turns(5, || Ok([time(earlier)?, time(&sibling("time_diff")?)?]))?;
        table.row(&[
            ("`diff` with no key, all edited", format!("{} elements", grouped(size))),
            ("Earlier", duration_text(theirs)),
            ("Now", duration_text(ours)),
            ("Ratio", judged(theirs / ours, theirs >= ours)),
        ]);
    }
    Ok(())
}
