//! Bounds the length of a collection's labels without choosing them, so that a report's size can be checked
//! before it is built.

use setwise_model::{Kind, View, longest_quoted};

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

/// Subtracts from `room` an upper bound on the length of a label that names every scalar in `value`.
/// `None` if `room` runs out. `above` is the length of the names that lead to `value`.
fn spend_on_scalars(value: View<'_>, above: usize, room: &mut usize) -> Option<()> {
    if value.is_scalar() {
        return spend_on_scalar(value, above, room);
    }
    if value.kind() == Kind::Object {
        for (field, child) in value.shape().fields().iter().zip(value.fields()) {
            spend_on_child(child, &field.name, field.is_identifier, above, room)?;
        }
    } else {
        for (index, child) in value.children().enumerate() {
            spend_on_child(
                child,
                if value.has_names() { value.name(index) } else { "" },
                false,
                above,
                room,
            )?;
        }
    }
    Some(())
}

/// `is_plain`: the name needs no brackets or quotes.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn spend_on_child(child: View<'_>, name: &str, is_plain: bool, above: usize, room: &mut usize) -> Option<()> {
    if child.is_null_or_zero() {
        return Some(());
    }
    // Charging for every name that is read bounds the work, however long a name is.
    *room = room.checked_sub(1 + name.len())?;
    let step = if is_plain { ".".len() + name.len() } else { "[]".len() + longest_quoted(name) };
    if child.is_scalar() {
        spend_on_scalar(child, above + step, room)
    } else {
        spend_on_scalars(child, above + step, room)
    }
}

#[inline]
fn spend_on_scalar(value: View<'_>, above: usize, room: &mut usize) -> Option<()> {
    let text = value.text();
    let spelled = if value.kind() == Kind::String { longest_quoted(text) } else { text.len() };
    *room = room.checked_sub(above)?.checked_sub(spelled)?;
    Some(())
}
