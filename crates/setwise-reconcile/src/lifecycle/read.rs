//! The state to store after Read.

use setwise_model::{Result, View};

use super::build;
use crate::{Carried, refresh};

/// Reconciles what the provider read with the prior state.
///
/// An import or a move returns a stub, whose empty attributes only mean "not read yet". They are
/// no spelling to keep.
pub fn state_after_read(prior: View<'_>, remote: View<'_>, prior_is_stub: bool) -> Result<Carried> {
    if !prior_is_stub {
        return refresh(prior, remote);
    }
    let filled = build(remote, |out| {
        out.rebuild(prior, |out, slot, field| {
            out.copy(if field.is_null_or_zero() { remote.child(slot) } else { field })
        })
    })?;
    refresh(View::root(&filled, prior.shape()), remote)
}
