//! A review as text: the plan, then drift, then what holds for all of it.

use setwise_explain::Review;

use crate::markdown::Sentence;
use crate::page::{Page, Tone};
use crate::resource::{Unit, invocation_lines, output_lines, units};
use crate::{Look, outline, write_all};

pub(crate) fn write(review: &Review, look: Look) -> String {
    let say = |tone: Tone, sentences: Vec<Sentence>| {
        let mut page = Page::new(look);
        sentences.iter().for_each(|sentence| _ = page.flush_left().put(tone, &sentence.text()));
        page.finish()
    };
    let mut text = write_all(&units(review, look), |unit| unit.lines(review, look)).concat();
    text.extend(review.outputs.iter().map(|output| output_lines(review, output, look)));
    for (index, plan) in review.plans.iter().enumerate() {
        text.extend(plan.invocations.iter().map(|action| invocation_lines(review, index, action, look)));
    }
    let drift = outline::listed_drift(review, look);
    if !drift.is_empty() {
        text.extend((!text.is_empty()).then_some('\n'));
        text.push_str(&say(Tone::Heading, vec![Sentence::of("Changed outside Terraform:")]));
        text.extend(write_all(&drift, |drift| Unit::of_drift(drift).lines(review, look)));
    }
    text.extend((!text.is_empty()).then_some('\n'));
    text.push_str(&say(Tone::Faint, [outline::other_drift(review, look), outline::notes(review)].concat()));
    text.push_str(&say(Tone::Alarm, outline::alarms(review)));
    text + &say(Tone::Heading, vec![Sentence::of(outline::conclusion(review))])
}
