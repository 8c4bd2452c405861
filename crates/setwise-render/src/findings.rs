//! The lines for a resource's findings, and the sentences on the gates that they trip.

use setwise_explain::{Finding, Gate, Resource, Review};

use crate::addresses::shortened;
use crate::markdown::Sentence;
use crate::page::{Mark, Page, Tone};

/// The most addresses that a sentence names. The rest are counted.
const MOST_NAMED: usize = 4;

/// The findings on a resource's policies. They come before its changes, which may be long.
pub(crate) fn on_policies(resource: &Resource) -> impl Iterator<Item = Finding<'_>> {
    resource.findings().filter(|finding| finding.gates().contains(&Gate::Widening))
}

/// The other findings that have a line. They come after its changes.
pub(crate) fn on_values(resource: &Resource) -> impl Iterator<Item = Finding<'_>> {
    resource
        .findings()
        .filter(|finding| !finding.gates().contains(&Gate::Widening) && finding.detail().is_some())
}

pub(crate) fn list<'r>(page: &mut Page, depth: usize, findings: impl Iterator<Item = Finding<'r>>) {
    for finding in findings {
        let Some((attribute, message)) = finding.detail() else { continue };
        page.line(depth, Mark::WARNING).put(Tone::Alarm, finding.name());
        page.plain(if attribute.is_empty() { "" } else { " " }).plain(attribute).plain(": ");
        page.wrapped(depth + 1, Tone::Plain, " ", message.split(' '));
    }
}

/// What each gate stops, and what was accepted.
pub(crate) fn gates(review: &Review) -> Vec<Sentence> {
    let mut sentences = Vec::new();
    for accepted in &review.accepted {
        let names = shortened(accepted.addresses.iter().map(String::as_str), false);
        let gate = Sentence::of("Accepted despite ").quote(format!("--fail-on {}", accepted.gate.name()));
        sentences.push(gate.words(": ").quotes(MOST_NAMED, names).words("."));
    }
    for breach in &review.breaches {
        let names = shortened(breach.addresses.iter().map(String::as_str), false);
        let gate = if breach.gate == Gate::Errored {
            Sentence::default().quote("--fail-on").words(" stops a plan that failed: ")
        } else {
            Sentence::default().quote(format!("--fail-on {}", breach.gate.name())).words(" stops ")
        };
        sentences.push(gate.quotes(MOST_NAMED, names).words("."));
    }
    sentences
}
