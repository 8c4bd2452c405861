//! How long a label can be.

use setwise_model::{View, longest_quoted};

use crate::Pairing;

/// A label is repeated in every path below its element, so a longer one is not used.
pub const LONGEST_LABEL: usize = 1024;

/// No label of these collections' elements is longer. Far cheaper than the labels themselves.
pub fn longest_label([before, after]: [View<'_>; 2], pairing: &Pairing) -> usize {
    let mut longest = 0;
    for element in before.children().chain(pairing.added().map(|index| after.child(index))) {
        let mut room = LONGEST_LABEL;
        if spend_on_scalars(element, 0, &mut room).is_none() {
            return LONGEST_LABEL;
        }
        longest = longest.max(LONGEST_LABEL - room);
    }
    longest
}

/// Takes from `room` what a label that named every scalar in `value` would need, or fails if that
/// is more. `above` is the length of the names that lead to `value`.
fn spend_on_scalars(value: View<'_>, above: usize, room: &mut usize) -> Option<()> {
    if value.is_scalar() {
        *room = room.checked_sub(above + longest_quoted(value.text()))?;
    }
    (0..value.count()).try_for_each(|index| {
        let name = if value.has_names() { longest_quoted(value.name(index)) + "[]".len() } else { 0 };
        *room = room.checked_sub(1)?;
        spend_on_scalars(value.child(index), above + name, room)
    })
}
