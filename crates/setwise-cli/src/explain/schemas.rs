//! The compiled schemas of the types that a plan or state uses, with their rules.

use std::collections::HashMap;

use setwise_model::{Shape, limits};
use setwise_rules::{self as rules, Fit, Rule};
use setwise_wire::{Catalog, Mode, is_sdk_resource};

use crate::{Failure, Source};

pub(crate) struct Known {
    pub(crate) shape: Shape,
    pub(crate) version: Option<u64>,
    pub(crate) is_sdk: bool,
    pub(crate) has_secrets: bool,
}

/// A type's name, mode and provider.
type TypeId<'a> = (&'a str, Mode, &'a str);

#[derive(Default)]
pub(crate) struct Schemas<'a> {
    /// By name. `None` for a type that the schema lacks.
    types: HashMap<&'a str, Vec<(TypeId<'a>, Option<Known>)>, ahash::RandomState>,
}

impl<'a> Schemas<'a> {
    /// Outside SDKv2, null and zero differ, unless a rule says otherwise.
    pub(crate) fn compile(
        schema: Option<(&Source<'_>, &Catalog<'_>)>,
        rules_source: Option<&Source<'_>>,
        used: impl Iterator<Item = TypeId<'a>>,
    ) -> Result<Self, Failure> {
        let rules: Vec<Rule> = rules_source.map(Source::rules).transpose()?.unwrap_or_default();
        let mut schemas = Self::default();
        let rule_failure = |error| Failure::new(rules_source.map_or("rules", |source| source.name), error);
        let Some((source, catalog)) = schema else {
            let needs_schema = |source: &Source<'_>| {
                source.failure("rules need a schema to apply to").advising("Give one with --schema.")
            };
            return rules_source.map_or(Ok(schemas), |source| Err(needs_schema(source)));
        };
        let mut applied = vec![false; rules.len()];
        for id @ (name, mode, provider) in used {
            if schemas.find(id).is_some() {
                continue;
            }
            if schemas.types.get(name).is_some_and(|known| known.len() >= limits::PROVIDERS_PER_TYPE) {
                let error = limits::exceeded("provider count", limits::PROVIDERS_PER_TYPE, "for one type");
                return Err(source.failure(error.in_field(name)));
            }
            let mut known = catalog
                .compile(name, mode, provider)
                .map_err(|error| source.failure(error))?
                .map(|mut shape| {
                    let is_sdk = is_sdk_resource(&shape);
                    shape.set_zero_distinct(!is_sdk);
                    Known {
                        has_secrets: shape.any(&|shape| shape.flags.sensitive),
                        version: catalog.version(name, mode, provider),
                        is_sdk,
                        shape,
                    }
                });
            if let Some(known) = known.as_mut().filter(|_| !rules.is_empty()) {
                let newly = rules::merge(&mut known.shape, &rules, Some(name), Fit::ManyTypes)
                    .map_err(rule_failure)?;
                applied.iter_mut().zip(newly).for_each(|(ever, now)| *ever |= now);
            }
            schemas.types.entry(name).or_default().push((id, known));
        }
        rules::check_against(catalog, &rules, &applied).map_err(rule_failure)?;
        Ok(schemas)
    }

    fn find(&self, id: TypeId<'_>) -> Option<&Option<Known>> {
        self.types.get(id.0)?.iter().find(|entry| entry.0 == id).map(|entry| &entry.1)
    }

    pub(crate) fn get(&self, name: &str, mode: Mode, provider: &str) -> Option<&Known> {
        self.find((name, mode, provider))?.as_ref()
    }

    pub(crate) fn recipe_warnings(&self) -> Vec<String> {
        let compiled =
            self.types.values().flatten().filter_map(|((name, ..), known)| Some((name, known.as_ref()?)));
        let of_type = |(name, known): (&&str, &Known)| {
            setwise_rules::warnings(&known.shape)
                .into_iter()
                .map(|warning| format!("{name}: {warning}"))
                .collect::<Vec<_>>()
        };
        let mut warnings: Vec<String> = compiled.flat_map(of_type).collect();
        warnings.sort_unstable();
        warnings
    }
}
