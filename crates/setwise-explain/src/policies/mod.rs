//! Finds where an IAM-style policy allows more than before, and which policies cannot be judged.
//!
//! # Guarantees
//!
//! - A changed policy is shown to allow nothing new, or is reported as wider, or as unjudged.
//! - Each policy is judged against its own earlier version, and no other. Nothing is known of other
//!   policies, or of which actions exist.
//! - A secret policy is never judged, since the answer would tell something about it.
//!
//! The work on a policy is at most a fixed multiple of its length.

mod coverage;
mod find;
mod names;
mod statement;
mod widening;
mod wildcards;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use setwise_model::{Kind, View};
use setwise_reconcile::{Descent, Diff, Entry, Op};

pub use widening::Widening;

use crate::expressions::Setting;
use crate::secrets::Secrets;
use crate::{Action, Doubt, Unjudged};
use coverage::{Judge, shown_parts};
use find::{Content, Finder, Found, is_blank};
use names::{is_attachment, is_description};
use statement::Policy;
use widening::Parts;

/// The resource whose policies are judged.
pub(crate) struct Subject<'s, 'a> {
    pub(crate) type_name: &'s str,
    /// Before and after.
    pub(crate) sides: [View<'a>; 2],
    pub(crate) action: Action,
    /// Whether a gate depends on the answer. Only then are these reported too: the policies of a created
    /// or destroyed resource, which a reader sees anyway, and those that are encoded or attached
    /// elsewhere.
    pub(crate) is_gated: bool,
    pub(crate) reveal: bool,
    pub(crate) secrets: &'s Secrets,
    /// What the configuration has for an attribute.
    pub(crate) setting: &'s dyn Fn(&[Descent<'_>]) -> Setting,
}

#[derive(Default)]
pub(crate) struct Judgement {
    pub(crate) widenings: Vec<Widening>,
    pub(crate) unjudged: BTreeSet<Unjudged>,
}

/// Whether a text, if it is JSON, holds statements. A firewall's rules have a `Statement` too, but no `Effect`.
pub(crate) fn is_policy(text: &str) -> bool {
    text.contains("\"Statement\"") && text.contains("\"Effect\"")
}

fn name<'a>(descent: &Descent<'a>) -> Option<&'a str> {
    if let Descent::Field(name) | Descent::Key(name) = descent { Some(name) } else { None }
}

/// The innermost attribute. A map's key is not one.
fn last_name<'a>(descents: &[Descent<'a>]) -> &'a str {
    descents
        .iter()
        .rev()
        .filter(|descent| !matches!(descent, Descent::Key(_)))
        .find_map(name)
        .unwrap_or_default()
}

impl<'a> Subject<'_, 'a> {
    /// The top-level attribute on the way, unless even the resource's keys are secret.
    fn attribute(&self, descents: &[Descent<'a>]) -> &'a str {
        let is_hidden = self.sides.iter().any(|side| side.is_sensitive() && side.kind() == Kind::Map);
        descents.first().and_then(name).filter(|_| self.reveal || !is_hidden).unwrap_or_default()
    }

    /// The two values that `descents` lead to.
    fn descend(&self, descents: &[Descent<'a>]) -> Option<[View<'a>; 2]> {
        descents.iter().try_fold(self.sides, |[old, new], descent| match *descent {
            Descent::Field(name) | Descent::Key(name) => Some([old.get(name)?, new.get(name)?]),
            Descent::Index(index) => Some([old.child(index), new.child(index)]),
            Descent::Element { sides: [old, new], positions: (from, to) } => {
                Some([old.child(from?), new.child(to?)])
            }
        })
    }

    /// Judges the policies that the real changes of the resource touch.
    pub(crate) fn judge(&self, diff: &Diff<'a>) -> Judgement {
        let mut judgement = Judgement::default();
        if !self.is_gated && self.sides.iter().any(|side| side.is_null()) {
            return judgement;
        }
        let (mut finder, mut versions) = (Finder::new(self), [Vec::new(), Vec::new()]);
        if self.is_gated && self.action == Action::CreateAndForget {
            // The old object keeps its policies, so all of the new one's come on top.
            self.compare_all([Vec::new(), finder.find(self.sides[1], &[])], &mut judgement);
            return judgement;
        }
        // Objects that were searched already, by where their fields lie.
        let (mut whole_policies, mut holders) = (HashSet::new(), HashMap::new());
        let mut descents = Vec::new();
        let matters = |entry: &&Entry<'a>| {
            entry.noise.is_none() || self.may_be_configured(diff, entry) || self.may_lose_deny(entry)
        };
        for entry in diff.entries.iter().filter(matters) {
            descents.clear();
            descents.extend(diff.trail.descents(entry.place));
            let mut sides = [entry.before, entry.after];
            // The change lies inside a policy that is written as an object, not as a string.
            if let Some(depth) = self.policy_around(&descents)
                && let Some(policy) = self.descend(&descents[..depth])
            {
                if !whole_policies.insert(policy.map(|side| side.node().start())) {
                    continue;
                }
                descents.truncate(depth);
                sides = policy;
            } else if matches!(entry.op, Op::Move { .. }) {
                continue;
            }
            let [old, mut new] = sides.map(|side| finder.find(side, &descents));
            let has_text = |side: View<'_>| side.kind() == Kind::String && !is_blank(side.text());
            if self.is_gated
                && new.is_empty()
                && old.iter().any(|found| found.may_be_policy() && found.location.is_empty())
                && has_text(sides[1])
            {
                // What takes a policy's place is not known to allow nothing.
                judgement.doubt(self.attribute(&descents), Doubt::UnreadablePolicy);
            }
            if sides[1].is_unknown() && (!old.is_empty() || has_text(sides[0])) {
                // The old value says more than the attribute's name does: `ssl_policy`, for example,
                // holds only a word.
                let was_policy = old.iter().any(|found| !matches!(found.content, Content::Unknown { .. }));
                new.iter_mut().for_each(|found| found.content = Content::Unknown { is_likely: was_policy });
            }
            if self.is_gated
                && !old.iter().chain(&new).any(Found::may_be_policy)
                && let Some(depth) = self.reattached(&descents)
                && let Some([_, holder]) = self.descend(&descents[..depth])
            {
                let holds_policy = holders.entry((depth, holder.node().start()));
                let search = || finder.find(holder, &descents[..depth]).iter().any(Found::may_be_policy);
                if *holds_policy.or_insert_with(search) {
                    judgement.doubt(self.attribute(&descents), Doubt::ReattachedPolicy);
                }
            }
            versions[0].extend(old);
            versions[1].extend(new);
        }
        self.compare_all(versions, &mut judgement);
        judgement
    }

    /// If the descents lead into the statements or the version of a policy, how many lead to the policy.
    fn policy_around(&self, descents: &[Descent<'a>]) -> Option<usize> {
        descents.iter().position(|descent| name(descent) == Some("Statement")).or_else(|| {
            let (last, outer) = descents.split_last()?;
            let has_statements = |[_, new]: [View<'_>; 2]| new.get("Statement").is_some();
            (name(last) == Some("Version") && self.descend(outer).is_some_and(has_statements))
                .then_some(outer.len())
        })
    }

    /// Whether a replacement leaves to the provider an attribute that held a `Deny`, which goes with the
    /// old object.
    fn may_lose_deny(&self, entry: &Entry<'a>) -> bool {
        self.is_gated
            && self.action.replaces()
            && entry.after.is_unknown()
            && entry.before.any(&|part| part.is_scalar() && part.text().contains("Deny"))
    }

    /// Whether an unknown that the review shows as the provider's noise could come from the configuration
    /// after all.
    fn may_be_configured(&self, diff: &Diff<'a>, entry: &Entry<'a>) -> bool {
        let setting = || (self.setting)(&diff.trail.descents(entry.place).collect::<Vec<_>>());
        self.is_gated
            && entry.after.is_unknown()
            && entry.after.shape().flags.optional
            && setting() >= Setting::Derived
    }

    /// If a change here may make the policies beside it apply to someone else, how many of the
    /// descents lead to the block or resource that holds them.
    fn reattached(&self, descents: &[Descent<'a>]) -> Option<usize> {
        let (top, last) = (descents.first().and_then(name)?, last_name(descents));
        let depth = descents.iter().rposition(|descent| matches!(descent, Descent::Field(_)))?;
        let is_only_renamed = matches!(top, "name" | "name_prefix" | "path");
        match () {
            () if is_description(top) => None,
            () if self.action.replaces() && !is_only_renamed => Some(0),
            () => (is_attachment(last) || (depth > 0 && last == "name")).then_some(depth),
        }
    }

    fn compare_all(&self, [old, new]: [Vec<Found<'a>>; 2], judgement: &mut Judgement) {
        let held_policy: HashSet<(&str, &str)> = old
            .iter()
            .filter(|found| found.may_be_policy())
            .map(|found| (found.attribute, found.name))
            .collect();
        let mut places: BTreeMap<(&str, &[usize]), [Vec<&Found<'_>>; 2]> = BTreeMap::new();
        let mut unknown = HashSet::new();
        for (side, found) in old.iter().map(|found| (0, found)).chain(new.iter().map(|found| (1, found))) {
            if !matches!(found.content, Content::Unknown { .. }) {
                places.entry((found.attribute, &found.place)).or_default()[side].push(found);
            } else if side == 1
                && (found.may_be_policy() || held_policy.contains(&(found.attribute, found.name)))
            {
                unknown.insert(found.attribute);
                judgement.doubt(found.attribute, Doubt::UnknownPolicy);
            }
        }
        for ((attribute, _), versions) in places {
            let [old, new] = without_unchanged(versions);
            for index in 0..old.len().max(new.len()) {
                // A policy that seems gone may live on in the unknown one, which trips the gate anyway.
                if index < new.len() || !unknown.contains(attribute) {
                    self.compare([old.get(index).copied(), new.get(index).copied()], judgement);
                }
            }
        }
    }

    /// A policy that is new or gone is compared with an empty one.
    fn compare(&self, versions: [Option<&Found<'_>>; 2], judgement: &mut Judgement) {
        let Some(Found { attribute, location, .. }) = versions[1].or(versions[0]) else { return };
        let empty = Policy::default();
        let policies = versions.map(|found| match found.map(|found| &found.content) {
            None => Ok(&empty),
            Some(Content::Readable(policy)) => Ok(policy),
            Some(Content::Opaque(doubt, _)) => Err(*doubt),
            Some(Content::Unknown { .. }) => Err(Doubt::UnknownPolicy),
        });
        let (old, new) = match policies {
            [Ok(old), Ok(new)] => (old, new),
            [_, Err(doubt)] | [Err(doubt), _] => return judgement.doubt(attribute, doubt),
        };
        if old.unread != new.unread {
            judgement.doubt(attribute, Doubt::UnreadablePolicy);
        }
        let mut judge = Judge::for_policies_of(old.size() + new.size());
        let texts = |texts: Vec<String>| texts.iter().map(|text| self.secrets.text(text)).collect();
        let shown = |parts: Parts| parts.into_iter().map(|(name, values)| (name, texts(values))).collect();
        for (statement, number, uncovered) in judge.widenings(old, new) {
            let has_others = if statement.denies { old } else { new }.statements.len() > 1;
            judgement.widenings.push(Widening {
                attribute: (*attribute).into(),
                location: (!location.is_empty()).then(|| self.secrets.text(location)),
                number,
                sid: statement.sid.as_ref().map(|sid| self.secrets.text(sid)),
                lifts_deny: statement.denies,
                parts: shown(uncovered.parts),
                conditions: texts(uncovered.conditions),
                statement: shown(shown_parts(statement, |_, _| has_others)),
            });
        }
        if judge.is_spent() {
            judgement.doubt(attribute, Doubt::IntricatePolicy);
        }
    }
}

impl Judgement {
    fn doubt(&mut self, attribute: &str, doubt: Doubt) {
        self.unjudged.insert(Unjudged { attribute: attribute.into(), doubt });
    }
}

/// The old and the new policies of one place, without those that both have.
fn without_unchanged<'f, 'a>([mut old, mut new]: [Vec<&'f Found<'a>>; 2]) -> [Vec<&'f Found<'a>>; 2] {
    let mut surplus: HashMap<&Content, isize, ahash::RandomState> = HashMap::default();
    old.iter().for_each(|found| *surplus.entry(&found.content).or_default() -= 1);
    new.iter().for_each(|found| *surplus.entry(&found.content).or_default() += 1);
    for (side, sign) in [(&mut old, -1), (&mut new, 1)] {
        side.retain(|found| {
            let left = surplus.get_mut(&found.content).filter(|left| left.signum() == sign);
            left.map(|left| *left -= sign).is_some()
        });
    }
    [old, new]
}
