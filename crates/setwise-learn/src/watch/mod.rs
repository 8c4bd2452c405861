//! Watches what a provider answers straight after a write, when nobody else has touched the object.
//!
//! After each Apply the result is compared with the plan, the object is read again, and the provider is
//! asked for the next plan. If anything differs, the object is read a few more times, and the search then
//! runs against the provider's own Plan.
//!
//! # Guarantees
//!
//! - It makes no write: a [`Query`] is a Read or a Plan.
//! - A difference that ends while it is watched earns no rule.
//! - A resource gets rules only if with all of them its result is consistent and its next plan empty.
//!
//! A resource without differences costs one Read and one Plan.

mod calls;
mod findings;
mod from_plan;
mod lesson;
mod observe;
mod probe;
mod proposed;
mod secrets;
mod trial;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use setwise_model::{Arena, Result, Shape, Step, View};
use setwise_rules::{Fit, Rule, from_json, merge};
use setwise_wire::{Catalog, msgpack};
use setwise_zero::{Comparer, Lens, Outputs};

pub use findings::Findings;
pub use lesson::Lesson;

/// The provider process that made a write, and a clock.
pub trait Provider: Sync {
    /// Makes one call straight to the provider, without rules. `None` if it fails, is deferred or takes
    /// too long.
    fn ask(&self, query: Query<'_>) -> impl Future<Output = Option<Reply>> + Send;

    /// Lets this much time pass.
    fn pause(&self, time: Duration) -> impl Future<Output = ()> + Send;
}

/// A call that changes nothing. Values are MessagePack.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "the fields are those of the plugin protocol")]
pub enum Query<'a> {
    /// `ReadResource`
    Read { state: &'a [u8], private: &'a [u8] },
    /// `PlanResourceChange`
    Plan { prior: &'a [u8], proposed: &'a [u8], config: &'a [u8], private: &'a [u8] },
}

/// A successful answer to Read, Plan or Apply.
#[derive(Clone, Default)]
pub struct Reply {
    /// The new or planned state, in MessagePack.
    pub state: Vec<u8>,
    /// The provider's private data.
    pub private: Vec<u8>,
    /// `requires_replace`
    pub requires_replace: Vec<Vec<Step>>,
    /// `legacy_type_system`, which SDKv2 sets.
    pub legacy: bool,
}

/// An Apply that succeeded, as Terraform saw it. Values are MessagePack.
#[derive(Clone, Default)]
pub struct Applied {
    /// `prior_state`
    pub prior: Vec<u8>,
    /// `planned_state`
    pub planned: Vec<u8>,
    /// `config`
    pub config: Vec<u8>,
    /// `planned_private`
    pub private: Vec<u8>,
    /// The answer.
    pub result: Reply,
}

/// A Plan that succeeded, as Terraform saw it. Values are MessagePack.
#[derive(Clone, Default)]
pub struct Planned {
    /// `prior_state`
    pub prior: Vec<u8>,
    /// `config`
    pub config: Vec<u8>,
    /// `prior_private`
    pub private: Vec<u8>,
    /// The answer.
    pub plan: Reply,
}

/// What is learned during one Terraform command. Any number of tasks may use it at once.
pub struct Learner {
    rules: Vec<Rule>,
    wait: Duration,
    findings: Mutex<Findings>,
}

/// One resource type, with the rules that are in force for it and what was seen of its resources.
pub struct ResourceType {
    name: String,
    bare: Arc<Shape>,
    /// With the rules, to find those whose `only` holds.
    ruled: Shape,
    rules: Vec<Rule>,
    /// The positions of the rules without `only`.
    general: Vec<usize>,
    /// By the fingerprint of a refreshed state, the state as it was stored.
    stored: Mutex<HashMap<u64, Vec<u8>>>,
    /// By the fingerprint of a planned update, the configuration that it was planned from.
    configs: Mutex<HashMap<u64, Vec<u8>>>,
}

impl Learner {
    /// `rules_json` are the rules in force. An object that differs is read again for as long as `wait`.
    pub fn new(rules_json: &str, wait: Duration) -> Result<Self> {
        Ok(Self { rules: from_json(rules_json)?, wait, findings: Mutex::default() })
    }

    /// Compiles a type from its block of schema JSON.
    pub fn resource_type(&self, name: &str, block_json: &str) -> Result<ResourceType> {
        let (_, bare) = Catalog::scan(block_json)?.select(Some(name))?;
        let mut ruled = bare.clone();
        let rules: Vec<Rule> = self.rules.iter().filter(|rule| rule.is_for(name)).cloned().collect();
        merge(&mut ruled, &rules, Some(name), Fit::ManyTypes)?;
        let general = (0..rules.len()).filter(|&index| rules[index].only.is_empty()).collect();
        let (stored, configs) = Default::default();
        Ok(ResourceType { name: name.into(), bare: Arc::new(bare), ruled, rules, general, stored, configs })
    }

    /// Watches a resource after a write. Call it for every Apply, at once, and run the calls side by side.
    /// Its first query is a Read, which should come before anything that depends on the resource is applied.
    pub async fn after_apply(&self, resource: &ResourceType, applied: Applied, provider: &impl Provider) {
        locked(&self.findings).note_write();
        if let Some(finding) = observe::after_apply(resource, applied, provider, self.wait).await {
            locked(&self.findings).add(finding);
        }
    }

    /// Looks for respelled values in a plan. What it finds counts only if the command then writes nothing,
    /// since a write shows more.
    pub async fn after_plan(&self, resource: &ResourceType, planned: Planned, provider: &impl Provider) {
        if let Some(finding) = from_plan::respellings(resource, planned, provider).await {
            locked(&self.findings).add(finding);
        }
    }

    /// All that has been found.
    pub fn take_findings(&self) -> Findings {
        std::mem::take(&mut locked(&self.findings))
    }
}

impl ResourceType {
    /// Notes one of Terraform's Reads. The state before a refresh can show that a change is an edit.
    pub fn note_read(&self, stored: &[u8], refreshed: &[u8]) {
        if let Some(refreshed) = self.decode(refreshed) {
            locked(&self.stored).insert(self.fingerprint(&refreshed), stored.to_vec());
        }
    }

    /// Notes one of Terraform's Plans, and says whether it changes an existing resource. Only a Plan's
    /// configuration has had the resource's own `ignore_changes` applied to it.
    pub fn note_plan(&self, planned: &Planned) -> bool {
        let Some((prior, plan)) = self.decode(&planned.prior).zip(self.decode(&planned.plan.state)) else {
            return false;
        };
        let is_change = !is_equal(self.view(&prior), self.view(&plan));
        if is_change {
            locked(&self.configs).insert(self.fingerprint(&plan), planned.config.clone());
        }
        is_change
    }

    /// `None` for null, and for what cannot be read.
    fn decode(&self, bytes: &[u8]) -> Option<Arena> {
        msgpack::read(bytes, &self.bare).ok().filter(|value| self.view(value).has_names())
    }

    fn view<'a>(&'a self, value: &'a Arena) -> View<'a> {
        View::root(value, &self.bare)
    }

    /// It does not tell null from zero, since Terraform may turn one into the other on the way.
    fn fingerprint(&self, value: &Arena) -> u64 {
        Comparer::default().fingerprint(Lens { outputs: Outputs::All, ..Lens::MEANING }, self.view(value))
    }

    /// The rules in force for one resource, without their `only`.
    fn rules_for(&self, resource: &Arena) -> Vec<Rule> {
        let mut positions = self.ruled.rules_for_resource(&[View::root(resource, &self.ruled)]);
        positions.extend(&self.general);
        positions.sort_unstable();
        positions.into_iter().map(|index| Rule { only: Vec::new(), ..self.rules[index].clone() }).collect()
    }
}

/// Whether Terraform sees no difference.
fn is_equal<'a>(a: View<'a>, b: View<'a>) -> bool {
    Comparer::default().same(Lens::EXACT, a, b)
}

/// A task that panicked has left nothing half done in these.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
