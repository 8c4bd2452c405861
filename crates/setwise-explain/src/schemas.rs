//! The compiled schemas of the types that a plan or state uses, with their rules.

use std::collections::HashMap;

use setwise_model::{Error, ErrorKind, Has, Shape, limits};
use setwise_rules::{self as rules, Fit, Rule};
use setwise_wire::{Catalog, Mode, is_sdk_resource};

use crate::{Failure, Input};

pub(crate) struct CompiledType {
    pub(crate) shape: Shape,
    pub(crate) version: Option<u64>,
    pub(crate) is_sdk: bool,
    pub(crate) has_secrets: bool,
    pub(crate) has_write_only: bool,
}

/// A type of one name, as one provider has it.
struct Variant {
    mode: Mode,
    provider: String,
    /// `None` if the schema lacks it.
    known: Option<CompiledType>,
}

#[derive(Default)]
pub(crate) struct Schemas {
    types: HashMap<String, Vec<Variant>, ahash::RandomState>,
    pub(crate) has_catalog: bool,
}

impl Schemas {
    /// Compiles the types in `used`, each given as a name, a mode and a provider. Outside SDKv2, null and
    /// zero differ unless a rule says otherwise.
    pub(crate) fn compile<'u>(
        catalog: Option<(&Catalog<'_>, Input)>,
        rules: Option<&[Rule]>,
        used: impl Iterator<Item = (&'u str, Mode, &'u str)>,
    ) -> Result<Self, Failure> {
        let mut schemas = Self { has_catalog: catalog.is_some(), ..Self::default() };
        let Some((catalog, input)) = catalog else {
            let needs_schema =
                || Input::Rules.fails(Error::new(ErrorKind::Schema, "rules need a schema to apply to"));
            return rules.map_or(Ok(schemas), |_| Err(needs_schema()));
        };
        let rules = rules.unwrap_or_default();
        let mut applied = vec![false; rules.len()];
        for (name, mode, provider) in used {
            if schemas.find(name, mode, provider).is_some() {
                continue;
            }
            let variants = schemas.types.entry(name.into()).or_default();
            if variants.len() >= limits::PROVIDERS_PER_TYPE {
                let error = limits::exceeded("provider count", limits::PROVIDERS_PER_TYPE, "for one type");
                return Err(input.fails(error.in_field(name)));
            }
            let mut known = None;
            if let Some(mut shape) =
                catalog.compile(name, mode, provider).map_err(|error| input.fails(error))?
            {
                let is_sdk = is_sdk_resource(&shape);
                shape.set_zero_distinct(!is_sdk);
                let newly = rules::merge(&mut shape, rules, Some(name), Fit::ManyTypes);
                let newly = newly.map_err(|error| Input::Rules.fails(error))?;
                applied.iter_mut().zip(newly).for_each(|(ever, now)| *ever |= now);
                let has_secrets = shape.has(Has::SENSITIVE);
                known = Some(CompiledType {
                    has_write_only: has_secrets && shape.any(&|shape| shape.flags.write_only),
                    shape,
                    version: catalog.version(name, mode, provider),
                    is_sdk,
                    has_secrets,
                });
            }
            variants.push(Variant { mode, provider: provider.into(), known });
        }
        rules::check_against(catalog, rules, &applied).map_err(|error| Input::Rules.fails(error))?;
        Ok(schemas)
    }

    fn find(&self, name: &str, mode: Mode, provider: &str) -> Option<&Variant> {
        self.types.get(name)?.iter().find(|variant| variant.mode == mode && variant.provider == provider)
    }

    pub(crate) fn get(&self, name: &str, mode: Mode, provider: &str) -> Option<&CompiledType> {
        self.find(name, mode, provider)?.known.as_ref()
    }

    /// The warnings about the rules, sorted, each with the name of its type.
    pub(crate) fn rule_warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for (name, variants) in &self.types {
            let of_type = variants
                .iter()
                .filter_map(|variant| variant.known.as_ref())
                .flat_map(|known| rules::warnings(&known.shape));
            warnings.extend(of_type.map(|warning| format!("{name}: {warning}")));
        }
        warnings.sort_unstable();
        warnings
    }
}
