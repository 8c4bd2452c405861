//! How a value is stored: one vector of small nodes and one buffer of text.
//!
//! The children of a node lie side by side. An object has one child for each field of its
//! shape, in the same order; a map has a key and a value for each entry, in byte order.

use std::sync::Arc;

use crate::DeclaredType;

/// Bytes after the last text, so that a short string can be copied with one fixed-size move.
pub const TEXT_PADDING: usize = 32;

/// What a node holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Kind {
    /// No value.
    Null,
    /// An attribute that a result leaves out. It reads as null.
    Absent,
    /// Known only after apply.
    Unknown,
    /// True or false.
    Bool,
    /// A whole number that fits 64 bits.
    Int,
    /// Any other number.
    Decimal,
    /// Text.
    String,
    /// A list or tuple.
    List,
    /// A set, with the order and duplicates of its input.
    Set,
    /// A map, or an object that no schema describes.
    Map,
    /// An object or block.
    Object,
}

pub(crate) const SENSITIVE: u8 = 1;
pub(crate) const NEGATIVE_ZERO: u8 = 2;
pub(crate) const FROM_FLOAT: u8 = 4;

/// One value. `len` counts the bytes of a scalar, or the members, entries or fields of a container. It is
/// 0 for null and for every zero value, and `true` is stored as the text `1`, so hot loops treat all
/// scalars alike.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub(crate) kind: Kind,
    pub(crate) flags: u8,
    /// The index of its type in the arena's `dynamic_types`, plus one. It is 0 if no type was declared.
    pub(crate) dynamic_type: u16,
    pub(crate) start: u32,
    pub(crate) len: u32,
}

impl Node {
    /// Null.
    pub const NULL: Self = Self::empty(Kind::Null);
    /// An attribute that is left out.
    pub const ABSENT: Self = Self::empty(Kind::Absent);
    /// An unknown without refinements.
    pub const UNKNOWN: Self = Self::new(Kind::Unknown, 0, 1);

    pub(crate) const fn new(kind: Kind, start: u32, len: u32) -> Self {
        Self { kind, flags: 0, dynamic_type: 0, start, len }
    }

    /// The zero of a scalar or collection kind.
    pub const fn empty(kind: Kind) -> Self {
        Self::new(kind, 0, 0)
    }

    /// True or false.
    pub const fn bool(value: bool) -> Self {
        Self::new(Kind::Bool, 0, value as u32)
    }

    /// What the node holds.
    #[inline]
    pub const fn kind(self) -> Kind {
        self.kind
    }

    /// Where its text or its children begin.
    #[inline]
    pub const fn start(self) -> usize {
        self.start as usize
    }

    /// Its size in bytes, members, entries or fields.
    #[inline]
    pub const fn len(self) -> usize {
        self.len as usize
    }

    /// Whether its size is 0.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.len == 0
    }

    /// Whether it is null or left out.
    #[inline]
    pub const fn is_null(self) -> bool {
        matches!(self.kind, Kind::Null | Kind::Absent)
    }

    /// Whether the node itself is marked sensitive.
    #[inline]
    pub const fn is_sensitive(self) -> bool {
        self.flags & SENSITIVE != 0
    }

    /// Whether this zero was written `-0`, which the SDK's direct API hashes apart.
    pub const fn is_negative_zero(self) -> bool {
        self.flags & NEGATIVE_ZERO != 0
    }

    /// Whether the number arrived as a 64-bit float, and should leave as one.
    pub const fn is_from_float(self) -> bool {
        self.flags & FROM_FLOAT != 0
    }

    /// The node, marked sensitive if `sensitive`. A mark is never taken away.
    #[inline]
    #[must_use]
    pub const fn marked(mut self, sensitive: bool) -> Self {
        self.flags |= sensitive as u8 * SENSITIVE;
        self
    }

    /// How many nodes its children take.
    #[inline]
    pub const fn child_nodes(self) -> usize {
        match self.kind {
            Kind::List | Kind::Set | Kind::Object => self.len(),
            Kind::Map => 2 * self.len(),
            _ => 0,
        }
    }
}

/// One end of the range of an unknown number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bound {
    /// Canonical text.
    pub number: String,
    /// Whether the number itself is in the range.
    pub inclusive: bool,
}

/// What is already known about an unknown.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Refinement {
    /// `Some(false)` means never null.
    pub null: Option<bool>,
    /// How the string begins.
    pub prefix: Option<String>,
    /// The least that the number can be.
    pub lower: Option<Bound>,
    /// The most that the number can be.
    pub upper: Option<Bound>,
    /// The fewest members.
    pub min_len: Option<u64>,
    /// The most members.
    pub max_len: Option<u64>,
}

/// The storage of one whole value, such as a resource's state. Read it through a `View`.
#[derive(Clone, Debug)]
pub struct Arena {
    pub(crate) nodes: Vec<Node>,
    pub(crate) text: String,
    pub(crate) refinements: Vec<Refinement>,
    pub(crate) dynamic_types: Vec<Arc<DeclaredType>>,
    pub(crate) root: Node,
}

pub(crate) static EMPTY: Arena = Arena::null();

impl Arena {
    /// The null value.
    pub const fn null() -> Self {
        Self {
            nodes: Vec::new(),
            text: String::new(),
            refinements: Vec::new(),
            dynamic_types: Vec::new(),
            root: Node::NULL,
        }
    }

    /// The nodes of a list, set, map or object of this arena.
    #[inline]
    pub fn children(&self, node: Node) -> &[Node] {
        match node.child_nodes() {
            0 => &[],
            count => &self.nodes[node.start()..node.start() + count],
        }
    }

    /// The stored text of a scalar of this arena: empty for a zero.
    #[inline]
    pub fn text(&self, node: Node) -> &str {
        &self.text[node.start()..node.start() + node.len()]
    }

    /// Whether any part of it came with a type of its own.
    pub fn has_dynamic_types(&self) -> bool {
        !self.dynamic_types.is_empty()
    }

    /// All nodes, which [`Node::start`] indexes for a container.
    #[inline]
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// All text, which [`Node::start`] indexes for a scalar, then [`TEXT_PADDING`].
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        self.text.as_bytes()
    }

    /// Marks copies of secrets as sensitive: each string or number for which `holds_secret` is true, each
    /// map that has such a key, and each map with a key and string value for which `is_secret_entry` is
    /// true.
    pub fn mark_secret_copies(
        &mut self,
        holds_secret: impl Fn(&str) -> bool,
        is_secret_entry: impl Fn(&str, &str) -> bool,
    ) {
        let reveals = |arena: &Self, node: Node| match node.kind {
            Kind::String | Kind::Int | Kind::Decimal => holds_secret(arena.text(node)),
            Kind::Map => arena.children(node).as_chunks().0.iter().any(|&[key, value]| {
                holds_secret(arena.text(key))
                    || (value.kind == Kind::String && is_secret_entry(arena.text(key), arena.text(value)))
            }),
            _ => false,
        };
        for index in 0..self.nodes.len() {
            self.nodes[index] = self.nodes[index].marked(reveals(self, self.nodes[index]));
        }
        self.root = self.root.marked(reveals(self, self.root));
    }
}
