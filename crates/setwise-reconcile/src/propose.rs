//! A planned value in which computed values follow their element.

use std::collections::HashMap;

use setwise_match::{Pairing, key_of, pair};
use setwise_model::{Arena, Builder, Kind, Node, Result, Shape, View};
use setwise_zero::{Comparer, identical};

use crate::fill::with_defaults;
use crate::refresh::counterpart;
use crate::settled::{is_settled, is_unset};

/// The plan for `config`. If that changes nothing but what the provider computes, it is
/// `prior`; otherwise unset computed attributes are unknown, unless `stable`.
pub fn propose(prior: View<'_>, config: View<'_>) -> Result<Arena> {
    let defaulted = with_defaults(config, true)?;
    let config = defaulted.as_ref().map_or(config, |arena| View::root(arena, config.shape()));
    let mut comparer = Comparer::default();
    let mut out = Builder::sized_for(config);
    let root = if is_settled(&mut comparer, prior, config) {
        out.copy(prior)?
    } else {
        plan(&mut comparer, &mut out, Some(prior), config)?
    };
    Ok(out.finish(root))
}

/// `prior` is `None` where there is no partner whose values can be relied on.
fn plan<'a>(
    comparer: &mut Comparer<'a>,
    out: &mut Builder,
    prior: Option<View<'a>>,
    config: View<'a>,
) -> Result<Node> {
    let flags = &config.shape().flags;
    if flags.write_only {
        return Ok(Node::NULL);
    } else if is_unset(config) {
        return lasting(out, prior.filter(|_| flags.stable), config);
    } else if config.count() == 0 {
        return out.copy(config);
    }
    let partners = Partners::new(comparer, prior, config);
    out.rebuild(config, |out, index, child| plan(comparer, out, partners.of(index), child))
}

fn lasting(out: &mut Builder, prior: Option<View<'_>>, config: View<'_>) -> Result<Node> {
    Ok(prior.map_or(Ok(Node::UNKNOWN), |prior| out.copy(prior))?.marked(config.is_sensitive()))
}

/// A provider's own plan, in which each unset `stable` attribute has its own element's prior
/// value, or is unknown where the element is new. Nothing else changes.
pub fn carry_stable(prior: View<'_>, config: View<'_>, planned: View<'_>) -> Result<Arena> {
    let mut out = Builder::sized_for(planned);
    let root = match prior.is_null() {
        true => out.copy(planned)?,
        false => carry(&mut Comparer::default(), &mut out, Some(prior), config, planned)?,
    };
    Ok(out.finish(root))
}

fn carry<'a>(
    comparer: &mut Comparer<'a>,
    out: &mut Builder,
    prior: Option<View<'a>>,
    config: View<'a>,
    planned: View<'a>,
) -> Result<Node> {
    let shape = config.shape();
    if is_unset(config) && shape.flags.stable && shape.rules().default.is_none() {
        return lasting(out, prior, planned);
    } else if config.count() == 0 || planned.count() == 0 || !holds_stable(shape) {
        return out.copy(planned);
    } else if prior.is_some_and(|prior| identical(prior, planned)) {
        // Pairing could swap the values of elements that look alike: an update on every plan.
        return out.copy(planned);
    }
    let partners = Partners::new(comparer, prior, config);
    let origins = (planned.kind() == Kind::Set).then(|| pair(comparer, config, planned));
    out.rebuild(planned, |out, index, child| {
        let origin = match (&origins, planned.kind()) {
            (Some(origins), _) => origins.before_of(index),
            (None, Kind::Map) => config.position(planned.name(index)),
            (None, _) => (config.count() == planned.count()).then_some(index),
        };
        match origin {
            Some(origin) => carry(comparer, out, partners.of(origin), config.child(origin), child),
            None => out.copy(child),
        }
    })
}

fn holds_stable(shape: &Shape) -> bool {
    shape.any(&|shape| shape.flags.stable)
}

/// The prior partners of a configured value's children, where the pairing will be the same at
/// apply. One that changed then would be an "inconsistent final plan".
struct Partners<'a> {
    prior: Option<View<'a>>,
    config: View<'a>,
    pairing: Option<Pairing>,
    /// Which elements can be relied on, unless all can.
    reliable: Option<Vec<bool>>,
}

impl<'a> Partners<'a> {
    fn new(comparer: &mut Comparer<'a>, prior: Option<View<'a>>, config: View<'a>) -> Self {
        let mut partners = Self { prior, config, pairing: None, reliable: None };
        let Some(prior) = prior.filter(|_| config.is_sequence() && config.shape().member().is_some()) else {
            return partners;
        };
        if !holds_stable(config.shape()) {
            partners.prior = None;
            return partners;
        }
        let pairing = pair(comparer, prior, config);
        if config.holds_unknown() {
            let mut keys = |side: View<'a>| -> Vec<Option<u64>> {
                side.children().map(|element| key_of(comparer, config.shape(), element)).collect()
            };
            let (earlier, later) = (keys(prior), keys(config));
            let mut uses: HashMap<u64, u32, ahash::RandomState> = HashMap::default();
            earlier.iter().chain(&later).flatten().for_each(|&key| *uses.entry(key).or_default() += 1);
            let by_own_key = |(index, key): (usize, &Option<u64>)| {
                key.is_some_and(|key| uses[&key] == 2)
                    && pairing.before_of(index).is_some_and(|from| earlier[from] == *key)
            };
            partners.reliable = Some(later.iter().enumerate().map(by_own_key).collect());
        }
        partners.pairing = Some(pairing);
        partners
    }

    fn of(&self, index: usize) -> Option<View<'a>> {
        let prior = self.prior?;
        match &self.pairing {
            None => counterpart(prior, self.config, index),
            Some(_) if self.reliable.as_ref().is_some_and(|reliable| !reliable[index]) => None,
            Some(pairing) => pairing.partner(prior, index),
        }
    }
}
