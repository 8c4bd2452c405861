//! One plan from the plans of all batches.

use std::collections::HashSet;

use setwise_model::{Arena, Kind, Result, View};
use setwise_zero::{Comparer, Lens};

use super::{Batches, Cut, at, with_elements, without_elements};
use crate::values::is_equal;

impl<'a> Batches<'a> {
    /// `None` if the plans show that the provider does not treat each element by itself.
    pub(crate) fn join(&self, plans: &[View<'a>]) -> Result<Option<Arena>> {
        if plans.len() != self.count() || !self.agree(plans)? {
            return Ok(None);
        }
        let sets = self.sets.iter().map(|cut| Some((&cut.route[..], self.elements(cut, plans)?)));
        sets.collect::<Option<Vec<_>>>().map(|sets| with_elements(plans[0], &sets)).transpose()
    }

    /// Whether the batches' plans agree on the rest of the resource, and on what has changed. A default
    /// can change an element that Terraform proposed to leave alone, and only that element's batch would
    /// show it.
    fn agree(&self, plans: &[View<'a>]) -> Result<bool> {
        let shape = plans[0].shape();
        let routes = || self.sets.iter().map(|cut| &cut.route);
        let changes = |batch: usize| -> Result<Vec<bool>> {
            let Some(prior) = self.side(batch, self.request.prior, |row| row.prior)? else {
                return Ok(Vec::new());
            };
            let has_changed = |route: &Vec<usize>| {
                let sets = at(View::root(&prior, shape), route).zip(at(plans[batch], route));
                sets.is_none_or(|(before, after)| !is_equal(before, after))
            };
            Ok(routes().map(has_changed).collect())
        };
        let (rest, changed) = (without_elements(plans[0], routes())?, changes(0)?);
        for (batch, &plan) in plans.iter().enumerate().skip(1) {
            let own_rest = without_elements(plan, routes())?;
            if !is_equal(View::root(&rest, shape), View::root(&own_rest, shape)) || changes(batch)? != changed
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The shared elements once, and all the others.
    fn elements(&self, cut: &Cut<'a>, plans: &[View<'a>]) -> Option<Vec<View<'a>>> {
        let comparer = &mut Comparer::default();
        let planned = |batch: usize| {
            let configured = self.rows(cut, batch).iter().filter(|row| row.config.is_some()).count();
            let set = at(plans[batch], &cut.route)
                .filter(|set| set.kind() == Kind::Set && set.count() == configured)?;
            Some(set.children().collect::<Vec<_>>())
        };
        let shared = planned(0)?;
        let mut joined = shared.clone();
        for batch in 1..plans.len() {
            let mut own = planned(batch)?;
            for &element in &shared {
                own.remove(own.iter().position(|&other| comparer.same(Lens::EXACT, element, other))?);
            }
            joined.append(&mut own);
        }
        // If two elements became equal, the whole set must be sent, so that the provider reports the
        // duplicate.
        let mut seen: HashSet<u64, ahash::RandomState> = HashSet::default();
        let mut known = joined.iter().filter(|element| !element.holds_unknown());
        known.all(|&element| seen.insert(comparer.fingerprint(Lens::EXACT, element))).then_some(joined)
    }
}
