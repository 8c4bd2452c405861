//! One resource's or output's entry in a plan.

use std::borrow::Cow;

use jiter::Peek;
use setwise_model::{Arena, Error, ErrorKind, Result, Shape, Step};

use crate::Mode;
use crate::json::mask::{self, Mask, mark_by_names};
use crate::json::{Cursor, Reader, Reading, Span};

/// A resource instance and what happens to it.
#[derive(Debug, Default)]
pub struct Resource<'a> {
    /// Its full address.
    pub address: Cow<'a, str>,
    /// Its address before a move.
    pub previous_address: Option<Cow<'a, str>>,
    /// Resource or data source.
    pub mode: Mode,
    /// Its type.
    pub type_name: Cow<'a, str>,
    /// Its provider's address.
    pub provider: Cow<'a, str>,
    /// The key of a deposed object, left by an earlier replacement.
    pub deposed: Option<Cow<'a, str>>,
    /// Terraform's code for why it chose the actions.
    pub reason: Option<Cow<'a, str>>,
    /// What happens.
    pub change: Change<'a>,
}

/// Actions, and the values around them.
#[derive(Debug, Default)]
pub struct Change<'a> {
    /// Such as `["delete", "create"]`.
    pub actions: Vec<Cow<'a, str>>,
    /// The attributes that force a replacement.
    pub replace_paths: Vec<Vec<Step>>,
    /// For an import, the ID; it is empty if unknown or if the import is by identity.
    pub importing: Option<Cow<'a, str>>,
    before: Span<'a>,
    after: Span<'a>,
    after_unknown: Span<'a>,
    before_sensitive: Span<'a>,
    after_sensitive: Span<'a>,
}

/// The two values of a change, with their masks applied.
#[derive(Debug)]
pub struct Values {
    /// Null for a creation.
    pub before: Arena,
    /// Null for a deletion.
    pub after: Arena,
}

fn missing(what: &str) -> Error {
    Error::new(ErrorKind::Syntax, format!("has no `{what}`"))
}

impl<'a> Resource<'a> {
    pub(super) fn scan(json: &mut Cursor<'a>) -> Result<Self> {
        let mut resource = Self::default();
        json.record(|json, key| {
            match &**key {
                "address" => resource.address = json.string()?,
                "previous_address" => resource.previous_address = json.optional_string()?,
                "mode" => resource.mode = if json.str()? == "data" { Mode::Data } else { Mode::Managed },
                "type" => resource.type_name = json.string()?,
                "provider_name" => resource.provider = json.optional_string()?.unwrap_or_default(),
                "deposed" => resource.deposed = json.optional_string()?,
                "action_reason" => resource.reason = json.optional_string()?,
                "change" => resource.change = Change::scan(json)?,
                _ => _ = json.skip()?,
            }
            Ok(())
        })?;
        match (resource.address.is_empty(), resource.change.actions.is_empty()) {
            (true, _) => Err(missing("address")),
            (_, true) => Err(missing("change")),
            _ => Ok(resource),
        }
    }
}

impl<'a> Change<'a> {
    pub(super) fn scan(json: &mut Cursor<'a>) -> Result<Self> {
        let mut change = Self::default();
        json.record(|json, key| {
            match &**key {
                "actions" => json.list(|json| json.string().map(|action| change.actions.push(action)))?,
                "before" => change.before = json.skip()?,
                "after" => change.after = json.skip()?,
                "after_unknown" => change.after_unknown = mask::scan(json)?,
                "before_sensitive" => change.before_sensitive = mask::scan(json)?,
                "after_sensitive" => change.after_sensitive = mask::scan(json)?,
                "replace_paths" => {
                    json.list(|json| steps(json).map(|path| change.replace_paths.push(path)))?
                }
                "importing" if json.take_null()? => {}
                "importing" => change.importing = Some(super::string_at(json, &["id"])?.unwrap_or_default()),
                _ => _ = json.skip()?,
            }
            Ok(())
        })?;
        if change.actions.is_empty() { Err(missing("actions")) } else { Ok(change) }
    }

    /// Whether the actions are exactly these.
    pub fn is(&self, actions: &[&str]) -> bool {
        self.actions.iter().map(|action| &**action).eq(actions.iter().copied())
    }

    /// Whether the two masks of sensitivity mark different numbers of places.
    pub fn marks_differ(&self) -> bool {
        let marks = |mask: Span<'_>| mask.text().matches("true").count();
        marks(self.before_sensitive) != marks(self.after_sensitive)
    }

    /// Whether the plan marks anything as sensitive.
    pub fn has_marks(&self) -> bool {
        mask::may_mark(self.before_sensitive) || mask::may_mark(self.after_sensitive)
    }

    /// Reads both values with `shape`. What `secrets` calls sensitive is marked too, by name.
    pub fn values(&self, shape: &Shape, secrets: Option<&Shape>) -> Result<Values> {
        let side = |value: (&str, Span<'_>), masks: &[(&str, Mask, Span<'_>)]| {
            let mut reader = Reader::new(value.1, Reading::Terraform);
            let mut root = reader.document(value.1, shape).map_err(|error| error.in_field(value.0))?;
            for &(name, mask, json) in masks {
                root =
                    mask.apply(&mut reader.out, root, shape, json).map_err(|error| error.in_field(name))?;
            }
            let root = secrets.map_or(root, |schema| mark_by_names(&mut reader.out, root, schema));
            Ok(reader.out.finish(root))
        };
        let after_masks = [
            ("after_unknown", Mask::Unknown, self.after_unknown),
            ("after_sensitive", Mask::Sensitive, self.after_sensitive),
        ];
        Ok(Values {
            before: side(
                ("before", self.before),
                &[("before_sensitive", Mask::Sensitive, self.before_sensitive)],
            )?,
            after: side(("after", self.after), &after_masks)?,
        })
    }
}

/// A path of `replace_paths`. Names and map keys look alike there.
fn steps(json: &mut Cursor<'_>) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    json.list(|json| {
        steps.push(match json.peek()? {
            Peek::String => Step::Field(json.str()?.into()),
            _ => json.skip()?.text().parse().map_or(Step::Hidden, Step::Index),
        });
        Ok(())
    })?;
    Ok(steps)
}
