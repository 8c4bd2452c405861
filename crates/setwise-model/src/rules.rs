//! Rules as a compiled schema holds them, with names resolved to positions.

use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use crate::{Arena, Case, Document, PerResource, Placeholder, RouteStep, RuleIndex, Shape, Spelling, View};

/// The positions of the fields that lead from an element to one of its attributes.
/// Collections on the way are passed through.
pub type Slots = Vec<usize>;

/// As [`Slots`], but it may go on into maps and dynamic values.
pub type Route = Vec<RouteStep>;

/// Values that an element must all hold in order to match.
pub type Pattern = Vec<(Route, Arena)>;

/// The rules of one attribute or block that need more than a flag.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// The positions, in their file, of the rules that name this place, or that go on into it as
    /// a map, a dynamic value or a document.
    pub named_by: Vec<usize>,
    /// The attributes that identify an element.
    pub key: Vec<Route>,
    /// The API never returns this attribute.
    pub local: bool,
    /// What the API returns in place of this attribute.
    pub mask: Option<Placeholder>,
    /// Elements that the server adds.
    pub ignore: Vec<Pattern>,
    /// An index of `ignore`, if that is long.
    pub ignore_index: Option<Box<RuleIndex>>,
    /// What a null in configuration stands for.
    pub default: Option<Arena>,
    /// The set's hash function, if not the default one.
    pub hash: Option<SetHash>,
    /// How its text compares. It applies before `document` is read.
    pub spelling: Option<Arc<dyn Spelling>>,
    /// The value that its text holds.
    pub document: Option<Document>,
    /// The server's default, which is the same as null.
    pub implied: Option<Arena>,
    /// Patterns for the keys that the server adds: those with a `*`, then the rest in byte order.
    pub extra: Vec<Box<str>>,
    /// Shapes for some members. The first whose conditions hold is taken.
    pub cases: Vec<Case>,
    /// An index of `cases`, if they are many.
    pub case_index: Option<Box<RuleIndex>>,
    /// On the root of a resource type: its rules with `only`.
    pub per_resource: Option<Arc<dyn PerResource>>,
    /// For a dynamic attribute, the shape of its content. For that content, the shape of the entries that
    /// no case selects. See `member_rules`.
    pub inner: Option<Shape>,
    /// Shared by the copies of this place that have other rules, so that they can be told from other places.
    pub(crate) place: Option<Arc<()>>,
}

pub(crate) static NO_RULES: Rules = Rules {
    named_by: Vec::new(),
    key: Vec::new(),
    local: false,
    mask: None,
    ignore: Vec::new(),
    default: None,
    hash: None,
    spelling: None,
    document: None,
    implied: None,
    extra: Vec::new(),
    cases: Vec::new(),
    ignore_index: None,
    case_index: None,
    per_resource: None,
    inner: None,
    place: None,
};

impl Rules {
    /// The `extra` patterns that `key` fits.
    pub fn extra_matching<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        let (wild, plain) = self.extra.split_at(self.extra.partition_point(|pattern| pattern.contains('*')));
        let exact = plain.binary_search_by(|name| (**name).cmp(key)).ok().map(|_| key);
        let wild = wild.iter().map(|pattern| &**pattern);
        wild.filter(move |pattern| crate::matches_pattern(pattern, key)).chain(exact)
    }
}

/// A function from an element to its code.
pub type HashCallback = Arc<dyn Fn(View<'_>) -> u32 + Send + Sync + RefUnwindSafe>;

/// A custom `Set` function of SDKv2.
#[derive(Clone)]
pub enum SetHash {
    /// `HashString` or `HashInt`: the member's text, without a semicolon.
    Bare,
    /// Chosen fields, joined.
    Recipe(Recipe),
    /// Anything else.
    Callback(HashCallback),
}

impl fmt::Debug for SetHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bare => f.write_str("Bare"),
            Self::Recipe(recipe) => recipe.fmt(f),
            Self::Callback(_) => f.write_str("Callback"),
        }
    }
}

/// The parts of a custom hash's text, in order.
pub type Recipe = Vec<RecipePart>;

/// How a recipe writes a collection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Members {
    /// Each member with prefix and suffix, in the order in which the SDK lists them.
    #[default]
    Each,
    /// The same, sorted by text.
    Sorted,
    /// All in one, as Go prints a slice: `[a b]`.
    Bracketed,
}

/// One field of a recipe.
#[derive(Clone, Debug, Default)]
pub struct RecipePart {
    /// The field.
    pub field: Slots,
    /// The field to write when the first is empty.
    pub fallback: Option<Slots>,
    /// Text before the value.
    pub prefix: String,
    /// Text after the value.
    pub suffix: String,
    /// A replacement by regular expression, which comes before a change of case.
    pub replace: Option<Arc<dyn Spelling>>,
    /// Whether the value is lower-cased.
    pub lower: bool,
    /// Whether it is upper-cased.
    pub upper: bool,
    /// Whether bools are `1` and `0`, not `true` and `false`.
    pub bool_digits: bool,
    /// Whether a zero value writes nothing at all.
    pub skip_empty: bool,
    /// How a collection is written.
    pub members: Members,
    /// Replacements for the value's text. An empty replacement writes nothing at all.
    pub lookup: Vec<(String, String)>,
    /// If the field is a list or set of blocks: the recipe for each of them.
    pub each: Vec<RecipePart>,
}
