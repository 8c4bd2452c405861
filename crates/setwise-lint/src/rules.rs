//! Merges a rules file into each type of a provider, without trying every rule on every type.

use std::collections::BTreeMap;

use setwise_model::{Result, Shape};
use setwise_rules::{Fit, Rule, check_against, merge};
use setwise_wire::Catalog;

pub(crate) struct RulesByType<'r> {
    rules: &'r [Rule],
    /// The positions of the rules that name one type.
    named: BTreeMap<&'r str, Vec<usize>>,
    /// The positions of those with a pattern, or without a `resource`.
    general: Vec<usize>,
    applied: Vec<bool>,
}

impl<'r> RulesByType<'r> {
    pub(crate) fn new(rules: &'r [Rule]) -> Self {
        let mut this =
            Self { rules, named: BTreeMap::new(), general: Vec::new(), applied: vec![false; rules.len()] };
        for (position, rule) in rules.iter().enumerate() {
            match rule.resource.as_deref().filter(|name| !name.contains('*') && !rule.settings.is_empty()) {
                Some(name) => this.named.entry(name).or_default().push(position),
                None => this.general.push(position),
            }
        }
        this
    }

    pub(crate) fn merge(&mut self, shape: &mut Shape, name: Option<&str>, fit: Fit) -> Result<()> {
        let mut positions: Vec<usize> = match name {
            Some(name) => {
                self.general.iter().chain(self.named.get(name).into_iter().flatten()).copied().collect()
            }
            None => (0..self.rules.len()).collect(),
        };
        if positions.is_empty() {
            return Ok(());
        }
        positions.sort_unstable();
        let own: Vec<Rule> = positions.iter().map(|&position| self.rules[position].clone()).collect();
        let mut bare = shape.clone();
        // The merge is repeated with all rules on an error, so that the error gives the rule's position
        // in the file.
        let applied = merge(shape, &own, name, fit)
            .map_err(|error| merge(&mut bare, self.rules, name, fit).err().unwrap_or(error))?;
        positions.into_iter().zip(applied).for_each(|(position, now)| self.applied[position] |= now);
        Ok(())
    }

    /// Refuses a rule that has not applied, unless it fits another type of the catalog or is another provider's.
    pub(crate) fn check(&self, catalog: &Catalog<'_>) -> Result<()> {
        check_against(catalog, self.rules, &self.applied)
    }
}
