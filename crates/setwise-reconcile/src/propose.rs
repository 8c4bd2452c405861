//! Makes a plan from a prior state and a configuration, or corrects a provider's own.
//!
//! A computed value that a rule calls `stable`, such as an element's id, is copied from the prior version
//! of the same element. Terraform and the SDKs copy it by position, or make it unknown after any edit.

use setwise_model::{Builder, Has, Kind, Node, Result, Shape, View};
use setwise_zero::{Comparer, Lens, identical};

use crate::fill::with_defaults;
use crate::ignore_changes::keep_ignored;
use crate::lasting::LastingPartners;
use crate::origins::origins;
use crate::partners::Partner;
use crate::settled::{is_settled, is_unset};
use crate::unset::{with_api_values, with_unknowns};
use crate::withheld::{Carried, WithheldLog};

/// The plan for `config`. If that changes nothing but what the provider computes, it is
/// `prior`; otherwise unset computed attributes are unknown, unless `stable`.
pub fn propose(prior: View<'_>, config: View<'_>) -> Result<Carried> {
    let (written, shape) = (config, config.shape());
    let legacy = !shape.flags.plans_strictly;
    // Filling rests on pairing, which could unsettle look-alikes that need no filling.
    let needs_filling = shape.has(Has::FILLED_BY_API) && !is_settled(&mut Comparer::default(), prior, config);
    let filled = if needs_filling { with_api_values(prior, config, legacy)? } else { None };
    let config = filled.as_ref().map_or(config, |arena| View::root(arena, shape));
    let defaulted = with_defaults(config, true)?;
    let config = defaulted.as_ref().map_or(config, |arena| View::root(arena, config.shape()));
    let kept = keep_ignored(prior, config, legacy)?;
    let config = kept.as_ref().map_or(config, |kept| View::root(&kept.value, config.shape()));
    let mut walk = Walk::default();
    let mut out = Builder::sized_for(config);
    let is_settled = is_settled(&mut walk.comparer, prior, config);
    let root = if is_settled { out.copy(prior)? } else { walk.plan(&mut out, Partner::root(prior), config)? };
    let mut planned = walk.withheld.close(out.finish(root));
    if !is_settled && let Some(opened) = with_unknowns(written, View::root(&planned.value, shape), legacy)? {
        planned.value = opened;
    }
    planned.withheld.extend(kept.into_iter().flat_map(|kept| kept.withheld));
    planned.withheld.sort_by(|a, b| a.collection().cmp(b.collection()));
    planned.withheld.dedup();
    Ok(planned)
}

/// A provider's own plan, in which each unset `stable` attribute has its own element's prior
/// value, or is unknown where the element is new. Nothing else changes.
pub fn carry_stable(prior: View<'_>, config: View<'_>, planned: View<'_>) -> Result<Carried> {
    let mut walk = Walk { prior: Some(prior), ..Walk::default() };
    let mut out = Builder::sized_for(planned);
    let root = match prior.is_null() {
        true => out.copy(planned)?,
        false => walk.carry(&mut out, Partner::root(prior), config, planned, true)?,
    };
    Ok(walk.withheld.close(out.finish(root)))
}

#[derive(Default)]
struct Walk<'a> {
    comparer: Comparer<'a>,
    withheld: WithheldLog<'a>,
    /// For `carry_stable`: the whole prior value, and once they are needed, the sorted fingerprints
    /// of its `stable` parts.
    prior: Option<View<'a>>,
    stable_values: Option<Vec<u64>>,
}

impl<'a> Walk<'a> {
    fn plan(&mut self, out: &mut Builder, prior: Option<Partner<'a>>, config: View<'a>) -> Result<Node> {
        let flags = &config.shape().flags;
        if flags.write_only {
            return Ok(Node::NULL);
        } else if is_unset(config) {
            return self.lasting(out, prior.filter(|_| flags.stable), config);
        } else if config.count() == 0 {
            return out.copy(config);
        }
        let partners = self.partners(prior, config);
        out.rebuild(config, |out, index, child| {
            let entered = self.withheld.enter();
            let node = self.plan(out, partners.of(index), child);
            self.withheld.leave(entered, prior, config, index);
            node
        })
    }

    /// Skips pairing for a collection that has no `stable` value to copy.
    fn partners(&mut self, prior: Option<Partner<'a>>, config: View<'a>) -> LastingPartners<'a> {
        let prior = prior.filter(|_| !config.is_sequence() || holds_stable(config.shape()));
        LastingPartners::new(&mut self.comparer, prior, config)
    }

    /// What takes the place of `unset`: prior's value, or an unknown.
    fn lasting(&mut self, out: &mut Builder, prior: Option<Partner<'a>>, unset: View<'a>) -> Result<Node> {
        let node = match prior {
            Some(prior) if prior.carries => out.copy(prior.value)?,
            Some(prior) if !prior.value.is_null() => {
                self.withheld.withhold();
                Node::UNKNOWN
            }
            _ => Node::UNKNOWN,
        };
        Ok(node.marked(unset.is_sensitive()))
    }

    /// Whether a planned value equals a `stable` value of any prior element, as happens when SDKv2 copies
    /// by index.
    fn is_inherited(&mut self, planned: View<'a>) -> bool {
        fn collect<'a>(comparer: &mut Comparer<'a>, value: View<'a>, found: &mut Vec<u64>) {
            if value.shape().flags.stable {
                found.push(comparer.fingerprint(Lens::EXACT, value));
            }
            value.children().for_each(|child| collect(comparer, child, found));
        }
        let known = self.stable_values.get_or_insert_with(|| {
            let mut found = Vec::new();
            self.prior.into_iter().for_each(|prior| collect(&mut self.comparer, prior, &mut found));
            found.sort_unstable();
            found
        });
        known.binary_search(&self.comparer.fingerprint(Lens::EXACT, planned)).is_ok()
    }

    /// `lasts`: the pairs on the way to `prior` will be the same at apply.
    fn carry(
        &mut self,
        out: &mut Builder,
        prior: Option<Partner<'a>>,
        config: View<'a>,
        planned: View<'a>,
        lasts: bool,
    ) -> Result<Node> {
        let shape = config.shape();
        if is_unset(config) && shape.flags.stable && shape.rules().default.is_none() {
            let node = self.lasting(out, prior, planned)?;
            // If the pair is weak, the provider's planned value stays, unless the provider copied it from
            // a prior element.
            let stays = lasts && prior.is_some_and(|prior| !prior.carries) && !self.is_inherited(planned);
            return if stays { out.copy(planned) } else { Ok(node) };
        } else if config.count() == 0 || planned.count() == 0 || !holds_stable(shape) {
            return out.copy(planned);
        } else if prior.is_some_and(|prior| (prior.carries || !lasts) && identical(prior.value, planned)) {
            // The plan equals the prior value, so it is kept: pairing could swap the values of elements
            // that look alike, and cause an update on every plan. Under a weak pair this does not apply,
            // since equal values show only that the provider went by position.
            return out.copy(planned);
        }
        let partners = self.partners(prior, config);
        let origins = (planned.kind() == Kind::Set).then(|| origins(&mut self.comparer, config, planned));
        out.rebuild(planned, |out, index, child| {
            let origin = match (&origins, planned.kind()) {
                (Some(origins), _) => {
                    origins[index].filter(|origin| origin.is_paired).map(|origin| origin.index)
                }
                (None, Kind::Map) => config.position(planned.name(index)),
                (None, _) => (config.count() == planned.count()).then_some(index),
            };
            let Some(origin) = origin else { return out.copy(child) };
            let is_sure =
                origins.as_ref().is_none_or(|origins| origins[index].is_some_and(|origin| origin.is_sure));
            let partner =
                partners.of(origin).map(|partner| Partner { carries: partner.carries && is_sure, ..partner });
            let entered = self.withheld.enter();
            let node = self.carry(out, partner, config.child(origin), child, lasts && partners.lasts(origin));
            self.withheld.leave(entered, prior, planned, index);
            node
        })
    }
}

fn holds_stable(shape: &Shape) -> bool {
    shape.has(Has::STABLE)
}
