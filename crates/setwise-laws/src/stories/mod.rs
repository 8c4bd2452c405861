//! Tests pairing on *stories*: generated collections that are edited while each element keeps a hidden
//! identity, so that the true pairs are known. The laws of carrying and the accuracy test both use them.

mod plots;
mod tell;

use serde_json::{Value as Json, json};
use setwise::{Rule, Rules, Schema, Value};

use crate::generate::Dice;
pub(crate) use tell::{Element, Story};

/// An operation that carries a value from a prior element to its partner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Carrier {
    /// A `local` value, in `refresh`.
    Local,
    /// A masked one.
    Masked,
    /// A `stable` value, in `propose`.
    Stable,
}

/// What became of the tokens that the earlier elements were given.
pub(crate) struct Outcome {
    /// For each later element: the hidden identity of the one whose token it has.
    pub(crate) tokens: Vec<Option<usize>>,
    /// Whether the result says that something was withheld.
    pub(crate) says_withheld: bool,
}

impl Story {
    fn resource(&self, schema: &Schema, elements: &[Element], token: impl Fn(&Element) -> Json) -> Value {
        let with_token = |element: &Element| {
            let mut object = self.json(element);
            object["token"] = token(element);
            object
        };
        schema
            .read_json(json!({"item": elements.iter().map(with_token).collect::<Json>()}).to_string())
            .unwrap()
    }

    /// For each later element: the hidden identity of the one that a diff pairs it with.
    pub(crate) fn reading(&self) -> Vec<Option<usize>> {
        let schema = self.schema(json!({"token": {"type": "string", "optional": true}}));
        let schema = Schema::from_json(schema.to_string()).unwrap();
        let [before, after] =
            [&self.before, &self.after].map(|side| self.resource(&schema, side, |_| Json::Null));
        let pairing = setwise::pair(before.get("item").unwrap(), after.get("item").unwrap()).unwrap();
        let mut partners = vec![None; self.after.len()];
        for (from, to) in pairing.unchanged().chain(pairing.changed()).map(|pair| pair.indexes()) {
            partners[to] = Some(self.before[from].who);
        }
        partners
    }

    pub(crate) fn carry(&self, carrier: Carrier, declares_key: bool) -> Outcome {
        let (flag, rule, missing) = match carrier {
            Carrier::Local => ("optional", Rule::at("item.token").local(), Json::Null),
            Carrier::Masked => ("optional", Rule::at("item.token").mask("***"), json!("***")),
            Carrier::Stable => ("computed", Rule::at("item.token").stable(), Json::Null),
        };
        let mut rules = Rules::new().with(rule);
        if declares_key {
            rules = rules.with(Rule::at("item").key([self.key()]));
        }
        let schema = self.schema(json!({"token": {"type": "string", flag: true}}));
        let schema = Schema::from_json(schema.to_string()).unwrap().with_rules(&rules).unwrap();
        let prior = self.resource(&schema, &self.before, |element| json!(element.who.to_string()));
        let later = self.resource(&schema, &self.after, |_| missing.clone());
        let operation = if carrier == Carrier::Stable { setwise::propose } else { setwise::refresh };
        let result = operation(&prior, &later).unwrap();

        // A set comes back in any order, so each element is found by what identifies it.
        let identity = |element: &Json| {
            self.key()
                .split('.')
                .fold(element, |outer, name| &outer.get(0).unwrap_or(outer)[name])
                .to_string()
        };
        let returned: Json = serde_json::from_str(&result.to_json()).unwrap();
        let token = |element: &Element| {
            let wanted = identity(&self.json(element));
            let found = returned["item"].as_array().unwrap().iter().find(|other| identity(other) == wanted);
            found.unwrap()["token"].as_str()?.parse().ok()
        };
        Outcome {
            tokens: self.after.iter().map(token).collect(),
            says_withheld: !result.withheld().is_empty(),
        }
    }

    /// The earlier version of a later element.
    pub(crate) fn origin(&self, element: &Element) -> Option<&Element> {
        self.before.iter().find(|earlier| earlier.who == element.who)
    }
}

/// How well setwise does on some stories, with no key declared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Accuracy {
    /// Stories in which a diff has any wrong or missing pair.
    pub misread: usize,
    /// Values that `refresh` or `propose` gave to another element.
    pub wrong: usize,
    /// Values that did not reach their element, which was edited but not renamed.
    pub lost: usize,
    /// Values that were owed to such an element.
    pub due: usize,
}

/// Scores the stories that these seeds make.
pub fn accuracy(seeds: std::ops::Range<u64>) -> Accuracy {
    let mut total = Accuracy::default();
    for seed in seeds {
        let bytes: Vec<u8> =
            (0..2048).map(|at| setwise_zero::mix(setwise_zero::mix(0, seed), at) as u8).collect();
        let story = Story::new(&mut Dice::new(&bytes));
        let truth = story.after.iter().map(|element| story.origin(element).map(|earlier| earlier.who));
        total.misread += usize::from(!truth.eq(story.reading()));
        for carrier in [Carrier::Local, Carrier::Stable] {
            for (element, token) in story.after.iter().zip(story.carry(carrier, false).tokens) {
                let is_due = !element.is_renamed
                    && story.origin(element).is_some_and(|earlier| earlier.values != element.values);
                total.wrong += usize::from(token.is_some_and(|who| who != element.who));
                total.lost += usize::from(is_due && token.is_none());
                total.due += usize::from(is_due);
            }
        }
    }
    total
}
