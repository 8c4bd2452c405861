//! An index of a schema file. A type is compiled only when asked for: one provider's schema
//! can be 19 MB, and a plan uses a few of its types.

use std::borrow::Cow;
use std::collections::HashMap;

use setwise_model::{Error, ErrorKind, Result, Shape};

use crate::json::{Cursor, Span, SplitScan};
use crate::{did_you_mean, schema};

/// Whether a type is a resource's or a data source's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Mode {
    /// A managed resource.
    #[default]
    Managed,
    /// A data source.
    Data,
}

#[derive(Debug)]
struct Entry<'a> {
    provider: Cow<'a, str>,
    mode: Mode,
    json: Span<'a>,
}

/// The output of `terraform providers schema -json`, or one bare block of it.
#[derive(Debug, Default)]
pub struct Catalog<'a> {
    types: HashMap<Cow<'a, str>, Vec<Entry<'a>>, ahash::RandomState>,
    bare: Option<Span<'a>>,
}

type Types<'a> = Vec<(Cow<'a, str>, Span<'a>)>;

#[expect(clippy::ptr_arg, reason = "cloning keeps a borrowed name borrowed")]
fn note_type<'a>(types: &mut Types<'a>, json: &mut Cursor<'a>, name: &Cow<'a, str>) -> Result<()> {
    json.skip().map(|span| types.push((name.clone(), span)))
}

/// Refuses a `format_version` whose major version is not one that setwise reads.
pub(crate) fn check_format_version(json: &mut Cursor<'_>) -> Result<()> {
    match json.str()?.split('.').next().and_then(|major| major.parse::<u32>().ok()) {
        Some(0 | 1) => Ok(()),
        Some(major) => Err(Error::new(
            ErrorKind::Syntax,
            format!("major version {major} is not supported, only 0 and 1"),
        )),
        None => Err(Error::new(ErrorKind::Syntax, "expected a version such as \"1.2\"")),
    }
}

impl<'a> Catalog<'a> {
    /// Indexes a schema file, checking only its syntax.
    pub fn scan(text: &'a str) -> Result<Self> {
        Self::scan_with(text, &mut SplitScan::alone(note_type))
    }

    /// The same, on two threads if the file is large.
    pub fn scan_on_two_threads(text: &'a str) -> Result<Self> {
        // Only a type's schema begins with its version.
        let halfway = || {
            let middle = text.len() * 2 / 5;
            let found = memchr::memmem::find(&text.as_bytes()[middle..], b":{\"version\":");
            Vec::from_iter(found.map(|offset| middle + offset))
        };
        std::thread::scope(|scope| {
            Self::scan_with(text, &mut SplitScan::start(scope, text, halfway, note_type))
        })
    }

    fn scan_with<'s>(text: &'a str, scan: &mut SplitScan<'s, 'a, Types<'a>>) -> Result<Self>
    where
        'a: 's,
    {
        let mut catalog = Self::default();
        let (mut is_block, mut is_schema, mut is_foreign, mut has_keys) = (false, false, false, false);
        let mut json = Cursor::new(Span::new(text));
        let scanned = json.record(|json, key| {
            has_keys |= !matches!(&**key, "description" | "description_kind" | "deprecated");
            is_block |= matches!(&**key, "attributes" | "block_types" | "block");
            is_schema |= matches!(&**key, "format_version" | "provider_schemas");
            is_foreign |=
                matches!(&**key, "terraform_version" | "resource_changes" | "planned_values" | "values");
            match &**key {
                "format_version" => check_format_version(json),
                "provider_schemas" => json.record(|json, provider| catalog.provider(json, provider, scan)),
                _ => json.skip().map(drop),
            }
        });
        scanned.and_then(|()| json.finish()).map_err(schema::as_schema_error)?;
        if is_block || (!has_keys && text.trim() != "null") {
            catalog.bare = Some(Span::new(text));
        } else if !is_schema || (is_foreign && catalog.types.is_empty()) {
            let message =
                "not a schema: expected the output of `terraform providers schema -json`, or one block of it";
            return Err(Error::new(ErrorKind::Schema, message));
        }
        Ok(catalog)
    }

    #[expect(clippy::ptr_arg, reason = "cloning keeps a borrowed name borrowed")]
    fn provider<'s>(
        &mut self,
        json: &mut Cursor<'a>,
        provider: &Cow<'a, str>,
        scan: &mut SplitScan<'s, 'a, Types<'a>>,
    ) -> Result<()>
    where
        'a: 's,
    {
        json.record(|json, section| {
            let mode = match &**section {
                "resource_schemas" => Mode::Managed,
                "data_source_schemas" => Mode::Data,
                _ => return json.skip().map(drop),
            };
            for (name, json) in scan.record(json)?.into_iter().flatten() {
                self.types.entry(name).or_default().push(Entry { provider: provider.clone(), mode, json });
            }
            Ok(())
        })
    }

    /// Whether the file is one block, which stands for any type.
    pub fn is_bare_block(&self) -> bool {
        self.bare.is_some()
    }

    /// Every type, sorted.
    pub fn types(&self) -> Vec<(&str, Mode)> {
        let mut types: Vec<_> = self
            .types
            .iter()
            .flat_map(|(name, entries)| entries.iter().map(|entry| (&**name, entry.mode)))
            .collect();
        types.sort_unstable();
        types.dedup();
        types
    }

    /// Compiles a type, if the file has it; a bare block stands for any type.
    pub fn compile(&self, name: &str, mode: Mode, provider: &str) -> Result<Option<Shape>> {
        if let Some(bare) = self.bare {
            return schema::compile(bare).map(Some);
        }
        let compile = |entry: &Entry<'_>| schema::compile(entry.json).map_err(|error| error.in_field(name));
        self.entry(name, mode, provider).map(compile).transpose()
    }

    /// The version of a type's schema, if the file says.
    pub fn version(&self, name: &str, mode: Mode, provider: &str) -> Option<u64> {
        let mut json = Cursor::new(self.entry(name, mode, provider)?.json);
        let mut key = json.first_key().ok()??;
        while key != "version" {
            key = json.skip().and_then(|_| json.next_key()).ok()??;
        }
        json.number().ok()?.parse().ok()
    }

    /// Among providers with a type of this name, the one whose address ends most like `provider`
    /// wins, since the two registries differ only in the host.
    fn entry(&self, name: &str, mode: Mode, provider: &str) -> Option<&Entry<'a>> {
        let likeness = |entry: &&Entry<'_>| {
            entry.provider.rsplit('/').zip(provider.rsplit('/')).take_while(|(a, b)| a == b).count()
        };
        self.types.get(name)?.iter().filter(|entry| entry.mode == mode).rev().max_by_key(likeness)
    }

    /// Compiles what a user means: the bare block, the type named (`data.` in front for a data
    /// source), or the only type there is. Returns the type's name too.
    pub fn select(&self, wanted: Option<&str>) -> Result<(Option<String>, Shape)> {
        let (name, mode) = match wanted.map(|name| name.strip_prefix("data.").ok_or(name)) {
            Some(Ok(name)) => (Some(name), Mode::Data),
            Some(Err(name)) => (Some(name), Mode::Managed),
            None => (None, Mode::Managed),
        };
        if let Some(bare) = self.bare {
            return Ok((name.map(str::to_owned), schema::compile(bare)?));
        }
        let types = self.types();
        let (name, mode) = match (name, &types[..]) {
            (Some(name), _) if !types.contains(&(name, Mode::Managed)) => (name, Mode::Data),
            (Some(name), _) => (name, mode),
            (None, &[only]) => only,
            (None, all) => {
                let example = all.first().map(|(name, _)| format!(", such as `{name}`")).unwrap_or_default();
                return Err(Error::new(
                    ErrorKind::Schema,
                    format!("the schema has {} types; name one{example}", all.len()),
                ));
            }
        };
        let shape = self.compile(name, mode, "")?.ok_or_else(|| {
            let suggestion = did_you_mean(name, types.iter().map(|entry| entry.0));
            Error::new(
                ErrorKind::Schema,
                format!("the schema has no type `{}`{suggestion}", wanted.unwrap_or(name)),
            )
        })?;
        Ok((Some(name.to_owned()), shape))
    }
}
