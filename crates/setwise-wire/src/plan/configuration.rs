//! The `configuration` of a plan: where each resource's expressions lie.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

use setwise_model::{Arena, Result, Shape, View, limits};

use crate::json::{Cursor, Reading, Span, read};

#[derive(Debug)]
struct Expressions<'a> {
    json: Span<'a>,
    read: OnceLock<Box<Result<Arena>>>,
    /// The attributes and blocks that may refer to something, sorted. `None` if any may.
    referring: OnceLock<Option<Box<[Box<str>]>>>,
}

impl<'a> Expressions<'a> {
    fn new(json: Span<'a>) -> Self {
        Self { json, read: OnceLock::new(), referring: OnceLock::new() }
    }

    fn get(&self) -> &Result<Arena> {
        // It is kept to the end, and a clone has no spare capacity.
        self.read.get_or_init(|| Box::new(read(self.json, Shape::dynamic(), Reading::Terraform).clone()))
    }

    fn may_refer(&self, name: &str) -> bool {
        let refers = |json: Span<'_>| json.text().contains("\"references\"");
        let find = || {
            let mut names = Vec::new();
            if refers(self.json) {
                let note = |json: &mut Cursor<'a>, name: &Cow<'a, str>| {
                    json.skip().map(|written| names.extend(refers(written).then(|| Box::from(&**name))))
                };
                Cursor::new(self.json).record(note).ok()?;
            }
            names.sort_unstable();
            Some(names.into())
        };
        let names = self.referring.get_or_init(find).as_ref();
        names.is_none_or(|names| names.binary_search_by(|own| (**own).cmp(name)).is_ok())
    }
}

/// A part of a resource's or a module call's configuration, other than a resource's own attributes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ConfigPart {
    /// The expressions of a module's variables, by name.
    Arguments,
    /// A module's outputs, by name.
    Outputs,
    /// The expression of `for_each`.
    ForEach,
    /// The list of `depends_on`.
    DependsOn,
}

impl ConfigPart {
    fn of_key(key: &str) -> Option<Self> {
        match key {
            "expressions" => Some(Self::Arguments),
            "for_each_expression" => Some(Self::ForEach),
            "depends_on" => Some(Self::DependsOn),
            _ => None,
        }
    }
}

/// What the user wrote, as far as a plan tells. It leaves out `dynamic` blocks.
#[derive(Debug, Default)]
pub struct Configuration<'a> {
    /// By address, without instance keys. Each is read once, for all of its instances.
    expressions: HashMap<Cow<'a, str>, Expressions<'a>, ahash::RandomState>,
    /// Also by address, without instance keys. Each module call has arguments, if only empty ones.
    parts: HashMap<(String, ConfigPart), Expressions<'a>, ahash::RandomState>,
    address_bytes: usize,
    /// The version of each managed resource type's schema.
    versions: HashMap<Cow<'a, str>, &'a str, ahash::RandomState>,
    sensitive_variables: Vec<Cow<'a, str>>,
    pub(super) variables: Option<Span<'a>>,
}

impl<'a> Configuration<'a> {
    pub(super) fn scan(&mut self, json: &mut Cursor<'a>) -> Result<()> {
        json.record(
            |json, key| if key == "root_module" { self.module(json, "", 0) } else { json.skip().map(drop) },
        )
    }

    /// Takes what another thread found in another part of the plan.
    pub(super) fn absorb(&mut self, other: Self) {
        if self.expressions.is_empty() {
            self.expressions = other.expressions;
        }
        self.parts.extend(other.parts);
        self.versions.extend(other.versions);
        self.sensitive_variables.extend(other.sensitive_variables);
        self.variables = self.variables.or(other.variables);
    }

    fn module(&mut self, json: &mut Cursor<'a>, prefix: &str, depth: usize) -> Result<()> {
        let depth = limits::deeper(depth + 2)?;
        self.count_address(prefix)?;
        json.record(|json, key| match &**key {
            "resources" => json.list(|json| self.resource(json, prefix)),
            "module_calls" => json.record(|json, name| {
                let call = format!("{prefix}module.{name}");
                self.add_part(&call, ConfigPart::Arguments, Span::new("{}"))?;
                json.record(|json, key| match ConfigPart::of_key(key) {
                    _ if key == "module" => self.module(json, &format!("{call}."), depth),
                    Some(part) => self.add_part(&call, part, json.skip()?),
                    None => json.skip().map(drop),
                })
            }),
            "outputs" if !prefix.is_empty() => {
                self.add_part(&prefix[..prefix.len() - 1], ConfigPart::Outputs, json.skip()?)
            }
            "variables" if prefix.is_empty() => json.record(|json, name| {
                json.record(|json, key| {
                    let is_true = json.skip()?.text() == "true";
                    self.sensitive_variables.extend((key == "sensitive" && is_true).then(|| name.clone()));
                    Ok(())
                })
            }),
            _ => json.skip().map(drop),
        })
    }

    fn add_part(&mut self, address: &str, part: ConfigPart, json: Span<'a>) -> Result<()> {
        self.parts.insert((address.into(), part), Expressions::new(json));
        self.count_address(address)
    }

    fn count_address(&mut self, prefix: &str) -> Result<()> {
        self.address_bytes += prefix.len();
        limits::check_path_size(self.address_bytes)
    }

    fn resource(&mut self, json: &mut Cursor<'a>, prefix: &str) -> Result<()> {
        self.count_address(prefix)?;
        let (mut address, mut expressions) = (Cow::from(""), Span::new("{}"));
        let (mut type_name, mut version, mut mode) = (None, None, None);
        let mut parts = Vec::new();
        json.record(|json, key| match &**key {
            "address" => json.string().map(|text| address = text),
            "type" => json.optional_string().map(|name| type_name = name),
            "mode" => json.optional_string().map(|text| mode = text),
            "schema_version" => json.skip().map(|span| version = Some(span.text())),
            "expressions" => json.skip().map(|span| expressions = span),
            key => json.skip().map(|span| parts.extend(ConfigPart::of_key(key).map(|part| (part, span)))),
        })?;
        parts
            .into_iter()
            .try_for_each(|(part, json)| self.add_part(&format!("{prefix}{address}"), part, json))?;
        let is_managed = mode.map_or(!address.starts_with("data."), |mode| mode == "managed");
        self.versions.extend(type_name.zip(version).filter(|_| is_managed));
        self.expressions.insert(
            if prefix.is_empty() { address } else { format!("{prefix}{address}").into() },
            Expressions::new(expressions),
        );
        Ok(())
    }

    /// The version of a resource type's schema with which the plan was made, if the plan says.
    pub fn schema_version(&self, type_name: &str) -> Option<u64> {
        self.versions.get(type_name)?.parse().ok()
    }

    /// The expressions of the resource that an instance belongs to, for [`Shape::dynamic`].
    pub fn expressions(&self, instance: &str) -> Result<Option<&Arena>> {
        let Some(found) = self.expressions.get(&*without_keys(instance)) else { return Ok(None) };
        found.get().as_ref().map(Some).map_err(|error| error.clone().in_field("expressions"))
    }

    /// Whether one attribute or block among those expressions may refer to something. It reads none of them.
    pub fn has_references(&self, instance: &str, name: &str) -> bool {
        self.expressions.get(&*without_keys(instance)).is_some_and(|found| found.may_refer(name))
    }

    /// That part of the resource or module call of an instance, if it has one that can be read.
    pub fn part(&self, instance: &str, part: ConfigPart) -> Option<View<'_>> {
        let found = self.parts.get(&(without_keys(instance).into_owned(), part))?;
        Some(View::root(found.get().as_ref().ok()?, Shape::dynamic()))
    }

    /// Whether it has the resource or module call of an instance.
    pub fn declares(&self, instance: &str) -> bool {
        let address = without_keys(instance);
        self.expressions.contains_key(&*address)
            || self.parts.contains_key(&(address.into_owned(), ConfigPart::Arguments))
    }

    /// Calls `visit` with the value of each root variable that is declared sensitive.
    pub fn for_each_secret(&self, mut visit: impl FnMut(View<'_>)) -> Result<()> {
        if self.sensitive_variables.is_empty() {
            return Ok(());
        }
        let variables = read(self.variables.unwrap_or_default(), Shape::dynamic(), Reading::Terraform)
            .map_err(|error| error.in_field("variables"))?;
        let variables = View::root(&variables, Shape::dynamic());
        self.sensitive_variables
            .iter()
            .filter_map(|name| variables.get(name)?.get("value"))
            .for_each(&mut visit);
        Ok(())
    }
}

/// Where each instance key of an address lies, with its brackets.
pub fn instance_keys(address: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + address[end..].find('[')?;
        let (mut in_quotes, mut escaped) = (false, false);
        let closes = |byte: u8| {
            match byte {
                _ if escaped => escaped = false,
                b'\\' if in_quotes => escaped = true,
                b'"' => in_quotes = !in_quotes,
                _ => return byte == b']' && !in_quotes,
            }
            false
        };
        end = address[start..].bytes().position(closes).map_or(address.len(), |length| start + length + 1);
        Some(start..end)
    })
}

/// An address without its instance keys: `module.a["x.y"].t.n[0]` is `module.a.t.n`.
pub fn without_keys(address: &str) -> Cow<'_, str> {
    if !address.contains('[') {
        return address.into();
    }
    let (mut bare, mut end) = (String::with_capacity(address.len()), 0);
    for key in instance_keys(address) {
        bare.push_str(&address[end..key.start]);
        end = key.end;
    }
    (bare + &address[end..]).into()
}
