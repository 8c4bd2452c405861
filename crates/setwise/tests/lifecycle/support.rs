use serde_json::{Value as Json, json};
use setwise::lifecycle::{Answer, Call, Encoded, Lifecycle, Outcome, Request};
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

/// One call. A value that is not given is null.
#[derive(Clone, Default)]
pub struct Exchange {
    pub rules: Json,
    pub prior: Json,
    pub config: Json,
    pub planned: Json,
    pub private: &'static str,
    pub answer: Json,
    pub legacy: bool,
    pub stub: bool,
}

impl Exchange {
    fn with<T>(&self, call: Call, run: impl FnOnce(&Lifecycle, &Request<'_>, &Answer<'_>) -> T) -> T {
        let lifecycle = Lifecycle::new(block(), "acme_thing", &rules(self.rules.clone())).unwrap();
        let [prior, config, planned, state] =
            [&self.prior, &self.config, &self.planned, &self.answer].map(wire);
        let mut request = Request::new(call);
        [request.prior, request.config, request.planned] =
            [&prior, &config, &planned].map(|bytes| Encoded::msgpack(bytes));
        (request.private, request.prior_is_stub) = (self.private.as_bytes(), self.stub);
        let mut answer = Answer::new(Encoded::msgpack(&state));
        answer.legacy = self.legacy;
        run(&lifecycle, &request, &answer)
    }

    pub fn before(&self, call: Call) -> Outcome {
        self.with(call, |lifecycle, request, _| lifecycle.before(request))
    }

    pub fn after(&self, call: Call) -> Outcome {
        self.with(call, |lifecycle, request, answer| lifecycle.after(request, answer))
    }

    pub fn fired(&self, call: Call) -> Vec<usize> {
        self.with(call, |lifecycle, request, answer| lifecycle.fired(request, Some(answer)))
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
