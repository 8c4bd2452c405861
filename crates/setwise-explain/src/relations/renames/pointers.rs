//! The unknowns that a new object reads from other new objects.
//!
//! A subnet in a new network is a new subnet, however much it looks like an old one, unless the
//! new network is the old one renamed.

use std::cell::OnceCell;

use setwise_model::{Kind, NameHint, View};

use super::{Batch, Origin, Origins, RenameKind};
use crate::Action;
use crate::relations::changed::{Changed, Instance};
use crate::relations::mentions::{Mentions, for_each_scalar, mentions};
use crate::relations::references::{Member, References};

/// A pair whose grounds were taken away more often than this is given up.
const MOST_CHECKS: u8 = 8;
/// A text of this length identifies its object, whatever its attribute is called.
const DISTINCTIVE: usize = 16;

pub(super) struct Pointers<'c> {
    changed: &'c Changed<'c>,
    /// By instance.
    of: Vec<Vec<Pointer<'c>>>,
}

struct Pointer<'c> {
    attribute: &'c str,
    /// What it reads. Empty if the plan does not say exactly.
    targets: Vec<Member<'c>>,
    /// It may as well be the provider that leaves it unknown.
    is_doubtful: bool,
}

impl<'c> Pointers<'c> {
    /// Those of the batches' new objects, and those that force any other replacement.
    pub(super) fn new(changed: &'c Changed<'c>, references: &mut References<'c>, batches: &[Batch]) -> Self {
        let mut is_candidate = vec![false; changed.instances.len()];
        batches.iter().flat_map(|batch| &batch.new).for_each(|&new| is_candidate[new] = true);
        let of_instance = |(number, instance): (usize, &'c Instance<'c>)| {
            let names: Vec<&str> = match is_candidate[number] {
                true => instance.pending(None).collect(),
                false => instance.forcing().flat_map(|name| instance.pending(Some(name))).collect(),
            };
            names.into_iter().filter_map(|name| Pointer::new(changed, references, number, name)).collect()
        };
        Self { changed, of: changed.instances.iter().enumerate().map(of_instance).collect() }
    }

    pub(super) fn attributes(&self, new: usize) -> impl Iterator<Item = &'c str> {
        self.of[new].iter().map(|pointer| pointer.attribute)
    }

    /// A resource that is replaced only for what it points to stays itself, if those objects do.
    /// Whether an instance of the `families` does is for the pairing to say.
    pub(super) fn keep_in_place(&self, origins: &mut Origins, families: &[Batch]) {
        let mut may_slide = vec![false; self.of.len()];
        families.iter().flat_map(|family| &family.new).for_each(|&new| may_slide[new] = true);
        for (number, instance) in self.changed.instances.iter().enumerate() {
            let points = |name: &str| self.of[number].iter().any(|pointer| pointer.attribute == name);
            if !may_slide[number] && instance.forcing().next().is_some() && instance.forcing().all(points) {
                origins.join(number, Origin { old: number, kind: RenameKind::Rename, edited: Vec::new() });
            }
        }
    }

    /// What an attribute's unknown would be if the one object that it reads were kept. It must be one that
    /// `is_held` by some old object, since the expression may do anything with what it reads.
    pub(super) fn foresee(
        &self,
        new: usize,
        attribute: &str,
        origins: &Origins,
        is_held: impl Fn(&str) -> bool,
    ) -> Option<View<'c>> {
        let [target] = self.of[new].iter().find(|pointer| pointer.attribute == attribute)?.targets[..] else {
            return None;
        };
        self.old_values(target, origins).find(|value| value.is_scalar() && is_held(value.text()))
    }

    /// What a target's unknowns were in the object that it is paired with.
    fn old_values(&self, target: Member<'c>, origins: &Origins) -> impl Iterator<Item = View<'c>> + use<'c> {
        let instances = &self.changed.instances;
        let old = origins.old_of(target.instance).map(|old| instances[old].before());
        let values = instances[target.instance]
            .pending(target.attribute)
            .filter_map(move |name| Some((name, old?.get(name)?)));
        values
            .filter(move |&(name, value)| target.attribute.is_some() || identifies(name, value))
            .map(|(_, value)| value)
    }

    /// Parts each pair whose old object did not point to what the new one will, and those that relied on it.
    pub(super) fn drop_unfounded(&self, origins: &mut Origins) {
        let identifiers = OnceCell::new();
        let mut reliant: Vec<Vec<usize>> = vec![Vec::new(); self.of.len()];
        let mut checks = vec![0; self.of.len()];
        let mut open: Vec<usize> = (0..self.of.len()).filter(|&new| !self.of[new].is_empty()).collect();
        while let Some(new) = open.pop() {
            let Some(old) = origins.old_of(new) else { continue };
            checks[new] += 1;
            let grounds = |pointer: &Pointer<'c>| {
                let value = self.changed.instances[old].before().get(pointer.attribute);
                self.grounds(pointer, value, origins, &identifiers)
            };
            match self.of[new].iter().map(grounds).collect::<Option<Vec<Vec<usize>>>>() {
                Some(grounds) if checks[new] <= MOST_CHECKS => {
                    grounds.into_iter().flatten().for_each(|ground| reliant[ground].push(new));
                }
                _ => {
                    origins.part(new);
                    open.append(&mut reliant[new]);
                }
            }
        }
    }

    /// The paired objects through which a pointer will come to the `old` value, if it will.
    fn grounds(
        &self,
        pointer: &Pointer<'c>,
        old: Option<View<'_>>,
        origins: &Origins,
        identifiers: &OnceCell<Mentions>,
    ) -> Option<Vec<usize>> {
        let old = old.filter(|value| !value.is_null_or_zero());
        if pointer.is_doubtful && (old.is_none() || NameHint::of(pointer.attribute) != NameHint::Reference) {
            return Some(Vec::new());
        }
        let old = old?;
        if pointer.targets.is_empty() {
            let mentioned = identifiers.get_or_init(|| self.identifiers(origins)).within(old);
            return mentioned
                .into_iter()
                .flatten()
                .find_map(|&old| origins.successor[old])
                .map(|new| vec![new]);
        }
        let was_read = |value: View<'_>| {
            let mut is_mentioned = false;
            for_each_scalar(value, &mut |part| {
                is_mentioned = is_mentioned || old.any(&|own| mentions(own.text(), part))
            });
            is_mentioned
        };
        let holds = |target: &Member<'c>| self.old_values(*target, origins).any(was_read);
        pointer
            .targets
            .iter()
            .all(holds)
            .then(|| pointer.targets.iter().map(|target| target.instance).collect())
    }

    /// What identifies each old object that is paired, and becomes unknown. What it only points to does not.
    fn identifiers(&self, origins: &Origins) -> Mentions {
        let instances = &self.changed.instances;
        let pairs = (0..instances.len()).filter_map(|new| Some((origins.old_of(new)?, new)));
        Mentions::new(pairs.flat_map(|(old, new)| {
            let values = instances[new]
                .pending(None)
                .filter(move |&name| self.of[new].iter().all(|pointer| pointer.attribute != name))
                .filter_map(move |name| Some((name, instances[old].before().get(name)?)));
            values.filter(|&(name, value)| identifies(name, value)).map(move |(_, value)| (value.text(), old))
        }))
    }
}

/// An account's number is in many values that point to nothing of that account's.
fn identifies(name: &str, value: View<'_>) -> bool {
    let text = value.text();
    let is_named =
        NameHint::of(name) >= NameHint::Reference && !text.bytes().all(|byte| byte.is_ascii_digit());
    value.kind() == Kind::String
        && (name == "id" || is_named || text.len() >= DISTINCTIVE || text.contains('.'))
}

impl<'c> Pointer<'c> {
    /// `None` if the unknown is the provider's, or comes from what no new address would change.
    fn new(
        changed: &'c Changed<'c>,
        references: &mut References<'c>,
        number: usize,
        name: &'c str,
    ) -> Option<Self> {
        let instance = &changed.instances[number];
        let value = instance.after().get(name)?;
        let is_configured = holds_configured_unknown(value);
        if !is_configured && instance.expression(name).is_none() {
            return None;
        }
        let reach = references.of_attribute(number, name);
        let (mut targets, mut is_exact, mut reads_any) = (Vec::new(), !reach.is_loose, false);
        for group in reach.groups.iter().map(|&group| references.group(group)) {
            let chosen = group.keyed(&reach).unwrap_or(&group.pending);
            let Some(&first) = chosen.iter().find(|at| group.pending.binary_search(at).is_ok()) else {
                continue;
            };
            if matches!(
                changed.instances[group.members[first].instance].action(),
                Action::Read | Action::Update
            ) {
                return None;
            }
            targets.push(group.members[first]);
            (is_exact, reads_any) = (is_exact && chosen.len() == 1, true);
        }
        targets.retain(|_| is_exact);
        (reads_any || reach.is_opaque).then_some(Self {
            attribute: name,
            targets,
            is_doubtful: !reads_any && !is_configured,
        })
    }
}

/// Whether it holds an unknown that, by the schema, no provider can have put there.
fn holds_configured_unknown(value: View<'_>) -> bool {
    !value.shape().flags.computed
        && !value.shape().is_schemaless()
        && ((value.is_unknown() && !value.shape().is_block_collection())
            || value.children().any(holds_configured_unknown))
}
