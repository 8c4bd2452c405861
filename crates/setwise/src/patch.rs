//! What to send to an API that takes partial updates.

use std::collections::BTreeSet;

use setwise_model::{Kind, View, is_identifier};
use setwise_reconcile::{Edit, edits};
use setwise_report::json::{PatchOperation, to_string};
use setwise_wire::json::{self, Style};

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
    let merge = prior.schema.value(setwise_reconcile::patch(before, after))?;
    let is_null_entry = |edit: &&Edit<'_>| {
        let Some((key, holders)) = edit.names.split_last() else { return false };
        let holder = holders.iter().try_fold(after, |holder, name| holder.get(name));
        holder.filter(|map| map.kind() == Kind::Map).and_then(|map| map.get(key)).is_some_and(View::is_null)
    };
    let all = edits(before, merge.root().0, true);
    let null_entries =
        all.iter().filter(|edit| edit.value.is_null()).filter(is_null_entry).map(pointer).collect();
    Ok(Patch { prior, merge, null_entries, reveal: true })
}

/// The result of [`patch`], in three forms. They are for sending, so they hold any secrets.
#[derive(Clone)]
pub struct Patch<'a> {
    prior: &'a Value,
    merge: Value,
    /// The pointers of the map entries that become null, which a merge patch can only remove.
    null_entries: BTreeSet<String>,
    reveal: bool,
}

fn pointer(edit: &Edit<'_>) -> String {
    edit.names.iter().map(|name| format!("/{}", name.replace('~', "~0").replace('/', "~1"))).collect()
}

/// A pointer may hold the key of a sensitive map.
impl std::fmt::Debug for Patch<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Patch").field("prior", self.prior).field("merge", &self.merge).finish_non_exhaustive()
    }
}

impl Patch<'_> {
    /// For showing, not sending: masks secrets in the JSON Patch, and the keys of a sensitive map
    /// there and in the update mask.
    #[must_use]
    pub fn mask_sensitive(self) -> Self {
        Self { reveal: false, ..self }
    }

    fn edits(&self) -> Vec<Edit<'_>> {
        edits(self.prior.root().0, self.merge.root().0, self.reveal)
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
        let operation = |edit: Edit<'_>| {
            let path = pointer(&edit);
            if edit.value.kind() == Kind::Null && !edit.names.is_empty() && !self.null_entries.contains(&path)
            {
                return PatchOperation { op: "remove", path, value: None };
            }
            let value = json::to_string(edit.value, Style { reveal: self.reveal, ..Style::default() });
            PatchOperation { op: if edit.replaces { "replace" } else { "add" }, path, value: Some(value) }
        };
        to_string(&self.edits().into_iter().map(operation).collect::<Vec<_>>())
    }

    /// The dotted paths that the patch sets or removes. A key that is no plain name is in
    /// backticks, as field masks have it.
    pub fn update_mask(&self) -> Vec<String> {
        let step = |name: &&str| match is_identifier(name) && !name.contains('-') {
            true => (*name).into(),
            false => format!("`{}`", name.replace('`', "``")),
        };
        self.edits()
            .iter()
            .map(|edit| edit.names.iter().map(step).collect::<Vec<String>>().join("."))
            .collect()
    }
}
