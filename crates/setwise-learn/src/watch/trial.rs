//! Works out what a write would have led to under other rules: the result that Terraform would have
//! stored, the state after its next refresh, and the provider's plan from that state.

use std::collections::BTreeSet;
use std::sync::Arc;

use setwise_lifecycle::{Call, Lifecycle};
use setwise_model::{Arena, Shape, Step, View};
use setwise_reconcile::{Descent, check};
use setwise_rules::{Rule, Setting};
use setwise_wire::msgpack;

use super::calls::{Calls, Fields, Source};
use super::proposed::{normalized, proposed_new_state};
use super::secrets::Texts;
use super::{Applied, Provider, Reply, ResourceType, is_equal};
use crate::draft::{Draft, with_drafts};
use crate::search::{Comparison, Context, Evidence, Remainder, Trial, Update, Write};

/// A configured resource, with the rules that are in force for it.
pub(super) struct Subject<'a> {
    pub(super) resource: &'a ResourceType,
    pub(super) rules: Vec<Rule>,
    pub(super) config: Arena,
    pub(super) config_bytes: Vec<u8>,
    pub(super) is_legacy: bool,
}

impl Subject<'_> {
    pub(super) fn lifecycle(&self, drafts: &[Draft], only: Option<&str>) -> Option<Lifecycle> {
        let ResourceType { name, bare, .. } = self.resource;
        Lifecycle::new(Arc::clone(bare), name, &with_drafts(&self.rules, drafts, name, only)?).ok()
    }

    /// What the provider plans from a state, as Terraform would ask it. `reads` answers any Read.
    pub(super) async fn plan(
        &self,
        calls: &mut Calls<'_, impl Provider>,
        lifecycle: &Lifecycle,
        state: &Reply,
        reads: Source<'_>,
    ) -> Option<(Arena, Reply)> {
        let resource = self.resource;
        let prior = normalized(resource.view(&resource.decode(&state.state)?)).ok()?;
        let proposed = proposed_new_state(resource.view(&prior), resource.view(&self.config)).ok()?;
        let [prior_bytes, planned] =
            [&prior, &proposed].map(|value| msgpack::write(resource.view(value)).ok());
        let fields = Fields {
            prior: &prior_bytes?,
            planned: &planned?,
            config: &self.config_bytes,
            private: &state.private,
        };
        Some((prior, calls.make(lifecycle, Call::Plan, fields, reads).await?))
    }

    /// What a plan changes.
    pub(super) fn changes(
        &self,
        lifecycle: &Lifecycle,
        prior: &Arena,
        plan: &Reply,
        evidence: &Evidence<'_>,
    ) -> Option<Remainder> {
        let resource = self.resource;
        let planned = normalized(resource.view(&resource.decode(&plan.state)?)).ok()?;
        let changed = differing_attributes(resource.view(prior), resource.view(&planned));
        if changed.is_empty() {
            return Some(Remainder::default());
        }
        let mut remainder = self.compare(lifecycle, [prior, &planned], Comparison::Next, evidence);
        changed.iter().for_each(|attribute| remainder.ensure_visible(attribute));
        let is_changed =
            |path: &Vec<Step>| matches!(path.first(), Some(Step::Field(name)) if changed.contains(&**name));
        remainder.replaces = plan.requires_replace.iter().any(is_changed);
        Some(remainder)
    }

    fn compare(
        &self,
        lifecycle: &Lifecycle,
        sides: [&Arena; 2],
        comparison: Comparison,
        evidence: &Evidence<'_>,
    ) -> Remainder {
        let shape = shape_of(lifecycle, sides[0]);
        let config = View::root(&self.config, shape);
        let context = Context { comparison, evidence, config, is_legacy: self.is_legacy };
        Remainder::between(sides.map(|side| View::root(side, shape)), &context)
    }

    /// The top-level attributes in which Terraform would refuse this result.
    pub(super) fn violations(&self, planned: &Arena, result: &Arena) -> Option<BTreeSet<String>> {
        if self.is_legacy {
            return Some(BTreeSet::new());
        }
        let found = check(self.resource.view(planned), self.resource.view(result)).ok()?;
        let attributes = found.violations.iter().filter_map(|violation| {
            match found.trail.descents(violation.place).next() {
                Some(Descent::Field(name)) => Some(name.to_owned()),
                _ => None,
            }
        });
        Some(attributes.collect())
    }
}

/// The type's shape with the rules that hold for this resource.
fn shape_of<'l>(lifecycle: &'l Lifecycle, resource: &Arena) -> &'l Shape {
    let general = lifecycle.ruled();
    general.for_resource(&[View::root(resource, general)]).unwrap_or(general)
}

pub(super) fn differing_attributes<'a>(a: View<'a>, b: View<'a>) -> BTreeSet<String> {
    let differing = a.named().zip(b.children()).filter(|&((_, a), b)| !is_equal(a, b));
    differing.map(|((name, _), _)| name.to_owned()).collect()
}

/// A resource that has just been written, with all that has been seen of it since.
pub(super) struct Written<'a, P> {
    pub(super) subject: Subject<'a>,
    pub(super) calls: Calls<'a, P>,
    pub(super) write: Applied,
    /// The state before its refresh, the prior state and the plan, if it was an update.
    pub(super) update: Option<(Option<Arena>, Arena, Arena)>,
    /// The provider's answer to the last Read.
    pub(super) remote: Reply,
    pub(super) changing: BTreeSet<String>,
    pub(super) follow_prior: BTreeSet<String>,
    pub(super) texts: Texts,
}

impl<P: Provider> Written<'_, P> {
    /// What still differs under the drafts, if the API answers as it last did.
    pub(super) async fn under(&mut self, drafts: &[Draft], only: Option<&str>) -> Option<Remainder> {
        let lifecycle = self.subject.lifecycle(drafts, only)?;
        let (planned, stored) = self.replay(&lifecycle, drafts).await?;
        let result = self.subject.resource.decode(&stored.state)?;
        let violations = self.subject.violations(&planned, &result)?;
        if violations.is_empty() {
            return self.next_plan(&lifecycle, &stored).await;
        }
        let evidence = self.evidence(&lifecycle, &result);
        let mut remainder =
            self.subject.compare(&lifecycle, [&result, &planned], Comparison::Applied, &evidence);
        violations.iter().for_each(|attribute| remainder.ensure_visible(attribute));
        Some(remainder)
    }

    /// The plan and the result of the write, as they would have been.
    pub(super) async fn replay(&mut self, lifecycle: &Lifecycle, drafts: &[Draft]) -> Option<(Arena, Reply)> {
        let (write, config) = (&self.write, &self.subject.config_bytes[..]);
        let mut fields =
            Fields { prior: &write.prior, planned: &write.planned, config, private: &write.private };
        // Only `unknown` changes the result by way of the plan, so only then is the plan made again.
        let mut replanned = None;
        if drafts.iter().any(|draft| matches!(draft.settings[0], Setting::Unknown(_))) {
            replanned = Some(self.calls.make(lifecycle, Call::Plan, fields, Source::Replay(write)).await?);
        }
        if let Some(plan) = &replanned {
            (fields.planned, fields.private) = (&plan.state, &plan.private);
        }
        let mut stored = self.calls.make(lifecycle, Call::Apply, fields, Source::Replay(write)).await?;
        stored.private.clone_from(&write.result.private);
        Some((self.subject.resource.decode(fields.planned)?, stored))
    }

    /// What `terraform plan` would show, from this stored state.
    pub(super) async fn next_plan(&mut self, lifecycle: &Lifecycle, stored: &Reply) -> Option<Remainder> {
        let reads = Source::LastRead(&self.remote);
        let fields = Fields { prior: &stored.state, private: &stored.private, ..Fields::default() };
        let refreshed = self.calls.make(lifecycle, Call::Read, fields, reads).await?;
        let (prior, plan) = self.subject.plan(&mut self.calls, lifecycle, &refreshed, reads).await?;
        self.subject.changes(lifecycle, &prior, &plan, &self.evidence(lifecycle, &prior))
    }

    /// Reads the resource as the next refresh would, and returns the provider's own answer. `None` if the
    /// Read fails or finds nothing.
    pub(super) async fn read(&mut self, lifecycle: &Lifecycle, stored: &Reply) -> Option<(Reply, Arena)> {
        let fields = Fields { prior: &stored.state, private: &stored.private, ..Fields::default() };
        self.calls.make(lifecycle, Call::Read, fields, Source::Provider).await?;
        let reply = self.calls.last_read.take()?;
        let value = self.subject.resource.decode(&reply.state)?;
        Some((reply, value))
    }

    fn evidence(&self, lifecycle: &Lifecycle, resource: &Arena) -> Evidence<'_> {
        let shape = shape_of(lifecycle, resource);
        let view = |value| View::root(value, shape);
        let update = (self.update.as_ref()).map(|(stored, prior, planned)| {
            Update::new(stored.as_ref().map(view), view(prior), view(planned))
        });
        Evidence::Write(Write { update, changing: &self.changing, follow_prior: &self.follow_prior })
    }
}

impl<P: Provider> Trial for Written<'_, P> {
    fn allows(&self, draft: &Draft) -> bool {
        !self.texts.origins(&draft.quoted).is_secret
    }

    fn accepts(&mut self, drafts: &[Draft]) -> bool {
        self.subject.lifecycle(drafts, None).is_some()
    }

    async fn run(&mut self, drafts: &[Draft]) -> Option<Remainder> {
        self.under(drafts, None).await
    }
}
