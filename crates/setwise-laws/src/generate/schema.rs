//! Schemas of every form.

use super::Dice;
use crate::spec::{Form, Spec, Type};

/// Some suggest an identity to the pairing, and some do not.
const NAMES: [&str; 10] = [
    "a",
    "b",
    "c",
    "name",
    "id",
    "key",
    "port",
    "role_arn",
    "description",
    "a_name_longer_than_one_fixed_size_copy",
];

/// A resource's block. It always has a collection of blocks, since most laws are about those.
pub(crate) fn resource(dice: &mut Dice<'_>) -> Spec {
    let mut root = block(dice, 2);
    let element = Box::new(block(dice, 2));
    let ty = if dice.one_in(3) { Type::List(element) } else { Type::Set(element) };
    if let Type::Object(fields) = &mut root.ty {
        fields.insert("rule", Spec { form: Form::Block, ..Spec::of(ty) });
    }
    root
}

fn object(dice: &mut Dice<'_>, mut field: impl FnMut(&mut Dice<'_>) -> Spec) -> Spec {
    let count = dice.pick(&[1, 2, 2, 3, 3, 4, 6, 0]);
    Spec::of(Type::Object((0..count).map(|_| (dice.pick(&NAMES), field(dice))).collect()))
}

fn block(dice: &mut Dice<'_>, depth: usize) -> Spec {
    object(dice, |dice| {
        if depth == 0 || !dice.one_in(5) {
            return attribute(dice, depth);
        }
        let element = block(dice, depth - 1);
        let ty = nesting(dice, element);
        let at_most_one = matches!(ty, Type::List(_) | Type::Set(_)) && dice.one_in(3);
        let group = matches!(ty, Type::Object(_)) && dice.one_in(3);
        Spec { form: Form::Block, at_most_one, group, ..Spec::of(ty) }
    })
}

fn nesting(dice: &mut Dice<'_>, element: Spec) -> Type {
    match dice.below(6) {
        0 | 1 => Type::Set(Box::new(element)),
        2 | 3 => Type::List(Box::new(element)),
        4 => Type::Map(Box::new(element)),
        _ => element.ty,
    }
}

fn attribute(dice: &mut Dice<'_>, depth: usize) -> Spec {
    let spec = if depth > 0 && dice.one_in(8) {
        let element = object(dice, |dice| attribute(dice, depth - 1));
        Spec { form: Form::NestedType, ..Spec::of(nesting(dice, element)) }
    } else {
        Spec { form: Form::Attribute, ..plain_type(dice, depth + 1) }
    };
    let spec = flagged(dice, spec);
    Spec { sensitive: dice.one_in(6), write_only: !spec.computed && dice.one_in(24), ..spec }
}

fn flagged(dice: &mut Dice<'_>, spec: Spec) -> Spec {
    match dice.below(8) {
        0..4 => Spec { optional: true, ..spec },
        4 | 5 => Spec { required: true, ..spec },
        6 => Spec { optional: true, computed: true, ..spec },
        _ => Spec { computed: true, ..spec },
    }
}

fn scalar(dice: &mut Dice<'_>) -> Spec {
    Spec::of(dice.pick(&[Type::String, Type::String, Type::Number, Type::Bool]))
}

fn plain_type(dice: &mut Dice<'_>, depth: usize) -> Spec {
    let inner = |dice: &mut Dice<'_>| plain_type(dice, depth - 1);
    Spec::of(match dice.below(if depth == 0 { 10 } else { 16 }) {
        0..9 => return scalar(dice),
        9 => Type::Dynamic,
        10 => Type::List(Box::new(inner(dice))),
        11 => Type::Set(Box::new(inner(dice))),
        12 => Type::Map(Box::new(inner(dice))),
        13 => Type::Tuple((0..dice.below(3)).map(|_| inner(dice)).collect()),
        14 => return object(dice, inner),
        _ => Type::Set(Box::new(object(dice, inner))),
    })
}

/// A block that holds one set, `s`, made only of what SDKv2 can declare.
pub(crate) fn sdk_set(dice: &mut Dice<'_>) -> Spec {
    let set = if dice.one_in(5) {
        Spec { form: Form::Attribute, optional: true, ..Spec::of(Type::Set(Box::new(sdk_type(dice, 2)))) }
    } else {
        Spec { form: Form::Block, ..Spec::of(Type::Set(Box::new(sdk_block(dice, 3)))) }
    };
    Spec::of(Type::Object([("s", set)].into()))
}

fn sdk_block(dice: &mut Dice<'_>, depth: usize) -> Spec {
    object(dice, |dice| {
        if depth > 0 && dice.one_in(4) {
            let element = Box::new(sdk_block(dice, depth - 1));
            let ty = if dice.one_in(2) { Type::List(element) } else { Type::Set(element) };
            Spec { form: Form::Block, ..Spec::of(ty) }
        } else {
            let spec = Spec { form: Form::Attribute, ..sdk_type(dice, 2) };
            flagged(dice, spec)
        }
    })
}

fn sdk_type(dice: &mut Dice<'_>, depth: usize) -> Spec {
    Spec::of(match dice.below(if depth == 0 { 1 } else { 9 }) {
        0..5 => return scalar(dice),
        5 => Type::List(Box::new(sdk_type(dice, depth - 1))),
        6 => Type::Set(Box::new(sdk_type(dice, depth - 1))),
        7 => Type::Map(Box::new(scalar(dice))),
        _ => Type::Set(Box::new(object(dice, |dice| sdk_type(dice, depth - 1)))),
    })
}
