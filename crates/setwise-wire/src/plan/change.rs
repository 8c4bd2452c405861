//! One resource's or output's entry in a plan.

use std::borrow::Cow;

use jiter::Peek;
use setwise_model::{Arena, Error, ErrorKind, Result, Shape, Step};

use super::without_keys;
use crate::Mode;
use crate::json::mask::{self, Mask, mark_by_names};
use crate::json::{Cursor, Reader, Reading, Span, Unmasked, check_syntax, read_versions};
use crate::state::Instance;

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
    /// In the prior state, its dependencies. For an action, what triggers it.
    related: Span<'a>,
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
    /// `None` for an ephemeral resource, which OpenTofu lists although nothing about it is kept.
    pub(super) fn scan(json: &mut Cursor<'a>) -> Result<Option<Self>> {
        let (mut resource, mut is_ephemeral) = (Self::default(), false);
        let (mut module, mut name, mut has_change) = (None, None, false);
        json.record(|json, key| {
            match &**key {
                "address" => resource.address = json.string()?,
                "previous_address" => resource.previous_address = json.optional_string()?,
                "module_address" => module = json.optional_string()?,
                "name" => name = json.optional_string()?,
                "mode" => match json.str()? {
                    "data" => resource.mode = Mode::Data,
                    mode => is_ephemeral = mode == "ephemeral",
                },
                "type" => resource.type_name = json.string()?,
                "provider_name" => resource.provider = json.optional_string()?.unwrap_or_default(),
                "deposed" => resource.deposed = json.optional_string()?,
                "action_reason" => resource.reason = json.optional_string()?,
                "change" => (resource.change, has_change) = (Change::scan(json)?, true),
                _ => _ = json.skip()?,
            }
            Ok(())
        })?;
        if resource.address.is_empty() {
            // Terraform 0.15.4 to 1.0.0 write drift without an address.
            let name = name.filter(|_| !resource.type_name.is_empty()).ok_or_else(|| missing("address"))?;
            let module = module.map(|module| format!("{module}.")).unwrap_or_default();
            let mode = if resource.mode == Mode::Data { "data." } else { "" };
            resource.address = format!("{module}{mode}{}.{name}", resource.type_name).into();
        }
        if !has_change {
            return Err(missing("change"));
        }
        resource.change.check_actions(without_keys(&resource.address).as_ref())?;
        Ok((!is_ephemeral).then_some(resource))
    }

    /// For a resource of the prior state, the resources that it depends on, however indirectly.
    /// Planning has brought them up to date with the configuration. None if they cannot be read.
    pub fn depends_on(&self) -> Vec<Cow<'a, str>> {
        let mut all = Vec::new();
        Cursor::new(self.related)
            .list(|json| json.string().map(|address| all.push(address)))
            .map_or(Vec::new(), |()| all)
    }

    /// For an action, the address of the resource whose change invokes it.
    pub fn trigger(&self) -> Option<Cow<'a, str>> {
        super::string_at(&mut Cursor::new(self.related), &["triggering_resource_address"]).ok()?
    }

    /// Scans an action invocation. Its arguments become the `after` value of the change.
    pub(super) fn scan_invocation(json: &mut Cursor<'a>) -> Result<Self> {
        let mut action = Self::default();
        json.record(|json, key| {
            match &**key {
                "address" => action.address = json.optional_string()?.unwrap_or_default(),
                "lifecycle_action_trigger" => action.related = json.skip()?,
                "config_values" => action.change.after = json.skip()?,
                "config_unknown" => action.change.after_unknown = mask::scan(json)?,
                "config_sensitive" => action.change.after_sensitive = mask::scan(json)?,
                _ => _ = json.skip()?,
            }
            Ok(())
        })?;
        Ok(action)
    }
}

/// Makes an instance of the prior state into a change that has only a `before` value.
impl<'a> From<Instance<'a>> for Resource<'a> {
    fn from(instance: Instance<'a>) -> Self {
        let Instance { address, mode, type_name, provider, value, sensitive_values, depends_on, .. } =
            instance;
        let change = Change::of_state(value, sensitive_values);
        Self {
            address: address.into(),
            mode,
            type_name,
            provider,
            change,
            related: depends_on,
            ..Self::default()
        }
    }
}

impl<'a> Change<'a> {
    pub(super) fn scan(json: &mut Cursor<'a>) -> Result<Self> {
        let (mut change, mut has_actions) = (Self::default(), false);
        json.record(|json, key| {
            match &**key {
                "actions" => {
                    has_actions = true;
                    change.actions.reserve_exact(1);
                    json.list(|json| json.string().map(|action| change.actions.push(action)))?;
                }
                "before" => change.before = json.skip()?,
                // Most resources of a large plan do not change.
                "after" => change.after = json.skip_like(change.before)?,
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
        if has_actions { Ok(change) } else { Err(missing("actions")) }
    }

    pub(super) fn check_actions(&self, owner: &str) -> Result<()> {
        if self.actions.is_empty() {
            let message = format!(r#"`actions` is empty for {owner}; what does not change has ["no-op"]"#);
            return Err(Error::new(ErrorKind::Syntax, message));
        }
        Ok(())
    }

    pub(super) fn of_state(value: Span<'a>, sensitive: Span<'a>) -> Self {
        Self { before: value, before_sensitive: sensitive, ..Self::default() }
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

    /// The top-level attributes that are or hold an unknown. `None` if the mask is not an object, in
    /// which case any attribute may be unknown.
    pub fn unknown_attributes(&self) -> Option<Vec<Cow<'a, str>>> {
        let mut names = Vec::new();
        let read = Cursor::new(self.after_unknown).record(|json, name| {
            json.skip().map(|mask| names.extend(mask::may_mark(mask).then(|| name.clone())))
        });
        (read.is_ok() || !mask::may_mark(self.after_unknown)).then_some(names)
    }

    /// Whether the plan marks anything as sensitive.
    pub fn has_marks(&self) -> bool {
        mask::may_mark(self.before_sensitive) || mask::may_mark(self.after_sensitive)
    }

    /// Reads both values with `shape`. What `secrets` calls sensitive is marked too, by name.
    pub fn values(&self, shape: &Shape, secrets: Option<&Shape>) -> Result<Values> {
        let together = read_versions([self.before, self.after], shape);
        let [before, after] = together.map_or([None, None], |both| both.map(Some));
        let side = |read: Option<Unmasked>, value: (&str, Span<'_>), masks: &[(&str, Mask, Span<'_>)]| {
            let by_itself = || {
                let mut reader = Reader::new(value.1, Reading::Terraform);
                let root = reader.document(value.1, shape).map_err(|error| error.in_field(value.0))?;
                Ok::<_, Error>((reader, root))
            };
            let (mut reader, mut root) = read.map_or_else(by_itself, Ok)?;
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
                before,
                ("before", self.before),
                &[("before_sensitive", Mask::Sensitive, self.before_sensitive)],
            )?,
            after: side(after, ("after", self.after), &after_masks)?,
        })
    }
}

/// Reads one side of a change with its masks of what is unknown and of what is sensitive.
pub fn read_masked(json: &str, [unknown, sensitive]: [&str; 2], shape: &Shape) -> Result<Arena> {
    check_syntax(unknown).map_err(|error| error.in_field("after_unknown"))?;
    check_syntax(sensitive).map_err(|error| error.in_field("after_sensitive"))?;
    let [after, after_unknown, after_sensitive] = [json, unknown, sensitive].map(Span::new);
    Ok(Change { after, after_unknown, after_sensitive, ..Change::default() }.values(shape, None)?.after)
}

/// A path of `replace_paths` or `relevant_attributes`. Names and map keys look alike there.
pub(super) fn steps(json: &mut Cursor<'_>) -> Result<Vec<Step>> {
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
