use serde_json::{Value as Json, json};
use setwise::lifecycle::{Answer, Call, Diagnostic, Encoded, Lifecycle, Next, Outcome, Outgoing, Request};
use setwise::{Rules, Schema};

pub fn unknown() -> Json {
    json!({"$unknown": true})
}

/// `list` and `set` hold the same blocks.
pub fn block() -> String {
    let element = json!({"attributes": {
        "name": {"type": "string", "required": true},
        "port": {"type": "number", "optional": true},
        "note": {"type": "string", "optional": true},
        "zone": {"type": "string", "optional": true, "computed": true},
        "id": {"type": "string", "computed": true},
    }});
    json!({
        "attributes": {
            "label": {"type": "string", "optional": true},
            "size": {"type": "number", "optional": true},
            "tags": {"type": ["map", "string"], "optional": true},
            "hosts": {"type": ["list", "string"], "optional": true},
            "token": {"type": "string", "computed": true, "sensitive": true},
        },
        "block_types": {
            "list": {"nesting_mode": "list", "block": element},
            "set": {"nesting_mode": "set", "block": element},
        },
    })
    .to_string()
}

pub fn rules(rules: Json) -> Rules {
    Rules::from_json(json!({"rule": rules}).to_string()).unwrap()
}

/// One call, to a provider that gives one answer to everything. A value that is not given is null,
/// except that `planned` is then the configuration.
#[derive(Clone, Default)]
pub struct Case {
    pub rules: Json,
    pub prior: Json,
    pub config: Json,
    pub planned: Json,
    pub private: &'static str,
    pub answer: Json,
    pub legacy: bool,
    pub imported: Option<Json>,
}

/// What was replaced in the first request of the call's own kind, and in the answer.
#[derive(Debug, Default, PartialEq)]
pub struct Changes {
    pub config: Option<Vec<u8>>,
    pub planned: Option<Vec<u8>>,
    pub private: Option<Vec<u8>>,
    pub state: Option<Vec<u8>>,
    pub warnings: Vec<Diagnostic>,
}

impl Case {
    fn drive(&self, call: Call) -> (Vec<Outgoing>, Outcome) {
        let lifecycle = Lifecycle::new(block(), "acme_thing", &rules(self.rules.clone())).unwrap();
        self.imported.iter().for_each(|state| lifecycle.note_import(Encoded::msgpack(&wire(state))));
        let planned = if self.planned.is_null() { &self.config } else { &self.planned };
        let [prior, config, planned, state] = [&self.prior, &self.config, planned, &self.answer].map(wire);
        let mut request = Request::new(call);
        [request.prior, request.config, request.planned] =
            [&prior, &config, &planned].map(|bytes| Encoded::msgpack(bytes));
        request.private = self.private.as_bytes();
        let mut answer = Answer::new(Encoded::msgpack(&state));
        answer.legacy = self.legacy;
        let (mut sent, mut next) = (Vec::new(), lifecycle.begin(&request));
        loop {
            match next {
                Next::Send(exchange) => {
                    sent.push(exchange.outgoing().clone());
                    next = exchange.resume(&answer);
                }
                Next::Done(outcome) => return (sent, outcome),
            }
        }
    }

    pub fn outcome(&self, call: Call) -> Outcome {
        self.drive(call).1
    }

    pub fn run(&self, call: Call) -> Changes {
        let (sent, Outcome { state, warnings, .. }) = self.drive(call);
        let Outgoing { config, planned, private, .. } =
            sent.into_iter().find(|sent| sent.call == call).unwrap();
        Changes { config, planned, private, state, warnings }
    }
}

pub fn wire(value: &Json) -> Vec<u8> {
    Schema::from_json(block()).unwrap().read_json(value.to_string()).unwrap().to_msgpack().unwrap()
}

#[track_caller]
pub fn expect(bytes: &Option<Vec<u8>>, wanted: Json) {
    let text = |bytes: &[u8]| Schema::from_json(block()).unwrap().read_msgpack(bytes).unwrap().to_json();
    assert_eq!(bytes.as_deref().map(text), Some(text(&wire(&wanted))));
}
