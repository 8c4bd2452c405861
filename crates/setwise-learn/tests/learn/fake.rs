//! A provider of one resource, whose API and plans are functions of JSON.

use std::pin::pin;
use std::sync::Mutex;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use serde_json::{Value as Json, json};
use setwise_learn::{Applied, Learner, Planned, Provider, Query, Reply, amend};
use setwise_model::{Shape, Step, View};
use setwise_wire::json::{Reading, Span, Style};
use setwise_wire::{Catalog, json, msgpack};

pub const WAIT: Duration = Duration::from_secs(15);

/// What Read is asked.
pub struct Asked {
    pub prior: Json,
    pub waited: Duration,
}

type Api = Box<dyn Fn(&Asked) -> Option<Json> + Sync>;

pub struct Fake {
    block: Json,
    shape: Shape,
    config: Json,
    /// The attributes in which the API's answer differs from the configuration. `None` if Read fails.
    api: Api,
    /// The attributes in which every plan differs from its proposal.
    pub plans: Json,
    pub is_legacy: bool,
    /// Apply returns the API's answer, and not the plan.
    pub stores_answer: bool,
    pub replacing: Option<&'static str>,
    /// For an update: how the stored state, and then the refreshed one, differed from the configuration.
    pub earlier: Option<[Json; 2]>,
    /// `sensitive_attributes` in the state. `None` if the state cannot be read.
    pub marks: Option<Json>,
    pub file: String,
    pub waited: Mutex<Duration>,
    pub calls: Mutex<Vec<&'static str>>,
}

/// What `learn` came to.
pub struct Learned {
    pub file: String,
    pub message: String,
}

impl Learned {
    /// The live rules, without their `resource`.
    pub fn live(&self) -> Json {
        rules_in(&self.file)
    }

    /// The rules once every question is answered with yes.
    pub fn accepted(&self) -> Json {
        rules_in(&self.file.replace("\n#? ", "\n"))
    }
}

pub fn rules_in(file: &str) -> Json {
    let json = setwise_rules::to_json(&setwise_rules::from_toml(file).unwrap()).unwrap();
    let mut rules = json.parse::<Json>().unwrap()["rule"].take();
    rules
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|rule| _ = rule.as_object_mut().unwrap().remove("resource"));
    rules
}

fn merged(base: &Json, over: &Json) -> Json {
    let mut base = base.clone();
    base.as_object_mut().unwrap().extend(over.as_object().unwrap().clone());
    base
}

fn finish(future: impl Future<Output = ()>) {
    assert_eq!(pin!(future).poll(&mut Context::from_waker(Waker::noop())), Poll::Ready(()));
}

impl Fake {
    /// An SDKv2 resource named `app`. `attributes` maps each name to a type, or to a whole schema.
    pub fn new(attributes: Json, config: Json, answer: Json) -> Self {
        let mut all =
            json!({"id": {"type": "string", "computed": true}, "name": {"type": "string", "required": true}});
        for (name, schema) in attributes.as_object().unwrap() {
            all[name] =
                if schema.is_object() { schema.clone() } else { json!({"type": schema, "optional": true}) };
        }
        let block = json!({"attributes": all});
        Self {
            shape: Catalog::scan(&block.to_string()).unwrap().select(None).unwrap().1,
            block,
            config: merged(&json!({"name": "app"}), &config),
            api: Box::new(move |_| Some(answer.clone())),
            plans: json!({}),
            is_legacy: true,
            stores_answer: true,
            replacing: None,
            earlier: None,
            marks: Some(json!([])),
            file: String::new(),
            waited: Mutex::default(),
            calls: Mutex::default(),
        }
    }

    /// One optional attribute `value`.
    pub fn of(kind: Json, configured: Json, answered: Json) -> Self {
        Self::new(json!({"value": kind}), json!({"value": configured}), json!({"value": answered}))
    }

    pub fn text(configured: &str, answered: &str) -> Self {
        Self::of(json!("string"), json!(configured), json!(answered))
    }

    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    pub fn framework(self) -> Self {
        self.with(|fake| (fake.is_legacy, fake.stores_answer) = (false, false))
    }

    pub fn answering(self, api: impl Fn(&Asked) -> Option<Json> + Sync + 'static) -> Self {
        self.with(|fake| fake.api = Box::new(api))
    }

    fn pack(&self, value: &Json) -> Vec<u8> {
        let value = json::read(Span::new(&value.to_string()), &self.shape, Reading::ValueFile).unwrap();
        msgpack::write(View::root(&value, &self.shape)).unwrap()
    }

    fn unpack(&self, bytes: &[u8]) -> Json {
        let value = msgpack::read(bytes, &self.shape).unwrap();
        json::to_string(View::root(&value, &self.shape), Style { reveal: true, ..Style::default() })
            .parse()
            .unwrap()
    }

    fn object(&self, differences: &Json) -> Json {
        merged(&merged(&self.config, &json!({"id": "id-1"})), differences)
    }

    fn remote(&self, prior: Json) -> Option<Json> {
        (self.api)(&Asked { prior, waited: *self.waited.lock().unwrap() }).map(|answer| self.object(&answer))
    }

    fn reply(&self, state: &Json) -> Reply {
        Reply { state: self.pack(state), legacy: self.is_legacy, ..Reply::default() }
    }

    fn plan(&self, proposed: &Json) -> Reply {
        let requires_replace = self.replacing.iter().map(|&name| vec![Step::Field(name.into())]).collect();
        Reply { requires_replace, ..self.reply(&merged(proposed, &self.plans)) }
    }

    /// A plan, and then an apply unless `is_dry`.
    fn command(&self, is_dry: bool) -> Learned {
        let rules = setwise_rules::to_json(&setwise_rules::from_toml(&self.file).unwrap()).unwrap();
        let learner = Learner::new(&rules, WAIT).unwrap();
        let resource = learner.resource_type("acme_thing", &self.block.to_string()).unwrap();
        let (config, plan) = (self.pack(&self.config), self.plan(&self.object(&json!({}))));
        let mut prior = self.pack(&Json::Null);
        if let Some([stored, refreshed]) = &self.earlier {
            prior = self.pack(&self.object(refreshed));
            resource.note_read(&self.pack(&self.object(stored)), &prior);
            let planned = Planned {
                prior: prior.clone(),
                config: config.clone(),
                private: Vec::new(),
                plan: plan.clone(),
            };
            assert!(resource.note_plan(&planned));
            finish(learner.after_plan(&resource, planned, self));
        }
        if !is_dry {
            let planned = self.object(&json!({}));
            let answer = self.stores_answer.then(|| self.remote(planned.clone())).flatten();
            let result = self.reply(&answer.unwrap_or(planned));
            let applied = Applied { prior, planned: plan.state, config, private: Vec::new(), result };
            finish(learner.after_apply(&resource, applied, self));
        }
        let state = self.marks.as_ref().map(|marks| {
            let resource = json!({"mode": "managed", "type": "acme_thing", "instances": [{"sensitive_attributes": marks}]});
            json!({"resources": [resource]}).to_string()
        });
        let lesson = learner.take_findings().lesson(state.as_slice());
        let amended = amend(&self.file, &lesson.additions).unwrap();
        let message = lesson.message("setwise.toml", &amended.fates).join("\n");
        println!("{message}\n{}", amended.text);
        Learned { file: amended.text, message }
    }

    pub fn apply(&self) -> Learned {
        self.command(false)
    }

    pub fn only_plan(&self) -> Learned {
        self.command(true)
    }
}

impl Provider for Fake {
    async fn ask(&self, query: Query<'_>) -> Option<Reply> {
        self.calls.lock().unwrap().push(if matches!(query, Query::Read { .. }) { "read" } else { "plan" });
        match query {
            Query::Read { state, .. } => Some(self.reply(&self.remote(self.unpack(state))?)),
            Query::Plan { proposed, .. } => Some(self.plan(&self.unpack(proposed))),
        }
    }

    async fn pause(&self, time: Duration) {
        *self.waited.lock().unwrap() += time;
    }
}
