//! The type that comes with a `dynamic` value in MessagePack.

use crate::{Shape, Type};

/// A type that the wire declared for a `dynamic` position.
#[derive(Debug)]
pub struct DeclaredType {
    /// As it was written, so that it is written back unchanged.
    pub json: Box<str>,
    /// The parsed type.
    pub shape: Shape,
}

impl DeclaredType {
    /// Whether one value could have both types. A part that is `dynamic` in either may be anything.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.json == other.json || agree(&self.shape, &other.shape)
    }
}

fn agree(a: &Shape, b: &Shape) -> bool {
    match (&a.ty, &b.ty) {
        _ if a.is_schemaless() || b.is_schemaless() => true,
        (Type::String, Type::String) | (Type::Number, Type::Number) | (Type::Bool, Type::Bool) => true,
        (Type::List(x), Type::List(y)) | (Type::Set(x), Type::Set(y)) | (Type::Map(x), Type::Map(y)) => {
            agree(x, y)
        }
        (Type::Tuple(x), Type::Tuple(y)) => x.len() == y.len() && x.iter().zip(y).all(|(x, y)| agree(x, y)),
        (Type::Object(x), Type::Object(y)) => {
            x.len() == y.len()
                && x.iter().zip(y.iter()).all(|(x, y)| x.name == y.name && agree(&x.shape, &y.shape))
        }
        _ => false,
    }
}
