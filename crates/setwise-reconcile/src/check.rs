//! Finds what Terraform would call an "inconsistent result after apply", down to the attribute.
//!
//! The verdict is Terraform's, whatever the rules say. For a set, Terraform says only that an element
//! "does not correlate" with any other. Pairing, with the rules, then finds the element that was meant
//! and the attribute that differs.

use setwise_match::{Positions, Purpose, pair};
use setwise_model::{Kind, Result, Syntax, View, limits, zip_named};
use setwise_zero::{Lens, identical};

use crate::compatible::{APPLIED, Compatibility, PLANNED, has_grown, shallow_verdict};
use crate::trail::{Link, Place, Trail, read_ahead};
use crate::violations::{Violation, Violations};

/// Every violation. There is one wherever Terraform refuses the result, as far as the values say
/// what types their dynamic parts have. There is also one for a renamed key in a map of blocks, and
/// for a null inside a dynamic value that gets a value, which Terraform lets pass.
#[derive(Debug)]
pub struct Check<'a> {
    /// Attribute by attribute.
    pub violations: Violations<'a>,
    /// The places that they refer to.
    pub trail: Trail<'a>,
}

impl<'a> Check<'a> {
    /// The violations to show. Unless `reveal`, a sensitive map has at most one.
    pub fn shown(&self, reveal: bool) -> impl Iterator<Item = Violation<'a>> {
        let mut last_map = None;
        self.violations.iter().filter(move |violation| {
            let secret_map = self.trail.secret_map(violation.place).filter(|_| !reveal);
            std::mem::replace(&mut last_map, secret_map) != secret_map || secret_map.is_none()
        })
    }
}

/// Checks a result against its plan.
pub fn check<'a>(planned: View<'a>, applied: View<'a>) -> Result<Check<'a>> {
    let compares_types = planned.arena().has_dynamic_types() && applied.arena().has_dynamic_types();
    let mut walk = Walk {
        compatibility: Compatibility::new([planned, applied]),
        check: Check { violations: Violations::between(planned, applied), trail: Trail::default() },
        compares_types,
    };
    walk.values(Place::ROOT, planned, applied)?;
    let places = walk.check.violations.iter().map(|violation| violation.place);
    limits::check_path_size(walk.check.trail.path_bytes(places, limits::PATH_BYTES))?;
    Ok(walk.check)
}

struct Walk<'a> {
    compatibility: Compatibility<'a>,
    check: Check<'a>,
    /// Whether dynamic types are compared here: both values have some, and no set is around. Terraform
    /// allows no dynamic attribute in a set of blocks, and pairing does not see types.
    compares_types: bool,
}

impl<'a> Walk<'a> {
    fn report(&mut self, place: Place, planned: Option<View<'a>>, applied: Option<View<'a>>) {
        let Some(value) = planned.or(applied) else { return };
        let absent = View::empty(value.shape(), Kind::Absent).marked(value.is_sensitive());
        self.check.violations.push(place, planned.unwrap_or(absent), applied.unwrap_or(absent));
    }

    /// Checks a newly entered place, which is forgotten if all is well there.
    fn at(&mut self, place: Place, planned: Option<View<'a>>, applied: Option<View<'a>>) -> Result<()> {
        let earlier = self.check.violations.len();
        match planned.zip(applied) {
            Some((planned, applied)) => self.values(place, planned, applied)?,
            None => self.report(place, planned, applied),
        }
        if self.check.violations.len() == earlier {
            self.check.trail.leave(place);
        }
        Ok(())
    }

    fn values(&mut self, place: Place, planned: View<'a>, applied: View<'a>) -> Result<()> {
        let (planned, applied) =
            (planned.marked(applied.is_sensitive()), applied.marked(planned.is_sensitive()));
        let types = planned.dynamic_type().zip(applied.dynamic_type()).filter(|_| self.compares_types);
        let is_set = planned.kind() == Kind::Set;
        match shallow_verdict(planned, applied) {
            _ if types.is_some_and(|(a, b)| !a.agrees_with(b)) => {
                self.report(place, Some(planned), Some(applied))
            }
            Some(true) if !applied.holds_unknown() => {}
            Some(_) => self.report(place, Some(planned), Some(applied)),
            None if (is_set || !self.compares_types)
                && identical(planned, applied)
                && !applied.holds_unknown() => {}
            None if is_set => {
                let outside = std::mem::replace(&mut self.compares_types, false);
                self.set(place, planned, applied)?;
                self.compares_types = outside;
            }
            None if planned.has_names() => {
                for (slot, (name, a, b)) in zip_named(planned, applied).enumerate() {
                    let inner = self.check.trail.enter_named(place, planned, (slot, name), false);
                    let is_field = planned.kind() == Kind::Object;
                    self.at(inner, a, b).map_err(|e| {
                        if is_field { e.in_field(name) } else { e.at_key(name, planned.is_sensitive()) }
                    })?;
                }
            }
            None => {
                if planned.count() != applied.count() {
                    self.report(place, Some(planned), Some(applied));
                    if planned.shape().flags.syntax == Syntax::Block {
                        return Ok(());
                    }
                }
                for (index, (a, b)) in planned.children().zip(applied.children()).enumerate() {
                    let inner = self.check.trail.enter(place, Link::Index(index));
                    self.at(inner, Some(a), Some(b)).map_err(|e| e.at_index(index))?;
                }
            }
        }
        Ok(())
    }

    fn set(&mut self, place: Place, planned: View<'a>, applied: View<'a>) -> Result<()> {
        let covered = self.compatibility.cover([planned, applied])?;
        if !covered.iter().flatten().any(|covered| !covered) {
            if has_grown(planned, applied) || applied.holds_unknown() {
                self.report(place, Some(planned), Some(applied));
            }
            return Ok(());
        }
        let pairing = pair(&mut self.compatibility.comparer, Purpose::Diff, planned, applied);
        let mut offending: Vec<Positions> = (0..planned.count())
            .filter(|&index| !covered[PLANNED][index])
            .map(|index| (Some(index), pairing.after_of(index)))
            .collect();
        let explained = |index: usize| pairing.before_of(index).is_some_and(|from| !covered[PLANNED][from]);
        let strays = (0..applied.count()).filter(|&index| !covered[APPLIED][index] && !explained(index));
        offending.extend(strays.map(|index| (pairing.before_of(index), Some(index))));
        let values = |(from, to): Positions| (from.map(|i| planned.child(i)), to.map(|i| applied.child(i)));
        let mut order: Vec<usize> = (0..offending.len()).collect();
        order.sort_by_cached_key(|&step| {
            read_ahead([planned, applied], &offending, step);
            let (a, b) = values(offending[step]);
            (
                a.is_none(),
                [a, b].map(|side| {
                    side.map(|value| self.compatibility.comparer.fingerprint(Lens::TIE_BREAK, value))
                }),
            )
        });
        let offending: Vec<Positions> = order.into_iter().map(|step| offending[step]).collect();
        let collection = self.check.trail.add_collection([planned, applied], pairing);
        for (step, &positions) in offending.iter().enumerate() {
            read_ahead([planned, applied], &offending, step);
            match values(positions) {
                (Some(a), Some(b)) => {
                    let inner = self.check.trail.enter_element(place, collection, positions);
                    self.at(inner, Some(a), Some(b))?;
                }
                (a, b) => self.report(place, a, b),
            }
        }
        Ok(())
    }
}
