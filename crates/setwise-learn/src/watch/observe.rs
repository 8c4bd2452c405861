//! Watches one resource after a write: reads it, waits for it to settle, searches for rules, and verifies
//! them.

use std::collections::BTreeSet;
use std::time::Duration;

use setwise_model::{Arena, Builder};
use setwise_wire::msgpack;

use super::calls::Calls;
use super::findings::{Finding, Occasion, StoredState, Verdict};
use super::secrets::Texts;
use super::trial::{Subject, Written, differing_attributes};
use super::{Applied, Provider, Reply, ResourceType, locked, probe};
use crate::draft::Draft;
use crate::identity::{Identity, identities};
use crate::search::{Remainder, narrow, search};

/// `None` if nothing differs, or the write was a delete.
pub(super) async fn after_apply(
    resource: &ResourceType,
    write: Applied,
    provider: &impl Provider,
    wait: Duration,
) -> Option<Finding> {
    let (planned, result) = (resource.decode(&write.planned)?, resource.decode(&write.result.state)?);
    let prior = resource.decode(&write.prior);
    let planned_from =
        prior.as_ref().and_then(|_| locked(&resource.configs).get(&resource.fingerprint(&planned)).cloned());
    let is_known = |config: &Vec<u8>| {
        resource.decode(config).is_some_and(|config| !resource.view(&config).holds_unknown())
    };
    let config_bytes = planned_from.filter(is_known).unwrap_or_else(|| write.config.clone());
    let config = resource.decode(&config_bytes)?;
    let subject = Subject {
        resource,
        rules: resource.rules_for(&result),
        config,
        config_bytes,
        is_legacy: write.result.legacy,
    };
    let update = prior.map(|prior| {
        let stored = locked(&resource.stored).get(&resource.fingerprint(&prior)).cloned();
        (stored.and_then(|stored| resource.decode(&stored)), prior, planned.clone())
    });
    let mut texts = Texts::of_config(resource.view(&subject.config));
    texts.add_secrets_of(resource.view(&result));
    update.iter().for_each(|(_, prior, _)| texts.add_prior(resource.view(prior)));
    let inconsistent = subject.violations(&planned, &result)?;
    let written = Written {
        subject,
        calls: Calls::new(provider),
        remote: write.result.clone(),
        write,
        update,
        changing: BTreeSet::new(),
        follow_prior: BTreeSet::new(),
        texts,
    };
    Watch { written, planned, result, inconsistent, first: None }.run(wait).await
}

/// One second, then twice as long each time, until `wait` is used up.
fn pauses(wait: Duration) -> Vec<Duration> {
    let (mut pauses, mut left, mut next) = (Vec::new(), wait, Duration::from_secs(1));
    while !left.is_zero() {
        pauses.push(next.min(left));
        (left, next) = (left.saturating_sub(next), next.saturating_mul(2));
    }
    pauses
}

struct Watch<'a, P> {
    written: Written<'a, P>,
    planned: Arena,
    result: Arena,
    /// The top-level attributes in which Terraform refuses the result.
    inconsistent: BTreeSet<String>,
    first: Option<FirstLook>,
}

/// The first Read that succeeded, and what differed then.
struct FirstLook {
    remote: Arena,
    remainder: Remainder,
}

impl<P: Provider> Watch<'_, P> {
    async fn run(mut self, wait: Duration) -> Option<Finding> {
        let mut latest = self.look().await;
        if latest.as_ref().is_some_and(Remainder::is_settled) {
            return None;
        }
        for pause in pauses(wait) {
            self.written.calls.provider.pause(pause).await;
            latest = self.look().await;
            if latest.as_ref().is_some_and(Remainder::is_settled) {
                break;
            }
        }
        let mut finding = self.finding(latest.as_ref()).await;
        finding.verdict = match latest {
            None => Verdict::Unwatched,
            // It could not be read at first, and nothing was ever seen to differ.
            Some(latest) if latest.is_settled() && finding.places.is_empty() => return None,
            Some(latest) if latest.is_settled() => Verdict::Passed,
            Some(_) if self.was_only_slow() => Verdict::Passed,
            Some(latest) => self.find_rules(latest, &mut finding).await,
        };
        Some(finding)
    }

    /// Reads the resource, and asks for the next plan under the rules in force.
    async fn look(&mut self) -> Option<Remainder> {
        let resource = self.written.subject.resource;
        let (lifecycle, stored) =
            (self.written.subject.lifecycle(&[], None)?, self.written.write.result.clone());
        let (reply, remote) = self.written.read(&lifecycle, &stored).await?;
        let earlier = resource.decode(&self.written.remote.state)?;
        let mut changed = differing_attributes(resource.view(&earlier), resource.view(&remote));
        // A result need not be the API's answer. One that Terraform refuses is.
        changed.retain(|attribute| self.first.is_some() || self.inconsistent.contains(attribute));
        self.written.changing.extend(changed);
        self.take_answer(reply, &remote)?;
        let remainder = self.written.under(&[], None).await?;
        if self.first.is_none() {
            self.first = Some(FirstLook { remote, remainder: remainder.outline() });
        }
        Some(remainder)
    }

    /// Keeps a Read's answer for the trials. An attribute that matched the plan at first and has changed
    /// since was changed by something else, such as another resource, so its first answer is kept.
    fn take_answer(&mut self, mut reply: Reply, remote: &Arena) -> Option<()> {
        let resource = self.written.subject.resource;
        self.written.texts.add_secrets_of(resource.view(remote));
        if let Some(first) = &self.first {
            let (differed, earlier) = (first.remainder.attributes(), resource.view(&first.remote));
            let mut out = Builder::sized_for(earlier);
            let root = out.rebuild(resource.view(remote), |out, slot, value| {
                let is_watched = value.shape().flags.computed_only() || differed.contains(earlier.name(slot));
                out.copy(if is_watched { value } else { earlier.child(slot) })
            });
            reply.state = msgpack::write(resource.view(&out.finish(root.ok()?))).ok()?;
        }
        self.written.remote = reply;
        Some(())
    }

    /// Whether the result broke the plan only because the API had not yet shown the write.
    fn was_only_slow(&self) -> bool {
        let subject = &self.written.subject;
        let breaks_plan = |remote: &Arena| {
            subject
                .violations(&self.planned, remote)
                .is_some_and(|found| !found.is_disjoint(&self.inconsistent))
        };
        let last = subject.resource.decode(&self.written.remote.state);
        self.first.as_ref().is_some_and(|first| breaks_plan(&first.remote))
            && last.is_some_and(|last| !breaks_plan(&last))
    }

    /// The finding, as yet without rules.
    async fn finding(&mut self, latest: Option<&Remainder>) -> Finding {
        // An inconsistent result can be told without a Read.
        let unread = match self.first.is_none() && !self.inconsistent.is_empty() {
            true => self.written.under(&[], None).await,
            false => None,
        };
        let first = self.first.as_ref().map(|first| &first.remainder);
        let seen = latest.filter(|latest| !latest.is_settled()).or(first).or(unread.as_ref());
        let occasion = match (self.inconsistent.is_empty(), self.written.update.is_none()) {
            (true, _) => Occasion::NextPlan,
            (false, is_create) => Occasion::InconsistentResult { is_create },
        };
        let subject = &self.written.subject;
        let names = identities(subject.resource.view(&subject.config), subject.resource.view(&self.result));
        Finding::new(subject.resource, occasion, seen, names, &self.written.texts)
    }

    async fn find_rules(&mut self, start: Remainder, finding: &mut Finding) -> Verdict {
        let (mut probes, mut start) = (Vec::new(), start);
        probes.append(&mut start.probes);
        let (mut drafts, mut left) = search(&mut self.written, start).await;
        probes.append(&mut left.probes);
        // Only a rule that is missing or has a question can gain from more Reads.
        let is_doubted = |path: &str| {
            left.visible.contains_key(path)
                || drafts.iter().any(|draft| draft.path == path && draft.question.is_some())
        };
        probes.retain(|probe| is_doubted(&probe.path));
        self.written.follow_prior = probe::following_prior(&self.written, probes).await;
        if !self.written.follow_prior.is_empty()
            && let Some(start) = self.written.under(&[], None).await
        {
            (drafts, left) = search(&mut self.written, start).await;
        }
        if !left.is_settled() {
            return Verdict::Unended(Finding::places(&left, &self.written.texts));
        }
        let drafts = narrow(&mut self.written, drafts, &left).await;
        let Some(stored_state) = self.prove(&drafts).await else {
            return Verdict::Unended(finding.places.clone());
        };
        for (identity, _, can_tie) in &mut finding.identities {
            *can_tie = self.can_tie(&drafts, identity, stored_state).await;
        }
        finding.set_drafts(drafts, &self.written.texts);
        Verdict::Ended(stored_state)
    }

    /// Tries the drafts against a new Read, whose answer may depend on the state that they would have stored.
    /// Also tells what they make of the state that Terraform did store.
    async fn prove(&mut self, drafts: &[Draft]) -> Option<StoredState> {
        let lifecycle = self.written.subject.lifecycle(drafts, None)?;
        let stored = self.written.write.result.clone();
        let stored_state = match self.written.next_plan(&lifecycle, &stored).await? {
            plan if plan.is_settled() => StoredState::Settled,
            plan if plan.replaces => StoredState::IsReplacedOnce,
            _ => StoredState::IsUpdatedOnce,
        };
        let (_, stored) = self.written.replay(&lifecycle, drafts).await?;
        let (reply, remote) = self.written.read(&lifecycle, &stored).await?;
        self.take_answer(reply, &remote)?;
        self.written.under(drafts, None).await?.is_settled().then_some(stored_state)
    }

    /// Whether the drafts still work with this `only`.
    async fn can_tie(&mut self, drafts: &[Draft], identity: &Identity, stored_state: StoredState) -> bool {
        if !drafts.iter().any(Draft::hides_a_value) {
            return true;
        } else if identity.is_configured() {
            return self
                .written
                .under(drafts, Some(&identity.to_json()))
                .await
                .is_some_and(|left| left.is_settled());
        }
        // The next apply would make an object with another id.
        let is_tainted = self.written.update.is_none() && !self.inconsistent.is_empty();
        !is_tainted && stored_state != StoredState::IsReplacedOnce
    }
}
