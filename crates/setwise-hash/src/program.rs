//! Compiles a set's schema into the steps that write the SDK's text of an element.
//!
//! A block keeps a *template*: its text when every field is zero, such as `<name:;port:0;>;`. Writing
//! an element copies the template up to each field that is not zero, so a run of empty fields is one
//! copy. Compiling takes time linear in the schema.

use std::ops::Range;
use std::sync::Arc;

use setwise_model::{Field, Kind, Node, SetHash, Shape, Syntax, TEXT_PADDING, Type};

use crate::recipe::CompiledRecipe;

pub(crate) const LONE_OBJECT: &str = "an object outside a list or set";

#[derive(Debug)]
pub(crate) enum Op<'s> {
    /// A string, int or bool: its stored text is the SDK's.
    Scalar(Kind),
    Float,
    List(Box<Op<'s>>),
    Set(Arc<SetOp<'s>>),
    Map(Box<Op<'s>>),
    Block(Box<Block<'s>>),
    /// A type that SDKv2 does not have, with its name for the error message.
    Unhashable(&'static str),
}

#[derive(Debug)]
pub(crate) struct SetOp<'s> {
    pub(crate) member: Op<'s>,
    pub(crate) member_shape: &'s Shape,
    pub(crate) custom: Option<Custom<'s>>,
}

#[derive(Debug)]
pub(crate) enum Custom<'s> {
    Bare,
    Recipe(CompiledRecipe<'s>),
    Callback(&'s SetHash),
}

#[derive(Debug)]
pub(crate) struct Block<'s> {
    /// With its brackets and semicolon, then [`TEXT_PADDING`].
    pub(crate) template: Vec<u8>,
    /// Without the padding.
    pub(crate) template_len: u32,
    /// One for each field of the shape.
    pub(crate) fields: Vec<FieldOp<'s>>,
    /// Its child blocks read as empty collections, which keeps an all-null element present.
    pub(crate) always_present: bool,
    /// The hashed fields that are objects without fields of their own.
    pub(crate) fieldless_objects: Vec<usize>,
}

#[derive(Debug)]
pub(crate) struct FieldOp<'s> {
    /// The kind whose stored text can be copied as it is, or `Kind::Absent`.
    pub(crate) copied_kind: Kind,
    /// Where, in the template, the content of a value that is not zero goes.
    pub(crate) content: Range<u32>,
    /// Where the whole value is, without its semicolon.
    pub(crate) value: Range<u32>,
    /// `None` if the field is not hashed.
    pub(crate) op: Option<Op<'s>>,
    pub(crate) name: &'s str,
}

impl<'s> SetOp<'s> {
    /// `None` unless the shape is a set.
    pub(crate) fn compile(set: &'s Shape) -> Option<Self> {
        let Type::Set(member) = &set.ty else { return None };
        let op = Op::compile(member);
        let custom = set.rules().hash.as_ref().map(|hash| match hash {
            SetHash::Bare => Custom::Bare,
            SetHash::Recipe(recipe) => Custom::Recipe(CompiledRecipe::new(recipe, member, Some(&op))),
            SetHash::Callback(_) => Custom::Callback(hash),
        });
        Some(Self { member: op, member_shape: member, custom })
    }
}

impl<'s> Op<'s> {
    fn compile(shape: &'s Shape) -> Self {
        match &shape.ty {
            Type::Number if shape.flags.float => Self::Float,
            Type::String | Type::Number | Type::Bool => Self::Scalar(shape.zero_kind()),
            Type::List(member) => Self::List(Box::new(Self::compile(member))),
            Type::Map(member) => Self::Map(Box::new(match Self::compile(member) {
                op @ (Self::Scalar(Kind::String | Kind::Int) | Self::Float) => op,
                Self::Scalar(_) => Self::Unhashable("a map of bools"),
                _ => Self::Unhashable("a map of collections or objects"),
            })),
            Type::Object(fields) => Self::Block(Box::new(Block::compile(fields))),
            _ => SetOp::compile(shape)
                .map_or(Self::Unhashable(shape.describe()), |set| Self::Set(Arc::new(set))),
        }
    }

    /// What a member of this collection, or this block itself, has at `slots`, if that is hashed.
    pub(crate) fn at(&self, slots: &[usize]) -> Option<&Self> {
        match (slots, self) {
            ([], _) => Some(self),
            ([slot, rest @ ..], Self::Block(block)) => block.fields[*slot].op.as_ref()?.at(rest),
            _ => self.member()?.at(slots),
        }
    }

    pub(crate) fn member(&self) -> Option<&Self> {
        match self {
            Self::List(member) => Some(member),
            Self::Set(set) => Some(&set.member),
            _ => None,
        }
    }

    /// The text before the content, the content of zero, and the text after it.
    pub(crate) fn frame(&self) -> [&'static [u8]; 3] {
        match self {
            Self::Scalar(Kind::String) | Self::Unhashable(_) => [b"", b"", b""],
            Self::Scalar(_) | Self::Float => [b"", b"0", b""],
            Self::List(_) => [b"(", b"", b")"],
            Self::Set(_) => [b"{", b"", b"}"],
            Self::Map(_) => [b"[", b"", b"]"],
            Self::Block(_) => [b"<", b"", b">"],
        }
    }
}

impl<'s> Block<'s> {
    /// The text of a member of a list that the SDK reads as nil.
    pub(crate) const ABSENT: &'static [u8] = b"<>;";

    /// The part of a block's text that is hashed.
    #[inline]
    pub(crate) fn inside(text: Range<usize>) -> Range<usize> {
        text.start + "<".len()..text.end - ">;".len()
    }

    /// Whether the SDK, reading state, treats a block with these fields as missing.
    #[inline]
    pub(crate) fn is_absent(&self, values: &[Node]) -> bool {
        !self.always_present && values.iter().all(|value| value.is_null())
    }

    /// The name of a field that holds an object without attributes, if any does. Such an object has
    /// length 0, so the loop over the fields would mistake it for a zero.
    #[inline]
    pub(crate) fn present_fieldless_object(&self, values: &[Node]) -> Option<&'s str> {
        let slot = self.fieldless_objects.iter().find(|&&slot| values[slot].kind() == Kind::Object)?;
        Some(self.fields[*slot].name)
    }

    fn compile(fields: &'s [Field]) -> Self {
        let all_computed = fields.iter().all(|field| field.shape.flags.computed_only());
        let mut template = Vec::new();
        // The limit on a type's size keeps the template far below 4 GiB.
        let mut append = |part: &[u8]| {
            template.extend_from_slice(part);
            template.len() as u32
        };
        append(b"<");
        let compile_field = |field: &'s Field| {
            let name = &field.name;
            let op = match field.shape.ty {
                _ if field.shape.flags.computed_only() && !all_computed => {
                    return FieldOp { copied_kind: Kind::Absent, content: 0..0, value: 0..0, op: None, name };
                }
                Type::Object(_) => Op::Unhashable(LONE_OBJECT),
                _ => Op::compile(&field.shape),
            };
            append(name.as_bytes());
            let start = append(b":");
            let [content_start, content_end, end] = op.frame().map(&mut append);
            append(b";");
            let copied_kind = if let Op::Scalar(kind) = op { kind } else { Kind::Absent };
            FieldOp {
                copied_kind,
                content: content_start..content_end,
                value: start..end,
                op: Some(op),
                name,
            }
        };
        let ops: Vec<FieldOp<'s>> = fields.iter().map(compile_field).collect();
        let is_fieldless = |&slot: &usize| {
            ops[slot].op.is_some()
                && matches!(&fields[slot].shape.ty, Type::Object(inner) if inner.is_empty())
        };
        let fieldless_objects = (0..fields.len()).filter(is_fieldless).collect();
        let template_len = append(b">;");
        append(&[0; TEXT_PADDING]);
        let always_present = fields.iter().any(|field| field.shape.flags.syntax == Syntax::Block);
        Self { template, template_len, fields: ops, always_present, fieldless_objects }
    }
}
