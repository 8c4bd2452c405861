//! Finds the rules that would end the changes of one plan, for a user who has only the plan.
//!
//! # Guarantees
//!
//! - One plan cannot tell the API's doing from an edit or from drift. So a rule is live only if it is a
//!   spelling that loses no meaning, and any other is commented out.
//! - Each rule was replayed through `refresh`, and removes a change that would stay without it.
//! - Nothing is offered for values that a reader would call different, or for an element that may be an
//!   intruder's.

use std::collections::{BTreeMap, HashMap};
use std::pin::pin;
use std::sync::Arc;
use std::task::{Context as Task, Poll, Waker};

use setwise_explain::{Secrets, Update, UpdatedType, Updates};
use setwise_model::{Result, Shape, View};
use setwise_reconcile::{prefer_remote_zeros, refresh};
use setwise_rules::{Fit, Setting, merge, to_toml};

use crate::draft::{Draft, share_questions, with_drafts};
use crate::identity::identities;
use crate::search::{Comparison, Context, Evidence, Remainder, Trial, narrow, search};
use crate::{Addition, amend, printable};

/// The most addresses that are named above one rule.
const MOST_NAMED: usize = 3;
/// The most compiled shapes that are cached for the other resources of a type.
const MOST_SHAPES: usize = 16;

/// The rules that are suggested for a plan, and the changes that remain.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Suggestions {
    /// The rules, by type and path.
    pub rules: Vec<Suggestion>,
    /// The changes that no rule here explains.
    pub real: Vec<RealChange>,
    /// All of it as a rules file, in which presumed rules are commented out. It has no header, so it
    /// can be added to the end of another.
    pub file: String,
}

/// One rule.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Suggestion {
    /// The rule, as a table of a rules file.
    pub toml: String,
    /// The resources in which it ends a change.
    pub addresses: Vec<String>,
    /// What it hides from then on, as a sentence.
    pub hides: String,
    /// An edit or drift would look the same, so it must not be used unless the change is known to come
    /// back after each apply.
    pub is_presumed: bool,
}

/// A resource that still changes under the rules.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RealChange {
    /// Its address.
    pub address: String,
    /// The attributes that change; none if it is created or destroyed, or has no schema.
    pub attributes: Vec<String>,
}

/// One rule, with what it hides and the resources that need it.
struct Found {
    addition: Addition,
    hides: String,
    addresses: Vec<String>,
}

/// The rules for the changing resources of some plans.
pub fn suggest(Updates { types, others, secrets }: Updates) -> Result<Suggestions> {
    let mut real: Vec<RealChange> =
        others.into_iter().map(|address| RealChange { address, attributes: Vec::new() }).collect();
    // By the rule's text and whether it is presumed.
    let mut found: BTreeMap<(String, bool), Found> = BTreeMap::new();
    for UpdatedType { name, shape: mut bare, is_sdk, resources } in types {
        bare.set_zero_distinct(false);
        prefer_remote_zeros(&mut bare);
        let mut shapes = Shapes { type_name: &name, bare: Arc::new(bare), compiled: HashMap::new() };
        for update in &resources {
            let (drafts, attributes) =
                Replay { shapes: &mut shapes, update, is_sdk, secrets: &secrets }.rules();
            if !attributes.is_empty() {
                real.push(RealChange { address: update.address.clone(), attributes });
            }
            let [api, planned] =
                [&update.values.before, &update.values.after].map(|side| View::root(side, &shapes.bare));
            let only = identities(planned, api).first().map(|identity| identity.to_json());
            for draft in drafts {
                let addition = draft.addition(&name, only.as_deref(), "In one plan");
                let text = to_toml(std::slice::from_ref(&addition.rule))?;
                let entry = found.entry((text, addition.question.is_some()));
                let rule = entry.or_insert(Found { addition, hides: draft.hides, addresses: Vec::new() });
                rule.addresses.push(update.address.clone());
            }
        }
    }
    real.sort_by(|a, b| a.address.cmp(&b.address));
    let (mut rules, mut additions) = (Vec::new(), Vec::new());
    for ((toml, is_presumed), Found { mut addition, hides, addresses }) in found {
        // Rules that are tied to several resources become one, and their `only` names them all.
        if addition.rule.only.is_empty() {
            addition.comments.insert(0, format!("For {}.", listed(&addresses)));
        }
        additions.push(addition);
        rules.push(Suggestion { toml, addresses, hides, is_presumed });
    }
    let mut file = amend("", &additions)?.text;
    list_real_changes(&real, &mut file);
    Ok(Suggestions { rules, real, file })
}

fn listed(addresses: &[String]) -> String {
    match addresses.split_at(addresses.len().min(MOST_NAMED)) {
        (named, []) => named.join(", "),
        (named, more) => format!("{} and {} more", named.join(", "), more.len()),
    }
}

fn list_real_changes(real: &[RealChange], file: &mut String) {
    if real.is_empty() {
        return;
    }
    file.extend((!file.is_empty()).then_some('\n'));
    file.push_str("# No rule explains these, so they are taken to be real changes:\n");
    for RealChange { address, attributes } in real {
        let colon = if attributes.is_empty() { "" } else { ": " };
        file.extend(["#   ", &printable(address), colon, &printable(&attributes.join(", ")), "\n"]);
    }
    file.push_str("# If one comes back after each apply, `setwise learn -- tofu apply` can find out why.\n");
}

/// One type under the rules that have been tried on it.
struct Shapes<'a> {
    type_name: &'a str,
    bare: Arc<Shape>,
    /// By the text of the drafts. `None` if they do not fit.
    compiled: HashMap<String, Option<Arc<Shape>>>,
}

impl Shapes<'_> {
    fn under(&mut self, drafts: &[Draft]) -> Option<Arc<Shape>> {
        if drafts.is_empty() {
            return Some(Arc::clone(&self.bare));
        } else if self.compiled.len() > MOST_SHAPES {
            self.compiled.clear();
        }
        let compile = || {
            let (rules, mut shape) =
                (with_drafts(&[], drafts, self.type_name, None)?, Shape::clone(&self.bare));
            merge(&mut shape, &rules, Some(self.type_name), Fit::OneType).ok().map(|_| Arc::new(shape))
        };
        let text = drafts.iter().map(Draft::text).collect::<Option<String>>()?;
        self.compiled.entry(text).or_insert_with(compile).clone()
    }
}

/// Stores the planned value, reads the API's through the rules, and compares again.
struct Replay<'a, 's> {
    shapes: &'a mut Shapes<'s>,
    update: &'a Update,
    is_sdk: bool,
    secrets: &'a Secrets,
}

impl Replay<'_, '_> {
    /// The rules to offer, and the paths that change in spite of them.
    fn rules(mut self) -> (Vec<Draft>, Vec<String>) {
        let Some(start) = self.replay(&[]) else { return Default::default() };
        let (mut drafts, mut left) = without_waiting(search(&mut self, start));
        // If there is also a real change, the other differences are as likely to be real, so only the
        // sure rules are kept.
        if !left.is_settled() || self.was_edited(&drafts) {
            drafts.retain(|draft| draft.question.is_none());
            let Some(without_questions) = self.replay(&drafts).or_else(|| self.replay(&[])) else {
                return Default::default();
            };
            left = without_questions;
        }
        let mut drafts = without_waiting(narrow(&mut self, drafts, &left));
        share_questions(&mut drafts, true);
        (drafts, left.visible.into_keys().collect())
    }

    /// Whether the stored state shows that the configuration was edited where a presumed rule would act.
    /// SDKv2's shows nothing, since it holds the API's answer.
    fn was_edited(&self, drafts: &[Draft]) -> bool {
        let Some(stored) = self.update.stored.as_ref().filter(|_| !self.is_sdk) else { return false };
        let sides = [stored, &self.update.values.after].map(|side| View::root(side, &self.shapes.bare));
        let edited = self.compare(sides).attributes();
        drafts.iter().any(|draft| draft.question.is_some() && edited.contains(draft.attribute()))
    }

    fn replay(&mut self, drafts: &[Draft]) -> Option<Remainder> {
        let shape = self.shapes.under(drafts)?;
        let [api, planned] =
            [&self.update.values.before, &self.update.values.after].map(|side| View::root(side, &shape));
        let stored = refresh(planned, api).ok()?.value;
        Some(self.compare([View::root(&stored, &shape), planned]))
    }

    fn compare(&self, sides: [View<'_>; 2]) -> Remainder {
        let context = Context {
            comparison: Comparison::Saved,
            evidence: &Evidence::OnePlan,
            config: sides[1],
            is_legacy: self.is_sdk,
        };
        Remainder::between(sides, &context)
    }
}

impl Trial for Replay<'_, '_> {
    fn allows(&self, draft: &Draft) -> bool {
        // A placeholder stands where a secret does, so the plan marks it as one.
        let is_mask = matches!(draft.settings[0], Setting::Mask(_));
        let written = if is_mask { Some(draft.path.clone()) } else { draft.text() };
        !written.iter().chain(&draft.quoted).any(|text| self.secrets.appear_in(text))
    }

    fn accepts(&mut self, drafts: &[Draft]) -> bool {
        self.shapes.under(drafts).is_some()
    }

    async fn run(&mut self, drafts: &[Draft]) -> Option<Remainder> {
        self.replay(drafts)
    }
}

/// Runs a future that never waits. The search waits only for a provider, and a [`Replay`] has none.
fn without_waiting<T>(future: impl Future<Output = T>) -> T {
    match pin!(future).poll(&mut Task::from_waker(Waker::noop())) {
        Poll::Ready(done) => done,
        Poll::Pending => unreachable!("a replay makes no call"),
    }
}
