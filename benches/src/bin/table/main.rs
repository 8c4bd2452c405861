//! Runs setwise and its peers on the same inputs, checks that they agree, and prints Markdown
//! tables. Run by `benches/compare`. A disagreement is an error; a missed target is marked.

mod explain;
mod growth;
mod peers;
mod plan;
mod programs;
mod relations;
mod report;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};

use crate::report::Table;

#[derive(Parser)]
#[command(name = "benches/compare")]
struct Options {
    /// The rows to measure [default: all]
    rows: Vec<Rows>,
    /// `terraform providers schema -json` for the AWS provider, which the aws-schema row needs
    #[arg(long, value_name = "FILE")]
    aws_schema: Option<PathBuf>,
    /// The built program of benches/go
    #[arg(long, hide = true)]
    peer: PathBuf,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Rows {
    /// A whole plan under OpenTofu, against the bare provider
    Plan,
    /// One element of each shape, against HashResource
    Hash,
    /// Building a set, and the difference of two
    Set,
    /// Against ValuesSDKEquivalent
    Equivalence,
    /// Against ProposedNew
    Propose,
    /// Sets of 10 and 100 elements, from Go
    Small,
    /// `setwise explain` on a 100 MB plan
    LargePlan,
    /// `setwise explain` with the whole AWS schema
    AwsSchema,
    /// `setwise explain` on 20,000 renames, and on chains of 5,000
    Relations,
    /// Every operation, from 20,000 to 200,000 elements
    Scaling,
    /// The inputs that are hard for pairing
    Hard,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let mut table = Table::default();
    for &rows in Rows::value_variants() {
        let named = options.rows.contains(&rows);
        if !named && !options.rows.is_empty() {
            continue;
        }
        match rows {
            Rows::Plan => plan::rows(&mut table)?,
            Rows::Hash => peers::hash(&options.peer, &mut table)?,
            Rows::Set => peers::set(&options.peer, &mut table)?,
            Rows::Equivalence => peers::equivalence(&options.peer, &mut table)?,
            Rows::Propose => peers::propose(&options.peer, &mut table)?,
            Rows::Small => peers::small(&options.peer, &mut table)?,
            Rows::LargePlan => explain::large_plan(&mut table)?,
            Rows::AwsSchema if !named && options.aws_schema.is_none() => {
                eprintln!("The aws-schema row is left out: it needs --aws-schema.");
            }
            Rows::AwsSchema => {
                explain::aws_schema(
                    options.aws_schema.as_ref().context("--aws-schema is needed")?,
                    &mut table,
                )?;
            }
            Rows::Relations => relations::rows(&mut table)?,
            Rows::Scaling => growth::scaling(&mut table)?,
            Rows::Hard => growth::hard(&mut table)?,
        }
    }
    Ok(())
}
