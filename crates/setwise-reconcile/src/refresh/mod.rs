//! Computes the state to store after a read. It takes the API's value (*remote*) wherever that really
//! differs from the prior state, and keeps the prior value where the two are only spelled differently.
//!
//! # Guarantees
//!
//! - `refresh(x, x)` is `x`.
//! - The result is equivalent to remote, except where a `local`, `mask`, `ignore`, `extra` or `computed`
//!   rule applies.
//! - A `local` or masked value is copied only between elements whose pair is certain or strong. A prior
//!   spelling is kept for any pair, since it cannot change what the result means.

pub(crate) mod added;
pub(crate) mod elements;
mod entries;
mod local;

use setwise_match::Purpose;
use setwise_model::{Builder, Has, Kind, Node, Result, Shape, View};
use setwise_zero::{Comparer, Lens};

use crate::document::{Rewritten, write_back};
use crate::partners::{Partner, Partners, has_elements};
use crate::unset::is_left_out;
use crate::withheld::{Carried, WithheldLog};
use added::matches_ignore;
use local::{is_all_local, is_withheld, known_part};

/// Reconciles what the API returned with the prior state, or with a plan.
pub fn refresh(prior: View<'_>, remote: View<'_>) -> Result<Carried> {
    let mut out = Builder::sized_for(remote);
    let mut walk = Walk::default();
    let root = walk.merge(&mut out, Partner::root(prior), remote, false)?;
    Ok(walk.withheld.close(out.finish(root)))
}

/// Makes [`refresh`] keep the API's choice between null and zero. That is needed when setwise wraps a
/// provider, because providers plan from the zeros that they read. Call it before rules are merged, so
/// that a `zero` rule can override it.
pub fn prefer_remote_zeros(shape: &mut Shape) {
    fn mark(shape: &mut Shape) {
        shape.flags.remote_zero_wins = true;
        shape.for_each_child(mark);
    }
    mark(shape);
    shape.summarize();
}

#[derive(Default)]
struct Walk<'a> {
    comparer: Comparer<'a>,
    withheld: WithheldLog<'a>,
}

impl<'a> Walk<'a> {
    /// Refreshes one value. `prior` is `None` in an element that has no partner. `in_output` is true
    /// inside a computed-only attribute, where nothing is taken from `prior` unless a rule asks for it.
    fn merge(
        &mut self,
        out: &mut Builder,
        prior: Option<Partner<'a>>,
        remote: View<'a>,
        in_output: bool,
    ) -> Result<Node> {
        let shape = remote.shape();
        // Under a `where`, the rules that count are those of the element as the API has it now.
        let prior = prior
            .filter(|prior| !prior.value.is_unknown())
            .map(|prior| Partner { value: prior.value.with_shape(shape), ..prior });
        // A rule for a computed-only value holds once there is an earlier value to compare with.
        let is_excused = || {
            prior.is_some_and(|prior| !prior.value.is_null())
                && shape.own_summary().intersects(Has::MAY_KEEP_PRIOR)
        };
        let in_output = (in_output || shape.flags.output) && !is_excused();
        let is_closed = shape.is_schemaless() && !shape.flags.has_member_rules;
        let has_entries =
            remote.kind() == Kind::Map && (shape.flags.has_member_rules || !shape.rules().extra.is_empty());
        let is_whole = is_closed || (remote.count() == 0 && !has_entries);
        let node = match prior {
            Some(prior) if is_withheld(remote) || (remote.is_null() && is_all_local(prior.value)) => {
                self.carry(out, prior, remote)?
            }
            Some(prior) if shape.flags.stays_unset && is_left_out(prior.value) => out.copy(prior.value)?,
            _ if in_output && !shape.has(Has::LOCAL_OR_MASKED | Has::MAY_KEEP_PRIOR) => out.copy(remote)?,
            Some(prior) if remote.kind() == Kind::String && shape.rules().document.is_some() => {
                self.document(out, prior, remote, in_output)?
            }
            _ if is_whole && in_output => out.copy(remote)?,
            Some(prior) if is_whole => self.choose(out, prior.value, remote)?,
            Some(prior)
                if shape.flags.compared_by_rule
                    && prior.value.count() == 0
                    && self.keeps(prior.value, remote) =>
            {
                out.copy(prior.value)?
            }
            _ if self.is_servers_block(prior, remote) => prior.map_or(Ok(Node::NULL), |prior| {
                if prior.value.is_null() { out.copy(prior.value) } else { Ok(Node::NULL) }
            })?,
            _ if is_closed => out.copy(remote)?,
            _ => {
                // In a dynamic value, the two may be of different kinds.
                let alike = prior.filter(|prior| {
                    let value = prior.value;
                    value.is_null()
                        || (value.has_names(), value.is_sequence())
                            == (remote.has_names(), remote.is_sequence())
                });
                let node = if has_entries {
                    self.entries(out, alike, remote, in_output)?
                } else if has_elements(remote) && !in_output {
                    self.elements(out, alike, remote)?
                } else {
                    self.children(out, alike, remote, in_output)?
                };
                // The writer falls back on the value's own type if this one no longer fits.
                let declared = alike.and_then(|prior| prior.value.dynamic_type()).or(remote.dynamic_type());
                declared
                    .filter(|_| shape.is_schemaless())
                    .map_or(Ok(node), |declared| out.typed(node, declared))?
            }
        };
        Ok(node.marked(remote.is_sensitive() || prior.is_some_and(|prior| prior.value.is_sensitive())))
    }

    /// Prior's value in place of what the API withholds, unless it may be another element's.
    fn carry(&mut self, out: &mut Builder, prior: Partner<'a>, remote: View<'a>) -> Result<Node> {
        if prior.carries {
            return known_part(out, prior.value, Some(remote));
        } else if !self.comparer.same(Lens::MEANING, prior.value, remote) {
            self.withheld.withhold();
        }
        out.copy(remote)
    }

    fn choose(&mut self, out: &mut Builder, prior: View<'a>, remote: View<'a>) -> Result<Node> {
        out.copy(if self.keeps(prior, remote) { prior } else { remote })
    }

    /// Whether remote only spells prior's value another way.
    fn keeps(&mut self, prior: View<'a>, remote: View<'a>) -> bool {
        let shape = remote.shape();
        let is_flip =
            prior.is_null() != remote.is_null() && prior.is_null_or_zero() && remote.is_null_or_zero();
        let remote_wins = is_flip && shape.flags.remote_zero_wins && shape.rules().implied.is_none();
        !remote_wins && !prior.holds_unknown() && self.comparer.same(Lens::MEANING, prior, remote)
    }

    /// Whether remote is a single block that the server added, and prior does not have.
    fn is_servers_block(&mut self, prior: Option<Partner<'a>>, remote: View<'a>) -> bool {
        let shape = remote.shape();
        remote.has_names()
            && !shape.rules().ignore.is_empty()
            && matches_ignore(&mut self.comparer, shape, remote, false)
            && prior.map_or(!shape.is_schemaless(), |prior| {
                prior.value.is_null()
                    || !(shape.is_schemaless()
                        || matches_ignore(&mut self.comparer, shape, prior.value, true))
            })
    }

    fn children(
        &mut self,
        out: &mut Builder,
        prior: Option<Partner<'a>>,
        remote: View<'a>,
        in_output: bool,
    ) -> Result<Node> {
        let partners = Partners::new(&mut self.comparer, Purpose::Refresh, prior, remote);
        out.rebuild(remote, |out, index, child| {
            let entered = self.withheld.enter();
            let node = self.merge(out, partners.of(index), child, in_output);
            self.withheld.leave(entered, prior, remote, index);
            node
        })
    }

    /// Merges the values that two strings hold.
    fn document(
        &mut self,
        out: &mut Builder,
        prior: Partner<'a>,
        remote: View<'a>,
        in_output: bool,
    ) -> Result<Node> {
        let has_rules_inside = remote
            .shape()
            .rules()
            .document
            .as_ref()
            .is_some_and(|inside| inside.shape.flags.has_member_rules);
        let opened = has_rules_inside.then(|| prior.value.document().zip(remote.document())).flatten();
        let Some((earlier, later)) = opened else {
            return if in_output { out.copy(remote) } else { self.choose(out, prior.value, remote) };
        };
        let (mut walk, mut merged) = (Walk::default(), Builder::sized_for(later.root()));
        let root = walk.merge(
            &mut merged,
            Some(Partner { value: earlier.root(), ..prior }),
            later.root(),
            in_output,
        )?;
        self.withheld.absorb(walk.withheld);
        let rewritten =
            Rewritten { value: merged.finish(root), prior: (prior.value, &earlier), later: (remote, &later) };
        write_back(out, &rewritten)
    }
}
