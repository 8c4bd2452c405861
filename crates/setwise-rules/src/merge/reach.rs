//! Follows a rule's path through a schema, and merges one setting into every shape at its end.
//!
//! A path can end at several shapes, because members that earlier rules selected have shapes of their
//! own. The walk also attaches the rule's `where` to the innermost collection on the path whose elements
//! have the attributes that it tests. A [`Miss`] says why the rule did not apply.

use setwise_model::{Condition, Error, Shape, Type};

use super::cases::narrow;
use super::{Loaded, patterns};
use crate::keys::Site;
use crate::path::{self, Step};
use crate::{Setting, invalid};

/// Why a rule did not apply.
pub(super) enum Miss {
    /// This type lacks what the rule names; another may have it.
    Unfit(Error),
    /// The rule is wrong.
    Invalid(Error),
}

/// How far a rule got. A `where` belongs to the nearest collection that has its attributes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reached {
    /// The setting was not merged, because the `where` belongs to a collection further out.
    WhereUnplaced,
    /// The `where` was attached to the arrays of a dynamic value. The value may have none, so collections
    /// further out are tried too.
    InArrays,
    Done,
}

pub(super) type Fitted<T> = Result<T, Miss>;
type Outcome = Fitted<Reached>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Where<'r> {
    None,
    Wanted(&'r str),
    Placed,
}

pub(super) fn reach(
    root: &mut Shape,
    &Loaded { index, rule, must_fit }: &Loaded<'_>,
    setting: &Setting,
    allowance: &mut usize,
) -> Result<(), Miss> {
    let steps = path::steps(&rule.path).map_err(Miss::Invalid)?;
    let mut walk = Walk { index, must_fit, setting, allowance, where_error: None };
    let condition = rule.condition.as_deref().map_or(Where::None, Where::Wanted);
    let site = Site {
        path: &rule.path,
        is_for_some_resources: !rule.only.is_empty(),
        plans_strictly: root.flags.plans_strictly,
        ..Site::default()
    };
    if walk.descend(root, &steps, condition, site)? == Reached::WhereUnplaced {
        let outside = || invalid("holds in the elements of a collection, but the path goes into none");
        return Err(Miss::Unfit(walk.where_error.unwrap_or_else(outside).in_field("where")));
    }
    Ok(())
}

struct Walk<'r> {
    index: usize,
    must_fit: bool,
    setting: &'r Setting,
    allowance: &'r mut usize,
    /// Why the nearest collection could not take the `where`.
    where_error: Option<Error>,
}

impl Walk<'_> {
    fn descend(
        &mut self,
        shape: &mut Shape,
        steps: &[Step<'_>],
        condition: Where<'_>,
        site: Site<'_>,
    ) -> Outcome {
        let Some(&step) = steps.first() else { return self.arrive(shape, condition, site) };
        if let Some(document) = shape.document_mut() {
            let reached = self.descend(document, steps, condition, site)?;
            return Ok(self.note(shape, reached));
        }
        match shape.ty {
            Type::Dynamic => {
                self.dynamic(shape, steps, condition, site).map(|reached| self.note(shape, reached))
            }
            Type::List(_) | Type::Set(_) | Type::Map(_) => self.collection(shape, steps, condition, site),
            _ => {
                // The error is discarded unless the rule must fit, so only then is a "did you mean"
                // worked out.
                let slot = match self.must_fit {
                    true => path::field(shape, site.path, step.text),
                    false => shape.slot(step.text).ok_or_else(|| invalid("is not in the schema")),
                };
                let slot = slot.map_err(in_path)?;
                self.descend(shape.field_mut(slot), &steps[1..], condition, Site { is_entry: false, ..site })
            }
        }
    }

    fn arrive(&mut self, shape: &mut Shape, condition: Where<'_>, site: Site<'_>) -> Outcome {
        if matches!(condition, Where::Wanted(_)) {
            return Ok(Reached::WhereUnplaced);
        }
        // In another type, the same step may be an attribute to which the setting applies.
        let miss = if site.is_entry { Miss::Unfit } else { Miss::Invalid };
        self.setting.merge(shape, site).map_err(|error| miss(error.in_field(self.setting.key())))?;
        Ok(self.note(shape, Reached::Done))
    }

    /// Records that the rule names this place, or something inside it that has no schema.
    fn note(&self, shape: &mut Shape, reached: Reached) -> Reached {
        if reached != Reached::WhereUnplaced && shape.rules().named_by.last() != Some(&self.index) {
            shape.rules_mut().named_by.push(self.index);
        }
        reached
    }

    fn collection(
        &mut self,
        shape: &mut Shape,
        steps: &[Step<'_>],
        condition: Where<'_>,
        site: Site<'_>,
    ) -> Outcome {
        let is_key = matches!(shape.ty, Type::Map(_)) && path::names_key(shape, steps);
        let rest = &steps[usize::from(is_key)..];
        let site = Site {
            is_entry: is_key,
            is_singled_out: site.is_singled_out || is_key,
            is_in_set_or_map: site.is_in_set_or_map || !matches!(shape.ty, Type::List(_)),
            ..site
        };
        let key = is_key.then(|| key_condition(site, steps[0], false)).transpose()?;
        let mut reached = match &key {
            Some(key) => self.narrowed(shape, key, rest, condition, site)?,
            None => best(shape.members_mut().map(|member| self.descend(member, rest, condition, site)))?,
        };
        if let Where::Wanted(json) = condition
            && reached != Reached::Done
            && !rest.is_empty()
        {
            match (patterns::condition(shape.child(0), json), &key) {
                (Ok(_), Some(_)) if reached == Reached::InArrays => {}
                (Ok(_), Some(_)) => {
                    let cause = "chooses among the entries of a map, as the path's key does; give only one";
                    return Err(Miss::Invalid(invalid(cause).in_field("where")));
                }
                (Ok(holds), None) => reached = self.placed(shape, &holds, rest, site)?,
                (Err(error), _) => _ = self.where_error.get_or_insert(error),
            }
        }
        Ok(if is_key { self.note(shape, reached) } else { reached })
    }

    fn dynamic(
        &mut self,
        shape: &mut Shape,
        steps: &[Step<'_>],
        condition: Where<'_>,
        site: Site<'_>,
    ) -> Outcome {
        shape.open_dynamic();
        let site = Site { is_entry: true, is_singled_out: true, ..site };
        let reached = best(shape.members_mut().map(|content| self.entry(content, steps, condition, site)))?;
        let Where::Wanted(json) = condition else { return Ok(reached) };
        let holds =
            patterns::condition(Shape::dynamic(), json).map_err(|e| Miss::Invalid(e.in_field("where")))?;
        let contents = narrow(shape, &holds, self.allowance).map_err(Miss::Invalid)?;
        best(contents.into_iter().map(|content| self.entry(content, steps, Where::Placed, site)))?;
        Ok(Reached::InArrays)
    }

    fn entry(
        &mut self,
        content: &mut Shape,
        steps: &[Step<'_>],
        condition: Where<'_>,
        site: Site<'_>,
    ) -> Outcome {
        let key = key_condition(site, steps[0], condition == Where::Placed && steps.len() > 1)?;
        self.narrowed(content, &key, &steps[1..], condition, site)
    }

    fn placed(
        &mut self,
        shape: &mut Shape,
        holds: &Condition,
        steps: &[Step<'_>],
        site: Site<'_>,
    ) -> Outcome {
        self.narrowed(shape, holds, steps, Where::Placed, Site { is_singled_out: true, ..site })
    }

    fn narrowed(
        &mut self,
        holder: &mut Shape,
        wanted: &Condition,
        steps: &[Step<'_>],
        condition: Where<'_>,
        site: Site<'_>,
    ) -> Outcome {
        let members = narrow(holder, wanted, self.allowance).map_err(Miss::Invalid)?;
        best(members.into_iter().map(|member| {
            // A copy of the content describes every level below it, so it needs a content of its own.
            if member.flags.is_dynamic_content {
                member.open_dynamic();
            }
            self.descend(member, steps, condition, site)
        }))
    }
}

fn key_condition(site: Site<'_>, step: Step<'_>, refuses_array: bool) -> Result<Condition, Miss> {
    path::check_key_step(site.path, step).map_err(in_path)?;
    Ok(Condition::Key { pattern: step.text.into(), refuses_array })
}

fn in_path(error: Error) -> Miss {
    Miss::Unfit(error.in_field("path"))
}

/// Combines the outcomes for a collection's member shapes. The rule applies if it applies to any of them,
/// since only some entries may hold a document.
fn best(outcomes: impl Iterator<Item = Outcome>) -> Outcome {
    let mut best: Option<Outcome> = None;
    for outcome in outcomes {
        best = Some(match (best, outcome) {
            (_, Err(Miss::Invalid(error))) => return Err(Miss::Invalid(error)),
            (Some(Ok(a)), Ok(b)) => Ok(a.max(b)),
            (Some(earlier), Err(_)) => earlier,
            (_, outcome) => outcome,
        });
    }
    best.unwrap_or(Ok(Reached::WhereUnplaced))
}
