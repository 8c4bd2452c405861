//! Finds the rules that *fired* in a call: those without which it would have come out otherwise.
//!
//! The call is replayed without a group of rules. If that changes the result, the group is halved.
//! So `k` fired rules among `n` cost about `k log n` replays, and idle rules cost one.

use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;

use setwise_rules::Rule;

use crate::calls::{self, Decision, Input};
use crate::exchange::poll;
use crate::lifecycle::Compiled;
use crate::provider::{Log, Provider};

/// A finished call.
pub(crate) struct Record {
    pub(crate) rules: Arc<Compiled>,
    pub(crate) input: Input,
    pub(crate) log: Log,
    pub(crate) decision: Decision,
}

impl Record {
    pub(crate) fn fired(&self, known: &dyn Fn(usize) -> bool) -> Vec<usize> {
        let mut fired = self.log.batching_rules.clone();
        fired.retain(|&rule| !known(rule));
        if !self.changed_nothing() {
            let mut suspects: Vec<usize> = self.rules.positions().filter(|&rule| !known(rule)).collect();
            suspects.sort_unstable();
            self.search(&suspects, &mut fired);
        }
        fired.sort_unstable();
        fired.dedup();
        fired
    }

    /// Whether Terraform got the provider's own answer to its own request.
    fn changed_nothing(&self) -> bool {
        let (bare, request) = (&self.rules.bare, &self.input.question);
        let own = self.log.entries.iter().find(|(asked, _)| asked.equals(request, bare));
        own.is_some_and(|(_, reply)| self.decision.equals(&Decision::passing(Arc::clone(reply)), bare))
    }

    /// Returns whether `group` holds a rule that fired. Rules that repeat each other fire together.
    fn search(&self, group: &[usize], fired: &mut Vec<usize>) -> bool {
        if group.is_empty() || self.is_the_same_without(group) {
            return false;
        }
        let (first, second) = group.split_at(group.len() / 2);
        if first.is_empty() || !(self.search(first, fired) | self.search(second, fired)) {
            fired.extend(group);
        }
        true
    }

    fn is_the_same_without(&self, group: &[usize]) -> bool {
        let Compiled { bare, type_name, file, .. } = &*self.rules;
        let mut others: Vec<usize> =
            self.rules.positions().filter(|rule| group.binary_search(rule).is_err()).collect();
        others.sort_unstable();
        let others: Vec<_> =
            others.iter().map(|&rule| Rule { only: Vec::new(), ..file[rule].clone() }).collect();
        // If the other rules do not compile, one of them depends on one of these.
        Compiled::new(Arc::clone(bare), Arc::clone(type_name), &others).is_ok_and(|fewer| {
            let mut provider = Provider::replaying(&fewer, &self.input, self.log.clone());
            let replayed = poll(pin!(calls::attempt(&mut provider)));
            matches!(replayed, Poll::Ready(Ok(decision)) if decision.equals(&self.decision, bare))
        })
    }
}
