//! Undoes one layer of escapes or quoting in a text. Each function gives `None` if the text has none.

use memchr::memchr;

/// The text with one layer of escapes undone, if it has any. `unescape` is given what follows a
/// `sign`. If that is an escape, it appends its meaning and returns its length.
fn without_escapes(
    text: &[u8],
    sign: u8,
    unescape: impl Fn(&[u8], &mut Vec<u8>) -> Option<usize>,
) -> Option<Vec<u8>> {
    let (mut out, mut rest) = (Vec::new(), text);
    while let Some(at) = memchr(sign, rest) {
        out.extend_from_slice(&rest[..at]);
        let length = unescape(&rest[at + 1..], &mut out);
        out.extend(length.is_none().then_some(sign));
        rest = &rest[at + 1 + length.unwrap_or(0)..];
    }
    (out.len() + rest.len() < text.len()).then(|| {
        out.extend_from_slice(rest);
        out
    })
}

fn hex(digits: Option<&[u8]>) -> Option<u16> {
    digits?.iter().try_fold(0, |value, &digit| Some(value << 4 | char::from(digit).to_digit(16)? as u16))
}

pub(super) fn without_percent_escapes(text: &[u8]) -> Option<Vec<u8>> {
    without_escapes(text, b'%', |rest, out| {
        out.push(hex(rest.get(..2))? as u8);
        Some(2)
    })
}

/// XML's and HTML's escapes of ASCII, such as `&amp;` and `&#39;`.
pub(super) fn without_entities(text: &[u8]) -> Option<Vec<u8>> {
    without_escapes(text, b'&', |rest, out| {
        let end = rest.iter().take("#x0027;".len()).position(|&byte| byte == b';')?;
        out.push(match &rest[..end] {
            b"amp" => b'&',
            b"lt" => b'<',
            b"gt" => b'>',
            b"quot" => b'"',
            b"apos" => b'\'',
            [b'#', b'x', digits @ ..] => hex(Some(digits))?.try_into().ok()?,
            [b'#', digits @ ..] => str::from_utf8(digits).ok()?.parse().ok()?,
            _ => return None,
        });
        Some(end + 1)
    })
}

/// A shell's backslash before a sign or a space.
pub(super) fn without_backslashes(text: &[u8]) -> Option<Vec<u8>> {
    without_escapes(text, b'\\', |rest, out| {
        out.push(*rest.first().filter(|byte| byte.is_ascii_punctuation() || **byte == b' ')?);
        Some(1)
    })
}

/// A single quote inside single quotes, as a shell writes it, or as YAML, SQL and PowerShell do.
pub(super) fn without_inner_quotes(text: &[u8]) -> Option<Vec<u8>> {
    without_escapes(text, b'\'', |rest, out| {
        let escape = [r"\''", r#""'"'"#, "'"].into_iter().find(|own| rest.starts_with(own.as_bytes()))?;
        out.push(b'\'');
        Some(escape.len())
    })
}

/// The lines without their indents and carriage returns, if they have any.
pub(super) fn without_indents(text: &[u8]) -> Option<Vec<u8>> {
    memchr(b'\n', text)?;
    let lines: Vec<&[u8]> = text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).collect();
    Some(lines.join(&b'\n')).filter(|joined| joined.len() < text.len())
}

pub(super) fn without_json_escapes(text: &[u8]) -> Option<Vec<u8>> {
    without_escapes(text, b'\\', |rest, out| {
        let byte = match *rest.first()? {
            b'u' => {
                let low = hex(rest.get(7..11)).filter(|_| rest[5..].starts_with(b"\\u"));
                let decoded =
                    char::decode_utf16([hex(rest.get(1..5))?].into_iter().chain(low)).next()?.ok()?;
                out.extend_from_slice(decoded.encode_utf8(&mut [0; 4]).as_bytes());
                return Some(6 * decoded.len_utf16() - 1);
            }
            b'n' => b'\n',
            b'r' => b'\r',
            b't' => b'\t',
            b'b' => 0x08,
            b'f' => 0x0c,
            byte @ (b'"' | b'\\' | b'/') => byte,
            _ => return None,
        };
        out.push(byte);
        Some(1)
    })
}
