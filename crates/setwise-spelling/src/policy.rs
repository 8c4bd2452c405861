//! `policy`: IAM-style JSON.
//!
//! Where the grammar allows one value or an unordered list, the value is read as a set, so `"s3:Get*"` and
//! `["s3:Get*"]` are the same. Quotes around a condition's numbers and bools are optional, so those are read
//! as text. Anything that the grammar does not know is plain JSON, in which order counts. So is a call of a
//! template's function, such as `{"Fn::If": [test, then, else]}`, wherever it stands.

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
    /// Values by kind of principal, or just values.
    Principals,
    /// [`Role::ConditionKeys`] by operator.
    Condition,
    /// [`Role::ConditionValues`] by condition key.
    ConditionKeys,
    ConditionValues,
    ConditionValue,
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
            (Self::Statement, "Principal" | "NotPrincipal") => Self::Principals,
            (Self::Statement, "Condition") => Self::Condition,
            _ if name.is_empty() || is_function(name) => Self::Plain,
            (Self::Principals, _) => Self::Values,
            (Self::Condition, _) => Self::ConditionKeys,
            (Self::ConditionKeys, _) => Self::ConditionValues,
            _ => Self::Plain,
        }
    }
}

/// As CloudFormation and its relatives name them: `Fn::If`, `Rain::Include`, `Ref`, `!If`.
fn is_function(name: &str) -> bool {
    name == "Ref"
        || name.starts_with('!')
        || name.split_once(':').is_some_and(|(_, rest)| rest.starts_with(':'))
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
        Role::ConditionValue if value.is_scalar() => return out.string(value.text()),
        Role::Statements => Some(Role::Statement),
        Role::Values => Some(Role::Plain),
        Role::ConditionValues => Some(Role::ConditionValue),
        Role::Principals | Role::ConditionKeys => (!value.has_names()).then_some(Role::Plain),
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
