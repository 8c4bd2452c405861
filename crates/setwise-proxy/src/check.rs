//! Checks the rules against the providers' schemas, before the command starts.

use setwise::lifecycle::{self, Target, targets};
use setwise_wire::did_you_mean;

use crate::find::type_of;
use crate::naming::may_name;
use crate::note::{Note, Result};
use crate::provider::Provider;
use crate::report::Report;

/// A rule must fit the type that it names. A rule with a `*` must fit at least one type. If it is invalid
/// for another, that is an error only when Terraform makes a request for that type.
pub(crate) fn check_rules(providers: &[&Provider], report: &Report) -> Result<()> {
    for (rule, target) in targets(&report.file.rules).enumerate() {
        let types: Vec<(&Provider, &str)> = providers
            .iter()
            .flat_map(|&provider| provider.named_types().map(move |name| (provider, name)))
            .filter(|(_, name)| target.is_for(name))
            .collect();
        if types.is_empty() {
            check_name(providers, rule, target, report)?;
        } else if !target.resource.contains('*') {
            for (provider, name) in types {
                report.note_in_use(provider.compile(name)?.rules());
            }
        } else if !report.is_in_use(rule) {
            check_pattern(&types, rule, target, report)?;
        }
    }
    Ok(())
}

/// Checks a rule that matches no resource type. It is taken to be for another provider, unless its
/// `resource` begins with the name of one of `providers`.
fn check_name(providers: &[&Provider], rule: usize, target: Target<'_>, report: &Report) -> Result<()> {
    let data_sources = || providers.iter().flat_map(|provider| provider.schema.data_sources());
    if data_sources().any(|name| target.is_for(name)) {
        report.note_in_use(&[rule]);
        return Ok(());
    }
    let start = target.resource.split('*').next().unwrap_or_default();
    let Some(owner) = providers.iter().find(|provider| may_name(start, type_of(&provider.program.address)))
    else {
        return Ok(());
    };
    let advice = did_you_mean(target.resource, owner.schema.resource_types());
    let cause =
        format!("rule[{rule}].resource: {} has no type `{}`{advice}", owner.program.address, target.resource);
    Err(Note::new(&report.file.name, cause))
}

fn check_pattern(
    types: &[(&Provider, &str)],
    rule: usize,
    target: Target<'_>,
    report: &Report,
) -> Result<()> {
    // Compiling each of a thousand types would take longer than all the rest.
    let first_step = target.path.split(['.', '"']).next().unwrap_or_default();
    let likely = types.iter().filter(|(provider, name)| provider.schema.may_hold(name, first_step));
    let mut first_misfit = None;
    for (provider, name) in likely {
        match provider.compile(name) {
            Ok(lifecycle) => report.note_in_use(lifecycle.rules()),
            Err(error) => _ = first_misfit.get_or_insert(error),
        }
        if report.is_in_use(rule) {
            return Ok(());
        }
    }
    first_misfit.map_or(Ok(()), Err)?;
    let blocks =
        types.iter().map(|(provider, name)| provider.block_json(name)).collect::<Result<Vec<_>>>()?;
    let types = types.iter().zip(&blocks).map(|((_, name), block)| (*name, block.as_bytes()));
    lifecycle::check_rules(&report.file.rules, types).map_err(|error| Note::new(&report.file.name, error))
}
