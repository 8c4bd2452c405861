//! Reads `requires_replace` as Terraform does: only a path whose value changes forces a replacement.

use setwise_model::{Kind, Step, View};

use super::{alters_state, is_equal};

pub(crate) fn is_forced<'a>(paths: &[Vec<Step>], prior: View<'a>, planned: View<'a>) -> bool {
    paths.iter().any(|path| changes(path, prior, planned))
}

/// The positions of the top-level attributes that force a replacement, and whose state a rule can alter.
pub(crate) fn ruled_attributes<'a>(paths: &[Vec<Step>], prior: View<'a>, planned: View<'a>) -> Vec<usize> {
    let slot = |path: &Vec<Step>| match path.first()? {
        Step::Field(name) => prior.position(name),
        _ => None,
    };
    let forcing = paths.iter().filter(|path| changes(path, prior, planned));
    forcing.filter_map(slot).filter(|&slot| alters_state(prior.shape().child(slot))).collect()
}

fn changes<'a>(path: &[Step], prior: View<'a>, planned: View<'a>) -> bool {
    match (follow(prior, path), follow(planned, path)) {
        (Some(before), Some(after)) => after.holds_unknown() || !is_equal(before, after),
        (Some(only), None) | (None, Some(only)) => !only.is_null(),
        // Terraform reports such a path as the provider's fault. The answer is left alone for that.
        (None, None) => true,
    }
}

/// The value at a path, or an unknown on the way to it.
fn follow<'a>(value: View<'a>, path: &[Step]) -> Option<View<'a>> {
    path.iter().try_fold(value, |value, step| match step {
        _ if value.is_unknown() => Some(value),
        Step::Field(name) | Step::Key(name) => value.get(name),
        &Step::Index(index) => {
            (value.kind() == Kind::List && index < value.count()).then(|| value.child(index))
        }
        Step::Label(_) | Step::Hidden => None,
    })
}
