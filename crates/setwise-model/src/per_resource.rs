//! Rules with `only`, which hold for some resources of a type.
//!
//! A type's shape has the rules that hold for all of its resources, and on its root a table of the
//! rest. An operation calls [`Shape::for_resource`] once, and reads all of its values with the result.

use std::fmt;
use std::panic::RefUnwindSafe;

use crate::{Result, Shape, View};

/// The rules with `only` of one type. `setwise-rules` implements it.
pub trait PerResource: Send + Sync + RefUnwindSafe {
    /// The positions, in order, of the rules whose `only` matches a resource. `sides` are its versions,
    /// such as its prior and planned states.
    fn matching(&self, sides: &[View<'_>]) -> Vec<usize>;

    /// The `computed` and `unknown` rules whose `only` tests a value that is still unknown in `config`.
    fn undecided(&self, config: View<'_>) -> Vec<usize>;

    /// The type's shape with these rules too. It fails if they contradict each other.
    fn shape_with(&self, rules: &[usize]) -> Result<&Shape>;

    /// Warnings about rules that are risky or have no effect.
    fn warnings(&self) -> &[String];
}

impl fmt::Debug for dyn PerResource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("PerResource")
    }
}

impl Shape {
    /// The shape with the rules that hold for one resource, given its versions: for example its prior
    /// and planned states. For a part of a resource, and a type without `only`, it is this shape.
    ///
    /// A rule holds if some side has the values that its `only` asks for, and no side has others. An
    /// unknown, masked or unset computed value counts for neither.
    #[inline]
    pub fn for_resource(&self, sides: &[View<'_>]) -> Result<&Self> {
        self.with_rules_at(&self.rules_for_resource(sides))
    }

    /// As [`Self::rules_for_resource`], for a create. If an `only` tests a value that is still unknown,
    /// its `computed` and `unknown` rules are included, because a final plan may make an unknown known
    /// but not the reverse.
    pub fn rules_for_new_resource(&self, config: View<'_>) -> Vec<usize> {
        let mut rules = self.rules_for_resource(&[config]);
        rules.extend(self.rules().per_resource.iter().flat_map(|table| table.undecided(config)));
        rules.sort_unstable();
        rules.dedup();
        rules
    }

    /// The positions of the rules with `only` that [`Self::for_resource`] would add.
    #[inline]
    pub fn rules_for_resource(&self, sides: &[View<'_>]) -> Vec<usize> {
        self.rules().per_resource.as_ref().map_or_else(Vec::new, |table| table.matching(sides))
    }

    /// This shape with more rules merged in. `rules` are the positions of rules that have `only`.
    #[inline]
    pub fn with_rules_at(&self, rules: &[usize]) -> Result<&Self> {
        let table = self.rules().per_resource.as_ref().filter(|_| !rules.is_empty());
        table.map_or(Ok(self), |table| table.shape_with(rules))
    }
}
