//! The JSON of `hash`.

use serde::Serialize;

use super::{is_false, path_text};
use crate::{self as report, ElementCode, SetCodes, Skipped};

/// The sets of one value.
#[derive(Debug, Serialize)]
pub struct Sets<'a> {
    sets: Vec<Set<'a>>,
}

impl<'a> From<&'a [SetCodes]> for Sets<'a> {
    fn from(sets: &'a [SetCodes]) -> Self {
        Self { sets: sets.iter().map(|set| Set::new(None, set)).collect() }
    }
}

/// The sets of a state whose elements collide.
#[derive(Debug, Serialize)]
pub struct StateSurvey<'a> {
    sets: Vec<Set<'a>>,
    examined: usize,
    skipped: Vec<SkippedResource<'a>>,
}

#[derive(Debug, Serialize)]
struct SkippedResource<'a> {
    address: &'a str,
    reason: &'a str,
}

impl<'a> From<&'a report::StateSurvey> for StateSurvey<'a> {
    fn from(survey: &'a report::StateSurvey) -> Self {
        let skipped = |Skipped { address, reason }: &'a Skipped| SkippedResource { address, reason };
        Self {
            sets: survey.colliding.iter().map(|(address, set)| Set::new(Some(address), set)).collect(),
            examined: survey.sets,
            skipped: survey.skipped.iter().map(skipped).collect(),
        }
    }
}

#[derive(Debug, Serialize)]
struct Set<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    address: Option<&'a str>,
    path: String,
    elements: Vec<Element<'a>>,
    order: Option<&'a [u32]>,
    collisions: Vec<Collision<'a>>,
    #[serde(skip_serializing_if = "is_false")]
    unknown: bool,
}

#[derive(Debug, Default, Serialize)]
struct Element<'a> {
    text: Option<&'a str>,
    code: Option<u32>,
    #[serde(skip_serializing_if = "is_false")]
    sensitive: bool,
    #[serde(skip_serializing_if = "is_false")]
    unknown: bool,
}

#[derive(Debug, Serialize)]
struct Collision<'a> {
    code: Option<u32>,
    cause: &'static str,
    elements: &'a [usize],
}

impl<'a> Set<'a> {
    fn new(address: Option<&'a str>, set: &'a SetCodes) -> Self {
        let element = |element: &'a ElementCode| match element {
            ElementCode::Coded(text, code) => {
                Element { text: Some(text), code: Some(*code), ..Element::default() }
            }
            ElementCode::Dropped => Element::default(),
            ElementCode::Unknown => Element { unknown: true, ..Element::default() },
            ElementCode::Sensitive => Element { sensitive: true, ..Element::default() },
        };
        let collision = |found: &'a report::Collision| Collision {
            code: found.code,
            cause: found.cause.name(),
            elements: &found.elements,
        };
        Self {
            address,
            path: path_text(&set.path),
            elements: set.elements.iter().map(element).collect(),
            order: set.order.as_deref(),
            collisions: set.collisions.iter().map(collision).collect(),
            unknown: set.is_unknown,
        }
    }
}
