//! Many types from one schema file.

use std::fmt;
use std::sync::Arc;

use setwise_wire::Mode;
use setwise_wire::json::within_limit;

use crate::error::Public;
use crate::{Result, Rules, Schema};

/// An index of the output of `terraform providers schema -json`. A type is compiled only when
/// asked for, since a provider has thousands.
///
/// ```
/// let json = r#"{"format_version": "1.0", "provider_schemas": {"acme": {
///     "resource_schemas": {"acme_disk": {"block": {"attributes": {"size": {"type": "number"}}}}},
///     "data_source_schemas": {"acme_zone": {"block": {}}}}}}"#;
/// let catalog = setwise::Catalog::from_json(json)?;
/// assert_eq!(catalog.type_names(), ["acme_disk", "data.acme_zone"]);
/// let disk = catalog.schema(Some("acme_disk"), &setwise::Rules::new())?;
/// assert_eq!(disk.read_json("{}")?.to_json(), r#"{"size":null}"#);
/// # Ok::<(), setwise::Error>(())
/// ```
pub struct Catalog<'a>(pub(crate) setwise_wire::Catalog<'a>);

impl<'a> Catalog<'a> {
    /// Indexes a schema file, or one bare block of it. A large file takes two threads.
    pub fn from_json(json: &'a str) -> Result<Self> {
        within_limit(json).and_then(setwise_wire::Catalog::scan_on_two_threads).public().map(Self)
    }

    /// Every type, by name; a data source has `data.` in front.
    pub fn type_names(&self) -> Vec<String> {
        let name =
            |(name, mode)| if mode == Mode::Data { format!("data.{name}") } else { String::from(name) };
        self.0.types().into_iter().map(name).collect()
    }

    /// Compiles the type of this name, or else the only one there is, with its rules merged in.
    /// The rules may be for any types of the catalog: one that can apply to none is an error.
    pub fn schema(&self, type_name: Option<&str>, rules: &Rules) -> Result<Schema> {
        let (type_name, shape) = self.0.select(type_name).public()?;
        let (schema, applied) = Schema::merged(shape, type_name.map(Arc::from), rules)?;
        setwise_rules::check_against(&self.0, &rules.rules, &applied).public()?;
        Ok(schema)
    }
}

impl fmt::Debug for Catalog<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Catalog").finish_non_exhaustive()
    }
}
