//! The least that hashing a `flat` element can cost: a writer that knows this one schema, checks
//! nothing, and moves 16 bytes at a time, and then the same CRC.

use anyhow::{Context, Result, ensure};
use setwise::ValueRef;

const MOVE: usize = 16;
const NAMES: [&str; 8] =
    ["action", "cidr_block", "description", "enabled", "from_port", "protocol", "rule_no", "to_port"];

/// The texts of an element's attributes, each with its length.
#[derive(Debug)]
pub struct Flat([([u8; 2 * MOVE], u8); NAMES.len()]);

impl Flat {
    /// Takes the texts from an element, none of whose attributes is null.
    pub fn new(element: ValueRef<'_>) -> Result<Self> {
        let mut fields = [([0; 2 * MOVE], 0); NAMES.len()];
        for (name, (padded, len)) in NAMES.into_iter().zip(&mut fields) {
            let value = element.get(name)?;
            let number =
                || value.as_i64().or(value.as_bool().map(i64::from)).map(|number| number.to_string());
            let text = value.as_str().map(String::from).or_else(number).context("an attribute is null")?;
            ensure!(text.len() <= padded.len(), "{name} is too long for two moves");
            padded[..text.len()].copy_from_slice(text.as_bytes());
            *len = text.len() as u8;
        }
        Ok(Self(fields))
    }

    /// The SDK's code. A position is one byte, so no write needs a check.
    pub fn code(&self, buffer: &mut [u8; 256 + 2 * MOVE], crc: &crc32fast::Hasher) -> u32 {
        let mut at = 0_u8;
        let mut put = |text: &[u8], len: u8| {
            buffer[usize::from(at)..][..text.len()].copy_from_slice(text);
            at = at.wrapping_add(len);
        };
        macro_rules! fields {
            ($($slot:literal $label:literal $moves:literal)*) => {$(
                put($label, $label.len() as u8);
                put(&self.0[$slot].0[..$moves * MOVE], self.0[$slot].1);
            )*};
        }
        fields!(
            0 b"action:" 1  1 b";cidr_block:" 1  2 b";description:" 2  3 b";enabled:" 1
            4 b";from_port:" 1  5 b";protocol:" 1  6 b";rule_no:" 1  7 b";to_port:" 1
        );
        put(b";", 1);
        let mut crc = crc.clone();
        crc.update(&buffer[..usize::from(at)]);
        crc.finalize()
    }
}
