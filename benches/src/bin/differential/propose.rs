//! Plans, judged by Terraform's code. The cases come from `go/propose.go`, the verdicts from `go/judge.go`.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use setwise::{Rules, Schema};
use setwise_benches::peer::{Peer, Wire};

use crate::agreement::Class;

#[derive(Deserialize, Serialize)]
struct Case {
    schema: Box<RawValue>,
    rules: Box<RawValue>,
    prior: Wire,
    config: Wire,
    planned: Option<Wire>,
}

#[derive(Deserialize)]
struct Verdict {
    faults: Vec<String>,
    unchanged: bool,
    panicked: bool,
}

pub fn compare(case: &str, judge: &mut Peer) -> Result<Class> {
    let mut case: Case = serde_json::from_str(case)?;
    let rules = Rules::from_json(format!(r#"{{"rule": {}}}"#, case.rules))?;
    let schema = Schema::from_json(case.schema.get())?.with_rules(&rules)?;
    let (prior, config) = (case.prior.read(&schema)?, case.config.read(&schema)?);
    let planned = setwise::propose(&prior, &config)?;
    case.planned = Some(Wire::of(&planned)?);
    let verdict: Verdict = judge.ask(&case)?;
    ensure!(
        verdict.faults.is_empty(),
        "{}\n  prior   {prior}\n  config  {config}\n  planned {planned}",
        verdict.faults.join("; ")
    );
    let class = match (prior.root().is_null(), verdict.unchanged) {
        _ if verdict.panicked => "keeps the configuration, whose null element makes AssertPlanValid panic",
        (true, _) => "valid, for a new resource",
        (_, true) => "valid, where Terraform proposes the prior state",
        _ => "valid, where Terraform proposes a change",
    };
    Ok(class.into())
}
