//! One resource type with its rules.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use setwise_model::{Arena, Result, Shape, View};
use setwise_reconcile::prefer_remote_zeros;
use setwise_rules::{Fit, Rule};
use setwise_zero::Comparer;

use crate::calls::{Input, Question};
use crate::values::{CONTENT, Value, alters_state};
use crate::{Call, Encoded, Next, Request, batches, exchange};

/// One resource type with its rules. Clones share everything, and any number of threads may use
/// one at once.
#[derive(Clone)]
pub struct Lifecycle {
    compiled: Arc<Compiled>,
    /// How many imported or moved states with each fingerprint have not been read yet.
    imports: Arc<Mutex<HashMap<u64, usize, ahash::RandomState>>>,
}

/// A type's schema, without rules and with those that hold for one resource.
#[derive(Clone)]
pub(crate) struct Compiled {
    pub(crate) type_name: Arc<str>,
    pub(crate) bare: Arc<Shape>,
    /// With the rules for every resource of the type, and a table of those with `only`.
    merged: Arc<Shape>,
    /// All the rules that were given.
    pub(crate) file: Arc<[Rule]>,
    /// The positions of those that hold for this type: first those without `only`, in order.
    for_type: Arc<[usize]>,
    /// The positions of the rules with `only` that hold for this resource.
    only: Vec<usize>,
}

impl Compiled {
    pub(crate) fn new(bare: Arc<Shape>, type_name: Arc<str>, rules: &[Rule]) -> Result<Self> {
        let mut merged = Shape::clone(&bare);
        prefer_remote_zeros(&mut merged);
        let holds = setwise_rules::merge(&mut merged, rules, Some(&type_name), Fit::ManyTypes)?;
        let mut for_type: Vec<usize> = (0..holds.len()).filter(|&rule| holds[rule]).collect();
        for_type.sort_by_key(|&rule| !rules[rule].only.is_empty());
        let (merged, for_type) = (Arc::new(merged), for_type.into());
        Ok(Self { type_name, bare, merged, file: rules.into(), for_type, only: Vec::new() })
    }

    /// The shape with the rules that hold for this resource.
    pub(crate) fn ruled(&self) -> &Shape {
        self.merged.with_rules_at(&self.only).unwrap_or(&self.merged)
    }

    /// The rules for the resource that `sides` are versions of.
    pub(crate) fn for_sides(&self, sides: &[&Value]) -> Result<Self> {
        let sides: Vec<View<'_>> = sides.iter().map(|side| View::root(side, &self.merged)).collect();
        self.with_only(self.merged.rules_for_resource(&sides))
    }

    /// It fails if two of these rules contradict each other.
    fn with_only(&self, only: Vec<usize>) -> Result<Self> {
        self.merged.with_rules_at(&only)?;
        Ok(Self { only, ..self.clone() })
    }

    /// The positions of the rules that hold for this resource.
    pub(crate) fn positions(&self) -> impl Iterator<Item = usize> {
        let general = self.for_type.iter().take_while(|&&rule| self.file[rule].only.is_empty());
        general.chain(&self.only).copied()
    }

    /// Whether a rule holds for this resource, or may once the answer to a Read or a create identifies it.
    pub(crate) fn may_act_on(&self, question: &Question) -> bool {
        let may_identify =
            question.call == Call::Read || (question.call == Call::Apply && question.prior.is_none());
        self.positions().next().is_some() || (may_identify && !self.for_type.is_empty())
    }

    /// A view of a resource's value, with the rules that hold for it.
    pub(crate) fn view<'a>(&'a self, value: &'a Arena) -> View<'a> {
        View::root(value, self.ruled())
    }

    fn handles(&self, call: Call) -> bool {
        let has_batches = batches::apply_to(call, &self.merged);
        let has_only = self.for_type.last().is_some_and(|&rule| !self.file[rule].only.is_empty());
        match call {
            Call::Validate => has_batches,
            Call::Read => has_batches || has_only || alters_state(&self.merged),
            Call::Plan | Call::Apply => !self.for_type.is_empty(),
        }
    }
}

impl Lifecycle {
    /// Merges the rules into a type's shape. They may be for many types: one that does not name this
    /// type exactly is skipped if the type lacks its path.
    pub fn new(bare: Arc<Shape>, type_name: &str, rules: &[Rule]) -> Result<Self> {
        Ok(Self {
            compiled: Arc::new(Compiled::new(bare, type_name.into(), rules)?),
            imports: Arc::default(),
        })
    }

    /// The type's shape without rules.
    pub fn bare(&self) -> &Arc<Shape> {
        &self.compiled.bare
    }

    /// The type's shape with its rules merged in. `Shape::for_resource` adds those with `only`.
    pub fn ruled(&self) -> &Arc<Shape> {
        &self.compiled.merged
    }

    /// The positions of the rules that hold for this type.
    pub fn rules(&self) -> &[usize] {
        &self.compiled.for_type
    }

    /// Warnings about the rules for this type that are risky or have no effect.
    pub fn warnings(&self) -> Vec<String> {
        setwise_rules::warnings(&self.compiled.merged)
    }

    /// Whether any rule can act on such a call. If not, the host can forward it unread.
    pub fn handles(&self, call: Call) -> bool {
        self.compiled.handles(call)
    }

    /// Begins one call of Terraform's.
    pub fn begin(&self, request: &Request<'_>) -> Next {
        let (question, fault) = match Question::decode(request, &self.compiled.bare) {
            Ok(question) => (question, None),
            Err(error) => (Question::new(request.call), Some(error)),
        };
        let (rules, fault) = match self.rules_for(&question) {
            Ok(rules) => (rules, fault),
            Err(error) => (Arc::clone(&self.compiled), Some(error)),
        };
        let input = Input {
            follows_import: request.call == Call::Read
                && question.prior.as_ref().is_some_and(|prior| self.take_import(prior)),
            is_first_plan: request.is_first_plan,
            lacks_prior: request.prior.is_missing(),
            question,
            fault,
        };
        exchange::start(rules, input)
    }

    /// The rules for one resource. They go by its prior state if it has one, so that all of its plans
    /// agree, and else by its configuration.
    fn rules_for(&self, question: &Question) -> Result<Arc<Compiled>> {
        let (rules, merged) = (&self.compiled, &self.compiled.merged);
        let rules = match (&question.prior, question.config.as_ref().or(question.planned.as_ref())) {
            (Some(prior), _) => rules.for_sides(&[prior]),
            (None, Some(config)) => {
                rules.with_only(merged.rules_for_new_resource(View::root(config, merged)))
            }
            (None, None) => rules.with_only(Vec::new()),
        };
        rules.map(Arc::new)
    }

    /// Notes a state that `ImportResourceState` or `MoveResourceState` returned.
    ///
    /// Terraform reads it next. Its empty attributes only mean "not read yet", so that Read lets the
    /// provider fill them.
    pub fn note_import(&self, state: Encoded<'_>) {
        // The Read that follows warns of a state that cannot be decoded.
        if let Ok(Some(state)) = state.decode(&self.compiled.bare) {
            *self.imports().entry(self.fingerprint(&state)).or_default() += 1;
        }
    }

    /// Whether this state was noted as imported, which it then no longer is.
    fn take_import(&self, state: &Arena) -> bool {
        let mut imports = self.imports();
        let noted = if imports.is_empty() { None } else { imports.remove_entry(&self.fingerprint(state)) };
        imports.extend(noted.filter(|&(_, count)| count > 1).map(|(state, count)| (state, count - 1)));
        noted.is_some()
    }

    fn imports(&self) -> MutexGuard<'_, HashMap<u64, usize, ahash::RandomState>> {
        self.imports.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// It does not tell null from zero, since Terraform may turn one into the other on the way.
    fn fingerprint(&self, state: &Arena) -> u64 {
        Comparer::default().fingerprint(CONTENT, View::root(state, &self.compiled.bare))
    }
}

impl fmt::Debug for Lifecycle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lifecycle").field("type_name", &self.compiled.type_name).finish_non_exhaustive()
    }
}
