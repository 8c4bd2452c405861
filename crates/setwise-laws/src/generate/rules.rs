//! Rules that fit a schema.

use super::{Dice, Palette, value};
use crate::spec::{Hash, Part, Spec, Type};

/// Gives some places of a resource rules.
pub(crate) fn add_rules(dice: &mut Dice<'_>, root: &mut Spec) {
    if !dice.one_in(4) {
        add_to_fields(dice, root);
        root.rule.zero = dice.one_in(6).then_some("distinct");
    }
    hand_down_zero(root, false);
}

fn add_to_fields(dice: &mut Dice<'_>, spec: &mut Spec) {
    if let Type::Object(fields) = &mut innermost(spec).ty {
        fields.values_mut().for_each(|field| add_to(dice, field));
    }
}

fn innermost(spec: &mut Spec) -> &mut Spec {
    match spec.ty {
        Type::List(ref mut member) | Type::Set(ref mut member) | Type::Map(ref mut member) => {
            innermost(member)
        }
        _ => spec,
    }
}

fn add_to(dice: &mut Dice<'_>, spec: &mut Spec) {
    add_to_fields(dice, spec);
    let inner = innermost(spec);
    match inner.ty {
        Type::String if dice.one_in(4) => inner.compare = Some(dice.pick(&["ignore-case", "json"])),
        Type::Number => inner.float = dice.one_in(2),
        _ => {}
    }
    match dice.below(16) {
        10 => spec.rule.zero = Some("distinct"),
        11 => spec.rule.zero = Some("same"),
        12 => spec.rule.local = true,
        13 => spec.rule.mask = spec.is_scalar(),
        14 => spec.rule.default = Some(value(dice, spec, Palette::KNOWN)),
        _ => {}
    }
    spec.rule.stable = spec.computed && dice.one_in(3);
    let may_be_unset = spec.computed && !spec.required && !spec.write_only;
    spec.rule.computed = may_be_unset && dice.one_in(6);
    spec.rule.unknown = may_be_unset && dice.one_in(8);
    spec.rule.unordered = matches!(spec.ty, Type::List(_)) && dice.one_in(3);
    if matches!(spec.ty, Type::List(_) | Type::Set(_)) {
        add_to_collection(dice, spec);
    }
}

fn add_to_collection(dice: &mut Dice<'_>, spec: &mut Spec) {
    let element = spec.member(0).clone();
    let is_returned = |field: &Spec| !field.any(&|part| part.rule.local || part.rule.mask);
    let returned: Vec<_> = element.fields().filter(|(_, field)| is_returned(field)).collect();
    if !returned.is_empty() && dice.one_in(4) {
        spec.rule.key = (0..=dice.below(2)).map(|_| key_path(dice, &returned)).collect();
        for path in spec.rule.key.clone() {
            mark_key(spec, &path.split('.').collect::<Vec<_>>());
        }
    }
    let mut telling: Vec<_> = returned.iter().map(|&(name, field)| (Some(name), field)).collect();
    telling.push((None, &element));
    telling.retain(|(_, field)| field.is_scalar());
    if !telling.is_empty() && dice.one_in(6) {
        let (name, field) = dice.pick(&telling);
        spec.rule.ignore = Some((name, value(dice, field, Palette::KNOWN)));
    }
    if matches!(spec.ty, Type::Set(_)) && dice.one_in(4) {
        spec.rule.hash = hash(dice, &element);
    }
}

fn mark_key(spec: &mut Spec, names: &[&str]) {
    match &mut spec.ty {
        Type::List(member) | Type::Set(member) | Type::Map(member) => mark_key(member, names),
        Type::Object(fields) => {
            for (_, field) in
                fields.iter_mut().filter(|(name, _)| names.first().is_none_or(|first| first == *name))
            {
                field.in_key = true;
                mark_key(field, names.get(1..).unwrap_or_default());
            }
        }
        _ => {}
    }
}

fn key_path(dice: &mut Dice<'_>, fields: &[(&'static str, &Spec)]) -> String {
    let (name, field) = dice.pick(fields);
    let inner: Vec<_> = field.innermost().fields().collect();
    if inner.is_empty() || dice.one_in(3) {
        name.into()
    } else {
        format!("{name}.{}", key_path(dice, &inner))
    }
}

fn hash(dice: &mut Dice<'_>, element: &Spec) -> Option<Hash> {
    let is_writable = |field: &Spec| {
        field.is_scalar() || (matches!(field.ty, Type::List(_) | Type::Set(_)) && field.member(0).is_scalar())
    };
    let names: Vec<_> =
        element.fields().filter(|(_, field)| is_writable(field)).map(|field| field.0).collect();
    match element.ty {
        Type::String => Some(Hash::Builtin("HashString")),
        Type::Number if !element.float => Some(Hash::Builtin("HashInt")),
        _ if names.is_empty() => None,
        _ => Some(Hash::Recipe((0..=dice.below(3)).map(|_| part(dice, &names)).collect())),
    }
}

fn part(dice: &mut Dice<'_>, names: &[&'static str]) -> Part {
    Part {
        field: dice.pick(names),
        fallback: dice.one_in(4).then(|| dice.pick(names)),
        prefix: dice.pick(&["", "-"]),
        suffix: dice.pick(&["-", ""]),
        lower: dice.one_in(3),
        bools: dice.pick(&["words", "digits"]),
        skip_empty: dice.one_in(3),
        members: dice.pick(&["each", "sorted", "bracketed"]),
        lookup: if dice.one_in(4) { [("a", "b"), ("web", ""), ("0", "none")].into() } else { [].into() },
    }
}

fn hand_down_zero(spec: &mut Spec, inherited: bool) {
    let distinct =
        spec.rule.zero.map_or(inherited || matches!(spec.ty, Type::Dynamic), |zero| zero == "distinct");
    spec.distinct = distinct;
    match &mut spec.ty {
        Type::List(member) | Type::Set(member) => hand_down_zero(member, distinct),
        Type::Map(entry) => {
            hand_down_zero(entry, distinct);
            entry.distinct = true;
        }
        Type::Tuple(members) => members.iter_mut().for_each(|member| hand_down_zero(member, distinct)),
        Type::Object(fields) => fields.values_mut().for_each(|field| hand_down_zero(field, distinct)),
        _ => {}
    }
}
