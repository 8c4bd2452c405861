//! The SDK's `Set`, given values by Go code. The cases come from `go/direct.go`.

use std::collections::HashMap;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::value::RawValue;
use setwise::sdk::{Hasher, Set};
use setwise::{Rule, Rules, Schema, ValueRef};

use crate::agreement::{Class, Hashed, Misfit, agree, refusal};

#[derive(Deserialize)]
struct Case {
    schema: Box<RawValue>,
    set_func: Option<String>,
    a: Box<RawValue>,
    b: Box<RawValue>,
    hashed: Vec<Hashed>,
    sets: HashMap<String, Vec<usize>>,
    contains: Vec<bool>,
    equal: bool,
    equal_filled: bool,
    hash_equal: bool,
    misfit: Option<Misfit>,
    refused: Option<String>,
}

pub fn compare(case: &str) -> Result<Class> {
    let case: Case = serde_json::from_str(case)?;
    let rules = match case.set_func.as_deref() {
        Some("HashString") => Rules::new().with(Rule::at("s").hash_string()),
        Some(_) => Rules::new().with(Rule::at("s").hash_int()),
        None => Rules::new(),
    };
    let schema = Schema::from_json(case.schema.get())?.with_rules(&rules)?;
    let read = |elements: &RawValue| schema.read_json_verbatim(format!(r#"{{"s": {elements}}}"#));
    let (a, b) = (read(&case.a)?, read(&case.b)?);
    let (a, b) = (a.get("s")?, b.get("s")?);
    let elements: Vec<_> = a.members().chain(b.members()).collect();

    let mut hasher = Hasher::new(a)?.direct();
    let hashed: setwise::Result<Vec<_>> =
        elements.iter().map(|&element| Hashed::of(&mut hasher, element)).collect();
    if let Some(panic) = &case.refused {
        return refusal(Some(panic), case.misfit, hashed);
    }
    let mut hashed = hashed?.into_iter().collect::<Option<Vec<_>>>().context("setwise drops an element")?;
    if case.set_func.is_some() {
        // The peer can only give the default function's text.
        hashed.iter_mut().for_each(|element| element.text.push(';'));
    }
    agree("elements", &hashed, &case.hashed)?;
    compare_operations(&case, &elements, hasher.set(a)?, hasher.set(b)?, a.members().len())?;
    let class = match (case.equal, case.hash_equal) {
        _ if case.equal != case.equal_filled => "deliberately different: to `equal`, a missing key is nil",
        (true, _) => "the same, on equal sets",
        (false, true) => "the same, on different sets with equal codes",
        (false, false) => "the same, on different sets",
    };
    Ok(class.into())
}

fn compare_operations<'a>(
    case: &Case,
    elements: &[ValueRef<'a>],
    a: Set<'a>,
    b: Set<'a>,
    in_a: usize,
) -> Result<()> {
    agree("equal", a.equal(&b)?, case.equal_filled)?;
    agree("hash_equal", a.hash_equal(&b), case.hash_equal)?;
    let (mut added, mut removed) = (a.clone(), a.clone());
    for (&element, &contained) in elements[in_a..].iter().zip(&case.contains) {
        agree("contains", a.contains(element)?, contained)?;
        added.add(element)?;
        removed.remove(element)?;
    }
    let results = [
        ("union", a.union(&b)?),
        ("intersection", a.intersection(&b)?),
        ("difference", a.difference(&b)?),
        ("added", added),
        ("removed", removed),
        ("a", a),
        ("b", b),
    ];
    for (name, set) in results {
        let ours: Vec<_> = set.codes().zip(set.list().map(identity)).collect();
        let theirs = case.sets[name].iter().map(|&at| (case.hashed[at].code, identity(elements[at])));
        agree(name, ours, theirs.collect())?;
    }
    Ok(())
}

/// What tells elements with one code apart. Go cannot do so for two spellings of one float.
fn identity(element: ValueRef<'_>) -> String {
    let float = element.as_decimal().and_then(|number| number.parse::<f64>().ok());
    float.map_or_else(|| element.to_json(), |float| (float + 0.0).to_string())
}
