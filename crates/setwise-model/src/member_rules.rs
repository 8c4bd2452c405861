//! Rules that hold for only some members of a collection.
//!
//! `path = "tags.owner"` names one entry of a map, and `where = { name = "BUILD_ID" }` some elements of a
//! set. Each such group of members has a [`Case`]: a copy of the usual member's shape with those rules
//! added. [`View::child`] picks the case, so every walk follows these rules without knowing of them.
//!
//! A dynamic value may turn out to be an array or an object, so it has an extra shape, its *content*,
//! which serves both. For an array it is the shape of each member, and for an object it holds the cases
//! for the keys. A rule's path therefore passes through arrays as it does through lists of blocks.

use std::sync::Arc;

use crate::{Kind, Node, Pattern, RuleIndex, Shape, Type, View, matches_pattern};

/// What a member must satisfy.
#[derive(Clone, Debug)]
pub enum Condition {
    /// Its key fits a pattern, in which `*` matches any text.
    Key {
        /// The pattern.
        pattern: Box<str>,
        /// The entry must not be an array. If it were, the rule's `where` would select among that array's
        /// elements instead.
        refuses_array: bool,
    },
    /// Its attributes have these scalar values, as a `where` asks.
    Holds(Pattern),
}

/// The shape of the members that satisfy all of some conditions.
#[derive(Clone, Debug)]
pub struct Case {
    /// The conditions.
    pub conditions: Vec<Condition>,
    /// The usual member's shape, with more rules.
    pub shape: Shape,
}

impl Condition {
    fn admits(&self, key: &str, member: View<'_>, or_unknown: bool) -> bool {
        match self {
            Self::Key { pattern, refuses_array } => {
                matches_pattern(pattern, key) && !(*refuses_array && member.is_sequence())
            }
            // A nested array is not an element: one matching member would select the whole array.
            Self::Holds(_) if !member.has_names() => false,
            Self::Holds(pattern) => pattern.iter().all(|(route, wanted)| {
                let mut found = false;
                member.visit_along(route, &mut |value, arrived| {
                    // A policy's single action or resource is parsed as a set of one.
                    let is_sole = value.kind() == Kind::Set && value.count() == 1;
                    let value = if is_sole { value.child(0) } else { value };
                    found |= or_unknown && value.is_unknown();
                    found |= arrived
                        && (value.is_scalar() || value.is_null())
                        && value.scalar_meaning() == View::root(wanted, value.shape()).scalar_meaning();
                });
                found
            }),
        }
    }
}

impl Shape {
    /// Prepares a dynamic attribute for rules whose paths continue inside it, by giving it its own
    /// content shape. Other shapes are left unchanged.
    pub fn open_dynamic(&mut self) {
        if !self.is_schemaless() || (self.flags.has_member_rules && !self.flags.is_dynamic_content) {
            return;
        }
        // Until a rule goes deeper, one content shape describes every level below this place.
        let mut rest = if self.flags.is_dynamic_content { self.clone() } else { Self::dynamic().clone() };
        (rest.flags.is_dynamic_content, rest.flags.has_member_rules) = (true, true);
        let mut content = rest.clone();
        content.rules_mut().inner = Some(rest);
        (self.flags.is_dynamic_content, self.flags.has_member_rules) = (false, true);
        self.rules_mut().inner = Some(content);
    }

    /// The shapes that its members may have, to be changed: the usual one, then each case's.
    pub fn members_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        let (inner, cases) =
            self.rules.as_mut().map(Arc::make_mut).map(|rules| (&mut rules.inner, &mut rules.cases)).unzip();
        let usual = match &mut self.ty {
            Type::List(member) | Type::Set(member) | Type::Map(member) => Some(&mut **member),
            _ => inner.and_then(Option::as_mut),
        };
        usual.into_iter().chain(cases.into_iter().flatten().map(|case| &mut case.shape))
    }

    /// Marks this place and those below it, so that [`Self::is_same_place`] recognises their copies.
    pub fn mark_places(&mut self) {
        if self.rules().place.is_none() {
            self.rules_mut().place = Some(Arc::new(()));
        }
        self.for_each_child(Self::mark_places);
    }

    /// The usual shape after each step of a route.
    pub fn along<'s>(&'s self, route: &[RouteStep]) -> impl Iterator<Item = &'s Self> {
        route.iter().scan(self, |shape, step| {
            *shape = match step {
                RouteStep::Field(slot) => shape.innermost().child(*slot),
                RouteStep::Key(key) => {
                    let mut map = *shape;
                    while let Type::List(member) | Type::Set(member) = &map.ty {
                        map = member;
                    }
                    View::empty(map, Kind::Null).entry(key).shape()
                }
            };
            Some(*shape)
        })
    }

    /// The shape of the members that no [`Case`] selects.
    pub fn usual_member(&self) -> &Self {
        self.member().or(self.rules().inner.as_ref()).unwrap_or(self)
    }

    /// Whether two shapes describe one place of one schema, perhaps for different members.
    pub fn is_same_place(&self, other: &Self) -> bool {
        let places = || self.rules().place.as_ref().zip(other.rules().place.as_ref());
        std::ptr::eq(self, other) || places().is_some_and(|(a, b)| Arc::ptr_eq(a, b))
    }
}

impl<'a> View<'a> {
    /// The shape of a member of a collection that has rules for only some members.
    #[inline(never)]
    pub(crate) fn member_shape(self, key: &str, member: Node) -> &'a Shape {
        let Some(holder) = self.holder_of_cases() else { return self.shape() };
        let member = Self::new(self.arena(), holder.usual_member(), member);
        let admits = |case: &&Case| case.conditions.iter().all(|held| held.admits(key, member, false));
        let rules = holder.rules();
        let mut cases = RuleIndex::candidates(rules.case_index.as_deref(), &rules.cases, key, member);
        cases.find(admits).map_or(member.shape(), |case| &case.shape)
    }

    /// The shape whose rules list the cases for this value's members. `None` for an array inside a
    /// dynamic value, whose members have the array's own shape.
    fn holder_of_cases(self) -> Option<&'a Shape> {
        let shape = self.shape();
        match (self.kind() == Kind::Map, shape.flags.is_dynamic_content) {
            (false, true) => None,
            (true, false) if shape.is_schemaless() => Some(shape.usual_member()),
            _ => Some(shape),
        }
    }

    /// Whether the member at `index` lacks `shape` only because a value that a `where` tests is unknown.
    pub fn may_take_shape(self, index: usize, shape: &Shape) -> bool {
        let key = if self.kind() == Kind::Map { self.name(index) } else { "" };
        let member = self.child(index);
        let cases = self.holder_of_cases().filter(|_| !std::ptr::eq(member.shape(), shape));
        cases.is_some_and(|holder| {
            let mut own = holder.rules().cases.iter().filter(|case| std::ptr::eq(&case.shape, shape));
            own.any(|case| case.conditions.iter().all(|held| held.admits(key, member, true)))
        })
    }

    /// Whether a rule's path spells out this key of a map, with no `*`.
    pub fn has_rule_naming(self, key: &str) -> bool {
        let Some(rules) = self.holder_of_cases().map(Shape::rules) else { return false };
        if let Some(index) = &rules.case_index {
            return index.files_key(key);
        }
        let mut conditions = rules.cases.iter().flat_map(|case| &case.conditions);
        conditions.any(|held| matches!(held, Condition::Key { pattern, .. } if &**pattern == key))
    }

    /// The same value, read with another shape of the same attribute, such as that of another [`Case`].
    #[must_use]
    pub fn with_shape(self, shape: &'a Shape) -> Self {
        Self::new(self.arena(), shape, self.node())
    }

    /// The entry of a map that has this key, or else an absent one with the rules of that key.
    pub fn entry(self, key: &str) -> Self {
        self.get(key).unwrap_or_else(|| {
            let shape = self.shape();
            let map = Self::empty(shape, Kind::Map);
            let entry = if shape.flags.has_member_rules {
                map.member_shape(key, Node::ABSENT)
            } else {
                shape.child(0)
            };
            Self::empty(entry, Kind::Absent).marked(self.is_sensitive())
        })
    }

    /// Calls `visit` with `true` on each value that `route` leads to, passing through any collections on
    /// the way. Where the route ends early, at a null, an unknown or a scalar, `visit` gets that value
    /// and `false`.
    pub fn visit_along(self, route: &[RouteStep], visit: &mut impl FnMut(Self, bool)) {
        match (route.split_first(), self.kind()) {
            (None, _) => visit(self, true),
            (Some((&RouteStep::Field(slot), rest)), Kind::Object) => {
                self.child(slot).visit_along(rest, visit)
            }
            (Some((RouteStep::Key(key), rest)), Kind::Map) => self.entry(key).visit_along(rest, visit),
            (Some(_), Kind::List | Kind::Set | Kind::Map) => {
                self.children().for_each(|member| member.visit_along(route, visit));
            }
            _ => visit(self, false),
        }
    }
}

/// One step from an element toward one of its attributes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum RouteStep {
    /// Into the field at this position.
    Field(usize),
    /// Into the entry of this key.
    Key(Box<str>),
}
