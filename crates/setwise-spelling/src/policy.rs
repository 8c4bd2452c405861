//! `policy`: IAM-style JSON. What may be one value or an unordered list is read as a set.

use setwise_model::{Arena, Builder, Kind, Node, Notation, Result, Shape, View, limits};

use crate::JSON;

/// An access policy.
pub const POLICY: Notation = Notation { parse, write: JSON.write };

/// What a value is to the policy.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Other,
    Statements,
    Statement,
    /// Values by kind of principal or by condition key, or just values.
    ValuesByName,
    /// [`Role::ValuesByName`] by operator.
    Condition,
    Values,
    /// One of the values, or a part of a statement that the grammar does not know.
    Plain,
}

impl Role {
    fn of_child(self, name: &str) -> Self {
        match (self, name) {
            (Self::Other, "Statement") => Self::Statements,
            (Self::Other, _) => Self::Other,
            (Self::Statement, "Action" | "NotAction" | "Resource" | "NotResource") => Self::Values,
            (Self::Statement, "Principal" | "NotPrincipal") => Self::ValuesByName,
            (Self::Statement, "Condition") => Self::Condition,
            (Self::Condition, _) => Self::ValuesByName,
            (Self::ValuesByName, _) => Self::Values,
            _ => Self::Plain,
        }
    }
}

fn parse(text: &str) -> Option<Arena> {
    let json = (JSON.parse)(text)?;
    let mut out = Builder::default();
    let root = read(&mut out, View::root(&json, Shape::dynamic()), Role::Other, 0).ok()?;
    Some(out.finish(root))
}

fn read(out: &mut Builder, value: View<'_>, role: Role, depth: usize) -> Result<Node> {
    let member = match role {
        _ if value.is_null() => None,
        Role::Statements => Some(Role::Statement),
        Role::Values => Some(Role::Plain),
        Role::ValuesByName => (!value.has_names()).then_some(Role::Plain),
        _ => None,
    };
    let is_nested = member.is_some() || !(value.is_scalar() || value.is_null());
    let depth = if is_nested { limits::deeper(depth)? } else { depth };
    let Some(member) = member else {
        return out.rebuild(value, |out, index, child| {
            read(out, child, role.of_child(if value.has_names() { value.name(index) } else { "" }), depth)
        });
    };
    let members: Vec<View<'_>> = if value.is_sequence() { value.children().collect() } else { vec![value] };
    let members = members.into_iter().map(|value| read(out, value, member, depth));
    let members = members.collect::<Result<Vec<Node>>>()?;
    out.container(Kind::Set, &members)
}
