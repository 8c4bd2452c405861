//! Finds out whether Read takes a value from the prior state that it is handed.
//!
//! An API that ignores a write looks just like one that never returns the value. But if Read's answer
//! follows the prior state, the API is not its source, and a rule that keeps the value hides nothing.

use std::collections::BTreeSet;

use setwise_model::{Builder, Node, Result, View};
use setwise_wire::msgpack;

use super::trial::Written;
use super::{Provider, Query, is_equal};
use crate::search::{Probe, column};

/// The most paths that are probed in one resource. Each costs one or two Reads.
const MOST_PROBES: usize = 8;

/// The paths at which the answer follows the prior state.
pub(super) async fn following_prior(
    written: &Written<'_, impl Provider>,
    probes: Vec<Probe>,
) -> BTreeSet<String> {
    let (mut probed, mut following) = (BTreeSet::new(), BTreeSet::new());
    for probe in probes {
        if probed.len() < MOST_PROBES
            && probed.insert(probe.path.clone())
            && follows(written, &probe).await == Some(true)
        {
            following.insert(probe.path);
        }
    }
    following
}

/// Hands Read a state that has the configured value in every element. It invents no value.
async fn follows(written: &Written<'_, impl Provider>, probe: &Probe) -> Option<bool> {
    let (resource, stored) = (written.subject.resource, &written.write.result);
    let names: Vec<&str> = probe.names.iter().map(String::as_str).collect();
    let state = resource.decode(&stored.state)?;
    let mut out = Builder::sized_for(resource.view(&state));
    let root = replaced(&mut out, resource.view(&state), &names, probe).ok()?;
    let altered = msgpack::write(resource.view(&out.finish(root))).ok()?;
    let has_value_throughout = |bytes: &[u8]| {
        let state = resource.decode(bytes)?;
        let values = column(resource.view(&state), &names);
        let is_configured = |value: &View<'_>| is_equal(*value, View::root(&probe.configured, value.shape()));
        Some(!values.is_empty() && values.iter().all(is_configured))
    };
    if has_value_throughout(&stored.state)? {
        return Some(false);
    }
    let read = |state| written.calls.provider.ask(Query::Read { state, private: &stored.private });
    // The second Read rules out that the API has just begun to show the write.
    Some(
        has_value_throughout(&read(&altered).await?.state)?
            && !has_value_throughout(&read(&stored.state).await?.state)?,
    )
}

fn replaced(out: &mut Builder, value: View<'_>, names: &[&str], probe: &Probe) -> Result<Node> {
    let Some((name, rest)) = names.split_first() else {
        return out.copy(View::root(&probe.configured, value.shape()));
    };
    out.rebuild(value, |out, index, child| match value.has_names() {
        true if value.name(index) == *name => replaced(out, child, rest, probe),
        true => out.copy(child),
        false => replaced(out, child, names, probe),
    })
}
