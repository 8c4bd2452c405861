//! Removes null and zero attributes from a value.

use setwise_model::{Arena, Builder, Kind, Node, Result, View};

use crate::Lens;

/// The value without its null and zero attributes. Required attributes, zeros declared
/// distinct, present blocks, members, map entries and unknowns all stay.
pub fn prune(value: View<'_>) -> Result<Arena> {
    Builder::build(value, |out| pruned(out, value))
}

fn pruned(out: &mut Builder, value: View<'_>) -> Result<Node> {
    let is_object = value.kind() == Kind::Object;
    out.rebuild(value, |out, _, child| {
        let is_zero = child.is_null_or_zero() && Lens::MEANING.counts_as_null(child);
        if is_object && is_zero && !child.shape().flags.required {
            Ok(Node::ABSENT)
        } else {
            pruned(out, child)
        }
    })
}
