//! Applies `ignore_changes`: gives each ignored attribute of a configuration the prior value of its own
//! element.
//!
//! # Guarantees
//!
//! - Nothing outside those places changes, and a new element is as configured.
//! - A value crosses only a pair that is certain or strong, and will be the same at apply.
//! - A place where Terraform would refuse the plan stays as configured, and is reported.

use setwise_match::{Key, key_of};
use setwise_model::{Builder, Has, Kind, Node, Result, Syntax, View, zip_named};
use setwise_zero::{Comparer, Lens};

use crate::document::{Rewritten, write_back};
use crate::lasting::LastingPartners;
use crate::partners::{Partner, counterpart, has_elements};
use crate::valid_plan::{is_nested, is_valid};
use crate::withheld::{Carried, Cause, WithheldLog};

/// Returns the configuration with the prior value of each ignored attribute. `None` if there is no such
/// rule, or no prior or configured object. `is_legacy` means that the provider is built on SDKv2, whose
/// plans Terraform accepts whatever they hold.
pub fn keep_ignored(prior: View<'_>, config: View<'_>, is_legacy: bool) -> Result<Option<Carried>> {
    if prior.is_null() || config.is_null() || !holds_ignored(config) {
        return Ok(None);
    }
    let (mut walk, mut out) = (Walk::default(), Builder::sized_for(config));
    let judged = if is_legacy { Judged::Never } else { Judged::Against(Some(prior)) };
    let root =
        walk.place(&mut out, Earlier::Known(Partner { value: prior, carries: true }), config, judged)?;
    Ok(Some(walk.withheld.close(out.finish(root))))
}

fn holds_ignored(config: View<'_>) -> bool {
    config.shape().has(Has::IGNORE_CHANGES)
}

#[derive(Clone, Copy)]
enum Earlier<'a> {
    Known(Partner<'a>),
    /// An unknown key around this place may turn out to be a prior element's.
    Undecided,
    None,
}

/// Whether Terraform checks the planned value here.
#[derive(Clone, Copy)]
enum Judged<'a> {
    Never,
    /// Against the configuration, and the prior value of this position.
    Against(Option<View<'a>>),
}

#[derive(Default)]
struct Walk<'a> {
    comparer: Comparer<'a>,
    withheld: WithheldLog<'a>,
    /// Inside an element for which a `where` held, and tests a value that is now unknown.
    is_pending: bool,
}

impl<'a> Walk<'a> {
    /// [`Self::place`] for the child of `config` at `index`.
    fn child(
        &mut self,
        out: &mut Builder,
        earlier: Earlier<'a>,
        (config, index): (View<'a>, usize),
        judged: Judged<'a>,
    ) -> Result<Node> {
        let (mut child, was_pending) = (config.child(index), self.is_pending);
        if let Earlier::Known(prior) = earlier
            && config.may_take_shape(index, prior.value.shape())
        {
            (child, self.is_pending) = (child.with_shape(prior.value.shape()), true);
        }
        let node = self.place(out, earlier, child, judged.of_child(config, index));
        self.is_pending = was_pending;
        node
    }

    fn place(
        &mut self,
        out: &mut Builder,
        earlier: Earlier<'a>,
        config: View<'a>,
        judged: Judged<'a>,
    ) -> Result<Node> {
        let flags = &config.shape().flags;
        let is_one_value = flags.ignores_changes || (flags.syntax == Syntax::Attribute && !is_nested(config));
        let (Judged::Against(positional), true) = (judged, is_one_value) else {
            return self.keep(out, earlier, config, judged);
        };
        let node = self.keep(out, earlier, config, Judged::Never)?;
        let planned = View::new(out.arena(), config.shape(), node);
        if is_valid(&mut Comparer::default(), positional, config, planned) {
            return Ok(node);
        }
        self.withheld.skip(Cause::InvalidPlan);
        out.copy(config)
    }

    fn keep(
        &mut self,
        out: &mut Builder,
        earlier: Earlier<'a>,
        config: View<'a>,
        judged: Judged<'a>,
    ) -> Result<Node> {
        let is_ignored = config.shape().flags.ignores_changes;
        let node = match earlier {
            // Under a `where`, the rule must hold for the element as it was, too.
            Earlier::Known(prior) if is_ignored && prior.value.shape().flags.ignores_changes => {
                let mut differs = || !self.comparer.same(Lens::EXACT, prior.value, config);
                if !prior.carries && differs() {
                    self.withheld.withhold();
                    out.copy(config)?
                } else if self.is_pending && differs() {
                    if config.shape().is_block_collection() { out.copy(config)? } else { Node::UNKNOWN }
                } else {
                    out.copy(if prior.carries { prior.value } else { config })?
                }
            }
            Earlier::Undecided if is_ignored && !config.shape().is_block_collection() => Node::UNKNOWN,
            Earlier::None => out.copy(config)?,
            _ if !holds_ignored(config) => out.copy(config)?,
            Earlier::Known(prior) if config.kind() == Kind::String => self.document(out, prior, config)?,
            Earlier::Known(prior) if has_ruled_keys(prior.value, config) => {
                self.entries(out, prior, config, judged)?
            }
            _ => self.children(out, earlier, config, judged)?,
        };
        Ok(node.marked(config.is_sensitive()))
    }

    fn children(
        &mut self,
        out: &mut Builder,
        earlier: Earlier<'a>,
        config: View<'a>,
        judged: Judged<'a>,
    ) -> Result<Node> {
        let prior = match earlier {
            Earlier::Known(prior)
                if prior.value.count() > 0 && prior.value.has_names() == config.has_names() =>
            {
                Some(prior)
            }
            _ => None,
        };
        let partners = self.partners(prior, config);
        out.rebuild(config, |out, index, _| {
            let earlier = if matches!(earlier, Earlier::Undecided) { earlier } else { partners[index] };
            let entered = self.withheld.enter();
            let node = self.child(out, earlier, (config, index), judged);
            self.withheld.leave(entered, prior, config, index);
            node
        })
    }

    fn partners(&mut self, prior: Option<Partner<'a>>, config: View<'a>) -> Vec<Earlier<'a>> {
        let shape = config.shape();
        let Some(prior) = prior else { return vec![Earlier::None; config.count()] };
        let is_keyless = has_elements(config) && shape.rules().key.is_empty();
        if is_keyless && prior.value.count().max(config.count()) == 1 && shape.flags.at_most_one {
            return vec![Earlier::Known(Partner { value: prior.value.child(0), ..prior }); config.count()];
        }
        let lasting = LastingPartners::new(&mut self.comparer, Some(prior), config);
        let mut partners: Vec<Earlier<'a>> = (0..config.count())
            .map(|index| {
                // Only the value shows that a document has an array here, so a missing `key` could not be
                // refused when the rules were loaded.
                let is_sure = !is_keyless || prior.value.count().max(config.count()) == 1;
                lasting.of(index).map_or(Earlier::None, |found| {
                    Earlier::Known(Partner { carries: found.carries && is_sure, ..found })
                })
            })
            .collect();
        let claimed =
            partners.iter().filter(|found| matches!(found, Earlier::Known(found) if found.carries)).count();
        if has_elements(config) && !is_keyless && prior.carries {
            for (partner, element) in partners.iter_mut().zip(config.children()) {
                let is_pending =
                    element.holds_unknown() && key_of(&mut self.comparer, shape, element) == Key::Unknown;
                if is_pending
                    && claimed < prior.value.count()
                    && !matches!(partner, Earlier::Known(found) if found.carries)
                {
                    *partner = Earlier::Undecided;
                }
            }
        }
        partners
    }

    /// A key that either side lacks is ignored like any other difference.
    fn entries(
        &mut self,
        out: &mut Builder,
        prior: Partner<'a>,
        config: View<'a>,
        judged: Judged<'a>,
    ) -> Result<Node> {
        let mut children = Vec::new();
        for (key, before, after) in zip_named(prior.value, config) {
            let holder = if after.is_some() { config } else { prior.value };
            let index = holder.position(key).unwrap_or_default();
            let value = before.unwrap_or_else(|| prior.value.entry(key));
            let earlier = Earlier::Known(Partner { value, ..prior });
            let entered = self.withheld.enter();
            let node = match after {
                Some(_) => self.child(out, earlier, (config, index), judged)?,
                None => self.place(out, earlier, config.entry(key), judged.of_child(holder, index))?,
            };
            self.withheld.leave(entered, Some(prior), holder, index);
            if node.kind() != Kind::Absent {
                children.extend([out.string(key)?, node]);
            }
        }
        if children.is_empty() && (config.is_null() || prior.value.is_null()) {
            return out.copy(if config.count() == 0 { config } else { prior.value });
        }
        let map = out.container(Kind::Map, &children)?;
        config.dynamic_type().map_or(Ok(map), |declared| out.typed(map, declared))
    }

    fn document(&mut self, out: &mut Builder, prior: Partner<'a>, config: View<'a>) -> Result<Node> {
        let Some((earlier, later)) = prior.value.document().zip(config.document()) else {
            return out.copy(config);
        };
        let mut walk = Walk { is_pending: self.is_pending, ..Walk::default() };
        let mut kept = Builder::sized_for(later.root());
        let inside = Earlier::Known(Partner { value: earlier.root(), ..prior });
        let root = walk.place(&mut kept, inside, later.root(), Judged::Never)?;
        self.withheld.absorb(walk.withheld);
        let value = kept.finish(root);
        // No text can hold an unknown.
        if View::root(&value, later.root().shape()).holds_unknown() {
            return Ok(Node::UNKNOWN);
        }
        write_back(out, &Rewritten { value, prior: (prior.value, &earlier), later: (config, &later) })
    }
}

/// Whether each is a map, or a null in place of one, whose keys have rules.
fn has_ruled_keys(prior: View<'_>, config: View<'_>) -> bool {
    let sides = [prior, config];
    config.shape().flags.has_member_rules
        && sides.iter().any(|side| side.kind() == Kind::Map)
        && sides.iter().all(|side| side.kind() == Kind::Map || side.is_null())
}

impl<'a> Judged<'a> {
    fn of_child(self, holder: View<'a>, index: usize) -> Self {
        match self {
            // Terraform cannot tell which element of a set is which, so it checks none.
            Self::Against(prior) if holder.kind() != Kind::Set => {
                Self::Against(prior.and_then(|prior| counterpart(prior, holder, index)))
            }
            _ => Self::Never,
        }
    }
}
