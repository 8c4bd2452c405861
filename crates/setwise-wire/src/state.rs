//! State: the file that Terraform stores, and the form that `terraform show -json` prints.

use std::borrow::Cow;

use setwise_model::{Arena, Error, ErrorKind, Kind, Result, Shape, View, limits};

use crate::Mode;
use crate::catalog::check_format_version;
use crate::json::mask::{self, Mask};
use crate::json::{Cursor, Reader, Reading, Span, read};

/// One resource instance.
#[derive(Clone, Debug, Default)]
pub struct Instance<'a> {
    /// Its full address.
    pub address: String,
    /// Resource or data source.
    pub mode: Mode,
    /// Its type.
    pub type_name: Cow<'a, str>,
    /// Its provider's address.
    pub provider: Cow<'a, str>,
    pub(crate) value: Span<'a>,
    is_stored: bool,
    /// From `show -json`: a mask.
    pub(crate) sensitive_values: Span<'a>,
    /// From `show -json`: a list of addresses.
    pub(crate) depends_on: Span<'a>,
    /// From a state file: a list of paths.
    sensitive_attributes: Span<'a>,
}

/// The instances of a state, in its order.
pub fn scan(text: &str) -> Result<Vec<Instance<'_>>> {
    let (mut instances, mut address_bytes) = (Vec::new(), 0);
    let mut json = Cursor::new(Span::new(text));
    json.record(|json, key| match &**key {
        "format_version" => check_format_version(json),
        "version" if json.number()? == "4" => Ok(()),
        "version" => Err(Error::new(
            ErrorKind::Syntax,
            "only state version 4 is supported; `terraform show -json` reads older ones",
        )),
        "encrypted_data" => {
            Err(Error::new(ErrorKind::Syntax, "the state is encrypted; give the output of `tofu show -json`"))
        }
        "resources" => json.list(|json| stored_resource(json, &mut instances, &mut address_bytes)),
        "values" => json.record(|json, key| match &**key {
            "root_module" => shown_module(json, &mut instances, 0),
            _ => json.skip().map(drop),
        }),
        _ => json.skip().map(drop),
    })?;
    json.finish().map(|()| instances)
}

/// Adds an instance and checks the total. The limit on each list is not enough, because a state nests its
/// lists.
fn add<'a>(instances: &mut Vec<impl From<Instance<'a>>>, instance: Instance<'a>) -> Result<()> {
    instances.push(instance.into());
    limits::check_entries(instances.len())
}

pub(crate) fn shown_module<'a>(
    json: &mut Cursor<'a>,
    instances: &mut Vec<impl From<Instance<'a>>>,
    depth: usize,
) -> Result<()> {
    let depth = limits::deeper(depth + 1)?;
    json.record(|json, key| match &**key {
        "child_modules" => json.list(|json| shown_module(json, instances, depth)),
        "resources" => json.list(|json| {
            let (mut instance, mut deposed) = (Instance::default(), None);
            json.record(|json, key| match &**key {
                "address" => json.string().map(|address| instance.address = address.into()),
                "deposed_key" => json.optional_string().map(|key| deposed = key),
                "values" => json.skip().map(|value| instance.value = value),
                "depends_on" => json.skip().map(|list| instance.depends_on = list),
                "sensitive_values" => mask::scan(json).map(|mask| instance.sensitive_values = mask),
                _ => instance.read_common(json, key),
            })?;
            instance.address.extend(deposed.map(|key| format!(" (deposed {key})")));
            add(instances, instance)
        }),
        _ => json.skip().map(drop),
    })
}

fn stored_resource<'a>(
    json: &mut Cursor<'a>,
    instances: &mut Vec<Instance<'a>>,
    address_bytes: &mut usize,
) -> Result<()> {
    let (mut common, mut module, mut name) = (Instance::default(), None, Cow::from(""));
    let first = instances.len();
    json.record(|json, key| match &**key {
        "module" => json.optional_string().map(|text| module = text),
        "name" => json.string().map(|text| name = text),
        "instances" => json.list(|json| stored_instance(json).and_then(|instance| add(instances, instance))),
        _ => common.read_common(json, key),
    })?;
    let module =
        module.filter(|module| !module.is_empty()).map(|module| format!("{module}.")).unwrap_or_default();
    let mode = if common.mode == Mode::Data { "data." } else { "" };
    let address = format!("{module}{mode}{}.{name}", common.type_name);
    let copied = (address.len() + common.provider.len()).saturating_mul(instances.len() - first);
    *address_bytes = address_bytes.saturating_add(copied);
    limits::check_path_size(*address_bytes)?;
    for instance in &mut instances[first..] {
        instance.address.insert_str(0, &address);
        (instance.mode, instance.type_name) = (common.mode, common.type_name.clone());
        if instance.provider.is_empty() {
            instance.provider = common.provider.clone();
        }
    }
    Ok(())
}

/// The address holds only what follows the resource's name.
fn stored_instance<'a>(json: &mut Cursor<'a>) -> Result<Instance<'a>> {
    let mut instance = Instance { is_stored: true, ..Instance::default() };
    json.record(|json, key| match &**key {
        // OpenTofu names it here if the provider's configuration has `for_each`.
        "provider" => instance.read_common(json, key),
        "index_key" if json.take_null()? => Ok(()),
        "index_key" => json.skip().map(|key| instance.address.insert_str(0, &format!("[{}]", key.text()))),
        "deposed" => json
            .optional_string()
            .map(|key| instance.address.extend(key.map(|key| format!(" (deposed {key})")))),
        "attributes" => json.skip().map(|value| instance.value = value),
        "attributes_flat" => Err(Error::new(
            ErrorKind::Syntax,
            "the flat form of Terraform 0.11 is not supported; refresh the state first",
        )),
        "sensitive_attributes" => json.skip().map(|paths| instance.sensitive_attributes = paths),
        _ => json.skip().map(drop),
    })?;
    Ok(instance)
}

impl<'a> Instance<'a> {
    fn read_common(&mut self, json: &mut Cursor<'a>, key: &str) -> Result<()> {
        match key {
            "mode" => self.mode = if json.str()? == "data" { Mode::Data } else { Mode::Managed },
            "type" => self.type_name = json.string()?,
            "provider_name" => self.provider = json.string()?,
            // Written as `provider["address"].alias`.
            "provider" => self.provider = json.str()?.split('"').nth(1).unwrap_or_default().to_owned().into(),
            _ => _ = json.skip()?,
        }
        Ok(())
    }

    /// Reads the value. A sensitive path in a state file marks the whole top-level attribute that it
    /// starts at.
    pub fn value(&self, shape: &Shape) -> Result<Arena> {
        let mut reader =
            Reader::new(self.value, if self.is_stored { Reading::Stored } else { Reading::Terraform });
        let root = reader.document(self.value, shape)?;
        let mut root = Mask::Sensitive.apply(&mut reader.out, root, shape, self.sensitive_values)?;
        let paths = read(self.sensitive_attributes, Shape::dynamic(), Reading::Terraform)?;
        for path in View::root(&paths, Shape::dynamic()).children() {
            let attribute = path.children().next().and_then(|step| shape.slot(step.get("value")?.text()));
            match attribute.filter(|_| root.kind() == Kind::Object) {
                Some(slot) => {
                    reader.out.set(root, slot, reader.out.arena().children(root)[slot].marked(true))
                }
                None => root = root.marked(true),
            }
        }
        Ok(reader.out.finish(root))
    }
}
