//! Puts values in place of nulls: declared defaults, and zeros as the SDK reads them.

use setwise_model::{Arena, Builder, Has, Kind, Node, Result, View};

/// The configuration with the `default` of each unset attribute. `None` if it has no defaults.
pub(crate) fn with_defaults(config: View<'_>, computed_only: bool) -> Result<Option<Arena>> {
    fn fill(out: &mut Builder, value: View<'_>, computed_only: bool) -> Result<Node> {
        let shape = value.shape();
        match &shape.rules().default {
            Some(default) if value.is_null() && (shape.flags.computed || !computed_only) => {
                let default = View::root(default, shape).marked(value.is_sensitive());
                out.rebuild(default, |out, _, child| fill(out, child, computed_only))
            }
            _ => out.rebuild(value, |out, _, child| fill(out, child, computed_only)),
        }
    }
    if !config.shape().has(Has::DEFAULT) {
        return Ok(None);
    }
    Builder::build(config, |out| fill(out, config, computed_only)).map(Some)
}

/// The value as `d.Get` returns it: zeros for nulls, and no null members in sets and maps.
pub(crate) fn zero_filled(value: View<'_>) -> Result<Arena> {
    let mut out = Builder::default();
    let root = fill_zeros(&mut out, value)?;
    Ok(out.finish(root))
}

pub(crate) fn fill_zeros(out: &mut Builder, value: View<'_>) -> Result<Node> {
    fill_children(out, value, |out, _, child| fill_zeros(out, child))
}

/// One level of [`zero_filled`]; `child` makes what lies below.
pub(crate) fn fill_children<'a>(
    out: &mut Builder,
    value: View<'a>,
    mut child: impl FnMut(&mut Builder, usize, View<'a>) -> Result<Node>,
) -> Result<Node> {
    if value.shape().is_schemaless() {
        return out.copy(value);
    }
    let node = if value.is_null() {
        Node::empty(value.shape().zero_kind())
    } else if matches!(value.kind(), Kind::Set | Kind::Map) && value.children().any(View::is_null) {
        let mut kept = Vec::new();
        for (index, member) in value.children().enumerate().filter(|(_, member)| !member.is_null()) {
            if value.kind() == Kind::Map {
                kept.push(out.string(value.name(index))?);
            }
            kept.push(child(out, index, member)?);
        }
        out.container(value.kind(), &kept)?
    } else {
        out.rebuild(value, child)?
    };
    Ok(node.marked(value.is_sensitive()))
}
