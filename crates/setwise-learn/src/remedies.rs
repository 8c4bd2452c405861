//! The rules, other than spellings, that one difference gives a reason to try.

use std::collections::BTreeSet;

use setwise_model::{Builder, Kind, Node, Result, View, is_identifier, push_quoted};
use setwise_reconcile::Op;
use setwise_rules::{Rule, Setting, key_step};
use setwise_wire::json::{self, Style};
use setwise_zero::{Comparer, Lens};

use super::differences::Difference;
use super::{Evidence, rule};

const PLACEHOLDER_WORDS: [&str; 5] = ["redacted", "hidden", "masked", "sensitive", "secret"];
const PLACEHOLDER_MARKS: [char; 4] = ['*', '•', '●', '×'];
/// What servers call the elements that they add.
const SERVERS_NAMES: [&str; 4] = ["default", "builtin", "implicit", "system"];
/// Keys whose value differs from one object, or one read, to the next, and so is no default.
const VOLATILE_ENDINGS: [&str; 12] = [
    "id",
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

/// A rule to try.
#[derive(Clone)]
pub(super) struct Remedy {
    pub(super) rule: Rule,
    /// The keys that it may need, so that a value stays with its element.
    pub(super) keys: Vec<Rule>,
    pub(super) evidence: Evidence,
    pub(super) hides: String,
}

impl Remedy {
    pub(super) fn key(rule: Rule) -> Self {
        let hides = "Nothing. It says which element is which.".into();
        Self { rule, keys: Vec::new(), evidence: Evidence::Plain, hides }
    }
}

/// Those that hide least come first.
pub(super) fn remedies(difference: &Difference<'_>) -> Vec<Remedy> {
    let mut found = Found { difference, remedies: Vec::new() };
    let [api, configured] = difference.sides;
    match difference.op {
        Op::Move { .. } => {
            found.add(Setting::Ordered(false), Evidence::Likely, "A change of only the order.")
        }
        _ if api.is_null_or_zero() && configured.is_null_or_zero() && !difference.is_element => found.zero(),
        _ if configured.is_null() => found.unconfigured(),
        // To hide an element that the API lacks would be to hide a lost write.
        _ if difference.is_element && api.is_null() => found.unpaired(),
        _ => found.unreturned(),
    }
    found.remedies
}

struct Found<'d, 'a> {
    difference: &'d Difference<'a>,
    remedies: Vec<Remedy>,
}

impl Found<'_, '_> {
    fn add(&mut self, setting: Setting, evidence: Evidence, hides: &str) {
        self.add_at(self.difference.path(), setting, evidence, hides);
    }

    fn add_at(&mut self, path: String, setting: Setting, evidence: Evidence, hides: &str) {
        let difference = self.difference;
        let key = |&(length, sides): &(usize, [View<'_>; 2])| {
            let name = identifying(sides, difference.steps.get(length).map(String::as_str))?;
            Some(rule(difference.steps[..length].join("."), Setting::Key(vec![name])))
        };
        let keys = difference.collections.iter().filter_map(key).collect();
        self.remedies.push(Remedy { rule: rule(path, setting), keys, evidence, hides: hides.into() });
    }

    /// A configured element has no partner, perhaps only because too much of it differs.
    fn unpaired(&mut self) {
        let sides = self.difference.collections.last().map(|&(_, sides)| sides);
        if let Some(name) = sides.and_then(|sides| identifying(sides, None)) {
            self.remedies.push(Remedy::key(rule(self.difference.path(), Setting::Key(vec![name]))));
        }
    }

    fn zero(&mut self) {
        if !self.difference.is_vague() {
            self.add(
                Setting::ZeroDistinct(false),
                Evidence::Likely,
                "A change between unset and empty, 0 or false.",
            );
        }
    }

    /// The API has what the configuration lacks.
    fn unconfigured(&mut self) {
        let difference = self.difference;
        let api = difference.sides[0];
        let is_single_block = api.kind() == Kind::Object
            && (!difference.is_element
                || difference
                    .collections
                    .last()
                    .is_some_and(|(_, sides)| sides[0].shape().flags.at_most_one));
        let is_default = match difference.key {
            Some(key) => api.shape().is_schemaless() && api.is_scalar() && !is_volatile(key),
            None => is_single_block || !difference.is_element,
        };
        if difference.is_vague() {
            return;
        }
        if let Some(value) = literal(api).filter(|_| is_default) {
            self.add(Setting::Implied(value), Evidence::Likely, "A change between unset and this value.");
        }
        if let Some(key) = difference.key.filter(|key| !key.contains('*')) {
            let holder = difference.steps[..difference.steps.len() - 1].join(".");
            let hides = "These keys and their values, unless the configuration has them.";
            self.add_at(holder, Setting::Extra(vec![key.into()]), Evidence::Likely, hides);
        } else if let Some(description) = description(api).filter(|_| difference.is_element) {
            let is_named_so =
                api.any(&|part| SERVERS_NAMES.iter().any(|name| part.text().eq_ignore_ascii_case(name)));
            let hides = "Every element that matches, unless the configuration has it, whoever added it.";
            self.add(
                Setting::Ignore(description),
                if is_named_so { Evidence::Likely } else { Evidence::Possible },
                hides,
            );
        }
    }

    /// The API has something other than the configured value.
    fn unreturned(&mut self) {
        let difference = self.difference;
        let [api, configured] = difference.sides;
        let masked = "A change made elsewhere, while the API answers with this placeholder.";
        if api.kind() == Kind::String && configured.kind() == Kind::String {
            if is_placeholder(api.text()) {
                return self.add(Setting::Mask(api.text().into()), Evidence::Plain, masked);
            } else if api.text().is_empty() && !difference.is_vague() {
                let hides =
                    "The value's being emptied elsewhere, and any change while the API answers with nothing.";
                self.add(Setting::Mask("".into()), Evidence::Likely, hides);
            }
        }
        let is_never_returned =
            api.is_null_or_zero() && difference.column(0).iter().all(|value| value.is_null_or_zero());
        let is_one_word = !api.text().contains([' ', '\n', '"']);
        let is_partly_masked =
            is_one_word && api.text().contains("***") && !configured.text().contains("***");
        // A value that another element has is what drift often looks like too, as when one more rule is
        // opened to `*`. So it must be a flag or a secret, or the elements must have traded values.
        let is_a_siblings = || {
            let [returned, wanted] = [0, 1].map(|side| {
                let mut texts: Vec<&str> = difference.column(side).into_iter().map(View::text).collect();
                texts.sort_unstable();
                texts
            });
            let is_telling = api.kind() == Kind::Bool || api.shape().flags.sensitive || returned == wanted;
            api.is_scalar()
                && !configured.shape().flags.required
                && is_telling
                && wanted.contains(&api.text())
        };
        if !difference.is_vague()
            && !difference.is_element
            && (is_never_returned || is_partly_masked || is_a_siblings())
        {
            self.add(
                Setting::Local(true),
                Evidence::Likely,
                "Every change to it that is made outside Terraform.",
            );
        }
    }
}

fn is_placeholder(text: &str) -> bool {
    let word = text.trim_matches(|c: char| !c.is_alphanumeric());
    // A bare `secret` or `hidden` is an ordinary value.
    let is_marked_word = (word.len() < text.len() || word == "REDACTED")
        && text.len() <= 16
        && PLACEHOLDER_WORDS.iter().any(|known| word.eq_ignore_ascii_case(known));
    is_marked_word
        || (text.chars().count() >= 3
            && PLACEHOLDER_MARKS.iter().any(|&mark| text.chars().all(|c| c == mark)))
}

fn is_volatile(key: &str) -> bool {
    let start = key.rfind(|c: char| c.is_ascii_uppercase() || !c.is_ascii_alphanumeric()).unwrap_or(0);
    let last = key[start..].trim_start_matches(|c: char| !c.is_ascii_alphanumeric());
    !is_identifier(key) || VOLATILE_ENDINGS.iter().any(|ending| last.eq_ignore_ascii_case(ending))
}

/// The value as a rule would hold it, unless it has a secret or is too long to read.
fn literal(value: View<'_>) -> Option<String> {
    const LONGEST: usize = 400;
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
    let mut out = Builder::default();
    let root = configurable(&mut out, value)
        .ok()
        .filter(|_| !value.any(&|part| part.is_sensitive() && !part.is_null()))?;
    let json = json::to_string(View::root(&out.finish(root), value.shape()), Style::default());
    (json.len() <= LONGEST).then_some(json)
}

/// An element by all of its own scalars that are set, so that as few others match as can.
fn description(element: View<'_>) -> Option<String> {
    if !element.has_names() {
        return literal(element);
    }
    let mut entries = Vec::new();
    for (name, part) in element.named() {
        let holds_scalars = part.is_scalar() || (part.is_sequence() && part.children().all(View::is_scalar));
        let may_vary = part.shape().flags.output || (element.kind() == Kind::Map && is_volatile(name));
        if holds_scalars && !part.is_null_or_zero() && !may_vary {
            let mut entry = String::new();
            push_quoted(&mut entry, &key_step(name)?);
            entries.push(format!("{entry}:{}", literal(part)?));
        }
    }
    (!entries.is_empty()).then(|| format!("{{{}}}", entries.join(",")))
}

/// The attribute that best tells apart the elements of both sides, other than the one that differs.
fn identifying(sides: [View<'_>; 2], differing: Option<&str>) -> Option<String> {
    let first = sides[1]
        .children()
        .next()
        .filter(|element| element.has_names() && !sides[1].shape().flags.at_most_one)?;
    if first.kind() == Kind::Map && first.is_sensitive() {
        return None;
    }
    let identifies = |index: &usize| {
        let name = first.name(*index);
        let values = sides.map(|side| {
            let is_telling = |value: &View<'_>| {
                value.is_scalar() && !value.is_null_or_zero() && !value.shape().flags.sensitive
            };
            let fingerprint = |value: View<'_>| Comparer::default().fingerprint(Lens::MEANING, value);
            let distinct: BTreeSet<u64> = side
                .children()
                .filter_map(|element| element.get(name))
                .filter(is_telling)
                .map(fingerprint)
                .collect();
            (distinct.len() == side.count()).then_some(distinct)
        });
        differing != Some(name)
            && matches!(values, [Some(api), Some(configured)] if configured.is_subset(&api))
    };
    let best = (0..first.count())
        .rev()
        .filter(identifies)
        .max_by_key(|&index| (first.naming(index), first.child(index).shape().flags.required))?;
    key_step(first.name(best))
}
