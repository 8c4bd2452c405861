//! Computes the values to send to the provider and to store. These are pure functions.
//!
//! `setwise-reconcile` and `setwise-zero` decide what a rule means. These modules decide which values
//! they run on, and undo their effect where the provider must not see it.
//!
//! *Remote* is a state as the provider's Read returned it, before any rule is applied. *Bare* means
//! without rules.

pub(crate) mod align;
pub(crate) mod applied;
pub(crate) mod block_zeros;
pub(crate) mod config;
pub(crate) mod failed;
pub(crate) mod hidden;
pub(crate) mod lost;
pub(crate) mod maybe_null;
mod partners;
pub(crate) mod phantoms;
pub(crate) mod planned;
pub(crate) mod replace;
pub(crate) mod set_defaults;
pub(crate) mod shadow;

use std::sync::Arc;

use setwise_model::{Arena, Builder, Has, Kind, Node, Result, Shape, View};
use setwise_zero::{Comparer, Lens, Outputs, identical};

use crate::lifecycle::Compiled;

/// One resource's state, configuration or plan.
pub(crate) type Value = Arc<Arena>;

/// Equivalence in which computed-only attributes count too.
pub(crate) const CONTENT: Lens = Lens { outputs: Outputs::All, ..Lens::MEANING };

/// Whether Terraform sees no difference.
pub(crate) fn is_equal<'a>(a: View<'a>, b: View<'a>) -> bool {
    identical(a, b) || Comparer::default().same(Lens::EXACT, a, b)
}

pub(crate) fn are_equal(shape: &Shape, a: &Option<Value>, b: &Option<Value>) -> bool {
    match (a, b) {
        (Some(a), Some(b)) => Arc::ptr_eq(a, b) || is_equal(View::root(a, shape), View::root(b, shape)),
        _ => a.is_none() && b.is_none(),
    }
}

/// `old` itself if Terraform could not tell `new` from it, so that its bytes are passed on.
pub(crate) fn or_unchanged(rules: &Compiled, old: &Value, new: Arena) -> Value {
    if is_equal(rules.view(old), rules.view(&new)) { Arc::clone(old) } else { Arc::new(new) }
}

/// Whether a rule here or below can make the state differ from what the provider read.
pub(crate) fn alters_state(shape: &Shape) -> bool {
    shape.has(Has::LOCAL_OR_MASKED | Has::MAY_KEEP_PRIOR | Has::STAYS_UNSET | Has::ZERO_IS_NULL)
}

/// Whether `zero = "same"` holds here.
fn zero_is_null(shape: &Shape) -> bool {
    shape.own_summary().contains(Has::ZERO_IS_NULL)
}

fn holds_local(shape: &Shape) -> bool {
    shape.has(Has::LOCAL_OR_MASKED)
}

/// Whether a document can be written anew. It cannot if an earlier spelling, such as
/// `ignore-case`, altered the text before it was parsed.
fn is_rewritable(text: View<'_>) -> bool {
    text.spelled().1.trim() == text.text().trim()
}

/// A map of the entries that are not absent, with the dynamic type that `like` declares.
fn map_of(out: &mut Builder, entries: &[(&str, Node)], like: View<'_>) -> Result<Node> {
    let mut children = Vec::new();
    for &(key, entry) in entries.iter().filter(|(_, entry)| entry.kind() != Kind::Absent) {
        children.extend([out.string(key)?, entry]);
    }
    let map = out.container(Kind::Map, &children)?;
    typed_like(out, map, like)
}

/// The writer falls back on the value's own type if the declared one no longer fits.
fn typed_like(out: &mut Builder, node: Node, like: View<'_>) -> Result<Node> {
    like.dynamic_type().map_or(Ok(node), |declared| out.typed(node, declared))
}
