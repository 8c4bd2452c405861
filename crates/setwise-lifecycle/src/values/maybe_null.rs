//! Finds the attributes under `ignore_changes` whose configured value is unknown, and may turn out null.
//!
//! Outside SDKv2, Terraform accepts the prior value in place of a configured one, but not in place of
//! null. So the plan of an update cannot promise the prior value for such an attribute.

use setwise_model::{Arena, Builder, Has, Kind, Node, Result, Syntax, View};
use setwise_reconcile::walk::counterpart;

/// `value` with an unknown for each such attribute of `written`, and the path of the first that changed.
pub(crate) fn as_unknown<'a>(written: View<'a>, value: View<'a>) -> Result<(Arena, Option<String>)> {
    let mut first = None;
    let value = Builder::build(value, |out| place(out, written, value, &mut Vec::new(), &mut first))?;
    Ok((value, first))
}

fn place<'a>(
    out: &mut Builder,
    written: View<'a>,
    value: View<'a>,
    names: &mut Vec<&'a str>,
    first: &mut Option<String>,
) -> Result<Node> {
    if may_be_null(written) && !value.is_unknown() {
        first.get_or_insert_with(|| names.join("."));
        return Ok(Node::UNKNOWN);
    }
    // Terraform does not compare the elements of a set with the configuration.
    if value.kind() == Kind::Set || !value.shape().has(Has::IGNORE_CHANGES) {
        return out.copy(value);
    }
    out.rebuild(value, |out, index, child| {
        let Some(configured) = counterpart(written, value, index) else { return out.copy(child) };
        let depth = names.len();
        names.extend((value.kind() == Kind::Object).then(|| value.name(index)));
        let node = place(out, configured, child, names, first);
        names.truncate(depth);
        node
    })
}

/// A required attribute is never null, and a computed one may be planned as anything when it is.
fn may_be_null(written: View<'_>) -> bool {
    let flags = &written.shape().flags;
    written.is_unknown()
        && written.refinement().is_none_or(|known| known.null != Some(false))
        && flags.ignores_changes
        && flags.syntax == Syntax::Attribute
        && flags.optional
        && !flags.computed
}
