//! Builds an [`Arena`] node by node, and refuses to grow past the size limits.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use crate::arena::{FROM_FLOAT, NEGATIVE_ZERO};
use crate::{Arena, DeclaredType, Kind, Node, Refinement, Result, TEXT_PADDING, View, limits, number};

/// An arena under construction.
#[derive(Debug)]
pub struct Builder {
    arena: Arena,
    type_numbers: BTreeMap<Box<str>, u16>,
}

impl Default for Builder {
    fn default() -> Self {
        Self::with_capacity(0, 0)
    }
}

impl Builder {
    /// A builder with room for `nodes` nodes and `text` bytes of text.
    pub fn with_capacity(nodes: usize, text: usize) -> Self {
        let mut arena = Arena::null();
        arena.nodes.reserve(nodes);
        arena.text.reserve(1 + text + TEXT_PADDING);
        arena.text.push('1'); // the text of every `true`
        Self { arena, type_numbers: BTreeMap::new() }
    }

    /// A builder with room for a value as large as the one that holds `view`.
    pub fn sized_for(view: View<'_>) -> Self {
        Self::with_capacity(view.arena().nodes.len(), view.arena().text.len())
    }

    /// The value whose root node `root` makes, in a builder that is [sized for](Self::sized_for) `like`.
    pub fn build(like: View<'_>, root: impl FnOnce(&mut Self) -> Result<Node>) -> Result<Arena> {
        let mut out = Self::sized_for(like);
        let root = root(&mut out)?;
        Ok(out.finish(root))
    }

    /// What has been built so far.
    #[inline]
    pub fn arena(&self) -> &Arena {
        &self.arena
    }

    /// The finished value.
    pub fn finish(mut self, root: Node) -> Arena {
        const PADDING: &str = "                                ";
        const { assert!(PADDING.len() == TEXT_PADDING) };
        self.arena.text.push_str(PADDING);
        self.arena.root = root;
        self.arena
    }

    #[inline]
    fn scalar(&mut self, kind: Kind, text: &str) -> Result<Node> {
        if text.is_empty() {
            return Ok(Node::empty(kind));
        }
        let start = self.arena.text.len();
        if start + text.len() > limits::INPUT_BYTES {
            return Err(limits::exceeded("value text", limits::INPUT_BYTES, "bytes"));
        }
        self.arena.text.push_str(text);
        Ok(Node::new(kind, start as u32, text.len() as u32))
    }

    /// A string.
    #[inline]
    pub fn string(&mut self, text: &str) -> Result<Node> {
        self.scalar(Kind::String, text)
    }

    /// A number, from decimal text in any spelling, or `+Inf`, `-Inf` or `NaN`.
    #[inline]
    pub fn number(&mut self, text: &str) -> Result<Node> {
        if number::is_short_integer(text.as_bytes()) {
            self.scalar(Kind::Int, text)
        } else if text == "0" {
            Ok(Node::empty(Kind::Int))
        } else {
            self.unusual_number(text)
        }
    }

    fn unusual_number(&mut self, text: &str) -> Result<Node> {
        if !number::is_finite(text) {
            return self.scalar(Kind::Decimal, text);
        }
        match number::canonical(text)?.as_str() {
            "0" if text.starts_with('-') => Ok(Node { flags: NEGATIVE_ZERO, ..Node::empty(Kind::Int) }),
            "0" => Ok(Node::empty(Kind::Int)),
            whole if whole.parse::<i64>().is_ok() => self.scalar(Kind::Int, whole),
            other => self.scalar(Kind::Decimal, other),
        }
    }

    /// A number, from a float. As in Terraform, it equals its shortest decimal spelling.
    pub fn float(&mut self, value: f64) -> Result<Node> {
        let text = match value {
            f64::INFINITY => "+Inf".into(),
            f64::NEG_INFINITY => "-Inf".into(),
            _ if value.fract() == 0.0 && value.abs() <= -(i64::MIN as f64) => format!("{value:.0}"),
            _ => ryu::Buffer::new().format(value).into(),
        };
        let node = self.number(&text)?;
        Ok(Node { flags: node.flags | FROM_FLOAT, ..node })
    }

    /// An unknown with a refinement, such as "never null".
    pub fn unknown(&mut self, refinement: Refinement) -> Node {
        if refinement == Refinement::default() {
            return Node::UNKNOWN;
        }
        self.arena.refinements.push(refinement);
        Node { start: self.arena.refinements.len() as u32, ..Node::UNKNOWN }
    }

    /// The node, remembering the type that its `dynamic` position declared.
    pub fn typed(&mut self, node: Node, declared: &Arc<DeclaredType>) -> Result<Node> {
        let types = &mut self.arena.dynamic_types;
        let dynamic_type = match self.type_numbers.get(&declared.json) {
            Some(&known) => known,
            None if types.len() == limits::DYNAMIC_TYPES => {
                return Err(limits::exceeded("dynamic type", limits::DYNAMIC_TYPES, "types"));
            }
            None => {
                types.push(Arc::clone(declared));
                self.type_numbers.insert(declared.json.clone(), types.len() as u16);
                types.len() as u16
            }
        };
        Ok(Node { dynamic_type, ..node })
    }

    /// Refuses to go on if `more` nodes would not fit.
    #[inline]
    pub fn check_room(&self, more: usize) -> Result<()> {
        if more > limits::NODES - self.arena.nodes.len() {
            return Err(limits::exceeded("value size", limits::NODES, "attributes and members"));
        }
        Ok(())
    }

    /// A container of `len` absent members, entries or fields, to be filled with [`Self::set`].
    #[inline]
    pub fn open(&mut self, kind: Kind, len: usize) -> Result<Node> {
        self.check_room(len)?;
        let start = self.arena.nodes.len();
        let node = Node::new(kind, start as u32, len as u32);
        self.check_room(node.child_nodes())?;
        self.arena.nodes.resize(start + node.child_nodes(), Node::ABSENT);
        Ok(node)
    }

    /// Replaces a child. Entry `i` of a map has its key at `2i` and its value at `2i + 1`.
    #[inline]
    pub fn set(&mut self, container: Node, index: usize, child: Node) {
        debug_assert!(index < container.child_nodes());
        self.arena.nodes[container.start() + index] = child;
    }

    /// Makes null the fields of an open object that were not set.
    pub fn null_absent(&mut self, object: Node) {
        let fields = &mut self.arena.nodes[object.start()..][..object.len()];
        fields.iter_mut().filter(|field| field.kind == Kind::Absent).for_each(|field| *field = Node::NULL);
    }

    /// A container of these children. A map takes keys and values in turn, keys in byte order.
    #[inline]
    pub fn container(&mut self, kind: Kind, children: &[Node]) -> Result<Node> {
        self.check_room(children.len())?;
        let start = self.arena.nodes.len();
        self.arena.nodes.extend_from_slice(children);
        let len = if kind == Kind::Map { children.len() / 2 } else { children.len() };
        Ok(Node::new(kind, start as u32, len as u32))
    }

    // Out of line, since each caller of `rebuild` would get a copy, and the Go module's size is limited.
    #[inline(never)]
    fn copy_unknown(&mut self, view: View<'_>) -> Node {
        view.refinement().map_or(view.node(), |known| self.unknown(known.clone()))
    }

    /// Copies one level of `view`, with its keys and sensitivity marks. `child` makes each new child from
    /// its position and old value. A value without children is copied as it is.
    pub fn rebuild<'a>(
        &mut self,
        view: View<'a>,
        mut child: impl FnMut(&mut Self, usize, View<'a>) -> Result<Node>,
    ) -> Result<Node> {
        let old = view.node();
        let new = match old.kind {
            Kind::Null | Kind::Absent | Kind::Bool => old,
            Kind::Unknown => self.copy_unknown(view),
            Kind::Int | Kind::Decimal | Kind::String => self.scalar(old.kind, view.arena().text(old))?,
            Kind::List | Kind::Set | Kind::Object => {
                let new = self.open(old.kind, old.len())?;
                for index in 0..old.len() {
                    let made = child(self, index, view.child(index)).map_err(|e| view.locate(e, index))?;
                    self.set(new, index, made);
                }
                new
            }
            Kind::Map => {
                let new = self.open(Kind::Map, old.len())?;
                for (index, (key, value)) in view.named().enumerate() {
                    let key = self.string(key)?;
                    let made = child(self, index, value).map_err(|e| view.locate(e, index))?;
                    self.set(new, 2 * index, key);
                    self.set(new, 2 * index + 1, made);
                }
                new
            }
        };
        let new = Node { flags: old.flags, dynamic_type: 0, ..new };
        view.dynamic_type().map_or(Ok(new), |declared| self.typed(new, declared))
    }

    /// A deep copy of a value from another arena.
    #[inline]
    pub fn copy(&mut self, view: View<'_>) -> Result<Node> {
        let old = view.node();
        if old.dynamic_type == 0 && matches!(old.kind, Kind::Int | Kind::String) {
            return Ok(Node { flags: old.flags, ..self.scalar(old.kind, view.arena().text(old))? });
        }
        self.rebuild(view, |out, _, child| out.copy(child))
    }

    /// Appends a stretch of another arena, whose nodes must point only into that stretch and have no
    /// refinements or dynamic types. Returns the function that makes such a node point into the copy.
    pub fn append(
        &mut self,
        from: &Arena,
        nodes: Range<usize>,
        text: Range<usize>,
    ) -> Result<impl Fn(Node) -> Node + use<>> {
        self.check_room(nodes.len())?;
        let node_shift = (self.arena.nodes.len() as u32).wrapping_sub(nodes.start as u32);
        let text_shift = (self.arena.text.len() as u32).wrapping_sub(text.start as u32);
        let moved = move |node: Node| {
            let shift = match node.kind {
                Kind::List | Kind::Set | Kind::Map | Kind::Object => node_shift,
                Kind::Int | Kind::Decimal | Kind::String if node.len > 0 => text_shift,
                _ => 0,
            };
            Node { start: node.start.wrapping_add(shift), ..node }
        };
        self.scalar(Kind::String, &from.text[text])?;
        self.arena.nodes.extend(from.nodes[nodes].iter().copied().map(moved));
        Ok(moved)
    }

    /// Copies `view` into a new arena.
    pub fn detach(view: View<'_>) -> Result<Arena> {
        let mut out = Self::default();
        let root = out.copy(view)?;
        Ok(out.finish(root))
    }
}
