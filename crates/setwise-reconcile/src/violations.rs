//! The list of what `check` found.
//!
//! A large result has millions of violations, and fetching fresh memory for them is much of its cost. So
//! the list keeps arenas and shapes apart from the nodes, and makes views as it is read.

use setwise_model::{Arena, Node, Shape, View};

use crate::trail::Place;

/// How many of the latest shapes are searched before a violation's are stored anew.
const RECENT_SHAPES: usize = 16;

/// One way in which a result breaks its plan. A side that lacks the value is
/// [`Absent`](setwise_model::Kind::Absent).
#[derive(Clone, Copy, Debug)]
pub struct Violation<'a> {
    /// Where.
    pub place: Place,
    /// What the plan promised.
    pub planned: View<'a>,
    /// What the result holds.
    pub applied: View<'a>,
}

/// Violations, in the order in which they were found.
#[derive(Debug)]
pub struct Violations<'a> {
    /// Planned, then applied.
    arenas: [&'a Arena; 2],
    shapes: Vec<[&'a Shape; 2]>,
    /// Each with an index into `shapes`.
    found: Vec<(Place, [Node; 2], u32)>,
}

impl<'a> Violations<'a> {
    pub(crate) fn between(planned: View<'a>, applied: View<'a>) -> Self {
        Self { arenas: [planned.arena(), applied.arena()], shapes: Vec::new(), found: Vec::new() }
    }

    /// Each side must be absent, or a part of the value that was given for that side.
    pub(crate) fn push(&mut self, place: Place, planned: View<'a>, applied: View<'a>) {
        let mut recent = (0..self.shapes.len()).rev().take(RECENT_SHAPES);
        let is_own = |&index: &usize| {
            let [a, b] = self.shapes[index];
            std::ptr::eq(a, planned.shape()) && std::ptr::eq(b, applied.shape())
        };
        let shapes = recent.find(is_own).unwrap_or_else(|| {
            self.shapes.push([planned.shape(), applied.shape()]);
            self.shapes.len() - 1
        });
        self.found.push((place, [planned.node(), applied.node()], shapes as u32));
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.found.len()
    }

    /// Whether the result keeps its plan.
    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    /// Each in turn.
    pub fn iter(&self) -> impl Iterator<Item = Violation<'a>> + Clone {
        self.found.iter().map(|&(place, nodes, shapes)| {
            let view =
                |side: usize| View::new(self.arenas[side], self.shapes[shapes as usize][side], nodes[side]);
            Violation { place, planned: view(0), applied: view(1) }
        })
    }
}
