//! Recognises placeholders, secrets and volatile values, and writes a value as a literal for a rule.

use std::collections::BTreeSet;

use setwise_model::{Builder, Kind, Node, Result, View, is_identifier, push_quoted};
use setwise_rules::key_step;
use setwise_wire::json::{self, Style};
use setwise_zero::{Comparer, Lens};

const PLACEHOLDER_WORDS: [&str; 6] = ["redacted", "hidden", "masked", "sensitive", "secret", "encrypted"];
const PLACEHOLDER_MARKS: [char; 4] = ['*', '•', '●', '×'];
/// Typical names of the elements that a server adds.
const SERVERS_NAMES: [&str; 4] = ["default", "builtin", "implicit", "system"];
/// The last words of names whose values differ from one object, or one read, to the next.
const VOLATILE_ENDINGS: [&str; 14] = [
    "id",
    "uid",
    "uuid",
    "arn",
    "etag",
    "time",
    "date",
    "at",
    "version",
    "revision",
    "generation",
    "fingerprint",
    "hash",
    "link",
];
/// The last words of the names of secrets, whether or not the schema marks them.
const SECRET_ENDINGS: [&str; 8] =
    ["password", "passwd", "passphrase", "secret", "token", "credential", "credentials", "apikey"];
const LONGEST_LITERAL: usize = 400;

/// Whether an API would answer with this text in place of a secret, as with `***` or `<redacted>`.
pub(super) fn is_placeholder(text: &str) -> bool {
    let word = text.trim_matches(|c: char| !c.is_alphanumeric());
    // A bare `secret` or `hidden` is an ordinary value.
    let is_marked_word = (word.len() < text.len() || word == "REDACTED")
        && text.len() <= 24
        && PLACEHOLDER_WORDS.iter().any(|known| word.eq_ignore_ascii_case(known));
    let is_marks =
        |mark: char, fewest: usize| text.chars().count() >= fewest && text.chars().all(|c| c == mark);
    is_marked_word
        || PLACEHOLDER_MARKS.iter().any(|&mark| is_marks(mark, 3))
        || is_marks('x', 6)
        || is_marks('X', 6)
}

/// Whether the API's text is the configured one with a part masked, as `sk-****9f` or `db://me:***@host`.
pub(super) fn is_partly_masked(api: &str, configured: &str) -> bool {
    let is_mark = |c: char| PLACEHOLDER_MARKS.contains(&c);
    let (Some((head, _)), Some((_, tail))) = (api.split_once(is_mark), api.rsplit_once(is_mark)) else {
        return false;
    };
    let marks = &api[head.len()..api.len() - tail.len()];
    marks.chars().count() >= 3
        && marks.chars().all(is_mark)
        && !configured.contains(marks)
        && configured.starts_with(head)
        && configured.ends_with(tail)
}

/// The last word of a name in `snake_case` or `camelCase`.
fn ends_in(name: &str, endings: &[&str]) -> bool {
    let is_shouted = !name.contains(|c: char| c.is_ascii_lowercase());
    let start = name.rfind(|c: char| (c.is_ascii_uppercase() && !is_shouted) || !c.is_ascii_alphanumeric());
    let last = name[start.unwrap_or(0)..].trim_start_matches(|c: char| !c.is_ascii_alphanumeric());
    endings.iter().any(|ending| last.eq_ignore_ascii_case(ending))
}

/// Whether a value under this key is unlikely to be a default.
pub(super) fn is_volatile(key: &str) -> bool {
    !is_identifier(key) || ends_in(key, &VOLATILE_ENDINGS)
}

pub(super) fn names_a_secret(name: &str) -> bool {
    ends_in(name, &SECRET_ENDINGS) || (name.len() > "key".len() && ends_in(name, &["key"]))
}

/// Whether the text has a long run of letters and digits, as a generated token has.
pub(super) fn looks_generated(text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphanumeric()).any(|run| {
        run.len() >= 20 && run.contains(|c: char| c.is_ascii_digit()) && run.contains(char::is_alphabetic)
    })
}

pub(super) fn is_named_like_a_default(element: View<'_>) -> bool {
    element.any(&|part| SERVERS_NAMES.iter().any(|name| part.text().eq_ignore_ascii_case(name)))
}

/// A value as JSON, and the texts and keys in it.
pub(super) struct Literal {
    pub(super) json: String,
    pub(super) quoted: Vec<String>,
}

/// The value of the attribute `name` as a rule would hold it. `None` if it may hold a secret or is too
/// long to read.
pub(super) fn literal(name: &str, value: View<'_>) -> Option<Literal> {
    fn configurable(out: &mut Builder, value: View<'_>) -> Result<Node> {
        out.rebuild(value, |out, _, child| {
            let is_unsaid = child.shape().flags.output || Lens::MEANING.counts_as_null(child);
            if value.kind() == Kind::Object && is_unsaid {
                Ok(Node::ABSENT)
            } else {
                configurable(out, child)
            }
        })
    }
    fn gather(name: &str, value: View<'_>, quoted: &mut Vec<String>) -> Option<()> {
        let may_be_secret = value.is_sensitive() || names_a_secret(name) || looks_generated(value.text());
        if may_be_secret && !value.is_null_or_zero() && (value.kind() != Kind::Bool || value.is_sensitive()) {
            return None;
        }
        quoted.extend((value.is_scalar() && value.kind() != Kind::Bool).then(|| value.text().to_owned()));
        value.children().enumerate().try_for_each(|(index, child)| {
            let name = if value.has_names() { value.name(index) } else { name };
            quoted.extend((value.kind() == Kind::Map).then(|| name.to_owned()));
            gather(name, child, quoted)
        })
    }
    let (mut out, mut quoted) = (Builder::default(), Vec::new());
    let root = configurable(&mut out, value).ok()?;
    let arena = out.finish(root);
    let said = View::root(&arena, value.shape()).marked(value.is_sensitive());
    gather(name, said, &mut quoted)?;
    let json = json::to_string(said, Style::default());
    (json.len() <= LONGEST_LITERAL).then_some(Literal { json, quoted })
}

/// Describes an element by all of its configurable values that are set, so that as few others match as
/// possible.
pub(super) fn description(name: &str, element: View<'_>) -> Option<Literal> {
    if !element.has_names() {
        return literal(name, element);
    }
    let (mut entries, mut quoted) = (Vec::new(), Vec::new());
    for (name, part) in element.named() {
        let may_vary = part.shape().flags.output || (element.kind() == Kind::Map && is_volatile(name));
        let is_one_block = part.is_sequence() && part.count() == 1 && part.child(0).kind() == Kind::Object;
        let said = match part {
            _ if part.is_null_or_zero() || may_vary => continue,
            _ if is_one_block => description(name, part.child(0)),
            _ if part.kind() == Kind::Object => description(name, part),
            _ if part.children().all(View::is_scalar) => Some(literal(name, part)?),
            _ => None,
        };
        let Some(said) = said else { continue };
        let mut entry = String::new();
        push_quoted(&mut entry, &key_step(name)?);
        entries.push(format!("{entry}:{}", said.json));
        quoted.extend(said.quoted.into_iter().chain((element.kind() == Kind::Map).then(|| name.into())));
    }
    (!entries.is_empty()).then(|| Literal { json: format!("{{{}}}", entries.join(",")), quoted })
}

/// The attribute that best tells apart the elements of both sides, other than the one that differs.
pub(super) fn identifying(sides: [View<'_>; 2], differing: Option<&str>) -> Option<String> {
    /// An element of a document may have any number of keys.
    const MOST_TRIED: usize = 64;
    let first = sides[1].children().next().filter(|first| first.has_names())?;
    if sides[1].shape().flags.at_most_one || (first.kind() == Kind::Map && first.is_sensitive()) {
        return None;
    }
    let distinct_values = |side: View<'_>, name: &str| {
        let values = side.children().filter_map(|element| element.get(name));
        let telling = values
            .filter(|value| value.is_scalar() && !value.is_null_or_zero() && !value.shape().flags.sensitive);
        let distinct: BTreeSet<u64> =
            telling.map(|value| Comparer::default().fingerprint(Lens::MEANING, value)).collect();
        (distinct.len() == side.count()).then_some(distinct)
    };
    let identifies = |index: &usize| {
        let name = first.name(*index);
        let values = sides.map(|side| distinct_values(side, name));
        differing != Some(name) && matches!(values, [Some(api), Some(planned)] if planned.is_subset(&api))
    };
    let best = (0..first.count().min(MOST_TRIED))
        .rev()
        .filter(identifies)
        .max_by_key(|&index| (first.naming(index), first.child(index).shape().flags.required))?;
    key_step(first.name(best))
}
