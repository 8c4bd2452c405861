//! The spellings that the search tries on a text.

use std::sync::LazyLock;

use setwise_rules::{Choice, Name};
use setwise_spelling::compile;

/// One spelling that APIs are known to apply.
#[derive(Clone)]
pub(super) struct Candidate {
    pub(super) choice: Choice,
    /// The same, with its pattern compiled.
    pub(super) compiled: Choice,
    /// The differences that it hides, in words for the rule's comment.
    pub(super) hides: &'static str,
    /// How much it hides. A broad spelling is tried only if no list of narrower ones explains the texts.
    pub(super) breadth: u8,
}

pub(super) const BROADEST: u8 = 2;

/// Those that hide least come first.
pub(super) static CANDIDATES: LazyLock<Vec<Candidate>> = LazyLock::new(|| {
    let split = |separator: &str| Candidate::new(Choice::Split(separator.into()), "the order of its members");
    vec![
        Candidate::named(Name::Trim, "white space at either end"),
        Candidate::named(Name::Number, "how a number is written"),
        Candidate::named(Name::Ip, "how an address is written"),
        Candidate::named(Name::Time, "the zone in which an instant is written"),
        Candidate::named(Name::Duration, "the units of a duration"),
        Candidate::named(Name::Seconds, "the units of a duration, where a bare number is seconds"),
        Candidate::named(Name::Quantity, "the units of a quantity"),
        Candidate::named(Name::Float32, "the digits that a 32-bit float cannot hold"),
        Candidate::named(Name::IgnoreCase, "letter case"),
        Candidate::named(Name::Semicolon, "a final semicolon"),
        Candidate::named(Name::Unquote, "the quotes around it"),
        Candidate::replacing(r"\.$", "", "a final dot"),
        Candidate::replacing("/$", "", "a final slash"),
        Candidate::replacing("^/", "", "a leading slash"),
        Candidate::replacing(r"(:\d\d[+-]\d\d)$", "${1}:00", "the minutes of a time zone"),
        Candidate::replacing(r"(:[\d.]+[+-]\d\d)(\d\d)$", "${1}:${2}", "the colon in a time zone"),
        Candidate::replacing(r"[T ]00:00:00(\.0+)?(Z|\+00(:?00)?)?$", "", "midnight after a date"),
        Candidate::replacing("=+$", "", "the padding of base64"),
        Candidate::replacing(r"\r\n", "\n", "its line endings"),
        Candidate::replacing(r"\s*,\s*", ",", "the white space around commas"),
        Candidate::replacing(r"\s+", " ", "the amount of white space").broad(1),
        Candidate::replacing(r"\s+", "", "white space").broad(2),
        Candidate::replacing("[\"`]", "", "double quotes and backticks").broad(1),
        split(","),
        split(";"),
        split("\n").broad(2),
        split(" ").broad(2),
    ]
});

impl Candidate {
    fn new(choice: Choice, hides: &'static str) -> Self {
        Self { compiled: choice.clone(), choice, hides, breadth: 0 }
    }

    fn broad(self, breadth: u8) -> Self {
        Self { breadth, ..self }
    }

    pub(super) fn named(name: Name, hides: &'static str) -> Self {
        Self::new(Choice::Named(name), hides)
    }

    pub(super) fn replacing(pattern: &str, with: &str, hides: &'static str) -> Self {
        let choice = Choice::Replace { pattern: pattern.into(), with: with.into() };
        let spelling = compile(std::slice::from_ref(&choice)).ok().and_then(|compiled| compiled.spelling);
        Self { compiled: spelling.map_or_else(|| choice.clone(), Choice::Custom), choice, hides, breadth: 0 }
    }

    pub(super) fn is(&self, name: Name) -> bool {
        matches!(self.choice, Choice::Named(own) if own == name)
    }
}
