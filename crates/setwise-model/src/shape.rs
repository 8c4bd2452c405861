//! A compiled schema: one tree of [`Shape`]s for attributes, nested types and blocks alike.
//!
//! Each node is a *place*, such as `ingress.from_port`. It has a type, the schema's flags, and the rules
//! that were merged into it. Fields are found by position, so no hot loop looks up a name. A clone
//! shares its parts with the original until one of them is changed.

use std::sync::Arc;

use crate::{Flags, Kind, NameHint, Rules, Syntax};

/// What a place holds.
#[derive(Clone, Debug)]
pub enum Type {
    /// Text.
    String,
    /// A number.
    Number,
    /// True or false.
    Bool,
    /// Whatever the value says, as the schema allows.
    Dynamic,
    /// Whatever the value says, for want of a schema: an array may be a list or a set, and
    /// an object may be a block or a map.
    Untyped,
    /// Members in order.
    List(Box<Shape>),
    /// Members in no order.
    Set(Box<Shape>),
    /// Members by key.
    Map(Box<Shape>),
    /// A fixed number of members, each with its own type.
    Tuple(Vec<Shape>),
    /// Fields, in the byte order of their names. Clones of a shape share them until one is changed.
    Object(Arc<[Field]>),
}

/// A named part of an object.
#[derive(Clone, Debug)]
pub struct Field {
    /// The attribute's or block's name.
    pub name: Box<str>,
    /// How strongly the name suggests that the field identifies its element.
    pub naming: NameHint,
    /// Whether the name needs no quotes and no escapes.
    pub is_identifier: bool,
    /// What it holds.
    pub shape: Shape,
}

impl Field {
    /// A field of this name.
    pub fn new(name: &str, shape: Shape) -> Self {
        Self {
            name: name.into(),
            naming: NameHint::of(name),
            is_identifier: crate::is_identifier(name),
            shape,
        }
    }
}

/// One place in a schema.
#[derive(Clone, Debug)]
pub struct Shape {
    /// What it holds.
    pub ty: Type,
    /// The flags from the schema and the rules.
    pub flags: Flags,
    /// The rules that need more than a flag. Most shapes have none.
    pub rules: Option<Arc<Rules>>,
}

static DYNAMIC: Shape = Shape::schemaless(Type::Dynamic, true);
static UNTYPED: Shape = Shape::schemaless(Type::Untyped, false);
static UNTYPED_STRICT: Shape = Shape::schemaless(Type::Untyped, true);

impl Shape {
    /// A place without flags or rules.
    pub const fn new(ty: Type) -> Self {
        Self { ty, flags: Flags::NONE, rules: None }
    }

    const fn schemaless(ty: Type, zero_distinct: bool) -> Self {
        let in_dynamic = matches!(ty, Type::Dynamic);
        Self { ty, flags: Flags { zero_distinct, in_dynamic, ..Flags::NONE }, rules: None }
    }

    /// The shape of any JSON, read literally.
    pub fn dynamic() -> &'static Self {
        &DYNAMIC
    }

    /// The shape of a Terraform value whose schema is not at hand.
    pub fn untyped(zero_distinct: bool) -> &'static Self {
        if zero_distinct { &UNTYPED_STRICT } else { &UNTYPED }
    }

    /// Whether the value, not the schema, says what is here.
    #[inline]
    pub fn is_schemaless(&self) -> bool {
        matches!(self.ty, Type::Dynamic | Type::Untyped)
    }

    /// Whether it is a list or set of blocks, which Terraform never leaves null.
    pub fn is_block_collection(&self) -> bool {
        self.flags.syntax == Syntax::Block && matches!(self.ty, Type::List(_) | Type::Set(_))
    }

    /// The shape of a child: a field, a tuple's member, or any member of a collection.
    #[inline]
    pub fn child(&self, index: usize) -> &Self {
        match &self.ty {
            Type::Object(fields) => &fields[index].shape,
            Type::List(member) | Type::Set(member) | Type::Map(member) => member,
            Type::Tuple(members) => &members[index],
            Type::Untyped => Self::untyped(self.flags.zero_distinct),
            _ => &DYNAMIC,
        }
    }

    /// The shape of the members of a list, set or map.
    pub fn member(&self) -> Option<&Self> {
        match &self.ty {
            Type::List(member) | Type::Set(member) | Type::Map(member) => Some(member),
            _ => None,
        }
    }

    /// The shape inside all layers of collection.
    pub fn innermost(&self) -> &Self {
        self.member().map_or(self, Self::innermost)
    }

    /// The shape that these field slots lead to, through any collections on the way.
    pub fn at(&self, slots: &[usize]) -> &Self {
        slots.iter().fold(self, |shape, &slot| shape.innermost().child(slot))
    }

    /// The shape inside all layers of collection, to be changed.
    pub fn innermost_mut(&mut self) -> &mut Self {
        match self.ty {
            Type::List(ref mut member) | Type::Set(ref mut member) | Type::Map(ref mut member) => {
                member.innermost_mut()
            }
            _ => self,
        }
    }

    /// The fields of an object; none for anything else.
    #[inline]
    pub fn fields(&self) -> &[Field] {
        match &self.ty {
            Type::Object(fields) => fields,
            _ => &[],
        }
    }

    /// The field at `slot` of an object, to be changed.
    pub fn field_mut(&mut self, slot: usize) -> &mut Self {
        match self.ty {
            Type::Object(ref mut fields) => &mut Arc::make_mut(fields)[slot].shape,
            _ => self,
        }
    }

    /// The position of the field with this name.
    pub fn slot(&self, name: &str) -> Option<usize> {
        self.fields().binary_search_by(|field| compare_names(&field.name, name)).ok()
    }

    /// Calls `visit` on each shape directly inside this one, but not in a dynamic value or document.
    pub fn for_each_child(&mut self, mut visit: impl FnMut(&mut Self)) {
        match &mut self.ty {
            Type::List(_) | Type::Set(_) | Type::Map(_) => self.members_mut().for_each(visit),
            Type::Tuple(members) => members.iter_mut().for_each(visit),
            Type::Object(fields) => {
                Arc::make_mut(fields).iter_mut().for_each(|field| visit(&mut field.shape))
            }
            _ => {}
        }
    }

    /// Whether `test` holds here or anywhere below, for any member and inside documents too. It walks
    /// the schema, so code that runs for each element asks [`Shape::has`] instead.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match &self.ty {
                Type::List(member) | Type::Set(member) | Type::Map(member) => member.any(test),
                Type::Tuple(members) => members.iter().any(|member| member.any(test)),
                Type::Object(fields) => fields.iter().any(|field| field.shape.any(test)),
                _ => false,
            }
            || self.rules.as_deref().is_some_and(|rules| {
                let cases = rules.cases.iter().map(|case| &case.shape);
                let document = rules.document.as_ref().map(|document| &document.shape);
                cases.chain(&rules.inner).chain(document).any(|shape| shape.any(test))
            })
    }

    /// Sets whether null and zero differ, here and below. They always differ in a map's entries, and
    /// in a dynamic value, where `0` and `""` would otherwise both equal null and so each other.
    pub fn set_zero_distinct(&mut self, distinct: bool) {
        self.flags.zero_distinct = distinct || matches!(self.ty, Type::Dynamic);
        self.flags.remote_zero_wins = false;
        self.for_each_child(|child| child.set_zero_distinct(distinct));
        if matches!(self.ty, Type::Map(_)) {
            self.members_mut().for_each(|entry| entry.flags.zero_distinct = true);
        }
    }

    /// The rules that need more than a flag.
    #[inline]
    pub fn rules(&self) -> &Rules {
        self.rules.as_deref().unwrap_or(&crate::rules::NO_RULES)
    }

    /// As [`Self::rules`], for changing them.
    pub fn rules_mut(&mut self) -> &mut Rules {
        Arc::make_mut(self.rules.get_or_insert_default())
    }

    /// The kind of this type's zero. An object has none, so it is null.
    pub fn zero_kind(&self) -> Kind {
        match &self.ty {
            Type::String => Kind::String,
            Type::Number => Kind::Int,
            Type::Bool => Kind::Bool,
            Type::List(_) => Kind::List,
            Type::Set(_) => Kind::Set,
            Type::Map(_) => Kind::Map,
            Type::Dynamic | Type::Untyped | Type::Tuple(_) | Type::Object(_) => Kind::Null,
        }
    }

    /// The type in words, for a message.
    pub fn describe(&self) -> &'static str {
        match &self.ty {
            Type::String => "a string",
            Type::Number => "a number",
            Type::Bool => "a bool",
            Type::Dynamic | Type::Untyped => "a dynamic value",
            Type::List(_) => "a list",
            Type::Set(_) => "a set",
            Type::Map(_) => "a map",
            Type::Tuple(_) => "a tuple",
            Type::Object(_) => "an object",
        }
    }
}

/// Byte order. Most names differ in their first letter, which spares the call that compares the rest.
#[inline]
pub(crate) fn compare_names(a: &str, b: &str) -> std::cmp::Ordering {
    a.as_bytes().first().cmp(&b.as_bytes().first()).then_with(|| a.cmp(b))
}
