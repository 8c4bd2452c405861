//! Collects the values that plans mark as sensitive, as the byte strings to search for.

use std::collections::{BTreeSet, HashSet};

use setwise_model::{Kind, Shape, Type, View, limits};
use setwise_wire::plan::{Resource, without_keys};

use super::{SHORTEST, documents, encodings, escapes};
use crate::inputs::ScannedPlan;
use crate::{Failure, map_all};

/// Of a longer secret only the middle is searched for, which keeps the automaton small.
const LONGEST: usize = 64;
/// A line of a secret that is one word of this length, as in a PEM key, is searched for by
/// itself: YAML and templates indent it.
const SHORTEST_LINE: usize = 40;
/// The most levels of nested documents or encodings that are opened to find the secrets in them.
const DEEPEST: usize = 4;

#[derive(Default)]
pub(super) struct Needles {
    pub(super) all: BTreeSet<Vec<u8>>,
    bytes: usize,
}

impl Needles {
    /// From every part of a plan, changed or not.
    pub(super) fn add_plan(&mut self, scanned: &ScannedPlan<'_>) -> Result<(), Failure> {
        let (plan, input) = (&scanned.plan, scanned.input);
        let variables = plan.configuration.for_each_secret(|value| self.add_values([value.marked(true)]));
        variables.map_err(|error| input.fails(error))?;
        let may_hold_one = |resource: &&Resource<'_>| {
            resource.change.has_marks() || scanned.schema(resource).is_some_and(|known| known.has_secrets)
        };
        let listed = plan.resources.iter().map(|(_, resource)| resource);
        let marked: Vec<_> =
            listed.chain(&plan.prior).chain(&plan.invocations).filter(may_hold_one).collect();
        let found = map_all(&marked, |resource| {
            // What cannot be read may hold a secret that others copy, even if it is not shown.
            let read = scanned
                .read(resource)
                .map_err(|error| input.fails_at(&without_keys(&resource.address), &error))?;
            let mut own = Self::default();
            own.add_values(read.sides());
            Ok(own)
        });
        for own in found {
            own?.all.iter().for_each(|needle| self.insert(needle));
        }
        // A plan's values have null for a write-only attribute, but its configuration has the literal.
        let mut searched = HashSet::new();
        for (_, resource) in &plan.resources {
            if let Some(known) = scanned.schema(resource).filter(|known| known.has_write_only)
                && searched.insert(without_keys(&resource.address))
                && let Ok(Some(expressions)) = plan.configuration.expressions(&resource.address)
            {
                self.add_write_only(View::root(expressions, Shape::dynamic()), &known.shape);
            }
        }
        let outputs = plan.outputs.iter().map(|(name, change)| (&**name, change));
        let earlier = plan.prior_secrets.iter().map(|change| ("of the prior state", change));
        for (name, change) in outputs.chain(earlier).filter(|(_, change)| change.has_marks()) {
            let values = change.values(Shape::dynamic(), None);
            let values = values.map_err(|error| input.fails_at(&format!("output {name}"), &error))?;
            self.add_values([&values.before, &values.after].map(|value| View::root(value, Shape::dynamic())));
        }
        self.check_size().map_err(|error| input.fails(error))
    }

    pub(super) fn check_size(&self) -> setwise_model::Result<()> {
        if self.bytes > limits::SECRET_BYTES {
            return Err(limits::exceeded("secret size", limits::SECRET_BYTES, "bytes"));
        }
        Ok(())
    }

    pub(super) fn add_values<'v>(&mut self, values: impl IntoIterator<Item = View<'v>>) {
        let mut secrets = HashSet::default();
        values.into_iter().for_each(|value| collect(value, false, &mut secrets));
        secrets.into_iter().for_each(|secret| self.add(secret, 0));
    }

    /// `written` is what the configuration has for a place: expressions, blocks of them, or a literal.
    fn add_write_only(&mut self, written: View<'_>, shape: &Shape) {
        let written = written.get("constant_value").unwrap_or(written);
        if shape.flags.write_only {
            return self.add_values(written.get("references").is_none().then_some(written.marked(true)));
        }
        for (index, child) in written.children().enumerate() {
            let field = written.has_names().then(|| shape.slot(written.name(index))).flatten();
            if let Some(inner) = field.map(|slot| shape.child(slot)).or(shape.member()) {
                self.add_write_only(child, inner);
            }
        }
    }

    fn add(&mut self, secret: &str, depth: usize) {
        let secret = secret.trim();
        if secret.len() < SHORTEST {
            return;
        }
        let is_one_word = |line: &&str| line.len() >= SHORTEST_LINE && !line.contains(' ');
        let line = secret.lines().map(str::trim).find(is_one_word);
        let unindented = escapes::without_indents(secret.as_bytes()).filter(|text| text.len() >= SHORTEST);
        for text in
            [Some(secret.as_bytes()), line.map(str::as_bytes), unindented.as_deref()].into_iter().flatten()
        {
            let start = text.len().saturating_sub(LONGEST) / 2;
            self.insert(&text[start..text.len().min(start + LONGEST)]);
        }
        if depth < DEEPEST {
            if let Some(decoded) = encodings::decoded(secret) {
                self.add(&decoded, depth + 1);
                // HTTP's basic authentication is `user:password` in base64.
                let login = decoded.split_once(':').filter(|_| !decoded.contains([' ', '/', '\n']));
                login.into_iter().for_each(|(_, password)| self.add(password, depth + 1));
            }
            self.add_parts(secret, depth + 1);
        }
    }

    fn add_parts(&mut self, document: &str, depth: usize) {
        // One part may be found in several ways, and each is opened in turn.
        let mut seen = HashSet::new();
        documents::for_each_leaf(document, &mut |leaf| {
            if leaf.text.len() < SHORTEST {
                return;
            }
            if leaf.may_be_secret() {
                if seen.insert(leaf.text.to_owned()) {
                    self.add(leaf.text, depth);
                }
            } else if depth < DEEPEST && leaf.text.contains(' ') {
                self.add_parts(leaf.text, depth + 1);
            }
        });
    }

    /// Adds a secret to search for. Once the limit is passed the review will fail, so no more are kept.
    fn insert(&mut self, needle: &[u8]) {
        if self.bytes <= limits::SECRET_BYTES && self.all.insert(needle.to_vec()) {
            self.bytes += needle.len();
        }
    }
}

/// One secret marks a whole set of blocks, so most of what such a set holds is no secret. A
/// variable or an output is marked as a whole on purpose, and is read as a dynamic value.
fn collect<'v>(value: View<'v>, in_marked_set: bool, found: &mut HashSet<&'v str, ahash::RandomState>) {
    let may_be_set = value.kind() == Kind::Set
        || (value.kind() == Kind::List && matches!(value.shape().ty, Type::Untyped));
    let is_marked_set = value.is_sensitive() && may_be_set && value.children().any(View::has_names);
    let in_marked_set = (in_marked_set || is_marked_set) && !value.shape().flags.sensitive;
    if value.is_scalar() && value.is_sensitive() && !in_marked_set {
        found.insert(value.text());
    }
    value.children().for_each(|child| collect(child, in_marked_set, found));
}
