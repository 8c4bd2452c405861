//! The SDK's `Equal`, which compares elements as the Go values that they become.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use setwise_model::{Kind, Result, Type, View};

use crate::{Hasher, Mode, Set};

impl<'a> Set<'a> {
    /// Whether both have the same codes, and the same Go value for each.
    pub fn equal(&self, other: &Self) -> Result<bool> {
        Comparison { mode: self.mode(), hashers: BTreeMap::new() }.sets(self, other)
    }
}

struct Comparison<'a> {
    mode: Mode,
    /// The functions of the nested sets, by the address of their shape.
    hashers: BTreeMap<usize, Hasher<'a>>,
}

impl<'a> Comparison<'a> {
    fn sets(&mut self, a: &Set<'a>, b: &Set<'a>) -> Result<bool> {
        let elements = a.list().zip(b.list()).map(|((_, a), (_, b))| (a, b));
        Ok(a.hash_equal(b) && self.all_same(elements)?)
    }

    fn all_same(&mut self, pairs: impl Iterator<Item = (View<'a>, View<'a>)>) -> Result<bool> {
        for (a, b) in pairs {
            if !self.same(a, b)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn same(&mut self, a: View<'a>, b: View<'a>) -> Result<bool> {
        let mode = self.mode;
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
                let hasher = match self.hashers.entry(std::ptr::from_ref(a.shape()).addr()) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(slot) => slot.insert(Hasher::new(a.shape(), mode)?),
                };
                let (a, b) = (Set::new(hasher, a)?, Set::new(hasher, b)?);
                self.sets(&a, &b)
            }
            Type::Map(_) => {
                let is_kept = |(key, value): &(&str, View<'_>)| {
                    mode.direct || !(value.is_null() || matches!(*key, "%" | "#"))
                };
                let [keys, other_keys] = [a, b].map(|map| map.named().filter(is_kept).map(|entry| entry.0));
                let [values, other_values] =
                    [a, b].map(|map| map.named().filter(is_kept).map(|entry| entry.1));
                Ok(keys.eq(other_keys) && self.all_same(values.zip(other_values))?)
            }
            _ if a.kind() != b.kind() && [a, b].iter().any(|side| side.kind() == Kind::Object) => {
                Ok(a.children().chain(b.children()).all(View::is_null))
            }
            _ if a.is_scalar() || b.is_scalar() => Ok(a.scalar_bytes() == b.scalar_bytes()),
            _ => Ok(a.count() == b.count() && self.all_same(a.children().zip(b.children()))?),
        }
    }
}
