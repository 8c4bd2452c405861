//! Finds the sets in a provider's schema that will give trouble. Internal to setwise: depend on the
//! `setwise` crate instead.
//!
//! Each kind of finding has one file in `kinds`: its name, what a user will see, how to prevent it, and
//! the check itself.
//!
//! # Guarantees
//!
//! - A finding follows from the schema and the rules alone. A test in `go/example/scenarios/lint_test.go` shows the
//!   symptom of each kind under the real SDK or framework.
//! - With a finding's rules added, that finding is gone.
//! - Findings come in one order, whatever the order of the schema file.
//!
//! Time is linear in the size of the schema, times its depth.

mod accepted;
mod kinds;
mod report;
mod rules;
mod walk;

use setwise_model::{Result, Shape, Syntax, Type};
use setwise_rules::{Fit, Rule};
use setwise_wire::{Catalog, Mode, is_sdk_resource};

pub use accepted::accept;
pub use kinds::Kind;
pub use report::{Finding, Report};
use rules::RulesByType;

/// Lints one resource type, whose rules are merged in. Only SDKv2 has phantoms and hash functions.
pub fn resource(shape: &Shape, name: Option<&str>, is_sdk: bool) -> Report {
    Report::new(walk::findings(shape, name, is_sdk), 1)
}

/// Lints the resource types of a schema file, or only the one that is `wanted`. A data source has no
/// prior state, so none of the findings applies to it.
pub fn catalog(catalog: &Catalog<'_>, rules: &[Rule], wanted: Option<&str>) -> Result<Report> {
    let (mut findings, mut rules) = (Vec::new(), RulesByType::new(rules));
    let mut lint = |mut shape: Shape, name: Option<&str>, fit: Fit| {
        // The rules may change the flags by which the SDK is recognised.
        let is_sdk = looks_like_sdk(&shape, catalog.is_bare_block());
        rules.merge(&mut shape, name, fit)?;
        findings.extend(walk::findings(&shape, name, is_sdk));
        Result::Ok(())
    };
    let mut managed = catalog.types();
    managed.retain(|(_, mode)| *mode == Mode::Managed);
    let count = if catalog.is_bare_block() {
        let (name, shape) = catalog.select(wanted)?;
        lint(shape, name.as_deref(), Fit::OneType).map(|()| 1)?
    } else if let Some(name) = wanted {
        let (_, shape) = catalog.select(wanted)?;
        let is_managed = managed.binary_search(&(name, Mode::Managed)).is_ok();
        is_managed.then(|| lint(shape, wanted, Fit::ManyTypes)).transpose()?.map_or(0, |()| 1)
    } else {
        for &(name, mode) in &managed {
            catalog
                .compile(name, mode, "")?
                .map(|shape| lint(shape, Some(name), Fit::ManyTypes))
                .transpose()?;
        }
        managed.len()
    };
    rules.check(catalog)?;
    Ok(Report::new(findings, count))
}

/// A bare block without an `id` is a part of some resource, and is taken to be SDKv2's.
fn looks_like_sdk(resource: &Shape, is_bare_block: bool) -> bool {
    let is_beyond_sdk = |shape: &Shape| match shape.ty {
        Type::Dynamic | Type::Tuple(_) => true,
        Type::Object(_) => shape.flags.syntax != Syntax::Member,
        _ => false,
    };
    let mut fields = resource.fields().iter().filter(|field| &*field.name != "timeouts");
    (is_bare_block && resource.slot("id").is_none())
        || (is_sdk_resource(resource) && !fields.any(|field| field.shape.any(&is_beyond_sdk)))
}
