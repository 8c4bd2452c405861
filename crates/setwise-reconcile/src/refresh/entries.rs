//! Refreshes a map, or an object in a document, whose keys have rules.
//!
//! A key that `extra` describes is dropped unless the prior state has it, and a `local` key is kept
//! although the API left it out.

use setwise_model::{Builder, Kind, Node, Result, View, zip_named};
use setwise_zero::Lens;

use super::Walk;
use super::added::is_extra;
use super::local::is_local_entry;
use crate::partners::Partner;

impl<'a> Walk<'a> {
    /// Refreshes one map. The result is absent if the prior map is absent and the remote one holds only
    /// keys that the server adds.
    pub(super) fn entries(
        &mut self,
        out: &mut Builder,
        prior: Option<Partner<'a>>,
        remote: View<'a>,
        in_output: bool,
    ) -> Result<Node> {
        let earlier = prior.map_or(View::empty(remote.shape(), Kind::Null), |prior| prior.value);
        let partner = |value: View<'a>| prior.map(|prior| Partner { value, ..prior });
        let vanishes = |entry: View<'a>| {
            !in_output
                && earlier.kind() == Kind::Map
                && entry.shape().flags.absent_is_null
                && Lens::MEANING.counts_as_null(entry)
        };
        let mut children = Vec::new();
        for (key, before, after) in zip_named(earlier, remote) {
            let entered = self.withheld.enter();
            let node = match (before.and_then(partner), after) {
                (Some(before), None) if vanishes(before.value) => out.copy(before.value)?,
                (Some(before), None) if is_local_entry(earlier, key, before.value) => {
                    self.carry(out, before, remote.entry(key))?
                }
                (_, None) => Node::ABSENT,
                (None, Some(after))
                    if vanishes(after) || (!in_output && is_extra(remote.shape(), key, prior.is_some())) =>
                {
                    Node::ABSENT
                }
                // A rule for this key may find that all it holds is the server's.
                (None, Some(after)) if after.count() > 0 && has_own_rules(after) => {
                    let lacking = partner(View::empty(after.shape(), Kind::Absent));
                    self.merge(out, lacking, after, in_output)?
                }
                (before, Some(after)) => self.merge(out, before, after, in_output)?,
            };
            let holder = if after.is_some() { remote } else { earlier };
            self.withheld.leave(entered, prior, holder, holder.position(key).unwrap_or_default());
            if node.kind() != Kind::Absent {
                children.extend([out.string(key)?, node]);
            }
        }
        if children.is_empty() && remote.count() > 0 && prior.is_some() && earlier.count() == 0 {
            return out.copy(earlier);
        }
        let map = out.container(Kind::Map, &children)?;
        match prior.filter(|_| children.is_empty() && earlier.count() == 0 && !in_output) {
            Some(_) => self.choose(out, earlier, remote),
            None => Ok(map),
        }
    }
}

fn has_own_rules(entry: View<'_>) -> bool {
    !entry.shape().rules().named_by.is_empty() && !entry.shape().rules().local
}
