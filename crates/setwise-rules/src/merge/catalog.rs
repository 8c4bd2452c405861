//! Checks rules that fitted none of the types in use against all the types of a schema file.

use setwise_model::{Error, Result};
use setwise_wire::{Catalog, nearest};

use super::{Fit, Outcome, merge_what_fits};
use crate::{Rule, in_rule, invalid};

/// Checks that each rule that has not `applied` yet could apply to some type of the catalog.
/// A `resource` that resembles no type there is taken to be another provider's.
pub fn check_against(catalog: &Catalog<'_>, rules: &[Rule], applied: &[bool]) -> Result<()> {
    const LIKELY_TYPO: usize = 2;
    let types = if applied.contains(&false) { catalog.types() } else { Vec::new() };
    let mut applied = applied.to_vec();
    'rules: for (index, rule) in rules.iter().enumerate() {
        if applied[index] {
            continue;
        }
        let mut nearest_miss: Option<(usize, Error)> = None;
        for &(name, mode) in types.iter().filter(|(name, _)| rule.is_for(name)) {
            let Some(mut shape) = catalog.compile(name, mode, "")? else { continue };
            // All of them, since one may open the document that another's path goes into.
            let outcomes = merge_what_fits(&mut shape, rules, Some(name), Fit::ManyTypes)?;
            for (ever, now) in applied.iter_mut().zip(&outcomes) {
                *ever |= matches!(now, Outcome::Applied);
            }
            let Outcome::Missed(error) = &outcomes[index] else { continue 'rules };
            let first = rule.path.split('.').next().unwrap_or_default();
            let distance = nearest(first, shape.fields().iter().map(|field| &*field.name))
                .map_or(usize::MAX, |found| found.0);
            if nearest_miss.as_ref().is_none_or(|(best, _)| distance < *best) {
                nearest_miss = Some((distance, error.clone()));
            }
        }
        if let Some((_, error)) = nearest_miss {
            return Err(in_rule(error, index));
        }
        let resource = rule.resource.as_deref().unwrap_or_default();
        if let Some((..=LIKELY_TYPO, name)) = nearest(resource, types.iter().map(|entry| entry.0)) {
            let error = invalid(format!("the schema has no type `{resource}`; did you mean `{name}`?"));
            return Err(in_rule(error.in_field("resource"), index));
        }
    }
    Ok(())
}
