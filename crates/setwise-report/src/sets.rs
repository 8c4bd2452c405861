//! The hash codes that SDKv2 gives the elements of each set in a value or a state.

use setwise_model::{Result, Step, View};
use setwise_reconcile::{Cause, Hashed, SetReport};

/// The hash codes, order and collisions of one set under SDKv2.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SetCodes {
    /// Where it is; an element is given by its position in the input.
    pub path: Vec<Step>,
    /// Whether it is unknown as a whole.
    pub is_unknown: bool,
    /// Its elements, in input order.
    pub elements: Vec<ElementCode>,
    /// Its codes in the SDK's order, unless one is sensitive.
    pub order: Option<Vec<u32>>,
    /// The different elements that the SDK takes for one.
    pub collisions: Vec<Collision>,
}

/// The result of hashing one element as SDKv2 does.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ElementCode {
    /// Its text and code.
    Coded(String, u32),
    /// The SDK drops it while reading state.
    Dropped,
    /// It holds an unknown, so it has no code yet.
    Unknown,
    /// It is hidden, because its hash text would show a secret and its code would let someone guess it.
    Sensitive,
}

/// Different elements with one code.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Collision {
    /// The code, unless it is sensitive.
    pub code: Option<u32>,
    /// Why they share it.
    pub cause: Cause,
    /// Their positions in the input.
    pub elements: Vec<usize>,
}

/// The sets of a state whose elements collide.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct StateSurvey {
    /// Each such set, after the address of its resource.
    pub colliding: Vec<(String, SetCodes)>,
    /// How many sets were examined.
    pub sets: usize,
    /// In how many resources.
    pub resources: usize,
    /// What could not be examined.
    pub skipped: Vec<Skipped>,
    /// What is allowed but risky in the rules.
    pub rule_warnings: Vec<String>,
}

/// A resource, or a set of it, that could not be examined.
#[derive(Clone, Debug)]
pub struct Skipped {
    /// The resource.
    pub address: String,
    /// Why.
    pub reason: String,
}

/// Converts the report on one set, hiding secrets unless `reveal`. It fails if the SDK could not hash the
/// set.
pub fn set_codes(report: SetReport<'_>, reveal: bool) -> Result<SetCodes> {
    let holds_secret = |part: View<'_>| part.is_sensitive() && !part.is_null();
    let masked: Vec<bool> =
        report.value.children().map(|element| !reveal && element.any(&holds_secret)).collect();
    let element = |(hashed, &is_masked): (Hashed, &bool)| match hashed {
        Hashed::Coded(..) if is_masked => ElementCode::Sensitive,
        Hashed::Coded(text, code) => ElementCode::Coded(text, code),
        Hashed::Dropped => ElementCode::Dropped,
        Hashed::Unknown => ElementCode::Unknown,
    };
    let collision = |found: setwise_reconcile::Collision| Collision {
        code: found.elements.iter().all(|&index| !masked[index]).then_some(found.code),
        cause: found.cause,
        elements: found.elements,
    };
    Ok(SetCodes {
        path: report.path.into_steps(),
        is_unknown: report.value.is_unknown(),
        elements: report.elements?.into_iter().zip(&masked).map(element).collect(),
        order: (!masked.contains(&true)).then_some(report.order),
        collisions: report.collisions.into_iter().map(collision).collect(),
    })
}
