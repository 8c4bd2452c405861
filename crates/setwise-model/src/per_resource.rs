//! Rules with `only`, which hold for some resources of a type.
//!
//! A type's shape has the rules that hold for all of its resources, and on its root a table of the
//! rest. An operation calls [`Shape::for_resource`] once, and reads all of its values with the result.

use std::fmt;
use std::panic::RefUnwindSafe;

use crate::{Result, Shape, View};

/// The rules with `only` of one type. `setwise-rules` implements it.
pub trait PerResource: Send + Sync + RefUnwindSafe {
    /// The positions, in order, of the rules that hold for the resource that `sides` are versions of.
    fn matching(&self, sides: &[View<'_>]) -> Vec<usize>;

    /// The rules that plan unknowns, and that may hold once the unknowns in `config` are known.
    fn undecided(&self, config: View<'_>) -> Vec<usize>;

    /// The type's shape with these rules too. It fails if they contradict each other.
    fn shape_with(&self, rules: &[usize]) -> Result<&Shape>;

    /// What is risky in the rules, or has no effect.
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

    /// As [`Self::rules_for_resource`], for a create. Where an unknown keeps an `only` from being decided,
    /// `computed` and `unknown` hold: the final plan may make an unknown known, but not the reverse.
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

    /// The shape with the rules with `only` at these positions.
    #[inline]
    pub fn with_rules_at(&self, rules: &[usize]) -> Result<&Self> {
        let table = self.rules().per_resource.as_ref().filter(|_| !rules.is_empty());
        table.map_or(Ok(self), |table| table.shape_with(rules))
    }
}
