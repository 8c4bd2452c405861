//! What one call of Terraform has to tell the user once it has ended.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use setwise::lifecycle::{Target, targets};
use tokio::task::JoinSet;

use crate::call::Job;
use crate::learn::Watcher;
use crate::run::{Outcome, RuleStatus};
use crate::{Note, RulesFile};

/// Locks a mutex even if it is poisoned. A panic leaves none of this crate's data half changed.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) struct Report {
    pub(crate) file: RulesFile,
    /// Under `setwise learn`.
    pub(crate) watcher: Option<Arc<Watcher>>,
    connected: AtomicBool,
    /// The positions of the rules that are for a provider of this call.
    in_use: Mutex<BTreeSet<usize>>,
    fired: Mutex<BTreeSet<usize>>,
    warnings: Mutex<Vec<Note>>,
    /// Why Terraform was turned away, which makes the call a failure of setwise's.
    refusal: Mutex<Option<Note>>,
    background: Mutex<JoinSet<()>>,
}

impl Report {
    pub(crate) fn new(Job { rules, watcher }: Job) -> Self {
        Self {
            file: rules,
            watcher: watcher.map(Arc::new),
            connected: AtomicBool::default(),
            in_use: Mutex::default(),
            fired: Mutex::default(),
            warnings: Mutex::default(),
            refusal: Mutex::default(),
            background: Mutex::default(),
        }
    }

    pub(crate) fn note_connected(&self) {
        self.connected.store(true, Ordering::Relaxed);
    }

    pub(crate) fn has_connected(&self) -> bool {
        self.connected.load(Ordering::Relaxed)
    }

    pub(crate) fn note_in_use(&self, rules: &[usize]) {
        locked(&self.in_use).extend(rules);
    }

    pub(crate) fn is_in_use(&self, rule: usize) -> bool {
        locked(&self.in_use).contains(&rule)
    }

    pub(crate) fn note_fired(&self, rules: &[usize]) {
        locked(&self.fired).extend(rules);
    }

    pub(crate) fn have_fired(&self, rules: &[usize]) -> bool {
        let fired = locked(&self.fired);
        rules.iter().all(|rule| fired.contains(rule))
    }

    pub(crate) fn warn(&self, warning: Note) {
        let mut warnings = locked(&self.warnings);
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    pub(crate) fn take_warnings(&self) -> Vec<Note> {
        std::mem::take(&mut locked(&self.warnings))
    }

    pub(crate) fn refuse(&self, reason: Note) {
        locked(&self.refusal).get_or_insert(reason);
    }

    pub(crate) fn take_refusal(&self) -> Option<Note> {
        locked(&self.refusal).take()
    }

    /// Starts work that the call waits for after Terraform has ended, unless a signal has come.
    pub(crate) fn background(&self, work: impl Future<Output = ()> + Send + 'static) {
        locked(&self.background).spawn(work);
    }

    pub(crate) fn take_background(&self) -> JoinSet<()> {
        std::mem::take(&mut locked(&self.background))
    }

    /// What became of each rule.
    pub(crate) fn outcome(&self) -> Outcome {
        if self.watcher.is_some() && targets(&self.file.rules).next().is_none() {
            return Outcome::Watched;
        }
        let status = |rule: usize| {
            if locked(&self.fired).contains(&rule) {
                RuleStatus::Fired
            } else if self.is_in_use(rule) {
                RuleStatus::Idle
            } else {
                RuleStatus::ForAnotherProvider
            }
        };
        let rules = targets(&self.file.rules).enumerate().map(|(rule, target)| (place(target), status(rule)));
        Outcome::Served { file: self.file.path.to_string_lossy().into(), rules: rules.collect() }
    }
}

fn place(Target { resource, path, .. }: Target<'_>) -> String {
    if path.is_empty() { resource.into() } else { format!("{resource}.{path}") }
}
