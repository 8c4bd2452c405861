//! The lines of one resource, one group, one output or one action.

use setwise_explain::{Attention, Invocation, Item, Output, Resource, Review};
use setwise_reconcile::Op;
use setwise_report::{Attribute, Change, Differences};

use crate::OutputStyle;
use crate::addresses::shortened;
use crate::changes::{list_changes, list_doubts, list_rows_of, show_context};
use crate::findings::{self, on_policies, on_values};
use crate::markdown::Sentence;
use crate::page::{Mark, Page, Tone, WIDTH};
use crate::relations::{is_shown_elsewhere, list_effects};
use crate::remarks::{in_plan, mark, remarks};
use crate::value::list_whole;

/// What is shown as one: a resource, or a group.
pub(crate) struct Section<'r> {
    pub(crate) members: Vec<&'r Resource>,
    pub(crate) attention: Attention,
}

/// In the review's order. With `all`, each member of a group stands alone.
pub(crate) fn sections(review: &Review, style: OutputStyle) -> Vec<Section<'_>> {
    let of_item = |item: &Item| {
        let section = |members: &[usize]| Section {
            members: members.iter().map(|&index| &review.resources[index]).collect(),
            attention: item.attention,
        };
        item.members.chunks(if style.all { 1 } else { item.members.len() }).map(section).collect::<Vec<_>>()
    };
    review.items.iter().flat_map(of_item).collect()
}

impl<'r> Section<'r> {
    pub(crate) fn of_drift(drift: &'r Resource) -> Self {
        Self { members: vec![drift], attention: Attention::Ordinary }
    }

    /// What holds for all of its members.
    pub(crate) fn remarks(&self, review: &Review) -> Vec<Sentence> {
        let mut shared = remarks(review, self.members[0]);
        for member in &self.members[1..] {
            if !shared.is_empty() {
                let own = remarks(review, member);
                shared.retain(|remark| own.contains(remark));
            }
        }
        shared
            .extend((self.attention == Attention::Unusual).then(|| Sentence::of("unlike the other changes")));
        shared
    }

    pub(crate) fn lines(&self, review: &Review, style: OutputStyle) -> String {
        let (mut page, first) = (Page::new(style), self.members[0]);
        let remarks = self.remarks(review);
        let heading = match self.members.len() {
            1 => first.address.clone(),
            count => format!("{count} resources with the same change"),
        };
        page.line(0, mark(first.action)).put(Tone::Heading, &heading);
        put_remarks(&mut page, &remarks, first.action.destroys());
        if self.members.len() > 1 {
            self.list_group(&mut page, review, &remarks);
            list_effects(&mut page, review, &self.members);
            return page.finish();
        }
        show_context(&mut page, 0, &first.context);
        findings::list(&mut page, 1, on_policies(first));
        let is_listed = style.all || !is_shown_elsewhere(review, first);
        if is_listed && !list_if_whole(&mut page, &first.differences) {
            if let Some(explanation) = first.verdict.explanation().filter(|_| first.bearing.is_none()) {
                page.line(1, Mark::NONE).plain(explanation);
            }
            list_changes(&mut page, 1, &first.differences);
        }
        findings::list(&mut page, 1, on_values(first));
        list_effects(&mut page, review, &self.members);
        page.finish()
    }

    /// Lists the members, each with its own remarks, and then their shared changes once. Their noise is
    /// left out.
    fn list_group(&self, page: &mut Page, review: &Review, shared: &[Sentence]) {
        let first = self.members[0];
        let has_one_context = self.members.iter().all(|member| context(member).eq(context(first)));
        let own_remarks = |member: &Resource| {
            let mut own = remarks(review, member);
            own.retain(|remark| !shared.contains(remark));
            own
        };
        let has_same_policies = self.members.iter().all(|member| on_policies(member).eq(on_policies(first)));
        let own_findings = |member: &'r Resource| {
            on_policies(member).filter(move |_| !has_same_policies).chain(on_values(member))
        };
        let is_plain = |member: &&'r Resource| {
            own_findings(member).next().is_none()
                && own_remarks(member).is_empty()
                && (has_one_context || context(member).next().is_none())
        };
        let (plain, apart): (Vec<&Resource>, Vec<&Resource>) =
            self.members.iter().copied().partition(is_plain);
        if has_one_context {
            show_context(page, 0, &first.context);
        }
        if !plain.is_empty() {
            let names = shortened(plain.iter().map(|member| &*member.address), first.action.destroys());
            page.line(1, Mark::NONE).wrapped(
                1,
                Tone::Heading,
                ", ",
                names.iter().flat_map(|name| pieces(name)),
            );
        }
        for member in apart {
            page.line(1, Mark::NONE).put(Tone::Heading, &member.address);
            put_remarks(page, &own_remarks(member), member.action.destroys());
            if !has_one_context {
                show_context(page, 1, &context(member).cloned().collect::<Vec<_>>());
            }
            findings::list(page, 2, own_findings(member));
        }
        if !list_if_whole(page, &first.differences) {
            list_rows_of(page, 1, first.differences.changes(), has_one_context);
            list_doubts(page, 1, &first.differences);
        }
        findings::list(page, 1, on_policies(first).filter(|_| has_same_policies));
    }
}

/// A shortened address is broken at its commas only if it is too long for a line.
fn pieces(name: &str) -> impl Iterator<Item = &str> {
    name.splitn(if name.len() < WIDTH { 1 } else { usize::MAX }, ", ")
}

fn context(resource: &Resource) -> impl Iterator<Item = &Attribute> {
    resource.context.iter().chain(resource.differences.changes().flat_map(|change| &change.context))
}

fn put_remarks(page: &mut Page, remarks: &[Sentence], destroys: bool) {
    if !remarks.is_empty() {
        let text: Vec<String> = remarks.iter().map(Sentence::text).collect();
        page.put(if destroys { Tone::Removed } else { Tone::Moved }, &format!("  ({})", text.join("; ")));
    }
}

/// The one change of a resource that comes or goes.
pub(crate) fn whole(differences: &Differences) -> Option<&Change> {
    differences
        .listed
        .first()
        .filter(|change| change.path.is_empty() && matches!(change.op, Op::Add | Op::Remove))
}

fn list_if_whole(page: &mut Page, differences: &Differences) -> bool {
    match whole(differences) {
        Some(change) if change.op == Op::Add => list_whole(page, Mark::ADD, &change.after),
        Some(change) => list_whole(page, Mark::REMOVE, &change.before),
        None => return false,
    }
    true
}

pub(crate) fn output_lines(review: &Review, output: &Output, style: OutputStyle) -> String {
    let mut page = Page::new(style);
    page.line(0, mark(output.action)).put(Tone::Heading, "output.").put(Tone::Heading, &output.name);
    put_remarks(&mut page, in_plan(review, output.plan).as_slice(), false);
    match (&output.whole, &output.differences.listed[..]) {
        (Some(value), _) => list_whole(&mut page, mark(output.action), value),
        _ if output.differences.is_empty() => {
            _ = page.put(Tone::Faint, "  (only its type or sensitivity changes)")
        }
        (None, [only]) if only.path.is_empty() && only.op == Op::Update => {
            crate::update::show(&mut page, 0, only, false)
        }
        _ => list_changes(&mut page, 1, &output.differences),
    }
    page.finish()
}

pub(crate) fn invocation_lines(
    review: &Review,
    plan: usize,
    action: &Invocation,
    style: OutputStyle,
) -> String {
    let mut page = Page::new(style);
    page.line(0, Mark::WARNING).put(Tone::Heading, &action.address);
    let remarks: Vec<Sentence> = in_plan(review, plan).into_iter().chain([Sentence::of("invoked")]).collect();
    put_remarks(&mut page, &remarks, false);
    if action.arguments != setwise_report::Value::Null {
        list_whole(&mut page, Mark::ADD, &action.arguments);
    }
    page.finish()
}
