//! The laws compare the two ways of hashing on generated values. This also shows that the textless
//! way does answer, at every length at which it changes its method.

use setwise_model::View;
use setwise_wire::Catalog;
use setwise_wire::json::{self, Reading, Span};

use super::clmul::REACH;
use super::{Plan, Scratch};
use crate::program::SetOp;
use crate::{Hasher, Mode};

const SCHEMA: &str = r#"{"block_types": {"s": {"nesting_mode": "set", "block": {
    "attributes": {
        "float": {"type": "number", "optional": true, "float": true},
        "list": {"type": ["list", "string"], "optional": true},
        "map": {"type": ["map", "string"], "optional": true},
        "output": {"type": "string", "computed": true},
        "port": {"type": "number", "optional": true},
        "set": {"type": ["set", "string"], "optional": true},
        "text": {"type": "string", "optional": true}
    },
    "block_types": {
        "in_list": {"nesting_mode": "list", "block": {"attributes": {"text": {"type": "string", "optional": true}}}},
        "in_set": {"nesting_mode": "set", "block": {"attributes": {"text": {"type": "string", "optional": true}}}}
    }
}}}}"#;

#[test]
fn a_text_of_any_length_in_any_place_gets_the_writers_code() {
    let (_, shape) = Catalog::scan(SCHEMA).unwrap().select(None).unwrap();
    let plan = Plan::new(&SetOp::compile(shape.child(0)).unwrap()).expect("the processor can multiply");
    let mut hasher = Hasher::new(shape.child(0), Mode::default()).unwrap();
    let places = [
        r#""text": "@", "port": 7, "output": "left out", "float": 1.5"#,
        r#""list": ["", "@", "b"]"#,
        r#""map": {"k@": "v", "z": "@"}"#,
        r#""set": ["a", "@", "b", "a"]"#,
        r#""in_list": [{"text": "@"}], "text": "last""#,
        r#""in_list": [{}, {"text": "@"}]"#,
        r#""in_set": [{"text": "a"}, {"text": "@"}, {}]"#,
    ];
    for length in (0..200).chain(REACH - 140..REACH - 60) {
        let text: String = ('a'..='w').cycle().take(length).collect();
        for place in places {
            let value = format!(r#"{{"s": [{{{}}}]}}"#, place.replace('@', &text));
            let arena = json::read(Span::new(&value), &shape, Reading::ValueFile).unwrap();
            let element = View::root(&arena, &shape).child(0).child(0);
            let expected = hasher.code(element).unwrap().filter(|_| hasher.text().len() < REACH);
            let crc = plan.crc(&mut Scratch::default(), false, &arena, element.node());
            assert_eq!(crc, expected, "{length} bytes in {place}");
        }
    }
}
