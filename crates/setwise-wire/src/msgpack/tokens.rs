//! Splits MessagePack into tokens. No declared length is believed beyond the bytes that are there.

use rmp::Marker;
use setwise_model::{Error, ErrorKind, Result};

#[derive(Clone, Copy, Debug)]
pub(super) enum Token<'a> {
    Nil,
    Bool(bool),
    Int(i128),
    Float(f64),
    Str(&'a [u8]),
    Bin(&'a [u8]),
    Array(usize),
    Map(usize),
    Ext(i8, &'a [u8]),
}

impl Token<'_> {
    #[cold]
    pub(super) fn is_not(self, wanted: &str) -> Error {
        let found = match self {
            Self::Nil => "nil",
            Self::Bool(_) => "a bool",
            Self::Int(_) | Self::Float(_) => "a number",
            Self::Str(_) => "a string",
            Self::Bin(_) => "binary data",
            Self::Array(_) => "an array",
            Self::Map(_) => "a map",
            Self::Ext(..) => "an unknown",
        };
        Error::new(ErrorKind::Value, format!("expected {wanted}, found {found}"))
    }
}

pub(super) fn malformed(cause: &str) -> Error {
    Error::new(ErrorKind::Syntax, format!("invalid MessagePack: {cause}"))
}

pub(super) fn utf8(bytes: &[u8]) -> Result<&str> {
    str::from_utf8(bytes).map_err(|_| malformed("a string is not UTF-8"))
}

/// The bytes that are left.
pub(super) struct Tokens<'a>(pub(super) &'a [u8]);

impl<'a> Tokens<'a> {
    #[inline]
    fn fixed<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (bytes, rest) = self.0.split_first_chunk().ok_or_else(|| malformed("it ends early"))?;
        self.0 = rest;
        Ok(*bytes)
    }

    #[inline]
    fn length(&mut self, width: usize) -> Result<usize> {
        Ok(match width {
            1 => u8::from_be_bytes(self.fixed()?).into(),
            2 => u16::from_be_bytes(self.fixed()?).into(),
            _ => u32::from_be_bytes(self.fixed()?) as usize,
        })
    }

    /// Refuses a declared length that exceeds the remaining bytes, since each member or entry takes at
    /// least one.
    #[inline]
    fn checked_length(&self, length: usize) -> Result<usize> {
        if length > self.0.len() {
            return Err(malformed(&format!(
                "a declared length of {length} is past the {} bytes that remain",
                self.0.len()
            )));
        }
        Ok(length)
    }

    #[inline]
    fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        let (bytes, rest) = self.0.split_at(self.checked_length(length)?);
        self.0 = rest;
        Ok(bytes)
    }

    fn sized(&mut self, width: usize) -> Result<&'a [u8]> {
        let length = self.length(width)?;
        self.take(length)
    }

    fn count(&mut self, width: usize) -> Result<usize> {
        let length = self.length(width)?;
        self.checked_length(length)
    }

    fn extension(&mut self, length: usize) -> Result<Token<'a>> {
        Ok(Token::Ext(i8::from_be_bytes(self.fixed()?), self.take(length)?))
    }

    #[inline]
    pub(super) fn next(&mut self) -> Result<Token<'a>> {
        Ok(match Marker::from_u8(self.fixed::<1>()?[0]) {
            Marker::Null => Token::Nil,
            Marker::True => Token::Bool(true),
            Marker::False => Token::Bool(false),
            Marker::FixPos(value) => Token::Int(value.into()),
            Marker::FixNeg(value) => Token::Int(value.into()),
            Marker::U8 => Token::Int(u8::from_be_bytes(self.fixed()?).into()),
            Marker::U16 => Token::Int(u16::from_be_bytes(self.fixed()?).into()),
            Marker::U32 => Token::Int(u32::from_be_bytes(self.fixed()?).into()),
            Marker::U64 => Token::Int(u64::from_be_bytes(self.fixed()?).into()),
            Marker::I8 => Token::Int(i8::from_be_bytes(self.fixed()?).into()),
            Marker::I16 => Token::Int(i16::from_be_bytes(self.fixed()?).into()),
            Marker::I32 => Token::Int(i32::from_be_bytes(self.fixed()?).into()),
            Marker::I64 => Token::Int(i64::from_be_bytes(self.fixed()?).into()),
            Marker::F32 => Token::Float(f32::from_be_bytes(self.fixed()?).into()),
            Marker::F64 => Token::Float(f64::from_be_bytes(self.fixed()?)),
            Marker::FixStr(length) => Token::Str(self.take(length.into())?),
            Marker::Str8 => Token::Str(self.sized(1)?),
            Marker::Str16 => Token::Str(self.sized(2)?),
            Marker::Str32 => Token::Str(self.sized(4)?),
            Marker::Bin8 => Token::Bin(self.sized(1)?),
            Marker::Bin16 => Token::Bin(self.sized(2)?),
            Marker::Bin32 => Token::Bin(self.sized(4)?),
            Marker::FixArray(length) => Token::Array(length.into()),
            Marker::Array16 => Token::Array(self.count(2)?),
            Marker::Array32 => Token::Array(self.count(4)?),
            Marker::FixMap(length) => Token::Map(length.into()),
            Marker::Map16 => Token::Map(self.count(2)?),
            Marker::Map32 => Token::Map(self.count(4)?),
            Marker::FixExt1 => self.extension(1)?,
            Marker::FixExt2 => self.extension(2)?,
            Marker::FixExt4 => self.extension(4)?,
            Marker::FixExt8 => self.extension(8)?,
            Marker::FixExt16 => self.extension(16)?,
            Marker::Ext8 => self.length(1).and_then(|length| self.extension(length))?,
            Marker::Ext16 => self.length(2).and_then(|length| self.extension(length))?,
            Marker::Ext32 => self.length(4).and_then(|length| self.extension(length))?,
            Marker::Reserved => return Err(malformed("it holds the reserved byte c1")),
        })
    }

    /// Whether the next token is text, as a type is and a block is not.
    pub(super) fn is_at_text(&self) -> bool {
        matches!(Self(self.0).next(), Ok(Token::Str(_) | Token::Bin(_)))
    }

    /// Passes over one value.
    pub(super) fn skip(&mut self) -> Result<()> {
        let mut pending = 1_usize;
        while pending > 0 {
            pending = pending - 1
                + match self.next()? {
                    Token::Array(members) => members,
                    Token::Map(entries) => 2 * entries,
                    _ => 0,
                };
        }
        Ok(())
    }
}
