//! A generated schema, compiled by setwise, and the way values pass between the two.

use std::cell::RefCell;

use setwise_model::{Arena, Shape, View};
use setwise_rules::{self as rules, Fit};
use setwise_wire::json::{self, Reading, Span};
use setwise_wire::{Catalog, msgpack};

use crate::generate::{self, Dice};
use crate::reference;
use crate::spec::Spec;
use crate::tree::Tree;

/// If a law fails, the case prints its schema, its rules and each value that was read.
pub(crate) struct Case {
    pub(crate) spec: Spec,
    pub(crate) shape: Shape,
    pub(crate) schema_json: String,
    pub(crate) rules_json: String,
    inputs: RefCell<Vec<Input>>,
}

/// A value to print if the law fails.
enum Input {
    Tree(Tree),
    /// JSON that was written anyway, which saves copying the tree.
    Json(String),
}

impl Case {
    /// A resource of any form, with rules.
    pub(crate) fn any(dice: &mut Dice<'_>) -> Self {
        let spec = generate::resource(dice);
        Self::with_rules(dice, spec)
    }

    pub(crate) fn with_rules(dice: &mut Dice<'_>, mut spec: Spec) -> Self {
        generate::add_rules(dice, &mut spec);
        let (schema_json, rules_json) = (spec.block_json(), spec.rules_json());
        let compile = || {
            let (_, mut shape) = Catalog::scan(&schema_json)?.select(None)?;
            rules::merge(&mut shape, &rules::from_json(&rules_json)?, None, Fit::OneType).map(|_| shape)
        };
        let shape = compile().unwrap_or_else(|error| panic!("{error}\n{schema_json}\n{rules_json}"));
        Self { spec, shape, schema_json, rules_json, inputs: RefCell::default() }
    }

    /// Has the value printed if the law fails.
    pub(crate) fn note(&self, value: &Tree) {
        self.inputs.borrow_mut().push(Input::Tree(value.clone()));
    }

    /// Reads the value from JSON, or from MessagePack if JSON cannot say all of it.
    pub(crate) fn read(&self, value: &Tree) -> Arena {
        let text = value.to_json();
        self.inputs.borrow_mut().push(Input::Json(text.clone()));
        let read = json::read(Span::new(&text), &self.shape, Reading::ValueFile).unwrap();
        if value.is(self.view(&read)) {
            return read;
        }
        self.inputs.borrow_mut().pop();
        self.note(value);
        msgpack::read(&reference::msgpack(&self.spec, value), &self.shape).unwrap()
    }

    pub(crate) fn view<'a>(&'a self, arena: &'a Arena) -> View<'a> {
        View::root(arena, &self.shape)
    }

    pub(crate) fn tree(&self, arena: &Arena) -> Tree {
        Tree::of(self.view(arena))
    }
}

impl Drop for Case {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("schema: {}\nrules: {}", self.schema_json, self.rules_json);
            for input in self.inputs.get_mut() {
                match input {
                    Input::Tree(value) => eprintln!("value: {value:?}"),
                    Input::Json(value) => eprintln!("value: {value}"),
                }
            }
        }
    }
}
