//! Makes the several calls that the lifecycle asks for in place of one.

use super::{Exchange, message};
use crate::plugin::link::Answer;
use crate::provider::Resource;
use crate::wire::call::{Answered, Layout};
use crate::wire::frame::frame;
use crate::wire::message::Message;

impl Exchange<'_> {
    /// The joined answer, or `None` if the request has to be sent whole.
    pub(super) async fn in_batches(
        &self,
        resource: &Resource,
        layout: &Layout,
        request: &Message,
    ) -> Result<Option<Answer>, h2::Error> {
        let split = self.attempt(|| {
            let asked = layout.asked(request.clone())?;
            Ok(resource.lifecycle.split(&asked.request()).map(|split| (asked, split)))
        });
        let Some((asked, split)) = split.flatten() else { return Ok(None) };
        let (mut answers, mut last): (Vec<Answered<'_>>, _) = (Vec::new(), None);
        for batch in &split.batches {
            let answer = self.send(&asked.amended(batch)).await?;
            let read = message(&answer.body).and_then(|message| layout.answered(message));
            let Some(read) = read.ok().filter(|read| answer.is_ok() && !read.answer().failed) else {
                return Ok(None);
            };
            if answers.first().is_some_and(|first| !first.agrees_with(&read)) {
                return Ok(None);
            }
            answers.push(read);
            last = Some(answer);
        }
        let states: Vec<_> = answers.iter().map(|answered| answered.answer().state).collect();
        let joined = self.attempt(|| Ok(resource.lifecycle.join(&asked.request(), &states))).flatten();
        Ok(joined.zip(last).map(|(joined, mut answer)| {
            self.provider.report.note_fired(&split.rules);
            answer.body = frame(&answers[0].amended(joined.state.as_deref(), &[]).encode());
            answer
        }))
    }
}
