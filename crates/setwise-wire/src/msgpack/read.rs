//! Reads MessagePack into an arena, as its shape directs.

use std::sync::Arc;

use setwise_model::{
    Arena, Bound, Builder, DeclaredType, Error, ErrorKind, Field, Kind, Node, Refinement, Result, Shape,
    Type, View, limits,
};

use super::tokens::{Token, Tokens, malformed, utf8};
use super::{LOWER, MAX_LEN, MIN_LEN, MOST_REFINEMENT_BYTES, NULLNESS, PREFIX, REFINED, UPPER};
use crate::json::{entry_map, no_such_attribute, normalized, normalized_string};
use crate::schema::{compile_type, write_type};

/// Reads one whole value.
pub fn read(bytes: &[u8], shape: &Shape) -> Result<Arena> {
    limits::check_size(bytes.len() as u64)?;
    let size = bytes.len().min(1 << 20);
    let out = Builder::with_capacity(size / 12, size / 2);
    let mut reader = Reader { tokens: Tokens(bytes), out, stack: Vec::new(), type_bytes: 0, refinements: 0 };
    let root = reader.value(shape, Place::default())?;
    if !reader.tokens.0.is_empty() {
        return Err(malformed("more bytes follow the value"));
    }
    Ok(reader.out.finish(root))
}

struct Reader<'a> {
    tokens: Tokens<'a>,
    out: Builder,
    /// The children of the collections that are being read.
    stack: Vec<Node>,
    type_bytes: usize,
    refinements: usize,
}

#[derive(Clone, Copy, Default)]
struct Place<'t> {
    depth: usize,
    secret: bool,
    /// The shape came with the value and will not be kept, so an object must keep its names.
    in_dynamic: bool,
    /// The type that came with the blocks around it. It says what their dynamic attributes hold.
    declared: Option<&'t Shape>,
}

impl<'t> Place<'t> {
    #[inline]
    fn member(self, index: usize) -> Self {
        let member = |declared: &'t Shape| match &declared.ty {
            Type::Tuple(members) => members.get(index),
            _ => declared.member(),
        };
        Self { declared: self.declared.and_then(member), ..self }
    }

    #[inline]
    fn named(self, name: &str) -> Self {
        Self { declared: self.declared.and_then(|declared| named(declared, name)), ..self }
    }

    /// Whether a value that needs a type must bring its own.
    fn is_untyped(self) -> bool {
        self.declared.is_none_or(Shape::is_schemaless)
    }

    fn inside(self, shape: &Shape) -> Result<Self> {
        Ok(Self { depth: limits::deeper(self.depth)?, secret: self.secret || shape.flags.sensitive, ..self })
    }
}

/// The shape of a map's entry or an object's attribute.
fn named<'s>(shape: &'s Shape, name: &str) -> Option<&'s Shape> {
    shape.member().or_else(|| shape.slot(name).map(|slot| shape.child(slot)))
}

impl<'a> Reader<'a> {
    #[inline]
    fn value(&mut self, shape: &Shape, place: Place<'_>) -> Result<Node> {
        if let Some(declared) = place.declared.filter(|_| shape.is_schemaless() && !place.is_untyped()) {
            return self.of_inherited_type(shape, declared, place);
        }
        match (self.tokens.next()?, &shape.ty) {
            (Token::Nil, _) => Ok(Node::NULL),
            (Token::Ext(REFINED, payload), _) if payload.len() > 1 && !shape.is_schemaless() => {
                self.refined(payload, shape)
            }
            (Token::Ext(..), _) => Ok(Node::UNKNOWN),
            (Token::Str(bytes) | Token::Bin(bytes), Type::String) => {
                normalized_string(&mut self.out, utf8(bytes)?)
            }
            (Token::Bool(value), Type::Bool) => Ok(Node::bool(value)),
            (token, Type::Number) => number(&mut self.out, token),
            (Token::Array(2), Type::Dynamic) => self.dynamic(shape, place),
            (Token::Array(2), _)
                if shape.flags.typed_on_wire && place.is_untyped() && self.tokens.is_at_text() =>
            {
                self.typed_blocks(shape, place)
            }
            (Token::Array(count), Type::Tuple(members)) if count != members.len() => {
                Err(Error::new(ErrorKind::Value, format!("expected a tuple of {} members", members.len())))
            }
            (Token::Array(count), Type::List(_) | Type::Set(_) | Type::Tuple(_)) => {
                self.members(count, shape, place.inside(shape)?)
            }
            (Token::Map(count), Type::Object(fields)) if !place.in_dynamic => {
                self.object(count, fields, place.inside(shape)?)
            }
            (Token::Map(count), Type::Object(_) | Type::Map(_)) => {
                self.map(count, shape, place.inside(shape)?)
            }
            (token, _) => Err(token.is_not(shape.describe())),
        }
    }

    fn members(&mut self, count: usize, shape: &Shape, place: Place<'_>) -> Result<Node> {
        let base = self.stack.len();
        self.out.check_room(base + count)?;
        for index in 0..count {
            let member =
                self.value(shape.child(index), place.member(index)).map_err(|error| error.at_index(index))?;
            self.stack.push(member);
        }
        let node = self.out.container(
            if matches!(shape.ty, Type::Set(_)) { Kind::Set } else { Kind::List },
            &self.stack[base..],
        );
        self.stack.truncate(base);
        node
    }

    fn object(&mut self, count: usize, fields: &[Field], place: Place<'_>) -> Result<Node> {
        let object = self.out.open(Kind::Object, fields.len())?;
        for index in 0..count {
            let name = key(&mut self.tokens)?;
            let slot = match fields.get(index) {
                Some(field) if field.name.as_bytes() == name => Ok(index),
                _ => fields.binary_search_by(|field| field.name.as_bytes().cmp(name)),
            };
            let Ok(slot) = slot else { return Err(no_such_attribute(utf8(name)?, fields, place.secret)) };
            if self.out.arena().children(object)[slot].kind() != Kind::Absent {
                return Err(malformed("a key is repeated").in_field(&fields[slot].name));
            }
            let value = self
                .value(&fields[slot].shape, place.named(&fields[slot].name))
                .map_err(|error| error.in_field(&fields[slot].name))?;
            self.out.set(object, slot, value);
        }
        if count < fields.len() {
            self.out.null_absent(object);
        }
        Ok(object)
    }

    fn map(&mut self, count: usize, shape: &Shape, place: Place<'_>) -> Result<Node> {
        let base = self.stack.len();
        self.out.check_room(base + 2 * count)?;
        if shape.member().is_none() && count != shape.fields().len() {
            return Err(Error::new(
                ErrorKind::Value,
                format!("expected an object of {} attributes", shape.fields().len()),
            ));
        }
        for _ in 0..count {
            let name = &*normalized(utf8(key(&mut self.tokens)?)?);
            let member =
                named(shape, name).ok_or_else(|| no_such_attribute(name, shape.fields(), place.secret))?;
            let entry = [
                self.out.string(name)?,
                self.value(member, place.named(name)).map_err(|e| e.at_key(name, place.secret))?,
            ];
            self.stack.extend(entry);
        }
        let map =
            entry_map(&mut self.out, &mut self.stack[base..])?.ok_or_else(|| malformed("a key is repeated"));
        self.stack.truncate(base);
        map
    }

    /// A type as JSON, then a value of that type.
    fn dynamic(&mut self, position: &Shape, place: Place<'_>) -> Result<Node> {
        let (type_json, declared) = self.declaration(place)?;
        // Nothing else would bound a chain of dynamic values of dynamic type.
        let depth = if declared.is_schemaless() { limits::deeper(place.depth)? } else { place.depth };
        self.of_type(
            position,
            DeclaredType { json: type_json.into(), shape: declared },
            Place { depth, ..place },
        )
    }

    fn of_type(&mut self, position: &Shape, declared: DeclaredType, place: Place<'_>) -> Result<Node> {
        let secret = place.secret || position.flags.sensitive;
        let value =
            self.value(&declared.shape, Place { secret, in_dynamic: true, declared: None, ..place })?;
        if declared.shape.is_schemaless() { Ok(value) } else { self.out.typed(value, &Arc::new(declared)) }
    }

    /// A dynamic attribute whose type came with the blocks around it.
    #[cold]
    fn of_inherited_type(&mut self, position: &Shape, declared: &Shape, place: Place<'_>) -> Result<Node> {
        let mut json = String::new();
        write_type(&mut json, declared);
        self.count_type(&json)?;
        self.of_type(position, DeclaredType { json: json.into(), shape: declared.clone() }, place)
    }

    /// A type as JSON, then a list or map of blocks.
    #[cold]
    fn typed_blocks(&mut self, shape: &Shape, place: Place<'_>) -> Result<Node> {
        let (_, declared) = self.declaration(place)?;
        if declared.is_schemaless() {
            return Err(malformed("the type of some blocks is not valid"));
        }
        self.value(shape, Place { declared: Some(&declared), ..place })
    }

    fn declaration(&mut self, place: Place<'_>) -> Result<(&'a str, Shape)> {
        let json = utf8(key(&mut self.tokens)?)?;
        self.count_type(json)?;
        // The cause could name the attributes of a secret.
        let shape = compile_type(json, place.depth).map_err(|error| match error.kind() {
            ErrorKind::Limit => Error::new(ErrorKind::Limit, error.message()),
            _ => malformed("the type of a dynamic value is not valid"),
        })?;
        Ok((json, shape))
    }

    fn count_type(&mut self, json: &str) -> Result<()> {
        self.type_bytes += json.len();
        limits::check_type_size(self.type_bytes)
    }

    fn refined(&mut self, payload: &[u8], shape: &Shape) -> Result<Node> {
        self.refinements += 1;
        if self.refinements > limits::REFINEMENTS {
            return Err(limits::exceeded("refinement count", limits::REFINEMENTS, "unknowns"));
        }
        if payload.len() > MOST_REFINEMENT_BYTES {
            return Err(limits::exceeded("refinement", MOST_REFINEMENT_BYTES, "bytes"));
        }
        let mut tokens = Tokens(payload);
        let Token::Map(count) = tokens.next()? else { return Err(malformed("refinements are not a map")) };
        let mut known = Refinement::default();
        for _ in 0..count {
            let Token::Int(key) = tokens.next()? else {
                return Err(malformed("the key of a refinement is not an integer"));
            };
            let Ok(key @ NULLNESS..=MAX_LEN) = u8::try_from(key) else {
                tokens.skip()?;
                continue;
            };
            let applies = match key {
                PREFIX => matches!(shape.ty, Type::String),
                LOWER | UPPER => matches!(shape.ty, Type::Number),
                MIN_LEN | MAX_LEN => shape.member().is_some(),
                _ => true,
            };
            match (key, tokens.next()?) {
                _ if !applies => {
                    return Err(malformed(&format!("a refinement does not apply to {}", shape.describe())));
                }
                (NULLNESS, Token::Bool(null)) => known.null = Some(null),
                (PREFIX, Token::Str(prefix)) => known.prefix = Some(utf8(prefix)?.into()),
                (LOWER, Token::Array(2)) => known.lower = Some(bound(&mut tokens)?),
                (UPPER, Token::Array(2)) => known.upper = Some(bound(&mut tokens)?),
                (MIN_LEN, Token::Int(length @ 0..)) => known.min_len = Some(length as u64),
                (MAX_LEN, Token::Int(length @ 0..)) => known.max_len = Some(length as u64),
                _ => return Err(malformed("a refinement has the wrong type")),
            }
        }
        Ok(self.out.unknown(known))
    }
}

#[inline]
fn key<'a>(tokens: &mut Tokens<'a>) -> Result<&'a [u8]> {
    match tokens.next()? {
        Token::Str(bytes) | Token::Bin(bytes) => Ok(bytes),
        other => Err(other.is_not("a string")),
    }
}

#[inline]
fn number(out: &mut Builder, token: Token<'_>) -> Result<Node> {
    match token {
        Token::Int(value) => match i64::try_from(value) {
            Ok(small) => out.number(itoa::Buffer::new().format(small)),
            Err(_) => out.number(&value.to_string()),
        },
        Token::Float(value) if !value.is_nan() => out.float(value),
        Token::Float(_) | Token::Str(b"NaN") => {
            Err(Error::new(ErrorKind::Value, "expected a number, found NaN"))
        }
        Token::Str(digits) => out.number(utf8(digits)?),
        other => Err(other.is_not("a number")),
    }
}

fn bound(tokens: &mut Tokens<'_>) -> Result<Bound> {
    let mut scratch = Builder::default();
    let node = number(&mut scratch, tokens.next()?)?;
    let Token::Bool(inclusive) = tokens.next()? else { return Err(malformed("a bound has no flag")) };
    Ok(Bound { number: View::new(scratch.arena(), Shape::dynamic(), node).text().into(), inclusive })
}
