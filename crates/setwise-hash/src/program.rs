//! A shape, compiled for writing the SDK's text.
//!
//! A block keeps the whole text of its zero value as a template. Writing an element copies
//! the template up to each field that is not zero, so a run of empty fields is one copy.

use setwise_model::{Field, Kind, SetHash, Shape, Syntax, TEXT_PADDING, Type};

use crate::recipe::CompiledRecipe;

#[derive(Debug)]
pub(crate) enum Op<'s> {
    /// A string, int or bool: its stored text is the SDK's.
    Scalar(Kind),
    Float,
    List(Box<Op<'s>>),
    Set(Box<SetOp<'s>>),
    Map(Box<Op<'s>>),
    Block(Box<Block<'s>>),
    /// A type that SDKv2 does not have, in words.
    Foreign(&'static str),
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
    /// Followed by [`TEXT_PADDING`].
    pub(crate) template: Vec<u8>,
    /// One for each field of the shape; `None` if it is not hashed.
    pub(crate) fields: Vec<Option<FieldOp<'s>>>,
    /// Its child blocks read as empty collections, which keeps an all-null element present.
    pub(crate) always_present: bool,
}

#[derive(Debug)]
pub(crate) struct FieldOp<'s> {
    /// The kind whose stored text can be copied as it is, or `Kind::Absent`.
    pub(crate) copied_kind: Kind,
    /// Where, in the template, the content of a value that is not zero goes.
    pub(crate) content: (usize, usize),
    /// Where the whole value is, without its semicolon.
    pub(crate) value: (usize, usize),
    pub(crate) op: Op<'s>,
    pub(crate) name: &'s str,
}

impl<'s> SetOp<'s> {
    /// `None` unless the shape is a set.
    pub(crate) fn compile(set: &'s Shape) -> Option<Self> {
        let Type::Set(member) = &set.ty else { return None };
        let custom = set.rules().hash.as_ref().map(|hash| match hash {
            SetHash::Bare => Custom::Bare,
            SetHash::Recipe(recipe) => Custom::Recipe(CompiledRecipe::new(recipe, member)),
            SetHash::Callback(_) => Custom::Callback(hash),
        });
        Some(Self { member: Op::compile(member), member_shape: member, custom })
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
                Self::Scalar(_) => Self::Foreign("a map of bools"),
                _ => Self::Foreign("a map of collections or objects"),
            })),
            Type::Object(fields) => Self::Block(Box::new(Block::compile(fields))),
            _ => {
                SetOp::compile(shape).map_or(Self::Foreign(shape.describe()), |set| Self::Set(Box::new(set)))
            }
        }
    }

    /// The text before the content, the content of zero, and the text after it.
    pub(crate) fn frame(&self) -> [&'static [u8]; 3] {
        match self {
            Self::Scalar(Kind::String) | Self::Foreign(_) => [b"", b"", b""],
            Self::Scalar(_) | Self::Float => [b"", b"0", b""],
            Self::List(_) => [b"(", b"", b")"],
            Self::Set(_) => [b"{", b"", b"}"],
            Self::Map(_) => [b"[", b"", b"]"],
            Self::Block(_) => [b"<", b"", b">"],
        }
    }
}

impl<'s> Block<'s> {
    fn compile(fields: &'s [Field]) -> Self {
        let all_computed = fields.iter().all(|field| field.shape.flags.computed_only());
        let mut template = Vec::new();
        let mut ops = Vec::new();
        for field in fields {
            if field.shape.flags.computed_only() && !all_computed {
                ops.push(None);
                continue;
            }
            let op = match field.shape.ty {
                Type::Object(_) => Op::Foreign("an object outside a list or set"),
                _ => Op::compile(&field.shape),
            };
            template.extend_from_slice(field.name.as_bytes());
            template.push(b':');
            let start = template.len();
            let [content_start, content_end, end] = op.frame().map(|part| {
                template.extend_from_slice(part);
                template.len()
            });
            template.push(b';');
            let copied_kind = if let Op::Scalar(kind) = op { kind } else { Kind::Absent };
            let (content, value) = ((content_start, content_end), (start, end));
            ops.push(Some(FieldOp { copied_kind, content, value, op, name: &field.name }));
        }
        template.resize(template.len() + TEXT_PADDING, 0);
        let always_present = fields.iter().any(|field| field.shape.flags.syntax == Syntax::Block);
        Self { template, fields: ops, always_present }
    }
}
