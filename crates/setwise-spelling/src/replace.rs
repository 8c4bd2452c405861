//! `replace`: the text after every match of a regular expression is replaced.

use regex_lite::{Regex, RegexBuilder};
use setwise_model::{Result, Spelling};

use crate::chain::invalid;

/// Bytes in a compiled expression, which bound the work for each byte of text.
const PROGRAM_BYTES: usize = 1 << 16;
/// Each search may read to the end of the text, even if it matches early. To bound that work, the number
/// of matches times the length of the text may not exceed this.
const REREAD_BYTES: usize = 1 << 24;
/// This many matches are allowed however long the text is.
const FEWEST_MATCHES: usize = 64;

pub(crate) struct Replace {
    regex: Regex,
    with: Box<str>,
    /// Whether a search can read far beyond its match.
    repeats: bool,
}

impl Replace {
    pub(crate) fn new(pattern: &str, with: &str) -> Result<Self> {
        let regex = RegexBuilder::new(pattern).size_limit(PROGRAM_BYTES).build();
        let regex = regex.map_err(|error| invalid(format!("`replace` is no regular expression: {error}")))?;
        let with = braced(with);
        check_groups(&regex, &with)?;
        Ok(Self { regex, with: with.into(), repeats: pattern.contains(['*', '+', '{']) })
    }
}

/// Writes `$1` as `${1}`. The library would take `$1s` for a group called `1s`.
fn braced(with: &str) -> String {
    let reference = |text: &str| match text.split_at(text.bytes().take_while(u8::is_ascii_digit).count()) {
        ("", _) => format!("${text}"),
        (number, rest) => format!("${{{number}}}{rest}"),
    };
    let piece = |piece: &str| {
        let mut parts = piece.split('$');
        parts.next().map(str::to_owned).into_iter().chain(parts.map(reference)).collect::<String>()
    };
    with.split("$$").map(piece).collect::<Vec<_>>().join("$$")
}

/// A group that does not exist would expand to nothing, and so hide what it was meant to keep.
fn check_groups(regex: &Regex, with: &str) -> Result<()> {
    for reference in with.split("$$").flat_map(|piece| piece.split('$').skip(1)) {
        let braced = reference.strip_prefix('{').and_then(|rest| rest.split_once('}')).map(|(name, _)| name);
        let bare = || reference.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next();
        let Some(name) = braced.or_else(|| bare().filter(|name| !name.is_empty())) else { continue };
        let by_number = name.parse().is_ok_and(|number: usize| number < regex.captures_len());
        if !by_number && !regex.capture_names().any(|group| group == Some(name)) {
            return Err(invalid(format!(
                "`with` uses the group `{name}`, which `replace` lacks; write `$$` for a dollar"
            )));
        }
    }
    Ok(())
}

impl Spelling for Replace {
    fn canonical(&self, text: &str) -> Option<String> {
        let most =
            if self.repeats { FEWEST_MATCHES.max(REREAD_BYTES / (text.len() + 1)) } else { usize::MAX };
        let longest = 1024 + text.len().saturating_mul(16);
        let (mut form, mut end) = (String::new(), 0);
        for (count, groups) in self.regex.captures_iter(text).enumerate() {
            let found = groups.get(0).filter(|_| count < most && form.len() <= longest)?;
            form.push_str(&text[end..found.start()]);
            groups.expand(&self.with, &mut form);
            end = found.end();
        }
        Some(form + &text[end..])
    }
}
