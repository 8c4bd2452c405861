//! Reads MessagePack into an arena, as its shape directs.

use setwise_model::{
    Arena, Bound, Builder, Error, ErrorKind, Field, Kind, Node, Refinement, Result, Shape, Type, View, limits,
};

use super::tokens::{Token, Tokens, malformed, utf8};
use super::{LOWER, MAX_LEN, MIN_LEN, MOST_REFINEMENT_BYTES, NULLNESS, PREFIX, REFINED, UPPER};
use crate::json::{entry_map, no_such_attribute, normalized_string};
use crate::schema::compile_type;

/// Reads one whole value.
pub fn read(bytes: &[u8], shape: &Shape) -> Result<Arena> {
    limits::check_size(bytes.len() as u64)?;
    let size = bytes.len().min(1 << 20);
    let mut reader =
        Reader { tokens: Tokens(bytes), out: Builder::with_capacity(size / 12, size / 2), stack: Vec::new() };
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
}

#[derive(Clone, Copy, Default)]
struct Place {
    depth: usize,
    secret: bool,
    /// The shape came with the value and will not be kept, so an object must keep its names.
    in_dynamic: bool,
}

impl Place {
    fn inside(self, shape: &Shape) -> Result<Self> {
        Ok(Self { depth: limits::deeper(self.depth)?, secret: self.secret || shape.flags.sensitive, ..self })
    }
}

impl Reader<'_> {
    #[inline]
    fn value(&mut self, shape: &Shape, place: Place) -> Result<Node> {
        match (self.tokens.next()?, &shape.ty) {
            (Token::Nil, _) => Ok(Node::NULL),
            (Token::Ext(REFINED, payload), _) if payload.len() > 1 => self.refined(payload),
            (Token::Ext(..), _) => Ok(Node::UNKNOWN),
            (Token::Str(bytes) | Token::Bin(bytes), Type::String) => {
                normalized_string(&mut self.out, utf8(bytes)?)
            }
            (Token::Bool(value), Type::Bool) => Ok(Node::bool(value)),
            (token, Type::Number) => number(&mut self.out, token),
            (Token::Array(2), Type::Dynamic) => self.dynamic(shape, place),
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

    fn members(&mut self, count: usize, shape: &Shape, place: Place) -> Result<Node> {
        let base = self.stack.len();
        self.out.check_room(base + count)?;
        for index in 0..count {
            let member = self.value(shape.child(index), place).map_err(|error| error.at_index(index))?;
            self.stack.push(member);
        }
        let node = self.out.container(
            if matches!(shape.ty, Type::Set(_)) { Kind::Set } else { Kind::List },
            &self.stack[base..],
        );
        self.stack.truncate(base);
        node
    }

    fn object(&mut self, count: usize, fields: &[Field], place: Place) -> Result<Node> {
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
            let value =
                self.value(&fields[slot].shape, place).map_err(|error| error.in_field(&fields[slot].name))?;
            self.out.set(object, slot, value);
        }
        if count < fields.len() {
            self.out.null_absent(object);
        }
        Ok(object)
    }

    fn map(&mut self, count: usize, shape: &Shape, place: Place) -> Result<Node> {
        let base = self.stack.len();
        self.out.check_room(base + 2 * count)?;
        if shape.member().is_none() && count != shape.fields().len() {
            return Err(Error::new(
                ErrorKind::Value,
                format!("expected an object of {} attributes", shape.fields().len()),
            ));
        }
        for _ in 0..count {
            let name = utf8(key(&mut self.tokens)?)?;
            let member = shape.member().or_else(|| shape.slot(name).map(|slot| shape.child(slot)));
            let member = member.ok_or_else(|| no_such_attribute(name, shape.fields(), place.secret))?;
            let entry = [
                normalized_string(&mut self.out, name)?,
                self.value(member, place).map_err(|e| e.at_key(name, place.secret))?,
            ];
            self.stack.extend(entry);
        }
        let map =
            entry_map(&mut self.out, &mut self.stack[base..])?.ok_or_else(|| malformed("a key is repeated"));
        self.stack.truncate(base);
        map
    }

    /// A type as JSON, then a value of that type.
    fn dynamic(&mut self, position: &Shape, place: Place) -> Result<Node> {
        let place = Place { in_dynamic: true, ..place.inside(position)? };
        let type_json = utf8(key(&mut self.tokens)?)?;
        // The cause could name the attributes of a secret.
        let shape = compile_type(type_json, place.depth).map_err(|error| match error.kind() {
            ErrorKind::Limit => Error::new(ErrorKind::Limit, error.message()),
            _ => malformed("the type of a dynamic value is not valid"),
        })?;
        let value = self.value(&shape, place)?;
        if shape.is_schemaless() { Ok(value) } else { self.out.typed(value, type_json) }
    }

    fn refined(&mut self, payload: &[u8]) -> Result<Node> {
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
            match (key, tokens.next()?) {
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
