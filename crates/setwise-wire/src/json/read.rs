//! Reads a JSON value straight into an arena, as its shape directs.

use std::borrow::Cow;

use jiter::Peek;
use setwise_model::{Arena, Builder, Error, ErrorKind, Field, Kind, Node, Result, Shape, Type, limits};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::{Cursor, SENSITIVE, Span, UNKNOWN};
use crate::did_you_mean;

/// Where the JSON comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// A value file, where `{"$unknown": true}` is an unknown.
    ValueFile,
    /// A value file, as the SDK's direct API takes it: text is not normalized, keys that the
    /// schema lacks are ignored, and a number may be `"NaN"`.
    Direct,
    /// A plan or state. Its sensitivity masks are applied later, so an error must not name any map key.
    Terraform,
    /// A state file: as [`Self::Terraform`], but a dynamic value is `{"value": …, "type": …}`.
    Stored,
    /// The document in a string. Text is not normalized, and `{"$unknown": true}` is an ordinary object.
    Document,
    /// What an API returned. Keys that the schema lacks are ignored, and `{"$unknown": true}` is an
    /// ordinary object.
    Api,
}

impl Reading {
    fn is_literal(self) -> bool {
        matches!(self, Self::Terraform | Self::Stored | Self::Document | Self::Api)
    }
}

/// Reads one whole value.
pub fn read(json: Span<'_>, shape: &Shape, reading: Reading) -> Result<Arena> {
    let mut reader = Reader::new(json, reading);
    let root = reader.document(json, shape)?;
    Ok(reader.out.finish(root))
}

pub(crate) struct Reader {
    pub(crate) out: Builder,
    /// The children of the collections that are being read.
    stack: Vec<Node>,
    reading: Reading,
}

impl Reader {
    pub(crate) fn new(json: Span<'_>, reading: Reading) -> Self {
        let size = json.text().len().min(1 << 20);
        Self { out: Builder::with_capacity(size / 12, size / 3), stack: Vec::with_capacity(16), reading }
    }

    pub(crate) fn document(&mut self, json: Span<'_>, shape: &Shape) -> Result<Node> {
        let mut cursor = Cursor::new(json);
        let root = self.value(&mut cursor, shape, 0, self.reading.is_literal())?;
        cursor.finish()?;
        Ok(root)
    }

    #[inline]
    pub(super) fn value(
        &mut self,
        json: &mut Cursor<'_>,
        shape: &Shape,
        depth: usize,
        secret: bool,
    ) -> Result<Node> {
        let any = shape.is_schemaless();
        match (json.peek()?, &shape.ty) {
            (Peek::Null, _) => json.take_null().map(|_| Node::NULL),
            (Peek::String, Type::String | Type::Dynamic | Type::Untyped) => self.string(json.str()?),
            (Peek::True | Peek::False, ty) if any || matches!(ty, Type::Bool) => json.bool().map(Node::bool),
            (peek, ty) if peek.is_num() && (any || matches!(ty, Type::Number)) => {
                self.out.number(json.number()?)
            }
            (Peek::Array, Type::List(_) | Type::Set(_) | Type::Tuple(_) | Type::Dynamic | Type::Untyped) => {
                self.array(json, shape, limits::deeper(depth)?, secret || shape.flags.sensitive)
            }
            (Peek::Object, _) => self.braces(json, shape, depth, secret || shape.flags.sensitive),
            (Peek::String, Type::Number) => self.special_number(json),
            _ => Err(json.expected(shape.describe())),
        }
    }

    #[inline]
    fn string(&mut self, text: &str) -> Result<Node> {
        if matches!(self.reading, Reading::Direct | Reading::Document) {
            self.out.string(text)
        } else {
            normalized_string(&mut self.out, text)
        }
    }

    fn special_number(&mut self, json: &mut Cursor<'_>) -> Result<Node> {
        match json.str()? {
            text @ ("+Inf" | "-Inf") => self.out.number(text),
            "NaN" if self.reading == Reading::Direct => self.out.number("NaN"),
            _ => Err(Error::new(ErrorKind::Value, "expected a number, found a string")),
        }
    }

    fn array(&mut self, json: &mut Cursor<'_>, shape: &Shape, depth: usize, secret: bool) -> Result<Node> {
        let base = self.stack.len();
        let length = if let Type::Tuple(members) = &shape.ty { Some(members.len()) } else { None };
        let wrong_length =
            || Error::new(ErrorKind::Value, format!("expected a tuple of {} members", length.unwrap_or(0)));
        let count = json.members(|json, index| {
            if Some(index) == length {
                return Err(wrong_length());
            }
            let member = self.value(json, shape.child(index), depth, secret)?;
            self.stack.push(member);
            self.out.check_room(self.stack.len())
        })?;
        if length.is_some_and(|length| length != count) {
            return Err(wrong_length());
        }
        let kind = if matches!(shape.ty, Type::Set(_)) { Kind::Set } else { Kind::List };
        let node = self.out.container(kind, &self.stack[base..]);
        self.stack.truncate(base);
        node
    }

    /// An object, a map, or the marker of an unknown.
    fn braces<'a>(
        &mut self,
        json: &mut Cursor<'a>,
        shape: &Shape,
        depth: usize,
        secret: bool,
    ) -> Result<Node> {
        if self.reading == Reading::Stored && (shape.is_schemaless() || shape.flags.typed_on_wire) {
            return self.with_type(json, shape, depth);
        }
        let first = json.first_key()?;
        if let Some(marker @ (UNKNOWN | SENSITIVE)) = first.as_deref().filter(|_| !self.reading.is_literal())
        {
            let mut ahead = json.clone();
            if matches!(ahead.bool(), Ok(true)) && matches!(ahead.next_key(), Ok(None)) {
                *json = ahead;
                let masked =
                    || Error::new(ErrorKind::Value, "this value was masked as sensitive when it was written");
                return if marker == UNKNOWN { Ok(Node::UNKNOWN) } else { Err(masked()) };
            }
        }
        match &shape.ty {
            Type::Object(fields) => self.object(json, first, fields, limits::deeper(depth)?, secret),
            Type::Map(_) | Type::Dynamic | Type::Untyped => {
                self.map(json, first, shape.child(0), limits::deeper(depth)?, secret)
            }
            _ => Err(Error::new(ErrorKind::Value, format!("expected {}, found an object", shape.describe()))),
        }
    }

    /// Reads a state file's `{"value": …, "type": …}`. The type covers the whole value, so nothing inside
    /// it is wrapped again.
    #[cold]
    fn with_type(&mut self, json: &mut Cursor<'_>, shape: &Shape, depth: usize) -> Result<Node> {
        let malformed = || Error::new(ErrorKind::Value, "expected a dynamic value with its type");
        let (mut value, mut has_type, mut next) = (None, false, json.first_key()?);
        while let Some(key) = next {
            match &*key {
                "value" if value.is_none() => {
                    self.reading = Reading::Terraform;
                    value = Some(self.value(json, shape, depth, true)?);
                    self.reading = Reading::Stored;
                }
                "type" if !has_type => has_type = json.skip().map(|_| true)?,
                _ => return Err(malformed()),
            }
            next = json.next_key()?;
        }
        value.filter(|_| has_type).ok_or_else(malformed)
    }

    fn object<'a>(
        &mut self,
        json: &mut Cursor<'a>,
        mut next: Option<Cow<'a, str>>,
        fields: &[Field],
        depth: usize,
        secret: bool,
    ) -> Result<Node> {
        let object = self.out.open(Kind::Object, fields.len())?;
        let mut filled = 0;
        while let Some(key) = next {
            let is_first = fields.first().is_some_and(|field| *field.name == *key);
            match if is_first { Ok(0) } else { fields.binary_search_by(|field| (*field.name).cmp(&key)) } {
                Err(_) if matches!(self.reading, Reading::Direct | Reading::Api) => _ = json.skip()?,
                // Terraform misspells nothing, and a suggestion for each of many instances would be slow.
                Err(_) if self.reading.is_literal() => return Err(no_such_attribute(&key, &[], false)),
                Err(_) => {
                    return Err(no_such_attribute(&key, fields, secret));
                }
                // Terraform writes keys in the order of the fields, so the next ones can be foreseen.
                Ok(first) => {
                    for (slot, field) in fields.iter().enumerate().skip(first) {
                        if slot > first && !(field.is_identifier && json.take_key(&field.name)) {
                            break;
                        } else if self.out.arena().nodes()[object.start() + slot].kind() != Kind::Absent {
                            return Err(json.repeated_key().in_field(&field.name));
                        }
                        let value = self
                            .value(json, &field.shape, depth, secret)
                            .map_err(|error| error.in_field(&field.name))?;
                        self.out.set(object, slot, value);
                        filled += 1;
                    }
                }
            }
            next = json.next_key()?;
        }
        if filled < fields.len() {
            self.out.null_absent(object);
        }
        Ok(object)
    }

    fn map<'a>(
        &mut self,
        json: &mut Cursor<'a>,
        mut next: Option<Cow<'a, str>>,
        member: &Shape,
        depth: usize,
        secret: bool,
    ) -> Result<Node> {
        let base = self.stack.len();
        while let Some(key) = next {
            let name = self.string(&key)?;
            let value =
                self.value(json, member, depth, secret).map_err(|error| error.at_key(&key, secret))?;
            self.stack.extend([name, value]);
            self.out.check_room(self.stack.len())?;
            next = json.next_key()?;
        }
        let map = entry_map(&mut self.out, &mut self.stack[base..])?.ok_or_else(|| json.repeated_key());
        self.stack.truncate(base);
        map
    }
}

/// Terraform keeps all text in Unicode NFC.
#[inline]
pub(crate) fn normalized(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) { text.into() } else { text.nfc().collect() }
}

#[inline]
pub(crate) fn normalized_string(out: &mut Builder, text: &str) -> Result<Node> {
    out.string(&normalized(text))
}

/// A map of these keys and values, in any order. `None` if a key is repeated.
pub(crate) fn entry_map(out: &mut Builder, children: &mut [Node]) -> Result<Option<Node>> {
    let (entries, _) = children.as_chunks_mut::<2>();
    let key = |entry: &[Node; 2]| out.arena().text(entry[0]);
    if !entries.is_sorted_by(|a, b| key(a) < key(b)) {
        entries.sort_unstable_by_key(key);
        if entries.windows(2).any(|pair| key(&pair[0]) == key(&pair[1])) {
            return Ok(None);
        }
    }
    out.container(Kind::Map, children).map(Some)
}

#[cold]
pub(crate) fn no_such_attribute(name: &str, fields: &[Field], secret: bool) -> Error {
    if secret {
        return Error::new(ErrorKind::Value, "holds an attribute that is not in the schema");
    }
    let suggestion = did_you_mean(name, fields.iter().map(|field| &*field.name));
    Error::new(ErrorKind::Value, format!("not in the schema{suggestion}")).in_field(name)
}
