//! A set's hash function, with the CRC of its constant text worked out.

use setwise_model::{Arena, Kind, Node};

use super::clmul::arch::Avx512;
use super::clmul::{REACH, Sum};
use super::frame::Frame;
use super::nested_set::Scratch;
use super::walk::Walk;
use crate::program::{self, Custom, Op, SetOp};

/// The state in which a CRC-32 begins. Its result is the last state with these bits flipped.
pub(super) const INITIAL: u32 = u32::MAX;

/// The hash function of one set, for a processor that has carry-less multiplication.
#[derive(Debug)]
pub(crate) struct Plan {
    zero: Sum,
    /// Present if the processor has it, and each hashed field of an element is a string, an int or a bool.
    pub(super) flat: Option<Avx512>,
    pub(super) set: SetPlan,
}

impl Plan {
    /// `None` if the processor lacks carry-less multiplication, or the function is a recipe or a
    /// callback.
    pub(crate) fn new(set: &SetOp<'_>) -> Option<Self> {
        let is_scalar = |field: &program::FieldOp<'_>| matches!(field.op, None | Some(Op::Scalar(_)));
        let is_flat = matches!(&set.member, Op::Block(block) if block.fields.iter().all(is_scalar));
        Some(Self {
            zero: Sum::detect()?,
            flat: Avx512::detect().filter(|_| is_flat),
            set: SetPlan::new(set)?,
        })
    }

    /// The same function, as a processor without AVX-512 runs it.
    pub(crate) fn without_avx512(self) -> Self {
        Self { flat: None, ..self }
    }

    /// The CRC of an element that is read from state, or `None` if the text writer must do it, as for
    /// one that is absent. `narrow` decides the order of nested sets.
    #[inline(always)]
    pub(crate) fn crc(
        &self,
        scratch: &mut Scratch,
        narrow: bool,
        arena: &Arena,
        element: Node,
    ) -> Option<u32> {
        let (nodes, text) = (arena.nodes(), arena.bytes());
        let walk = |scratch| Walk { sum: self.zero, nodes, text, arena, scratch, narrow };
        let (state, length) = match &self.set.member {
            Part::Block(block) if element.kind() == Kind::Object => {
                let values = nodes.get(element.start()..element.start() + element.len())?;
                match self.flat.map(|flat| flat.flat_block(block, values, text)) {
                    Some(found @ (_, ..REACH)) => found,
                    _ if block.is_absent(values) => return None,
                    _ => self.zero.whole_block(&mut walk(scratch), block, values),
                }
            }
            _ if element.is_null() => return None,
            _ => self.zero.element(&mut walk(scratch), &self.set, &{ element }),
        };
        (length < REACH).then_some(state ^ INITIAL)
    }
}

#[derive(Debug)]
pub(super) struct SetPlan {
    pub(super) member: Part,
    /// In the text of a block that holds the set, a member's hashed text stands between `<` and `>;`
    /// if it is a block, and before `;` if it is hashed bare.
    pub(super) opening: Literal,
    pub(super) closing: Literal,
    pub(super) is_bare: bool,
}

/// Up to 4 bytes of constant text.
#[derive(Clone, Copy, Debug)]
pub(super) struct Literal {
    pub(super) bytes: u32,
    pub(super) len: usize,
}

impl Literal {
    pub(super) const fn new(text: &[u8]) -> Self {
        let mut bytes = [0; 4];
        bytes.split_at_mut(text.len()).0.copy_from_slice(text);
        Self { bytes: u32::from_le_bytes(bytes), len: text.len() }
    }
}

/// How to sum a member of a collection, or the content of a field.
#[derive(Debug)]
#[repr(u8)] // A plain tag is quicker to test.
pub(super) enum Part {
    Scalar(Kind),
    Float,
    List(Box<Part>),
    Set(Box<SetPlan>),
    Map(Box<Part>),
    Block(Block),
    Unsupported,
}

#[derive(Debug)]
pub(super) struct Block {
    /// One for each field of the shape.
    pub(super) fields: Box<[Field]>,
    /// Of its text when every field is zero.
    pub(super) len: usize,
    /// What its constant text adds at its end, and the same for the text of an absent block.
    pub(super) last_state: u32,
    pub(super) absent_state: u32,
    always_present: bool,
}

#[derive(Debug)]
pub(super) struct Field {
    /// The kind whose stored text is the SDK's, or `Kind::Absent`.
    pub(super) copied_kind: Kind,
    /// The states before and after the field's content, when every field is zero.
    pub(super) frame: Frame,
    /// How far those two places are from the end of the block.
    pub(super) distances: [usize; 2],
    pub(super) content: Content,
}

#[derive(Debug)]
pub(super) enum Content {
    NotHashed,
    /// A list of blocks. Their states continue from the field's, so entering one costs nothing.
    Blocks(Box<Block>),
    /// A map of strings.
    Strings,
    Set(Box<SetPlan>),
    Other(Box<Part>),
}

impl SetPlan {
    fn new(set: &SetOp<'_>) -> Option<Self> {
        let (member, opening, closing): (_, &[u8], &[u8]) = match (&set.custom, &set.member) {
            (None, Op::Block(block)) => {
                let inside = program::Block::inside(0..block.template_len as usize);
                (Part::Block(Block::new(block, inside, INITIAL, 0)?), b"<", b">;")
            }
            (None, member) => (Part::new(member), b"", b""),
            (Some(Custom::Bare), Op::Scalar(kind)) => (Part::Scalar(*kind), b"", b";"),
            (Some(_), _) => return None,
        };
        let is_bare = set.custom.is_some();
        Some(Self { member, opening: Literal::new(opening), closing: Literal::new(closing), is_bare })
    }
}

impl Part {
    fn new(op: &Op<'_>) -> Self {
        match op {
            Op::Scalar(kind) => Self::Scalar(*kind),
            Op::Float => Self::Float,
            Op::List(member) => Self::List(Box::new(Self::new(member))),
            Op::Map(member) => Self::Map(Box::new(Self::new(member))),
            Op::Set(set) => SetPlan::new(set).map_or(Self::Unsupported, |set| Self::Set(Box::new(set))),
            Op::Block(block) => Block::in_list(block, 0).map_or(Self::Unsupported, Self::Block),
            Op::Unhashable(_) => Self::Unsupported,
        }
    }
}

impl Block {
    /// Whether the SDK, reading state, treats a block with these fields as missing.
    #[inline(always)]
    pub(super) fn is_absent(&self, values: &[Node]) -> bool {
        !self.always_present && values.iter().all(|value| value.is_null())
    }

    fn in_list(block: &program::Block<'_>, state: u32) -> Option<Self> {
        Self::new(block, 0..block.template_len as usize, state, state)
    }

    /// Covers `range` of the block's template, from `first_state`. `resumed` is the state from which
    /// the text after the block was worked out.
    fn new(
        block: &program::Block<'_>,
        range: std::ops::Range<usize>,
        first_state: u32,
        resumed: u32,
    ) -> Option<Self> {
        if !block.fieldless_objects.is_empty() {
            return None;
        }
        let (mut state, mut at) = (first_state, range.start);
        let mut state_at = |position: usize| {
            (state, at) = (advance(state, &block.template[at..position]), position);
            state
        };
        let field = |field: &program::FieldOp<'_>| {
            let Some(op) = &field.op else {
                return Field {
                    copied_kind: Kind::Absent,
                    frame: Frame::NONE,
                    distances: [0; 2],
                    content: Content::NotHashed,
                };
            };
            let places = [field.content.start, field.content.end];
            let states = places.map(|place| state_at(place as usize));
            let content = match op {
                Op::List(member) if let Op::Block(inner) = &**member => match Self::in_list(inner, states[0])
                {
                    Some(inner) => Content::Blocks(Box::new(inner)),
                    None => Content::Other(Box::new(Part::Unsupported)),
                },
                Op::Map(member) if matches!(**member, Op::Scalar(Kind::String)) => Content::Strings,
                _ => match Part::new(op) {
                    Part::Set(set) => Content::Set(set),
                    part => Content::Other(Box::new(part)),
                },
            };
            let distances = places.map(|place| range.end - place as usize);
            Field {
                copied_kind: field.copied_kind,
                frame: Frame::new(states[0], states[1]),
                distances,
                content,
            }
        };
        let fields: Box<[Field]> = block.fields.iter().map(field).collect();
        Some(Self {
            fields,
            len: range.len(),
            last_state: state_at(range.end) ^ resumed,
            absent_state: advance(first_state, program::Block::ABSENT) ^ resumed,
            always_present: block.always_present,
        })
    }
}

/// The state of a CRC after `text`.
pub(super) fn advance(state: u32, text: &[u8]) -> u32 {
    let mut crc = crc32fast::Hasher::new_with_initial(state ^ INITIAL);
    crc.update(text);
    crc.finalize() ^ INITIAL
}
