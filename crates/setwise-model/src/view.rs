//! [`View`], which reads a value or any part of it together with its [`Shape`].

use std::cmp::Ordering;
use std::sync::Arc;

use crate::arena::EMPTY;
use crate::shape::compare_names;
use crate::{Arena, DeclaredType, Error, Kind, NameHint, Node, Refinement, Shape, Type};

/// A borrowed value. Sensitivity is handed down: a child of a secret is a secret.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    arena: &'a Arena,
    shape: &'a Shape,
    node: Node,
}

impl<'a> View<'a> {
    /// The whole of a value that was made for `shape`.
    pub fn root(arena: &'a Arena, shape: &'a Shape) -> Self {
        Self::new(arena, shape, arena.root)
    }

    /// A node of `arena` that was made for `shape`.
    #[inline]
    pub fn new(arena: &'a Arena, shape: &'a Shape, node: Node) -> Self {
        Self { arena, shape, node: node.marked(shape.flags.sensitive) }
    }

    /// A null, or the zero of a scalar or collection kind.
    pub fn empty(shape: &'a Shape, kind: Kind) -> Self {
        Self::new(&EMPTY, shape, Node::empty(kind))
    }

    /// The same value, sensitive if `sensitive`.
    #[inline]
    #[must_use]
    pub fn marked(self, sensitive: bool) -> Self {
        Self { node: self.node.marked(sensitive), ..self }
    }

    /// The arena that holds it.
    #[inline]
    pub fn arena(self) -> &'a Arena {
        self.arena
    }

    /// Its shape.
    #[inline]
    pub fn shape(self) -> &'a Shape {
        self.shape
    }

    /// Its node.
    #[inline]
    pub fn node(self) -> Node {
        self.node
    }

    /// What it holds.
    #[inline]
    pub fn kind(self) -> Kind {
        self.node.kind
    }

    /// Whether it is null or left out.
    #[inline]
    pub fn is_null(self) -> bool {
        self.node.is_null()
    }

    /// Whether it is unknown as a whole.
    #[inline]
    pub fn is_unknown(self) -> bool {
        self.node.kind == Kind::Unknown
    }

    /// Whether it is null, `""`, `0`, `false` or an empty collection. A block never is.
    #[inline]
    pub fn is_null_or_zero(self) -> bool {
        self.node.len == 0 && self.node.kind != Kind::Object
    }

    /// Whether it is a bool, number or string.
    #[inline]
    pub fn is_scalar(self) -> bool {
        matches!(self.node.kind, Kind::Bool | Kind::Int | Kind::Decimal | Kind::String)
    }

    /// Whether it is a list, tuple or set.
    #[inline]
    pub fn is_sequence(self) -> bool {
        matches!(self.node.kind, Kind::List | Kind::Set)
    }

    /// Whether its children have names: it is an object or a map.
    #[inline]
    pub fn has_names(self) -> bool {
        matches!(self.node.kind, Kind::Object | Kind::Map)
    }

    /// Whether it is a set, or a list whose order means nothing.
    #[inline]
    pub fn is_unordered(self) -> bool {
        self.node.kind == Kind::Set || self.shape.flags.unordered
    }

    /// Whether it, or something that holds it, is a secret.
    #[inline]
    pub fn is_sensitive(self) -> bool {
        self.node.is_sensitive()
    }

    /// How many members, entries or fields it has.
    #[inline]
    pub fn count(self) -> usize {
        if self.is_sequence() || self.has_names() { self.node.len() } else { 0 }
    }

    /// A scalar as text: the string, the canonical number, `true` or `false`.
    #[inline]
    pub fn text(self) -> &'a str {
        match (self.node.kind, self.node.len) {
            (Kind::Bool, 0) => "false",
            (Kind::Bool, _) => "true",
            (Kind::Int, 0) => "0",
            (Kind::Int | Kind::Decimal | Kind::String, _) => self.arena.text(self.node),
            _ => "",
        }
    }

    /// The stored bytes of a scalar. They are equal for equal scalars of one kind.
    #[inline]
    pub fn scalar_bytes(self) -> &'a [u8] {
        &self.arena.bytes()[self.node.start()..self.node.start() + self.node.len()]
    }

    /// What is known about an unknown.
    pub fn refinement(self) -> Option<&'a Refinement> {
        let index = self.node.start().checked_sub(1).filter(|_| self.is_unknown())?;
        self.arena.refinements.get(index)
    }

    /// The type that the wire declared for this `dynamic` position.
    #[inline]
    pub fn dynamic_type(self) -> Option<&'a Arc<DeclaredType>> {
        let index = usize::from(self.node.dynamic_type).checked_sub(1)?;
        self.arena.dynamic_types.get(index)
    }

    /// The member, entry's value or field at `index`, which must be below [`Self::count`].
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    #[cfg_attr(target_family = "wasm", inline)]
    pub fn child(self, index: usize) -> Self {
        let offset = if self.node.kind == Kind::Map { 2 * index + 1 } else { index };
        let node = self.arena.nodes[self.node.start() + offset];
        let shape = if self.shape.flags.has_member_rules {
            self.member_shape_at(index, node)
        } else {
            self.shape.child(index)
        };
        Self::new(self.arena, shape, node.marked(self.is_sensitive()))
    }

    /// This is a separate function so that [`Self::child`] stays short enough to be inlined.
    #[cold]
    #[inline(never)]
    fn member_shape_at(self, index: usize, child: Node) -> &'a Shape {
        self.member_shape(if self.node.kind == Kind::Map { self.name(index) } else { "" }, child)
    }

    /// Its members, entries' values or fields.
    #[inline]
    pub fn children(self) -> impl ExactSizeIterator<Item = Self> + DoubleEndedIterator + Clone {
        (0..self.count()).map(move |index| self.child(index))
    }

    /// The fields of an object, faster than by [`Self::children`].
    #[inline]
    pub fn fields(self) -> impl Iterator<Item = Self> {
        let field = move |(field, node): (&'a crate::Field, &Node)| {
            Self::new(self.arena, &field.shape, node.marked(self.is_sensitive()))
        };
        self.shape.fields().iter().zip(self.arena.children(self.node)).map(field)
    }

    /// The key or field name at `index` of a map or object.
    #[inline]
    pub fn name(self, index: usize) -> &'a str {
        match self.node.kind {
            Kind::Map => self.arena.text(self.arena.nodes[self.node.start() + 2 * index]),
            _ => &self.shape.fields()[index].name,
        }
    }

    /// How strongly the name at `index` suggests an identity. The keys of a declared map are data, and
    /// suggest nothing.
    #[inline]
    pub fn naming(self, index: usize) -> NameHint {
        match &self.shape.ty {
            Type::Object(fields) => fields[index].naming,
            Type::Map(_) => NameHint::Plain,
            _ => NameHint::of(self.name(index)),
        }
    }

    /// The entries of a map or the fields of an object, in byte order; none for anything else.
    #[inline]
    pub fn named(self) -> impl ExactSizeIterator<Item = (&'a str, Self)> + Clone {
        let count = if self.has_names() { self.node.len() } else { 0 };
        (0..count).map(move |index| (self.name(index), self.child(index)))
    }

    /// The index of the entry or field of this name.
    pub fn position(self, name: &str) -> Option<usize> {
        match self.node.kind {
            Kind::Object => self.shape.slot(name),
            Kind::Map => {
                let (entries, _) = self.arena.children(self.node).as_chunks::<2>();
                entries.binary_search_by(|[key, _]| compare_names(self.arena.text(*key), name)).ok()
            }
            _ => None,
        }
    }

    /// The entry or field of this name.
    pub fn get(self, name: &str) -> Option<Self> {
        self.position(name).map(|index| self.child(index))
    }

    /// Whether `test` holds for it or for anything inside it.
    pub fn any(self, test: &impl Fn(Self) -> bool) -> bool {
        test(self) || self.children().any(|child| child.any(test))
    }

    /// Whether it, or anything inside it, is unknown.
    pub fn holds_unknown(self) -> bool {
        self.any(&Self::is_unknown)
    }

    /// Calls `visit` on each value that `slots` lead to, or on the null or unknown that
    /// ends the way there early.
    pub fn visit_at(self, slots: &[usize], visit: &mut impl FnMut(Self)) {
        match (slots.split_first(), self.node.kind) {
            (Some((&slot, rest)), Kind::Object) => self.child(slot).visit_at(rest, visit),
            (Some(_), Kind::List | Kind::Set | Kind::Map) => {
                self.children().for_each(|member| member.visit_at(slots, visit));
            }
            _ => visit(self),
        }
    }

    /// Records in `error` that it arose in the child at `index`.
    #[cold]
    pub fn locate(self, error: Error, index: usize) -> Error {
        match self.node.kind {
            Kind::Object => error.in_field(self.name(index)),
            Kind::Map => error.at_key(self.name(index), self.is_sensitive()),
            _ => error.at_index(index),
        }
    }
}

/// Each name of two maps or objects, in byte order, with the value that each side has for it.
pub fn zip_named<'a>(
    a: View<'a>,
    b: View<'a>,
) -> impl Iterator<Item = (&'a str, Option<View<'a>>, Option<View<'a>>)> {
    let (mut a, mut b) = (a.named().peekable(), b.named().peekable());
    std::iter::from_fn(move || {
        let (order, name) = match (a.peek(), b.peek()) {
            (Some(&(x, _)), Some(&(y, _))) => {
                let order = x.cmp(y);
                (order, if order.is_le() { x } else { y })
            }
            (Some(&(x, _)), None) => (Ordering::Less, x),
            (None, Some(&(y, _))) => (Ordering::Greater, y),
            (None, None) => return None,
        };
        let value = |(_, value): (&str, View<'a>)| value;
        Some((name, a.next_if(|_| order.is_le()).map(value), b.next_if(|_| order.is_ge()).map(value)))
    })
}
