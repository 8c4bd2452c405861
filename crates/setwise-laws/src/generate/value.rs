//! Values that fit a schema.

use super::{Dice, edit};
use crate::spec::{Form, Spec, Type};
use crate::tree::{Refined, Tree};

/// Keeps one run quick, however the collections multiply.
pub(super) const MOST_NODES: usize = 600;

const WORDS: [&str; 16] = [
    "a",
    "b",
    "web",
    "api",
    "A",
    "Web",
    "a;b",
    "0",
    "10.0.0.0/8",
    "***",
    r#"{"x":1,"y":[true]}"#,
    r#"{ "y": [true], "x": 1.0 }"#,
    r#"{"x":2}"#,
    "thirty-two bytes, to the letter.",
    "thirty-three bytes, to the letter",
    "Été \"à\" Ｔokyo\n\u{1b}[0m\u{202e}",
];
/// Any text of these is in Unicode NFC. There is no `q`, which is kept for marking secrets.
const LETTERS: [char; 16] = ['a', 'b', 'Z', '1', ';', ':', '<', '}', '.', '/', '~', '`', '|', '\\', 'é', '𝒳'];
const KEYS: [&str; 10] = ["a", "b", "name", "id", "Env", "", "%", "#", "x.y/z~", "ü"];
const WHOLE_NUMBERS: [&str; 10] = [
    "1",
    "2",
    "80",
    "443",
    "-1",
    "100000",
    "1000000",
    "9007199254740993",
    "9223372036854775807",
    "-9223372036854775807",
];
const OTHER_NUMBERS: [&str; 8] =
    ["0.5", "0.1", "-2.75", "0.0001", "0.00001", "123456789.5", "1e+30", "18446744073709551615"];

/// What a value may hold besides known values.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Palette {
    pub(crate) unknowns: bool,
    /// What only MessagePack can say: refinements, and sets inside dynamic values.
    pub(crate) typed: bool,
}

impl Palette {
    pub(crate) const KNOWN: Self = Self { unknowns: false, typed: false };
    pub(crate) const UNKNOWNS: Self = Self { unknowns: true, typed: false };

    pub(crate) fn any(dice: &mut Dice<'_>) -> Self {
        Self { unknowns: dice.one_in(2), typed: dice.one_in(3) }
    }
}

pub(crate) fn value(dice: &mut Dice<'_>, spec: &Spec, palette: Palette) -> Tree {
    Maker { dice, palette, room: MOST_NODES }.present(spec)
}

pub(super) struct Maker<'m, 'a> {
    pub(super) dice: &'m mut Dice<'a>,
    pub(super) palette: Palette,
    pub(super) room: usize,
}

impl Maker<'_, '_> {
    pub(super) fn any(&mut self, spec: &Spec) -> Tree {
        // Null and unknown blocks are rare, and hide everything inside them.
        let is_block = spec.form == Form::Block || matches!(spec.ty, Type::Object(_));
        match self.dice.below(if is_block { 32 } else { 10 }) {
            7 => Tree::Null,
            8 => spec.zero(),
            9 if self.palette.unknowns => self.unknown(spec),
            _ if spec.rule.mask && self.dice.one_in(3) => spec.placeholder(),
            _ => self.present(spec),
        }
    }

    pub(super) fn unknown(&mut self, spec: &Spec) -> Tree {
        if !self.palette.typed || spec.form == Form::Block || matches!(spec.ty, Type::Dynamic) {
            return Tree::unknown();
        }
        let dice = &mut *self.dice;
        let mut known = Refined { null: dice.one_in(2).then_some(false), ..Refined::default() };
        let mut bound =
            |numbers: &[&str]| dice.one_in(2).then(|| (dice.pick(numbers).into(), dice.one_in(2)));
        match spec.ty {
            Type::Number => {
                (known.lower, known.upper) = (bound(&["0", "1", "0.5"]), bound(&["2", "80", "1e+30"]))
            }
            Type::String => known.prefix = dice.one_in(2).then(|| dice.pick(&["a", "we"]).into()),
            Type::List(_) | Type::Set(_) | Type::Map(_) => {
                known.min_len = dice.one_in(2).then(|| 1 + dice.below(2) as u64);
                known.max_len = dice.one_in(2).then(|| 2 + dice.below(2) as u64);
            }
            _ => {}
        }
        Tree::Unknown(Box::new(known))
    }

    fn present(&mut self, spec: &Spec) -> Tree {
        self.room = self.room.saturating_sub(1);
        match &spec.ty {
            Type::String => self.text(),
            Type::Number => self.number(spec.float),
            Type::Bool => Tree::Bool(true),
            Type::Dynamic => self.dynamic(spec.member(0)),
            Type::List(_) => Tree::List(self.members(spec)),
            Type::Set(_) => Tree::Set(self.members(spec)),
            Type::Map(entry) => self.entries(entry),
            Type::Tuple(members) => Tree::List(members.iter().map(|member| self.any(member)).collect()),
            Type::Object(_) => {
                Tree::Map(spec.fields().map(|(name, field)| (name.into(), self.any(field))).collect())
            }
        }
    }

    fn text(&mut self) -> Tree {
        Tree::Text(match self.dice.below(8) {
            0..3 => self.dice.pick(&WORDS[..6]).into(),
            3..5 => self.dice.pick(&WORDS).into(),
            5 | 6 => format!("n{}", self.dice.below(256)),
            _ => (0..self.dice.below(6)).map(|_| self.dice.pick(&LETTERS)).collect(),
        })
    }

    fn number(&mut self, float: bool) -> Tree {
        Tree::Number(match self.dice.below(if float { 4 } else { 32 }) {
            3 => self.dice.pick(&OTHER_NUMBERS[..if float { 7 } else { 8 }]).into(),
            choice if choice % 3 == 1 => self.dice.below(256).to_string(),
            // As floats, the largest round to powers of two, which drift. The Go peer tests that.
            _ => self.dice.pick(&WHOLE_NUMBERS[..if float { 7 } else { 10 }]).into(),
        })
    }

    fn dynamic(&mut self, inner: &Spec) -> Tree {
        // Charging more for each part bounds the depth as well.
        self.room = self.room.saturating_sub(20);
        match self.dice.below(9) {
            0..2 => self.text(),
            2 => self.number(false),
            3 => Tree::Bool(self.dice.one_in(2)),
            4 => self.dice.pick(&[Tree::Text(String::new()), Tree::Number("0".into())]),
            5 if self.palette.typed => Tree::Set((0..self.count(3)).map(|_| self.text()).collect()),
            5 | 6 => Tree::List((0..self.count(3)).map(|_| self.any(inner)).collect()),
            _ => self.entries(inner),
        }
    }

    fn count(&mut self, most: usize) -> usize {
        (self.dice.below(most + 1) + 1).min(self.room) % (most + 1)
    }

    pub(super) fn key(&mut self) -> String {
        self.dice.pick(&KEYS).into()
    }

    fn entries(&mut self, entry: &Spec) -> Tree {
        Tree::Map((0..self.count(3)).map(|_| (self.key(), self.any(entry))).collect())
    }

    /// The members of a collection. Now and then they are many near copies, which is what reaches
    /// pairing's work limits.
    fn members(&mut self, collection: &Spec) -> Vec<Tree> {
        let most = if self.dice.one_in(12) { 80 } else { 5 };
        let mut members: Vec<Tree> = Vec::new();
        for _ in 0..self.count(if collection.at_most_one { 1 } else { most }) {
            if self.room == 0 {
                break;
            }
            let is_copy = !members.is_empty() && (members.len() > 5 || self.dice.one_in(3));
            members.push(if is_copy {
                let mut copy = self.dice.pick(&members);
                self.room = self.room.saturating_sub(copy.size());
                edit::edit(self, collection.member(0), &mut copy);
                copy
            } else {
                self.any(collection.member(0))
            });
        }
        members
    }
}
