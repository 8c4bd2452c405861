//! Puts back the values that the rules `ignore`, `extra`, `implied` and `computed` keep out of the state.
//!
//! A value is *hidden* if the API holds it and setwise's `refresh` leaves it out: a role that another
//! resource granted, a label that the server added, a default that it filled in. An update that was sent
//! without it would delete it, though no plan showed that.
//!
//! [`restore`] takes the prior state, the plan or configuration, and a fresh Read. It returns the one
//! that its [`Target`] names, with the hidden values added.
//!
//! # Guarantees
//!
//! - Nothing but hidden values is added, and nothing is removed or changed.
//! - What the prior state has and the plan removes stays removed, with all that is inside it.
//! - A hidden value goes only into the element that it was found in. If an edit leaves in doubt which
//!   that is, and the plan does not show the element's removal, [`Restored::at_risk`] says so.
//! - The placeholder of a `mask` is never handed back as a value.
//!
//! The elements of each collection are matched between those versions at most three times.

mod elements;
mod returned;

use setwise_model::{Arena, Builder, Has, Kind, Node, Result, Shape, View, zip_named};
use setwise_reconcile::walk::{counterpart, has_elements, is_extra, is_left_out, is_unset, matches_ignore};
use setwise_zero::{Comparer, Lens};

use super::{holds_local, is_equal, is_rewritable, map_of};

/// Which value gets the hidden ones.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Target {
    /// The prior state gets them all.
    PriorOfUpdate,
    /// The prior state gets only the elements and keys that the plan adds.
    PriorOfPlan,
    /// The plan gets those that it does not have.
    Plan,
    /// The configuration gets the same as the plan, except for what the provider computes.
    Config,
}

pub(crate) struct Restored {
    pub(crate) value: Arena,
    /// The path of a hidden value that has no sure place in the plan.
    pub(crate) at_risk: Option<String>,
    /// The path of a hidden value that is partly masked, and was put back without that part.
    pub(crate) masked: Option<String>,
}

/// Adds the hidden values to `target`. The arguments are the prior state, the plan or the configuration,
/// and the state that the provider's Read returned.
pub(crate) fn restore([prior, planned, remote]: [View<'_>; 3], target: Target) -> Result<Restored> {
    let mut walk = Walk { comparer: Comparer::default(), notes: Notes::default(), target };
    let value =
        Builder::build(remote, |out| walk.value(out, Sides { prior, planned, remote, doubt: Doubt::None }))?;
    Ok(Restored { value, at_risk: walk.notes.at_risk, masked: walk.notes.masked })
}

/// Whether any rule here or below can hide a value.
pub(crate) fn can_exist(shape: &Shape) -> bool {
    shape.has(ADDED_BY_SERVER | Has::IMPLIED)
}

const ADDED_BY_SERVER: Has = Has::IGNORE.union(Has::EXTRA).union(Has::STAYS_UNSET);

/// Whether the plan changes a top-level attribute that may have hidden elements or keys.
pub(crate) fn may_be_edited<'a>(prior: View<'a>, planned: View<'a>) -> bool {
    prior.children().zip(planned.children()).any(|(before, after)| {
        !after.is_unknown() && after.shape().has(ADDED_BY_SERVER) && !is_equal(before, after)
    })
}

/// One place in each of the three values.
#[derive(Clone, Copy)]
struct Sides<'a> {
    prior: View<'a>,
    planned: View<'a>,
    remote: View<'a>,
    doubt: Doubt,
}

/// Whether an element around this place may not be the same one in all three values.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Doubt {
    None,
    /// Terraform shows such an element of a list as edited in place.
    InList,
    /// Terraform shows such an element of a set as removed.
    InSet,
}

#[derive(Default)]
struct Notes {
    /// The names in the schema that lead to the place at hand.
    path: Vec<String>,
    restored: usize,
    at_risk: Option<String>,
    masked: Option<String>,
}

struct Walk<'a> {
    comparer: Comparer<'a>,
    notes: Notes,
    target: Target,
}

impl<'a> Walk<'a> {
    fn own(&self, sides: Sides<'a>) -> View<'a> {
        if self.is_for_prior() { sides.prior } else { sides.planned }
    }

    fn is_for_prior(&self) -> bool {
        matches!(self.target, Target::PriorOfUpdate | Target::PriorOfPlan)
    }

    /// Whether the target gets a hidden value, given whether the plan has that value already.
    fn takes(&mut self, is_planned: bool, doubt: Doubt) -> bool {
        if doubt == Doubt::InList && !is_planned {
            self.notes.at_risk = Some(self.notes.path.join("."));
        }
        doubt == Doubt::None
            && match self.target {
                Target::PriorOfUpdate => true,
                Target::PriorOfPlan => is_planned,
                Target::Plan | Target::Config => !is_planned,
            }
    }

    fn value(&mut self, out: &mut Builder, mut sides: Sides<'a>) -> Result<Node> {
        let (own, remote) = (self.own(sides), sides.remote);
        let shape = remote.shape();
        let is_left_to_provider =
            sides.planned.is_unknown() || (self.target == Target::Config && is_unset(sides.planned));
        let has_no_place = is_left_to_provider && self.target != Target::PriorOfUpdate;
        if shape.flags.computed_only() || remote.is_null() || !can_exist(shape) || has_no_place {
            return out.copy(own);
        } else if is_left_to_provider {
            sides.planned = sides.prior;
        }
        let is_empty = own.is_null() || (own.count() == 0 && shape.is_block_collection());
        // The server's default is the same in every element, so it needs no sure pair.
        if is_empty && shape.rules().implied.is_some() && Lens::MEANING.counts_as_null(remote) {
            return if self.target == Target::PriorOfPlan { out.copy(own) } else { self.hidden(out, remote) };
        } else if shape.flags.stays_unset && is_left_out(sides.prior) && !is_left_out(remote) {
            let is_taken = self.takes(!is_left_out(sides.planned), sides.doubt);
            return if is_taken { self.hidden(out, remote) } else { out.copy(own) };
        } else if remote.has_names()
            && sides.prior.is_null()
            && matches_ignore(&mut self.comparer, shape, remote, false)
        {
            let is_taken = self.takes(!sides.planned.is_null(), sides.doubt);
            return if is_taken { self.hidden(out, remote) } else { out.copy(own) };
        }
        let is_alike = |side: View<'_>| side.is_null() || side.kind() == remote.kind();
        match remote.kind() {
            _ if !is_alike(sides.prior) || !is_alike(sides.planned) => out.copy(own),
            Kind::String => self.document(out, sides),
            Kind::Map => self.entries(out, sides),
            _ if has_elements(remote) => self.elements(out, sides),
            _ => self.fields(out, sides),
        }
    }

    fn fields(&mut self, out: &mut Builder, sides: Sides<'a>) -> Result<Node> {
        let own = self.own(sides);
        out.rebuild(own, |out, index, child| {
            let [prior, planned, remote] =
                [sides.prior, sides.planned, sides.remote].map(|side| counterpart(side, own, index));
            let (Some(prior), Some(planned), Some(remote)) = (prior, planned, remote) else {
                return out.copy(child);
            };
            let depth = self.notes.path.len();
            self.notes.path.extend((own.kind() == Kind::Object).then(|| own.name(index).into()));
            let node = self.value(out, Sides { prior, planned, remote, ..sides });
            self.notes.path.truncate(depth);
            node
        })
    }

    fn entries(&mut self, out: &mut Builder, sides: Sides<'a>) -> Result<Node> {
        let (own, before) = (self.own(sides), self.notes.restored);
        let mut entries = Vec::new();
        for (key, held, remote) in zip_named(own, sides.remote) {
            let (prior, planned) = (sides.prior.get(key), sides.planned.get(key));
            let keep = |out: &mut Builder| held.map_or(Ok(Node::ABSENT), |held| out.copy(held));
            let node = match remote {
                Some(remote) if prior.is_none() && is_extra(sides.remote.shape(), key, true) => {
                    if self.takes(planned.is_some(), sides.doubt) {
                        self.hidden(out, remote)?
                    } else {
                        keep(out)?
                    }
                }
                Some(remote)
                    if prior.is_none() || planned.is_some() || remote.shape().flags.absent_is_null =>
                {
                    let absent = View::empty(remote.shape(), Kind::Absent);
                    let [prior, planned] = [prior, planned].map(|side| side.unwrap_or(absent));
                    self.value(out, Sides { prior, planned, remote, ..sides })?
                }
                _ => keep(out)?,
            };
            entries.push((key, node));
        }
        if self.notes.restored == before { out.copy(own) } else { map_of(out, &entries, own) }
    }

    fn document(&mut self, out: &mut Builder, sides: Sides<'a>) -> Result<Node> {
        let own = self.own(sides);
        let texts =
            [sides.prior, sides.planned, sides.remote].map(|text| text.with_shape(sides.remote.shape()));
        let [Some(prior), Some(planned), Some(remote)] = texts.map(View::document) else {
            return out.copy(own);
        };
        let notes = std::mem::take(&mut self.notes);
        let (before, mut inner) =
            (notes.restored, Walk { comparer: Comparer::default(), notes, target: self.target });
        let inside =
            Sides { prior: prior.root(), planned: planned.root(), remote: remote.root(), doubt: sides.doubt };
        let restored = Builder::build(inside.remote, |out| inner.value(out, inside));
        self.notes = inner.notes;
        if self.notes.restored == before {
            restored.and_then(|_| out.copy(own))
        } else if is_rewritable(own) && is_rewritable(sides.remote) {
            out.string(&remote.write(View::root(&restored?, inside.remote.shape())))
        } else if self.comparer.same(Lens::MEANING, sides.prior, sides.planned) && !holds_local(own.shape()) {
            out.copy(sides.remote)
        } else {
            self.notes.at_risk = Some(self.notes.path.join("."));
            out.copy(own)
        }
    }

    /// A copy of a hidden value for the target.
    fn hidden(&mut self, out: &mut Builder, remote: View<'a>) -> Result<Node> {
        self.notes.restored += 1;
        let mut is_partly_masked = false;
        let node = without_masked(out, remote, self.target == Target::Config, &mut is_partly_masked)?;
        if is_partly_masked {
            self.notes.masked = Some(self.notes.path.join("."));
        }
        Ok(node)
    }
}

/// Copies a value without its masked parts. For a configuration it also leaves out computed-only values.
fn without_masked(out: &mut Builder, value: View<'_>, is_config: bool, found: &mut bool) -> Result<Node> {
    let shape = value.shape();
    if is_config && shape.flags.computed_only() {
        return Ok(Node::NULL);
    } else if value.is_masked() && !value.is_null() {
        *found = true;
        return Ok(Node::ABSENT);
    } else if let Some(document) = value.document().filter(|_| holds_local(shape) && is_rewritable(value)) {
        let inside =
            Builder::build(document.root(), |out| without_masked(out, document.root(), false, found))?;
        return out.string(&document.write(View::root(&inside, document.root().shape())));
    } else if value.kind() == Kind::Map {
        let entries =
            value.named().map(|(key, entry)| Ok((key, without_masked(out, entry, is_config, found)?)));
        let entries = entries.collect::<Result<Vec<_>>>()?;
        return map_of(out, &entries, value);
    }
    out.rebuild(value, |out, _, child| {
        let node = without_masked(out, child, is_config, found)?;
        Ok(if node.kind() == Kind::Absent { Node::NULL } else { node })
    })
}
