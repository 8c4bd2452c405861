//! Scans the two halves of a large object at once.
//!
//! A second thread starts at a comma that is only guessed to lie between two of the object's
//! members. Its work is used if the first thread arrives at that very comma, and thrown away
//! otherwise, so a wrong guess costs time and never changes the result.
//!
//! On two cores it takes a third off `explain` with the AWS provider's schema of 19 MB, and a ninth
//! with a plan of 100 MB.

use std::borrow::Cow;
use std::thread::{Builder, Scope, ScopedJoinHandle};

use setwise_model::{Result, limits};

use super::{Cursor, Span};

/// Below this size, scanning the document takes less time than starting a thread.
const SMALLEST: usize = 1 << 20;

/// Reads one member of the object into what a thread has found so far.
pub(crate) type Visit<'a, S> = fn(&mut S, &mut Cursor<'a>, &Cow<'a, str>) -> Result<()>;

/// What the second thread found, up to the end of the object.
struct SecondHalf<'a, S> {
    found: S,
    keys: Vec<Cow<'a, str>>,
    end: usize,
}

pub(crate) struct SplitScan<'scope, 'a, S> {
    visit: Visit<'a, S>,
    /// The comma, and the thread that starts there.
    second: Option<(usize, ScopedJoinHandle<'scope, Result<SecondHalf<'a, S>>>)>,
}

impl<'scope, 'a: 'scope, S: Default + Send + 'scope> SplitScan<'scope, 'a, S> {
    /// Without a second thread.
    pub(crate) fn alone(visit: Visit<'a, S>) -> Self {
        Self { visit, second: None }
    }

    /// With a second thread, from the last comma before the offset that `guess` gives.
    pub(crate) fn start(
        scope: &'scope Scope<'scope, '_>,
        text: &'a str,
        guess: impl FnOnce() -> Option<usize>,
        visit: Visit<'a, S>,
    ) -> Self {
        let comma =
            (text.len() >= SMALLEST).then(guess).flatten().and_then(|offset| text[..offset].rfind(','));
        let run = move |comma: usize| {
            let (mut json, mut found, mut keys) =
                (Cursor::new(Span::new(text).starting_at(comma)), S::default(), Vec::new());
            while let Some(key) = json.next_key()? {
                visit(&mut found, &mut json, &key)?;
                keys.push(key);
                limits::check_entries(keys.len())?;
            }
            Ok(SecondHalf { found, keys, end: json.offset() })
        };
        let spawn =
            |comma: usize| Some((comma, Builder::new().spawn_scoped(scope, move || run(comma)).ok()?));
        Self { visit, second: comma.and_then(spawn) }
    }

    /// As [`Cursor::record`]. Returns what each thread found, in the order of the document.
    pub(crate) fn record(&mut self, json: &mut Cursor<'a>) -> Result<(S, Option<S>)> {
        let (mut found, mut rest, mut keys) = (S::default(), None, Vec::new());
        let mut next = if json.take_null()? { None } else { json.first_key()? };
        while let Some(key) = next {
            (self.visit)(&mut found, json, &key).map_err(|error| error.in_field(&key))?;
            keys.push(key);
            limits::check_entries(keys.len())?;
            // After a fault in the second half this thread goes on, and reports it with its path.
            let met = self.second.take_if(|(comma, _)| json.is_just_before(*comma));
            if let Some(mut half) = met.and_then(|(_, thread)| thread.join().ok()?.ok()) {
                json.jump_to(half.end);
                keys.append(&mut half.keys);
                limits::check_entries(keys.len())?;
                rest = Some(half.found);
                break;
            }
            next = json.next_key()?;
        }
        json.refuse_repeats(&mut keys).map(|()| (found, rest))
    }
}
