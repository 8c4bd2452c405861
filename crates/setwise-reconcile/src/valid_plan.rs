//! Decides which planned values Terraform accepts from a provider that is not built on SDKv2.
//!
//! An attribute must be planned as configured, or as it was if neither value is null. One that is
//! computed and unset may be anything. A list of blocks must keep its length, and nothing inside a set
//! of blocks is checked.

use setwise_model::{Kind, Syntax, View};
use setwise_zero::{Comparer, Lens};

use crate::partners::counterpart;

/// Whether Terraform looks into this place, rather than at its whole value.
pub fn is_nested(config: View<'_>) -> bool {
    let shape = config.shape();
    shape.flags.syntax == Syntax::Block
        || shape.innermost().fields().iter().any(|field| field.shape.flags.syntax != Syntax::Member)
}

/// Whether Terraform accepts `planned` for `config`. `prior` is the value at the same position, not the paired one.
pub fn is_valid<'a>(
    comparer: &mut Comparer<'a>,
    prior: Option<View<'a>>,
    config: View<'a>,
    planned: View<'a>,
) -> bool {
    let flags = &config.shape().flags;
    let mut is_prior =
        || prior.is_some_and(|prior| !prior.is_null() && comparer.same(Lens::EXACT, prior, planned));
    let is_free =
        flags.syntax == Syntax::Attribute && if config.is_null() { flags.computed } else { is_prior() };
    if is_free || (flags.write_only && planned.is_null()) || comparer.same(Lens::EXACT, config, planned) {
        return true;
    } else if !is_nested(config) || config.kind() != planned.kind() {
        return false;
    } else if config.kind() == Kind::Set {
        return flags.syntax == Syntax::Block || config.count() == planned.count();
    }
    config.count() == planned.count()
        && config.children().enumerate().all(|(index, configured)| {
            let earlier = prior.and_then(|prior| counterpart(prior, config, index));
            counterpart(planned, config, index)
                .is_some_and(|planned| is_valid(comparer, earlier, configured, planned))
        })
}
