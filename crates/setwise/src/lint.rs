//! Finds the sets in a provider's schema that will give trouble, before a user does.
//!
//! ```
//! let catalog = setwise::Catalog::from_json(r#"{"block_types": {"metric": {"nesting_mode": "set",
//!     "block": {"attributes": {"labels": {"type": ["map", "string"], "optional": true}}}}}}"#)?;
//! let report = setwise::lint::of_catalog(&catalog, &setwise::Rules::new(), None)?;
//! let finding = &report.findings[0];
//! assert_eq!((finding.kind, &*finding.path), (setwise::lint::Kind::Phantom, "metric"));
//!
//! let rules = setwise::Rules::from_toml(finding.rules.as_deref().unwrap())?;
//! assert!(setwise::lint::of_catalog(&catalog, &rules, None)?.findings.is_empty());
//! # Ok::<(), setwise::Error>(())
//! ```

pub use setwise_lint::{Finding, Kind, Report};

use crate::error::Public;
use crate::{Catalog, Result, Rules, Schema};

/// Lints every resource type of a catalog, or only the one named. What the rules mend is not reported.
pub fn of_catalog(catalog: &Catalog<'_>, rules: &Rules, type_name: Option<&str>) -> Result<Report> {
    setwise_lint::catalog(&catalog.0, &rules.rules, type_name).public()
}

/// Lints one resource type that is known to be SDKv2's, with the rules that its schema has.
pub fn of_sdk_resource(schema: &Schema) -> Report {
    setwise_lint::resource(&schema.shape, schema.type_name.as_deref(), true)
}

/// Takes the accepted findings out of a report. Each line of the list is a [`Finding::id`], and a `#`
/// begins a comment. A line that is not three words is an error.
pub fn accept(report: &mut Report, list: &str) -> Result<()> {
    setwise_lint::accept(report, list).public()
}
