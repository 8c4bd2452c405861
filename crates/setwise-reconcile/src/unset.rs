//! What `computed` and `unknown` plan for an attribute that the configuration leaves unset.
//!
//! Under `computed`, such an attribute is planned as if its prior value had been configured, so it causes
//! no change. Under `unknown`, it is unknown in a plan that changes anything else.
//!
//! # Guarantees
//!
//! - A configured value is never replaced.
//! - A prior value goes only to its own element: one that is otherwise the same, or one whose pair is
//!   certain or strong.
//! - Where an unknown could change that pair, the attribute is planned unknown, so a plan agrees with its
//!   final plan.
//! - Outside SDKv2, only an attribute that the schema calls computed is touched, as Terraform demands.

use std::collections::{HashMap, HashSet};

use setwise_model::{Arena, Builder, Has, Kind, Node, Result, View};
use setwise_zero::{Comparer, Lens};

use crate::lasting::LastingPartners;
use crate::partners::{Partner, counterpart};

/// Whether it is null, or has no blocks, which is how Terraform writes blocks that are left out.
pub fn is_left_out(value: View<'_>) -> bool {
    value.is_null() || (value.shape().is_block_collection() && value.is_null_or_zero())
}

/// The configuration, with the prior value of each attribute that it leaves to a `computed` rule. `None`
/// if there is no such rule. `legacy` means that Terraform accepts any plan from this provider, as it
/// does from SDKv2.
pub fn with_api_values(prior: View<'_>, config: View<'_>, legacy: bool) -> Result<Option<Arena>> {
    let has_rule = config.shape().has(Has::FILLED_BY_API);
    has_rule.then(|| Builder::build(config, |out| fill(out, Some(prior), config, legacy))).transpose()
}

fn fill(out: &mut Builder, prior: Option<View<'_>>, config: View<'_>, legacy: bool) -> Result<Node> {
    let (shape, flags) = (config.shape(), &config.shape().flags);
    let Some(prior) = prior.filter(|_| shape.has(Has::FILLED_BY_API)) else { return out.copy(config) };
    if flags.filled_by_api && is_left_out(config) {
        let may_differ = (flags.computed || (legacy && !flags.stays_unset)) && !flags.computed_only();
        return if may_differ { as_configured(out, prior) } else { out.copy(config) };
    }
    let partners = own_partners(prior, config)?;
    out.rebuild(config, |out, index, child| fill(out, partners[index], child, legacy))
}

/// A configuration holds no computed-only value.
fn as_configured(out: &mut Builder, value: View<'_>) -> Result<Node> {
    out.rebuild(value, |out, _, child| match child.shape().flags.computed_only() {
        true => Ok(Node::NULL),
        false => as_configured(out, child),
    })
}

/// For each child of `config`, the child of `prior` that is surely its earlier self.
fn own_partners<'a>(prior: View<'a>, config: View<'_>) -> Result<Vec<Option<View<'a>>>> {
    if !config.is_sequence() || config.shape().flags.at_most_one {
        return Ok((0..config.count()).map(|index| counterpart(prior, config, index)).collect());
    }
    let mut from = equal_elements(prior, config)?;
    if from.contains(&None) {
        let mut is_taken = vec![false; prior.count()];
        from.iter().flatten().for_each(|&before| is_taken[before] = true);
        let paired = LastingPartners::new(&mut Comparer::default(), Partner::root(prior), config);
        for (after, own) in from.iter_mut().enumerate().filter(|(_, own)| own.is_none()) {
            *own = paired.carrying_from(after).filter(|&before| !is_taken[before]);
        }
    }
    Ok(from.into_iter().map(|before| Some(prior.child(before?))).collect())
}

/// For each element of `own`, the position of the one element of `other` that equals it, apart from
/// values that the API may set.
pub fn equal_elements(other: View<'_>, own: View<'_>) -> Result<Vec<Option<usize>>> {
    let [earlier, later] = [other, own].map(|side| Builder::build(side, |out| without_api_values(out, side)));
    let (earlier, later) = (earlier?, later?);
    let (earlier, later) = (View::root(&earlier, own.shape()), View::root(&later, own.shape()));
    let mut comparer = Comparer::default();
    if !own.is_unordered() && comparer.same(Lens::MEANING, earlier, later) {
        return Ok((0..own.count()).map(|index| (index < other.count()).then_some(index)).collect());
    }
    let mut from = vec![None; own.count()];
    // Elements that are equivalent to each other may still differ in null against zero.
    for lens in [Lens::MEANING, Lens::EXACT] {
        let mut alike: HashMap<u64, [Vec<usize>; 2], ahash::RandomState> = HashMap::default();
        for (side, collection) in [earlier, later].into_iter().enumerate() {
            for (index, element) in collection.children().enumerate() {
                alike.entry(comparer.fingerprint(lens, element)).or_default()[side].push(index);
            }
        }
        for [before, after] in alike.values() {
            if let (&[before], &[after]) = (&before[..], &after[..])
                && comparer.same(lens, earlier.child(before), later.child(after))
            {
                from[after] = Some(before);
            }
        }
    }
    Ok(from)
}

/// The value without anything that the provider or the API may have set.
fn without_api_values(out: &mut Builder, value: View<'_>) -> Result<Node> {
    out.rebuild(value, |out, _, child| match child.shape().flags {
        flags if flags.computed || flags.filled_by_api || flags.write_only => Ok(Node::NULL),
        _ => without_api_values(out, child),
    })
}

/// An attribute with a `computed` or `unknown` rule that is not seen to be configured.
struct Unset<'a> {
    value: View<'a>,
    /// Its element was found in the configuration.
    is_sure: bool,
    /// An unknown may change which element it is in.
    may_move: bool,
}

/// Rebuilds a plan, with whatever `replace` gives for its unset attributes.
fn map_unset<'a>(
    out: &mut Builder,
    config: Option<View<'a>>,
    planned: View<'a>,
    may_move: bool,
    replace: &mut dyn FnMut(Unset<'a>) -> Option<Node>,
) -> Result<Node> {
    let (shape, flags) = (planned.shape(), &planned.shape().flags);
    let is_ruled = (flags.filled_by_api || flags.planned_unknown) && config.is_none_or(is_left_out);
    if let Some(node) =
        is_ruled.then(|| replace(Unset { value: planned, is_sure: config.is_some(), may_move })).flatten()
    {
        return Ok(node.marked(planned.is_sensitive()));
    } else if !shape.has(Has::FILLED_BY_API | Has::PLANNED_UNKNOWN) || config.is_some_and(View::is_unknown) {
        return out.copy(planned);
    }
    let has_several = planned.is_sequence() && !flags.at_most_one;
    let may_move = may_move || (has_several && config.is_some_and(View::holds_unknown));
    let in_set = config.filter(|_| has_several && planned.kind() == Kind::Set);
    let in_set = in_set.map(|config| equal_elements(config, planned)).transpose()?;
    out.rebuild(planned, |out, index, child| {
        let origin = match &in_set {
            _ if config.is_some_and(View::is_null) => Some(View::empty(child.shape(), Kind::Null)),
            Some(twins) => config.zip(twins[index]).map(|(config, twin)| config.child(twin)),
            None => config.and_then(|config| counterpart(config, planned, index)),
        };
        map_unset(out, origin, child, may_move, replace)
    })
}

/// The plan of a create or an update, with an unknown for each unset attribute whose planned value is not
/// to be trusted. `None` if no rule can ask for one.
pub fn with_unknowns<'a>(config: View<'a>, planned: View<'a>, legacy: bool) -> Result<Option<Arena>> {
    let mut configured = Configured::default();
    configured.add(config);
    let mut replace = |Unset { value, is_sure, may_move }: Unset<'_>| {
        let flags = &value.shape().flags;
        // SDKv2's result may depart from its plan, so there `computed` needs an unknown less often.
        let is_open = if legacy { flags.planned_unknown || may_move } else { flags.computed };
        // Terraform accepts no unknown in place of blocks.
        let may_be_unknown = is_open && !value.shape().is_block_collection();
        (may_be_unknown && (is_sure || !configured.may_hold(value))).then_some(Node::UNKNOWN)
    };
    let has_rule = planned.shape().has(Has::FILLED_BY_API | Has::PLANNED_UNKNOWN);
    has_rule
        .then(|| Builder::build(planned, |out| map_unset(out, Some(config), planned, false, &mut replace)))
        .transpose()
}

/// The fingerprints of the configured values of each place with such a rule, by the first rule that names
/// it. They tell whether an attribute is unset when its element cannot be found in the configuration.
#[derive(Default)]
struct Configured(HashMap<Option<usize>, HashSet<u64, ahash::RandomState>, ahash::RandomState>);

impl Configured {
    fn add(&mut self, config: View<'_>) {
        let shape = config.shape();
        if (shape.flags.filled_by_api || shape.flags.planned_unknown) && !is_left_out(config) {
            let values = self.0.entry(shape.rules().named_by.first().copied()).or_default();
            values.insert(Comparer::default().fingerprint(Lens::EXACT, config));
        }
        if shape.has(Has::FILLED_BY_API | Has::PLANNED_UNKNOWN) {
            config.children().for_each(|child| self.add(child));
        }
    }

    fn may_hold(&self, planned: View<'_>) -> bool {
        // A plan adds computed attributes to a configured object, so that has no telling fingerprint.
        let has_attributes = !planned.is_null() && !planned.shape().innermost().fields().is_empty();
        self.0.get(&planned.shape().rules().named_by.first().copied()).is_some_and(|values| {
            has_attributes || values.contains(&Comparer::default().fingerprint(Lens::EXACT, planned))
        })
    }
}

/// Whether a plan differs from the prior state in nothing but attributes that are left to `computed`.
pub fn changes_only_api_values<'a>(prior: View<'a>, config: View<'a>, planned: View<'a>) -> Result<bool> {
    if !planned.shape().has(Has::FILLED_BY_API) {
        return Ok(false);
    }
    let mut blank =
        |unset: Unset<'_>| (unset.is_sure && unset.value.shape().flags.filled_by_api).then_some(Node::NULL);
    let [before, after] = [prior, planned]
        .map(|side| Builder::build(side, |out| map_unset(out, Some(config), side, false, &mut blank)));
    let (before, after) = (before?, after?);
    Ok(Comparer::default().same(
        Lens::EXACT,
        View::root(&before, prior.shape()),
        View::root(&after, prior.shape()),
    ))
}
