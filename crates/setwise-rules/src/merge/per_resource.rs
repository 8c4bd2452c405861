//! The shapes of the resources that have rules of their own.
//!
//! A rule with `only` is checked when it is loaded, but merged only when a resource needs it. Then the
//! top-level attributes that it names are merged anew, and the rest are shared with the type's shape.
//! Rules that differ only in their `only` share one result, so a rule for each of thousands of resources
//! costs little more than one for all.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use elsa::sync::FrozenMap;
use setwise_model::{PerResource, Result, Shape, Type, View};

use super::only::Selector;
use super::{Loaded, Outcomes, merge_all, settle, warnings};
use crate::{Rule, Setting, write};

/// The rules with `only` of one type.
struct Table {
    /// The type without rules, and with those that have no `only`.
    bare: Shape,
    general: Shape,
    /// All of the type's rules, by position.
    rules: BTreeMap<usize, Entry>,
    /// Those without `only`, by the top-level attribute that they name; `None` for the whole resource.
    general_rules: HashMap<Option<usize>, Vec<usize>, ahash::RandomState>,
    selector: Selector,
    /// For each attribute that some `only` tests, the `computed` and `unknown` rules that depend on it.
    /// Rules with the same `twin` are listed once.
    plan_unknowns: BTreeMap<usize, BTreeSet<usize>>,
    /// The merged shapes, cached by the `twin` of each rule that was added.
    shapes: FrozenMap<Vec<usize>, Box<Result<Shape>>>,
    warnings: Vec<String>,
}

struct Entry {
    rule: Rule,
    must_fit: bool,
    /// The top-level attribute that its path starts at, if it has a path and the type has that.
    slot: Option<usize>,
    /// The position of the first rule that differs from this one only in its `only`, and so merges to the
    /// same shape.
    twin: usize,
}

/// Checks the rules that have `only`, and stores them on `general`, the shape that holds the other rules.
pub(super) fn attach(
    general: &mut Shape,
    bare: Shape,
    rules: &[Loaded<'_>],
    outcomes: &mut Outcomes,
) -> Result<()> {
    let mut table = Table {
        bare,
        general: general.clone(),
        rules: BTreeMap::new(),
        general_rules: HashMap::default(),
        selector: Selector::default(),
        plan_unknowns: BTreeMap::new(),
        shapes: FrozenMap::new(),
        warnings: Vec::new(),
    };
    let (mut twins, mut general_count) = (HashMap::<_, usize, ahash::RandomState>::default(), 0);
    for loaded @ &Loaded { index, rule, must_fit } in rules {
        let (slot, mut twin) = (loaded.first_step().and_then(|name| general.slot(name)), index);
        if rule.only.is_empty() {
            general_count += 1;
            table.general_rules.entry(slot).or_default().push(index);
        } else {
            let tested = table.selector.add(general, rule, index);
            let Some(tested) = settle(tested, loaded, outcomes)? else { continue };
            // A rule overrides the earlier ones, so twins must have the same general rules before them.
            if let Ok(text) = write::entries(&Rule { only: Vec::new(), ..rule.clone() }) {
                twin = *twins.entry((general_count, text)).or_insert(index);
            }
            if rule
                .settings
                .iter()
                .any(|setting| matches!(setting, Setting::Computed(true) | Setting::Unknown(true)))
            {
                tested
                    .into_iter()
                    .for_each(|slot| _ = table.plan_unknowns.entry(slot).or_default().insert(twin));
            }
        }
        table.rules.insert(index, Entry { rule: rule.clone(), must_fit, slot, twin });
    }
    table.check(outcomes)?;
    general.rules_mut().per_resource = Some(Arc::new(table));
    Ok(())
}

impl Table {
    /// Merges each group of rules that ask for the same values, to see that it can apply.
    fn check(&mut self, outcomes: &mut Outcomes) -> Result<()> {
        let mut checked = HashSet::<_, ahash::RandomState>::default();
        let (mut found, mut of_twins) = (BTreeSet::new(), Outcomes::new());
        for group in self.selector.groups() {
            if checked.insert(self.twins(group)) {
                let mut own = Outcomes::new();
                let merged = self.merge_named(group, &mut own)?;
                found.extend(warnings::idle_keys(&merged));
                for index in group {
                    *of_twins.entry(self.rules[index].twin).or_default() |= own.get(index) == Some(&true);
                }
            }
        }
        for (&index, entry) in self.rules.iter().filter(|(_, entry)| !entry.rule.only.is_empty()) {
            outcomes.extend(of_twins.get(&entry.twin).map(|&applied| (index, applied)));
        }
        self.warnings = found.into_iter().collect();
        Ok(())
    }

    fn twins(&self, rules: &[usize]) -> Vec<usize> {
        rules.iter().map(|index| self.rules[index].twin).collect()
    }

    /// The top-level attributes that `added` name, with all of their rules.
    fn merge_named(&self, added: &[usize], outcomes: &mut Outcomes) -> Result<Shape> {
        let mut shape = self.bare.clone();
        let named: Option<BTreeSet<usize>> = added.iter().map(|index| self.rules[index].slot).collect();
        let mut positions = added.to_vec();
        match named {
            Some(slots) => {
                shape.ty = Type::Object(slots.iter().map(|&slot| self.bare.fields()[slot].clone()).collect());
                let places = slots.into_iter().map(Some).chain([None]);
                positions.extend(places.filter_map(|place| self.general_rules.get(&place)).flatten());
            }
            None => positions.extend(self.general_rules.values().flatten()),
        }
        positions.sort_unstable();
        let loaded = |index: usize| {
            let Entry { rule, must_fit, .. } = &self.rules[&index];
            Loaded { index, rule, must_fit: *must_fit }
        };
        merge_all(&mut shape, &positions.into_iter().map(loaded).collect::<Vec<_>>(), outcomes)?;
        Ok(shape)
    }

    fn compile(&self, added: &[usize]) -> Result<Shape> {
        let merged = self.merge_named(added, &mut Outcomes::new())?;
        if merged.fields().len() == self.general.fields().len() {
            return Ok(merged);
        }
        let mut shape = self.general.clone();
        for field in merged.fields() {
            if let Some(slot) = shape.slot(&field.name) {
                shape.field_mut(slot).clone_from(&field.shape);
            }
        }
        shape.flags.summary |= merged.flags.summary;
        Ok(shape)
    }
}

impl PerResource for Table {
    fn matching(&self, sides: &[View<'_>]) -> Vec<usize> {
        self.selector.matching(&sides.iter().map(|side| side.with_shape(&self.general)).collect::<Vec<_>>())
    }

    fn undecided(&self, config: View<'_>) -> Vec<usize> {
        let is_unknown = |slot: usize| config.has_names() && config.child(slot).is_unknown();
        let open = self.plan_unknowns.iter().filter(|&(&slot, _)| is_unknown(slot));
        open.flat_map(|(_, rules)| rules).copied().collect()
    }

    fn shape_with(&self, rules: &[usize]) -> Result<&Shape> {
        let twins = self.twins(rules);
        let shape = self
            .shapes
            .get(&twins)
            .unwrap_or_else(|| self.shapes.insert(twins, Box::new(self.compile(rules))));
        shape.as_ref().map_err(Clone::clone)
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
