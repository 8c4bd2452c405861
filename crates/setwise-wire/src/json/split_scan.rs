//! Scans the parts of a large object at once.
//!
//! Each further thread starts at a comma that is only guessed to lie between two of the object's
//! members, and stops at a later one. Its work is used if the part before it ends at that very comma, and
//! thrown away otherwise, so a wrong guess costs time and never changes the result.
//!
//! On two cores it takes a third off `explain` with the AWS provider's schema of 19 MB.

use std::borrow::Cow;
use std::thread::{Builder, Scope, ScopedJoinHandle};

use setwise_model::{Result, limits};

use super::{Cursor, Span};

/// Below this size, scanning the document takes less time than starting a thread.
const SMALLEST: usize = 1 << 20;

/// Reads one member of the object into what a thread has found so far.
pub(crate) type Visit<'a, S> = fn(&mut S, &mut Cursor<'a>, &Cow<'a, str>) -> Result<()>;

/// What a further thread found.
struct LaterPart<'a, S> {
    found: S,
    keys: Vec<Cow<'a, str>>,
    /// The end of its last member.
    end: usize,
}

pub(crate) struct SplitScan<'scope, 'a, S> {
    visit: Visit<'a, S>,
    /// Each comma, and the thread that starts there.
    threads: Vec<(usize, ScopedJoinHandle<'scope, Result<LaterPart<'a, S>>>)>,
}

impl<'scope, 'a: 'scope, S: Default + Send + 'scope> SplitScan<'scope, 'a, S> {
    /// Without further threads.
    pub(crate) fn alone(visit: Visit<'a, S>) -> Self {
        Self { visit, threads: Vec::new() }
    }

    /// With a thread from the last comma before each offset that `guess` gives.
    pub(crate) fn start(
        scope: &'scope Scope<'scope, '_>,
        text: &'a str,
        guess: impl FnOnce() -> Vec<usize>,
        visit: Visit<'a, S>,
    ) -> Self {
        let offsets = if text.len() >= SMALLEST { guess() } else { Vec::new() };
        let commas: Vec<usize> = offsets.into_iter().filter_map(|offset| text[..offset].rfind(',')).collect();
        let run = move |comma: usize, stops: Vec<usize>| {
            let mut json = Cursor::new(Span::new(text).starting_at(comma));
            let mut part = LaterPart { found: S::default(), keys: Vec::new(), end: comma };
            while let Some(key) = json.next_key()? {
                visit(&mut part.found, &mut json, &key)?;
                part.keys.push(key);
                part.end = json.offset();
                limits::check_entries(part.keys.len())?;
                if stops.iter().any(|&stop| json.is_just_before(stop)) {
                    break;
                }
            }
            Ok(part)
        };
        let spawn = |&comma: &usize| {
            let stops = commas.clone();
            Some((comma, Builder::new().spawn_scoped(scope, move || run(comma, stops)).ok()?))
        };
        Self { visit, threads: commas.iter().filter_map(spawn).collect() }
    }

    /// As [`Cursor::record`]. Returns what was found in each part, in the order of the document.
    pub(crate) fn record(&mut self, json: &mut Cursor<'a>) -> Result<Vec<S>> {
        let (mut parts, mut keys) = (Vec::new(), Vec::new());
        let mut own = None;
        let mut next = if json.take_null()? { None } else { json.first_key()? };
        while let Some(key) = next {
            (self.visit)(own.get_or_insert_default(), json, &key).map_err(|error| error.in_field(&key))?;
            keys.push(key);
            while let Some(mut later) = self.part_at(json) {
                json.jump_to(later.end);
                keys.append(&mut later.keys);
                parts.extend(own.take().into_iter().chain([later.found]));
            }
            limits::check_entries(keys.len())?;
            next = json.next_key()?;
        }
        parts.extend(own);
        json.refuse_repeats(&mut keys).map(|()| parts)
    }

    /// The part that begins here. If it has a fault there is none: the caller goes on, and reports the
    /// fault with its path.
    fn part_at(&mut self, json: &Cursor<'a>) -> Option<LaterPart<'a, S>> {
        let position = self.threads.iter().position(|(comma, _)| json.is_just_before(*comma))?;
        self.threads.remove(position).1.join().ok()?.ok()
    }
}
