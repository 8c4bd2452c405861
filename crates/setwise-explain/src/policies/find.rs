//! Finds the policies in a value, also inside documents and inside strings in those, and what may
//! be a policy but cannot be judged.
//!
//! Each gets a *place*, by which an old policy is paired with its new version. The place has the keys
//! above the policy and what it is attached to, so one role's rights never excuse another's.

use std::collections::HashMap;
use std::sync::LazyLock;

use memchr::memmem;
use setwise_model::{Kind, Shape, Type, View};
use setwise_reconcile::Descent;
use setwise_spelling::{JSON, YAML};

use super::names::{is_attachment, is_description, is_policy_name, may_hold_policy};
use super::statement::Policy;
use super::{Subject, last_name, name};
use crate::Doubt;
use crate::expressions::Setting;
use crate::secrets::encodings::any_decoding;

/// A policy inside more strings than this is not read.
const DEEPEST_STRING: usize = 11;
/// A policy's location in a document is reported only if it is at most this many bytes.
const LONGEST_LOCATION: usize = 200;

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Content {
    Readable(Policy),
    /// With its text, which tells whether it changes and is never shown.
    Opaque(Doubt, String),
    /// An unknown, and whether its name or type suggests a policy.
    Unknown {
        is_likely: bool,
    },
}

pub(super) struct Found<'a> {
    pub(super) content: Content,
    /// The resource's attribute that holds it.
    pub(super) attribute: &'a str,
    /// The name of the innermost attribute around it.
    pub(super) name: &'a str,
    /// Its place as interned steps, from the innermost.
    pub(super) place: Vec<usize>,
    /// The keys that lead to it inside a document.
    pub(super) location: String,
}

impl Found<'_> {
    pub(super) fn may_be_policy(&self) -> bool {
        !matches!(self.content, Content::Unknown { is_likely: false })
    }

    fn is_unreadable(&self) -> bool {
        matches!(self.content, Content::Opaque(Doubt::UnreadablePolicy, _))
    }
}

pub(super) struct Finder<'f, 'a> {
    subject: &'f Subject<'f, 'a>,
    steps: HashMap<String, usize, ahash::RandomState>,
    /// The way from the resource to the value that is being searched, or to the string that holds it.
    descents: Vec<Descent<'a>>,
    found: Vec<Found<'a>>,
}

/// Whether the text has `Statement` and `Effect` as keys, in any notation.
fn mentions_policy(text: &[u8]) -> bool {
    // Without their first letter, which may be in either case.
    static KEYS: LazyLock<[memmem::Finder<'_>; 2]> =
        LazyLock::new(|| ["tatement", "ffect"].map(memmem::Finder::new));
    let has_key = |initial: u8, rest: &memmem::Finder<'_>| {
        rest.find_iter(text).any(|at| {
            let mut after =
                text[at + rest.needle().len()..].iter().skip_while(|byte| b"\\\"' \t\r\n".contains(byte));
            text[..at].last().is_some_and(|byte| byte.eq_ignore_ascii_case(&initial))
                && matches!(after.next(), Some(b':' | b'='))
        })
    };
    text.len() > "Statement:Effect:".len() && has_key(b's', &KEYS[0]) && has_key(b'e', &KEYS[1])
}

/// Whether the text is a policy without statements, such as `{}`, or nothing at all.
pub(super) fn is_blank(text: &str) -> bool {
    let says_nothing = |document: View<'_>| {
        document.has_names()
            && document.named().all(|(key, value)| matches!(key, "Version" | "Id") || value.is_null_or_zero())
    };
    text.trim().is_empty()
        || (JSON.parse)(text).is_some_and(|document| says_nothing(View::root(&document, Shape::dynamic())))
}

impl<'f, 'a> Finder<'f, 'a> {
    pub(super) fn new(subject: &'f Subject<'f, 'a>) -> Self {
        Self { subject, steps: HashMap::default(), descents: Vec::new(), found: Vec::new() }
    }

    /// What a value holds. `descents` lead to it from the resource.
    pub(super) fn find(&mut self, value: View<'a>, descents: &[Descent<'a>]) -> Vec<Found<'a>> {
        descents.clone_into(&mut self.descents);
        self.in_attribute(value, matches!(descents.last(), Some(Descent::Element { .. })));
        self.add_step(0, || {
            let step = |descent: &Descent<'_>| match descent {
                Descent::Field(name) | Descent::Key(name) => format!("{name:?}"),
                Descent::Index(index) => format!("[{index}]"),
                Descent::Element { positions: (Some(from), Some(to)), .. } => format!("[{from}:{to}]"),
                // A removed element may be an earlier version of an added one.
                Descent::Element { .. } => String::new(),
            };
            descents.iter().map(step).collect()
        });
        std::mem::take(&mut self.found)
    }

    fn push(&mut self, content: Content) {
        let (attribute, name) = (self.subject.attribute(&self.descents), last_name(&self.descents));
        self.found.push(Found { content, attribute, name, place: Vec::new(), location: String::new() });
    }

    /// Adds a step to the places of all that was found from position `first` on.
    fn add_step(&mut self, first: usize, text: impl FnOnce() -> String) {
        if self.found.len() > first {
            let next = self.steps.len();
            let step = *self.steps.entry(text()).or_insert(next);
            self.found[first..].iter_mut().for_each(|found| found.place.push(step));
        }
    }

    fn in_attribute(&mut self, value: View<'a>, is_element: bool) {
        match value.kind() {
            // A computed-only attribute only reports a policy. It does not set one.
            _ if value.shape().flags.output => {}
            Kind::Unknown => self.unknown(value),
            Kind::String => self.in_string(value, 0),
            _ => self.in_container(value, is_element, &mut |finder, index| {
                finder.descents.push(if matches!(value.shape().ty, Type::Map(_)) {
                    Descent::Key(value.name(index))
                } else if value.has_names() {
                    Descent::Field(value.name(index))
                } else {
                    Descent::Element { sides: [value; 2], positions: (None, Some(index)) }
                });
                finder.in_attribute(value.child(index), value.is_sequence());
                finder.descents.pop();
            }),
        }
    }

    fn in_document(&mut self, value: View<'_>, is_element: bool, depth: usize) {
        if value.kind() == Kind::String {
            return self.in_string(value, depth);
        }
        let mut is_in_pieces = false;
        self.in_container(value, is_element, &mut |finder, index| {
            let first = finder.found.len();
            finder.in_document(value.child(index), value.is_sequence(), depth);
            is_in_pieces |=
                value.child(index).is_scalar() && finder.found[first..].iter().any(Found::is_unreadable);
            for Found { location, .. } in &mut finder.found[first..] {
                let key = if value.has_names() { value.name(index) } else { &index.to_string() };
                *location = match () {
                    () if key.len() + location.len() > LONGEST_LOCATION => "…".into(),
                    () if location.is_empty() => key.into(),
                    () => format!("{key}.{location}"),
                };
            }
        });
        // As with `Fn::Join`, the other members may be the rest of the policy's text.
        if is_in_pieces && value.is_sequence() {
            self.push(Content::Opaque(Doubt::UnreadablePolicy, (JSON.write)(value)));
        }
    }

    /// Takes the value for a policy, or else has `search` look in each of its children.
    fn in_container(&mut self, value: View<'_>, is_element: bool, search: &mut dyn FnMut(&mut Self, usize)) {
        if let Some(content) = self.as_policy(value) {
            return self.push(content);
        }
        let (first, mut others) = (self.found.len(), Vec::new());
        for index in 0..value.count() {
            let before = self.found.len();
            search(self, index);
            if value.has_names() {
                self.add_step(before, || value.name(index).into());
                others.extend((self.found.len() == before).then_some(index));
            }
        }
        // Nothing but its other attributes says which element it is.
        let identifies = |&index: &usize| {
            let name = value.name(index);
            is_attachment(name) || (is_element && value.child(index).is_scalar() && !is_description(name))
        };
        let entry = |index: usize| format!("{:?}{}", value.name(index), (JSON.write)(value.child(index)));
        self.add_step(first, || others.into_iter().filter(identifies).map(entry).collect());
    }

    /// Reads the value as a policy, if it is one. A firewall's rules have a `Statement` too, but no
    /// `Effect`.
    fn as_policy(&self, value: View<'_>) -> Option<Content> {
        let has =
            |object: View<'_>, key: &str| object.named().any(|(name, _)| name.eq_ignore_ascii_case(key));
        let has_version =
            || value.get("Version").is_some_and(|own| matches!(own.text(), "2012-10-17" | "2008-10-17"));
        let statements = value.named().filter(|_| value.kind() == Kind::Map);
        let mut statements = statements.filter(|(name, _)| name.eq_ignore_ascii_case("Statement"));
        let (key, _) = statements.clone().find(|(key, all)| {
            has_version()
                || all.any(&|part| has(part, "Effect") || (*key == "Statement" && part.is_unknown()))
        })?;
        let opaque = |doubt| Content::Opaque(doubt, (JSON.write)(value));
        Some(match () {
            () if value.holds_unknown() => Content::Unknown { is_likely: true },
            () if !self.subject.reveal && value.any(&View::is_sensitive) => opaque(Doubt::SecretPolicy),
            () if key != "Statement" || statements.nth(1).is_some() => opaque(Doubt::UnreadablePolicy),
            () => Content::Readable(Policy::read(value)),
        })
    }

    fn in_string(&mut self, value: View<'_>, depth: usize) {
        let (text, name) = (value.text(), last_name(&self.descents));
        let is_mentioned = mentions_policy(text.as_bytes())
            || ((self.subject.is_gated || text.contains("\\u00")) && any_decoding(text, &mentions_policy));
        // A policy in another language, a broken one, or statements without a document around them.
        // A mere word, such as `Delete`, is a setting.
        let is_foreign = || {
            self.subject.is_gated
                && depth == 0
                && is_policy_name(name, self.subject.type_name)
                && text.contains(['{', '<', '('])
                && (name == "policy_data"
                    || ["\"Effect\"", "\"effect\""].iter().any(|key| text.contains(key))
                    || (JSON.parse)(text).is_none())
        };
        if !is_mentioned && !is_foreign() {
            return;
        } else if value.is_sensitive() && !self.subject.reveal {
            return self.push(Content::Opaque(Doubt::SecretPolicy, text.into()));
        }
        let notation = if text.trim_start().starts_with(['{', '[', '"']) { JSON } else { YAML };
        let document = (is_mentioned && depth < DEEPEST_STRING).then(|| (notation.parse)(text)).flatten();
        let first = self.found.len();
        if let Some(document) = &document {
            let root = View::root(document, Shape::dynamic());
            if root.text() != text {
                self.in_document(root, false, depth + 1);
            }
        }
        if self.found.len() == first {
            self.push(Content::Opaque(Doubt::UnreadablePolicy, text.into()));
        }
    }

    fn unknown(&mut self, value: View<'_>) {
        let shape = value.shape();
        // Without a schema, the keys of a map of policies look like attributes.
        let is_in_map_of_policies = shape.is_schemaless()
            && matches!(&self.descents[..], [.., map, _] if name(map).is_some_and(|map| map.ends_with("policies")));
        let is_likely = is_in_map_of_policies
            || may_hold_policy(last_name(&self.descents), shape, self.subject.type_name);
        // A block that is not written may be a `dynamic` one, which a plan leaves out.
        let is_providers = || {
            (shape.flags.computed || shape.is_schemaless())
                && shape.innermost().fields().is_empty()
                && (self.subject.setting)(&self.descents) == Setting::Unset
        };
        if !(shape.flags.computed_only() || (is_likely && is_providers())) {
            self.push(Content::Unknown { is_likely });
        }
    }
}
