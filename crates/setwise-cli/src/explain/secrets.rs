//! Finds the copies of secrets that a plan leaves unmarked.
//!
//! Terraform marks a place, not a value, so a provider's echo of a secret (`tags_all`, a
//! rendered template, the drift section) has no mark. Any string that contains one gets it.

use std::collections::BTreeSet;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use setwise_model::{Error, ErrorKind, Kind, Result, Shape, View, limits, push_quoted};
use setwise_wire::plan::{Change, Plan, Resource, Section, Values};

use super::Schemas;

/// A shorter secret, such as `true` or `admin`, would be found in unrelated values.
const SHORTEST: usize = 8;
/// Of a longer secret only the middle is searched for, which keeps the automaton small.
const LONGEST: usize = 64;

/// The default hides nothing.
#[derive(Default)]
pub(super) struct Secrets {
    automaton: Option<AhoCorasick>,
    hides_entries: bool,
}

impl Secrets {
    pub(super) fn gather(
        plan: &Plan<'_>,
        resources: &[(Section, Resource<'_>)],
        schemas: &Schemas<'_>,
    ) -> Result<Self> {
        let mut found = BTreeSet::new();
        plan.configuration.for_each_secret(|value| collect(value.marked(true), false, &mut found))?;
        let mut search = |change: &Change<'_>, schema: Option<&Shape>| {
            let untyped = Shape::untyped(false);
            let typed = schema.and_then(|shape| Some((shape, change.values(shape, None).ok()?)));
            let (shape, values) = match typed {
                Some(typed) => typed,
                None => (untyped, change.values(untyped, schema)?),
            };
            for value in [&values.before, &values.after] {
                collect(View::root(value, shape), false, &mut found);
            }
            Ok::<_, Error>(())
        };
        // A change that cannot be read may hold a secret that others copy, even if it is not shown.
        let at = |place: &str, error: Error| Error::new(error.kind(), format!("{place}: {error}"));
        for (_, resource) in resources {
            let known = schemas.get(&resource.type_name, resource.mode, &resource.provider);
            if known.is_some_and(|known| known.has_secrets) || resource.change.has_marks() {
                search(&resource.change, known.map(|known| &known.shape))
                    .map_err(|e| at(&resource.address, e))?;
            }
        }
        for (name, change) in plan.outputs.iter().filter(|(_, change)| change.has_marks()) {
            search(change, None).map_err(|error| at(&format!("output {name}"), error))?;
        }
        if found.iter().map(Vec::len).sum::<usize>() > limits::SECRET_BYTES {
            return Err(limits::exceeded("secret size", limits::SECRET_BYTES, "bytes"));
        }
        if found.is_empty() {
            return Ok(Self { automaton: None, hides_entries: true });
        }
        let automaton = AhoCorasick::builder().kind(Some(AhoCorasickKind::NoncontiguousNFA)).build(&found);
        automaton
            .map(|automaton| Self { automaton: Some(automaton), hides_entries: true })
            .map_err(|error| Error::new(ErrorKind::Limit, format!("too many secrets: {error}")))
    }

    pub(super) fn appear_in(&self, text: &str) -> bool {
        text.len() >= SHORTEST && self.automaton.as_ref().is_some_and(|automaton| automaton.is_match(text))
    }

    pub(super) fn mark_copies(&self, change: &Change<'_>, values: &mut Values, shape: &Shape) {
        let mut entries = BTreeSet::new();
        if self.hides_entries && change.has_marks() {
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

/// One secret marks a whole set of blocks, so most of what such a set holds is no secret.
fn collect(value: View<'_>, in_marked_set: bool, found: &mut BTreeSet<Vec<u8>>) {
    let is_declared = value.shape().flags.sensitive;
    let may_be_set =
        value.kind() == Kind::Set || (value.kind() == Kind::List && value.shape().is_schemaless());
    let is_marked_set = value.is_sensitive() && may_be_set && value.children().any(View::has_names);
    let in_marked_set = (in_marked_set || is_marked_set) && !is_declared;
    let is_secret = value.kind() == Kind::String && value.is_sensitive() && !in_marked_set;
    if let Some(secret) = is_secret.then(|| value.text().trim()).filter(|secret| secret.len() >= SHORTEST) {
        for spelling in spellings(secret) {
            let start = spelling.len().saturating_sub(LONGEST) / 2;
            found.insert(spelling.as_bytes()[start..spelling.len().min(start + LONGEST)].to_vec());
        }
    }
    value.children().for_each(|child| collect(child, in_marked_set, found));
}

/// A secret as it is, inside a JSON string, and there with the further escapes of Go's encoder.
fn spellings(secret: &str) -> [String; 3] {
    let mut quoted = String::new();
    push_quoted(&mut quoted, secret);
    let in_json = &quoted[1..quoted.len() - 1];
    let from_go = in_json.replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026");
    [secret.into(), in_json.into(), from_go]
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
