//! Removes and predicts *phantoms*, the extra set elements that SDKv2 invents during an update.
//!
//! A removed or changed set element that held a map leaves the map's size entry behind, and
//! the SDK reads that as an element. It need not be all zeros, and a user may write an element
//! that is, so only the configuration can say which elements are real.

use std::collections::HashSet;

use setwise_match::{Purpose, pair};
use setwise_model::{Arena, Builder, Has, Kind, Node, Result, Shape, Type, View};
use setwise_zero::{Comparer, Lens, identical};

use crate::diff::diff;
use crate::fill::{fill_children, fill_zeros, with_defaults};
use crate::partners::{Partner, Partners, has_elements};
use crate::trail::{Link, Place, Trail};

/// Exactly the configured elements, zero-filled as the SDK reads them, with defaults, and with
/// the computed values that their partners in `read` have.
pub fn drop_phantoms(config: View<'_>, read: View<'_>) -> Result<Arena> {
    let defaulted = with_defaults(config, false)?;
    let config = defaulted.as_ref().map_or(config, |arena| View::root(arena, config.shape()));
    Builder::build(config, |out| configured(&mut Comparer::default(), out, config, Partner::root(read)))
}

fn configured<'a>(
    comparer: &mut Comparer<'a>,
    out: &mut Builder,
    config: View<'a>,
    read: Option<Partner<'a>>,
) -> Result<Node> {
    let shape = config.shape();
    if let Some(read) = read.filter(|_| config.is_null() && shape.flags.computed) {
        return fill_zeros(out, read.value);
    }
    let read = read.filter(|_| !has_elements(config) || shape.innermost().has(Has::COMPUTED));
    let partners = Partners::new(comparer, Purpose::Propose, read, config);
    let node = fill_children(out, config, |out, index, child| {
        configured(comparer, out, child, partners.of(index).filter(|partner| partner.carries))
    })?;
    without_repeats(out, shape, node, Lens::EXACT)
}

/// Known elements of a set that zero-filling made the same are one element.
fn without_repeats(out: &mut Builder, shape: &Shape, set: Node, lens: Lens) -> Result<Node> {
    if set.kind() != Kind::Set || set.len() < 2 {
        return Ok(set);
    }
    let view = View::new(out.arena(), shape, set);
    let mut comparer = Comparer::default();
    let mut order: Vec<(u64, usize)> =
        view.children().map(|element| comparer.fingerprint(lens, element)).zip(0..).collect();
    order.sort_unstable();
    // Which of several stays must not depend on their order.
    for run in order.chunk_by_mut(|a, b| a.0 == b.0) {
        run.sort_by_cached_key(|entry| comparer.fingerprint(Lens::TIE_BREAK, view.child(entry.1)));
    }
    order.dedup_by(|later, first| {
        let (a, b) = (view.child(first.1), view.child(later.1));
        later.0 == first.0 && !a.holds_unknown() && comparer.same(lens, a, b)
    });
    if order.len() == set.len() {
        return Ok(set);
    }
    order.sort_unstable_by_key(|entry| entry.1);
    let kept: Vec<Node> = order.iter().map(|entry| view.child(entry.1).node()).collect();
    Ok(out.container(Kind::Set, &kept)?.marked(set.is_sensitive()))
}

/// The phantoms of one set.
#[derive(Debug)]
pub struct Phantoms<'a> {
    /// The set.
    pub place: Place,
    /// The set's shape.
    pub shape: &'a Shape,
    /// A set of the extra elements that `d.Get` will return.
    pub elements: Arena,
}

/// The phantoms that applying a plan will cause, with the default hash and no `StateFunc` or
/// `DiffSuppressFunc`.
#[derive(Debug, Default)]
pub struct PredictedPhantoms<'a> {
    /// One entry for each affected set.
    pub sets: Vec<Phantoms<'a>>,
    /// The places that they refer to.
    pub trail: Trail<'a>,
}

/// Foresees the phantoms of an update from `prior` to `planned`.
pub fn predict_phantoms<'a>(prior: View<'a>, planned: View<'a>) -> Result<PredictedPhantoms<'a>> {
    let mut predicted = PredictedPhantoms::default();
    predicted.search(Place::ROOT, prior, planned)?;
    Ok(predicted)
}

impl<'a> PredictedPhantoms<'a> {
    /// The SDK compares lists by position, and gives a changed set element new keys for all
    /// that it holds, so only the outermost sets get phantoms.
    fn search(&mut self, place: Place, prior: View<'a>, planned: View<'a>) -> Result<()> {
        if prior.kind() == Kind::Set {
            return self.examine(place, prior, planned);
        }
        let may_hold_sets = matches!(prior.shape().ty, Type::Object(_) | Type::List(_));
        for index in (0..prior.count().min(planned.count())).filter(|_| may_hold_sets) {
            let (before, after) = (prior.child(index), planned.child(index));
            if before.count() > 0 && !before.shape().flags.output {
                let link = if prior.kind() == Kind::Object {
                    Link::Field(prior.name(index))
                } else {
                    Link::Index(index)
                };
                let inner = self.trail.enter(place, link);
                self.search(inner, before, after)?;
            }
        }
        Ok(())
    }

    fn examine(&mut self, place: Place, prior: View<'a>, planned: View<'a>) -> Result<()> {
        let left_to_provider = planned.is_unknown() && planned.shape().flags.computed;
        if left_to_provider || !prior.children().any(holds_map) || identical(prior, planned) {
            return Ok(());
        }
        let mut comparer = Comparer::default();
        let pairing = pair(&mut comparer, Purpose::Diff, prior, planned);
        let survives = |index: usize| {
            pairing
                .after_of(index)
                .is_some_and(|to| !diff(prior.child(index), planned.child(to)).has_changes())
        };
        // A phantom merges with a real element of its code. That of a map is in the plan already.
        let real = planned.children().filter(|element| element.kind() == Kind::Object);
        let real: HashSet<u64, ahash::RandomState> =
            real.map(|element| comparer.fingerprint(Lens::MEANING, element)).collect();
        let mut out = Builder::default();
        let mut phantoms = Vec::new();
        for (_, element) in
            prior.children().enumerate().filter(|&(index, element)| holds_map(element) && !survives(index))
        {
            let phantom = remains(&mut out, element)?;
            let fingerprint = Comparer::default()
                .fingerprint(Lens::MEANING, View::new(out.arena(), element.shape(), phantom));
            phantoms.extend((!real.contains(&fingerprint)).then_some(phantom));
        }
        if !phantoms.is_empty() {
            let set =
                out.container(Kind::Set, &phantoms)?.marked(prior.is_sensitive() || planned.is_sensitive());
            let set = without_repeats(&mut out, prior.shape(), set, Lens::MEANING)?;
            self.sets.push(Phantoms { place, shape: prior.shape(), elements: out.finish(set) });
        }
        Ok(())
    }
}

/// Whether it holds a map that has entries and is not computed.
pub fn holds_map(value: View<'_>) -> bool {
    !value.shape().flags.computed
        && (value.kind() == Kind::Map && value.count() > 0 || value.children().any(holds_map))
}

/// What the SDK reads of an element that is gone.
fn remains(out: &mut Builder, value: View<'_>) -> Result<Node> {
    match value.kind() {
        _ if value.shape().flags.computed => fill_zeros(out, value),
        Kind::Object => out.rebuild(value, |out, _, field| remains(out, field)),
        Kind::Set => {
            let phantoms =
                value.children().filter(|member| holds_map(*member)).map(|member| remains(out, member));
            let phantoms = phantoms.collect::<Result<Vec<_>>>()?;
            let set = out.container(Kind::Set, &phantoms)?;
            without_repeats(out, value.shape(), set, Lens::MEANING)
        }
        _ => Ok(Node::empty(value.shape().zero_kind())),
    }
}
