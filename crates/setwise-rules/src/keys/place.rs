//! Where a key may stand. Each function refuses the places that its keys do not fit.

use setwise_model::{Result, Shape, Syntax, Type};

use crate::invalid;

/// What a rule's path passed through on its way to a shape. Some keys are allowed only on certain paths.
#[derive(Clone, Copy, Default)]
pub(crate) struct Site<'r> {
    pub(crate) path: &'r str,
    /// The last step was a key of a map or document.
    pub(crate) is_entry: bool,
    /// A key or a `where` on the way chose among members.
    pub(crate) is_singled_out: bool,
    /// The rule has `only`.
    pub(crate) is_for_some_resources: bool,
    /// The resource is known not to be SDKv2's.
    pub(crate) plans_strictly: bool,
    /// The way led through a set or a map.
    pub(crate) is_in_set_or_map: bool,
}

impl Site<'_> {
    /// Fails unless `holds`, with a message that the key applies to `wanted` and that `target` is
    /// something else.
    pub(super) fn needs(self, holds: bool, wanted: &str, target: &Shape) -> Result<()> {
        if holds {
            return Ok(());
        }
        let (path, what, inside) = (self.path, target.describe(), target.innermost().describe());
        let subject =
            if path.is_empty() { "the rule has no `path`".into() } else { format!("`{path}` is {what}") };
        let content = if what == inside { String::new() } else { format!(" that holds {inside}") };
        Err(invalid(format!("applies to {wanted}, but {subject}{content}")))
    }

    /// Refuses a key that describes `subject` as a whole, in a rule that holds for only a part.
    fn needs_all(self, subject: &str) -> Result<()> {
        let part = match self {
            Self { is_singled_out: true, .. } => "keys or elements",
            Self { is_for_some_resources: true, .. } => "resources",
            _ => return Ok(()),
        };
        Err(invalid(format!("describes {subject}, so it cannot hold for only some {part}")))
    }
}

/// The flags of a place and of those around it that can make a rule there have no effect.
#[derive(Clone, Copy, Default)]
pub(crate) struct Surroundings {
    pub(crate) is_local: bool,
    pub(crate) is_write_only: bool,
    pub(crate) plans_strictly: bool,
}

impl Surroundings {
    pub(super) fn unstored(self) -> Option<&'static str> {
        self.is_write_only.then_some("it is write-only, so never stored")
    }

    pub(super) fn unread(self) -> Option<&'static str> {
        self.is_local.then_some("`local` covers it, so the API's answer is never read").or(self.unstored())
    }
}

/// For keys that check the type of their place as they are merged.
pub(super) fn anywhere<T>(_: &Shape, _: &T, _: Site<'_>) -> Result<()> {
    Ok(())
}

pub(super) fn attribute<T>(target: &Shape, _: &T, site: Site<'_>) -> Result<()> {
    site.needs(!site.path.is_empty(), "an attribute or block", target)
}

pub(super) fn optional<T>(target: &Shape, _: &T, site: Site<'_>) -> Result<()> {
    site.needs(!site.path.is_empty(), "an attribute or a single block", target)?;
    let why = match target.flags {
        flags if flags.required => "is required, so never null",
        flags if flags.computed_only() => "is set by the provider alone",
        _ => return Ok(()),
    };
    Err(invalid(format!("has no effect: `{}` {why}", site.path)))
}

/// An attribute or block of the schema that a configuration can leave out.
pub(super) fn may_be_unset<T>(target: &Shape, value: &T, site: Site<'_>) -> Result<()> {
    attribute(target, value, site)?;
    let why = match target.flags {
        _ if site.is_entry => "is a key; for one that the server adds, use `extra` or `implied`",
        flags if flags.required => "is required",
        flags if flags.write_only => "is write-only",
        _ => return Ok(()),
    };
    Err(invalid(format!("applies to a stored attribute that may be left unset, but `{}` {why}", site.path)))
}

pub(super) fn configured<T>(target: &Shape, value: &T, site: Site<'_>) -> Result<()> {
    attribute(target, value, site)?;
    if target.flags.computed_only() || target.flags.write_only {
        return Err(invalid(format!("applies to what is configured and stored, but `{}` is not", site.path)));
    }
    if site.is_entry && target.fields().iter().any(|field| field.shape.flags.syntax != Syntax::Member) {
        return Err(invalid("cannot add or remove a block of a map; name an attribute of the block"));
    }
    Ok(())
}

pub(super) fn computed(target: &Shape, &on: &bool, site: Site<'_>) -> Result<()> {
    if on && !target.flags.computed {
        return Err(invalid(format!(
            "applies to a computed attribute, but `{}` is not one; give the path of the computed value itself",
            site.path
        )));
    }
    Ok(())
}

pub(super) fn whole_schema<T>(_: &Shape, _: &T, site: Site<'_>) -> Result<()> {
    site.needs_all("the schema")
}

pub(super) fn outermost_set(target: &Shape, &on: &bool, site: Site<'_>) -> Result<()> {
    site.needs_all("the provider")?;
    site.needs(matches!(target.ty, Type::Set(_)), "a set", target)?;
    if on && site.is_in_set_or_map {
        return Err(invalid("applies to a set that is inside no other set or map; name the outermost"));
    }
    Ok(())
}

pub(super) fn outermost_blocks(target: &Shape, on: &bool, site: Site<'_>) -> Result<()> {
    outermost_set(target, on, site)?;
    site.needs(!target.innermost().fields().is_empty(), "a set of blocks", target)
}
