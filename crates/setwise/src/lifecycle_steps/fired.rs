//! Which rules made a difference to a call.

use setwise_reconcile::lifecycle::is_equal;

use super::{Answer, Encoded, Lifecycle, Outcome, Request};

impl Lifecycle {
    /// The positions of the rules without which [`Self::before`], or [`Self::after`] if there is an
    /// answer, would come out otherwise. Where rules only repeat each other, it is all of the type's.
    ///
    /// It replays the call once for each rule of the type, so ask only after one that changed something.
    pub fn fired(&self, request: &Request<'_>, answer: Option<&Answer<'_>>) -> Vec<usize> {
        let replay = |lifecycle: &Self| match answer {
            Some(answer) => lifecycle.after(request, answer),
            None => lifecycle.before(request),
        };
        let outcome = replay(self);
        if outcome.changes_nothing() {
            return Vec::new();
        }
        let rivals =
            self.rivals.get_or_init(|| self.applied.iter().map(|&rule| self.without(rule)).collect());
        let is_needed = |rival: &Option<Self>| {
            rival.as_ref().is_none_or(|rival| !self.amount_to_one(&outcome, &replay(rival)))
        };
        let needed: Vec<usize> = self
            .applied
            .iter()
            .zip(rivals)
            .filter(|(_, rival)| is_needed(rival))
            .map(|(&rule, _)| rule)
            .collect();
        if needed.is_empty() { self.applied.clone() } else { needed }
    }

    /// `None` if another rule rests on this one.
    fn without(&self, rule: usize) -> Option<Self> {
        let mut rules = self.rules.clone();
        rules.rules.remove(rule);
        Self::around(self.bare.clone(), &self.type_name, &rules).ok()
    }

    /// The order of a set's elements is no difference.
    fn amount_to_one(&self, a: &Outcome, b: &Outcome) -> bool {
        let read = |bytes: Option<&[u8]>| self.read(Encoded::msgpack(bytes?)).ok().flatten();
        let is_one = |(a, b): (Option<&[u8]>, Option<&[u8]>)| {
            a == b || read(a).zip(read(b)).is_some_and(|(a, b)| is_equal(a.root().0, b.root().0))
        };
        a.private == b.private && a.values().into_iter().zip(b.values()).all(is_one)
    }
}
