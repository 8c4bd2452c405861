//! What to send to an API that takes partial updates.

use setwise_reconcile::{Edit, edits};
use setwise_wire::report;

use crate::value::alike;
use crate::{Result, Value};

/// The request that turns `prior` into `planned`. Zeros and removals are sent; what is
/// unchanged, never set, unknown or computed-only is not. An array that changed is sent whole.
///
/// ```
/// let schema = setwise::Schema::from_json(r#"{"attributes": {"name": {"type": "string"}, "reserve": {"type": "number"}}}"#)?;
/// let prior = schema.read_json(r#"{"name": "v1", "reserve": 5}"#)?;
/// let planned = schema.read_json(r#"{"name": "v1", "reserve": 0}"#)?;
///
/// let patch = setwise::patch(&prior, &planned)?;
/// assert_eq!(patch.merge_patch().to_json(), r#"{"reserve":0}"#);
/// assert_eq!(patch.to_json_patch(), r#"[{"op":"replace","path":"/reserve","value":0}]"#);
/// assert_eq!(patch.update_mask(), ["reserve"]);
/// # Ok::<(), setwise::Error>(())
/// ```
pub fn patch<'a>(prior: &'a Value, planned: &Value) -> Result<Patch<'a>> {
    let (before, after) = alike(prior, planned)?;
    Ok(Patch { prior, merge: prior.schema.value(setwise_reconcile::patch(before, after))? })
}

/// The result of [`patch`], in three forms. They are for sending, so they hold any secrets.
#[derive(Clone, Debug)]
pub struct Patch<'a> {
    prior: &'a Value,
    merge: Value,
}

impl Patch<'_> {
    fn edits(&self) -> Vec<Edit<'_>> {
        edits(self.prior.root().0, self.merge.root().0, true)
    }

    /// Whether there is nothing to send.
    pub fn is_empty(&self) -> bool {
        self.edits().is_empty()
    }

    /// The RFC 7386 merge patch. Its JSON leaves out what is not sent.
    pub fn merge_patch(&self) -> &Value {
        &self.merge
    }

    /// The RFC 6902 patch.
    pub fn to_json_patch(&self) -> String {
        report::json_patch(&self.edits(), true)
    }

    /// The dotted paths that the patch sets or removes.
    pub fn update_mask(&self) -> Vec<String> {
        report::update_mask(&self.edits())
    }
}
