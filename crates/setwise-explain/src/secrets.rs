//! Finds the copies of secrets that a plan leaves unmarked.
//!
//! Terraform marks a place, not a value, so a provider's echo of a secret (`tags_all`, a
//! rendered template, the drift section) has no mark. Any string that contains one gets it.

use std::borrow::Cow;
use std::collections::BTreeSet;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use setwise_model::{Error, ErrorKind, Kind, Shape, Type, View, limits};
use setwise_wire::plan::{Change, Resource, Values, instance_keys, without_keys};

use crate::inputs::Scanned;
use crate::{Failure, Input, map_all};

/// A shorter secret, such as `true` or `admin`, would be found in unrelated values.
const SHORTEST: usize = 8;
/// Of a longer secret only the middle is searched for, which keeps the automaton small.
const LONGEST: usize = 64;
/// A line of a secret that is one word of this length, as in a PEM key, is searched for by
/// itself: YAML and templates indent it.
const SHORTEST_LINE: usize = 40;
/// A string is searched through so many layers of JSON escapes, and one with more is hidden.
const MOST_LAYERS: usize = 16;

/// What stands in for a secret in an address or a message.
const HIDDEN: &str = "(sensitive)";

type Found = BTreeSet<Vec<u8>>;

/// The secrets to look for in other text. The default hides nothing.
#[derive(Default)]
pub struct Secrets {
    automaton: Option<AhoCorasick>,
}

impl Secrets {
    /// From every part of every plan, changed or not.
    pub(crate) fn gather(plans: &[Scanned<'_>]) -> Result<Self, Failure> {
        let mut found = Found::new();
        for scanned in plans {
            gather_plan(scanned, &mut found)?;
            if found.iter().map(Vec::len).sum::<usize>() > limits::SECRET_BYTES {
                return Err(scanned.input.fails(limits::exceeded(
                    "secret size",
                    limits::SECRET_BYTES,
                    "bytes",
                )));
            }
        }
        Self::searching_for(&found).map_err(|error| Input::Plan(0).fails(error))
    }

    /// The sensitive parts of these values.
    pub fn in_values<'v>(values: impl IntoIterator<Item = View<'v>>) -> Result<Self, Error> {
        let mut found = Found::new();
        values.into_iter().for_each(|value| collect(value, false, &mut found));
        Self::searching_for(&found)
    }

    fn searching_for(found: &Found) -> Result<Self, Error> {
        let build = || AhoCorasick::builder().kind(Some(AhoCorasickKind::NoncontiguousNFA)).build(found);
        let too_many = |error| Error::new(ErrorKind::Limit, format!("too many secrets: {error}"));
        Ok(Self { automaton: (!found.is_empty()).then(build).transpose().map_err(too_many)? })
    }

    /// Whether the text holds a secret, as it is or as JSON spells it, also inside other JSON.
    pub fn appear_in(&self, text: &str) -> bool {
        let Some(automaton) = self.automaton.as_ref().filter(|_| text.len() >= SHORTEST) else {
            return false;
        };
        let mut layer = Cow::Borrowed(text);
        for _ in 0..MOST_LAYERS {
            if automaton.is_match(&*layer) {
                return true;
            }
            let Some(inner) = unescaped(&layer) else { return false };
            layer = inner.into();
        }
        true
    }

    /// The text, or a stand-in if it holds a secret.
    pub(crate) fn text(&self, text: &str) -> String {
        if self.appear_in(text) { HIDDEN } else { text }.into()
    }

    /// The address, with a stand-in for each instance key that holds a secret.
    pub(crate) fn address(&self, address: &str) -> String {
        let (mut shown, mut end) = (String::with_capacity(address.len()), 0);
        for key in instance_keys(address).filter(|key| self.appear_in(&address[key.clone()])) {
            shown.extend([&address[end..key.start], "[", HIDDEN, "]"]);
            end = key.end;
        }
        shown + &address[end..]
    }

    pub(crate) fn mark_copies(&self, change: &Change<'_>, values: &mut Values, shape: &Shape) {
        let mut entries = BTreeSet::new();
        if change.has_marks() {
            [&values.before, &values.after]
                .into_iter()
                .for_each(|value| collect_entries(View::root(value, shape), &mut entries));
        }
        let entries: BTreeSet<(&str, &str)> = entries.iter().map(|(key, text)| (&**key, &**text)).collect();
        if self.automaton.is_some() || !entries.is_empty() {
            for value in [&mut values.before, &mut values.after] {
                value.mark_copies(|text| self.appear_in(text), |key, text| entries.contains(&(key, text)));
            }
        }
    }
}

fn gather_plan(scanned: &Scanned<'_>, found: &mut Found) -> Result<(), Failure> {
    let (plan, input) = (&scanned.plan, scanned.input);
    let variables = plan.configuration.for_each_secret(|value| collect(value.marked(true), false, found));
    variables.map_err(|error| input.fails(error))?;
    let may_hold_one = |resource: &&Resource<'_>| {
        resource.change.has_marks() || scanned.schema(resource).is_some_and(|known| known.has_secrets)
    };
    let listed = scanned.plan.resources.iter().map(|(_, resource)| resource);
    let holders: Vec<_> = listed.chain(&plan.prior).chain(&plan.invocations).filter(may_hold_one).collect();
    let own = map_all(&holders, |resource| {
        // What cannot be read may hold a secret that others copy, even if it is not shown.
        let read = scanned
            .read(resource)
            .map_err(|error| input.fails_at(&without_keys(&resource.address), &error))?;
        let mut found = Found::new();
        read.sides().into_iter().for_each(|side| collect(side, false, &mut found));
        Ok(found)
    });
    own.into_iter().try_for_each(|own| own.map(|own| found.extend(own)))?;
    let outputs = plan.outputs.iter().map(|(name, change)| (&**name, change));
    let earlier = plan.prior_secrets.iter().map(|change| ("of the prior state", change));
    for (name, change) in outputs.chain(earlier).filter(|(_, change)| change.has_marks()) {
        let values = change
            .values(Shape::dynamic(), None)
            .map_err(|error| input.fails_at(&format!("output {name}"), &error))?;
        for value in [&values.before, &values.after] {
            collect(View::root(value, Shape::dynamic()), false, found);
        }
    }
    Ok(())
}

/// One secret marks a whole set of blocks, so most of what such a set holds is no secret. A
/// variable or an output is marked as a whole on purpose, and is read as a dynamic value.
fn collect(value: View<'_>, in_marked_set: bool, found: &mut Found) {
    let may_be_set = value.kind() == Kind::Set
        || (value.kind() == Kind::List && matches!(value.shape().ty, Type::Untyped));
    let is_marked_set = value.is_sensitive() && may_be_set && value.children().any(View::has_names);
    let in_marked_set = (in_marked_set || is_marked_set) && !value.shape().flags.sensitive;
    if value.is_scalar() && value.is_sensitive() && !in_marked_set {
        add(value.text().trim(), found);
    }
    value.children().for_each(|child| collect(child, in_marked_set, found));
}

fn add(secret: &str, found: &mut Found) {
    let is_one_word = |line: &&str| line.len() >= SHORTEST_LINE && !line.contains(' ');
    let line = secret.lines().map(str::trim).find(is_one_word);
    for text in [secret].into_iter().chain(line).filter(|text| text.len() >= SHORTEST) {
        let start = text.len().saturating_sub(LONGEST) / 2;
        found.insert(text.as_bytes()[start..text.len().min(start + LONGEST)].to_vec());
    }
}

/// The text with one layer of JSON's escapes undone, if it has any. It need not be JSON.
fn unescaped(text: &str) -> Option<String> {
    let (head, mut rest) = text.split_once('\\')?;
    let mut out = String::from(head);
    loop {
        let (decoded, length) = escape(rest).unwrap_or(('\\', 0));
        out.push(decoded);
        let Some((plain, more)) = rest[length..].split_once('\\') else {
            out.push_str(&rest[length..]);
            return (out.len() < text.len()).then_some(out);
        };
        out.push_str(plain);
        rest = more;
    }
}

/// What the text after a backslash stands for, and how long that part is.
fn escape(text: &str) -> Option<(char, usize)> {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 4)?, 16).ok();
    let short = match text.as_bytes().first()? {
        b'u' => {
            let units = [unit(1)?].into_iter().chain(unit(7).filter(|_| text[5..].starts_with("\\u")));
            let decoded = char::decode_utf16(units).next()?.ok()?;
            return Some((decoded, 6 * decoded.len_utf16() - 1));
        }
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        &byte @ (b'"' | b'\\' | b'/') => char::from(byte),
        _ => return None,
    };
    Some((short, 1))
}

/// The keys of a sensitive map are too ordinary to search for everywhere. Within its resource,
/// a map that repeats one of its entries is taken for a copy.
fn collect_entries(value: View<'_>, found: &mut BTreeSet<(String, String)>) {
    // Without a schema, the members of an array are likely blocks, whose names are no secret.
    for child in value.children() {
        if child.kind() == Kind::Map
            && child.is_sensitive()
            && (value.has_names() || !child.shape().is_schemaless())
        {
            let texts = child.named().filter(|(_, entry)| entry.kind() == Kind::String);
            found.extend(texts.map(|(key, entry)| (key.into(), entry.text().into())));
        }
        collect_entries(child, found);
    }
}
