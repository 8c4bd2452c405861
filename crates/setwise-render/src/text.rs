//! A review as text: the plan, then drift, then what holds for all of it.

use setwise_explain::Review;

use crate::markdown::Sentence;
use crate::page::{Page, Tone};
use crate::resource::{Section, invocation_lines, output_lines, sections};
use crate::{OutputStyle, overview, write_all};

pub(crate) fn write(review: &Review, style: OutputStyle) -> String {
    let say = |tone: Tone, sentences: Vec<Sentence>| {
        let mut page = Page::new(style);
        sentences.iter().for_each(|sentence| _ = page.flush_left().put(tone, &sentence.text()));
        page.finish()
    };
    let mut text =
        write_all(review, &sections(review, style), |section| section.lines(review, style)).concat();
    text.extend(review.outputs.iter().map(|output| output_lines(review, output, style)));
    for (index, plan) in review.plans.iter().enumerate() {
        text.extend(plan.invocations.iter().map(|action| invocation_lines(review, index, action, style)));
    }
    let drift = overview::listed_drift(review, style);
    if !drift.is_empty() {
        text.extend((!text.is_empty()).then_some('\n'));
        text.push_str(&say(Tone::Heading, vec![Sentence::of("Changed outside Terraform:")]));
        text.extend(write_all(review, &drift, |drift| Section::of_drift(drift).lines(review, style)));
    }
    text.extend((!text.is_empty()).then_some('\n'));
    text.push_str(&say(
        Tone::Faint,
        [overview::other_drift(review, style), overview::notes(review)].concat(),
    ));
    text.push_str(&say(Tone::Alarm, overview::alarms(review)));
    text + &say(Tone::Heading, vec![Sentence::of(overview::conclusion(review))])
}
