//! Makes a collection and edits it, while each element keeps a hidden identity.

use serde_json::{Map, Value as Json, json};

use super::plots::{Attribute, PLOTS, Plot, Presence, Source, WORDS};
use crate::generate::Dice;

#[derive(Clone)]
pub(crate) struct Element {
    /// Its hidden identity.
    pub(crate) who: usize,
    /// Its identifying attribute was itself edited, so no pairing could be sure of it.
    pub(crate) is_renamed: bool,
    /// One for each attribute of the plot.
    pub(crate) values: Vec<Json>,
}

/// A collection before and after some edits.
pub(crate) struct Story {
    plot: &'static Plot,
    pub(crate) before: Vec<Element>,
    pub(crate) after: Vec<Element>,
    /// How many identities have been given out.
    cast: usize,
    first_word: usize,
}

impl Story {
    pub(crate) fn new(dice: &mut Dice<'_>) -> Self {
        let plot = &PLOTS[dice.below(PLOTS.len())];
        let mut story = Self {
            plot,
            before: Vec::new(),
            after: Vec::new(),
            cast: 0,
            first_word: dice.below(WORDS.len()),
        };
        story.before =
            (0..dice.pick(&[1, 2, 2, 3, 3, 4, 5, 6, 8, 12, 20, 40])).map(|_| story.element(dice)).collect();
        story.after = story.before.clone();
        for _ in 0..dice.pick(&[1, 1, 2, 3]) {
            story.edit(dice);
        }
        if plot.nesting == "set" {
            (1..story.after.len()).for_each(|index| story.after.swap(index, dice.below(index + 1)));
        }
        story
    }

    /// The path of the attribute that identifies an element.
    pub(crate) fn key(&self) -> &'static str {
        self.plot.attributes[0].0
    }

    fn element(&mut self, dice: &mut Dice<'_>) -> Element {
        let who = self.cast;
        self.cast += 1;
        let value = |attribute: &Attribute| match attribute.1 {
            Presence::Sometimes if dice.one_in(2) => Json::Null,
            _ => self.value(dice, attribute.2, who),
        };
        Element { who, is_renamed: false, values: self.plot.attributes.iter().map(value).collect() }
    }

    fn value(&self, dice: &mut Dice<'_>, source: Source, who: usize) -> Json {
        let own = |pattern: &str| {
            let word = WORDS[(self.first_word + who) % WORDS.len()];
            pattern.replacen('@', &word.repeat(1 + who / WORDS.len()), 1)
        };
        // The first of a pool is the commonest.
        let mut skewed = |count: usize| dice.below(count).min(dice.below(count));
        match source {
            Source::Own(pattern) => json!(own(pattern)),
            Source::OwnMembers(patterns) => {
                patterns[..=skewed(patterns.len())].iter().map(|p| own(p)).collect()
            }
            Source::Address => json!(format!("10.{}.{}.0/24", skewed(3), 30 + who)),
            Source::Port => json!(1000 + 97 * who + skewed(90)),
            Source::Blob => json!(format!("{:x}", setwise_zero::mix(who as u64, skewed(256) as u64))),
            Source::Rank => json!(100 + 10 * who),
            Source::Pool(texts) => json!(texts[skewed(texts.len())]),
            Source::Numbers(numbers) => json!(numbers[skewed(numbers.len())]),
            Source::Flag => json!(dice.one_in(2)),
            Source::Members(texts) => {
                let first = skewed(texts.len());
                texts[first..].iter().take(1 + dice.below(3)).copied().collect()
            }
        }
    }

    fn edit(&mut self, dice: &mut Dice<'_>) {
        let attributes = self.plot.attributes;
        let (at, other) = (dice.below(self.after.len()), dice.below(self.after.len()));
        let slot = 1 + dice.below(attributes.len() - 1);
        match dice.below(12) {
            _ if self.after.is_empty() => {}
            0 | 1 => self.change(dice, at, slot),
            2 => (1..attributes.len())
                .filter(|&s| s == slot || s % 2 == other % 2)
                .for_each(|s| self.change(dice, at, s)),
            3 => (0..self.after.len()).for_each(|at| self.change(dice, at, slot)),
            4 => {
                let values = [at, other].map(|at| self.after[at].values[slot].clone());
                [other, at]
                    .into_iter()
                    .zip(values)
                    .for_each(|(at, value)| self.after[at].values[slot] = value);
            }
            5 => self.rename(dice, at),
            6 => drop(self.after.remove(at)),
            7 | 8 => self.after[at] = self.successor(dice, at),
            9 => {
                let copy = self.successor(dice, at);
                self.after.insert(other, copy);
            }
            10 => {
                self.after.remove(at);
                let new = self.element(dice);
                self.after.insert(other, new);
            }
            _ => {
                for value in self.after.iter_mut().map(|element| &mut element.values[slot]) {
                    *value = value.as_str().map_or(value.clone(), |text| json!(text.to_uppercase()));
                }
            }
        }
        self.renumber(dice);
    }

    /// Gives an attribute another value, as far as the dice allow.
    fn change(&mut self, dice: &mut Dice<'_>, at: usize, slot: usize) {
        let (_, presence, source) = self.plot.attributes[slot];
        let old = self.after[at].values[slot].clone();
        self.after[at].values[slot] = match (source, old.as_str()) {
            _ if presence == Presence::Sometimes && !old.is_null() && dice.one_in(4) => Json::Null,
            (Source::Own(_), Some(text)) if dice.one_in(2) => json!(format!("{text}-2")),
            _ => {
                self.cast += 1;
                let tries = [(); 3].map(|()| self.value(dice, source, self.cast - 1));
                tries.into_iter().find(|new| *new != old).unwrap_or(old)
            }
        };
    }

    fn rename(&mut self, dice: &mut Dice<'_>, at: usize) {
        let element = &mut self.after[at];
        if let Some(text) = element.values[0].as_str() {
            element.values[0] = json!(dice.pick(&["@-v2", "new-@", "@.main"]).replace('@', text));
            element.is_renamed = true;
        }
    }

    /// A new element that takes over most of the settings of another, and none of what is its own.
    fn successor(&mut self, dice: &mut Dice<'_>, at: usize) -> Element {
        let mut new = self.element(dice);
        for (slot, (_, _, source)) in self.plot.attributes.iter().enumerate() {
            let is_setting =
                matches!(source, Source::Pool(_) | Source::Members(_) | Source::Numbers(_) | Source::Flag);
            if is_setting && !dice.one_in(3) {
                new.values[slot] = self.after[at].values[slot].clone();
            }
        }
        new
    }

    /// Now and then, closes the gaps between priorities.
    fn renumber(&mut self, dice: &mut Dice<'_>) {
        let slot = self.plot.attributes.iter().position(|attribute| matches!(attribute.2, Source::Rank));
        if let Some(slot) = slot.filter(|&slot| slot > 0 && dice.one_in(2)) {
            let first = dice.pick(&[100, 110]);
            (0..)
                .zip(&mut self.after)
                .for_each(|(place, element)| element.values[slot] = json!(first + 10 * place));
        }
    }

    /// A block with the collection `item`, whose elements also have these attributes.
    pub(crate) fn schema(&self, more: Json) -> Json {
        let mut block = json!({"attributes": more});
        for &(path, presence, source) in self.plot.attributes {
            let ty = match source {
                Source::Own(_) | Source::Address | Source::Blob | Source::Pool(_) => json!("string"),
                Source::OwnMembers(_) | Source::Members(_) => json!(["set", "string"]),
                Source::Port | Source::Rank | Source::Numbers(_) => json!("number"),
                Source::Flag => json!("bool"),
            };
            let attribute = json!({"type": ty, if presence == Presence::Required { "required" } else { "optional" }: true});
            match path.split_once('.') {
                None => block["attributes"][path] = attribute,
                Some((outer, name)) => {
                    let outer = &mut block["block_types"][outer];
                    (outer["nesting_mode"], outer["max_items"]) = (json!("list"), json!(1));
                    outer["block"]["attributes"][name] = attribute;
                }
            }
        }
        json!({"block_types": {"item": {"nesting_mode": self.plot.nesting, "block": block}}})
    }

    /// An element as that block holds it.
    pub(crate) fn json(&self, element: &Element) -> Json {
        let mut object = Map::new();
        for (&(path, ..), value) in self.plot.attributes.iter().zip(&element.values) {
            match path.split_once('.') {
                None => drop(object.insert(path.into(), value.clone())),
                Some((outer, name)) => {
                    object.entry(outer).or_insert_with(|| json!([{}]))[0][name] = value.clone()
                }
            }
        }
        object.into()
    }
}
