//! Flattens an element into the values that could identify it.
//!
//! A *column* is a path of attribute names inside an element, such as `condition.age`. A *leaf* is one
//! value in a column; a nested collection puts several leaves in one. Null and zero give no leaf, so
//! they cannot tell elements apart.

use std::collections::HashMap;

use setwise_model::{Kind, NameHint, View};
use setwise_zero::{Lens, hash_bytes, mix};

use crate::Order;

/// An index into [`Columns`]. The numbering follows the input's order, so it decides nothing.
pub(crate) type ColumnId = u32;

const ROOT: ColumnId = 0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Column<'a> {
    pub(crate) parent: ColumnId,
    pub(crate) name: &'a str,
    /// Of the whole path.
    pub(crate) hash: u64,
    pub(crate) depth: u32,
    /// `Name` only for an attribute of the element itself.
    pub(crate) naming: NameHint,
    /// The schema says that it must be configured.
    pub(crate) is_required: bool,
    /// The schema makes it a list, set or map.
    pub(crate) is_collection: bool,
    /// It is sensitive, `local` or masked, in some element.
    pub(crate) is_secret: bool,
    /// The columns of an object's fields lie side by side from here, once one is seen.
    first_field: ColumnId,
}

impl Column<'_> {
    /// Whether its name says that it refers to another object, as `gateway_id` does.
    pub(crate) fn is_pointer(&self) -> bool {
        self.name.ends_with("_id") || self.name.ends_with("_arn")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// A scalar.
    Value,
    /// A computed-only scalar: it counts when shared, and a difference says nothing.
    Hint,
    /// A nested block is present.
    Block,
    /// Unknown, left for the provider to compute, or withheld by the API: it fits anything in and below its column.
    Wildcard,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Leaf<'a> {
    pub(crate) column: ColumnId,
    pub(crate) role: Role,
    pub(crate) value: View<'a>,
    /// The product of the sizes of the collections around it, so that a long list weighs no
    /// more than one attribute.
    pub(crate) siblings: u32,
}

/// The columns of one collection's elements.
#[derive(Debug)]
pub(crate) struct Columns<'a> {
    columns: Vec<Column<'a>>,
    keys: HashMap<(ColumnId, &'a str), ColumnId, ahash::RandomState>,
    order: Order,
    /// Decides which computed-only, `local` and masked attributes give leaves.
    pub(crate) lens: Lens,
}

impl<'a> std::ops::Index<ColumnId> for Columns<'a> {
    type Output = Column<'a>;

    #[inline]
    fn index(&self, id: ColumnId) -> &Column<'a> {
        &self.columns[id as usize]
    }
}

impl<'a> Columns<'a> {
    pub(crate) fn new(order: Order, lens: Lens) -> Self {
        let root = Column {
            parent: ROOT,
            name: "",
            hash: 0,
            depth: 0,
            naming: NameHint::Plain,
            is_required: false,
            is_collection: false,
            is_secret: false,
            first_field: ROOT,
        };
        let mut columns = Vec::with_capacity(16);
        columns.push(root);
        Self { columns, keys: HashMap::default(), order, lens }
    }

    pub(crate) fn len(&self) -> usize {
        self.columns.len()
    }

    /// A column and those that hold it, innermost first.
    pub(crate) fn ancestry(&self, column: ColumnId) -> impl Iterator<Item = ColumnId> {
        std::iter::successors(Some(column), |&id| (id != ROOT).then(|| self[id].parent))
    }

    /// The attribute or entry of the element itself that has this column, if any does.
    pub(crate) fn attribute(&self, element: View<'a>, column: ColumnId) -> Option<View<'a>> {
        match element.kind() {
            _ if self[column].depth != 1 => None,
            Kind::Object => Some(element.child((column - self[ROOT].first_field) as usize)),
            _ => element.get(self[column].name),
        }
    }

    /// Adds the element's leaves to `leaves`.
    pub(crate) fn flatten(&mut self, element: View<'a>, leaves: &mut Vec<Leaf<'a>>) {
        self.descend(element, ROOT, 1, leaves);
    }

    #[inline]
    fn visit(&mut self, value: View<'a>, column: ColumnId, siblings: u32, leaves: &mut Vec<Leaf<'a>>) {
        let flags = &value.shape().flags;
        if flags.local_or_masked || flags.sensitive {
            self.columns[column as usize].is_secret = true;
        }
        let role = if value.is_unknown() || is_missing(value) {
            Role::Wildcard
        } else if value.is_null_or_zero() || (flags.compared_by_rule && self.lens.counts_as_null(value)) {
            return;
        } else if value.is_scalar() {
            Role::Value
        } else {
            if value.kind() == Kind::Object {
                leaves.push(Leaf { column, role: Role::Block, value, siblings });
            }
            return self.descend(value, column, siblings, leaves);
        };
        leaves.push(Leaf { column, role, value, siblings });
    }

    fn descend(&mut self, value: View<'a>, column: ColumnId, siblings: u32, leaves: &mut Vec<Leaf<'a>>) {
        let shared_out = siblings.saturating_mul(value.count() as u32);
        match value.kind() {
            Kind::Object => {
                let first = self.field_columns(column, value);
                for (field, column) in value.fields().zip(first..) {
                    let flags = &field.shape().flags;
                    // SDKv2 leaves a computed value at its index in a list, whichever element is there now.
                    let may_be_stale =
                        self.order != Order::Unordered && flags.computed && !flags.computed_only();
                    if !self.lens.sees(field.shape())
                        || flags.write_only
                        || (may_be_stale && self[column].name == "id")
                    {
                        continue;
                    } else if !flags.output || flags.stable {
                        self.visit(field, column, siblings, leaves);
                    } else if field.kind() == Kind::String && !field.is_null_or_zero() {
                        leaves.push(Leaf { column, role: Role::Hint, value: field, siblings });
                    }
                }
            }
            Kind::Map => {
                let siblings = if value.shape().is_schemaless() { siblings } else { shared_out };
                for index in 0..value.count() {
                    if self.lens.sees(value.child(index).shape()) {
                        let column = self.key_column(column, value, index);
                        self.visit(value.child(index), column, siblings, leaves);
                    }
                }
            }
            _ => {
                for (index, member) in value.children().enumerate() {
                    if member.kind() == Kind::Map && member.shape().is_schemaless() {
                        leaves.push(Leaf { column, role: Role::Block, value: member, siblings: shared_out });
                    }
                    // The members of a tuple may be objects with different fields.
                    let column = if value.shape().member().is_none() && !value.shape().is_schemaless() {
                        self.position_column(column, value, index)
                    } else {
                        column
                    };
                    self.visit(member, column, shared_out, leaves);
                }
            }
        }
    }

    fn add(&mut self, parent: ColumnId, name: &'a str, hash: u64, naming: NameHint) -> ColumnId {
        let depth = self[parent].depth + 1;
        let naming = if depth > 1 { naming.min(NameHint::Reference) } else { naming };
        self.columns.push(Column {
            parent,
            name,
            hash,
            depth,
            naming,
            is_required: false,
            is_collection: false,
            is_secret: false,
            first_field: ROOT,
        });
        self.columns.len() as ColumnId - 1
    }

    #[inline]
    fn field_columns(&mut self, parent: ColumnId, object: View<'a>) -> ColumnId {
        if self[parent].first_field == ROOT {
            self.columns[parent as usize].first_field = self.columns.len() as ColumnId;
            for (slot, field) in object.shape().fields().iter().enumerate() {
                let may_be_stale = field.shape.flags.computed && self.order != Order::Unordered;
                let naming = if may_be_stale { field.naming.min(NameHint::Reference) } else { field.naming };
                let id = self.add(parent, &field.name, mix(self[parent].hash, slot as u64), naming);
                self.columns[id as usize].is_required = field.shape.flags.required;
                self.columns[id as usize].is_collection = field.shape.member().is_some();
            }
        }
        self[parent].first_field
    }

    fn position_column(&mut self, parent: ColumnId, tuple: View<'a>, index: usize) -> ColumnId {
        if self[parent].first_field == ROOT {
            self.columns[parent as usize].first_field = self.columns.len() as ColumnId;
            for position in 0..tuple.count() {
                self.add(parent, "", mix(self[parent].hash, position as u64), NameHint::Plain);
            }
        }
        self[parent].first_field + index as ColumnId
    }

    fn key_column(&mut self, parent: ColumnId, map: View<'a>, index: usize) -> ColumnId {
        let key = map.name(index);
        if let Some(&known) = self.keys.get(&(parent, key)) {
            return known;
        }
        let column = self.add(parent, key, hash_bytes(self[parent].hash, key.as_bytes()), map.naming(index));
        self.keys.insert((parent, key), column);
        column
    }
}

/// Whether the value only stands in for one that the provider or the API has not given.
#[inline]
fn is_missing(value: View<'_>) -> bool {
    let shape = value.shape();
    if value.is_null() {
        shape.flags.computed || shape.flags.local_or_masked || shape.flags.filled_by_api
    } else {
        value.is_masked()
    }
}
