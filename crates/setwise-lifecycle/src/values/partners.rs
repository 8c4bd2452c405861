//! Finds the *partner* of each child of a value: the child of another version that is the same
//! attribute, entry or element.
//!
//! `paired` goes by identity. `in_place` goes as Terraform does, by position in a list.

use setwise_match::Purpose;
use setwise_model::{Kind, View};
use setwise_zero::Comparer;

use setwise_reconcile::walk::{Partner, Partners, counterpart, origins};

/// The partners of `own`'s children in a value that is surely its counterpart.
pub(super) fn paired<'a>(
    comparer: &mut Comparer<'a>,
    purpose: Purpose,
    other: Option<View<'a>>,
    own: View<'a>,
) -> Partners<'a> {
    Partners::new(comparer, purpose, other.and_then(Partner::root), own)
}

/// The counterpart of each child of `own`: by pairing in a set, and by position in a list.
pub(super) fn in_place<'a>(
    comparer: &mut Comparer<'a>,
    other: Option<View<'a>>,
    own: View<'a>,
) -> impl Fn(usize) -> Option<View<'a>> + use<'a> {
    let in_set = (own.kind() == Kind::Set).then(|| paired(comparer, Purpose::Propose, other, own));
    move |index| match &in_set {
        Some(partners) => partners.of(index).map(|partner| partner.value),
        None => counterpart(other?, own, index),
    }
}

/// As [`in_place`], for a plan and the configuration that it was made from.
pub(super) fn in_config<'a>(
    comparer: &mut Comparer<'a>,
    config: Option<View<'a>>,
    planned: View<'a>,
) -> impl Fn(usize) -> Option<View<'a>> + use<'a> {
    let in_set =
        config.filter(|_| planned.kind() == Kind::Set).map(|config| origins(comparer, config, planned));
    move |index| match &in_set {
        Some(origins) => Some(config?.child(origins[index]?.index)),
        None => counterpart(config?, planned, index),
    }
}

/// Whether the element at `index` has a partner at another position.
pub(super) fn has_moved(partners: &Partners<'_>, index: usize) -> bool {
    partners.pairing.as_ref().and_then(|pairing| pairing.before_of(index)).is_some_and(|from| from != index)
}
