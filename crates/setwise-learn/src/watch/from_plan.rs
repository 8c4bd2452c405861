//! Learns spellings from a plan alone, so that a diff which replaces its resource need not be applied once more.
//!
//! Nothing was written, so the evidence is that of `suggest`, with the provider's own Plan as the proof.
//! No state says yet what the configuration marks as sensitive, so no rule may repeat a text of it.

use super::calls::{Calls, Source};
use super::findings::{Finding, Occasion, StoredState, Verdict};
use super::secrets::Texts;
use super::trial::Subject;
use super::{Planned, Provider, Reply, ResourceType};
use crate::draft::Draft;
use crate::search::{Evidence, Remainder, Trial, narrow, search};

/// `None` unless spellings alone make the plan empty.
pub(super) async fn respellings(
    resource: &ResourceType,
    planned: Planned,
    provider: &impl Provider,
) -> Option<Finding> {
    let Planned { prior: state, config: config_bytes, private, plan } = planned;
    let prior = resource.decode(&state)?;
    let config = resource.decode(&config_bytes).filter(|config| !resource.view(config).holds_unknown())?;
    let mut texts = Texts::of_config(resource.view(&config));
    texts.add_secrets_of(resource.view(&prior));
    let subject =
        Subject { resource, rules: resource.rules_for(&prior), config, config_bytes, is_legacy: plan.legacy };
    let start = subject.changes(&subject.lifecycle(&[], None)?, &prior, &plan, &Evidence::OnePlan)?;
    let mut finding = Finding::new(resource, Occasion::PlanAlone, Some(&start), Vec::new(), &texts);
    let state = Reply { state, private, ..Reply::default() };
    let mut trial = Replanning { subject, calls: Calls::new(provider), state, texts };
    let (drafts, left) = search(&mut trial, start).await;
    if drafts.is_empty() || !left.is_settled() {
        return None;
    }
    let drafts = narrow(&mut trial, drafts, &left).await;
    finding.set_drafts(drafts, &trial.texts);
    finding.verdict = Verdict::Ended(StoredState::Settled);
    Some(finding)
}

/// Asks for the plan again, from the same refreshed state.
struct Replanning<'a, P> {
    subject: Subject<'a>,
    calls: Calls<'a, P>,
    state: Reply,
    texts: Texts,
}

impl<P: Provider> Trial for Replanning<'_, P> {
    fn allows(&self, draft: &Draft) -> bool {
        draft.spellings().is_some() && self.texts.origins(&draft.quoted).is_empty()
    }

    fn accepts(&mut self, drafts: &[Draft]) -> bool {
        self.subject.lifecycle(drafts, None).is_some()
    }

    async fn run(&mut self, drafts: &[Draft]) -> Option<Remainder> {
        let (lifecycle, reads) = (self.subject.lifecycle(drafts, None)?, Source::LastRead(&self.state));
        let (prior, plan) = self.subject.plan(&mut self.calls, &lifecycle, &self.state, reads).await?;
        self.subject.changes(&lifecycle, &prior, &plan, &Evidence::OnePlan)
    }
}
