//! Follows an expression through variables and outputs to the changed resources that it reads.
//!
//! A plan lists what an expression refers to, but not how: for `a[count.index].id` it lists `a` and
//! `count.index`. It leaves out locals and `dynamic` blocks altogether. So the result, [`Targets`], says
//! what the expression may read, and whether it may read less or more than that.
//!
//! Each reference is followed once for each module instance, and the instances of a resource are
//! shared as one [`Group`], so that time is near linear.

use std::cell::OnceCell;
use std::rc::Rc;

use setwise_model::{Kind, View};
use setwise_wire::plan::ConfigPart;

use super::Map;
use super::changed::Changed;
use crate::address::{modules, name_ends, names, scope, split_key};

/// A chain of more variables and outputs than this is not followed, as a local is not.
const DEEPEST: usize = 48;
/// An expression's resources and references beyond this many are not followed either.
const MOST_REFERENCES: usize = 256;
/// Steps through the instances of module calls, for each changed instance. A step follows one reference
/// or copies one member of a group.
const STEPS_PER_INSTANCE: usize = 256;
const STEPS_FOR_ANY_PLAN: usize = 1 << 17;

/// What an expression may read.
#[derive(Clone, Default)]
pub(super) struct Targets {
    /// Numbers for [`References::group`].
    pub(super) groups: Vec<usize>,
    /// The key of the instance whose `count.index` or `each` it uses.
    pub(super) key: Option<Rc<str>>,
    /// It may read only a part of this, such as one field of a variable.
    pub(super) may_read_less: bool,
    /// It may read more, through a local.
    pub(super) may_read_more: bool,
}

/// The changed instances that one reference may mean.
pub(super) struct Group<'c> {
    pub(super) members: Vec<Member<'c>>,
    /// The positions of the members in which the attribute that is read holds an unknown.
    pub(super) with_unknowns: Vec<usize>,
    by_key: Map<&'c str, Vec<usize>>,
    by_instance: OnceCell<Map<usize, Vec<usize>>>,
}

#[derive(Clone, Copy)]
pub(super) struct Member<'c> {
    pub(super) instance: usize,
    pub(super) attribute: Option<&'c str>,
    key: &'c str,
}

impl<'c> Group<'c> {
    /// The positions of the members that have the key which an expression uses, if any has.
    pub(super) fn keyed(&self, targets: &Targets) -> Option<&[usize]> {
        self.by_key.get(targets.key.as_deref()?).map(Vec::as_slice)
    }

    /// The members that are this instance: one for each attribute of it that is read.
    pub(super) fn members_for(&self, instance: usize) -> impl Iterator<Item = Member<'c>> {
        let by_instance = self.by_instance.get_or_init(|| {
            let mut found: Map<usize, Vec<usize>> = Map::default();
            self.with_unknowns
                .iter()
                .for_each(|&at| found.entry(self.members[at].instance).or_default().push(at));
            found
        });
        by_instance.get(&instance).into_iter().flatten().map(|&at| self.members[at])
    }
}

pub(super) struct References<'c> {
    changed: &'c Changed<'c>,
    /// Made on demand.
    index: Option<Index<'c>>,
    groups: Vec<Rc<Group<'c>>>,
    followed: Map<String, Targets>,
    steps_left: usize,
}

#[derive(Default)]
struct Index<'c> {
    /// Each instance under its address, with and without its last key.
    instances: Map<&'c str, Vec<usize>>,
    /// The keyed instances of each module call that hold a change.
    calls: Map<&'c str, Vec<&'c str>>,
    /// For a module call and a resource written in that module, the keyed instances of the call in which it changes.
    callers: Map<(&'c str, &'c str), Vec<&'c str>>,
}

impl<'c> Index<'c> {
    fn new(changed: &Changed<'c>) -> Self {
        let (mut index, mut seen) = (Self::default(), super::Set::default());
        for (number, instance) in changed.instances.iter().enumerate() {
            let (resource, key) = split_key(instance.address);
            for address in [resource].into_iter().chain((!key.is_empty()).then_some(instance.address)) {
                index.instances.entry(address).or_default().push(number);
            }
            for module in modules(resource).filter(|module| module.ends_with(']') && seen.insert(*module)) {
                index.calls.entry(split_key(module).0).or_default().push(module);
            }
            let (around, written) = resource.split_at(scope(resource).len());
            if let Some(module) = around.strip_suffix('.').filter(|module| module.ends_with(']')) {
                index.callers.entry((split_key(module).0, written)).or_default().push(module);
            }
        }
        index
    }

    /// The instances of a module call in which these references may find a change. `None` if the call has
    /// no `count` or `for_each`.
    fn instances_to_search(&self, call: &str, references: &[&str]) -> Option<Vec<&'c str>> {
        let all = self.calls.get(call)?;
        // Any one instance shows whether the references pass through a local.
        let mut found = vec![all[0]];
        for reference in references {
            let length = match names(reference).next() {
                Some("var" | "module" | "each") => return Some(all.clone()),
                Some("data") => 3,
                _ => 2,
            };
            let resource =
                name_ends(reference).nth(length - 1).map_or("", |end| split_key(&reference[..end]).0);
            found.extend(self.callers.get(&(call, resource)).into_iter().flatten());
        }
        let mut seen = super::Set::default();
        found.retain(|module| seen.insert(*module));
        Some(found)
    }
}

impl Targets {
    fn absorb(&mut self, other: Self) {
        let room = MOST_REFERENCES.saturating_sub(self.groups.len());
        self.may_read_more |= other.may_read_more || other.groups.len() > room;
        self.may_read_less |= other.may_read_less;
        self.groups.extend(other.groups.into_iter().take(room));
        self.groups.sort_unstable();
        self.groups.dedup();
        self.key = self.key.take().or(other.key);
    }
}

impl<'c> References<'c> {
    pub(super) fn new(changed: &'c Changed<'c>) -> Self {
        let steps_left = STEPS_FOR_ANY_PLAN + STEPS_PER_INSTANCE * changed.instances.len();
        Self { changed, index: None, groups: Vec::new(), followed: Map::default(), steps_left }
    }

    pub(super) fn group(&self, number: usize) -> Rc<Group<'c>> {
        Rc::clone(&self.groups[number])
    }

    /// The number of a new group of these instances, each with the attribute that is read.
    pub(super) fn group_of(&mut self, members: impl Iterator<Item = (usize, Option<&'c str>)>) -> usize {
        let member = |(instance, attribute): (usize, Option<&'c str>)| Member {
            instance,
            attribute,
            key: split_key(self.changed.instances[instance].address).1,
        };
        let members = members.map(member).collect();
        self.add_group(members)
    }

    fn add_group(&mut self, members: Vec<Member<'c>>) -> usize {
        let mut group = Group {
            members,
            with_unknowns: Vec::new(),
            by_key: Map::default(),
            by_instance: OnceCell::new(),
        };
        for (position, member) in group.members.iter().enumerate() {
            let has_unknown =
                self.changed.instances[member.instance].unknown_attributes(member.attribute).next().is_some();
            group.with_unknowns.extend(has_unknown.then_some(position));
            group.by_key.entry(member.key).or_default().push(position);
        }
        self.groups.push(Rc::new(group));
        self.groups.len() - 1
    }

    /// What an attribute or block of a changed instance reads.
    pub(super) fn of_attribute(&mut self, instance: usize, name: &str) -> Targets {
        let instance = &self.changed.instances[instance];
        let Some(written) = instance.expression(name) else {
            return Targets { may_read_more: true, ..Targets::default() };
        };
        let mut targets = self.of_expression(instance.address, written, 0);
        // Beside the blocks that are written out, there may be `dynamic` ones.
        targets.may_read_more |= written.is_sequence();
        targets
    }

    /// `holder` is the resource or module instance that the expression is written for.
    fn of_expression(&mut self, holder: &str, expression: View<'c>, depth: usize) -> Targets {
        self.of_references(scope(holder), holder, &listed(expression), depth)
    }

    fn of_references(&mut self, scope: &str, holder: &str, references: &[&'c str], depth: usize) -> Targets {
        let is_too_much = depth > DEEPEST || references.len() > MOST_REFERENCES;
        let mut targets = Targets { may_read_more: is_too_much, ..Targets::default() };
        for &reference in references.iter().filter(|_| !is_too_much) {
            let mut names = names(reference);
            match (names.next(), names.next()) {
                (Some("path" | "terraform" | "tofu" | "self"), _) => {}
                (Some("local" | "ephemeral"), _) => targets.may_read_more = true,
                (Some("count" | "each"), second) => {
                    targets.key = Some(split_key(holder).1.into());
                    if second.is_some_and(|name| name.starts_with("value"))
                        && let Some(each) = self.wiring(holder, ConfigPart::ForEach)
                    {
                        let mut references = listed(each);
                        // In a broken plan, `each` could lead to itself.
                        if references.len() <= MOST_REFERENCES {
                            references.retain(|reference| !reference.starts_with("each"));
                        }
                        let each = self.of_references(scope, holder, &references, depth);
                        targets.absorb(Targets {
                            may_read_less: each.may_read_less || each.groups.len() > 1,
                            ..each
                        });
                    }
                }
                _ => targets.absorb(self.follow(scope, reference, depth + 1)),
            }
        }
        targets
    }

    fn wiring(&self, address: &str, part: ConfigPart) -> Option<View<'c>> {
        self.changed.scanned().plan.configuration.part(address, part)
    }

    fn follow(&mut self, scope: &str, reference: &'c str, depth: usize) -> Targets {
        let place = [scope, reference].concat();
        if let Some(known) = self.followed.get(&place) {
            return known.clone();
        }
        // This ends a cycle of references.
        self.followed.insert(place.clone(), Targets::default());
        let names: Vec<&'c str> = names(reference).collect();
        let targets = match names[..] {
            ["var", name, ref path @ ..] => {
                let call = scope.trim_end_matches('.');
                let argument = self.wiring(call, ConfigPart::Arguments).and_then(|all| all.get(bare(name)));
                let targets =
                    argument.map(|given| self.of_expression(call, given, depth)).unwrap_or_default();
                Targets {
                    may_read_less: targets.may_read_less || !path.is_empty() || name.ends_with(']'),
                    ..targets
                }
            }
            ["module", call, ref path @ ..] => self.outputs(&format!("{scope}module.{call}"), path, depth),
            ["data", kind, name, ref path @ ..] => self.resource(&format!("{scope}data.{kind}.{name}"), path),
            [kind, name, ref path @ ..] => self.resource(&format!("{scope}{kind}.{name}"), path),
            _ => Targets::default(),
        };
        self.followed.insert(place, targets.clone());
        targets
    }

    fn index(&mut self) -> &Index<'c> {
        self.index.get_or_insert_with(|| Index::new(self.changed))
    }

    fn resource(&mut self, address: &str, path: &[&'c str]) -> Targets {
        let attribute = path.first().map(|name| bare(name));
        let instances = self.index().instances.get(address).cloned();
        let group = instances.map(|all| self.group_of(all.into_iter().map(|instance| (instance, attribute))));
        Targets { groups: Vec::from_iter(group), ..Targets::default() }
    }

    /// Takes `steps` from the work limit, and returns whether that many were left.
    fn spend(&mut self, steps: usize) -> bool {
        self.steps_left.checked_sub(steps).map(|left| self.steps_left = left).is_some()
    }

    /// One output, or all, of one instance of a module, or of all.
    fn outputs(&mut self, call: &str, path: &[&'c str], depth: usize) -> Targets {
        let outputs = self.wiring(call, ConfigPart::Outputs);
        let wanted = path.first().map_or(outputs, |name| outputs?.get(bare(name)));
        let references = wanted.map(listed).unwrap_or_default();
        let may_read_less = !matches!(path, [name] if !name.ends_with(']'));
        let Some(instances) = self.index().instances_to_search(call, &references) else {
            let targets = self.of_references(&format!("{call}."), call, &references, depth);
            return Targets { may_read_less: may_read_less || targets.may_read_less, ..targets };
        };
        if !self.spend(instances.len() * references.len().max(1)) {
            return Targets { may_read_more: true, ..Targets::default() };
        }
        let (mut members, mut may_read_more) = (Vec::new(), false);
        for instance in instances {
            let targets = self.of_references(&format!("{instance}."), instance, &references, depth);
            may_read_more |= targets.may_read_more;
            for group in targets.groups {
                if !self.spend(self.groups[group].members.len()) {
                    return Targets { may_read_more: true, ..Targets::default() };
                }
                let own = self.groups[group].members.iter();
                members.extend(own.map(|member| Member { key: split_key(instance).1, ..*member }));
            }
        }
        Targets { groups: vec![self.add_group(members)], may_read_less, may_read_more, ..Targets::default() }
    }
}

fn bare(name: &str) -> &str {
    name.split_once('[').map_or(name, |(name, _)| name)
}

/// The references in an expression, or in blocks of them. A plan also lists each reference's prefixes,
/// such as `a.b` after `a.b.id`, and those are left out. It stops once there are too many to follow,
/// since each instance of a resource asks again.
pub(super) fn listed(written: View<'_>) -> Vec<&str> {
    let mut found = Vec::new();
    collect(written, &mut found);
    found
}

fn collect<'c>(written: View<'c>, found: &mut Vec<&'c str>) {
    let is_list = |list: &View<'_>| list.count() > 0 && list.child(0).kind() == Kind::String;
    if let Some(references) = written.get("references").filter(is_list) {
        let mut last = "";
        for reference in references.children().map(View::text) {
            let is_beginning = last.strip_prefix(reference).is_some_and(|rest| rest.starts_with(['.', '[']));
            found.extend((!is_beginning).then_some(reference));
            if found.len() > MOST_REFERENCES {
                return;
            }
            last = reference;
        }
    } else if written.get("constant_value").is_none() {
        for child in written.children() {
            if found.len() > MOST_REFERENCES {
                return;
            }
            collect(child, found);
        }
    }
}
