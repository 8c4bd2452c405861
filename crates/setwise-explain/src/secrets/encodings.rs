//! Undoes the encodings that a copy of a secret may have gone through: JSON escapes, percent
//! escapes, base64, hexadecimal and gzip, in any order and inside any other text. Innermost there may also
//! be the quoting of XML, a shell or YAML, or a template's indent.
//!
//! Nothing here needs the text to be well formed. A wrong decoding only gives bytes that match
//! nothing. The work is at most a fixed multiple of the text's length; a text that needs more
//! counts as a match, so it is hidden.

use std::borrow::Cow;
use std::io::Read;

use flate2::bufread::GzDecoder;
use memchr::memchr;

use super::escapes::{
    without_backslashes, without_entities, without_indents, without_inner_quotes, without_json_escapes,
    without_percent_escapes,
};

/// A text with more layers of escapes than this counts as a match.
const MOST_ESCAPE_LAYERS: usize = 16;
/// The bytes that may be searched for each byte of a text, and for any text.
const WORK_PER_BYTE: usize = 128;
const WORK_PER_TEXT: usize = 1 << 16;
/// A shorter run of base64 cannot hold the shortest secret.
const SHORTEST_RUN: usize = (super::SHORTEST * 4).div_ceil(3);
const GZIP_MAGIC: &[u8] = b"\x1f\x8b\x08";
/// Compressed text that grows to this size counts as a match.
const LARGEST_INFLATED: usize = 1 << 24;
/// A compressed secret is opened up to this many times its length.
const MOST_SECRET_GROWTH: usize = 16;
/// What starting a decompressor counts for.
const GZIP_WORK: usize = 4096;

/// Whether `test` holds for the text, or for anything that decoding a part of it gives.
pub(crate) fn any_decoding(text: &str, test: &dyn Fn(&[u8]) -> bool) -> bool {
    let work = text.len().saturating_mul(WORK_PER_BYTE).saturating_add(WORK_PER_TEXT);
    Search { test, work }.finds(text.as_bytes())
}

struct Search<'t> {
    test: &'t dyn Fn(&[u8]) -> bool,
    work: usize,
}

impl Search<'_> {
    fn runs_out(&mut self, bytes: usize) -> bool {
        self.work = self.work.saturating_sub(bytes);
        self.work == 0
    }

    fn finds(&mut self, text: &[u8]) -> bool {
        let mut layer = Cow::Borrowed(text);
        for depth in 0..MOST_ESCAPE_LAYERS {
            if self.runs_out(layer.len()) || (self.test)(&layer) {
                return true;
            }
            let unquoted = [without_entities, without_backslashes, without_inner_quotes, without_indents];
            if unquoted.iter().any(|undo| undo(&layer).is_some_and(|inner| (self.test)(&inner))) {
                return true;
            }
            // In a query string a space is `+`. Elsewhere, as in base64, `+` is itself.
            if memchr(b'+', &layer).is_some() {
                let spaced: Vec<u8> =
                    layer.iter().map(|&byte| if byte == b'+' { b' ' } else { byte }).collect();
                let query = without_percent_escapes(&spaced).unwrap_or(spaced);
                if (self.test)(&query)
                    || without_json_escapes(&query).is_some_and(|inner| (self.test)(&inner))
                {
                    return true;
                }
            }
            match without_json_escapes(&layer).or_else(|| without_percent_escapes(&layer)) {
                Some(inner) => layer = inner.into(),
                None => {
                    return self.finds_in_hex(&layer)
                        || self.finds_in_base64(&layer)
                        || (depth > 0 && self.finds_in_base64(text));
                }
            }
        }
        true
    }

    /// Two digits for each byte, which may begin at an odd place in a run of digits.
    fn finds_in_hex(&mut self, text: &[u8]) -> bool {
        let runs =
            text.split(|byte| !byte.is_ascii_hexdigit()).filter(|run| run.len() >= 2 * super::SHORTEST);
        let digit = |byte: u8| char::from(byte).to_digit(16).unwrap_or(0) as u8;
        (0..2).any(|skipped| {
            let pairs = runs.clone().flat_map(|run| run[skipped..].as_chunks().0);
            let decoded: Vec<u8> = pairs.map(|&[high, low]| digit(high) << 4 | digit(low)).collect();
            !decoded.is_empty() && (self.finds(&decoded) || self.finds_in_gzip(&decoded))
        })
    }

    /// The encoded part may begin anywhere in a run of base64's letters, so all four alignments are tried.
    fn finds_in_base64(&mut self, text: &[u8]) -> bool {
        let mut decoded = Vec::new();
        for skipped in 0..4 {
            decoded.clear();
            base64_runs(text).for_each(|run| push_base64(&mut decoded, run, skipped));
            if decoded.is_empty() {
                break;
            } else if self.finds(&decoded) || self.finds_in_gzip(&decoded) || self.finds_in_utf16(&decoded) {
                return true;
            }
        }
        false
    }

    fn finds_in_gzip(&mut self, bytes: &[u8]) -> bool {
        let mut starts =
            memchr::memchr_iter(GZIP_MAGIC[0], bytes).filter(|&at| bytes[at..].starts_with(GZIP_MAGIC));
        starts.any(|start| {
            let (mut decoder, mut inflated) = (GzDecoder::new(&bytes[start..]), Vec::new());
            // What came out before an error is searched all the same.
            _ = decoder.by_ref().take(self.work.min(LARGEST_INFLATED) as u64).read_to_end(&mut inflated);
            let read = bytes.len() - start - decoder.get_ref().len();
            inflated.len() == LARGEST_INFLATED || self.runs_out(GZIP_WORK + read) || self.finds(&inflated)
        })
    }

    /// PowerShell takes commands as base64 of UTF-16, in which every other byte of ASCII is zero.
    fn finds_in_utf16(&mut self, bytes: &[u8]) -> bool {
        if memchr::memchr_iter(0, bytes).count() < super::SHORTEST {
            return false;
        }
        let units = |start: usize| bytes[start..].as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair));
        let text = |start| char::decode_utf16(units(start)).flatten().collect::<String>();
        (0..2).any(|start| (self.test)(text(start).as_bytes()))
    }
}

const NOT_BASE64: u8 = 0xff;
const LINE_BREAK: u8 = 0xfe;

/// The value of each letter of base64, in the standard alphabet and the one for URLs.
const SEXTETS: [u8; 256] = {
    let (mut table, mut value) = ([NOT_BASE64; 256], 0);
    while value < 64 {
        table[b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"[value] as usize] =
            value as u8;
        value += 1;
    }
    (table[b'-' as usize], table[b'_' as usize]) = (62, 63);
    (table[b'\n' as usize], table[b'\r' as usize]) = (LINE_BREAK, LINE_BREAK);
    table
};

/// The stretches of base64's letters. One goes on over a line break and the indent after it, as in
/// a MIME part or a YAML block.
fn base64_runs(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut is_indent = false;
    let ends_run = move |&byte: &u8| {
        let sextet = SEXTETS[usize::from(byte)];
        is_indent = sextet == LINE_BREAK || (is_indent && matches!(byte, b' ' | b'\t'));
        sextet == NOT_BASE64 && !is_indent
    };
    text.split(ends_run).filter(|run| run.len() >= SHORTEST_RUN)
}

/// Appends what a run spells after its first `skipped` letters.
fn push_base64(out: &mut Vec<u8>, run: &[u8], skipped: usize) {
    let sextets = run.iter().map(|&byte| SEXTETS[usize::from(byte)]).filter(|&sextet| sextet < 64);
    let (mut bits, mut count) = (0_u32, 0);
    out.reserve(run.len());
    for sextet in sextets.skip(skipped) {
        (bits, count) = (bits << 6 | u32::from(sextet), count + 6);
        if count >= 8 {
            count -= 8;
            out.push((bits >> count) as u8);
        }
    }
}

/// What a secret says, if all of it is text in base64, compressed or not, or it has percent escapes.
pub(super) fn decoded(secret: &str) -> Option<String> {
    let run = secret.trim_end_matches('=').as_bytes();
    let bytes = if base64_runs(run).next() == Some(run) {
        let mut bytes = Vec::new();
        push_base64(&mut bytes, run, 0);
        if bytes.starts_with(GZIP_MAGIC) {
            let most = secret.len().saturating_mul(MOST_SECRET_GROWTH).min(LARGEST_INFLATED);
            let compressed = std::mem::take(&mut bytes);
            _ = GzDecoder::new(&compressed[..]).take(most as u64).read_to_end(&mut bytes);
        }
        bytes
    } else {
        without_percent_escapes(secret.as_bytes())?
    };
    String::from_utf8(bytes).ok().filter(|text| text.chars().all(|c| !c.is_control() || c.is_whitespace()))
}
