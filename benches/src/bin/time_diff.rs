//! Prints the seconds that one `diff` takes, and the number of its changes. It uses only the first
//! release's API, so that `benches/compare --against` can build it at any commit.

use std::time::Instant;
use std::{env, fs};

use anyhow::{Result, bail};

fn main() -> Result<()> {
    let files = env::args().skip(1).map(fs::read).collect::<Result<Vec<_>, _>>()?;
    let [schema, rules, before, after] = &files[..] else {
        bail!("usage: time_diff SCHEMA RULES BEFORE AFTER")
    };
    let schema = setwise::Schema::from_json(schema)?.with_rules(&setwise::Rules::from_json(rules)?)?;
    let (before, after) = (schema.read_json(before)?, schema.read_json(after)?);
    let changes = setwise::diff(&before, &after)?.changes().count();
    let (start, mut calls) = (Instant::now(), 0);
    while start.elapsed().as_millis() < 100 {
        std::hint::black_box(setwise::diff(&before, &after)?);
        calls += 1;
    }
    println!("{} {changes}", start.elapsed().as_secs_f64() / f64::from(calls));
    Ok(())
}
