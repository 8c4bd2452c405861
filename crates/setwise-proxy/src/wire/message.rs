//! A protobuf message as a list of fields, so that those we do not know are kept byte for byte.

use bytes::{Buf, Bytes};
use prost::encoding::{self, DecodeContext, WireType};

use super::Malformed;

/// The fields of a message, in their order. They share the bytes that they were read from.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Message {
    fields: Vec<Field>,
}

#[derive(Clone, PartialEq, Eq)]
struct Field {
    number: u32,
    /// With its key.
    encoded: Bytes,
    content: Content,
}

#[derive(Clone, PartialEq, Eq)]
enum Content {
    Integer(u64),
    /// Text, bytes or a message, from this offset on.
    Delimited(usize),
    Other,
}

impl Message {
    /// Splits a message into its fields.
    pub fn decode(bytes: &Bytes) -> Result<Self, Malformed> {
        let mut fields = Vec::new();
        let mut rest = &bytes[..];
        while !rest.is_empty() {
            let start = bytes.len() - rest.len();
            let (number, content) = take_field(&mut rest).ok_or(Malformed("the message is not protobuf"))?;
            fields.push(Field { number, encoded: bytes.slice(start..bytes.len() - rest.len()), content });
        }
        Ok(Self { fields })
    }

    /// The bytes that were decoded, but for the fields that were set since.
    pub fn encode(&self) -> Vec<u8> {
        self.fields.iter().map(|field| &field.encoded[..]).collect::<Vec<_>>().concat()
    }

    /// Every occurrence of a field of text, bytes or messages.
    pub fn repeated(&self, number: u32) -> impl Iterator<Item = Bytes> {
        self.fields.iter().filter_map(move |field| match field.content {
            Content::Delimited(offset) if field.number == number => Some(field.encoded.slice(offset..)),
            _ => None,
        })
    }

    /// A field of bytes; empty if absent.
    pub fn bytes(&self, number: u32) -> Bytes {
        self.repeated(number).last().unwrap_or_default()
    }

    pub(crate) fn text(&self, number: u32) -> Result<String, Malformed> {
        String::from_utf8(self.bytes(number).into()).map_err(|_| Malformed("a string is not UTF-8"))
    }

    /// A field that is a message; empty if absent.
    pub(crate) fn message(&self, number: u32) -> Result<Self, Malformed> {
        Self::decode(&self.bytes(number))
    }

    pub(crate) fn messages(&self, number: u32) -> impl Iterator<Item = Result<Self, Malformed>> {
        self.repeated(number).map(|bytes| Self::decode(&bytes))
    }

    /// A number, enumeration or bool; 0 if absent.
    pub(crate) fn integer(&self, number: u32) -> u64 {
        let value = |field: &Field| match field.content {
            Content::Integer(value) if field.number == number => Some(value),
            _ => None,
        };
        self.fields.iter().rev().find_map(value).unwrap_or_default()
    }

    pub(crate) fn has(&self, number: u32) -> bool {
        self.fields.iter().any(|field| field.number == number)
    }

    pub(crate) fn remove(&mut self, number: u32) {
        self.fields.retain(|field| field.number != number);
    }

    /// Replaces a field of text, bytes or a message.
    pub fn set(&mut self, number: u32, content: &[u8]) {
        self.remove(number);
        self.push(number, content);
    }

    /// Adds an occurrence of a field of text, bytes or messages.
    pub(crate) fn push(&mut self, number: u32, content: &[u8]) {
        let mut encoded = Vec::new();
        encoding::encode_key(number, WireType::LengthDelimited, &mut encoded);
        encoding::encode_varint(content.len() as u64, &mut encoded);
        let offset = encoded.len();
        encoded.extend_from_slice(content);
        self.fields.push(Field { number, encoded: encoded.into(), content: Content::Delimited(offset) });
    }

    pub(crate) fn push_integer(&mut self, number: u32, value: u64) {
        let mut encoded = Vec::new();
        encoding::uint64::encode(number, &value, &mut encoded);
        self.fields.push(Field { number, encoded: encoded.into(), content: Content::Integer(value) });
    }
}

fn take_field(rest: &mut &[u8]) -> Option<(u32, Content)> {
    let before = rest.len();
    let (number, wire_type) = encoding::decode_key(rest).ok()?;
    let content = match wire_type {
        WireType::Varint => Content::Integer(encoding::decode_varint(rest).ok()?),
        WireType::LengthDelimited => {
            let length =
                prost::decode_length_delimiter(&mut *rest).ok().filter(|&length| length <= rest.len())?;
            let offset = before - rest.len();
            rest.advance(length);
            Content::Delimited(offset)
        }
        _ => encoding::skip_field(wire_type, number, rest, DecodeContext::default())
            .ok()
            .map(|()| Content::Other)?,
    };
    Some((number, content))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn setting_a_field_keeps_unknown_ones_of_every_wire_type() {
        let unknown = b"\x48\x96\x01\x51abcdefgh\x5dabcd\x63\x08\x01\x64\xfa\x07\x01z";
        let mut message = Message::decode(&[b"\x0a\x03old", &unknown[..]].concat().into()).unwrap();
        assert_eq!((message.text(1).unwrap().as_str(), message.integer(9)), ("old", 150));
        message.set(1, b"newer");
        assert_eq!(message.encode(), [&unknown[..], b"\x0a\x05newer"].concat());
    }

    #[test]
    fn a_message_that_is_cut_short_is_refused() {
        for bytes in [&b"\x0a\x03ab"[..], b"\x0a", b"\x08\x80", b"\x51abc", b"\x63", b"\x00"] {
            assert!(Message::decode(&Bytes::from_static(bytes)).is_err(), "{bytes:?}");
        }
    }
}
