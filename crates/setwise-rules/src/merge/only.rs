//! `only`: which resources of a type a rule holds for.
//!
//! # Guarantees
//!
//! - A rule holds only if some version of the resource, such as its prior or planned state, has the
//!   values that it asks for, and no version has others. Values compare under the `compare` rules that
//!   hold for the whole type.
//! - Finding a resource's rules takes one hash for each set of attributes that rules test, however many
//!   rules there are.

use std::collections::{BTreeMap, HashMap};

use setwise_model::{Result, Shape, Type, View};
use setwise_wire::json::{Cursor, Span};

use super::patterns::known_value;
use super::reach::{Fitted, Miss};
use crate::{Rule, Setting, invalid, path};

/// What a scalar means: its canonical text, or `None` for null and what is the same as null.
type Meaning = Option<String>;

/// Rules by the values that they ask for.
type ByValues = HashMap<Vec<Meaning>, Vec<usize>, ahash::RandomState>;

/// The rules with `only`, by the positions of the attributes that they test.
#[derive(Default)]
pub(super) struct Selector(BTreeMap<Vec<usize>, ByValues>);

impl Selector {
    /// Adds the rule at `index`, and returns the attributes that it tests.
    pub(super) fn add(&mut self, root: &Shape, rule: &Rule, index: usize) -> Fitted<Vec<usize>> {
        let tests = rule.only.iter().map(|json| read_test(root, rule, json)).collect::<Fitted<Vec<_>>>()?;
        let mut tested = Vec::new();
        for test in tests {
            tested.extend(test.keys());
            let (slots, values) = test.into_iter().unzip();
            let rules = self.0.entry(slots).or_default().entry(values).or_default();
            rules.extend((rules.last() != Some(&index)).then_some(index));
        }
        Ok(tested)
    }

    /// Each list of rules that ask for the same values, in the order of their first rules.
    pub(super) fn groups(&self) -> Vec<&[usize]> {
        let mut groups: Vec<&[usize]> =
            self.0.values().flat_map(ByValues::values).map(Vec::as_slice).collect();
        groups.sort_unstable();
        groups.dedup();
        groups
    }

    /// The rules that hold for the resource that `sides` are versions of, in order.
    pub(super) fn matching(&self, sides: &[View<'_>]) -> Vec<usize> {
        let sides: Vec<View<'_>> = sides.iter().copied().filter(|side| side.has_names()).collect();
        let rules_of = |side: &View<'_>| {
            // If this version lacks a usable value, as when it is unknown, another version's is taken.
            let value = |&slot: &usize| {
                [side].into_iter().chain(&sides).find_map(|side| identifying_value(side.child(slot)))
            };
            let found = self.0.iter().filter_map(|(slots, by_values)| {
                by_values.get(&slots.iter().map(value).collect::<Option<Vec<_>>>()?)
            });
            let mut rules: Vec<usize> = found.flatten().copied().collect();
            rules.sort_unstable();
            rules.dedup();
            rules
        };
        let common = |mut all: Vec<usize>, own: Vec<usize>| {
            all.retain(|rule| own.binary_search(rule).is_ok());
            all
        };
        sides.iter().map(rules_of).reduce(common).unwrap_or_default()
    }
}

/// The value to match `only` against. `None` if it cannot identify the resource, as when it is unknown or
/// masked.
fn identifying_value(value: View<'_>) -> Option<Meaning> {
    let is_untold = value.is_unknown()
        || (value.is_null() && value.shape().flags.computed)
        || value.is_masked()
        || (value.shape().rules().local && value.is_null_or_zero());
    (!is_untold).then(|| meaning(value))
}

fn meaning(value: View<'_>) -> Meaning {
    value.scalar_meaning().map(|(_, text)| text.into_owned())
}

/// One table of an `only`, as the values that it asks for by the positions of their attributes.
fn read_test(root: &Shape, rule: &Rule, json: &str) -> Fitted<BTreeMap<usize, Meaning>> {
    let (mut test, mut is_missing) = (BTreeMap::new(), false);
    let read = Cursor::new(Span::new(json)).record(|json, name| {
        is_missing = root.slot(name).is_none();
        if is_missing && name.contains('.') {
            return Err(invalid("is not a top-level attribute; test `id`, or another that is"));
        }
        let slot = path::field(root, name, name)?;
        let shape = root.child(slot);
        check_attribute(shape, rule, name)?;
        let value = known_value(json.skip()?, shape)?;
        test.insert(slot, meaning(View::root(&value, shape)));
        Ok(())
    });
    let miss = if is_missing { Miss::Unfit } else { Miss::Invalid };
    read.map_err(|error| miss(error.in_field("only")))?;
    if test.is_empty() {
        return Err(Miss::Invalid(
            invalid("names no attribute, so it would match every resource").in_field("only"),
        ));
    }
    Ok(test)
}

fn check_attribute(shape: &Shape, rule: &Rule, name: &str) -> Result<()> {
    let hides = |setting: &Setting| matches!(setting, Setting::Local(true) | Setting::Mask(_));
    let why = match shape.ty {
        _ if shape.flags.write_only => "is write-only, so no state holds it".into(),
        _ if rule.path == name && rule.settings.iter().any(hides) => {
            "is what the rule says the API does not return; test another attribute".into()
        }
        Type::String | Type::Number | Type::Bool => return Ok(()),
        _ => format!("is {}, and `only` tests strings, numbers and bools", shape.describe()),
    };
    Err(invalid(why))
}
