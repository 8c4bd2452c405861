//! Drives an `Exchange` as a host does, on generated values.

use serde_json::{Value as Json, json};
use setwise::lifecycle::{Answer, Call, Encoded, Lifecycle, Next, Outcome, Request, targets};
use setwise::{Rules, Step};
use setwise_wire::msgpack;

use crate::case::Case;
use crate::generate::{self, Dice, Palette};
use crate::reference;
use crate::spec::{Spec, Type};
use crate::tree::Tree;

/// A generated resource type with its rules.
pub(super) struct Host {
    pub(super) case: Case,
    pub(super) lifecycle: Lifecycle,
    /// The top-level attributes with an `implied` rule, and its value.
    pub(super) implied: Vec<(&'static str, Tree)>,
    pub(super) legacy: bool,
    rules: Rules,
}

/// A request, with its prior state, its configuration and its planned state.
#[derive(Clone, Debug)]
pub(super) struct Asked {
    pub(super) call: Call,
    pub(super) values: [Tree; 3],
}

/// The provider's answer.
#[derive(Clone, Debug)]
pub(super) struct Reply {
    pub(super) state: Tree,
    pub(super) requires_replace: Vec<Vec<Step>>,
    pub(super) failed: bool,
}

impl From<Tree> for Reply {
    fn from(state: Tree) -> Self {
        Self { state, requires_replace: Vec::new(), failed: false }
    }
}

/// All that happened in one call of Terraform's.
pub(super) struct Run {
    pub(super) calls: Vec<(Asked, Reply)>,
    pub(super) outcome: Outcome,
    /// The state that Terraform gets.
    pub(super) state: Tree,
}

impl Host {
    /// Adds `extra` and `implied` to the rules that every law has.
    pub(super) fn any(dice: &mut Dice<'_>) -> Self {
        let mut case = Case::any(dice);
        let mut file: Json = serde_json::from_str(&case.rules_json).unwrap();
        let (list, mut implied) = (file["rule"].as_array_mut().unwrap(), Vec::new());
        let is_free = |field: &Spec| field.optional && !field.any(&|part| part.rule.local || part.rule.mask);
        for (name, field) in case.spec.fields().filter(|(_, field)| is_free(field)) {
            if matches!(field.ty, Type::Map(_)) && field.member(0).is_scalar() && dice.one_in(2) {
                list.push(json!({"path": name, "extra": [dice.pick(&["*", "a*"])]}));
            } else if field.is_scalar() && field.rule.zero.is_none() && dice.one_in(2) {
                let value = generate::value(dice, field, Palette::KNOWN);
                if !value.is_null() {
                    list.push(json!({"path": name, "implied": serde_json::from_str::<Json>(&value.to_json()).unwrap()}));
                    implied.push((name, value));
                }
            }
        }
        case.rules_json = file.to_string();
        let rules = Rules::from_json(&case.rules_json).unwrap();
        let lifecycle = Lifecycle::new(&case.schema_json, "acme_thing", &rules).unwrap();
        Self { case, lifecycle, implied, legacy: dice.one_in(2), rules }
    }

    /// Whether a rule's path goes through this top-level attribute.
    pub(super) fn names(&self, name: &str) -> bool {
        targets(&self.rules).any(|rule| rule.path.is_empty() || rule.path.split('.').next() == Some(name))
    }

    pub(super) fn encode(&self, value: &Tree) -> Vec<u8> {
        reference::msgpack(&self.case.spec, value)
    }

    pub(super) fn decode(&self, bytes: &[u8]) -> Tree {
        self.case.tree(&msgpack::read(bytes, &self.case.shape).unwrap())
    }

    /// The value as whoever receives it reads it, with its sets sorted.
    pub(super) fn received(&self, value: &Tree) -> Tree {
        self.decode(&self.encode(value)).sorted()
    }

    pub(super) fn run(
        &self,
        asked: &Asked,
        is_first_plan: bool,
        mut provider: impl FnMut(&Asked) -> Reply,
    ) -> Run {
        asked.values.iter().for_each(|value| self.case.note(value));
        let bytes = asked.values.each_ref().map(|value| self.encode(value));
        let mut request = Request::new(asked.call);
        [request.prior, request.config, request.planned] =
            bytes.each_ref().map(|bytes| Encoded::msgpack(bytes));
        request.private = if self.legacy { br#"{"_new_extra_shim":{"a":"b"}}"# } else { b"" };
        request.is_first_plan = is_first_plan;
        let (mut calls, mut next) = (Vec::<(Asked, Reply)>::new(), self.lifecycle.begin(&request));
        loop {
            let exchange = match next {
                Next::Send(exchange) => exchange,
                Next::Done(outcome) => {
                    let own = outcome
                        .answer
                        .map_or(Tree::Null, |answer| self.decode(&self.encode(&calls[answer].1.state)));
                    let state = outcome.state.as_deref().map_or(own, |bytes| self.decode(bytes));
                    self.case.note(&state);
                    return Run { calls, outcome, state };
                }
            };
            let outgoing = exchange.outgoing();
            let mut sent = Asked { call: outgoing.call, values: asked.values.clone() };
            for (value, new) in
                sent.values.iter_mut().zip([&outgoing.prior, &outgoing.config, &outgoing.planned])
            {
                match new {
                    Some(bytes) => *value = self.decode(bytes),
                    None if outgoing.call == asked.call => {}
                    None if outgoing.call == Call::Read && outgoing.prior.is_some() => *value = Tree::Null,
                    None => panic!("a {:?} of the lifecycle's own lacks a value", outgoing.call),
                }
            }
            let reply = provider(&sent);
            self.case.note(&reply.state);
            let state = self.encode(&reply.state);
            let mut answer = Answer::new(Encoded::msgpack(&state));
            (answer.legacy, answer.failed) = (self.legacy, reply.failed);
            (answer.private, answer.requires_replace) = (request.private, &reply.requires_replace);
            next = exchange.resume(&answer);
            calls.push((sent, reply));
        }
    }

    /// The state that Terraform stores when the API holds `remote`.
    pub(super) fn refreshed(&self, prior: &Tree, remote: &Tree) -> Tree {
        let asked = Asked { call: Call::Read, values: [prior.clone(), Tree::Null, Tree::Null] };
        self.run(&asked, false, |_| remote.clone().into()).state
    }

    /// A provider without faults. It reads `remote`, plans as `propose` does without rules, and lists
    /// the attributes in `forcing` as requiring replacement whether they change or not.
    pub(super) fn sound_provider(&self, remote: &Tree, forcing: &[&str], asked: &Asked) -> Reply {
        let [prior, config, planned] = &asked.values;
        match asked.call {
            Call::Plan => Reply {
                state: self.bare_plan(prior, config),
                requires_replace: forcing.iter().map(|&name| vec![Step::Field(name.into())]).collect(),
                failed: false,
            },
            Call::Apply => planned.clone().into(),
            Call::Read | Call::Validate => remote.clone().into(),
        }
    }

    pub(super) fn bare_plan(&self, prior: &Tree, config: &Tree) -> Tree {
        let schema = setwise::Schema::from_json(&self.case.schema_json).unwrap();
        let [prior, config] = [prior, config].map(|value| schema.read_msgpack(&self.encode(value)).unwrap());
        self.decode(&setwise::propose(&prior, &config).unwrap().to_msgpack().unwrap())
    }

    pub(super) fn state(&self, dice: &mut Dice<'_>) -> Tree {
        self.without(&generate::value(dice, &self.case.spec, Palette::KNOWN), |spec| spec.write_only)
    }

    /// A state that the provider could have read.
    pub(super) fn remote(&self, dice: &mut Dice<'_>, like: &Tree) -> Tree {
        let edited = generate::edited(dice, &self.case.spec, like, Palette::KNOWN);
        let mut remote = generate::respelled(dice, &self.case.spec, &edited);
        if let Tree::Map(fields) = &mut remote {
            fields.extend(
                self.implied
                    .iter()
                    .filter(|_| !dice.one_in(3))
                    .map(|(name, value)| ((*name).into(), value.clone())),
            );
        }
        self.without(&remote, |spec| spec.write_only)
    }

    /// The value with null wherever `test` holds.
    pub(super) fn without(&self, value: &Tree, test: impl Fn(&Spec) -> bool) -> Tree {
        self.case.spec.rewritten(value, &mut |spec, part| {
            if test(spec) {
                *part = Tree::Null;
            }
        })
    }
}
