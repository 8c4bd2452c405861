//! The SDK's `Equal`, which compares elements as the Go values that they become.

use setwise_model::{Kind, Result, Type, View};

use crate::{Hasher, Mode, Set};

impl Set<'_> {
    /// Whether both have the same codes, and the same Go value for each.
    pub fn equal(&self, other: &Self) -> Result<bool> {
        let elements = self.list().zip(other.list()).map(|((_, a), (_, b))| (a, b));
        Ok(self.hash_equal(other) && all_same(self.mode(), elements)?)
    }
}

fn all_same<'a>(mode: Mode, pairs: impl Iterator<Item = (View<'a>, View<'a>)>) -> Result<bool> {
    for (a, b) in pairs {
        if !same(mode, a, b)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn same<'a>(mode: Mode, a: View<'a>, b: View<'a>) -> Result<bool> {
    if a.is_unknown() || b.is_unknown() || (mode.direct && (a.is_null() || b.is_null())) {
        return Ok(a.kind() == b.kind());
    }
    // From here on a null is read from state, as a zero.
    match &a.shape().ty {
        Type::Number if a.shape().flags.float => {
            let float = |number: View<'_>| number.text().parse().unwrap_or(0.0_f64);
            Ok(float(a) == float(b))
        }
        Type::Set(_) if a.count() + b.count() > 0 => {
            let hasher = Hasher::new(a.shape(), mode)?;
            Set::new(&hasher, a)?.equal(&Set::new(&hasher, b)?)
        }
        Type::Map(_) => {
            let is_kept = |(key, value): &(&str, View<'_>)| {
                mode.direct || !(value.is_null() || matches!(*key, "%" | "#"))
            };
            let [keys, other_keys] = [a, b].map(|map| map.named().filter(is_kept).map(|entry| entry.0));
            let [values, other_values] = [a, b].map(|map| map.named().filter(is_kept).map(|entry| entry.1));
            Ok(keys.eq(other_keys) && all_same(mode, values.zip(other_values))?)
        }
        _ if a.kind() != b.kind() && [a, b].iter().any(|side| side.kind() == Kind::Object) => {
            Ok(a.children().chain(b.children()).all(View::is_null))
        }
        _ if a.is_scalar() || b.is_scalar() => Ok(a.scalar_bytes() == b.scalar_bytes()),
        _ => Ok(a.count() == b.count() && all_same(mode, a.children().zip(b.children()))?),
    }
}
